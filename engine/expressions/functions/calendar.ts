import { DAY } from '../../time/civil.ts';
import { isTimeZone, TimeZone } from '../../time/zone.ts';
import { Duration, Timestamp, type Value } from '../../values/value.ts';
import { excerpt, refuse } from '../errors.ts';
import { remember, wrongArgument, type Builtin, type Builtins } from './builtin.ts';

/** From a time to what the zone's clocks show then. */
function wallClock(zone: string): (millis: number) => number {
  const [, sign, hours, minutes] = /^([+-]?)(\d\d?):(\d\d)$/.exec(zone) ?? [];
  if (hours !== undefined) {
    const offset = (sign === '-' ? -60_000 : 60_000) * (60 * Number(hours) + Number(minutes));
    return (millis) => millis + offset;
  }
  if (!isTimeZone(zone)) refuse(`${excerpt(zone)} is not a time zone such as "Europe/Paris" or "+05:30"`);
  const timeZone = new TimeZone(zone);
  return (millis) => millis + timeZone.offsetAt(millis);
}

function accessor(name: string, ofDate: (date: Date) => number, ofDuration?: (nanos: bigint) => bigint): Builtin {
  return {
    style: 'method',
    parameters: ['any', 'string'],
    optional: 1,
    bind: ([, constant]) => {
      const clockOf = remember(wallClock);
      if (typeof constant === 'string') clockOf(constant);
      return (meter, time: Value, zone?: string) => {
        if (time instanceof Duration && ofDuration && zone === undefined) return Number(ofDuration(time.toNanos()));
        if (!(time instanceof Timestamp)) wrongArgument(name, 'timestamp', time);
        if (zone === undefined) return ofDate(new Date(time.millis));
        meter.charge(constant === undefined ? 2000 : 100);
        return ofDate(new Date(clockOf(zone)(time.millis)));
      };
    },
  };
}

function dayOfYear(date: Date): number {
  return (date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY;
}

const PARTS: readonly Parameters<typeof accessor>[] = [
  ['getFullYear', (date) => date.getUTCFullYear()],
  ['getMonth', (date) => date.getUTCMonth()],
  ['getDate', (date) => date.getUTCDate()],
  ['getDayOfMonth', (date) => date.getUTCDate() - 1],
  ['getDayOfWeek', (date) => date.getUTCDay()],
  ['getDayOfYear', dayOfYear],
  ['getHours', (date) => date.getUTCHours(), (nanos) => nanos / 3_600_000_000_000n],
  ['getMinutes', (date) => date.getUTCMinutes(), (nanos) => nanos / 60_000_000_000n],
  ['getSeconds', (date) => date.getUTCSeconds(), (nanos) => nanos / 1_000_000_000n],
  ['getMilliseconds', (date) => date.getUTCMilliseconds(), (nanos) => (nanos / 1_000_000n) % 1000n],
];

export const CALENDAR: Builtins = Object.fromEntries(PARTS.map((part) => [part[0], accessor(...part)]));
