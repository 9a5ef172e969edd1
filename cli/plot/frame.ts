import { countTicks, rangeOf, Scale, timeTicks, usualRange } from './axis.ts';
import { element, text, type Box } from './svg.ts';
import type { Moment, Trace } from './trace.ts';

export const WIDTH = 860;
export const HEIGHT = 580;
export const AREA: Box = { left: 92, right: WIDTH - 28, top: 88, bottom: HEIGHT - 52 };

export const INK = '#24292f';
export const FAINT_INK = '#59636e';
/** A first clock this far from 0 is a date. What came before it is drawn there, and not in 1970. */
const DATED_CLOCK = 1e11;

/** The plot's two axes: event time across, and processing time up. */
export class Frame {
  readonly eventTime: Scale;
  private readonly processing: Scale;
  /** Where the clock started, or null if it never moved, so that the order of arrival stands in for it. */
  private readonly firstClock: number | null;

  constructor(trace: Trace) {
    const events = [...trace.events.items, ...trace.lateEvents.items];
    const panes = Object.values(trace.panes).flatMap((sample) => sample.items);
    const [low, high] = usualRange(events.map(({ time }) => time));
    const bounds = panes.flatMap(({ start, end }) =>
      start !== null && end !== null && end >= low && start <= high ? [start, end] : [],
    );
    const [from, to] = rangeOf([low, high, ...bounds]);
    const nearWatermarks = trace.watermarks.items
      .map(({ time }) => time)
      .filter((time) => time >= from && time <= to + (to - from) / 4);
    this.eventTime = new Scale(rangeOf([from, to, ...nearWatermarks]), AREA.left, AREA.right);

    const moments: Moment[] = [...events, ...panes];
    const [firstSet, lastSet] = rangeOf(moments.map(({ clock }) => clock));
    const firstClock = firstSet < DATED_CLOCK && moments.some(({ clock }) => Number.isNaN(clock)) ? 0 : firstSet;
    this.firstClock = lastSet > firstClock ? firstClock : null;
    this.processing = new Scale(rangeOf(moments.map((moment) => this.valueOf(moment))), AREA.bottom, AREA.top);
  }

  x(time: number): number {
    return this.eventTime.pixel(time);
  }

  y(moment: Moment): number {
    return this.processing.pixel(this.valueOf(moment));
  }

  draw(): string[] {
    const { left, right, top, bottom } = AREA;
    const across = timeTicks(this.eventTime);
    const up =
      this.firstClock === null
        ? { ticks: countTicks(this.processing), note: 'events so far' }
        : timeTicks(this.processing);
    const columns = across.ticks.map(({ at, label }) => ({ label, x: this.x(at) }));
    const rows = up.ticks.map(({ at, label }) => ({ label, y: this.processing.pixel(at) }));
    return [
      element('g', { stroke: '#eceff2' }, [
        ...columns.map(({ x }) => element('line', { x1: x, x2: x, y1: top, y2: bottom })),
        ...rows.map(({ y }) => element('line', { x1: left, x2: right, y1: y, y2: y })),
      ]),
      element('path', { d: `M${left} ${top}V${bottom}H${right}`, fill: 'none', stroke: FAINT_INK }),
      element('g', { fill: FAINT_INK, 'font-size': 11 }, [
        ...columns.map(({ x, label }) => text(label, x, bottom + 17, { 'text-anchor': 'middle' })),
        ...rows.map(({ y, label }) => text(label, left - 6, y + 4, { 'text-anchor': 'end' })),
      ]),
      text(`Event time (${across.note})`, (left + right) / 2, HEIGHT - 12, { 'text-anchor': 'middle' }),
      text(`Processing time (${up.note})`, -(top + bottom) / 2, 16, {
        'text-anchor': 'middle',
        transform: 'rotate(-90)',
      }),
    ];
  }

  private valueOf({ clock, arrival }: Moment): number {
    if (this.firstClock === null) return arrival;
    return Number.isNaN(clock) ? this.firstClock : clock;
  }
}
