/** How far one input has come: a source partition, or a task before a shuffle. Times are epoch milliseconds. */
export interface Progress {
  /** Infinity once the input has ended. */
  readonly watermark: number;
  /** The clock when the watermark last moved. */
  readonly movedAt: number;
  readonly idle: boolean;
  /** Everything written to the input before this time has been read. */
  readonly settled: number;
  /** The earliest result that an idle input will still give. The watermark that leaves it out must not pass this. */
  readonly owed?: number | undefined;
  /** A table with no time has not been read to where it ended when its task started. */
  readonly loading?: boolean | undefined;
  /** Only of a table with a time, on its way to a lookup. */
  readonly reach?: TableReach | undefined;
  /** The sender has stopped for the cut of this number, and sends nothing more until that is over. */
  readonly barrier?: number | undefined;
  /** The sender is working through a backlog that is large, or seconds old. */
  readonly behind?: boolean | undefined;
  /** It is behind, and will soon have to wait for the receiver to commit what it has sent. */
  readonly crowded?: boolean | undefined;
}

/** Every row with a time before `watermark` has been sent, if it was written before `settled`. */
export interface TableReach {
  /** The lowest of the partitions that have a backlog. */
  readonly watermark: number;
  /** The lowest of the others. */
  readonly settled: number;
}

export const NO_PROGRESS: Progress = { watermark: -Infinity, movedAt: -Infinity, idle: false, settled: -Infinity };

interface Candidate {
  readonly watermark: number;
  readonly movedAt: number;
}

/**
 * Merges the progress of several inputs into one watermark, which never goes back.
 *
 * Idleness is never assumed to last: a watermark that leaves an idle input out applies only once that input has been
 * found empty after the watermark arose. Otherwise a burst that reaches one partition a moment before another would
 * make the other's events late.
 */
export class WatermarkMerge {
  private merged: Progress;
  private readonly advanceWhenIdle: boolean;
  /** Kept while it waits, since under steady input the newest candidate is always too new to be confirmed. */
  private waiting: Candidate | undefined;
  private wasIdle: readonly boolean[] = [];

  /** A restored watermark counts as new at `now`, so that idle inputs elsewhere must confirm it again. */
  constructor(watermark: number, now: number, advanceWhenIdle: boolean) {
    this.merged = { ...NO_PROGRESS, watermark, movedAt: now };
    this.advanceWhenIdle = advanceWhenIdle;
  }

  get progress(): Progress {
    return this.merged;
  }

  /** `inputs` keep their places from call to call, and may grow. */
  update(inputs: readonly Progress[]): Progress {
    const open = inputs.filter((input) => input.watermark !== Infinity);
    if (open.length === 0) {
      const movedAt = Math.max(
        this.merged.movedAt,
        highest(inputs, (input) => input.movedAt),
      );
      this.merged = { watermark: Infinity, movedAt, idle: false, settled: Infinity };
      return this.merged;
    }
    if (inputs.some((input, index) => !input.idle && this.wasIdle[index] !== false)) this.waiting = undefined;
    this.wasIdle = inputs.map((input) => input.idle);

    const before = this.merged;
    const idle = open.filter((input) => input.idle);
    const confirmedAt = lowest(idle, (input) => input.settled);
    const newest = candidateOf(open);
    if (newest.movedAt <= confirmedAt) this.waiting = newest;
    if (this.waiting !== undefined && this.waiting.movedAt <= confirmedAt) {
      if (this.waiting.watermark > before.watermark) this.merged = { ...before, ...this.waiting };
      this.waiting = undefined;
    }
    this.waiting ??= newest;

    const allIdle = idle.length === open.length;
    const settled = lowest(open, (input) => input.settled);
    // An input may have woken and gone idle again between two calls, and its events have counted that time already.
    const stayedIdle = allIdle && before.idle && newest.movedAt <= before.settled;
    const drift = this.advanceWhenIdle && stayedIdle ? Math.max(0, settled - before.settled) : 0;
    const { watermark, movedAt } = this.merged;
    const owed = lowest(idle, (input) => input.owed ?? Infinity);
    this.merged = {
      watermark: Math.max(before.watermark, Math.min(watermark + drift, owed)),
      movedAt: drift > 0 ? settled : movedAt,
      idle: allIdle,
      settled,
      ...(owed !== Infinity && { owed }),
    };
    return this.merged;
  }
}

/** The lowest watermark of the active inputs or, when all are idle, the highest. */
function candidateOf(open: readonly Progress[]): Candidate {
  const active = open.filter((input) => !input.idle);
  if (active.length === 0) {
    return { watermark: highest(open, (input) => input.watermark), movedAt: highest(open, (input) => input.movedAt) };
  }
  return { watermark: lowest(active, (input) => input.watermark), movedAt: highest(active, (input) => input.movedAt) };
}

function lowest(inputs: readonly Progress[], of: (input: Progress) => number): number {
  return inputs.reduce((low, input) => Math.min(low, of(input)), Infinity);
}

function highest(inputs: readonly Progress[], of: (input: Progress) => number): number {
  return inputs.reduce((high, input) => Math.max(high, of(input)), -Infinity);
}
