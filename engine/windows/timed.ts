import type { Chain } from '../events/chain.ts';
import type { Budget, ProcessorHost, WindowListing } from '../processors/processor.ts';
import type { StageTime } from '../processors/step-time.ts';
import { END_OF_INPUT, type Timers } from '../state/timers.ts';
import { Panes } from './panes.ts';
import { PAST_END } from './trigger.ts';
import { type WindowKind, WindowTable } from './window-table.ts';
import type { Window } from './window.ts';
import { Windows } from './windows.ts';

/** Windows that a trigger fires in one move go out in order of their ends, this many at a time. */
const SORTED_TOGETHER = 1024;

/** Windows that go by event time. A subclass says which windows an event belongs to, and `Panes` when they fire. */
export abstract class TimedWindows<W extends Window> extends Windows {
  protected readonly table: WindowTable<W>;
  protected readonly panes: Panes<W>;
  /** Windows by their end: those that have yet to reach it, and those that have and wait to expire. */
  private readonly ends: Timers<W>;
  private readonly expiries: Timers<W>;
  private readonly clockFirings: Timers<W>;
  private readonly eventTimeFirings: Timers<W> | undefined;

  constructor(kind: WindowKind<W>, host: ProcessorHost) {
    super(host);
    this.table = new WindowTable(kind, host);
    const { rows } = this.table;
    const panes = (this.panes = new Panes(host, this.table, this.emitter));
    this.ends = rows.timers({
      deadline: ({ flags, end }) => (flags & PAST_END ? Infinity : Math.min(end, END_OF_INPUT)),
    });
    this.expiries = rows.timers({ deadline: ({ flags, end }) => (flags & PAST_END ? end : Infinity) });
    this.clockFirings = rows.timers({ deadline: (window) => panes.clockDeadline(window) });
    if (host.step.trigger.early?.eventTime !== undefined) {
      this.eventTimeFirings = rows.timers({ deadline: (window) => panes.eventTimeDeadline(window) });
    }
  }

  get windows(): WindowListing {
    return this.table;
  }

  get earliestOwed(): number {
    // A global window's pane may come at any time, and takes the watermark's.
    if (this.host.step.window?.kind === 'global') return this.table.count() > 0 ? this.time.finiteWatermark : Infinity;
    return Math.min(this.ends.next - 1, this.expiries.next - 1, this.emitter.earliestReplaceable);
  }

  advance(budget: Budget): boolean {
    return this.passEnds(Infinity, budget) && this.fireTriggers(budget);
  }

  nextDeadline(): StageTime {
    const expiry = this.expiries.next + this.host.step.trigger.lateness;
    return {
      watermark: Math.min(this.ends.next, expiry, this.eventTimeFirings?.next ?? Infinity),
      clock: Math.max(this.clockFirings.next, this.time.doneClock + 1),
      settled: Infinity,
    };
  }

  /**
   * Gives new readers what a window has reported. Only a `Retracting` one remembers that, so any other gives its
   * aggregates as they stand. `keep` is for `PaneEmitter.repeat`.
   */
  repeatLastPanes(window: W, readers: Chain, keep: boolean): void {
    const { keyId, bounded, extras, flags } = window;
    if (extras === undefined) return;
    this.table.whole(window);
    const timeOf = (end: number | null): number =>
      end === null ? window.resultTime(this.time.finiteWatermark) : end - 1;
    const shared = { keyId, final: false, closedBy: undefined, retraction: false, unknown: undefined };
    for (const pane of extras.retractable ?? [])
      this.emitter.repeat({ ...shared, ...pane, time: timeOf(pane.end) }, readers, keep);
    const accumulates = this.host.step.trigger.accumulation === 'Accumulating';
    const report = accumulates && extras.paneIndex > 0 ? this.table.report(window) : undefined;
    if (report === undefined) return;
    const [start, end] = bounded ? [window.start, window.end] : [null, null];
    const index = extras.paneIndex - 1;
    const timing = (flags & PAST_END) === 0 ? 'early' : 'late';
    this.emitter.repeat({ ...shared, ...report, start, end, time: timeOf(end), index, timing }, readers, keep);
  }

  /** Visits the windows that end or expire in this move, in order of their ends, as far as `upTo`. */
  protected passEnds(upTo: number, budget: Budget): boolean {
    const { watermark, expired } = this.time;
    for (;;) {
      const ending = this.ends.due(Math.min(watermark, upTo));
      const window = this.expiries.due(Math.min(expired, upTo, ending?.end ?? Infinity)) ?? ending;
      if (window === undefined) return true;
      if (budget.left <= 0) return false;
      this.visit(window, budget);
    }
  }

  private visit(window: W, budget: Budget): void {
    budget.left -= this.table.whole(window).cost;
    this.panes.visit(window);
  }

  private fireTriggers(budget: Budget): boolean {
    for (let due; (due = this.takeTriggered()).length > 0;) {
      let visited = 0;
      while (visited < due.length && budget.left > 0) this.visit(due[visited++]!, budget);
      for (const window of due.slice(visited)) this.table.rows.watch(window);
      if (visited < due.length) return false;
    }
    return true;
  }

  /** A trigger that is met already, but was not up for a check, waits for the next move of the clock. */
  private takeTriggered(): W[] {
    const { watermark, clock, doneClock } = this.time;
    const take = (): W | undefined =>
      this.eventTimeFirings?.take(watermark) ?? (clock > doneClock ? this.clockFirings.take(clock) : undefined);
    const due = new Set<W>();
    for (let window; due.size < SORTED_TOGETHER && (window = take()) !== undefined;) due.add(window);
    return [...due].sort((a, b) => (a.end < b.end ? -1 : a.end > b.end ? 1 : 0));
  }
}
