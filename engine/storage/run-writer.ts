import { giveBack, SPARE_BUFFERS } from '../bytes/spare-buffers.ts';
import { type Bytes, ByteWriter } from '../bytes/writer.ts';
import type { BlockStore } from './block-store.ts';
import { BLOCK_BYTES, ENTRY_HEAD_BYTES, groupAt, keyEndOf, sealBlock } from './block.ts';
import { trailerBytes, writeEntryHead, writeTrailer } from './block.ts';
import { BloomFilter, NO_GROUP } from './bloom-filter.ts';
import { Run } from './run.ts';

/** What is written waits in memory up to here, since each write to the store has a cost of its own. */
const PENDING_BYTES = 500 * 1024;

/** Hot code: writes one run. It is given its entries in order. */
export class RunWriter {
  private readonly id: number;
  private readonly store: BlockStore;
  private readonly filter: BloomFilter;
  private readonly bounds = new ByteWriter();
  private readonly boundStarts: number[] = [];
  /** The blocks that the store has yet to get, and then the one that is being filled. */
  private readonly pending = new ByteWriter(PENDING_BYTES + BLOCK_BYTES, SPARE_BUFFERS);
  private readonly pendingEnds: number[] = [];
  private blockStart = 0;
  private readonly starts: number[] = [];
  private blocks = 0;
  private entries = 0;
  private groups = 0;
  private lastGroup = NO_GROUP;

  constructor(store: BlockStore, id: number, mostGroups: number) {
    this.store = store;
    this.id = id;
    this.filter = BloomFilter.sizedFor(mostGroups);
  }

  /** Copies an entry, as block.ts lays it out. */
  add(from: Bytes, start: number, end: number): void {
    const { pending, starts } = this;
    const bytes = pending.length - this.blockStart + (end - start) + trailerBytes(starts.length + 1);
    if (bytes > BLOCK_BYTES && starts.length > 0) {
      this.addBound(from, start);
      this.endBlock();
    }
    const group = groupAt(from.view, start);
    if (group !== NO_GROUP && group !== this.lastGroup) {
      this.filter.add((this.lastGroup = group));
      this.groups++;
    }
    starts.push(pending.length - this.blockStart);
    pending.range(from, start, end);
    this.entries++;
  }

  finish(): Run {
    const { id, entries, groups, pending, bounds } = this;
    if (this.starts.length > 0) this.endBlock();
    const { blocks } = this;
    writeTrailer(pending.append(bounds), this.boundStarts, bounds.length);
    this.seal();
    pending.raw(this.filter.bytes);
    this.seal();
    this.putPending();
    giveBack(pending.buffer);
    return new Run(this.store, { id, blocks, entries, groups });
  }

  /** The shortest start of the next block's first key that is above the last key of this one. */
  private addBound(next: Bytes, nextStart: number): void {
    const { pending, bounds } = this;
    const lastStart = this.blockStart + this.starts.at(-1)!;
    const [last, first] = [lastStart + ENTRY_HEAD_BYTES, nextStart + ENTRY_HEAD_BYTES];
    const lastLength = keyEndOf(pending.view, lastStart) - last;
    let shared = 0;
    while (shared < lastLength && pending.buffer[last + shared] === next.buffer[first + shared]) shared++;
    this.boundStarts.push(bounds.length);
    writeEntryHead(bounds, shared + 1, NO_GROUP, false).range(next, first, first + shared + 1);
  }

  private endBlock(): void {
    const { pending, starts } = this;
    writeTrailer(pending, starts, pending.length - this.blockStart);
    starts.length = 0;
    this.seal();
    if (pending.length >= PENDING_BYTES) this.putPending();
  }

  private seal(): void {
    sealBlock(this.id, this.blocks++, this.pending, this.blockStart);
    this.pendingEnds.push((this.blockStart = this.pending.length));
  }

  private putPending(): void {
    const { id: run, pending, pendingEnds: ends } = this;
    const first = this.blocks - ends.length;
    this.store.put(
      ends.map((end, at) => ({ run, number: first + at, bytes: pending.buffer.subarray(ends[at - 1] ?? 0, end) })),
    );
    pending.length = ends.length = this.blockStart = 0;
  }
}
