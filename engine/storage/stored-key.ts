import { ByteWriter } from '../bytes/writer.ts';

/** UTF-8 sorts by code point, and JavaScript by UTF-16 unit. The two agree once these units are moved up a plane. */
const HIGH_UNITS = /[\ud800-\uffff]/g;
const MOVED_UNITS = /[\u{1d800}-\u{1ffff}]/gu;
const PLANE = 0x10000;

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

  set(key: string): this {
    if (this.reset().text(key).length === key.length) return this;
    return this.reset().text(key.replace(HIGH_UNITS, (unit) => String.fromCodePoint(PLANE + unit.charCodeAt(0))));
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
