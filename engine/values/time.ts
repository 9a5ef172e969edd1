const NANOS_PER_MILLI = 1_000_000n;

/** Whole milliseconds, rounded down, and the nanoseconds (0 to 999,999) past them. */
abstract class TimeValue {
  readonly millis: number;
  readonly nanos: number;

  constructor(millis: number, nanos = 0) {
    this.millis = millis;
    this.nanos = nanos;
  }

  toNanos(): bigint {
    return BigInt(this.millis) * NANOS_PER_MILLI + BigInt(this.nanos);
  }
}

function split(total: bigint): [millis: number, nanos: number] {
  const nanos = ((total % NANOS_PER_MILLI) + NANOS_PER_MILLI) % NANOS_PER_MILLI;
  return [Number((total - nanos) / NANOS_PER_MILLI), Number(nanos)];
}

/** The most that a `Date` holds. */
const MAX_MILLIS = 8.64e15;

export class Timestamp extends TimeValue {
  /** Tells the compiler a timestamp from a duration. */
  declare private readonly isTimestamp: true;

  static fromNanos(total: bigint): Timestamp {
    return new Timestamp(...split(total));
  }

  /** In UTC, with milliseconds. */
  override toString(): string {
    if (this.millis >= 0 && this.millis < YEAR_10000) return isoText(this.millis);
    return new Date(Math.max(-MAX_MILLIS, Math.min(MAX_MILLIS, this.millis))).toISOString();
  }
}

const DAY = 86_400_000;
const YEAR_10000 = 253_402_300_800_000;
const DAYS_IN_400_YEARS = 146_097;
/** From 1 March of the year 0. A year that starts in March has its leap day last. */
const DAYS_TO_1970 = 719_468;

/** Several times faster than `toISOString`, and nearly every result prints two times. */
function isoText(millis: number): string {
  const days = Math.floor(millis / DAY);
  const time = (millis - days * DAY) | 0;
  const century = ((4 * (days + DAYS_TO_1970) + 3) / DAYS_IN_400_YEARS) | 0;
  const quarterDays = ((4 * (days + DAYS_TO_1970) + 3) % DAYS_IN_400_YEARS) | 3;
  const dayOfYear = (quarterDays % 1461) >> 2;
  const fromMarch = ((5 * dayOfYear + 2) / 153) | 0;
  const year = 100 * century + ((quarterDays / 1461) | 0) + (fromMarch < 10 ? 0 : 1);
  const month = ((fromMarch + 2) % 12) + 1;
  const day = dayOfYear - (((153 * fromMarch + 2) / 5) | 0) + 1;
  // prettier-ignore
  return String.fromCharCode(
    digit(year, 1000), digit(year, 100), digit(year, 10), digit(year, 1), 0x2d,
    digit(month, 10), digit(month, 1), 0x2d, digit(day, 10), digit(day, 1), 0x54,
    digit(time, 36_000_000), digit(time, 3_600_000), 0x3a,
    digit(time % 3_600_000, 600_000), digit(time, 60_000), 0x3a,
    digit(time % 60_000, 10_000), digit(time, 1000), 0x2e, digit(time, 100), digit(time, 10), digit(time, 1), 0x5a,
  );
}

function digit(number: number, place: number): number {
  return 0x30 + (((number / place) | 0) % 10);
}

export class Duration extends TimeValue {
  declare private readonly isDuration: true;

  static fromNanos(total: bigint): Duration {
    return new Duration(...split(total));
  }

  /** In seconds, as CEL and Protobuf write it: `90s`, `-0.5s`. */
  override toString(): string {
    const total = this.toNanos();
    const digits = (total < 0n ? -total : total).toString().padStart(10, '0');
    const fraction = digits.slice(-9).replace(/0+$/, '');
    return `${total < 0n ? '-' : ''}${digits.slice(0, -9)}${fraction && '.'}${fraction}s`;
  }
}
