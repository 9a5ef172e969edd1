import type { PartialResult } from '../shuffle/partial.ts';
import type { Inputs } from '../state/columns.ts';
import type { StoredEntry } from '../state/entry-codec.ts';
import type { FlowEvent } from '../steps/event.ts';
import type { KeyId } from '../steps/key.ts';
import type { Grid } from './grid.ts';
import { OpenWindow, Span } from './open-window.ts';
import { forget } from './preview.ts';
import { TimedWindows } from './timed.ts';
import type { Trigger } from './trigger.ts';
import { late, type WindowHost } from './windows.ts';

/** The windows of all keys that have these bounds. They share one timer. */
class Bucket extends Span {
  readonly windows = new Map<KeyId, OpenWindow>();

  collect(into: OpenWindow[]): void {
    for (const window of this.windows.values()) into.push(window);
  }
}

/** Where the events of one slice go. */
interface Route {
  readonly start: number;
  readonly end: number;
  readonly buckets: readonly Bucket[];
}

const NO_ROUTE: Route = { start: NaN, end: NaN, buckets: [] };

/** Tumbling, calendar and sliding windows. */
export class FixedWindows extends TimedWindows<Bucket> {
  private readonly grid: Grid;
  private readonly buckets = new Map<number, Bucket>();
  /** Most events fall in the slice of the last, or straddle one bound. */
  private route = NO_ROUTE;
  private routeBefore = NO_ROUTE;

  constructor(grid: Grid, trigger: Trigger, host: WindowHost) {
    super(trigger, host);
    this.grid = grid;
  }

  add(event: FlowEvent, inputs: Inputs): void {
    const buckets = this.bucketsAt(event.eventTime);
    const answers = this.panes.asks ? this.ask(buckets, event, inputs) : undefined;
    for (let i = 0; i < buckets.length; i++) {
      this.panes.add(this.windowIn(buckets[i]!, event.keyId), event, inputs, answers === undefined ? 0 : answers[i]!);
    }
  }

  addPartial(partial: PartialResult): void {
    for (const bucket of this.bucketsAt(partial.start)) {
      this.panes.addPartial(this.windowIn(bucket, partial.keyId), partial);
    }
  }

  protected insert(stored: StoredEntry): OpenWindow {
    const bucket = this.bucketOf(stored.start!, stored.end!);
    const window = OpenWindow.restore(stored, bucket);
    bucket.windows.set(window.keyId, window);
    return window;
  }

  protected release(bucket: Bucket): void {
    this.buckets.delete(bucket.start);
    // A closed window may wait to be stored, and must not keep all the others alive.
    bucket.windows.clear();
    this.route = this.routeBefore = NO_ROUTE;
  }

  private bucketsAt(time: number): readonly Bucket[] {
    const { route, routeBefore } = this;
    if (time >= route.start && time < route.end) return route.buckets;
    this.route = time >= routeBefore.start && time < routeBefore.end ? routeBefore : this.routeOf(time);
    this.routeBefore = route;
    return this.route.buckets;
  }

  private routeOf(time: number): Route {
    const slice = this.grid.sliceOf(time);
    const windows = this.grid.windowsOf(slice);
    const live = windows.filter(({ end }) => !this.panes.hasExpired(end));
    if (live.length === 0 && windows.length > 0) throw late(time, this.host.time);
    return { start: slice.start, end: slice.end, buckets: live.map(({ start, end }) => this.bucketOf(start, end)) };
  }

  private bucketOf(start: number, end: number): Bucket {
    let bucket = this.buckets.get(start);
    if (bucket === undefined) {
      bucket = new Bucket(this.host, start, end);
      this.buckets.set(start, bucket);
      this.watch(bucket);
    }
    return bucket;
  }

  private windowIn(bucket: Bucket, keyId: KeyId): OpenWindow {
    let window = bucket.windows.get(keyId);
    if (window === undefined) {
      window = this.panes.open(keyId, bucket);
      bucket.windows.set(keyId, window);
    }
    return window;
  }

  /** Every window is asked before any takes the event, since one refusal must leave them all as they were. */
  private ask(buckets: readonly Bucket[], event: FlowEvent, inputs: Inputs): number[] {
    const windows = buckets.map((bucket) => bucket.windows.get(event.keyId));
    try {
      return windows.map((window, i) => this.panes.ask(window ? [window] : [], buckets[i]!.end, event, inputs));
    } catch (error) {
      for (const window of windows) if (window !== undefined) forget(window);
      throw error;
    }
  }
}
