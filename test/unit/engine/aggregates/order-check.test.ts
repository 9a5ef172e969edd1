import { expect, test } from 'vitest';
import { Decimal, Timestamp } from '../../../../engine/values/value.ts';
import { compile, stateOf } from './support.ts';

function warningOf(source, values) {
  const aggregate = compile(source);
  stateOf(
    aggregate,
    values.map((x) => ({ x })),
  );
  return aggregate.warning();
}

test.each([
  ['max(event.x)', ['9', '10'], 'max has met a number in a string'],
  ['min(event.x)', ['n/a', '-12.50'], 'min has met a number in a string'],
  ['maxBy(1, event.x)', ['9'], 'maxBy has met a number in a string'],
  ['topK(1, [0, event.x], 2)', ['9'], 'topK has met a number in a string'],
  ...['$10.25', '-€9', '9,50 €', '12%', '3 kg'].map((x) => ['max(event.x)', [x], 'max has met an amount with a unit']),
  ['max(event.x)', [1, 2, 'n/a'], 'max has compared a number with a string'],
  ['min(event.x)', [new Timestamp(0), null, 5], 'min has compared a timestamp with a number'],
  ['allMaxBy(1, [0, event.x])', [1, true], 'allMaxBy has compared a number with a bool'],
])('%s warns over %j', (source, values, warning) => {
  expect(warningOf(source, values)).toContain(warning);
});

test.each([
  ['max(event.x)', [1, null, 2.5, 2n ** 60n, new Decimal('3')]],
  ['max(event.x)', ['2024-01-31', 'b', '10.0.0.1', '85123A', '$']],
  ['max(double(event.x))', ['9', 10]],
  ['max(event.x).where(event.x != "n/a")', [1, 'n/a']],
  ['maxBy(event.x, 1)', ['9', 10]],
  ['max([event.x, "a"])', [1, null, 2]],
  ['last(event.x)', ['9', 10]],
])('%s has no warning (%#)', (source, values) => {
  expect(warningOf(source, values)).toBeUndefined();
});
