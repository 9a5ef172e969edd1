import type { Inputs } from '../../aggregates/columns.ts';
import type { FlowEvent } from '../../events/event.ts';
import { keepsSlices } from '../../plan/window.ts';
import type { Budget, ProcessorHost } from '../../processors/processor.ts';
import type { PartialResult } from '../../shuffle/partial.ts';
import type { StateTable } from '../../state/table.ts';
import type { Deferred } from '../../state/task-state.ts';
import { ValueRow, valueRows } from '../../state/value-row.ts';
import type { Bounds } from '../../time/bounds.ts';
import type { Grid } from '../../time/grid.ts';
import { NULL_KEY } from '../../values/key-id.ts';
import { FreshSlices } from './fresh-slices.ts';
import { KeyTotals } from './key-totals.ts';
import { hashesFor, type LevelReader, SegmentTable } from './segment-table.ts';
import { HASHES } from './segment.ts';

/** Past this many fresh rows they are packed at once, without waiting for a commit. */
const MOST_FRESH_ROWS = 200_000;
/** Until some have been packed, nothing says how large a row is. */
const UNMEASURED_ROWS = 2000;
/** A window with no more rows than this, all fresh, is put together in one go. */
const FEW_ROWS = 5000;
const ROWS_PER_RANGE = 4096;
/** For each new byte, a commit may write this many again to merge segments. */
const CONSOLIDATION_PACE = 3;
const LEAST_CONSOLIDATION_BYTES = 64 * 1024;
/** What deleting a segment takes of the budget. It may have to be read from the disk first. */
const SEGMENT_COST = 16;

/** Gives a window the totals of some of its keys, and says whether it may fire for them at once. */
export type HandOver = (window: Bounds, totals: KeyTotals, mayFire: boolean) => void;

/**
 * The totals of each slice of time, kept apart until a window that holds the slice ends. So an event costs the same
 * however many sliding windows it is in. Windows take their totals in order of their ends, and within one by key hash.
 */
export class Slices implements Deferred {
  readonly fresh: FreshSlices;
  readonly stored: SegmentTable;
  /** Rises with every change. */
  version = 0;
  private readonly grid: Grid;
  private readonly host: ProcessorHost;
  private readonly handOver: HandOver;
  private readonly wanted: boolean;
  private readonly cursorTable: StateTable<ValueRow<number[]>>;
  /** Windows that end before `end` have had their totals, and so have the keys of that one that hash below `hash`. */
  private position: { readonly end: number; readonly hash: number } | undefined;
  private reading: { readonly end: number; readonly readers: LevelReader[]; readonly step: number } | undefined;
  private unconsolidatedBytes = 0;

  constructor(grid: Grid, host: ProcessorHost, handOver: HandOver) {
    this.grid = grid;
    this.host = host;
    this.handOver = handOver;
    this.wanted = keepsSlices(host.step);
    this.fresh = new FreshSlices(host.step.columns);
    this.stored = new SegmentTable(host.state, host.step.columns);
    this.cursorTable = host.state.table(valueRows('slice-cursor'));
    host.state.defer(this);
  }

  get changes(): number {
    const { fresh } = this;
    return this.packs
      ? fresh.weight
      : Math.max(fresh.weight, fresh.mostRows * (this.grid.overlap + fresh.starts.length - 1));
  }

  /** Every window that ends by this time has had all of its totals. */
  get doneUpTo(): number {
    const { end, hash } = this.cursor;
    return Math.max(hash === HASHES ? end : end - 1, this.host.time.doneWatermark);
  }

  /** The end of the next window that has totals to take, or Infinity. */
  get nextEnd(): number {
    const { grid, doneUpTo } = this;
    const from = doneUpTo === -Infinity || doneUpTo === Infinity ? doneUpTo : grid.startOf(grid.endAfter(doneUpTo));
    const slice = Math.min(this.fresh.starts[0] ?? Infinity, this.stored.firstSlice(from));
    return slice === Infinity ? Infinity : grid.endAfter(Math.max(slice, doneUpTo));
  }

  /** Whether all totals must go to their windows now, ended or not: packing has been ruled out, or that was begun. */
  get mustEmpty(): boolean {
    return !this.stored.isEmpty && (!this.packs || this.cursor.end > this.host.time.watermark);
  }

  bytes(recordBytes: number): number {
    return this.changes * (this.packs ? this.stored.rowBytes : recordBytes);
  }

  addEvent(slice: number, event: FlowEvent, inputs: Inputs): void {
    this.fresh.open(slice).addEvent(event.keyId, inputs, event);
    this.added();
  }

  addPartial(slice: number, partial: PartialResult): void {
    this.fresh.open(slice).addPartial(partial);
    this.added();
  }

  /** Gives the window with this end, which must be `nextEnd`, its totals. False if the budget ran out first. */
  finishWindow(end: number, budget: Budget): boolean {
    const window = { start: this.grid.startOf(end), end };
    const fresh = this.fresh.before(end);
    const isSmall = fresh.reduce((sum, { size }) => sum + size, 0) <= FEW_ROWS;
    this.version++;
    if ((isSmall || !this.packs) && this.stored.firstSlice(window.start) >= end) {
      budget.left -= this.give(window, fresh, isSmall);
    } else {
      if (fresh.length > 0) this.putAwayFresh();
      if (!this.giveStored(window, budget)) return false;
    }
    this.position = { end, hash: HASHES };
    this.fresh.dropBefore(this.grid.startOf(this.grid.endAfter(end)));
    return true;
  }

  /** Deletes the segments that no window needs any more. */
  prune(budget: Budget): boolean {
    const { stored, grid } = this;
    for (; !stored.isEmpty && grid.lastEndOf(stored.firstSlice()) <= this.doneUpTo; budget.left -= SEGMENT_COST) {
      if (budget.left <= 0) return false;
      stored.deleteFirst();
    }
    // Emptying has run ahead of the watermark, and new totals may now come for those windows.
    if (stored.isEmpty && this.cursor.end > this.host.time.watermark) this.position = { end: -Infinity, hash: HASHES };
    return true;
  }

  /** Packs the fresh totals into segments or, where that is ruled out, gives them to their windows. */
  putAwayFresh(): void {
    const { fresh, grid } = this;
    if (this.packs) {
      for (const slice of fresh.starts) {
        this.unconsolidatedBytes += this.stored.write(fresh.get(slice)!, { slice, depth: 0, from: 0 });
      }
      return fresh.dropBefore(Infinity);
    }
    for (let end = this.doneUpTo; fresh.starts.length > 0;) {
      end = grid.endAfter(Math.max(end, fresh.starts[0]!));
      this.give({ start: grid.startOf(end), end }, fresh.before(end), false);
      fresh.dropBefore(grid.startOf(grid.endAfter(end)));
    }
  }

  flush(): void {
    this.putAwayFresh();
    this.consolidate();
    const row = this.cursorTable.get(NULL_KEY);
    const { end, hash } = this.cursor;
    if (this.stored.isEmpty || end === -Infinity) {
      if (row !== undefined) this.cursorTable.delete(row);
    } else if (row?.value[0] !== end || row.value[1] !== hash) {
      this.cursorTable.put(Object.assign(row ?? new ValueRow(NULL_KEY, 0, '', []), { value: [end, hash] }));
    }
  }

  private get packs(): boolean {
    return this.wanted && this.host.may.pack;
  }

  private get cursor(): NonNullable<Slices['position']> {
    if (this.position !== undefined) return this.position;
    const [end = -Infinity, hash = HASHES] = this.cursorTable.get(NULL_KEY)?.value ?? [];
    return (this.position = { end, hash });
  }

  private added(): void {
    this.version++;
    this.fresh.added();
    if (this.fresh.weight < (this.packs && !this.stored.isMeasured ? UNMEASURED_ROWS : MOST_FRESH_ROWS)) return;
    this.putAwayFresh();
    this.consolidate();
  }

  private consolidate(): void {
    if (this.reading !== undefined || this.unconsolidatedBytes === 0) return;
    this.stored.consolidate(CONSOLIDATION_PACE * this.unconsolidatedBytes + LEAST_CONSOLIDATION_BYTES);
    this.unconsolidatedBytes = 0;
  }

  /** Gives how many keys there were. */
  private give(window: Bounds, slices: readonly KeyTotals[], mayFire: boolean): number {
    const totals = slices.length === 1 ? slices[0]! : new KeyTotals(this.host.step.columns);
    if (slices.length > 1) for (const slice of slices) totals.addAll(slice);
    this.handOver(window, totals, mayFire);
    return totals.size;
  }

  private giveStored(window: Bounds, budget: Budget): boolean {
    const { end } = window;
    let hash = this.cursor.end === end ? this.cursor.hash : 0;
    if (this.reading?.end !== end) {
      const readers = this.slicesIn(window).flatMap((slice) => this.stored.readersOf(slice, hash));
      this.reading = {
        end,
        readers,
        step: hashesFor(Math.min(ROWS_PER_RANGE, budget.left) + 4 * readers.length, readers),
      };
    }
    const { readers, step } = this.reading;
    const totals = new KeyTotals(this.host.step.columns);
    while (hash < HASHES && budget.left > 0) {
      const from = hash;
      hash = Math.min(HASHES, from + step);
      for (const reader of readers) reader.read(from, hash, totals);
      this.handOver(window, totals, true);
      this.position = { end, hash };
      budget.left -= totals.size;
      totals.clear();
    }
    totals.release();
    if (hash === HASHES) this.reading = undefined;
    return hash === HASHES;
  }

  /** The stored slices that start within these bounds. */
  slicesIn({ start, end }: Bounds): number[] {
    const slices: number[] = [];
    for (
      let slice = this.stored.firstSlice(start);
      slice < end;
      slice = this.stored.firstSlice(this.grid.sliceOf(slice).end)
    ) {
      slices.push(slice);
    }
    return slices;
  }
}
