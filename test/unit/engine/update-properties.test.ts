import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { byKey, Cluster, END, events, flow, type Json, type Line, propertyRuns, run } from './harness.ts';
import { AGGREGATES, ASCENDING, naiveResult } from './naive-aggregates.ts';

const WINDOWS = [
  { global: {} },
  { tumbling: { size: '10ms' } },
  { sliding: { size: '12ms', every: '5ms' } },
  { sliding: { size: '3ms', every: '7ms' } },
];

const change = fc.record({
  id: fc.integer({ min: 1, max: 7 }),
  k: fc.constantFrom('a', 'a', 'b', 'c'),
  t: fc.integer({ min: 0, max: 30 }),
  v: fc.constantFrom(null, 0, 1, 1, 2, -3, 0.1, 0.2, 1e-9, 1e20, 2 ** 53 - 1, 1234.5),
  by: fc.constantFrom(null, ...ASCENDING),
  exact: fc.constantFrom(false, false, true),
  hidden: fc.constantFrom(false, false, false, true),
  gone: fc.constantFrom(false, false, false, false, true),
});
const changes = fc.array(change, { maxLength: 30, size: 'max' });

const cluster = fc.record({
  mayFold: fc.boolean(),
  eager: fc.boolean(),
  afterEach: fc.constantFrom('nothing', 'save', 'restart' as const),
  budget: fc.constantFrom(1, 7, Infinity),
  maxPacketBytes: fc.constantFrom(700, 1_000_000),
  tableBacked: fc.boolean(),
  keptShare: fc.constantFrom(undefined, 0, 0.5),
});

const TABLE = { source: { table: { key: 'event.id', deleteWhen: 'event.gone' } } };
const stepOver = (window: object) => ({ filter: '!event.hidden', key: 'event.k', window, aggregates: AGGREGATES });
const currentRows = (all: Json[]) =>
  all.filter((row, at) => !row.gone && all.findLastIndex(({ id }) => id === row.id) === at);

/** The last pane of each window that has rows. */
function lastResults(values: Json[]) {
  const last = new Map(values.map(({ key, window, result }) => [`${key} ${window?.start}`, result]));
  return Object.fromEntries([...last].filter(([, { n }]) => n > 0));
}

/** The starts of the windows that hold a time, as results write them. */
function startsAt(time: number, { global, tumbling, sliding = tumbling }: Json) {
  if (global) return [undefined];
  const [size, every] = [parseInt(sliding.size), parseInt(sliding.every ?? sliding.size)];
  const starts = Array.from({ length: size }, (_, back) => time - back).filter((start) => start % every === 0);
  return starts.map((start) => new Date(start).toISOString());
}

function afresh(window: object, rows: Json[]) {
  const shown = rows.filter(({ hidden }) => !hidden);
  const placed = shown.flatMap((row) => startsAt(row.t, window).map((start) => ({ ...row, in: `${row.k} ${start}` })));
  const windows = Map.groupBy(placed, (row) => row.in);
  return Object.fromEntries([...windows].map(([name, held]) => [name, naiveResult(held)]));
}

describe('after any run of updates', { timeout: 600_000 }, () => {
  it("each aggregate is that of a table's current rows, and no pane shows half an update", async () => {
    await fc.assert(
      fc.property(fc.constantFrom(...WINDOWS), changes, (window, all) => {
        const local = run(flow([{ ...stepOver(window), trigger: { early: { count: 1 } } }], TABLE), []);
        for (const [at, event] of all.entries()) {
          const seen = local.results.length;
          const { values } = local.play([{ event }]);
          const panes = values.slice(seen).map(({ key, window }) => `${key} ${window?.start}`);
          expect(panes).toEqual([...new Set(panes)]);
          expect(lastResults(values)).toEqual(afresh(window, currentRows(all.slice(0, at + 1))));
        }
        expect(local.letters).toEqual([]);
      }),
      propertyRuns(60),
    );
  });

  it('shuffles, folding, spilling and restarts change nothing', async () => {
    const early = fc.constantFrom(undefined, { delay: '1s' }, { count: 2 }, { when: 'result.n == 2' });
    const moves = fc.array(fc.oneof({ weight: 6, arbitrary: change }, fc.constantFrom('watermark', 'clock')), {
      maxLength: 30,
      size: 'max',
    });
    await fc.assert(
      fc.property(
        fc.constantFrom(...WINDOWS, { global: { expireAfter: '8ms' } }),
        early,
        moves,
        cluster,
        (window, early, all, options) => {
          const lateness = 'global' in window ? {} : { allowedLateness: '4ms' };
          const step = { ...stepOver(window), ...lateness, trigger: { early } };
          // With one task for the table, its updates reach a key in the order that they do in a local run.
          const spec = flow([step], {
            shufflePartitions: 1,
            source: { table: { ...TABLE.source.table, expireAfter: '15ms' } },
          });
          const lineOf = (move: Json, at: number): Line =>
            move === 'watermark' ? { watermark: at } : move === 'clock' ? { clock: 1000 * at } : { event: move };
          const lines = [...all.map(lineOf), END];
          const outcome = ({ values, letters }: Pick<Cluster, 'values' | 'letters'>) => ({
            panes: byKey(values),
            refused: letters.map(({ place, reason }) => `${place?.offset} ${reason}`),
          });
          const shuffled = new Cluster(spec, options).play(lines).save();
          expect(outcome(shuffled)).toEqual(outcome(run(spec, lines)));
          expect(shuffled.entries).toEqual([]);
        },
      ),
      propertyRuns(60),
    );
  });

  it('rows that come from several tasks give the same totals', async () => {
    await fc.assert(
      fc.property(fc.constantFrom(...WINDOWS), changes, cluster, (window, all, options) => {
        const { values } = new Cluster(flow([stepOver(window)], TABLE), options).play([...events(...all), END]);
        expect(lastResults(values)).toEqual(afresh(window, currentRows(all)));
        expect(values.filter(({ result }) => result.n === 0)).toEqual([]);
      }),
      propertyRuns(40),
    );
  });

  it('a window over repeated panes ends as it would over the last pane of each window', async () => {
    const first = fc.record({
      window: fc.constantFrom<Json>(...WINDOWS, { session: { gap: '4ms' } }, { session: { gap: '4ms' } }),
      accumulation: fc.constantFrom('Accumulating', 'Retracting'),
      having: fc.constantFrom(undefined, 'result.n != 2'),
    });
    const aggregates = { n: 'count()', total: 'sum(event.result.n)', top: 'topK(event.key, event.result.n, 2)' };
    await fc.assert(
      fc.property(
        first,
        fc.integer({ min: 1, max: 3 }),
        fc.constantFrom(...WINDOWS),
        changes,
        cluster,
        (once, count, later, all, options) => {
          const counted = { ...once, key: 'event.k', aggregates: { n: 'count()' } };
          const second = { key: 'event.result.n % 2', window: once.window.global ? once.window : later, aggregates };
          const lines = all.flatMap((event, at): Line[] => [
            { event: { ...event, t: 2 * at + (event.t % 9) } },
            { watermark: 2 * at },
          ]);
          const repeating = flow([{ ...counted, trigger: { early: { count } } }, second]);
          const expected = run(flow([counted, second]), [...lines, END]);
          for (const player of [run(repeating, []), new Cluster(repeating, options)]) {
            expect(byKey(player.play([...lines, END]).values)).toEqual(byKey(expected.values));
            expect(player.letters).toEqual([]);
          }
        },
      ),
      propertyRuns(60),
    );
  });
});
