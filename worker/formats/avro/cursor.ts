import { Refusal } from '../../../engine/refusal.ts';
import { fromBigInt } from '../../../engine/values/value.ts';
import { MemoryBudget } from '../memory.ts';

export function malformed(problem: string): never {
  throw new Refusal('Undecodable', problem);
}

/** Reads Avro's binary encoding, and trusts no length or count in it. */
export class Cursor {
  readonly bytes: Buffer;
  readonly end: number;
  readonly budget = new MemoryBudget();
  at: number;
  depth = 0;
  /** Nulls and empty records take no bytes, so a few bytes could claim any number of them. */
  private itemsLeft: number;

  constructor(bytes: Buffer, start: number, end: number) {
    this.bytes = bytes;
    this.at = start;
    this.end = end;
    this.itemsLeft = 100_000 + 4 * (end - start);
  }

  /** Moves past `count` bytes, and gives the position of the first. */
  take(count: number): number {
    if (count < 0 || count > this.end - this.at) malformed('it ends too soon');
    this.at += count;
    return this.at - count;
  }

  countItem(): void {
    if (--this.itemsLeft < 0)
      throw new Refusal('TooLarge', 'the record claims more items than the limit of 100,000 plus 4 a byte');
  }

  long(): number | bigint {
    const first = this.byte();
    if (first < 0x80) return (first >> 1) ^ -(first & 1);
    let size = (first & 0x7f) >> 1;
    for (let scale = 64; scale < 2 ** 48; scale *= 128) {
      const byte = this.byte();
      size += (byte & 0x7f) * scale;
      if (byte < 0x80) return first & 1 ? -size - 1 : size;
    }
    return this.wideLong(2 * size + (first & 1));
  }

  private byte(): number {
    return this.at < this.end ? this.bytes[this.at++]! : malformed('it ends too soon');
  }

  /** Goes on from the first seven bytes. */
  private wideLong(zigzag: number): number | bigint {
    let wide = BigInt(zigzag);
    for (let shift = 49n; shift < 70n; shift += 7n) {
      const byte = this.byte();
      wide |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80 && wide < 2n ** 64n) return fromBigInt((wide >> 1n) ^ -(wide & 1n));
    }
    return malformed('a number has more than 64 bits');
  }

  int(): number {
    const value = this.long();
    return typeof value === 'number' && (value | 0) === value ? value : malformed('an int has more than 32 bits');
  }

  /** How many items the next block of an array or a map holds; 0 at the end. */
  block(): number {
    const count = this.int();
    if (count < 0) this.long();
    return Math.abs(count);
  }
}
