import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { packagePath } from '../../../api/package-root.ts';
import { NewerFormat } from '../../../engine/format-version.ts';
import { byKey, Cluster, type Cut, END, events, flow, type Json, type Line, run } from './harness.ts';
import { loadProtos } from './protos.ts';
import { MOVED_FLOW, MOVED_LINES } from './stored-flows.ts';

const aggregates = { n: 'count()' };
const counts = (name: string, window: object, rest: object = {}) => ({
  name,
  key: 'event.k',
  window,
  aggregates,
  ...rest,
});
const tumbling = { tumbling: { size: '10ms' } };
const at = (...times: number[]) => events(...times.map((t) => ({ k: 'a', t })));
const sinks = (...names: string[]) => names.map((from) => ({ from, topic: `${from}-out` }));
const spans = (values: Json[]) => values.map(({ window, result }) => [Date.parse(window.start), result.n]);
const widened = (spec: Json, shufflePartitions: number) => ({ ...spec, shufflePartitions });

describe('a step that is added to a running flow', () => {
  const before = flow([], { sinks: sinks('source') });
  const added = (steps: object[], earlier: Line[], later: Line[]) =>
    new Cluster(before)
      .play(earlier)
      .edit(flow(steps))
      .restart()
      .play([...later, END]);

  it('gives no window that began before it, and says so', () => {
    const cluster = added([counts('new', tumbling)], at(3, 12), at(4, 15, 21, 22));
    expect(spans(cluster.valuesIn('out'))).toEqual([[20, 2]]);
    expect(cluster.tasks[1]!.flatMap(({ stage }) => stage.warnings())).toEqual([
      'Step "new" was added to a running flow, so it gives no result for windows that start by 1970-01-01T00:00:00.012Z.',
    ]);
  });

  it('gives no session that may be the rest of an earlier one', () => {
    expect(spans(added([counts('new', { session: { gap: '5ms' } })], at(10), at(14, 18, 30)).valuesIn('out'))).toEqual([
      [30, 1],
    ]);
  });

  it('gives no window that would lack such a window', () => {
    const first = counts('first', { tumbling: { size: '30ms' } });
    const sliding = [first, { window: { sliding: { size: '60ms', every: '30ms' } }, aggregates }];
    expect(spans(added(sliding, at(-5), at(-2, 5, 35)).valuesIn('out'))).toEqual([
      [0, 2],
      [30, 1],
    ]);
    const shifted = [first, { window: { tumbling: { size: '60ms', offset: '20ms' } }, aggregates }];
    expect(spans(added(shifted, at(5), at(6, 35, 65)).valuesIn('out'))).toEqual([[80, 1]]);
  });

  it('gives no trailing result that reaches back before it', () => {
    const step = counts('new', { trailing: { size: '10ms' } }, { output: '[event.t, result.n]' });
    expect(added([step], at(10), at(15, 22)).valuesIn('out')).toEqual([[22, 2]]);
  });

  it('goes by the clock of the cut where the positions do not tell the latest time', () => {
    const source = { time: { from: 'event.t', format: 'Millis', maxFuture: '15ms' } };
    const cluster = new Cluster(flow([], { source, sinks: sinks('source') })).play([{ clock: 10 }, ...at(12)]);
    cluster.restore({ ...cluster.cut(3), latestEventTime: [Infinity] }, flow([counts('new', tumbling)], { source }));
    expect(spans(cluster.play([{ clock: 20 }, ...at(21, 31), END]).valuesIn('out'))).toEqual([[30, 1]]);
  });

  it('still gives none after a second move', () => {
    const after = flow([counts('new', tumbling)]);
    const cluster = new Cluster(before).play(at(12)).edit(after).play(at(15)).move(widened(after, 2));
    expect(spans(cluster.play([...at(21), END]).valuesIn('out'))).toEqual([[20, 1]]);
  });

  it('gives all the windows of a new source, whose history is late for old steps and keeps its bytes', () => {
    const old = counts('old', tumbling);
    const cluster = new Cluster(flow([old], { sources: [{ name: 'a' }], sinks: sinks('old') }));
    cluster.play([...at(55), { watermark: 50 }]);
    const steps = [{ ...old, from: ['a', 'b'] }, counts('new', tumbling, { from: 'b' })];
    cluster.edit(flow(steps, { sources: [{ name: 'a' }, { name: 'b' }], sinks: sinks('old', 'new') })).restart();
    cluster.play([...at(1, 56).map((line) => ({ ...line, source: 1 })), END]);
    expect(spans(cluster.valuesIn('old-out'))).toEqual([[50, 2]]);
    expect(spans(cluster.valuesIn('new-out'))).toEqual([
      [0, 1],
      [50, 1],
    ]);
    expect(cluster.letters.map(({ reason, value }) => `${reason} ${value}`)).toEqual(['Late {"k":"a","t":1}']);
  });
});

describe('the current rows', () => {
  const rows = events(
    { id: 1, v: 'old', t: 1 },
    { id: 2, v: 'two', t: 2 },
    { id: 1, v: 'one', t: 3 },
    { id: 3, v: 'x', t: 4 },
    { id: 3, t: 5 },
  );
  const table = { key: 'event.id', deleteWhen: '!has(event.v)' };
  const lookup = (name: string, other = 'users') => ({
    name,
    from: 'orders',
    key: 'event.id',
    lookup: { with: other, as: 'o' },
    output: 'event.o.v',
  });
  const orders = events({ id: 1, t: 9 }, { id: 2, t: 9 }, { id: 3, t: 9 }).map((line) => ({ ...line, source: 1 }));

  describe.each([
    ['with a time', {}],
    ['with none', { time: {} }],
  ])('of a table %s go to a new lookup', (_, time) => {
    const sources = [{ name: 'users', table, ...time }, { name: 'orders' }];
    it.each<[string, object[], string[], object[]]>([
      ['from another lookup', [lookup('old')], ['old'], [lookup('new')]],
      ['from the step that keeps them', [], ['users', 'orders'], [lookup('new')]],
      [
        'through a filter',
        [],
        ['users', 'orders'],
        [{ name: 'some', from: 'users', filter: 'event.id < 9' }, lookup('new', 'some')],
      ],
    ])('%s', (_, steps, ends, more) => {
      const cluster = new Cluster(flow(steps, { sources, sinks: sinks(...ends) })).play(rows);
      cluster.edit(flow([...steps, ...more], { sources, sinks: sinks(...ends, 'new'), shufflePartitions: 2 }));
      expect(
        cluster
          .play([...orders, END])
          .valuesIn('new-out')
          .filter(Boolean)
          .sort(),
      ).toEqual(['one', 'two']);
    });
  });

  it('go once to a new sink, and not to the old one, though the table is renamed', () => {
    const cluster = new Cluster(flow([], { source: { table } }), { afterEach: 'restart' }).play(rows);
    const given = cluster.valuesIn('out');
    cluster.edit(
      flow([], { sources: [{ name: 'users', topics: ['in'], table }], sinks: [{ topic: 'copy' }, { topic: 'out' }] }),
    );
    expect(
      cluster
        .valuesIn('copy')
        .map(({ v }) => v)
        .sort(),
    ).toEqual(['one', 'two']);
    expect(cluster.valuesIn('out')).toEqual(given);
  });

  it('of a Retracting step go to a new sink as they were reported, so that each retraction has its pane', () => {
    const step = counts('n', tumbling, {
      trigger: { early: { count: 2 } },
      accumulation: 'Retracting',
      output: '[retraction, result.n]',
    });
    const cluster = new Cluster(flow([step])).play(at(1, 2, 3));
    cluster.edit(flow([step], { sinks: [{ topic: 'out' }, { topic: 'copy' }] })).play([END]);
    expect(cluster.valuesIn('out')).toEqual([
      [false, 2],
      [true, 2],
      [false, 3],
    ]);
    expect(cluster.valuesIn('copy')).toEqual(cluster.valuesIn('out'));
  });
});

describe('a move', () => {
  const keyed = (count: number, t = 1) => events(...Array.from({ length: count }, (_, k) => ({ k, j: k % 3, t })));

  it('leaves prePartitioned rows in the tasks that their events go to', () => {
    const unique = { name: 'unique', key: 'event.j', deduplicate: { by: '[event.k, event.t]', within: '1h' } };
    for (const steps of [[], [unique]]) {
      const spec = flow([...steps, counts('n', tumbling, { prePartitioned: true })]);
      const cluster = new Cluster(spec).play(keyed(9)).move(spec).play(keyed(9, 2)).move(spec, {}, 2);
      expect(cluster.play([END]).values.map(({ result }) => result.n)).toEqual(Array(9).fill(2));
    }
  });

  it.each([true, false])('keeps the spelling of binary keys that the state began with: marked %s', (marks) => {
    const spec = flow([counts('n', tumbling, { key: 'bytes(event.k)', deduplicate: { by: 'event.t', within: '1h' } })]);
    const cluster = new Cluster(spec);
    for (const { stage } of cluster.tasks.flat()) Object.assign(stage.may, { markBytes: marks });
    const { results, values } = cluster
      .play(at(1, 2))
      .move(widened(spec, 5))
      .play([...at(2, 3), END]);
    expect(spans(values)).toEqual([[0, 3]]);
    expect(results[0]!.key).toEqual(marks ? new Uint8Array([97]) : 'YQ==');
  });

  it('keeps the order of panes that meet, when their steps change places', () => {
    const [x, y] = ['x', 'y'].map((name) =>
      counts(name, { tumbling: { size: '10ms' } }, { from: 'source', output: `"${name}"` }),
    );
    const met = {
      from: ['x', 'y'],
      window: { global: {} },
      aggregates: { all: 'collect(event)' },
      output: 'result.all',
    };
    const cluster = new Cluster(flow([x!, y!, { name: 'met', ...met }])).play([...at(1), { watermark: 10 }]);
    cluster.edit(flow([y!, x!, { name: 'met', ...met }], { shufflePartitions: 2 }));
    expect(cluster.play([...at(11), END]).values).toEqual([['x', 'y', 'x', 'y']]);
  });

  it('adds only its rows to the ids, however often it is made, and later parts meet no older ones', () => {
    const spec = flow([
      counts('n', tumbling, { aggregates: { notes: 'collect(event.note)' }, output: 'size(result.notes)' }),
    ]);
    const notes = (round: number) => events(...[0, 1, 2].map((k) => ({ k, t: 1, note: `${round}`.repeat(3000) })));
    const cluster = new Cluster(spec, { afterEach: 'save', eager: true });
    for (let round = 0; round < 20; round++) cluster.play(notes(round)).move(widened(spec, 1 + (round % 4)));
    const highest = Math.max(...cluster.tasks.flat().map(({ stage }) => stage.state.totals.nextId));
    expect(highest).toBeLessThanOrEqual(20 * cluster.entries.length);
    expect(cluster.restart().play([END]).values).toEqual([20, 20, 20]);
  });

  it('keeps slices packed, in bounded chunks, and loads nothing that has spilled', () => {
    const spec = flow([counts('n', { sliding: { size: '100ms', every: '10ms' } })], { shufflePartitions: 1 });
    const cluster = new Cluster(spec, { keptShare: 0 }).play(keyed(30_000));
    cluster.cut(1);
    const { stage } = cluster.save().tasks[1]![0]!;
    const chunks = [...stage.exportState(2, 0)];
    expect(stage.state.cachedBytes).toBe(0);
    expect(chunks.map(({ slot }) => slot).sort()).toEqual([0, 0, 1, 1]);
    expect(cluster.move(widened(spec, 2)).save().entries.length).toBeLessThan(100);
  });

  it('is refused while there are changes to commit', () => {
    const cluster = new Cluster(flow([counts('n', tumbling)], { shufflePartitions: 1 })).play(at(1));
    expect(() => cluster.tasks[1]![0]!.stage.exportState(1, 0)).toThrow(/committed/);
  });
});

describe('chunks of format version 1', () => {
  const fixture = JSON.parse(readFileSync(packagePath('test/fixtures/engine/chunks-v1.json'), 'utf8'));
  const cut: Cut = {
    before: MOVED_FLOW,
    latestEventTime: fixture.latestEventTime,
    tasks: fixture.tasks.map((task: Json) => ({ ...task, progress: Buffer.from(task.progress, 'base64') })),
    chunks: fixture.chunks.map((each: Json) => ({ ...each, chunk: Buffer.from(each.chunk, 'base64') })),
  };

  it('still restore', () => {
    const { before, after } = MOVED_LINES;
    const whole = run(MOVED_FLOW, before);
    const given = whole.results.length;
    const restored = new Cluster(MOVED_FLOW)
      .play(before.filter((line) => !('event' in line)))
      .restore(cut, widened(MOVED_FLOW, 5));
    const texts = (values: Json[]) =>
      byKey(values)
        .map((value) => JSON.stringify(value))
        .sort();
    expect(texts(restored.play(after).values)).toEqual(texts(whole.play(after).values.slice(given)));
    expect(new Set(restored.topics).size).toBe(MOVED_FLOW.sinks!.length);
  });

  it('are what entry.proto describes', () => {
    const type = loadProtos('mullion/v1/entry.proto').lookupType('Chunk');
    const { chunks } = new Cluster(MOVED_FLOW).play(MOVED_LINES.before).cut(1);
    const entries = chunks.flatMap(({ chunk }) => type.toObject(type.decode(chunk), { enums: String }).entries);
    expect([...new Set(entries.map(({ kind = 'WINDOW', table }) => table ?? kind))].sort()).toEqual([
      'EVENTS',
      'MARK',
      'PART',
      'RETRACTION',
      'WINDOW',
      'event',
      'input',
      'other',
      'row',
      'slice',
      'value',
    ]);
  });

  it('are refused, with the cause, by a release that does not know their version', () => {
    const { stage } = new Cluster(MOVED_FLOW).tasks[2]![0]!;
    const [{ chunk, ...sender }] = cut.chunks as [Cut['chunks'][number]];
    expect(() => stage.importer(0, cut)(Buffer.from(chunk).fill(9, 1, 2), sender)).toThrow(NewerFormat);
  });
});
