import { describe, expect, it, vi } from 'vitest';
import { collectFold } from '../../../engine/aggregates/lists.ts';
import { Cluster, END, events, flow, type Json, record } from './harness.ts';

const tumbling = { tumbling: { size: '10ms' } };
const lastThree = { count: { size: 3, every: 1 } };
const spec = (aggregates: object, window: object = tumbling, rest = {}) =>
  flow([{ key: 'event.k', window, aggregates, ...rest }], { shufflePartitions: 1 });
const at = (...times: number[]) => events(...times.map((t) => ({ k: 'a', v: 1, t, text: `${t}`.padEnd(1500) })));
const results = (cluster: Cluster) => cluster.values.map(({ result }) => result);
const summaries = (cluster: Cluster) => cluster.save().entries.map((entry) => cluster.plan.summarize(entry));

const N = { n: 'count()' };
const BOTH = { ...N, total: 'sum(event.v)' };

describe('after an edit', () => {
  it('an added aggregate is null in windows that were open, and whole in new ones', () => {
    const cluster = new Cluster(spec(N)).play(at(1)).restart(spec(BOTH));
    expect(results(cluster.play(at(2, 11)).restart().play([END]))).toEqual([
      { n: 2, total: null },
      { n: 1, total: 1 },
    ]);
  });

  it('a session that merges with an older one lacks the added aggregate too', () => {
    const session = { session: { gap: '10ms' } };
    const cluster = new Cluster(spec(N, session)).play(at(0)).restart(spec(BOTH, session));
    expect(results(cluster.play(at(15, 16)).play([...at(8), END]))).toEqual([{ n: 4, total: null }]);
  });

  it('a partial result from before it makes the added aggregate null', () => {
    const [packet] = new Cluster(spec(N)).play(at(1)).packets;
    const cluster = new Cluster(spec(BOTH)).play(at(2));
    cluster.tasks[1]![0]!.stage.pushPacket(packet!);
    expect(results(cluster.play([END]))).toEqual([{ n: 2, total: null }]);
  });

  it('a count window has the added aggregate once its older events have left', () => {
    const cluster = new Cluster(spec(N, lastThree)).play(at(1)).restart(spec(BOTH, lastThree));
    expect(results(cluster.play(at(2, 3, 4))).map(({ total }) => total)).toEqual([undefined, null, null, 3]);
  });

  it("a name that returns with another definition never reads the old one's bytes", () => {
    const cluster = new Cluster(spec(BOTH)).play(at(1)).restart(spec(N));
    cluster.restart(spec({ ...N, total: 'collect(event.v)' }));
    expect(results(cluster.play([END]))).toEqual([{ n: 1, total: null }]);
  });

  it('a removed aggregate leaves no parts, and does not come back with half its values', () => {
    const collecting = spec({ ...N, all: 'collect(event.text)' });
    const cluster = new Cluster(collecting).play(at(1, 2, 3));
    expect(summaries(cluster).map(({ kind }) => kind)).toEqual(['window', 'part']);
    const other = spec({ ...N, different: 'countDistinct(event.v)' });
    expect(summaries(cluster.restart(other).play(at(4))).map(({ kind }) => kind)).toEqual(['window']);
    expect(results(cluster.restart(collecting).play([END]))).toEqual([{ n: 4, all: null }]);
  });

  it('a new delay runs from the restart for events that were waiting', () => {
    const cluster = new Cluster(spec(N)).play([...at(1), { clock: 100 }]);
    cluster.restart(spec(N, tumbling, { trigger: { early: { delay: '5ms' } } }));
    expect([104, 105].map((clock) => cluster.play([{ clock }]).results.length)).toEqual([0, 1]);
  });

  it('more lateness reopens no window that had expired', () => {
    const cluster = new Cluster(spec(N)).play([...at(1), { watermark: 10 }]);
    cluster.restart(spec(N, tumbling, { allowedLateness: '1h' })).play([...at(2), END]);
    expect([results(cluster), cluster.letters.map(({ reason }) => reason)]).toEqual([[{ n: 1 }], ['Late']]);
  });

  it('state of a step that the flow no longer has is an error', () => {
    const cluster = new Cluster(spec(N)).play(at(1));
    expect(() => cluster.restart(spec(N, tumbling, { name: 'other' }))).toThrow(/step0.*stateVersion/);
  });
});

describe('stored state', () => {
  it.each<[string, Json, Json]>([
    ['a list', { all: 'collect(event.text)' }, { global: {} }],
    ['a set', { different: 'countDistinct(event.text)' }, { global: {} }],
    ['a session', { all: 'collect(event.text)' }, { session: { gap: '1h' } }],
    ["a count window's events", { latest: 'last(event.text)' }, { count: { size: 1000, every: 999 } }],
  ])('is written in linear bytes as %s grows', (_, aggregates, window) => {
    const written = (count: number) => {
      const cluster = new Cluster(spec(aggregates, window), { afterEach: 'save', eager: true });
      return cluster.play(at(...Array(count).keys())).bytesWritten;
    };
    expect(written(300) / written(30)).toBeLessThan(12);
  });

  it.each<[string, Json]>([
    ['global', { global: {} }],
    ['tumbling', { tumbling: { size: '1h' } }],
    ['session', { session: { gap: '1h' } }],
  ])('adds to the list of a %s window on disk without reading it, and gives each item once', (_, window) => {
    const cluster = new Cluster(spec({ ...N, all: 'collect(event.text)' }, window), {
      afterEach: 'save',
      eager: true,
      keptShare: 0,
    });
    const lines = at(...Array(40).keys());
    const restore = vi.spyOn(collectFold.parts!, 'restore');
    cluster.play(lines);
    expect(restore).not.toHaveBeenCalled();
    expect(summaries(cluster).find(({ kind }) => kind === 'window')?.result).toBe('{"n":40}');
    expect(results(cluster.play([END]))).toEqual([{ n: 40, all: lines.map(({ event }) => event.text) }]);
    expect(restore).toHaveBeenCalled();
    restore.mockRestore();
  });

  it('is sent, and closed, a few large windows at a time', () => {
    const cluster = new Cluster(spec({ all: 'collect(event.text)' }, tumbling, { key: 'event.n' }));
    const text = 'x'.repeat(2000);
    cluster.play(Array.from({ length: 200 }, (_, n) => ({ event: { t: 1, n, text } }))).save();
    expect(cluster.packets.length).toBeGreaterThan(200 / 32);
    cluster.tasks[1]![0]!.stage.advance({ watermark: 10, clock: 0, settled: 0 }, 100);
    expect(cluster.results.length).toBeGreaterThan(0);
    expect(cluster.results.length).toBeLessThan(15);
  });

  it('leaves out a window that came and went between two drains', () => {
    const cluster = new Cluster(spec(N)).play([...at(1), { watermark: 10 }]);
    expect([cluster.results.length, cluster.save().tasks[1]![0]!.log]).toEqual([1, []]);
  });

  it('shows a person the scalar aggregates so far, parts or not', () => {
    const aggregates = { ...N, different: 'countDistinct(event.text)', all: 'collect(event.text)' };
    const cluster = new Cluster(spec(aggregates, tumbling, { deduplicate: { by: 'event.t', within: '1h' } }));
    const shown = summaries(cluster.play(at(1, 2, 3, 11)));
    expect(shown.filter(({ kind }) => kind === 'window')).toEqual([
      { kind: 'window', step: 'step0', key: '"a"', start: 0, end: 10, result: '{"n":3,"different":3}' },
      { kind: 'window', step: 'step0', key: '"a"', start: 10, end: 20, result: '{"n":1,"different":1}' },
    ]);
    expect(shown.filter(({ kind }) => kind === 'duplicate')).toHaveLength(4);
    expect(summaries(new Cluster(spec(BOTH, lastThree)).play(at(1, 2, 3, 4)))[0]?.result).toBe('{"n":3,"total":3}');
  });

  it('is refused if a part has lost its window', () => {
    const cluster = new Cluster(spec({ all: 'collect(event.text)' })).play(at(1, 2, 3)).save();
    const { stored } = cluster.tasks[1]![0]!;
    stored.delete([...stored.keys()][0]!);
    expect(() => cluster.restart()).toThrow(/checksum/);
  });
});

describe('folding', () => {
  it('sends one partial result for many events of a key', () => {
    const bytes = (mayFold: boolean) =>
      Buffer.concat(new Cluster(spec(BOTH), { mayFold }).play(at(1, 2, 3, 4)).packets).length;
    expect(bytes(true)).toBeLessThan(120);
    expect(bytes(false)).toBeGreaterThan(6000);
  });

  it('hands over what it holds before a flush, once there are very many keys', () => {
    const cluster = new Cluster(spec(N));
    const { stage } = cluster.tasks[0]![0]!;
    stage.flush = () => {};
    cluster.play(Array.from({ length: 110_000 }, (_, k) => ({ event: { k, t: 0 } })));
    expect(cluster.packets.length).toBeGreaterThan(1);
    expect(Math.max(...cluster.packets.map(({ length }) => length))).toBeLessThan(257 * 1024);
  });

  it('folds several partitions together, and then names only the first record of a late partial result', () => {
    const cluster = new Cluster(spec(BOTH));
    cluster.tasks[1]![0]!.stage.advance({ watermark: 10, clock: 0, settled: 0 }, Infinity);
    const { stage } = cluster.tasks[0]![0]!;
    for (const [k, partition, offset] of [
      ['a', 8, 70],
      ['b', 0, 5],
      ['a', 0, 6],
      ['b', 0, 9],
      ['a', 8, 71],
    ] as const)
      stage.pushRecord({ ...record({ k, v: 1, t: 3 }, offset), partition });
    stage.flush();
    cluster.deliver();
    expect(cluster.letters.map(({ value }) => JSON.parse(String(value)))).toMatchObject([
      { key: 'a', count: 3, source: { partition: 8, firstOffset: 70, lastOffset: null } },
      { key: 'b', count: 2, source: { partition: 0, firstOffset: 5, lastOffset: 9 } },
    ]);
  });

  it('dead-letters a partial result that comes too late with its value, count and offsets', () => {
    const cluster = new Cluster(spec(BOTH));
    cluster.tasks[1]![0]!.stage.advance({ watermark: 10, clock: 0, settled: 0 }, Infinity);
    const [letter, ...others] = cluster.play(at(11, 3, 1, 2)).letters;
    expect(others).toEqual([]);
    expect(letter).toMatchObject({ reason: 'Late', place: { topic: 'in', partition: 0, offset: 1, timestamp: 1001 } });
    expect(JSON.parse(String(letter?.value))).toEqual({
      key: 'a',
      span: { start: '1970-01-01T00:00:00.000Z', end: '1970-01-01T00:00:00.010Z' },
      result: { n: 3, total: 3 },
      count: 3,
      source: { topic: 'in', partition: 0, firstOffset: 1, lastOffset: 3 },
    });
  });

  it("carries a record's bytes once for all its items, where the worker can find them", () => {
    const cluster = new Cluster(spec(N, tumbling, { flatMap: 'event.items' }), { mayFold: false });
    const event = { t: 0, items: [{ k: 1 }, { k: 2 }, { k: 3 }] };
    const records = cluster.play(events(event)).packets.flatMap((packet) => cluster.plan.packetRecords(packet));
    expect(
      records.map(({ record: { buffer, valueStart, valueEnd } }) => buffer.toString('utf8', valueStart, valueEnd)),
    ).toEqual([JSON.stringify(event)]);
  });
});
