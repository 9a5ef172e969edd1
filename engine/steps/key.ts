import { LIMITS } from '../../api/limits.ts';
import { keyText, keyValue } from '../values/key.ts';
import type { Value } from '../values/value.ts';

/**
 * A key, as a `Map` looks it up. Whole numbers and strings, the common keys, stand for themselves, so that an event
 * allocates nothing. Every other key is its canonical text behind a NUL.
 */
export type KeyId = number | string;

const MARKER = '\0';
/** However it is escaped, a string this short is within the limit. */
const SURELY_SHORT = Math.floor(LIMITS.keyBytes / 6) - 1;

export const NULL_KEY: KeyId = `${MARKER}null`;

export function keyIdOf(key: Value): KeyId {
  if (typeof key === 'number' && Number.isSafeInteger(key)) return key + 0;
  if (typeof key === 'string' && key.length < SURELY_SHORT && !key.startsWith(MARKER)) return key;
  return keyIdOfText(keyText(key));
}

export function keyIdOfText(text: string): KeyId {
  if (text.startsWith('"')) {
    const key = keyValue(text) as string;
    return key.startsWith(MARKER) ? MARKER + text : key;
  }
  const number = Number(text);
  return Number.isSafeInteger(number) ? number : MARKER + text;
}

export function textOfKey(id: KeyId): string {
  return typeof id === 'string' && id.startsWith(MARKER) ? id.slice(1) : keyText(id);
}

export function valueOfKey(id: KeyId): Value {
  return typeof id === 'string' && id.startsWith(MARKER) ? keyValue(id.slice(1)) : id;
}
