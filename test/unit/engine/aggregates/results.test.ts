import { describe, expect, test } from 'vitest';
import { Decimal, Timestamp } from '../../../../engine/values/value.ts';
import { compile, encode, over, range, resultOf, stateOf } from './support.ts';

const decimals = (...texts) => texts.map((text) => new Decimal(text));

describe('over nothing, or only nulls', () => {
  test.each([
    [0, ['count(event.x)', 'countDistinct(event.x)', 'approxDistinct(event.x)', 'sum(event.x)']],
    [null, ['min(event.x)', 'max(event.x)', 'avg(event.x)', 'stddev(event.x)', 'quantile(event.x, 0.5)']],
    [null, ['first(event.x)', 'last(event.x)', 'minBy(event.x, 1)', 'maxBy(1, event.x)']],
    [[], ['collect(event.x)', 'topK(event.x, 1, 2)', 'allMaxBy(1, event.x)']],
  ])('the result is %j for %j', (expected, sources) => {
    for (const source of sources) expect(over(source, [null, null]), source).toEqual(expected);
  });
});

describe('sums', () => {
  test('integers stay exact past 2^53, and come back to a number', () => {
    const most = Number.MAX_SAFE_INTEGER;
    expect(over('sum(event.x)', [most, most, 1])).toBe(18014398509481983n);
    expect(over('sum(event.x)', [most, most, -most, -2])).toBe(most - 2);
    expect(over('sum(event.x)', [2n ** 64n, 1, '9223372036854775807'])).toBe(2n ** 64n + 2n ** 63n);
  });

  test('doubles are rounded once', () => {
    expect(over('sum(event.x)', Array(10).fill(0.1))).toBe(1);
    expect(over('sum(event.x)', [1e100, 0.5, -1e100])).toBe(0.5);
    expect(over('sum(event.x)', [1.7e308, 1.7e308, -1.7e308])).toBe(1.7e308);
    expect(over('sum(event.x)', [2 ** 52, 0.5, 2 ** -60])).toBe(2 ** 52 + 1);
    expect(over('avg(event.x)', [1.7e308, 1.7e308])).toBe(1.7e308);
  });

  test('infinities and NaN spread', () => {
    expect(over('sum(event.x)', [1, Infinity])).toBe(Infinity);
    expect(over('sum(event.x)', [-Infinity, Infinity])).toBeNaN();
    expect(over('stddev(event.x)', [1, Infinity])).toBeNaN();
  });

  test('one decimal makes the result an exact decimal', () => {
    expect(over('sum(event.x)', [...decimals('0.1', '0.2', '12345678901234567890'), 1])).toEqual(
      new Decimal('12345678901234567891.3'),
    );
    expect(String(over('avg(event.x)', decimals('1', '0', '0')))).toBe(`0.${'3'.repeat(34)}`);
  });

  test.each(['sum(event.x)', 'avg(event.x)', 'stddev(event.x)', 'quantile(event.x, 1)'])(
    '%s reads "12.50" and refuses what is no number',
    (source) => {
      expect(over(source, ['12.50', '-1'])).toBe(over(source, [12.5, -1]));
      for (const bad of ['12,50', '', '0x10', true, [1], new Timestamp(0)]) {
        expect(() => over(source, [bad])).toThrow(expect.objectContaining({ reason: 'Expression' }));
      }
    },
  );

  test("stddev is the sample's, and loses nothing to a large mean", () => {
    expect(over('stddev(event.x)', [5])).toBeNull();
    expect(over('stddev(event.x)', [0.1, 0.1, 0.1])).toBe(0);
    for (const mean of [0, 1e9 + 0.5, 1e15]) {
      expect(
        over(
          'stddev(event.x)',
          [4, 7, 13, 16].map((x) => x + mean),
        ),
      ).toBe(Math.sqrt(30));
    }
    expect(over('stddev(event.x)', [-1e300, 0, 1e300])).toBe(1e300);
    expect(over('stddev(event.x)', decimals('0.5', '1.0', '1.5'))).toBe(0.5);
  });
});

describe('order and ties', () => {
  const at = (x, time, topic, partition, offset) => ({ x, by: 1, place: { time, topic, partition, offset } });
  const rows = [at('c', 5, 'b', 0, 0), at('b', 5, 'a', 1, 0), at('a', 5, 'a', 0, 9), at('early', 4, 'c', 0, 0)];

  test.each([
    ['first(event.x)', 'early'],
    ['last(event.x)', 'c'],
    ['collect(event.x)', ['early', 'a', 'b', 'c']],
    ['minBy(event.x, event.by)', 'a'],
    ['maxBy(event.x, event.by)', 'a'],
    ['topK(event.x, event.by, 2)', ['a', 'b']],
    ['allMaxBy(event.x, event.by)', ['a', 'b', 'c', 'early']],
  ])('%s gives %j in either order of arrival', (source, expected) => {
    expect(resultOf(source, rows)).toEqual(expected);
    expect(resultOf(source, rows.toReversed())).toEqual(expected);
  });

  test('min and max order strings, times and mixed kinds', () => {
    expect(over('max(event.x)', ['9', '10'])).toBe('9');
    expect(over('min(event.x)', [new Timestamp(2), new Timestamp(1)])).toEqual(new Timestamp(1));
    expect(over('min(event.x)', ['a', 7, 2n ** 60n])).toBe(7);
    expect(over('max(event.x)', [7, 'a', true])).toBe('a');
  });

  test('countDistinct tells 1 from "1", and ignores the order of fields', () => {
    const values = [1, '1', true, 'true', '\0true', { a: 1, b: 2 }, { b: 2, a: 1 }, 0, -0, 2 ** 60, 2n ** 60n];
    expect(over('countDistinct(event.x)', values)).toBe(8);
    expect(over('approxDistinct(event.x)', values)).toBe(8);
  });
});

describe('sketches', () => {
  test.each([2000, 2100, 30_000, 170_000, 600_000])(
    'approxDistinct is within 2 percent of %i, in bounded size',
    (count) => {
      const aggregate = compile('approxDistinct(event.x)');
      for (const valueOf of [(n) => n, (n) => `user-${n}`]) {
        const state = aggregate.create();
        for (let n = 0; n < count; n++) aggregate.add(state, aggregate.read({ event: { x: valueOf(n) } }));
        expect(Math.abs(aggregate.result(state) / count - 1)).toBeLessThan(0.015);
        expect(encode(aggregate, state).length).toBeLessThan(66_000);
      }
    },
  );

  test('quantile goes by nearest rank, and is exact for small integers and at both ends', () => {
    const values = range(100).map((n) => n + 1);
    expect([0, 0.07, 0.5, 0.995].map((q) => over(`quantile(event.x, ${q})`, values))).toEqual([1, 7, 50, 100]);
    expect(over('quantile(event.x, 1)', [1, 1234.567, NaN])).toBe(1234.567);
  });

  test('quantile stays bounded, and independent of order, over the whole range of doubles', () => {
    const aggregate = compile('quantile(event.x, 0.9)');
    const rows = range(60_000).map((n) => ({ x: 1.01 ** (n - 30_000) }));
    const [up, down] = [rows, rows.toReversed()].map((some) => stateOf(aggregate, some));
    expect(aggregate.result(up)).toBe(aggregate.result(down));
    expect(aggregate.result(up) / rows[53_999].x).toBeCloseTo(1, 2);
    expect(encode(aggregate, up).length).toBeLessThan(100_000);
  });
});

describe('compiling', () => {
  test('where runs before the arguments, and null is false', () => {
    const rows = [{ x: 1, ok: true }, { x: 'bad', ok: false }, { x: 'bad' }, { x: 5, ok: true }];
    expect(resultOf('sum(event.x).where(event.ok)', rows)).toBe(6);
    expect(resultOf('count().where(event.ok).where(event.x > 2)', rows)).toBe(1);
  });

  test('layout does not change the definition, and anything else does', () => {
    const { definition } = compile('topK(event.a, event.b, 3).where(event.c == "x y")');
    expect(compile("topK( event.a,\n (event.b),3 ).where(event.c=='x y')").definition).toBe(definition);
    expect(compile('topK(event.a, event.b, 4).where(event.c == "x y")').definition).not.toBe(definition);
    expect(compile('topK(event.a, event.b, 3).where(event.c == "xy")').definition).not.toBe(definition);
  });

  test('every argument and condition tells the fields that it reads', () => {
    const { expressions } = compile('maxBy(event.a, event.b).where(event.c)');
    expect(expressions.flatMap(({ reads }) => [...reads.event.keys()])).toEqual(['a', 'b', 'c']);
  });

  test.each([
    ['summ(event.x)', 1, 'did you mean sum?'],
    ['count_distinct(event.x)', 1, 'did you mean countDistinct?'],
    ['median(event.x)', 1, 'did you mean quantile(x, 0.5)?'],
    ['frobnicate(event.x)', 1, 'use one of count,'],
    ['count(*)', 7, 'write count()'],
    ['maxBy(event.x)', 1, 'write maxBy(x, by); this has 1 argument'],
    ['sum(evnt.x)', 5, 'did you mean "event"?'],
    ['topK(event.x, event.x, 100001)', 24, 'from 1 to 100,000'],
    ['topK(event.x, event.x, 0)', 24, 'from 1 to 100,000'],
    ['quantile(event.x, 95)', 19, 'from 0 to 1'],
    ['sum(event.x) / count()', 14, "combine results in the step's output"],
    ['count().filter(event.x)', 9, 'only .where(condition)'],
    ['count().where()', 9, 'one condition'],
    ['event.x.sum()', 9, 'write sum(x)'],
  ])('%s is refused at column %i', (source, column, message) => {
    expect(() => compile(source)).toThrow(
      expect.objectContaining({ column, message: expect.stringContaining(message) }),
    );
  });

  test('k may be at its limit', () => {
    expect(over('topK(event.x, event.x, 100000)', [1, 2])).toEqual([2, 1]);
  });
});
