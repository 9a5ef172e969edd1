import { ANY_FIELD, readsAnyOf, type Unknown } from '../aggregates/unknown.ts';
import type { Chain } from '../events/chain.ts';
import { FlowEvent } from '../events/event.ts';
import { NO_SOURCE } from '../events/origin.ts';
import type { ProcessorHost } from '../processors/processor.ts';
import { blame } from '../refusal.ts';
import { type KeyId, textOfKey, valueOfKey } from '../values/key-id.ts';
import { Timestamp, type Value } from '../values/value.ts';
import { ReportedPanes } from './reported-panes.ts';
import type { Timing, Window } from './window.ts';

export type ClosedBy = 'count' | 'condition' | 'timeout' | 'end';

export interface Pane {
  readonly keyId: KeyId;
  /** Both are null for a global window. */
  readonly start: number | null;
  readonly end: number | null;
  /** The event time that the next step sees. */
  readonly time: number;
  readonly index: number;
  readonly timing: Timing;
  readonly final: boolean;
  readonly closedBy: ClosedBy | undefined;
  readonly retraction: boolean;
  readonly result: Value;
  /** The aggregates that are null because they were added after the window opened. */
  readonly unknown: Unknown;
}

/** Takes a step's panes through `having` and `output`, and hands them on as events. */
export class PaneEmitter {
  private readonly host: ProcessorHost;
  private readonly event: FlowEvent;
  private readonly reported: ReportedPanes | undefined;
  /** Windows of many keys fire together, and share their bounds and their pane. */
  private bounds = { start: new Timestamp(NaN), end: new Timestamp(NaN) };
  private pane = { index: -1, timing: '', final: false };

  constructor(host: ProcessorHost) {
    this.host = host;
    this.event = new FlowEvent(host.createOrigin());
    this.reported = host.step.replacesPanes ? new ReportedPanes(host) : undefined;
    if (host.step.replacesPanes) this.event.origin.source = NO_SOURCE;
  }

  /** The time of the earliest pane that the watermark may have passed, and that may still be replaced. */
  get earliestReplaceable(): number {
    return this.reported?.earliestReplaceable ?? Infinity;
  }

  /** False if `having` held the pane back, or it was dead-lettered in this step. */
  emit(pane: Pane): boolean {
    const { event, reported } = this;
    const { next, deadLetters } = this.host;
    const passes = this.prepare(pane);
    if (reported !== undefined && !pane.retraction) {
      // A pane that is held back still replaces the last, which leaves with nothing in its place.
      const replaced = reported.take(pane, pane.time, event.origin);
      if (passes) reported.keep(pane, event);
      next.runUpdate(passes ? [...replaced, event] : replaced);
    } else if (passes) {
      try {
        next.run(event);
      } catch (error) {
        deadLetters.refuse(error, event.origin);
      }
    }
    return passes;
  }

  /** Gives a pane to new readers alone. With `keep`, the window's next pane takes it back from them. */
  repeat(pane: Pane, readers: Chain, keep: boolean): void {
    if (!this.prepare(pane)) return;
    if (keep) this.reported?.keep(pane, this.event);
    readers.runUpdate([this.event]);
  }

  /** The window has expired. Its last pane stands, unless it is a global window that has outlived `expireAfter`. */
  forget({ keyId, bounded, start, end }: Window): void {
    const { reported, host } = this;
    if (reported === undefined) return;
    const { origin } = this.event;
    const place = bounded ? { keyId, start, end } : { keyId, start: null, end: null };
    // The removal must not come before the last pane, which has the watermark's time.
    const [removal] = reported.take(place, Math.max(end, host.time.finiteWatermark), origin);
    if (removal === undefined || bounded || end > host.time.finiteWatermark) return;
    origin.moveTo(null, removal.event);
    host.next.runUpdate([removal]);
  }

  /** Makes the pane into `event`, unless it goes no further. */
  private prepare(pane: Pane): boolean {
    const { event } = this;
    const { step, time, deadLetters, observer } = this.host;
    if (pane.start !== null && time.leavesOut(pane.start)) return false;
    this.enter(pane);
    try {
      if (!this.passes(pane)) return false;
      this.applyOutput();
    } catch (error) {
      deadLetters.refuse(error, event.origin);
      return false;
    }
    observer?.pane?.({ ...pane, step: step.name, key: event.key });
    event.partition = time.paneRank ?? 0;
    event.offset = time.results++;
    return true;
  }

  private enter({ keyId, start, end, time, index, timing, final, closedBy, retraction, result, unknown }: Pane): void {
    const { event } = this;
    const key = valueOfKey(keyId);
    const window = start === null || end === null ? null : this.boundsOf(start, end);
    const pane: Value = closedBy === undefined ? this.paneOf(index, timing, final) : { index, timing, final, closedBy };
    event.event = window === null ? { key, pane, retraction, result } : { key, window, pane, retraction, result };
    event.origin.moveTo(null, event.event);
    event.eventTime = time;
    event.keyId = keyId;
    event.window = window;
    event.pane = pane;
    event.retraction = retraction;
    event.result = result;
    event.unknown = unknown;
    // A result has no place in a topic. Its key and serial number break ties, the same however tasks share the keys.
    if (this.host.step.feedsState) event.topic = textOfKey(keyId);
  }

  private boundsOf(start: number, end: number): Value {
    if (start !== this.bounds.start.millis || end !== this.bounds.end.millis) {
      this.bounds = { start: new Timestamp(start), end: new Timestamp(end) };
    }
    return this.bounds;
  }

  private paneOf(index: number, timing: string, final: boolean): Value {
    const { pane } = this;
    if (index !== pane.index || timing !== pane.timing || final !== pane.final) this.pane = { index, timing, final };
    return this.pane;
  }

  private passes({ retraction }: Pane): boolean {
    const { having, name } = this.host.step;
    // What was emitted must be retracted, even if `having` has been edited since.
    if (having === undefined || (retraction && !having.reads.variables.has('retraction'))) return true;
    try {
      return having.evaluate(this.event);
    } catch (error) {
      throw blame(error, name, 'having');
    }
  }

  private applyOutput(): void {
    const { event } = this;
    const { output, name } = this.host.step;
    if (output === undefined) return;
    try {
      event.event = event.origin.value = output.evaluate(event);
    } catch (error) {
      throw blame(error, name, 'output');
    }
    event.unknown &&= readsAnyOf(output.reads.result, event.unknown) ? ANY_FIELD : undefined;
  }
}
