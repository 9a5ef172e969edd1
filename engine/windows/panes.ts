import type { Columns, Inputs } from '../aggregates/columns.ts';
import type { FlowEvent } from '../events/event.ts';
import type { Firing, Trigger } from '../plan/compiled.ts';
import { goesByClock } from '../plan/window.ts';
import type { ProcessorHost } from '../processors/processor.ts';
import type { StepTime } from '../processors/step-time.ts';
import { blame } from '../refusal.ts';
import type { PartialResult } from '../shuffle/partial.ts';
import type { Value } from '../values/value.ts';
import type { PaneEmitter } from './pane-emitter.ts';
import { Preview } from './preview.ts';
import { EARLY_WHEN, EVENT_TIME_CAME, firingTime, LATE_WHEN, nextMultiple, PAST_END } from './trigger.ts';
import type { WindowTable } from './window-table.ts';
import type { Timing, Window } from './window.ts';

/** The deadline of a window that was stored under another trigger, so that it is looked at once under this one. */
const AT_ONCE = -Number.MAX_VALUE;

/** The trigger, lateness and accumulation rules, for every kind of window that goes by event time. */
export class Panes<W extends Window> {
  /** Whether the trigger has a `when`, so that `ask` must come before `add`. */
  readonly asks: boolean;
  private readonly step: string;
  private readonly trigger: Trigger;
  private readonly columns: Columns;
  private readonly time: StepTime;
  private readonly table: WindowTable<W>;
  private readonly emitter: PaneEmitter;
  private readonly preview: Preview;
  private readonly usesClock: boolean;

  constructor({ step, time }: ProcessorHost, table: WindowTable<W>, emitter: PaneEmitter) {
    const { early, late } = step.trigger;
    this.step = step.name;
    this.trigger = step.trigger;
    this.columns = step.columns;
    this.time = time;
    this.table = table;
    this.emitter = emitter;
    this.preview = new Preview(step.columns);
    this.asks = early?.when !== undefined || late.when !== undefined;
    this.usesClock = goesByClock(early) || goesByClock(late);
  }

  hasExpired(end: number): boolean {
    return end <= this.time.expired;
  }

  /** The clock at which the trigger fires the window. */
  clockDeadline(window: W): number {
    if (window.unreported === 0) return Infinity;
    if (this.usesClock && (window.extras?.waitingSince ?? null) === null) return AT_ONCE;
    const firing = this.firingOf(window);
    return firing === undefined ? Infinity : Math.max(AT_ONCE, firingTime(firing, window));
  }

  /** The watermark at which `early.eventTime` next comes for the window. */
  eventTimeDeadline(window: W): number {
    const period = this.awaitedPeriod(window);
    if (period === undefined) return Infinity;
    const deadline = window.extras?.deadline ?? NaN;
    return nextMultiple(window, period, deadline - 1) === deadline ? deadline : AT_ONCE;
  }

  /** For a window that an event is about to open, or whose bounds have changed. */
  begin(window: W): W {
    if (window.extras !== undefined) window.extras.paneIndex = 0;
    window.flags = window.end <= this.time.watermark ? window.flags | PAST_END : window.flags & ~PAST_END;
    return window;
  }

  /** Evaluates `when` for the window, ending at `end`, that the event would make of `windows`. Gives flags for `add`. */
  ask(windows: readonly W[], end: number, event: FlowEvent, inputs: Inputs): number {
    return this.preview.ask(windows, event, inputs, () => this.askWith(event.result, end, event));
  }

  /** The same, given the running result with the event in it. */
  askWith(result: Value, end: number, event: FlowEvent): number {
    const { early, late, onTime } = this.trigger;
    const isEarly = end > this.time.watermark;
    event.result = result;
    try {
      const earlyHolds = isEarly && early?.when?.evaluate(event) === true;
      // With no on-time pane, an early event is still unreported when `late` takes over.
      const lateHolds = (!isEarly || onTime === 'Never') && late.when?.evaluate(event) === true;
      return (earlyHolds ? EARLY_WHEN : 0) | (lateHolds ? LATE_WHEN : 0);
    } catch (error) {
      throw blame(error, this.step, 'trigger.when');
    }
  }

  add(window: W, event: FlowEvent, inputs: Inputs, answer: number): void {
    this.columns.add(window.states, inputs, event);
    this.addUpdate(window, answer);
  }

  /** The window's aggregates have taken an event, or a whole update. */
  addUpdate(window: W, answer: number): void {
    window.flags = (window.flags & ~(EARLY_WHEN | LATE_WHEN)) | answer;
    this.count(window, 1);
  }

  addPartial(window: W, partial: PartialResult): void {
    partial.mergeInto(window.states);
    window.forgetTrial();
    this.count(window, partial.count);
  }

  /** For totals that came before the window's end, and reach it only now. No trigger is checked for them. */
  addUnreported(window: W, partial: PartialResult): void {
    partial.mergeInto(window.states);
    window.forgetTrial();
    window.unreported += partial.count;
    this.table.rows.put(window);
  }

  /** Merges a session into another, and deletes it. */
  absorb(into: W, from: W): void {
    this.columns.merge(this.table.whole(into).states, this.table.whole(from).states);
    into.forgetTrial();
    into.unreported += from.unreported;
    into.flags |= from.flags & EVENT_TIME_CAME;
    const since = from.extras?.waitingSince ?? null;
    if (since !== null) into.extend().waitingSince = Math.min(since, into.extend().waitingSince ?? since);
    for (const pane of this.table.takeRetractable(from)) (into.extend().retractable ??= []).push(pane);
    this.table.delete(from);
  }

  /** Applies a move of time to a window that one of its timers has brought up. */
  visit(window: W): void {
    const { time } = this;
    const { onTime } = this.trigger;
    const crossed = (window.flags & PAST_END) === 0 && window.end <= time.watermark;
    const expired = this.hasExpired(window.end);
    if (crossed) window.flags |= PAST_END;
    const hasNews = window.unreported > 0;
    const firesOnTime = crossed && (onTime === 'Always' || (onTime === 'IfNew' && hasNews));
    if (firesOnTime || (expired && hasNews)) this.fire(window, crossed ? 'onTime' : 'late', expired);
    if (expired) {
      this.emitter.forget(window);
      return this.table.delete(window);
    }
    if (window.unreported > 0) {
      if (this.usesClock) window.extend().waitingSince ??= time.doneClock;
      if (this.noteEventTime(window) || time.clock > time.doneClock) this.check(window);
    }
    this.store(window);
  }

  private count(window: W, events: number): void {
    if (this.usesClock) window.extend().waitingSince ??= this.time.clock;
    window.unreported += events;
    this.check(window);
    this.store(window);
  }

  private store(window: W): void {
    const period = this.awaitedPeriod(window);
    if (period !== undefined) window.extend().deadline = nextMultiple(window, period, this.time.watermark);
    this.table.rows.put(window);
  }

  private firingOf({ flags }: W): Firing | undefined {
    return (flags & PAST_END) === 0 ? this.trigger.early : this.trigger.late;
  }

  /** The period of `early.eventTime`, if the window is waiting for it. */
  private awaitedPeriod(window: W): number | undefined {
    return window.unreported > 0 && (window.flags & EVENT_TIME_CAME) === 0
      ? this.firingOf(window)?.eventTime
      : undefined;
  }

  private check(window: W): void {
    const firing = this.firingOf(window);
    if (firing === undefined || firingTime(firing, window) > this.time.clock) return;
    this.fire(window, (window.flags & PAST_END) === 0 ? 'early' : 'late', false);
  }

  /** Whether this move of the watermark passed a multiple of `early.eventTime`. */
  private noteEventTime(window: W): boolean {
    const { time } = this;
    const period = this.firingOf(window)?.eventTime;
    if (period === undefined || nextMultiple(window, period, time.doneWatermark) > time.watermark) return false;
    window.flags |= EVENT_TIME_CAME;
    return true;
  }

  private fire(window: W, timing: Timing, final: boolean): void {
    const { accumulation } = this.trigger;
    const { keyId, bounded, extras } = this.table.whole(window);
    const start = bounded ? window.start : null;
    const end = bounded ? window.end : null;
    const time = window.resultTime(this.time.finiteWatermark);
    if (accumulation === 'Retracting') this.retract(window, time);
    const index = extras?.paneIndex ?? 0;
    const report = this.table.report(window);
    const result = report?.result ?? null;
    const unknown = report?.unknown;
    const pane = {
      keyId,
      start,
      end,
      time,
      index,
      timing,
      final,
      closedBy: undefined,
      retraction: false,
      result,
      unknown,
    };
    const emitted = report !== undefined && this.emitter.emit(pane);
    window.unreported = 0;
    window.flags &= PAST_END;
    if (final) return;
    if (extras !== undefined) extras.waitingSince = extras.deadline = null;
    if (accumulation === 'Discarding') this.table.clear(window);
    if (!emitted) return;
    window.extend().paneIndex++;
    if (accumulation === 'Retracting')
      window.extend().retractable = [{ start, end, index, timing, result, stored: false }];
  }

  /** A retraction takes the time of the pane that replaces it, since its own may be behind the next step's watermark. */
  private retract(window: W, time: number): void {
    const replaced = this.table.takeRetractable(window).sort((a, b) => (a.end ?? 0) - (b.end ?? 0));
    const shared = {
      keyId: window.keyId,
      time,
      final: false,
      closedBy: undefined,
      retraction: true,
      unknown: undefined,
    };
    for (const { start, end, index, timing, result } of replaced) {
      this.emitter.emit({ ...shared, start, end, index, timing, result });
    }
  }
}
