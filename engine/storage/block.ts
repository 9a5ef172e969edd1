import { crc32c } from '@node-rs/crc32';
import { type Bytes, bytesOf, type ByteWriter } from '../bytes/writer.ts';
import { type BlockStore, DamagedDisk } from './block-store.ts';
import { compareKeys, type StoredKey } from './stored-key.ts';

// Hot code. A block is its entries, where each of them starts, where the last ends, and their count.
// An entry is the length of its key (inverted for a removal), its group, its key and its value.
const WORD_BYTES = 4;
export const ENTRY_HEAD_BYTES = 2 * WORD_BYTES;
/** A page of the disk, less what the store adds. Only a block of one entry is larger. */
export const BLOCK_BYTES = 4050;

/** Ends what was written from `start` on with a checksum, which also covers the block's place. */
export function sealBlock(run: number, number: number, writer: ByteWriter, start: number): void {
  writer.sfixed32(checksumOf(run, number, writer.buffer.subarray(start, writer.length)));
}

/** What it gives is good until the store is next used. */
export function readSealed(store: BlockStore, run: number, number: number): Buffer {
  const bytes = store.get(run, number);
  if (bytes !== undefined && bytes.length >= WORD_BYTES) {
    const contents = bytes.subarray(0, -WORD_BYTES);
    if (bytes.readInt32LE(contents.length) === checksumOf(run, number, contents)) return contents;
  }
  throw new DamagedDisk(`Block ${number} of run ${run} on the local disk is missing or damaged.`);
}

function checksumOf(run: number, number: number, contents: Buffer): number {
  return crc32c(contents, (Math.imul(run, 0x9e3779b1) ^ number) >>> 0) | 0;
}

/** The key and the value must follow. */
export function writeEntryHead(writer: ByteWriter, keyBytes: number, group: number, isRemoval: boolean): ByteWriter {
  return writer.sfixed32(isRemoval ? ~keyBytes : keyBytes).sfixed32(group);
}

/** Follows a block's entries. `starts` are counted from the first. */
export function writeTrailer(writer: ByteWriter, starts: readonly number[], end: number): void {
  for (const start of starts) writer.sfixed32(start);
  writer.sfixed32(end).sfixed32(starts.length);
}

/** What the trailer and the checksum take. */
export function trailerBytes(entries: number): number {
  return WORD_BYTES * (entries + 3);
}

/** These three read the entry at `start`. */
export function keyEndOf(view: DataView, start: number): number {
  const length = view.getInt32(start, true);
  return start + ENTRY_HEAD_BYTES + (length ^ (length >> 31));
}

export function isRemovalAt(view: DataView, start: number): boolean {
  return view.getInt32(start, true) < 0;
}

export function groupAt(view: DataView, start: number): number {
  return view.getInt32(start + WORD_BYTES, true);
}

/** Entries in order of key. */
export class Block implements Bytes {
  readonly count: number;
  readonly buffer: Buffer;
  readonly view: DataView;
  private readonly trailer: number;

  /** It copies the bytes, over those of `spare` if it can. V8 marks its whole heap after each few tens of MiB of new buffers. */
  constructor(bytes: Buffer, spare?: Block) {
    const reuses = spare?.isUsual === true && bytes.length <= BLOCK_BYTES;
    const memory = reuses ? spare : bytesOf(Buffer.allocUnsafeSlow(Math.max(bytes.length, BLOCK_BYTES)));
    this.buffer = memory.buffer;
    this.view = memory.view;
    this.buffer.set(bytes);
    this.count = this.view.getInt32(bytes.length - WORD_BYTES, true);
    this.trailer = bytes.length - WORD_BYTES * (this.count + 2);
  }

  get isUsual(): boolean {
    return this.buffer.length === BLOCK_BYTES;
  }

  /** An entry ends where the next starts. */
  startOf(index: number): number {
    return this.view.getInt32(this.trailer + WORD_BYTES * index, true);
  }

  /** How many of its keys are below this one. */
  countBelow(key: StoredKey): number {
    const { view } = this;
    let low = 0;
    for (let high = this.count; low < high;) {
      const middle = (low + high) >> 1;
      const start = this.startOf(middle);
      if (compareKeys(view, start + ENTRY_HEAD_BYTES, keyEndOf(view, start), key) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
