import type { KeyTotals } from './key-totals.ts';
import { HASH_BITS, hashOfPackedKey } from './segment.ts';

const DIGIT_BITS = 10;
const DIGIT_MASK = (1 << DIGIT_BITS) - 1;

const counts = new Int32Array(DIGIT_MASK + 1);
let pairs = new Int32Array(0);
let spare = new Int32Array(0);

/**
 * Hot code: pairs of a hash and a row's number, one for each row, in order of hash. They are good until the next call.
 * It is a radix sort, since a typed array's own `sort` calls a function for each comparison.
 */
export function inHashOrder(totals: KeyTotals): Int32Array {
  const length = 2 * totals.size;
  if (length > pairs.length) [pairs, spare] = [new Int32Array(2 * length), new Int32Array(2 * length)];
  for (let at = 0; at < length; at += 2) {
    pairs[at] = hashOfPackedKey(totals.rowAt(at >> 1).key);
    pairs[at + 1] = at >> 1;
  }
  for (let shift = 0; shift < HASH_BITS && length > 2; shift += DIGIT_BITS) {
    sortByDigit(pairs, spare, length, shift);
    [pairs, spare] = [spare, pairs];
  }
  return pairs;
}

function sortByDigit(from: Int32Array, to: Int32Array, length: number, shift: number): void {
  counts.fill(0);
  for (let at = 0; at < length; at += 2) counts[(from[at]! >> shift) & DIGIT_MASK]!++;
  for (let digit = 0, before = 0; digit <= DIGIT_MASK; digit++) {
    const count = counts[digit]!;
    counts[digit] = before;
    before += count;
  }
  for (let at = 0; at < length; at += 2) {
    const place = 2 * counts[(from[at]! >> shift) & DIGIT_MASK]!++;
    to[place] = from[at]!;
    to[place + 1] = from[at + 1]!;
  }
}
