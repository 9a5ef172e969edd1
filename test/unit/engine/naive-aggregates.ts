import { Decimal } from 'decimal.js';
import { expect } from 'vitest';
import type { Json } from './harness.ts';

const Exact = Decimal.clone({ precision: 200 });
const X = 'event.exact ? decimal(event.v) : event.v';

/** Every aggregate that works over updates. */
export const AGGREGATES = {
  n: 'count()',
  some: 'count(event.v).where(event.exact)',
  sum: `sum(${X})`,
  avg: `avg(${X})`,
  stddev: `stddev(${X})`,
  p40: 'quantile(event.v, 0.4)',
  min: `min(${X})`,
  max: 'max(event.by)',
  first: 'first(event.id)',
  last: 'last(event.id)',
  minBy: 'minBy(event.id, event.by)',
  maxBy: `maxBy(event.id, ${X})`,
  top: 'topK(event.id, event.by, 3)',
  ties: 'allMaxBy(event.id, event.v)',
  all: 'collect(event.id)',
  kinds: 'countDistinct(event.by)',
};

/** Values of several kinds, lowest first. */
export const ASCENDING: Json[] = [true, -1, 1, 2, 2.5, '', 'a', 'ab', 'é', '\uffff', '😀', [1], [1, 'a'], { x: 1 }];

/** A decimal is written as a string, and a large integer as a number. */
const near = (wanted: Decimal | number, error = 1e-14) =>
  expect.toSatisfy((got) => got !== null && Math.abs(Number(got) - +wanted) <= error * Math.abs(+wanted), `${wanted}`);

/** What `AGGREGATES` must give for rows in order of arrival, with none of the engine's code. */
export function naiveResult(rows: Json[]) {
  const rank = ({ by }: Json) => ASCENDING.findIndex((each) => JSON.stringify(each) === JSON.stringify(by));
  const sortedBy = (of: Json[], score: (row: Json) => number) => of.toSorted((a, b) => score(a) - score(b));
  const [valued, ranked] = [rows.filter(({ v }) => v !== null), rows.filter(({ by }) => by !== null)];
  const [byTime, largest] = [sortedBy(rows, ({ t }) => t), sortedBy(valued, ({ v }) => -v)];
  const highest = sortedBy(ranked, (row) => -rank(row));
  const values = largest.map(({ v }) => v).reverse();
  const n = values.length;
  const sum = Exact.sum(0, ...values);
  const squares = Exact.sum(0, ...values.map((v) => Exact.mul(v, n).minus(sum).pow(2))).div(n * n);
  const idsOf = (of: Json[]) => of.map(({ id }) => id);
  return {
    n: rows.length,
    some: valued.filter(({ exact }) => exact).length,
    sum: near(sum),
    avg: n > 0 ? near(sum.div(n)) : null,
    stddev: n > 1 ? near(squares.div(n - 1).sqrt(), 1e-12) : null,
    p40: n > 0 ? near(values[Math.ceil(0.4 * n) - 1], 0.01) : null,
    min: n > 0 ? near(values[0], 0) : null,
    max: highest[0]?.by ?? null,
    first: byTime[0].id,
    last: byTime.at(-1).id,
    minBy: sortedBy(ranked, rank)[0]?.id ?? null,
    maxBy: largest[0]?.id ?? null,
    top: idsOf(highest.slice(0, 3)),
    ties: idsOf(largest.filter(({ v }) => v === largest[0].v)),
    all: idsOf(byTime),
    kinds: new Set(ranked.map(rank)).size,
  };
}
