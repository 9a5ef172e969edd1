import { bytesTag } from '../bytes/wire.ts';
import { readValue, writeValue } from '../values/codec.ts';
import { compareStrictly } from '../values/strict-order.ts';
import type { Value } from '../values/value.ts';
import type { Cells, Fold } from './aggregate.ts';
import { extremeWithDecimals } from './decimal-cells.ts';
import { unknownField } from './wire.ts';

const BEST = bytesTag(1);

interface Extreme {
  best: Value;
}

/** Settles the usual case without the general comparison. */
function isBelow(a: Value, b: Value): boolean {
  return typeof a === 'number' && typeof b === 'number' && a < b;
}

function offerLowest(state: Extreme, input: Value): void {
  const { best } = state;
  if (isBelow(best, input)) return;
  if (best === null || isBelow(input, best) || compareStrictly(input, best) < 0) state.best = input;
}

function offerHighest(state: Extreme, input: Value): void {
  const { best } = state;
  if (isBelow(input, best)) return;
  if (best === null || isBelow(best, input) || compareStrictly(input, best) > 0) state.best = input;
}

function offerLowestNumber(cells: Float64Array, at: number, input: unknown): boolean {
  if (typeof input !== 'number' || Number.isNaN(input)) return false;
  if (!(cells[at]! <= input)) cells[at] = input;
  return true;
}

function offerHighestNumber(cells: Float64Array, at: number, input: unknown): boolean {
  if (typeof input !== 'number' || Number.isNaN(input)) return false;
  if (!(cells[at]! >= input)) cells[at] = input;
  return true;
}

function extremeFold(offer: (state: Extreme, input: Value) => void, add: Cells<Extreme>['add']): Fold<Extreme, Value> {
  const cells: Cells<Extreme> = {
    empty: [NaN],
    add,
    merge: (row, at, from, fromAt) => Number.isNaN(from[fromAt]) || add(row, at, from[fromAt]),
    mergeInto(state, row, at) {
      if (!Number.isNaN(row[at])) offer(state, row[at]!);
    },
  };
  return {
    scalar: true,
    small: true,
    ordered: false,
    create: () => ({ best: null }),
    add: offer,
    merge(into, from) {
      if (from.best !== null) offer(into, from.best);
    },
    result: (state) => state.best,
    encode(state, writer) {
      if (state.best !== null) writeValue(writer.uint32(BEST), state.best);
    },
    decode(reader, end) {
      let best: Value = null;
      while (reader.pos < end) {
        const found = reader.uint32();
        if (found !== BEST) throw unknownField(found);
        best = readValue(reader);
      }
      return { best };
    },
    cells,
    decimalCells: extremeWithDecimals(cells, offer),
  };
}

export const minFold = extremeFold(offerLowest, offerLowestNumber);
export const maxFold = extremeFold(offerHighest, offerHighestNumber);
