import { putSortable, SORTABLE_LENGTH } from '../bytes/sortable.ts';
import { ByteWriter } from '../bytes/writer.ts';
import { isPlainString, type KeyId, textOfKey } from '../values/key-id.ts';

/** UTF-8 sorts by code point, and JavaScript by UTF-16 unit. The two agree once these units are moved up a plane. */
const HIGH_UNITS = /[\ud800-\uffff]/g;
const MOVED_UNITS = /[\u{1d800}-\u{1ffff}]/gu;
const PLANE = 0x10000;
/** The highest digit of a sortable number is just past ASCII, and has this in front. */
const UTF8_LEAD = 0xc2;

const digits = new Uint8Array(SORTABLE_LENGTH);

/** A key where it lies. Its bytes sort as its text does. */
export interface StoredKey {
  readonly view: DataView;
  readonly start: number;
  readonly end: number;
}

/** Holds one key at a time. */
export class KeyBuffer extends ByteWriter implements StoredKey {
  readonly start = 0;

  get end(): number {
    return this.length;
  }

  set(text: string): this {
    return this.reset().add(text);
  }

  add(text: string): this {
    const { length } = this;
    if (this.text(text).length - length === text.length) return this;
    this.length = length;
    return this.text(text.replace(HIGH_UNITS, (unit) => String.fromCodePoint(PLANE + unit.charCodeAt(0))));
  }

  /** As `add(sortableNumber(value))`. */
  addNumber(value: number): this {
    putSortable(digits, 0, value);
    this.reserve(2 * SORTABLE_LENGTH);
    const { buffer } = this;
    let { length } = this;
    for (let at = 0; at < SORTABLE_LENGTH; at++) {
      const digit = digits[at]!;
      if (digit >= 0x80) buffer[length++] = UTF8_LEAD;
      buffer[length++] = digit;
    }
    this.length = length;
    return this;
  }

  /** As `add(textOfKey(keyId))`. */
  addKey(keyId: KeyId): this {
    if (typeof keyId === 'number') return this.numeral(keyId);
    const { length } = this;
    if (isPlainString(keyId) && this.quoted(keyId).length - length === keyId.length + 2) return this;
    this.length = length;
    return this.add(textOfKey(keyId));
  }
}

export function textOfStoredKey(buffer: Buffer, start: number, end: number): string {
  const text = buffer.toString('utf8', start, end);
  if (text.length === end - start) return text;
  return text.replace(MOVED_UNITS, (moved) => String.fromCharCode(moved.codePointAt(0)! - PLANE));
}

/** Hot code: below zero if the key in `view` comes first. */
export function compareKeys(view: DataView, start: number, end: number, other: StoredKey): number {
  const { view: otherView, start: otherStart } = other;
  const length = Math.min(end - start, other.end - otherStart);
  let at = 0;
  while (at + 4 <= length && view.getInt32(start + at, true) === otherView.getInt32(otherStart + at, true)) at += 4;
  for (; at < length; at++) {
    const difference = view.getUint8(start + at) - otherView.getUint8(otherStart + at);
    if (difference !== 0) return difference;
  }
  return end - start - (other.end - otherStart);
}
