// The properties use a few keys, so that events collide. These runs use enough to fill the folder's tables, split
// segments, save in several batches and merge runs on the disk. Each has a hot key too, and a plain answer beside it.
import { expect, it } from 'vitest';
import { Random } from '../../support/random.ts';
import { Cluster, END, flow, type Json, type Line, propertyRuns } from './harness.ts';

interface Reading {
  id: number;
  k: string | number;
  t: number;
  v: number;
}

interface Case {
  events: number;
  /** How many commits the events are spread over, and how much event time. */
  commits: number;
  span: number;
  step: object;
  rest?: object;
  /** `all` is one key's events, in event order. */
  answer(all: Reading[]): Json[][];
}

const DISORDER = 20;
const total = (all: Reading[]) => all.reduce((sum, { v }) => sum + v, 0);
const groups = <T>(all: T[], name: (each: T) => unknown) => [...Map.groupBy(all, name).values()];
const inWindows = (all: Reading[], size: number) => groups(all, ({ t }) => Math.floor(t / size));
const summary = (all: Reading[]) => [all.length, total(all)];
const TOTALS = { aggregates: { n: 'count()', total: 'sum(event.v)' }, output: '[key, result.n, result.total]' };
const tumbling = (size: number) => ({
  step: { ...TOTALS, window: { tumbling: { size: `${size}ms` } } },
  answer: (all: Reading[]) => inWindows(all, size).map(summary),
});
const MANY = { events: 12_000, commits: 8, span: 1000 };
const OTHER = { with: 'source', key: 'event.k', as: 'other' };

const CASES: Record<string, Case> = {
  'one packed slice': { events: 330_000, commits: 1, span: 100, ...tumbling(1000) },
  'very many slices': { events: 30_000, commits: 1, span: 1e6, ...tumbling(10) },
  'sessions behind deduplicate': {
    ...{ events: 50_000, commits: 1, span: 1000 },
    step: { ...TOTALS, deduplicate: { by: 'event.t', within: '1h' }, window: { session: { gap: '300ms' } } },
    answer(all) {
      const sessions: Reading[][] = [];
      for (const [first] of inWindows(all, 1)) {
        if (first!.t - (sessions.at(-1)?.at(-1)!.t ?? -Infinity) < 300) sessions.at(-1)!.push(first!);
        else sessions.push([first!]);
      }
      return sessions.map(summary);
    },
  },
  'count windows in event order': {
    ...MANY,
    step: { ...TOTALS, order: 'EventTime', window: { count: { size: 3 } } },
    answer: (all) =>
      Array.from({ length: Math.ceil(all.length / 3) }, (_, at) => summary(all.slice(3 * at, 3 * at + 3))),
  },
  'trailing windows': {
    ...MANY,
    step: { ...TOTALS, window: { trailing: { size: '500ms' } } },
    answer: (all) => all.map((last, at) => summary(all.slice(0, at + 1).filter(({ t }) => last.t - t < 500))),
  },
  'a scan': {
    ...MANY,
    step: { scan: { initial: '0', next: '(state * 3 + event.v) % 1000' }, output: '[key, event.id, state]' },
    answer: (all) =>
      all.map(({ id }, at) => [id, all.slice(0, at + 1).reduce((state, { v }) => (state * 3 + v) % 1000, 0)]),
  },
  'a lookup': {
    ...MANY,
    step: { lookup: OTHER, output: '[key, event.id, event.other.id]' },
    answer: (all) => all.map(({ id, t }) => [id, all.findLast((other) => other.t <= t)!.id]),
  },
  'a join': {
    ...MANY,
    step: {
      join: { ...OTHER, after: '300ms', where: 'event.other.v > event.v', match: 'First', type: 'Left' },
      output: '[key, event.id, event.other.id]',
    },
    answer: (all) =>
      all.map(({ id, t, v }) => [
        id,
        all.find((other) => other.t >= t && other.t <= t + 300 && other.v > v)?.id ?? null,
      ]),
  },
  "a table's current rows": {
    ...{ events: 30_000, commits: 2, span: 1000 },
    step: { window: { global: {} }, aggregates: { n: 'count()', total: 'max(event.id)' }, output: TOTALS.output },
    rest: { source: { table: { key: '[event.k, event.v]' } } },
    answer: (all) => [[new Set(all.map(({ v }) => v)).size, Math.max(...all.map(({ id }) => id))]],
  },
};

it.each(Object.entries(CASES))('%s: very many keys, on disk and through restarts', { timeout: 600_000 }, (_, each) => {
  const { events, commits, span, step, rest, answer } = each;
  const random = new Random(propertyRuns(1).seed);
  const timeAt = (id: number) => Math.floor((id * span) / events);
  const readings = Array.from({ length: events }, (_, id): Reading => {
    const key = random.below(10) === 0 ? 0 : random.below(2 * events);
    return { id, k: key % 2 ? key : `key ${key}`, t: timeAt(id) + random.below(DISORDER), v: random.below(100) };
  });
  const cluster = new Cluster(flow([{ key: 'event.k', ...step }], { shufflePartitions: 1, ...rest }), {
    keptShare: 0.1,
  });
  for (const batch of groups(readings, ({ id }) => Math.floor((id * commits) / events))) {
    cluster.play([...batch.map((event): Line => ({ event })), { watermark: timeAt(batch.at(-1)!.id) }]).restart();
  }
  const inEventOrder = readings.toSorted((a, b) => a.t - b.t);
  const byKey = groups(inEventOrder, ({ k }) => k);
  const expected = byKey.flatMap((all) => answer(all).map((result) => String([all[0]!.k, ...result]))).sort();
  const got = cluster.play([END]).values.map(String).sort();
  expect([got.length, got.find((line, at) => line !== expected[at])]).toEqual([expected.length, undefined]);
  expect(cluster.letters).toEqual([]);
});
