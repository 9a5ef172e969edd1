import type { Expression } from '../expressions/compile.ts';
import type { OpenWindow, Span } from './open-window.ts';

/** The bits of `OpenWindow.flags`. They are stored. */
export const PAST_END = 1;
export const EARLY_WHEN = 2;
export const LATE_WHEN = 4;
export const EVENT_TIME_CAME = 8;

export interface Trigger {
  readonly early: Firing | undefined;
  readonly onTime: 'Always' | 'IfNew' | 'Never';
  readonly late: Firing;
  readonly lateness: number;
  readonly accumulation: 'Accumulating' | 'Discarding' | 'Retracting';
}

/** `early` or `late`, with its durations in milliseconds. */
export interface Firing {
  readonly count: number | undefined;
  readonly delay: number | undefined;
  readonly every: number | undefined;
  readonly eventTime: number | undefined;
  readonly when: Expression<boolean> | undefined;
  readonly all: boolean;
}

export function goesByClock(firing: Firing | undefined): boolean {
  return firing?.delay !== undefined || firing?.every !== undefined;
}

/** The clock at which a window with unreported events fires: -Infinity for now, Infinity if the clock is not enough. */
export function firingTime(firing: Firing, window: OpenWindow): number {
  const { count, delay, every, eventTime, when, all } = firing;
  const { flags, unreported } = window;
  const since = window.extras?.waitingSince ?? Infinity;
  const combine = all ? Math.max : Math.min;
  let time = all ? -Infinity : Infinity;
  if (count !== undefined) time = combine(time, nowIf(unreported >= count));
  if (when !== undefined) time = combine(time, nowIf((flags & (flags & PAST_END ? LATE_WHEN : EARLY_WHEN)) !== 0));
  if (eventTime !== undefined) time = combine(time, nowIf((flags & EVENT_TIME_CAME) !== 0));
  if (delay !== undefined) time = combine(time, since + delay);
  if (every !== undefined) time = combine(time, (Math.floor(since / every) + 1) * every);
  return time;
}

function nowIf(holds: boolean): number {
  return holds ? -Infinity : Infinity;
}

/** The first multiple of `period` from the span's start that is past the watermark. A global one counts from the epoch. */
export function nextMultiple(span: Span, period: number, watermark: number): number {
  const origin = span.bounded ? span.start : 0;
  return origin + (Math.floor((Math.max(watermark, span.start) - origin) / period) + 1) * period;
}
