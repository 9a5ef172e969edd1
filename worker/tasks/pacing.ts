/** However eager, a task leaves this long between commits, and several times what a commit takes. */
const SHORTEST_GAP_MS = 10;
const GAPS_PER_COMMIT = 2;
/** For a task that has read only progress reports. Its commit lets the shuffle be trimmed. */
const LAZY_GAP_MS = 30_000;
/** For a later stage while its sources are behind. A row that comes and goes between two commits is never stored. */
const CATCH_UP_GAP_MS = 4000;
/** The share of the interval for which a later stage waits for the rest of a beat's packets. */
const GATHERING = 0.75;

/** How much a task has to commit. */
export type Urgency = 'nothing' | 'position' | 'catchingUp' | 'changes' | 'awaited' | 'now';

/**
 * Decides when a task commits. A flow's source tasks all commit on one beat, and a later stage in between, so that it
 * stores a window once for the packets of all of them.
 */
export class Pacing {
  private readonly interval: number;
  /** When, within each interval of the clock, a source task commits. Undefined in later stages. */
  private readonly beat: number | undefined;
  private lastCommitAt = 0;
  private changedAt: number | undefined;
  private eagerGap = SHORTEST_GAP_MS;

  constructor(commitInterval: number, beat: number | undefined) {
    this.interval = commitInterval;
    this.beat = beat;
  }

  committed(startedAt: number, now: number): void {
    this.lastCommitAt = now;
    this.changedAt = undefined;
    this.eagerGap = Math.min(this.interval, Math.max(SHORTEST_GAP_MS, GAPS_PER_COMMIT * (now - startedAt)));
  }

  dueAt(urgency: Urgency, now: number): number {
    switch (urgency) {
      case 'nothing':
        return Infinity;
      case 'position':
        return this.lastCommitAt + Math.max(LAZY_GAP_MS, this.interval);
      case 'catchingUp':
        return Math.max(this.regularCommitAt(now), this.lastCommitAt + CATCH_UP_GAP_MS);
      case 'changes':
        return this.regularCommitAt(now);
      case 'awaited':
        return this.lastCommitAt + this.eagerGap;
      case 'now':
        return -Infinity;
    }
  }

  private regularCommitAt(now: number): number {
    const { interval, beat, lastCommitAt } = this;
    if (beat !== undefined) return beat + (Math.floor((lastCommitAt - beat) / interval) + 1) * interval;
    this.changedAt ??= now;
    return Math.max(lastCommitAt + interval, this.changedAt + GATHERING * interval);
  }
}
