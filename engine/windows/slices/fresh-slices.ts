import type { Columns } from '../../aggregates/columns.ts';
import { KeyTotals } from './key-totals.ts';

/** What a slice's totals take in memory while they are empty, in rows. */
const ROWS_PER_SLICE = 16;

/** The totals that slices have gained since the last commit. */
export class FreshSlices {
  /** Ascending. */
  readonly starts: number[] = [];
  /** Of all the slices together, and of the largest. */
  rows = 0;
  mostRows = 0;
  private readonly columns: Columns;
  private readonly totals = new Map<number, KeyTotals>();
  /** Most events fall in the slice of the last. */
  private lastStart = NaN;
  private last: KeyTotals | undefined;
  private sizeBefore = 0;

  constructor(columns: Columns) {
    this.columns = columns;
  }

  /** In rows. */
  get weight(): number {
    return this.rows + ROWS_PER_SLICE * this.starts.length;
  }

  get(start: number): KeyTotals | undefined {
    return this.totals.get(start);
  }

  /** The slice to add to. Call `added` afterwards. */
  open(start: number): KeyTotals {
    if (start !== this.lastStart) {
      this.lastStart = start;
      this.last = this.totals.get(start) ?? this.create(start);
    }
    this.sizeBefore = this.last!.size;
    return this.last!;
  }

  added(): void {
    const { size } = this.last!;
    this.rows += size - this.sizeBefore;
    if (size > this.mostRows) this.mostRows = size;
  }

  /** The slices that start before a time. */
  before(time: number): KeyTotals[] {
    return this.starts.slice(0, this.indexFor(time)).map((start) => this.get(start)!);
  }

  dropBefore(time: number): void {
    for (const start of this.starts.splice(0, this.indexFor(time))) {
      this.rows -= this.get(start)!.size;
      this.get(start)!.release();
      this.totals.delete(start);
    }
    this.mostRows = Math.min(this.mostRows, this.rows);
    this.lastStart = NaN;
    this.last = undefined;
  }

  private create(start: number): KeyTotals {
    const totals = new KeyTotals(this.columns);
    this.totals.set(start, totals);
    this.starts.splice(this.indexFor(start), 0, start);
    return totals;
  }

  private indexFor(time: number): number {
    let low = 0;
    for (let high = this.starts.length; low < high;) {
      const middle = (low + high) >> 1;
      if (this.starts[middle]! < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
