import type { StageTime } from '../stage.ts';
import type { Inputs } from '../state/columns.ts';
import type { StoredEntry } from '../state/entry-codec.ts';
import type { Budget } from '../steps/context.ts';
import type { FlowEvent } from '../steps/event.ts';
import type { OpenWindow, Span } from './open-window.ts';
import { Panes } from './panes.ts';
import { TimerQueue } from './timers.ts';
import type { Trigger } from './trigger.ts';
import type { WindowHost, Windows } from './windows.ts';

/** Windows that go by event time. A subclass says which windows an event belongs to, and `Panes` when they fire. */
export abstract class TimedWindows<S extends Span> implements Windows {
  protected readonly host: WindowHost;
  protected readonly panes: Panes;
  protected readonly timers = new TimerQueue<S>();
  /** What the current move has yet to visit, last first. */
  private readonly due: OpenWindow[] = [];
  private restored: OpenWindow[] = [];

  constructor(trigger: Trigger, host: WindowHost) {
    this.host = host;
    this.panes = new Panes(trigger, host);
  }

  abstract add(event: FlowEvent, inputs: Inputs): void;
  /** Puts a stored window where `add` will find it. */
  protected abstract insert(stored: StoredEntry): OpenWindow;
  /** Forgets a span whose windows have expired. */
  protected abstract release(span: S): void;

  beginMove(): void {
    const { due, timers, panes } = this;
    while (timers.isDue(this.host.time.watermark)) {
      const span = timers.pop();
      if (span.end <= this.host.time.watermark) span.collect(due);
      if (panes.hasExpired(span.end)) this.release(span);
      else this.watch(span);
    }
    panes.collectAlarms(due);
    if (due.length > 1) due.sort(byEnd).reverse();
  }

  continueMove(budget: Budget): boolean {
    const { due } = this;
    while (due.length > 0 && budget.left > 0) this.panes.visit(due.pop()!, budget);
    return due.length === 0;
  }

  nextDeadline(): StageTime {
    const alarm = this.panes.nextAlarm();
    return { ...alarm, watermark: Math.min(alarm.watermark, this.timers.next) };
  }

  restore(stored: StoredEntry): OpenWindow {
    const window = this.insert(stored);
    this.restored.push(window);
    return window;
  }

  finishRestore(): void {
    for (const window of this.restored) {
      const span = window.span as S;
      this.timers.set(span, this.panes.deadlineOf(span.end));
      this.panes.finishRestore(window);
    }
    this.restored = [];
  }

  /** Call it when a span is made or its end changes. */
  protected watch(span: S): void {
    this.timers.noLaterThan(span, this.panes.deadlineOf(span.end));
  }
}

function byEnd(a: OpenWindow, b: OpenWindow): number {
  return a.span.end < b.span.end ? -1 : a.span.end > b.span.end ? 1 : 0;
}
