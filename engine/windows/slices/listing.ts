import type { Columns } from '../../aggregates/columns.ts';
import type { ProcessorHost, WindowListing, WindowSummary } from '../../processors/processor.ts';
import type { Grid } from '../../time/grid.ts';
import { type KeyId, keyIdOfText, textOfKey } from '../../values/key-id.ts';
import type { WindowTable } from '../window-table.ts';
import type { Window } from '../window.ts';
import { KeyTotals } from './key-totals.ts';
import { hashesFor } from './segment-table.ts';
import { HASHES, hashOfKey, hashOfPackedKey } from './segment.ts';
import type { Slices } from './slices.ts';

/** A count looks at about this many rows, and scales up from those. */
const SAMPLED_ROWS = 5000;
/** A list holds about this many at a time. */
const LISTED_ROWS = 20_000;
/** While its slices keep changing, a count of more windows than this is made at most this often. */
const FEW_WINDOWS = 1000;
const RECOUNT_MS = 5000;

/** The totals of one range of hashes, for each slice in order. */
type Sample = readonly (readonly [slice: number, totals: KeyTotals])[];

/** Shows the windows that slices will become, together with those that are rows already. */
export class SliceListing implements WindowListing {
  private readonly slices: Slices;
  private readonly table: WindowTable<Window>;
  private readonly grid: Grid;
  private readonly step: string;
  private readonly columns: Columns;
  private readonly time: ProcessorHost['time'];
  private counted = { version: -1, clock: -Infinity, windows: 0 };
  private askedAtVersion = -1;

  constructor(slices: Slices, table: WindowTable<Window>, grid: Grid, { step, time }: ProcessorHost) {
    this.slices = slices;
    this.table = table;
    this.grid = grid;
    this.time = time;
    this.step = step.name;
    this.columns = step.columns;
  }

  count(): number {
    const { slices, grid, counted, time } = this;
    const isChanging = slices.version !== this.askedAtVersion;
    const mayWait = isChanging && counted.windows > FEW_WINDOWS && time.clock < counted.clock + RECOUNT_MS;
    this.askedAtVersion = slices.version;
    if (counted.version !== slices.version && !mayWait) {
      const to = Math.min(this.rangeWidth(SAMPLED_ROWS), Math.ceil((HASHES * SAMPLED_ROWS) / slices.fresh.rows));
      const countedUpTo = new Map<KeyId, number>();
      let windows = 0;
      for (const [slice, totals] of this.sample(0, to)) {
        for (const keyId of keysOf(totals)) {
          const after = Math.max(slices.doneUpTo, countedUpTo.get(keyId) ?? -Infinity);
          windows += grid.countWindows(slice, after);
          // A key that has rows too had them before its state was packed, or has a table store.
          if (grid.overlap === 1 && after < grid.lastEndOf(slice) && this.hasRow(keyId, slice)) windows--;
          countedUpTo.set(keyId, grid.lastEndOf(slice));
        }
        totals.release();
      }
      this.counted = { version: slices.version, clock: time.clock, windows: Math.round((windows * HASHES) / to) };
    }
    return this.counted.windows + this.table.count();
  }

  *list(keyId: KeyId | undefined): Iterable<WindowSummary> {
    const shown = new Set<string>();
    for (const window of keyId === undefined ? this.listAll() : this.listKey(keyId)) {
      if (this.hasRow(keyIdOfText(window.key), window.start!)) shown.add(`${window.start} ${window.key}`);
      yield window;
    }
    for (const window of this.table.list(keyId)) if (!shown.has(`${window.start} ${window.key}`)) yield window;
  }

  private hasRow(keyId: KeyId, start: number): boolean {
    return this.table.count() > 0 && this.table.rows.get(keyId, start) !== undefined;
  }

  private *listAll(): Iterable<WindowSummary> {
    const width = this.rangeWidth(LISTED_ROWS);
    for (let from = 0; from < HASHES; from += width) {
      const sample = this.sample(from, Math.min(HASHES, from + width));
      for (const keyId of new Set(sample.flatMap(([, totals]) => keysOf(totals)))) yield* this.windowsOf(keyId, sample);
    }
  }

  private listKey(keyId: KeyId): Iterable<WindowSummary> {
    const hash = hashOfKey(keyId);
    return this.windowsOf(keyId, this.sample(hash, hash + 1));
  }

  private *windowsOf(keyId: KeyId, sample: Sample): Iterable<WindowSummary> {
    const { grid, columns } = this;
    const own = sample.filter(([, totals]) => totals.rowOf(keyId) !== undefined);
    let end = this.slices.doneUpTo;
    for (const [slice] of own) {
      while (end < grid.lastEndOf(slice)) {
        end = grid.endAfter(Math.max(end, slice));
        const start = grid.startOf(end);
        const states = columns.create();
        for (const [at, totals] of own) if (at >= start && at < end) totals.rowOf(keyId)!.mergeInto(states);
        const row = this.table.get(keyId, start);
        if (row !== undefined) columns.merge(states, row.states);
        yield { step: this.step, key: textOfKey(keyId), start, end, result: columns.summary(states) };
      }
    }
  }

  private get storedSlices(): number[] {
    return this.slices.slicesIn({ start: -Infinity, end: Infinity });
  }

  private rangeWidth(rows: number): number {
    const readers = this.storedSlices.flatMap((slice) => this.slices.stored.readersOf(slice, 0));
    return hashesFor(rows, readers);
  }

  private sample(from: number, to: number): Sample {
    const { fresh, stored } = this.slices;
    const slices = [...new Set([...this.storedSlices, ...fresh.starts])].sort((a, b) => a - b);
    return slices.map((slice) => {
      const totals = new KeyTotals(this.columns);
      for (const reader of stored.readersOf(slice, from)) reader.read(from, to, totals);
      const added = fresh.get(slice);
      for (let number = 0; added !== undefined && number < added.size; number++) {
        const row = added.rowAt(number);
        const hash = hashOfPackedKey(row.key);
        if (hash >= from && hash < to) totals.addPartial(row);
      }
      return [slice, totals];
    });
  }
}

function keysOf(totals: KeyTotals): KeyId[] {
  return Array.from({ length: totals.size }, (_, number) => totals.rowAt(number).keyId);
}
