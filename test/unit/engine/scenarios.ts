import * as fc from 'fast-check';
import { END, flow, type Json, type Line } from './harness.ts';

/** A step with its durations as numbers, which the model reads as it is and `specOf` turns into a manifest. */
export interface Step {
  window: Json;
  early?: Firing;
  onTime?: 'Always' | 'IfNew' | 'Never';
  late?: Firing;
  lateness?: number;
  accumulation?: 'Accumulating' | 'Discarding' | 'Retracting';
  within?: number;
  having?: boolean;
}

export interface Firing {
  count?: number;
  delay?: number;
  every?: number;
  eventTime?: number;
  when?: keyof typeof CONDITIONS;
  match: 'Any' | 'All';
}

/** Each as CEL and as the model runs it. `fragile` fails for some events, after reading the running result. */
export const CONDITIONS = {
  big: ['result.total > 8', (_: Json, result: Json) => result.total > 8],
  varied: ['result.distinct >= 2 && event.v > 1', (event: Json, result: Json) => result.distinct >= 2 && event.v > 1],
  plain: ['event.v == 3', (event: Json) => event.v === 3],
  fragile: [
    'result.n == 2 && event.v == 4 ? event.k : result.n > 2',
    (event: Json, result: Json) => (result.n === 2 && event.v === 4 ? 'fails' : result.n > 2),
  ],
} as const;

const upTo = (max: number, min = 1) => fc.integer({ min, max });
const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 2 });
const seldom = <T>(value: fc.Arbitrary<T>) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 2 }, value);
const condition = fc.constantFrom(...(Object.keys(CONDITIONS) as (keyof typeof CONDITIONS)[]));
const hasAny = (fields: Json, ...names: string[]) => names.some((name) => fields[name] !== undefined);

const firing = (eventTime: fc.Arbitrary<number | undefined>) =>
  fc
    .record({
      count: seldom(upTo(4)),
      delay: seldom(upTo(6, 0)),
      every: seldom(upTo(6)),
      when: seldom(condition),
      eventTime,
      match: fc.constantFrom('Any', 'All'),
    })
    .filter((fields) => hasAny(fields, 'count', 'delay', 'every', 'when', 'eventTime'));

export const timeWindow = fc.oneof(
  fc.record({ tumbling: fc.record({ size: upTo(20), offset: upTo(9, -9) }) }),
  fc.record({ tumbling: fc.record({ size: upTo(15), align: fc.constant('FirstEvent') }) }),
  fc.record({ sliding: fc.record({ size: upTo(20), every: upTo(12, 2), offset: upTo(9, -9) }) }),
  fc.record({ session: fc.record({ gap: upTo(10), mergeTouching: fc.boolean() }) }),
  fc.record({ session: fc.record({ gapFrom: fc.constant('event.v * 3'), mergeTouching: fc.boolean() }) }),
  fc.record({ global: fc.record({ expireAfter: maybe(upTo(20)) }) }),
);

const arrivalWindow = fc.oneof(
  fc.record({
    count: fc.record({ size: upTo(5), every: maybe(upTo(6)), fullOnly: fc.boolean(), timeout: maybe(upTo(9)) }),
  }),
  fc.record({ count: fc.record({ size: upTo(19, 9), every: upTo(2), fullOnly: fc.boolean() }) }),
  fc.record({
    until: fc
      .record({
        condition: maybe(condition),
        count: maybe(upTo(6)),
        timeout: maybe(upTo(12)),
        timeoutFrom: fc.constantFrom('Last', 'First'),
        timeoutDomain: fc.constantFrom('Processing', 'Event'),
      })
      .filter((fields) => hasAny(fields, 'condition', 'count', 'timeout')),
  }),
);

const anyStep = { within: seldom(upTo(20)), having: fc.boolean() };

export const timeStep: fc.Arbitrary<Step> = fc.record({
  ...anyStep,
  window: timeWindow,
  early: maybe(firing(seldom(upTo(7)))),
  onTime: fc.constantFrom('Always', 'IfNew', 'Never'),
  late: seldom(firing(fc.constant(undefined))),
  lateness: maybe(upTo(25)),
  accumulation: fc.constantFrom('Accumulating', 'Discarding', 'Retracting'),
});

export const step: fc.Arbitrary<Step> = fc.oneof(
  { arbitrary: timeStep, weight: 3 },
  fc.record({ ...anyStep, window: arrivalWindow }),
);

const move = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({
      lag: upTo(18, -14),
      k: fc.constantFrom<Json>('a', 'a', 'a', 1, '1', [1, null]),
      v: fc.oneof({ arbitrary: upTo(6), weight: 15 }, fc.constant('broken')),
      id: upTo(9),
      // Large enough that a few of them are stored in parts.
      long: fc.boolean(),
    }),
  },
  fc.record({ watermark: upTo(12) }),
  fc.record({ clock: upTo(5) }),
);

export const script: fc.Arbitrary<Line[]> = fc.array(move, { maxLength: 70, size: 'max' }).map((moves) => {
  const now = { watermark: -12, clock: 0 };
  const lines = moves.map((next): Line => {
    if ('watermark' in next) return { watermark: (now.watermark += next.watermark) };
    if ('clock' in next) return { clock: (now.clock += next.clock) };
    const { lag, long, ...fields } = next;
    return { event: { ...fields, t: now.watermark + lag, note: `${fields.id}`.repeat(long ? 1100 : 1) } };
  });
  return [...lines, END];
});

const DURATIONS = ['size', 'offset', 'every', 'gap', 'expireAfter', 'timeout', 'delay', 'eventTime'];

function written(fields: Json, durations = DURATIONS): Json {
  if (fields === undefined) return undefined;
  const text = (name: string, value: Json) => {
    if (name === 'when' || name === 'condition') return CONDITIONS[value as 'big'][0];
    return durations.includes(name) ? `${value}ms` : value;
  };
  const present = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(present.map(([name, value]) => [name, text(name, value)]));
}

export function windowOf(window: Json) {
  const [[kind, fields]] = Object.entries(window) as [[string, Json]];
  return { [kind]: written(fields, kind === 'count' ? ['timeout'] : DURATIONS) };
}

export function stepOf({ window, early, onTime, late, lateness, accumulation, within, having }: Step) {
  return {
    key: 'event.k',
    deduplicate: within === undefined ? undefined : { by: 'event.id', within: `${within}ms` },
    window: windowOf(window),
    trigger: onTime && { early: written(early), onTime, late: written(late) },
    allowedLateness: lateness === undefined ? undefined : `${lateness}ms`,
    accumulation,
    aggregates: {
      n: 'count()',
      total: 'sum(event.v)',
      last: 'last(event.id)',
      distinct: 'countDistinct(event.note)',
      notes: 'collect(event.note)',
    },
    having: having ? 'result.total % 3 != 0' : undefined,
  };
}

export const specOf = (only: Step) => flow([stepOf(only)]);
