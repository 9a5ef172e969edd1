import type { PartialResult } from '../shuffle/partial.ts';
import type { StageTime } from '../stage.ts';
import type { Inputs } from '../state/columns.ts';
import type { Budget } from '../steps/context.ts';
import { blame } from '../steps/dead-letters.ts';
import type { FlowEvent } from '../steps/event.ts';
import type { KeyId } from '../steps/key.ts';
import { type Alarm, OpenWindow, type Span } from './open-window.ts';
import { Preview } from './preview.ts';
import { TimerQueue } from './timers.ts';
import { EARLY_WHEN, EVENT_TIME_CAME, firingTime, goesByClock, LATE_WHEN, nextMultiple, PAST_END } from './trigger.ts';
import type { Firing, Trigger } from './trigger.ts';
import type { Timing, WindowHost } from './windows.ts';

/** The trigger, lateness and accumulation rules, for every kind of window that goes by event time. */
export class Panes {
  /** Whether the trigger has a `when`, so that `ask` must come before `add`. */
  readonly asks: boolean;
  /** Whether nothing depends on when, before its end, a window takes its events. */
  readonly onlyEndFires: boolean;
  private readonly trigger: Trigger;
  private readonly host: WindowHost;
  private readonly preview: Preview;
  private readonly usesClock: boolean;
  private readonly clockAlarms = new TimerQueue<Alarm>();
  private readonly watermarkAlarms = new TimerQueue<Alarm>();

  constructor(trigger: Trigger, host: WindowHost) {
    this.trigger = trigger;
    this.host = host;
    this.preview = new Preview(host.columns);
    this.asks = trigger.early?.when !== undefined || trigger.late.when !== undefined;
    this.usesClock = goesByClock(trigger.early) || goesByClock(trigger.late);
    this.onlyEndFires = trigger.early === undefined && !this.usesClock && !this.asks;
  }

  hasExpired(end: number): boolean {
    return end <= this.host.time.expired;
  }

  /** The next watermark that matters to a window with this end. */
  deadlineOf(end: number): number {
    return end > this.host.time.watermark || this.hasExpired(end) ? end : end + this.trigger.lateness;
  }

  open(keyId: KeyId, span: Span): OpenWindow {
    const window = new OpenWindow(keyId, span);
    if (span.end <= this.host.time.watermark) window.flags = PAST_END;
    return window;
  }

  /** Evaluates `when` for the window, ending at `end`, that the event would make of `windows`. Gives flags for `add`. */
  ask(windows: readonly OpenWindow[], end: number, event: FlowEvent, inputs: Inputs): number {
    const { early, late, onTime } = this.trigger;
    const isEarly = end > this.host.time.watermark;
    try {
      return this.preview.ask(windows, event, inputs, () => {
        const earlyHolds = isEarly && early?.when?.evaluate(event) === true;
        // With no on-time pane, an early event is still unreported when `late` takes over.
        const lateHolds = (!isEarly || onTime === 'Never') && late.when?.evaluate(event) === true;
        return (earlyHolds ? EARLY_WHEN : 0) | (lateHolds ? LATE_WHEN : 0);
      });
    } catch (error) {
      throw blame(error, this.host.step, 'trigger.when');
    }
  }

  add(window: OpenWindow, event: FlowEvent, inputs: Inputs, answer: number): void {
    this.host.columns.add(window.states, inputs, event);
    window.flags = (window.flags & ~(EARLY_WHEN | LATE_WHEN)) | answer;
    this.count(window, 1);
  }

  addPartial(window: OpenWindow, partial: PartialResult): void {
    window.mergePartial(partial);
    this.count(window, partial.count);
  }

  /** Merges a session into another, and closes it. */
  absorb(into: OpenWindow, from: OpenWindow): void {
    into.merge(from.states);
    into.unreported += from.unreported;
    into.flags |= from.flags & EVENT_TIME_CAME;
    const since = from.extras?.waitingSince ?? null;
    if (since !== null) into.extend().waitingSince = Math.min(since, into.extend().waitingSince ?? since);
    for (const pane of from.takeRetractable()) (into.extend().retractable ??= []).push(pane);
    this.close(from);
  }

  /** A session's bounds have changed, which makes it a new window. */
  restart(window: OpenWindow): void {
    if (window.extras !== undefined) window.extras.paneIndex = 0;
    if (window.span.end > this.host.time.watermark) window.flags &= ~PAST_END;
  }

  collectAlarms(into: OpenWindow[]): void {
    const { watermark, clock } = this.host.time;
    while (this.clockAlarms.isDue(clock)) into.push(this.clockAlarms.pop().window);
    while (this.watermarkAlarms.isDue(watermark)) into.push(this.watermarkAlarms.pop().window);
  }

  nextAlarm(): StageTime {
    return { watermark: this.watermarkAlarms.next, clock: this.clockAlarms.next, settled: Infinity };
  }

  /** Applies a move of time to a window. A second visit in the same move changes nothing. */
  visit(window: OpenWindow, budget: Budget): void {
    if (window.closed) return;
    const { time, journal } = this.host;
    const { onTime } = this.trigger;
    const crossed = (window.flags & PAST_END) === 0 && window.span.end <= time.watermark;
    const expired = this.hasExpired(window.span.end);
    if (crossed) {
      window.flags |= PAST_END;
      journal.touch(window);
    }
    const hasNews = window.unreported > 0;
    const firesOnTime = crossed && (onTime === 'Always' || (onTime === 'IfNew' && hasNews));
    if (firesOnTime || (expired && hasNews)) this.fire(window, crossed ? 'onTime' : 'late', expired);
    if (expired) this.close(window);
    else if (window.unreported > 0) this.keepWaiting(window);
    // Only a change counts, so a move that a restore takes up again does not pay twice.
    if (crossed || expired || (hasNews && window.unreported === 0)) budget.left--;
  }

  finishRestore(window: OpenWindow): void {
    window.claimParts();
    if (this.trigger.accumulation !== 'Retracting') window.takeRetractable();
    if (window.unreported === 0) return;
    // The trigger may have gained its `delay` since the window was stored.
    if (this.usesClock) window.extend().waitingSince ??= this.host.time.clock;
    this.arm(window);
  }

  private count(window: OpenWindow, events: number): void {
    if (this.usesClock && window.unreported === 0) window.extend().waitingSince = this.host.time.clock;
    window.unreported += events;
    this.host.journal.touch(window);
    if (this.firingOf(window) !== undefined) this.check(window);
  }

  private keepWaiting(window: OpenWindow): void {
    const { time } = this.host;
    if (this.noteEventTime(window) || time.clock > time.doneClock) this.check(window);
    else this.arm(window);
  }

  private firingOf({ flags }: OpenWindow): Firing | undefined {
    return (flags & PAST_END) === 0 ? this.trigger.early : this.trigger.late;
  }

  private check(window: OpenWindow): void {
    const firing = this.firingOf(window);
    if (firing === undefined || firingTime(firing, window) > this.host.time.clock) this.arm(window);
    else this.fire(window, (window.flags & PAST_END) === 0 ? 'early' : 'late', false);
  }

  /** Whether this move of the watermark passed a multiple of `early.eventTime`. */
  private noteEventTime(window: OpenWindow): boolean {
    const { time, journal } = this.host;
    const period = this.firingOf(window)?.eventTime;
    if (period === undefined || nextMultiple(window.span, period, time.doneWatermark) > time.watermark) return false;
    window.flags |= EVENT_TIME_CAME;
    journal.touch(window);
    return true;
  }

  private arm(window: OpenWindow): void {
    const firing = this.firingOf(window);
    if (firing === undefined) return;
    const { time } = this.host;
    // A trigger that is met already, but was not up for a check, waits for the next move of the clock.
    const clock = Math.max(firingTime(firing, window), time.doneClock + 1);
    if (clock < Infinity) this.clockAlarms.noLaterThan((window.extend().clockAlarm ??= alarmOf(window)), clock);
    if (firing.eventTime === undefined || (window.flags & EVENT_TIME_CAME) !== 0) return;
    const watermark = nextMultiple(window.span, firing.eventTime, time.watermark);
    this.watermarkAlarms.noLaterThan((window.extend().watermarkAlarm ??= alarmOf(window)), watermark);
  }

  private disarm({ extras }: OpenWindow): void {
    if (extras === undefined) return;
    extras.waitingSince = null;
    if (extras.clockAlarm !== undefined) this.clockAlarms.cancel(extras.clockAlarm);
    if (extras.watermarkAlarm !== undefined) this.watermarkAlarms.cancel(extras.watermarkAlarm);
  }

  private fire(window: OpenWindow, timing: Timing, final: boolean): void {
    const { columns, reporter, journal } = this.host;
    const { accumulation } = this.trigger;
    const { keyId, start, end } = window;
    if (accumulation === 'Retracting') this.retract(window);
    const index = window.extras?.paneIndex ?? 0;
    const result = columns.result(window.states);
    const time = window.span.resultTime;
    const pane = { keyId, start, end, time, index, timing, final, closedBy: undefined, retraction: false, result };
    const emitted = reporter.report(pane);
    window.unreported = 0;
    window.flags &= PAST_END;
    if (final) return;
    this.disarm(window);
    journal.touch(window);
    if (accumulation === 'Discarding') window.empty();
    if (!emitted) return;
    const extras = window.extend();
    extras.paneIndex++;
    if (accumulation === 'Retracting') extras.retractable = [{ start, end, index, timing, result, part: undefined }];
  }

  private retract(window: OpenWindow): void {
    const { keyId, span } = window;
    const replaced = window.takeRetractable().sort((a, b) => (a.end ?? 0) - (b.end ?? 0));
    for (const { start, end, index, timing, result } of replaced) {
      // It takes the time of the pane that replaces it, since its own may be behind the next step's watermark.
      const time = span.resultTime;
      const pane = {
        keyId,
        start,
        end,
        time,
        index,
        timing,
        final: false,
        closedBy: undefined,
        retraction: true,
        result,
      };
      this.host.reporter.report(pane);
    }
  }

  private close(window: OpenWindow): void {
    this.disarm(window);
    window.close();
  }
}

function alarmOf(window: OpenWindow): Alarm {
  return { timerIndex: -1, window };
}
