import type { BlockStore } from './block-store.ts';
import { Block, readSealed } from './block.ts';
import { BloomFilter } from './bloom-filter.ts';
import type { StoredKey } from './stored-key.ts';

/** Enough for the few places at which searches follow each other in order. */
const CACHED_BLOCKS = 4;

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
  /** For each block but the first, a short key that is not above its first, and is above every key of the block before. */
  private readonly bounds: Block;
  private readonly store: BlockStore;
  private readonly cachedNumbers = new Array<number>(CACHED_BLOCKS).fill(-1);
  private readonly cached: Block[] = [];
  private oldestCached = 0;

  constructor(store: BlockStore, info: RunInfo) {
    this.store = store;
    this.info = info;
    this.bounds = new Block(readSealed(store, info.id, info.blocks));
    this.filter = new BloomFilter(new Uint8Array(readSealed(store, info.id, info.blocks + 1)));
    this.residentBytes = this.filter.bytes.length + this.bounds.buffer.length;
  }

  /** The blocks before this one hold only keys below `key`, and those after it none. */
  blockFor(key: StoredKey): number {
    return this.bounds.countBelow(key);
  }

  /** It overwrites `spare`. */
  read(number: number, spare: Block | undefined): Block {
    return new Block(readSealed(this.store, this.info.id, number), spare);
  }

  /** What it gives is good until the next call. */
  glance(number: number): Block {
    const { cached, cachedNumbers, oldestCached: oldest } = this;
    const place = cachedNumbers.indexOf(number);
    if (place >= 0) return cached[place]!;
    const block = this.read(number, cached[oldest]);
    if (!block.isUsual) return block;
    cachedNumbers[oldest] = number;
    this.oldestCached = (oldest + 1) % CACHED_BLOCKS;
    return (cached[oldest] = block);
  }
}
