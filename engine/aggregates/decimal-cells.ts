import { addToParts, decimalOfParts, splitDecimal, ticksOf } from '../values/short-decimal.ts';
import { Decimal } from '../values/value.ts';
import type { Cells } from './aggregate.ts';
import type { Total } from './total.ts';

const parts = new Float64Array(2);

/**
 * Two more cells for the sum of the short decimals: its units, which are NaN until there is one, and its ticks.
 * With `counts`, the first cell counts the inputs.
 */
export function totalWithDecimals<State extends Total>(narrow: Cells<State>, counts: boolean): Cells<State> {
  const own = narrow.empty.length;
  return {
    narrow,
    empty: [...narrow.empty, NaN, 0],
    add(cells, at, input) {
      if (!(input instanceof Decimal)) return narrow.add(cells, at, input);
      if (!splitDecimal(input, parts) || !addToParts(cells, at + own, parts[0]!, parts[1]!)) return false;
      if (counts) cells[at]!++;
      return true;
    },
    merge(cells, at, from, fromAt) {
      const [units, ticks] = [cells[at + own]!, cells[at + own + 1]!];
      const hasDecimals = !Number.isNaN(from[fromAt + own]);
      if (hasDecimals && !addToParts(cells, at + own, from[fromAt + own]!, from[fromAt + own + 1]!)) return false;
      if (narrow.merge(cells, at, from, fromAt)) return true;
      cells[at + own] = units;
      cells[at + own + 1] = ticks;
      return false;
    },
    mergeInto(state, cells, at) {
      narrow.mergeInto(state, cells, at);
      if (!Number.isNaN(cells[at + own])) state.add(decimalOfParts(cells[at + own]!, cells[at + own + 1]!));
    },
  };
}

/** One more cell, for the best short decimal in ticks. `narrow` picks among ticks as it does among numbers. */
export function extremeWithDecimals<State>(
  narrow: Cells<State>,
  offer: (state: State, input: Decimal) => void,
): Cells<State> {
  return {
    narrow,
    empty: [NaN, NaN],
    add: (cells, at, input) =>
      input instanceof Decimal ? narrow.add(cells, at + 1, ticksOf(input)) : narrow.add(cells, at, input),
    merge: (cells, at, from, fromAt) =>
      narrow.merge(cells, at, from, fromAt) && narrow.merge(cells, at + 1, from, fromAt + 1),
    mergeInto(state, cells, at) {
      narrow.mergeInto(state, cells, at);
      if (!Number.isNaN(cells[at + 1])) offer(state, decimalOfParts(0, cells[at + 1]!));
    },
  };
}
