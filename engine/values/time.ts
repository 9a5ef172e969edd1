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
    return new Date(Math.max(-MAX_MILLIS, Math.min(MAX_MILLIS, this.millis))).toISOString();
  }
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
