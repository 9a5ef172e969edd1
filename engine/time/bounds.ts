import { DAY } from './civil.ts';
import { TimeZone } from './zone.ts';

/** The span [start, end), in epoch milliseconds. */
export interface Bounds {
  readonly start: number;
  readonly end: number;
}

/** Gives the window that holds a time. The windows tile all time, with no gap and no overlap. */
export type BoundsOf = (time: number) => Bounds;

export type CalendarUnit = 'Week' | 'Month' | 'Quarter' | 'Year';

const FIRST_MONDAY = 4 * DAY;
const MONTHS_IN = { Month: 1, Quarter: 3, Year: 12 };

/** Windows of `size`, aligned to the epoch plus `offset`, or to the wall clock of `timeZone` plus `offset`. */
export function tumblingBounds(size: number, offset: number, timeZone?: string): BoundsOf {
  return inZone((time) => {
    const past = (time - offset) % size;
    const start = time - (past < 0 ? past + size : past);
    return { start, end: start + size };
  }, timeZone);
}

/** Weeks from Monday, months, quarters or years, in `timeZone` or else UTC. */
export function calendarBounds(unit: CalendarUnit, timeZone?: string): BoundsOf {
  if (unit === 'Week') return tumblingBounds(7 * DAY, FIRST_MONDAY, timeZone);
  const months = MONTHS_IN[unit];
  return inZone((time) => {
    const date = new Date(time);
    const first = date.getUTCMonth() - (date.getUTCMonth() % months);
    date.setUTCHours(0, 0, 0, 0);
    return { start: date.setUTCMonth(first, 1), end: date.setUTCMonth(first + months, 1) };
  }, timeZone);
}

/**
 * A window starts when the wall clock first reaches its start. That mapping never goes back, so windows tile:
 * a repeated hour lengthens the window that was open, and a window that the clock skips is empty.
 */
function inZone(onWallClock: BoundsOf, timeZone: string | undefined): BoundsOf {
  if (timeZone === undefined || timeZone === 'UTC') return rememberLast(onWallClock);
  const zone = new TimeZone(timeZone);
  return rememberLast((time) => {
    const wall = onWallClock(zone.highestWallTime(time));
    return { start: zone.firstReaches(wall.start), end: zone.firstReaches(wall.end) };
  });
}

/** Events mostly come in order, or straddle one boundary, so nearly every call is answered without allocating. */
function rememberLast(boundsOf: BoundsOf): BoundsOf {
  let last: Bounds = { start: 0, end: 0 };
  let before = last;
  return (time) => {
    if (time >= last.start && time < last.end) return last;
    if (time >= before.start && time < before.end) return before;
    before = last;
    last = boundsOf(time);
    return last;
  };
}
