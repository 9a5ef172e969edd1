import type { Columns } from '../../aggregates/columns.ts';
import { ByteWriter } from '../../bytes/writer.ts';
import type { StateTable } from '../../state/table.ts';
import type { StepState } from '../../state/task-state.ts';
import { NULL_KEY } from '../../values/key-id.ts';
import { inHashOrder } from './hash-order.ts';
import { KeyTotals } from './key-totals.ts';
import { HASH_BITS, HASHES, Segment, type SegmentLayout, SegmentReader, SEGMENTS, writeRow } from './segment.ts';

const SEGMENT_BYTES = 32 * 1024;
/** A bucket with this many segments is merged. */
const CROWDED = 8;
const SAMPLED_ROWS = 16;

/** The hashes of one slice that start with the same `depth` bits. */
interface Bucket {
  readonly slice: number;
  readonly depth: number;
  readonly from: number;
}

const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, '0');
const widthAt = (depth: number): number => 2 ** (HASH_BITS - depth);
const nameOf = (depth: number, from: number): string => hex(depth, 2) + hex(from, 8);

function bucketOf({ order, name }: Segment): Bucket {
  return { slice: order, depth: parseInt(name.slice(0, 2), 16), from: parseInt(name.slice(2, 10), 16) };
}

/**
 * The stored totals of a step's slices. Each commit adds segments, cut by the leading bits of their keys' hashes so that
 * each is small. A crowded bucket's segments are merged, and cut finer if they are then too large. So no merge is large,
 * and a window is put together a range of hashes at a time, however many keys it has.
 */
export class SegmentTable {
  /** About what a row takes in a segment. */
  rowBytes = 32;
  isMeasured = false;
  private readonly table: StateTable<Segment>;
  private readonly columns: Columns;
  private readonly layout: SegmentLayout;
  private readonly writer = new ByteWriter();
  /** Not stored, since a bucket is looked at again whenever it gains a segment. */
  private readonly crowded = new Map<string, Bucket>();

  constructor(state: StepState, columns: Columns) {
    this.table = state.table(SEGMENTS);
    this.columns = columns;
    this.layout = { ids: columns.ids, widths: columns.cells.map((cells) => cells?.empty.length ?? 0) };
  }

  get isEmpty(): boolean {
    return this.table.size === 0;
  }

  /** The start of the first slice from `from` on that has a segment, or Infinity. */
  firstSlice(from = -Infinity): number {
    return this.isEmpty ? Infinity : (this.table.first(NULL_KEY, from)?.order ?? Infinity);
  }

  /** Gives the bytes that it wrote. `within` is a bucket that holds all of the keys. */
  write(totals: KeyTotals, within: Bucket): number {
    const { writer } = this;
    const { size } = totals;
    const sorted = inHashOrder(totals);
    const splits = Math.ceil(Math.log2(Math.min(size, (size * this.measure(totals)) / SEGMENT_BYTES)));
    const depth = Math.min(HASH_BITS, within.depth + Math.max(0, splits));
    const width = widthAt(depth);
    let bytes = 0;
    for (let at = 0; at < size;) {
      const first = at;
      const from = Math.floor(sorted[2 * at]! / width) * width;
      writer.reset();
      for (let last = 0; at < size && sorted[2 * at]! < from + width; at++) {
        const hash = sorted[2 * at]!;
        writeRow(writer, hash - last, totals.rowAt(sorted[2 * at + 1]!), totals.width, this.columns);
        last = hash;
      }
      this.add({ slice: within.slice, depth, from }, at - first, writer.contents());
      bytes += writer.length;
    }
    return bytes;
  }

  /** Merges crowded buckets, until it has written about this many bytes. */
  consolidate(mostBytes: number): void {
    if (this.crowded.size === 0) return;
    const totals = new KeyTotals(this.columns);
    let bytes = 0;
    for (const [id, bucket] of this.crowded) {
      if (bytes >= mostBytes) break;
      this.crowded.delete(id);
      totals.clear();
      for (const segment of this.segmentsIn(bucket)) {
        new SegmentReader(segment, this.columns).read(0, HASHES, totals);
        this.delete(segment);
      }
      if (totals.size > 0) bytes += this.write(totals, bucket);
    }
    totals.release();
  }

  /** Deletes the first segment. */
  deleteFirst(): void {
    this.delete(this.table.first(NULL_KEY)!);
  }

  /** Readers that together give all of a slice's rows from a hash on. */
  readersOf(slice: number, fromHash: number): LevelReader[] {
    const readers: LevelReader[] = [];
    for (let segment = this.table.first(NULL_KEY, slice); segment?.order === slice;) {
      const { depth } = bucketOf(segment);
      readers.push(new LevelReader(this, { slice, depth, from: fromHash - (fromHash % widthAt(depth)) }, this.columns));
      segment = this.table.first(NULL_KEY, slice, hex(depth + 1, 2));
    }
    return readers;
  }

  /** The first bucket of this slice and depth, from this one on, that has segments. */
  firstBucket({ slice, depth, from }: Bucket): Bucket | undefined {
    const segment = this.table.first(NULL_KEY, slice, nameOf(depth, from));
    const bucket = segment && bucketOf(segment);
    return bucket?.slice === slice && bucket.depth === depth ? bucket : undefined;
  }

  segmentsIn({ slice, depth, from }: Bucket): Segment[] {
    const prefix = nameOf(depth, from);
    const segments: Segment[] = [];
    let segment = this.table.first(NULL_KEY, slice, prefix);
    for (; segment?.order === slice && segment.name.startsWith(prefix); segment = this.table.after(segment)) {
      segments.push(segment);
    }
    return segments;
  }

  private measure(totals: KeyTotals): number {
    const { writer } = this;
    const count = Math.min(SAMPLED_ROWS, totals.size);
    writer.reset();
    for (let i = 0; i < count; i++) {
      writeRow(writer, 0xffff, totals.rowAt(Math.floor((i * totals.size) / count)), totals.width, this.columns);
    }
    this.isMeasured = true;
    return (this.rowBytes = writer.length / count);
  }

  /** A bucket's segments are numbered from 0, since they only ever go all together. */
  private add(bucket: Bucket, rows: number, bytes: Buffer): void {
    const { slice, depth, from } = bucket;
    const prefix = nameOf(depth, from);
    const last = this.table.last(NULL_KEY, slice, `${prefix}g`);
    const number = last?.order === slice && last.name.startsWith(prefix) ? parseInt(last.name.slice(10), 16) + 1 : 0;
    this.table.put(new Segment(slice, prefix + hex(number, 6), this.layout, rows, bytes));
    if (number + 1 >= CROWDED) this.crowded.set(`${slice} ${prefix}`, bucket);
  }

  private delete(segment: Segment): void {
    this.table.delete(segment);
    segment.dropBytes();
  }
}

/** Reads the buckets of one slice and depth, in order. It holds bytes and no rows, so it outlasts a commit. */
export class LevelReader {
  /** About how many rows it would give if every bucket were like the first. */
  readonly estimatedRows: number;
  private readonly table: SegmentTable;
  private readonly columns: Columns;
  private bucket: Bucket | undefined;
  private readers: SegmentReader[] = [];

  constructor(table: SegmentTable, from: Bucket, columns: Columns) {
    this.table = table;
    this.columns = columns;
    this.estimatedRows = this.enter(from) * 2 ** from.depth;
  }

  /** Each call must start where the one before ended, or later. */
  read(from: number, to: number, into: KeyTotals): void {
    while (this.bucket !== undefined && this.bucket.from < to) {
      const end = this.bucket.from + widthAt(this.bucket.depth);
      for (const reader of this.readers) reader.read(from, to, into);
      if (end > to) return;
      this.enter({ ...this.bucket, from: end });
    }
  }

  private enter(from: Bucket): number {
    this.bucket = this.table.firstBucket(from);
    const segments = this.bucket === undefined ? [] : this.table.segmentsIn(this.bucket);
    this.readers = segments.map((segment) => new SegmentReader(segment, this.columns));
    return segments.reduce((sum, { rows }) => sum + rows, 0);
  }
}

/** How wide a range of hashes holds about this many of the readers' rows. */
export function hashesFor(rows: number, readers: readonly LevelReader[]): number {
  const total = readers.reduce((sum, { estimatedRows }) => sum + estimatedRows, 1);
  return Math.ceil(HASHES * Math.min(1, rows / total));
}
