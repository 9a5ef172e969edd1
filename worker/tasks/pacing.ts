/** However eager, a task leaves this long between commits, and several times what a commit takes. */
const SHORTEST_GAP_MS = 10;
const GAPS_PER_COMMIT = 2;
/** For a task that has read only progress reports. Its commit lets the shuffle be trimmed. */
const LAZY_GAP_MS = 30_000;

/** How much a task has to commit. */
export type Urgency = 'nothing' | 'position' | 'changes' | 'awaited' | 'now';

/** Decides when a task commits. */
export class Pacing {
  private readonly interval: number;
  private lastCommitAt = -Infinity;
  private eagerGap = SHORTEST_GAP_MS;

  constructor(commitInterval: number) {
    this.interval = commitInterval;
  }

  committed(startedAt: number, now: number): void {
    this.lastCommitAt = now;
    this.eagerGap = Math.min(this.interval, Math.max(SHORTEST_GAP_MS, GAPS_PER_COMMIT * (now - startedAt)));
  }

  dueAt(urgency: Urgency): number {
    switch (urgency) {
      case 'nothing':
        return Infinity;
      case 'position':
        return this.lastCommitAt + Math.max(LAZY_GAP_MS, this.interval);
      case 'changes':
        return this.lastCommitAt + this.interval;
      case 'awaited':
        return this.lastCommitAt + this.eagerGap;
      case 'now':
        return -Infinity;
    }
  }
}
