import type { Cells } from './aggregate.ts';
import { roundingError } from './expansion.ts';
import type { Total } from './total.ts';

/** The sum of the safe integers. */
const WHOLE = 0;
/** The exact sum of the fractions is that of these two. `HIGH` is NaN until there is one. */
const HIGH = 1;
const LOW = 2;

export const totalCells: Cells<Total> = {
  empty: [0, NaN, 0],
  add(cells, at, input) {
    if (typeof input !== 'number') return false;
    if (!Number.isSafeInteger(input)) return addFraction(cells, at, input);
    const sum = cells[at + WHOLE]! + input;
    if (Math.abs(sum) > Number.MAX_SAFE_INTEGER) return false;
    cells[at + WHOLE] = sum;
    return true;
  },
  mergeInto(state, cells, at) {
    state.add(cells[at + WHOLE]!);
    if (!Number.isNaN(cells[at + HIGH])) state.addFractions(cells[at + HIGH]!, cells[at + LOW]!);
  },
};

function addFraction(cells: Float64Array, at: number, addend: number): boolean {
  if (!(Math.abs(addend) < Number.MAX_SAFE_INTEGER)) return false;
  const before = cells[at + HIGH]! || 0;
  const high = before + addend;
  const lost = roundingError(before, addend, high);
  const low = cells[at + LOW]! + lost;
  if (roundingError(cells[at + LOW]!, lost, low) !== 0) return false;
  cells[at + HIGH] = high;
  cells[at + LOW] = low;
  return true;
}
