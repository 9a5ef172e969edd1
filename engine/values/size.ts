import { Decimal, isList, isMap, MixedMap, type Value } from './value.ts';

/** A tag, two lengths and a number. */
const ITEM_BYTES = 12;
const TIME_BYTES = 12;
/** As decimal.js keeps them. */
const DIGITS_PER_GROUP = 7;

/**
 * With `ITEM_BYTES` more, about what the value takes when it is stored, and at least two thirds of that. It is far
 * quicker than storing it.
 */
export function roughBytesOf(value: Value): number {
  if (typeof value === 'string') return 2 * value.length;
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint' ? `${value}`.length : 0;
  let bytes = 0;
  if (isMap(value)) {
    for (const name in value) bytes += ITEM_BYTES + 2 * name.length + roughBytesOf(value[name] as Value);
  } else if (isList(value) || value instanceof MixedMap) {
    for (const item of isList(value) ? value : [...value.entries].flat()) bytes += ITEM_BYTES + roughBytesOf(item);
  } else if (value instanceof Decimal) bytes = DIGITS_PER_GROUP * value.d.length + Math.abs(value.e);
  else bytes = value instanceof Uint8Array ? value.length : TIME_BYTES;
  return bytes;
}
