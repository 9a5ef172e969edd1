import { crc32 } from 'node:zlib';
import { type Bytes, bytesOf, ByteWriter } from '../bytes/writer.ts';
import { type BlockStore, DamagedDisk, type StoredBlock } from './block-store.ts';

// Hot code. A block is its count of entries, the length of its keys, a slot for each entry, the keys and the values.
// A slot holds where the entry's key ends, where its value ends (inverted for a removal), and its group.
const HEAD_BYTES = 8;
const SLOT_BYTES = 12;
const CRC_BYTES = 4;
/** With one more entry, a block still fits two pages of the disk. */
const FULL_BYTES = 7600;

/** Adds a checksum that also covers the block's place. */
export function sealBlock(run: number, number: number, parts: readonly Uint8Array[]): StoredBlock {
  const bytes = Buffer.concat([...parts, Buffer.alloc(CRC_BYTES)]);
  const length = bytes.length - CRC_BYTES;
  bytes.writeUInt32LE(checksumOf(run, number, bytes.subarray(0, length)), length);
  return { run, number, bytes };
}

export function readSealed(store: BlockStore, run: number, number: number): Buffer {
  const bytes = store.get(run, number);
  if (bytes !== undefined && bytes.length >= CRC_BYTES) {
    const contents = bytes.subarray(0, -CRC_BYTES);
    if (bytes.readUInt32LE(contents.length) === checksumOf(run, number, contents)) return contents;
  }
  throw new DamagedDisk(`Block ${number} of run ${run} on the local disk is missing or damaged.`);
}

function checksumOf(run: number, number: number, contents: Buffer): number {
  return crc32(contents, (Math.imul(run, 0x9e3779b1) ^ number) >>> 0);
}

/** Entries in order of key. */
export class Block {
  readonly count: number;
  readonly bytes: Bytes;
  private readonly keys: string;
  private readonly valuesStart: number;

  constructor(bytes: Buffer) {
    this.bytes = bytesOf(bytes);
    this.count = bytes.readInt32LE(0);
    const keysStart = HEAD_BYTES + SLOT_BYTES * this.count;
    this.valuesStart = keysStart + bytes.readInt32LE(4);
    this.keys = bytes.toString('utf8', keysStart, this.valuesStart);
  }

  key(index: number): string {
    return this.keys.slice(this.keyEnd(index - 1), this.keyEnd(index));
  }

  /** Below zero if the key at `index` comes first. V8 compares slices of strings through a slow call into C++. */
  compareKeys(index: number, other: Block, otherIndex: number): number {
    const start = this.keyEnd(index - 1);
    const otherStart = other.keyEnd(otherIndex - 1);
    const length = this.keyEnd(index) - start;
    const otherLength = other.keyEnd(otherIndex) - otherStart;
    for (let at = 0; at < length && at < otherLength; at++) {
      const difference = this.keys.charCodeAt(start + at) - other.keys.charCodeAt(otherStart + at);
      if (difference !== 0) return difference;
    }
    return length - otherLength;
  }

  group(index: number): number {
    return this.slot(index, 8);
  }

  isRemoval(index: number): boolean {
    return this.slot(index, 4) < 0;
  }

  value(index: number): Buffer {
    return this.bytes.buffer.subarray(this.valueEnd(index - 1), this.valueEnd(index));
  }

  /** The index of the first key that is not below `key`. */
  search(key: string): number {
    let low = 0;
    for (let high = this.count; low < high;) {
      const middle = (low + high) >> 1;
      if (this.key(middle) < key) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** In `bytes`. The next value starts there. */
  valueEnd(index: number): number {
    const end = index < 0 ? 0 : this.slot(index, 4);
    return this.valuesStart + (end < 0 ? ~end : end);
  }

  private keyEnd(index: number): number {
    return index < 0 ? 0 : this.slot(index, 0);
  }

  private slot(index: number, field: number): number {
    return this.bytes.view.getInt32(HEAD_BYTES + SLOT_BYTES * index + field, true);
  }
}

export class BlockBuilder {
  private readonly slots = new ByteWriter();
  private readonly values = new ByteWriter();
  private keys = '';

  get isEmpty(): boolean {
    return this.slots.length === 0;
  }

  get isFull(): boolean {
    return this.slots.length + this.keys.length + this.values.length >= FULL_BYTES;
  }

  /** The value is a range of `from`. With null there, the entry is a removal. */
  add(key: string, group: number, from: Bytes | null, start: number, end: number): void {
    const { slots, values } = this;
    this.keys += key;
    if (from !== null) values.range(from, start, end);
    slots.sfixed32(this.keys.length);
    slots.sfixed32(from === null ? ~values.length : values.length).sfixed32(group);
  }

  take(run: number, number: number): StoredBlock {
    const keys = Buffer.from(this.keys);
    const head = new ByteWriter(HEAD_BYTES).sfixed32(this.slots.length / SLOT_BYTES).sfixed32(keys.length);
    const block = sealBlock(run, number, [head.contents(), this.slots.contents(), keys, this.values.contents()]);
    this.keys = '';
    this.slots.reset();
    this.values.reset();
    return block;
  }
}
