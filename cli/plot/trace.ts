import type { ObservedEvent, ObservedPane, Observer } from '../../engine/observer.ts';
import { printText } from '../../engine/values/json.ts';
import { Decimal, isMap, type Value } from '../../engine/values/value.ts';
import { Sample } from './sample.ts';

const MAX_LABEL = 22;

export type PaneKind = ObservedPane['timing'] | 'retraction';

/** When something happened, by both measures of processing time. */
export interface Moment {
  /** NaN before the clock was first set. */
  readonly clock: number;
  /** How many events had arrived. What the watermark or the clock caused lies between two of them. */
  readonly arrival: number;
}

export interface Point extends Moment {
  readonly time: number;
}

export interface EventMark extends Point {
  readonly label: string;
}

export interface PaneMark extends Moment {
  readonly start: number | null;
  readonly end: number | null;
  readonly key: string;
  readonly label: string;
}

/** What one step did in a run, in bounded memory. */
export class Trace implements Observer {
  readonly step: string;
  readonly key: string | undefined;
  readonly events = new Sample<EventMark>(4000);
  readonly lateEvents = new Sample<EventMark>(400);
  readonly watermarks = new Sample<Point>(2000);
  readonly panes: Readonly<Record<PaneKind, Sample<PaneMark>>> = {
    early: new Sample(1000),
    onTime: new Sample(1000),
    late: new Sample(1000),
    retraction: new Sample(1000),
  };
  lastWatermark: Point | null = null;
  private clock = NaN;
  private lastArrival = 0;

  /** With a `key`, as text, the other keys are left out. */
  constructor(step: string, key?: string) {
    this.step = step;
    this.key = key;
  }

  /** Like `setWatermark`, call it before the run is told, so that the panes that follow get their place. */
  setClock(clock: number): void {
    if (clock <= this.clock) return;
    this.clock = clock;
    this.leaveEvent();
  }

  setWatermark(time: number): void {
    if (time <= (this.lastWatermark?.time ?? -Infinity)) return;
    this.leaveEvent();
    const point = { time, clock: this.clock, arrival: this.lastArrival };
    this.lastWatermark = point;
    this.watermarks.offer(() => point);
  }

  arrival(step: string, key: Value): void {
    if (this.concerns({ step, key })) this.lastArrival = Math.floor(this.lastArrival) + 1;
  }

  event(event: ObservedEvent): void {
    if (!this.concerns(event)) return;
    (event.late ? this.lateEvents : this.events).offer(() => ({
      time: event.time,
      clock: this.clock,
      arrival: this.lastArrival,
      label: typeof event.input === 'number' || event.input instanceof Decimal ? event.input.toString() : '',
    }));
  }

  pane(pane: ObservedPane): void {
    if (!this.concerns(pane)) return;
    this.panes[pane.retraction ? 'retraction' : pane.timing].offer(() => ({
      start: pane.start,
      end: pane.end,
      clock: this.clock,
      arrival: this.lastArrival,
      key: shorten(pane.key),
      label: shorten(isMap(pane.result) ? (Object.values(pane.result)[0] ?? null) : pane.result),
    }));
  }

  private concerns({ step, key }: Pick<ObservedEvent, 'step' | 'key'>): boolean {
    return step === this.step && (this.key === undefined || printText(key) === this.key);
  }

  /** Each further move goes half of the remaining way to the next event. */
  private leaveEvent(): void {
    const last = Math.floor(this.lastArrival);
    this.lastArrival = Math.min(last + 0.9, (this.lastArrival + last + 1) / 2);
  }
}

function shorten(value: Value): string {
  const text = printText(typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(6)) : value);
  return text.length > MAX_LABEL ? `${text.slice(0, MAX_LABEL - 1)}…` : text;
}
