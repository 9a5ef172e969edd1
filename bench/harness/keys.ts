import { createTopic, uniqueName } from '../../test/sandbox/index.ts';
import { fillTopic } from './topics.ts';

export const KEYS_TIME = Date.UTC(2024, 0, 1);
export const MINUTE_MS = 60_000;
export const DAY_MS = 86_400_000;

const scrambled = (n: number): number => Math.imul(n, 0x9e3779b1) >>> 0;

/** Neighbours in the topic are far apart in order, as real ids are. */
export const keyOf = (n: number): string => `user-${scrambled(n).toString(16).padStart(8, '0')}`;

export const priceOf = (n: number): number => 1 + (n % 997);

export const keyedEvent = (n: number, time = KEYS_TIME): string =>
  `{"user":"${keyOf(n)}","price":${priceOf(n)},"time":${time}}`;

/** A topic of events that all have one time, and go round this many keys. */
export async function writeKeys(bootstrap: string, events: number, keys = events): Promise<string> {
  const topic = await createTopic(bootstrap, uniqueName('keys'));
  await fillTopic(bootstrap, topic, { records: events, record: (index) => keyedEvent(index % keys) });
  return topic;
}

/** A count, a sum and a maximum for each key and window. */
export function keyedStep(window: object, more: object = {}): object {
  const aggregates = { count: 'count()', sum: 'sum(event.price)', max: 'max(event.price)' };
  return { key: 'event.user', window, aggregates, ...more };
}

/**
 * Adds results up by the minute, so that millions are checked without being written. It needs no shuffle, and so adds
 * no task: each gives its own share.
 */
export function totalsStep(aggregates: Record<string, string>): object {
  return { key: '0', prePartitioned: true, window: { tumbling: { size: '1m' } }, aggregates };
}

/** Follows `keyedStep`. `lowKeys` changes if a key gets another's values. */
export const KEYED_TOTALS = totalsStep({
  windows: 'count()',
  count: 'sum(event.result.count)',
  sum: 'sum(event.result.sum)',
  max: 'sum(event.result.max)',
  lowKeys: 'sum(event.result.sum).where(event.key < "user-8")',
});

export type Totals = Record<string, number>;

/** What `KEYED_TOTALS` must give in all, where each of the keys from `first` on is in this many windows. */
export function keyedTotals(keys: number, eventsOf: (n: number) => number, { windows = 1, first = 0 } = {}): Totals {
  const totals = { windows: keys * windows, count: 0, sum: 0, max: 0, lowKeys: 0 };
  for (let n = first; n < first + keys; n++) {
    const [count, price] = [eventsOf(n) * windows, priceOf(n)];
    totals.count += count;
    totals.sum += count * price;
    totals.max += windows * price;
    if (scrambled(n) < 2 ** 31) totals.lowKeys += count * price;
  }
  return totals;
}

export function addTotals(all: readonly Totals[]): Totals {
  const sums: Totals = {};
  for (const [name, value] of all.flatMap((totals) => Object.entries(totals))) sums[name] = (sums[name] ?? 0) + value;
  return sums;
}
