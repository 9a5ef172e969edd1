import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Stall } from './problems.ts';

const MIB = 1024 * 1024;
/** What is live may take this much of the heap. The rest is room for one commit, and for the collector. */
const LIVE_SHARE = 0.7;
/** Garbage may fill the heap up to here before it is worth a full collection to learn what is live. */
const SUSPECT_SHARE = 0.8;
/** State's share of the heap, by its own estimate, which errs high. */
const STATE_SHARE = 0.5;
const LEAST_STATE_SHARE = 0.02;
const RECHECK_MS = 10_000;

/**
 * Shares memory out among the tasks and standbys that hold state. If the heap fills all the same, their shares shrink.
 * If that does not help, the worker stops reading instead of being killed.
 */
export class MemoryBudget {
  readonly heapLimit: number;
  readonly users = new Set<object>();
  /** The most that state may take, where the user wants less than the heap allows. */
  private readonly stateLimit = Number(process.env.MULLION_STATE_MEMORY) || Infinity;
  private stateShare = STATE_SHARE;
  private collect: (() => void) | undefined;
  private fullSince: number | undefined;

  constructor(heapLimit: number) {
    this.heapLimit = heapLimit;
  }

  /** The bytes of state that the heap has room for. */
  get room(): number {
    return this.heapLimit * this.stateShare;
  }

  /** The bytes of state that each user may keep in memory. */
  get share(): number {
    return Math.min(this.stateLimit, this.room) / Math.max(1, this.users.size);
  }

  get stall(): Stall | undefined {
    if (this.fullSince === undefined) return undefined;
    return new Stall(
      'StateTooLarge',
      `State that cannot go to disk, such as one very large window, fills the worker's heap of ${Math.round(this.heapLimit / MIB)} MiB, so it has stopped reading. ` +
        'Raise the memory limit in spec.worker.resources.',
    );
  }

  isFull(now: number): boolean {
    if (this.fullSince !== undefined && now - this.fullSince < RECHECK_MS) return true;
    if (this.fullSince === undefined && usedHeap() < this.heapLimit * SUSPECT_SHARE) return false;
    this.collectGarbage();
    const isTight = usedHeap() >= this.heapLimit * LIVE_SHARE;
    this.fullSince = isTight && this.stateShare === LEAST_STATE_SHARE ? now : undefined;
    if (isTight) this.stateShare = Math.max(LEAST_STATE_SHARE, this.stateShare * 0.7);
    return this.fullSince !== undefined;
  }

  private collectGarbage(): void {
    if (this.collect === undefined) {
      setFlagsFromString('--expose-gc');
      this.collect = runInNewContext('gc') as () => void;
    }
    this.collect();
  }
}

function usedHeap(): number {
  return getHeapStatistics().used_heap_size;
}
