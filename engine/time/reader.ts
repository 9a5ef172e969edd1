import { Refusal } from '../refusal.ts';
import { quote } from '../values/json.ts';
import { Decimal, describeKind, isList, Timestamp, type Value, type ValueList } from '../values/value.ts';
import { whyNotEpoch, whyNotIso, whyNotPattern } from './advice.ts';
import { EARLIEST_TIME, LATEST_TIME } from './civil.ts';
import {
  arePlausibleMillis,
  bigintToMillis,
  hasLostDigits,
  isNumberText,
  numberToMillis,
  plausibleUnit,
} from './epoch.ts';
import { shortInteger, textToMillis, type EpochUnit } from './epoch.ts';
import { parseIsoTime } from './iso.ts';
import { wallTimeOfParts } from './parts.ts';
import { TimePattern } from './pattern.ts';
import { fromWallTime, TimeZone } from './zone.ts';

export type TimeFormat = 'Auto' | 'Rfc3339' | EpochUnit;

export interface TimeReaderOptions {
  readonly format?: TimeFormat | undefined;
  /** strftime directives. It takes the place of `format`. */
  readonly pattern?: string | undefined;
  /** For times written with no zone. */
  readonly timeZone?: string | undefined;
}

/** Gives whole epoch milliseconds, or throws a `BadTime` refusal. */
export type TimeReader = (value: Value) => number;

export const MAX_TIME_LENGTH = 100;

/** Throws a RangeError for a zone that fails `isTimeZone`, or a pattern that has a `patternProblem`. */
export function compileTimeReader({ format = 'Auto', pattern, timeZone }: TimeReaderOptions): TimeReader {
  const zone = timeZone === undefined || timeZone === 'UTC' ? undefined : new TimeZone(timeZone);
  const readText = rememberLast(pattern === undefined ? textReader(format, zone) : patternReader(pattern, zone));

  const read = (value: Value): number => {
    if (typeof value === 'string') return readText(value);
    if (typeof value === 'number' && pattern === undefined) return numberToMillis(value, unitOf(value, format));
    if (typeof value === 'bigint' && pattern === undefined) return bigintToMillis(value, unitOf(value, format));
    if (value instanceof Timestamp) return value.millis;
    if (typeof value === 'number' || typeof value === 'bigint' || value instanceof Decimal) {
      return readText(value.toString());
    }
    if (isList(value) && pattern === undefined) return readParts(value, format, zone);
    if (value === null) throw badTime('the time is missing or null: check source.time.from');
    throw badTime(`the time is ${describeKind(value)}, not a string or a number: check source.time.from`);
  };

  const checked = (value: Value): number => {
    const time = read(value);
    // Adding 0 turns -0 into 0.
    if (time >= EARLIEST_TIME && time <= LATEST_TIME) return time + 0;
    const shown = typeof value === 'object' ? '' : ` ${value}`;
    throw badTime(`the time${shown} is not within the years 1 to 9999: check source.time.format, now ${format}`);
  };
  if (pattern !== undefined || (format !== 'Auto' && format !== 'Millis')) return checked;
  return (value) => (typeof value === 'number' && arePlausibleMillis(value) ? Math.floor(value) : checked(value));
}

function unitOf(count: number | bigint | string, format: TimeFormat): EpochUnit {
  if (format !== 'Auto' && format !== 'Rfc3339') return format;
  const unit = plausibleUnit(Number(count));
  if (format === 'Rfc3339') {
    throw badTime(`the time ${count} is a number, but source.time.format is Rfc3339: set it to ${unit ?? 'its unit'}`);
  }
  if (unit !== undefined) return unit;
  throw badTime(`the time ${count} ${whyNotEpoch(`${count}`)}`);
}

function textReader(format: TimeFormat, zone: TimeZone | undefined): (text: string) => number {
  const readsDates = format === 'Auto' || format === 'Rfc3339';
  return (text) => {
    // The usual date is told from a number by one character.
    const number = text.charAt(4) === '-' ? NaN : readNumberText(text, format);
    if (!Number.isNaN(number)) return number;
    const time = parseIsoTime(text, zone);
    if (Number.isNaN(time) && readsDates) throw badTime(`the time ${quote(text)} ${whyNotIso(text, zone)}`);
    if (readsDates) return time;
    throw badTime(`the time ${quote(text)} is not a number, but source.time.format is ${format}: try Auto`);
  };
}

/** NaN if the text is not a number. */
function readNumberText(padded: string, format: TimeFormat): number {
  const count = shortInteger(padded);
  if (count >= 0) return numberToMillis(count, unitOf(count, format));
  const text = padded.trim();
  if (!isNumberText(text)) return NaN;
  const unit = unitOf(text, format);
  if (!hasLostDigits(text, unit)) return textToMillis(text, unit);
  throw badTime(`the time ${text} has been rounded, as a spreadsheet does it: export it with all of its digits`);
}

function patternReader(pattern: string, zone: TimeZone | undefined): (text: string) => number {
  const compiled = new TimePattern(pattern);
  return (text) => {
    const time = compiled.read(text, zone);
    if (!Number.isNaN(time)) return time;
    throw badTime(`the time ${quote(text)} ${whyNotPattern(text, pattern, zone)}`);
  };
}

function readParts(parts: ValueList, format: TimeFormat, zone: TimeZone | undefined): number {
  const wall = wallTimeOfParts(parts, format === 'Millis' ? 1 : undefined);
  if (Number.isNaN(wall)) {
    throw badTime(
      'the time is a list, but not a real date and time such as [2024, 1, 31, 12, 30]: check source.time.from',
    );
  }
  if (format === 'Auto' || format === 'Millis' || format === 'Nanos') return fromWallTime(wall, zone);
  throw badTime(`the time is a list, but source.time.format is ${format}: try Auto`);
}

/** Neighbouring events often carry the same text. */
function rememberLast(read: (text: string) => number): (text: string) => number {
  let lastText: string | undefined;
  let lastTime = NaN;
  return (text) => {
    if (text === lastText) return lastTime;
    if (text.length > MAX_TIME_LENGTH) {
      throw badTime(`${quote(text.slice(0, 40))}... is too long to be a time: check source.time.from`);
    }
    lastTime = read(text);
    lastText = text;
    return lastTime;
  };
}

function badTime(message: string): Refusal {
  return new Refusal('BadTime', message);
}
