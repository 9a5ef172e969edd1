import type { Reader } from 'protobufjs/minimal.js';
import { bytesTag, endOfField, varintTag } from '../bytes/wire.ts';
import type { ByteWriter } from '../bytes/writer.ts';
import { divideDecimals } from '../values/decimal.ts';
import type { Numeric } from '../values/order.ts';
import type { Value } from '../values/value.ts';
import type { Cells, Fold } from './aggregate.ts';
import { totalWithDecimals } from './decimal-cells.ts';
import { totalCells } from './total-cells.ts';
import { Total } from './total.ts';
import { readCount } from './wire.ts';

const COUNT = varintTag(7);
const SQUARES = bytesTag(8);

/** Integers below this have a square that is a safe integer. */
const SMALL_ROOT = 2 ** 26;
const SPLITTER = 2 ** 27 + 1;

class Mean extends Total {
  count = 0;
}

class Spread extends Mean {
  readonly squares = new Total();
}

const OVER_NUMBERS = {
  scalar: true,
  small: true,
  ordered: false,
};

export const sumFold: Fold<Total, Numeric> = {
  ...OVER_NUMBERS,
  create: () => new Total(),
  add: (state, input) => state.add(input),
  merge: (into, from) => into.merge(from),
  result: (state) => state.value(),
  encode: (state, writer) => state.encode(writer),
  decode(reader, end) {
    const state = new Total();
    while (reader.pos < end) state.decodeField(reader.uint32(), reader);
    return state;
  },
  cells: totalCells,
  decimalCells: totalWithDecimals(totalCells, false),
};

const meanCells: Cells<Mean> = {
  empty: [0, ...totalCells.empty],
  add(cells, at, input) {
    const taken = totalCells.add(cells, at + 1, input);
    if (taken) cells[at]!++;
    return taken;
  },
  merge(cells, at, from, fromAt) {
    const taken = totalCells.merge(cells, at + 1, from, fromAt + 1);
    if (taken) cells[at]! += from[fromAt]!;
    return taken;
  },
  mergeInto(state, cells, at) {
    state.count += cells[at]!;
    totalCells.mergeInto(state, cells, at + 1);
  },
};

export const avgFold: Fold<Mean, Numeric> = {
  ...OVER_NUMBERS,
  create: () => new Mean(),
  add(state, input) {
    state.count++;
    state.add(input);
  },
  merge: mergeMean,
  result: (state) => average(state, state.count),
  encode: encodeMean,
  decode(reader, end) {
    const state = new Mean();
    while (reader.pos < end) decodeMeanField(state, reader.uint32(), reader);
    return state;
  },
  cells: meanCells,
  decimalCells: totalWithDecimals(meanCells, true),
};

/** From the exact sum and sum of squares. Welford's method is as accurate, but its last digits depend on the order. */
export const stddevFold: Fold<Spread, Numeric> = {
  ...OVER_NUMBERS,
  create: () => new Spread(),
  add(state, input) {
    state.count++;
    state.add(input);
    addSquare(state.squares, input);
  },
  merge(into, from) {
    mergeMean(into, from);
    into.squares.merge(from.squares);
  },
  result: (state) => sampleDeviation(state, state.squares, state.count),
  encode(state, writer) {
    encodeMean(state, writer);
    const start = writer.uint32(SQUARES).open();
    state.squares.encode(writer);
    writer.close(start);
  },
  decode(reader, end) {
    const state = new Spread();
    while (reader.pos < end) {
      const found = reader.uint32();
      if (found !== SQUARES) decodeMeanField(state, found, reader);
      else for (const stop = endOfField(reader); reader.pos < stop;) state.squares.decodeField(reader.uint32(), reader);
    }
    return state;
  },
};

function mergeMean(into: Mean, from: Mean): void {
  into.count += from.count;
  into.merge(from);
}

function encodeMean(state: Mean, writer: ByteWriter): void {
  state.encode(writer);
  writer.uint32(COUNT).uint64(state.count);
}

function decodeMeanField(state: Mean, found: number, reader: Reader): void {
  if (found === COUNT) state.count = readCount(reader);
  else state.decodeField(found, reader);
}

export function average(total: Total, count: number): Value {
  if (count === 0) return null;
  const sum = total.value();
  if (typeof sum === 'object') return divideDecimals(sum, count);
  const mean = Number(sum) / count;
  if (Number.isFinite(mean)) return mean;
  // The sum may be past the largest double while the mean is not.
  const exact = total.exactly();
  return exact === null ? mean : Number(exact[0] / (exact[1] * BigInt(count)));
}

export function addSquare(squares: Pick<Total, 'add'>, root: Numeric): void {
  if (typeof root === 'object') squares.add(root.times(root));
  else if (typeof root === 'bigint') squares.add(root * root);
  else if (Number.isInteger(root)) squares.add(Math.abs(root) < SMALL_ROOT ? root * root : BigInt(root) ** 2n);
  else {
    // Dekker's split: each half has 26 bits, so the three products are exact.
    const high = SPLITTER * root - (SPLITTER * root - root);
    const low = root - high;
    squares.add(high * high);
    squares.add(2 * high * low);
    squares.add(low * low);
  }
}

export function sampleDeviation(total: Total, totalOfSquares: Total, values: number): Value {
  if (values < 2) return null;
  const sum = total.exactly();
  const squares = totalOfSquares.exactly();
  if (sum === null || squares === null) return NaN;
  const count = BigInt(values);
  const spread = count * squares[0] * sum[1] ** 2n - sum[0] ** 2n * squares[1];
  return spread <= 0n ? 0 : rootOfRatio(spread, count * (count - 1n) * squares[1] * sum[1] ** 2n);
}

/** The same for any two fractions of equal value, and safe from overflow on the way. */
function rootOfRatio(numerator: bigint, denominator: bigint): number {
  const shift = 4 * (32 + denominator.toString(16).length - numerator.toString(16).length);
  const [top, bottom] =
    shift >= 0 ? [numerator << BigInt(shift), denominator] : [numerator, denominator << BigInt(-shift)];
  // The last bit stands for the remainder, so that the quotient is rounded only once.
  const quotient = (top / bottom) | (top % bottom === 0n ? 0n : 1n);
  return Math.sqrt(Number(quotient)) * 2 ** (-shift / 2);
}
