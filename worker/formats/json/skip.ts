/**
 * Hot code: it checks JSON text without building anything. Each function takes the position of a value's first
 * byte and gives the position after its last, or FAILED. A read may pass `end`, into the next record or past the
 * buffer; such a document never ends exactly at `end`, so the scanner fails it.
 */
import { MAX_NESTING } from '../../../engine/values/value.ts';

export const FAILED = -1;

export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const MINUS = 0x2d;
export const POINT = 0x2e;
export const ZERO = 0x30;
export const COLON = 0x3a;
export const OPEN_MAP = 0x7b;
export const CLOSE_MAP = 0x7d;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const BACKSLASH = 0x5c;

export function skipSpace(bytes: Buffer, at: number, end: number): number {
  for (; at < end; at++) {
    const byte = bytes[at]!;
    if (byte > 0x20 || (byte !== 0x20 && byte !== 0x0a && byte !== 0x0d && byte !== 0x09)) break;
  }
  return at;
}

/** Stops at the first quote, backslash, control character or byte past ASCII. It tests four bytes at a time. */
export function skipPlain(bytes: Buffer, view: DataView, at: number, end: number): number {
  for (; at + 4 <= end; at += 4) {
    const word = view.getInt32(at, true);
    // Flipping bit 1 puts the quote just above the control characters. A byte below the subtrahend borrows, which sets its top bit.
    const flags = (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101) | word) & 0x80808080;
    if (flags !== 0) return at + ((31 - Math.clz32(flags & -flags)) >> 3);
  }
  for (; at < end; at++) {
    const byte = bytes[at]!;
    if (byte === QUOTE || byte === BACKSLASH || byte < 0x20 || byte > 0x7f) break;
  }
  return at;
}

/** `at` may be anywhere inside the string. */
export function skipString(bytes: Buffer, view: DataView, at: number, end: number): number {
  while (at !== FAILED) {
    at = skipPlain(bytes, view, at, end);
    if (at >= end) break;
    if (bytes[at] === QUOTE) return at + 1;
    at = bytes[at] === BACKSLASH ? skipEscape(bytes, at) : skipUtf8(bytes, at);
  }
  return FAILED;
}

function skipEscape(bytes: Buffer, at: number): number {
  switch (bytes[at + 1]) {
    case QUOTE:
    case BACKSLASH:
    case 0x2f: // /
    case 0x62: // b
    case 0x66: // f
    case 0x6e: // n
    case 0x72: // r
    case 0x74: // t
      return at + 2;
    case 0x75: // u
      for (let digit = at + 2; digit < at + 6; digit++) {
        const letter = bytes[digit]! | 0x20;
        if (!isDigit(bytes[digit]!) && !(letter >= 0x61 && letter <= 0x66)) return FAILED;
      }
      return at + 6;
    default:
      return FAILED;
  }
}

/** One character past ASCII: in its shortest form, no surrogate, and within Unicode. */
function skipUtf8(bytes: Buffer, at: number): number {
  const lead = bytes[at]!;
  const second = bytes[at + 1]!;
  if (lead < 0xc2 || lead > 0xf4 || (second & 0xc0) !== 0x80) return FAILED;
  if (lead < 0xe0) return at + 2;
  if ((bytes[at + 2]! & 0xc0) !== 0x80) return FAILED;
  if (lead < 0xf0) return (lead === 0xe0 && second < 0xa0) || (lead === 0xed && second > 0x9f) ? FAILED : at + 3;
  if ((bytes[at + 3]! & 0xc0) !== 0x80) return FAILED;
  return (lead === 0xf0 && second < 0x90) || (lead === 0xf4 && second > 0x8f) ? FAILED : at + 4;
}

export function isDigit(byte: number): boolean {
  return byte >= ZERO && byte <= 0x39;
}

/** One digit at least. */
function skipDigits(bytes: Buffer, start: number, end: number): number {
  let at = start;
  while (at < end && isDigit(bytes[at]!)) at++;
  return at === start ? FAILED : at;
}

export function skipNumber(bytes: Buffer, at: number, end: number): number {
  if (bytes[at] === MINUS) at++;
  at = bytes[at] === ZERO ? at + 1 : skipDigits(bytes, at, end);
  if (at === FAILED) return FAILED;
  if (bytes[at] === POINT) at = skipDigits(bytes, at + 1, end);
  if (at === FAILED || (bytes[at]! | 0x20) !== 0x65) return at;
  return skipDigits(bytes, bytes[at + 1] === MINUS || bytes[at + 1] === 0x2b ? at + 2 : at + 1, end);
}

/** Their last four letters, as little-endian words. */
const TRUE = 0x65757274;
const FALSE = 0x65736c61;
const NULL = 0x6c6c756e;

/** `depth` counts the lists and maps around the value. */
export function skipValue(bytes: Buffer, view: DataView, at: number, end: number, depth: number): number {
  const first = bytes[at]!;
  if (first === QUOTE) return skipString(bytes, view, at + 1, end);
  if (first <= 0x39) return skipNumber(bytes, at, end);
  if (first === OPEN_MAP || first === OPEN_LIST) return skipNested(bytes, view, at, end, depth + 1);
  if (first === 0x66) return at + 5 <= end && view.getInt32(at + 1, true) === FALSE ? at + 5 : FAILED;
  const word = at + 4 <= end ? view.getInt32(at, true) : 0;
  return word === TRUE || word === NULL ? at + 4 : FAILED;
}

function skipNested(bytes: Buffer, view: DataView, at: number, end: number, depth: number): number {
  if (depth > MAX_NESTING) return FAILED;
  const close = bytes[at] === OPEN_MAP ? CLOSE_MAP : CLOSE_LIST;
  at = skipSpace(bytes, at + 1, end);
  if (bytes[at] === close) return at + 1;
  while (at < end) {
    if (close === CLOSE_MAP) {
      at = bytes[at] === QUOTE ? skipString(bytes, view, at + 1, end) : FAILED;
      if (at === FAILED) break;
      at = skipSpace(bytes, at, end);
      if (bytes[at] !== COLON) break;
      at = skipSpace(bytes, at + 1, end);
    }
    at = skipValue(bytes, view, at, end, depth);
    if (at === FAILED) break;
    at = skipSpace(bytes, at, end);
    if (bytes[at] !== COMMA) return bytes[at] === close ? at + 1 : FAILED;
    at = skipSpace(bytes, at + 1, end);
  }
  return FAILED;
}
