import { LIMITS } from '../../api/limits.ts';
import { keyText, keyValue } from './key.ts';
import type { Value } from './value.ts';

/**
 * A key, as a `Map` looks it up. Whole numbers and strings, the common keys, stand for themselves, so that an event
 * allocates nothing. Every other key is its canonical text behind a NUL.
 */
export type KeyId = number | string;

const MARKER = '\0';
/** The text of a binary key is its base64 in JSON behind a space, which tells it from a string of those letters. */
const BYTES_MARK = ' ';
const MARKED_BYTES = MARKER + BYTES_MARK;
/** However it is escaped, a string this short is within the limit. */
export const SURELY_SHORT = Math.floor(LIMITS.keyBytes / 6) - 1;

export const NULL_KEY: KeyId = `${MARKER}null`;

export function keyIdOf(key: Value): KeyId {
  if (typeof key === 'number' && Number.isSafeInteger(key)) return key + 0;
  if (key === null) return NULL_KEY;
  if (typeof key === 'string' && key.length < SURELY_SHORT && isPlainString(key)) return key;
  return keyIdOfText(key instanceof Uint8Array ? BYTES_MARK + keyText(key) : keyText(key));
}

export function keyIdOfText(text: string): KeyId {
  if (text.startsWith('"')) {
    const key = keyValue(text) as string;
    return key.startsWith(MARKER) ? MARKER + text : key;
  }
  const number = Number(text);
  return Number.isSafeInteger(number) ? number : MARKER + text;
}

/** The key as the first release stored it, when bytes were the string of their base64. */
export function withoutBytesMark(id: KeyId): KeyId {
  return typeof id === 'string' && id.startsWith(MARKED_BYTES) ? id.slice(MARKED_BYTES.length + 1, -1) : id;
}

/** Whether it is a string that stands for itself. */
export function isPlainString(id: string): boolean {
  return id.length === 0 || id.charCodeAt(0) !== 0;
}

export function textOfKey(id: KeyId): string {
  return typeof id === 'string' && !isPlainString(id) ? id.slice(1) : keyText(id);
}

export function valueOfKey(id: KeyId): Value {
  if (typeof id !== 'string' || isPlainString(id)) return id;
  if (id === NULL_KEY) return null;
  if (!id.startsWith(MARKED_BYTES)) return keyValue(id.slice(1));
  return new Uint8Array(Buffer.from(withoutBytesMark(id) as string, 'base64'));
}
