import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { FlowSpec } from '../../../api/flow.ts';
import { judgeEdit } from '../../../engine/plan/edit.ts';
import { type Graph, graph, graphSpec, linesOf, moves } from './graph-scenarios.ts';
import { byKey, Cluster, type ClusterOptions, END, flow, type Json, type Line, propertyRuns, run } from './harness.ts';
import { script, step, stepOf, timeStep } from './scenarios.ts';

const storage: fc.Arbitrary<ClusterOptions> = fc.record({
  mayFold: fc.boolean(),
  budget: fc.constantFrom(1, 3, Infinity),
  tableBacked: fc.boolean(),
  keptShare: fc.constantFrom(undefined, 0, 0, 0.5),
  saveEvery: fc.constantFrom(1, 1, 4),
  afterEach: fc.constantFrom('nothing', 'save', 'save', 'restart'),
  eager: fc.constant(true),
});
const width = fc.integer({ min: 1, max: 4 });
const stop = fc.record({ at: fc.nat(99), width, storage, slots: fc.option(width, { nil: undefined, freq: 2 }) });
const stops = fc.array(stop, { minLength: 1, maxLength: 4 });
type Stop = typeof stop extends fc.Arbitrary<infer Each> ? Each : never;

const placeOf = ({ at }: Pick<Stop, 'at'>, lines: readonly Line[]) => Math.floor((at * lines.length) / 100);

/** Plays the lines, and at each stop moves the state to another width and another kind of store. */
function playWithMoves(spec: FlowSpec, lines: readonly Line[], first: ClusterOptions, all: readonly Stop[]) {
  const cluster = new Cluster(spec, first);
  for (const [at, line] of lines.entries()) {
    for (const { width, storage, slots } of all.filter((each) => placeOf(each, lines) === at)) {
      cluster.move({ ...spec, shufflePartitions: width }, storage, slots);
    }
    cluster.play([line]);
  }
  return cluster.save();
}

function outcome({ results, values, letters }: Pick<Cluster, 'results' | 'values' | 'letters'>) {
  const given = byKey(results.map(({ key, time }, at) => ({ key, time, value: values[at] })));
  return {
    given: given.map((each) => JSON.stringify(each).replace(/(\d)\1{1099}/g, '$1…')),
    refused: letters.map(({ place, reason, value }) => `${place?.offset} ${reason} ${value?.length}`).sort(),
  };
}

const SMALL = { n: 'count()', total: 'sum(event.v)', exact: 'sum(decimal(event.v) / 4)', last: 'last(event.id)' };
const TOTALS = { ...SMALL, ids: 'collect(event.id)', distinct: 'countDistinct(event.v)' };

const inOrder = fc.constantFrom<object>(
  { window: { trailing: { size: '20ms' } }, aggregates: TOTALS, output: 'result' },
  { window: { trailing: { count: 18 } }, aggregates: TOTALS, output: 'result' },
  { scan: { initial: '1', next: '(state * 3 + event.id) % 1000', expireAfter: '9ms' }, output: 'state' },
  { order: 'EventTime', window: { count: { size: 3, every: 2, timeout: '6ms' } }, aggregates: TOTALS },
  { order: 'EventTime', deduplicate: { by: 'event.id', within: '7ms' }, output: 'event.id' },
  { order: 'EventTime', window: { sliding: { size: '9ms', every: '3ms' } }, aggregates: SMALL },
  { window: { tumbling: { size: '4ms' } }, emitEmptyFor: '12ms', aggregates: SMALL },
);
const sliced = timeStep.map((only) => ({
  ...stepOf({ ...only, early: undefined, late: undefined, having: false }),
  aggregates: SMALL,
}));

describe('moves of state, at any events and between any widths and stores,', { timeout: 600_000 }, () => {
  const changeNothing = (specs: fc.Arbitrary<FlowSpec>, runs: number) => () =>
    fc.assert(
      fc.property(specs, script, storage, stops, (spec, lines, first, all) => {
        const moved = playWithMoves(spec, lines, first, all);
        expect(outcome(moved)).toEqual(outcome(run(spec, lines)));
        expect(moved.entries).toEqual([]);
      }),
      propertyRuns(runs),
    );

  it(
    'change no pane of any window or trigger',
    changeNothing(
      step.map((only) => flow([stepOf(only)])),
      100,
    ),
  );
  it(
    'change none that is made of slices',
    changeNothing(
      sliced.map((only) => flow([only])),
      80,
    ),
  );
  it(
    'change nothing that goes in event order',
    changeNothing(
      inOrder.map((only) => flow([{ key: 'event.k', ...only }])),
      50,
    ),
  );

  it('change no result of a graph of lookups, joins, merges and branches', async () => {
    await fc.assert(
      fc.property(graph, moves, storage, stops, (shape, script, first, all) => {
        const [spec, lines] = [graphSpec(shape), [...linesOf(shape, script), END]];
        const sorted = (player: Parameters<typeof outcome>[0]) => outcome(player).given.sort();
        const unmoved = new Cluster(spec, { eager: true }).play(lines);
        expect(sorted(playWithMoves(spec, lines, first, all))).toEqual(sorted(unmoved));
      }),
      propertyRuns(50),
    );
  });
});

const trunkOf = (shape: Graph, steps: number): Graph => ({ ...shape, steps: shape.steps.slice(0, steps) });

/** Each source and step has a sink, named after it. With `reversed`, the sources and sinks are listed backwards. */
function namedSpec(shape: Graph, partitions: number, reversed: boolean): FlowSpec {
  const names = [...shape.sources.map((_, index) => `s${index}`), ...shape.steps.map(({ name }) => name)];
  const spec = graphSpec({ ...shape, sinks: names.map((from) => ({ from, filter: false })) }, partitions);
  const sinks = spec.sinks!.map((sink) => ({ ...sink, topic: `${sink.from}-out` }));
  return reversed ? { ...spec, sources: spec.sources!.toReversed(), sinks: sinks.toReversed() } : { ...spec, sinks };
}

const textsOf = (values: Json[]) => values.map((value) => JSON.stringify(value)).sort();

describe('an edit of a running graph', { timeout: 600_000 }, () => {
  const edit = fc.record({
    at: fc.nat(99),
    steps: fc.integer({ min: 1, max: 3 }),
    width,
    storage,
    reversed: fc.boolean(),
  });

  it('that adds or removes branches, and renumbers the sources, leaves the other sinks alone', async () => {
    await fc.assert(
      fc.property(graph, moves, edit, fc.boolean(), (shape, script, change, adds) => {
        const trunk = trunkOf(shape, change.steps);
        const [from, to] = adds ? [trunk, shape] : [shape, trunk];
        const [before, after] = [namedSpec(from, 2, false), namedSpec(to, change.width, change.reversed)];
        fc.pre(judgeEdit(before, after).kind !== 'refusal');
        const lines = linesOf(shape, script);
        const rest = lines.slice(placeOf(change, lines));
        const cluster = new Cluster(before, change.storage).play(lines.slice(0, placeOf(change, lines))).edit(after);
        cluster.play(
          rest.map((line) => ({
            ...line,
            source: change.reversed ? shape.sources.length - 1 - line.source : line.source,
          })),
        );
        cluster.play([END]);
        const unedited = new Cluster(namedSpec(trunk, 1, false), { eager: true }).play([...lines, END]);
        for (const { name } of trunk.steps) {
          expect(textsOf(cluster.valuesIn(`${name}-out`))).toEqual(textsOf(unedited.valuesIn(`${name}-out`)));
        }
      }),
      propertyRuns(70),
    );
  });

  it('gives a new branch no result that it would not always have had, and in time all of them', async () => {
    const LATER = 1000;
    const shift = (value: Json): Json => ({ ...value, id: `later${value.id}`, t: value.t + LATER });
    await fc.assert(
      fc.property(graph, moves, edit, (shape, script, change) => {
        const [before, after] = [
          namedSpec(trunkOf(shape, change.steps), 2, false),
          namedSpec(shape, change.width, false),
        ];
        fc.pre(shape.steps.length > change.steps && judgeEdit(before, after).kind !== 'refusal');
        // A new lookup in a new step's results knows only those, however old the last one would have been.
        const isNew = (name: string) => shape.steps.slice(change.steps).some((each) => each.name === name);
        fc.pre(
          !shape.steps.some((each) => each.kind === 'lookup' && !each.inTable && !each.within && isNew(each.name)),
        );
        const lines = linesOf(shape, script, true);
        const later = lines.map((line): Line => {
          if (!('event' in line)) return { ...line, watermark: (line as Json).watermark + LATER };
          return { ...line, event: line.event.items ? { items: line.event.items.map(shift) } : shift(line.event) };
        });
        const at = placeOf(change, lines);
        // A table keeps no history, so a new lookup cannot order its changes across the edit.
        const times: number[] = lines.flatMap((line) =>
          'event' in line && shape.sources[line.source] === 'timedTable' ? line.event.t : [],
        );
        fc.pre(times.every((time, n) => n === 0 || time >= times[n - 1]!));
        const play = (cluster: Cluster) => {
          const early = cluster.play([...lines.slice(at), { watermark: LATER / 2 }]).results.length;
          return { cluster: cluster.play([...later, END]), early };
        };
        const edited = play(new Cluster(before, change.storage).play(lines.slice(0, at)).edit(after));
        const always = play(new Cluster(after, { eager: true }).play(lines.slice(0, at)));
        for (const { name } of shape.steps.slice(change.steps)) {
          const [ours, theirs] = [edited, always].map(({ cluster }) => textsOf(cluster.valuesIn(`${name}-out`)));
          expect(ours!.filter((text) => !theirs!.includes(text))).toEqual([]);
        }
        const laterOf = ({ cluster, early }: typeof edited) => textsOf(cluster.values.slice(early));
        expect(laterOf(edited)).toEqual(laterOf(always));
      }),
      propertyRuns(70),
    );
  });
});

describe('a new reader of updates', { timeout: 600_000 }, () => {
  const change = fc.record({
    id: fc.integer({ min: 1, max: 7 }),
    k: fc.constantFrom('a', 'b', 'c'),
    v: fc.nat(9),
    gone: fc.constantFrom(false, false, false, true),
  });
  const changes = fc
    .array(change, { minLength: 1, maxLength: 30, size: 'max' })
    .map((all) => all.map((event, t) => ({ event: { ...event, t } })));
  const aggregates = { n: 'count()', total: 'sum(event.v)', top: 'max(event.v)', all: 'collect(event.v)' };
  const totalsOf = (name: string, from: string) => ({
    name,
    from,
    key: 'event.v % 2',
    window: { global: {} },
    aggregates,
  });
  const other = { name: 'other' };

  const givers = fc.constantFrom<{ source: object; steps: object[]; from: string }>(
    { source: { table: { key: 'event.id', deleteWhen: 'event.gone' } }, steps: [], from: 'rows' },
    ...['Accumulating', 'Retracting'].map((accumulation) => ({
      source: {},
      from: 'counts',
      steps: [
        {
          ...{
            name: 'counts',
            from: 'rows',
            key: 'event.id',
            window: { global: {} },
            trigger: { early: { count: 1 } },
          },
          ...{ accumulation, aggregates: { vs: 'collect(event.v)' }, output: '{"v": size(result.vs) * 10 + key}' },
        },
      ],
    })),
  );

  it('ends as if it had always been there, and so do the old ones, through later moves too', async () => {
    await fc.assert(
      fc.property(
        givers,
        changes,
        fc.boolean(),
        stop,
        stop,
        ({ source, steps, from }, lines, hasOld, first, second) => {
          const old = hasOld ? [totalsOf('old', from)] : [];
          const sinks = [{ from, topic: 'all' }, ...old.map(({ name }) => ({ from: name, topic: name }))];
          const before = flow([...steps, ...old], { sources: [{ name: 'rows', ...source }], sinks });
          const after = flow([...steps, totalsOf('new', from), ...old], {
            shufflePartitions: first.width,
            sources: [other, { name: 'rows', ...source }],
            sinks: [{ from: 'new', topic: 'new' }, { from: 'other', topic: 'others' }, ...sinks],
          });
          const [at, then] = [placeOf(first, lines), placeOf(second, lines)].sort((a, b) => a - b);
          const renumbered = lines.map((line) => ({ ...line, source: 1 }));
          const cluster = new Cluster(before, second.storage).play(lines.slice(0, at)).edit(after, first.storage);
          cluster.play(renumbered.slice(at, then)).move({ ...after, shufflePartitions: second.width });
          cluster.play([...renumbered.slice(then), END]);
          const always = new Cluster(after, { eager: true }).play([...renumbered, END]);
          const totals = (each: Cluster, topic: string) =>
            textsOf(
              each
                .valuesIn(topic)
                .flatMap(({ key, result }) => (result.n === 0 ? [] : { key, ...result, all: result.all.sort() })),
            );
          for (const topic of ['new', 'old']) expect(totals(cluster, topic)).toEqual(totals(always, topic));
          expect(textsOf(cluster.valuesIn('all'))).toEqual(textsOf(always.valuesIn('all')));
          expect(cluster.letters).toEqual([]);
        },
      ),
      propertyRuns(70),
    );
  });
});
