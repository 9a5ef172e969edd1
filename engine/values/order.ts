import { shortDecimalOf } from './short-decimal.ts';
import { Decimal, kindOf, mapEntries } from './value.ts';
import type { Kind, MixedMap, Timestamp, TypeValue, Value, ValueList, ValueMap } from './value.ts';

export type Numeric = number | bigint | Decimal;

const RANK: Record<Kind, number> = {
  null: 0,
  bool: 1,
  number: 2,
  decimal: 2,
  string: 3,
  bytes: 4,
  timestamp: 5,
  duration: 6,
  list: 7,
  map: 8,
  type: 9,
};

/** One total order over all values: negative, zero or positive. Unlike kinds go by `RANK`. */
export function compareValues(a: Value, b: Value): number {
  if (typeof a === 'number' && typeof b === 'number') return compareNumbers(a, b);
  if (a instanceof Decimal && b instanceof Decimal) return compareDecimals(a, b);
  const kind = kindOf(a);
  const byRank = RANK[kind] - RANK[kindOf(b)];
  if (byRank !== 0) return byRank;
  switch (kind) {
    case 'null':
    case 'bool':
      return Number(a) - Number(b);
    case 'number':
    case 'decimal':
      return compareNumbers(a as Numeric, b as Numeric);
    case 'string':
      return compareStrings(a as string, b as string);
    case 'bytes':
      return Buffer.compare(a as Uint8Array, b as Uint8Array);
    case 'timestamp':
    case 'duration':
      return (a as Timestamp).millis - (b as Timestamp).millis || (a as Timestamp).nanos - (b as Timestamp).nanos;
    case 'list':
      return compareLists(a as ValueList, b as ValueList);
    case 'map':
      return compareLists(sortedEntries(a as ValueMap), sortedEntries(b as ValueMap));
    case 'type':
      return compareStrings((a as TypeValue).name, (b as TypeValue).name);
  }
}

/** NaN comes after every other number. */
export function compareNumbers(a: Numeric, b: Numeric): number {
  if (typeof a !== 'object' && typeof b !== 'object') {
    if (a < b) return -1;
    if (a > b) return 1;
  } else if (!Number.isNaN(a) && !Number.isNaN(b)) {
    return compareDecimals(toDecimal(a), toDecimal(b));
  }
  return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

/** The library copies its argument first, which the leading digits of two positive decimals mostly make needless. */
function compareDecimals(a: Decimal, b: Decimal): number {
  if (a.s !== 1 || b.s !== 1 || !a.d?.[0] || !b.d?.[0]) return a.comparedTo(b);
  return Math.sign(a.e - b.e || a.d[0] - b.d[0]) || a.comparedTo(b);
}

/** A fraction counts as the digits that it prints as, so 0.1 is one tenth. */
export function toDecimal(value: Numeric): Decimal {
  if (typeof value === 'object') return value;
  const short = typeof value === 'number' ? shortDecimalOf(value) : undefined;
  return short ?? new Decimal(Number.isInteger(value) ? BigInt(value).toString() : value.toString());
}

/** By code point, as UTF-8 sorts. JavaScript's `<` puts an emoji before U+E000. */
export function compareStrings(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let at = 0; at < shared; at++) {
    const x = a.charCodeAt(at);
    const y = b.charCodeAt(at);
    if (x !== y) return liftSurrogate(x) - liftSurrogate(y);
  }
  return a.length - b.length;
}

export function liftSurrogate(unit: number): number {
  return unit >= 0xd800 && unit <= 0xdfff ? unit + 0x10000 : unit;
}

function compareLists(a: ValueList, b: ValueList): number {
  const shared = Math.min(a.length, b.length);
  for (let at = 0; at < shared; at++) {
    const order = compareValues(a[at] ?? null, b[at] ?? null);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}

function sortedEntries(map: ValueMap | MixedMap): ValueList {
  return mapEntries(map).sort(([a], [b]) => compareValues(a, b));
}
