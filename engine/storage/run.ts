import type { Bytes } from '../bytes/writer.ts';
import type { BlockStore, StoredBlock } from './block-store.ts';
import { Block, BlockBuilder, readSealed, sealBlock } from './block.ts';
import { BloomFilter, NO_GROUP } from './bloom-filter.ts';

/** What is written waits in memory up to here, since each write to the store has a cost of its own. */
const PENDING_BYTES = 1024 * 1024;
const CACHED_BLOCKS = 16;
/** What a string in the index takes, beside its characters. */
const BOUND_BYTES = 28;

export interface RunInfo {
  readonly id: number;
  /** Its index and its filter follow these blocks. */
  readonly blocks: number;
  readonly entries: number;
  readonly groups: number;
}

/** Entries in order of key, written once. Only the index of its blocks and its filter stay in memory. */
export class Run {
  readonly info: RunInfo;
  readonly filter: BloomFilter;
  readonly residentBytes: number;
  /** For each block, a short key that is not above its first, and is above every key of the block before. */
  private readonly bounds: readonly string[];
  private readonly store: BlockStore;
  private readonly cache = new Map<number, Block>();

  constructor(store: BlockStore, info: RunInfo) {
    this.store = store;
    this.info = info;
    const index = readSealed(store, info.id, info.blocks);
    this.bounds = JSON.parse(index.toString()) as string[];
    this.filter = new BloomFilter(readSealed(store, info.id, info.blocks + 1));
    this.residentBytes = this.filter.bytes.length + index.length + BOUND_BYTES * info.blocks;
  }

  /** The only block that may hold `key`. */
  blockFor(key: string): number {
    let low = 0;
    for (let high = this.bounds.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (this.bounds[middle]! <= key) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** Undefined past either end. */
  block(number: number): Block | undefined {
    if (number < 0 || number >= this.info.blocks) return undefined;
    const { cache } = this;
    let block = cache.get(number);
    if (block === undefined) {
      if (cache.size >= CACHED_BLOCKS) cache.delete(cache.keys().next().value!);
      cache.set(number, (block = new Block(readSealed(this.store, this.info.id, number))));
    }
    return block;
  }
}

/** Writes one run. It is given its entries in order. */
export class RunWriter {
  readonly id: number;
  entries = 0;
  private readonly store: BlockStore;
  private readonly filter: BloomFilter;
  private readonly builder = new BlockBuilder();
  private readonly bounds: string[] = [];
  private pending: StoredBlock[] = [];
  private pendingBytes = 0;
  private lastKey = '';
  private lastGroup = NO_GROUP;
  private groups = 0;

  constructor(store: BlockStore, id: number, mostGroups: number) {
    this.store = store;
    this.id = id;
    this.filter = BloomFilter.sizedFor(mostGroups);
  }

  add(key: string, group: number, from: Bytes | null, start: number, end: number): void {
    if (group !== NO_GROUP && group !== this.lastGroup) {
      this.filter.add((this.lastGroup = group));
      this.groups++;
    }
    // As JSON, which also copies it: the key is a slice, and would keep all the keys of its old block alive.
    if (this.builder.isEmpty) this.bounds.push(JSON.stringify(shortestAbove(this.lastKey, key)));
    this.builder.add((this.lastKey = key), group, from, start, end);
    this.entries++;
    if (this.builder.isFull) this.endBlock();
  }

  finish(): Run {
    if (!this.builder.isEmpty) this.endBlock();
    const { id, entries, groups, bounds } = this;
    const blocks = bounds.length;
    const index = sealBlock(id, blocks, [Buffer.from(`[${bounds.join()}]`)]);
    this.store.put([...this.pending, index, sealBlock(id, blocks + 1, [this.filter.bytes])]);
    return new Run(this.store, { id, blocks, entries, groups });
  }

  private endBlock(): void {
    const block = this.builder.take(this.id, this.bounds.length - 1);
    this.pending.push(block);
    if ((this.pendingBytes += block.bytes.length) < PENDING_BYTES) return;
    this.store.put(this.pending);
    this.pending = [];
    this.pendingBytes = 0;
  }
}

/** The shortest start of `key` that is above the lower key `before`. */
function shortestAbove(before: string, key: string): string {
  let shared = 0;
  while (shared < before.length && before.charCodeAt(shared) === key.charCodeAt(shared)) shared++;
  return key.slice(0, shared + 1);
}
