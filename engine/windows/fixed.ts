import type { Inputs } from '../aggregates/columns.ts';
import type { FlowEvent } from '../events/event.ts';
import { keepsSlices } from '../plan/window.ts';
import type { Budget, ProcessorHost, WindowListing } from '../processors/processor.ts';
import type { StageTime } from '../processors/step-time.ts';
import type { PartialResult } from '../shuffle/partial.ts';
import type { Bounds } from '../time/bounds.ts';
import type { Grid } from '../time/grid.ts';
import type { KeyId } from '../values/key-id.ts';
import { EmptyWindows } from './empty.ts';
import type { KeyTotals } from './slices/key-totals.ts';
import { SliceListing } from './slices/listing.ts';
import { Slices } from './slices/slices.ts';
import { TimedWindows } from './timed.ts';
import { BY_START } from './window-table.ts';
import { Window } from './window.ts';
import { late } from './windows.ts';

/** Where the events of one slice go, while the watermark stays where it is. */
interface Route extends Bounds {
  readonly watermark: number;
  /** Whether the slice keeps them for windows that have not ended. */
  readonly toSlice: boolean;
  /** The windows that take them at once. */
  readonly windows: readonly Bounds[];
}

const NO_ROUTE: Route = { start: NaN, end: NaN, watermark: NaN, toSlice: false, windows: [] };

/** Tumbling, calendar and sliding windows. */
export class FixedWindows extends TimedWindows<Window> {
  readonly slices: Slices;
  private readonly grid: Grid;
  private readonly keepsSlices: boolean;
  private readonly listing: SliceListing;
  private readonly empties: EmptyWindows;
  /** Most events fall in the slice of the last, or straddle one bound. */
  private route = NO_ROUTE;
  private routeBefore = NO_ROUTE;

  constructor(grid: Grid, host: ProcessorHost) {
    super(BY_START, host);
    this.grid = grid;
    this.keepsSlices = keepsSlices(host.step);
    this.slices = new Slices(grid, host, (...given) => this.takeTotals(...given));
    this.listing = new SliceListing(this.slices, this.table, grid, host);
    this.empties = new EmptyWindows(grid, host, (keyId, bounds) => this.openEmpty(keyId, bounds));
  }

  override get windows(): WindowListing {
    return this.listing;
  }

  override get earliestOwed(): number {
    return Math.min(super.earliestOwed, this.slices.nextEnd - 1, this.empties.nextEnd - 1);
  }

  processPartial(partial: PartialResult): void {
    const { start, toSlice, windows } = this.routeAt(partial.start);
    for (const bounds of windows) this.panes.addPartial(this.windowOf(partial.keyId, bounds), partial);
    if (toSlice) this.slices.addPartial(start, partial);
    if (this.host.step.emitEmptyFor > 0) this.empties.note(partial.keyId, partial.start);
  }

  override advance(budget: Budget): boolean {
    const { slices, empties } = this;
    const { watermark } = this.time;
    const upTo = slices.mustEmpty ? Infinity : watermark;
    if (slices.mustEmpty) slices.putAwayFresh();
    for (;;) {
      const emptyEnd = empties.nextEnd <= watermark ? empties.nextEnd : Infinity;
      const end = Math.min(emptyEnd, slices.nextEnd);
      if (end > upTo || end === Infinity) break;
      // Results go out in order of their ends, and a window that is a row already must not fire without its slices.
      if (!this.passEnds(end - 1, budget) || budget.left <= 0) return false;
      if (!(end === emptyEnd ? empties.openAll(end, budget) : slices.finishWindow(end, budget))) return false;
    }
    return slices.prune(budget) && super.advance(budget);
  }

  override nextDeadline(): StageTime {
    const deadline = super.nextDeadline();
    return { ...deadline, watermark: Math.min(deadline.watermark, this.slices.nextEnd, this.empties.nextEnd) };
  }

  protected add(event: FlowEvent, inputs: Inputs): void {
    const { start, toSlice, windows } = this.routeAt(event.eventTime);
    const answers = this.panes.asks ? this.ask(windows, event, inputs) : undefined;
    for (let i = 0; i < windows.length; i++) {
      this.panes.add(this.windowOf(event.keyId, windows[i]!), event, inputs, answers === undefined ? 0 : answers[i]!);
    }
    if (toSlice) this.slices.addEvent(start, event, inputs);
    this.empties.note(event.keyId, event.eventTime);
  }

  /** From here on it is a window like any other: it fires at its end, and late events may follow. */
  private openEmpty(keyId: KeyId, { start, end }: Bounds): void {
    const { rows } = this.table;
    if (rows.get(keyId, start) === undefined) rows.put(new Window(keyId, start, start, end, this.columns.create()));
  }

  /** A window that expires as it ends never needs to be a row. */
  private takeTotals({ start, end }: Bounds, totals: KeyTotals, mayFire: boolean): void {
    const { columns, table } = this;
    const isFinal = mayFire && this.panes.hasExpired(end);
    for (let number = 0; number < totals.size; number++) {
      const row = totals.rowAt(number);
      const { keyId } = row;
      const window = table.count() === 0 ? undefined : table.get(keyId, start);
      if (window !== undefined || !isFinal) {
        this.panes.addUnreported(window ?? new Window(keyId, start, start, end, columns.create()), row);
        continue;
      }
      const states = columns.create();
      row.mergeInto(states);
      this.emitter.emit({
        keyId,
        start,
        end,
        time: end - 1,
        index: 0,
        timing: 'onTime',
        final: true,
        closedBy: undefined,
        retraction: false,
        result: columns.result(states),
        unknown: columns.missing(states),
      });
    }
  }

  private routeAt(time: number): Route {
    const { route, routeBefore } = this;
    if (this.leadsFrom(route, time)) return route;
    this.route = this.leadsFrom(routeBefore, time) ? routeBefore : this.findRoute(time);
    this.routeBefore = route;
    return this.route;
  }

  private leadsFrom({ start, end, watermark }: Route, time: number): boolean {
    return time >= start && time < end && watermark === this.time.watermark;
  }

  private findRoute(time: number): Route {
    const { grid, panes } = this;
    const { watermark, expired } = this.time;
    const { start, end } = grid.sliceOf(time);
    if (grid.isHole(time)) return { start, end, watermark, toSlice: false, windows: [] };
    const lastEnd = grid.lastEndOf(time);
    if (panes.hasExpired(lastEnd)) throw late(time, this.time);
    const toSlice = this.keepsSlices && lastEnd > watermark;
    const upTo = toSlice ? watermark : Infinity;
    const takesNone = end > upTo || expired >= upTo;
    const windows = takesNone
      ? []
      : grid.windowsOf({ start, end }).filter((each) => each.end > expired && each.end <= upTo);
    return { start, end, watermark, toSlice, windows };
  }

  private windowOf(keyId: KeyId, { start, end }: Bounds): Window {
    const window = this.table.rows.get(keyId, start);
    if (window !== undefined) return this.table.forAdding(window);
    return this.panes.begin(new Window(keyId, start, start, end, this.columns.create()));
  }

  /** Every window is asked before any takes the event, since one refusal must leave them all as they were. */
  private ask(bounds: readonly Bounds[], event: FlowEvent, inputs: Inputs): number[] {
    const windows = bounds.map(({ start }) => this.table.get(event.keyId, start));
    try {
      return windows.map((window, i) => this.panes.ask(window ? [window] : [], bounds[i]!.end, event, inputs));
    } catch (error) {
      for (const window of windows) window?.forgetTrial();
      throw error;
    }
  }
}
