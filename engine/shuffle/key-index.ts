import { giveBack, lengthened, SPARE_BUFFERS } from '../bytes/spare-buffers.ts';
import { ByteWriter } from '../bytes/writer.ts';
import type { PackedKey } from './packed-key.ts';

const FIRST_BITS = 4;
/** These are random, so that no input can be made to collide. No result depends on them. */
const MULTIPLIER = (0x9e3779b1 ^ (Math.random() * 2 ** 20)) | 1;
const WEIGHTS = Int32Array.from({ length: 256 }, () => Math.random() * 2 ** 32);

let rehashing = new Int32Array(0);

/** What a key is looked up by: a 32-bit integer is its own tag, and any other key has a hash. */
export function tagOf(key: PackedKey): number {
  const { number } = key;
  if ((number | 0) === number) return number | 0;
  return key.isText ? hashText(key) : mix(number | 0) ^ Math.imul((number / 2 ** 32) | 0, WEIGHTS[0]! | 1);
}

/** Hot code: numbers keys in order of arrival. They lie in typed arrays, so the garbage collector has nothing to visit. */
export class KeyIndex {
  size = 0;
  /** Open addressing, at most half full: pairs of a tag and its key's number plus one, negated if the tag is a hash. */
  private slots: Int32Array = new Int32Array(2 << FIRST_BITS);
  private bits = FIRST_BITS;
  /** By a key's number: the key if it is a whole number, or else NaN. */
  private wholes: Float64Array = new Float64Array(1 << (FIRST_BITS - 1));
  /** A key's text starts at its number here, and ends at the next. */
  private bounds: Int32Array = new Int32Array(this.wholes.length + 1);
  private readonly texts = new ByteWriter(0, SPARE_BUFFERS);

  /** -1 for a key that it has not seen. */
  find(key: PackedKey, tag = tagOf(key)): number {
    return Math.abs(this.slots[this.slotOf(key, tag) + 1]!) - 1;
  }

  /** A key that it has not seen gets the next number. */
  findOrAdd(key: PackedKey, tag = tagOf(key)): number {
    const slot = this.slotOf(key, tag);
    const entry = this.slots[slot + 1]!;
    return entry === 0 ? this.add(key, tag, slot) : Math.abs(entry) - 1;
  }

  /** Loads the memory that a search will need. What it gives means nothing. */
  touch(tag: number): number {
    return this.slots[this.homeOf(tag)]!;
  }

  /** The key is good until the index next changes. */
  keyAt(number: number, into: PackedKey): void {
    into.number = this.wholes[number]!;
    if (into.isText) into.setText(this.texts, this.bounds[number]!, this.bounds[number + 1]!);
  }

  clear(): void {
    const { slots, size } = this;
    this.size = this.texts.length = 0;
    // Few keys are found sooner in few slots. The others stay zero, and are used again as it grows.
    slots.fill(0, 0, 2 << this.bits);
    while (this.bits > FIRST_BITS && 8 * size < 1 << this.bits) this.bits--;
  }

  /** Gives its memory to others. It must not be used again. */
  release(): void {
    for (const memory of [this.slots, this.wholes, this.bounds, this.texts.buffer]) giveBack(memory);
  }

  private homeOf(tag: number): number {
    return (Math.imul(mix(tag), MULTIPLIER) >>> (32 - this.bits)) << 1;
  }

  private slotOf(key: PackedKey, tag: number): number {
    const { slots } = this;
    const mask = (2 << this.bits) - 1;
    const isOwnTag = key.number === tag;
    for (let slot = this.homeOf(tag); ; slot = (slot + 2) & mask) {
      const entry = slots[slot + 1]!;
      if (entry === 0) return slot;
      if (slots[slot] === tag && (isOwnTag ? entry > 0 : entry < 0 && this.holds(-entry - 1, key))) return slot;
    }
  }

  private holds(number: number, key: PackedKey): boolean {
    if (!key.isText) return this.wholes[number] === key.number;
    const { view, start } = key;
    const from = this.bounds[number]!;
    const length = key.end - start;
    if (this.bounds[number + 1]! - from !== length) return false;
    const own = this.texts.view;
    let at = 0;
    for (; at + 4 <= length; at += 4)
      if (view.getInt32(start + at, true) !== own.getInt32(from + at, true)) return false;
    for (; at < length; at++) if (view.getUint8(start + at) !== own.getUint8(from + at)) return false;
    return true;
  }

  private add(key: PackedKey, tag: number, slot: number): number {
    const number = this.size++;
    this.slots[slot] = tag;
    this.slots[slot + 1] = key.number === tag ? number + 1 : -number - 1;
    if (number === 1 << (this.bits - 1)) this.grow();
    this.wholes[number] = key.number;
    if (key.isText) this.texts.range(key, key.start, key.end);
    this.bounds[number + 1] = this.texts.length;
    return number;
  }

  private grow(): void {
    const used = 2 << this.bits;
    if (rehashing.length < used) rehashing = new Int32Array(used);
    const old = rehashing.subarray(0, used);
    old.set(this.slots.subarray(0, used));
    this.bits += this.bits < 12 ? 2 : 1;
    const mask = (2 << this.bits) - 1;
    if (mask < this.slots.length) this.slots.fill(0, 0, used);
    else this.makeRoom();
    const { slots } = this;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = this.homeOf(old[from]!);
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from]!;
      slots[slot + 1] = old[from + 1]!;
    }
  }

  private makeRoom(): void {
    this.slots = lengthened(this.slots, 2 << this.bits).fill(0);
    this.wholes = lengthened(this.wholes, 1 << (this.bits - 1));
    this.bounds = lengthened(this.bounds, this.wholes.length + 1);
  }
}

/** A sum of each 16 bits times a random weight. Two given texts seldom have the same, whoever chose them. */
function hashText({ view, start, end }: PackedKey): number {
  let hash = end - start;
  let at = start;
  for (let place = 0; at + 4 <= end; at += 4) {
    const word = view.getInt32(at, true);
    hash = (hash + Math.imul(word & 0xffff, WEIGHTS[place]!) + Math.imul(word >>> 16, WEIGHTS[place + 1]!)) | 0;
    place = (place + 2) & (WEIGHTS.length - 1);
    if (place === 0) hash = mix(hash);
  }
  for (; at < end; at++) hash = mix(hash) ^ view.getUint8(at);
  return hash;
}

/** Evenly spaced keys would bunch up under some multipliers. */
function mix(key: number): number {
  const product = Math.imul(key, MULTIPLIER);
  return product ^ (product >>> 15);
}
