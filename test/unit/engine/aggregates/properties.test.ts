import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { printJson } from '../../../../engine/values/json.ts';
import { Decimal, fromBigInt, Timestamp } from '../../../../engine/values/value.ts';
import { addRows, compile, decode, encode, EVERY_AGGREGATE, over, range, resultOf, stateOf } from './support.ts';

const SEEDED = { seed: 20240101, numRuns: 150 };

const finite = fc.double({ noNaN: true, noDefaultInfinity: true });
const cents = fc.integer({ min: -99_999, max: 99_999 });
const number = fc.oneof(
  { weight: 6, arbitrary: cents.map((n) => n / 100) },
  { weight: 3, arbitrary: fc.maxSafeInteger() },
  { weight: 1, arbitrary: fc.double() },
  { weight: 1, arbitrary: fc.bigInt(-(2n ** 70n), 2n ** 70n).map(fromBigInt) },
  { weight: 1, arbitrary: cents.map((n) => new Decimal(`${n}e-2`)) },
);
const any = fc.oneof(
  fc.constantFrom(
    0,
    1,
    new Decimal(1),
    '1',
    'a',
    '\ud800',
    true,
    NaN,
    new Timestamp(1),
    [1],
    { a: 1, b: 2 },
    { b: 2, a: 1 },
  ),
  number,
);
const small = fc.nat(2);
const place = fc.record({
  time: small,
  topic: fc.constantFrom('', 'a', 'b'),
  partition: small,
  offset: small,
  item: small,
});
const row = fc.record({
  x: fc.option(number),
  any: fc.option(any),
  by: fc.option(small),
  place,
  group: fc.nat(3),
  turn: fc.nat(),
});

test.each(EVERY_AGGREGATE)('%s gives one result however it is split, ordered, stored and merged', async (source) => {
  const aggregate = compile(source);
  await fc.assert(
    fc.property(fc.array(row, { maxLength: 30, size: 'max' }), (rows) => {
      const shuffled = rows.toSorted((a, b) => a.turn - b.turn);
      const merged = aggregate.create();
      for (const group of range(4)) {
        const partial = stateOf(
          aggregate,
          shuffled.filter((one) => one.group === group),
        );
        aggregate.merge(merged, group % 2 === 0 ? partial : decode(aggregate, encode(aggregate, partial)));
        aggregate.result(merged);
      }
      expect(printJson(aggregate.result(merged))).toBe(printJson(resultOf(source, rows)));
    }),
    SEEDED,
  );
});

test.each(EVERY_AGGREGATE)('%s shares nothing with a state that was merged into it', async (source) => {
  const aggregate = compile(source);
  await fc.assert(
    fc.property(fc.array(row), fc.array(row), (some, more) => {
      const [partial, left, right] = [stateOf(aggregate, some), aggregate.create(), aggregate.create()];
      const before = printJson(aggregate.result(partial));
      aggregate.merge(left, partial);
      aggregate.merge(right, partial);
      addRows(aggregate, left, more);
      expect(printJson(aggregate.result(partial))).toBe(before);
      addRows(aggregate, partial, more);
      expect(printJson(aggregate.result(right))).toBe(before);
    }),
    { ...SEEDED, numRuns: 30 },
  );
});

const Wide = Decimal.clone({ precision: 1500 });
/** A double's own value, not the shortest digits that name it. */
const exactly = (double) => new Wide(double.toString(2).replace(/^-?/, '$&0b'));

test('a sum of doubles is the exact sum, rounded once', async () => {
  const doubles = fc.oneof(
    finite,
    cents.map((n) => n / 100),
    fc.integer({ min: -60, max: 60 }).map((n) => 2 ** n),
  );
  await fc.assert(
    fc.property(fc.array(doubles), (values) => {
      const exact = values.reduce((sum, value) => sum.plus(exactly(value)), new Wide(0));
      expect(Number(over('sum(event.x)', values))).toBe(exact.toNumber() + 0);
    }),
    SEEDED,
  );
});

test('the scalar aggregates agree with a naive model', async () => {
  await fc.assert(
    fc.property(
      fc.array(
        cents.map((n) => n / 100),
        { minLength: 2 },
      ),
      fc.nat(100),
      (values, percent) => {
        const mean = values.reduce((a, b) => a + b) / values.length;
        const variance = values.reduce((sum, x) => sum + (x - mean) ** 2, 0) / (values.length - 1);
        const sorted = values.toSorted((a, b) => a - b);
        const quantile = sorted[Math.max(0, Math.ceil((percent * values.length) / 100) - 1)];
        expect(over('avg(event.x)', values)).toBeCloseTo(mean, 9);
        expect(over('stddev(event.x)', values)).toBeCloseTo(Math.sqrt(variance), 9);
        expect([over('min(event.x)', values), over('max(event.x)', values)]).toEqual([sorted[0], sorted.at(-1)]);
        expect(over('countDistinct(event.x)', values)).toBe(new Set(values).size);
        const error = over(`quantile(event.x, ${percent / 100})`, values) - quantile;
        expect(Math.abs(error)).toBeLessThanOrEqual(Math.abs(quantile) / 256);
      },
    ),
    SEEDED,
  );
});

test('the ranking aggregates agree with a stable sort', async () => {
  await fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(5), fc.nat(5)), { minLength: 1, maxLength: 40, size: 'max' }), (pairs) => {
      const rows = pairs.map(([by, time], x) => ({ x, by, place: { time } }));
      const sorted = (compare) => rows.toSorted(compare).map(({ x }) => x);
      const byTime = sorted((a, b) => a.place.time - b.place.time);
      const highest = sorted((a, b) => b.by - a.by);
      expect(resultOf('collect(event.x)', rows)).toEqual(byTime);
      expect(resultOf('first(event.x)', rows)).toBe(byTime[0]);
      expect(resultOf('last(event.x)', rows)).toBe(byTime.at(-1));
      expect(resultOf('maxBy(event.x, event.by)', rows)).toBe(highest[0]);
      expect(resultOf('minBy(event.x, event.by)', rows)).toBe(sorted((a, b) => a.by - b.by)[0]);
      expect(resultOf('topK(event.x, event.by, 4)', rows)).toEqual(highest.slice(0, 4));
      expect(resultOf('allMaxBy(event.x, event.by)', rows)).toEqual(
        highest.filter((x) => rows[x].by === rows[highest[0]].by),
      );
    }),
    SEEDED,
  );
});

test('approxDistinct gives one result whether its partials were sets or registers', () => {
  const aggregate = compile('approxDistinct(event.x)');
  const rows = range(9000).map((x) => ({ x }));
  const merged = aggregate.create();
  for (const [from, to] of [
    [0, 100],
    [50, 5000],
    [4000, 6000],
    [5500, 9000],
  ]) {
    aggregate.merge(merged, decode(aggregate, encode(aggregate, stateOf(aggregate, rows.slice(from, to)))));
  }
  expect(aggregate.result(merged)).toBe(aggregate.result(stateOf(aggregate, rows)));
});
