import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Stall } from './problems.ts';

const MIB = 1024 * 1024;
/** What is live may take this much of the heap. The rest is room for one commit, and for the collector. */
const LIVE_SHARE = 0.7;
/** Garbage may fill the heap up to here before it is worth a full collection to learn what is live. */
const SUSPECT_SHARE = 0.8;
/** Standby caches give way well before the worker's own tasks would stall. */
const CACHE_SHARE = 0.55;
const RECHECK_MS = 10_000;

/** Tells when open windows have filled the heap, so that the worker can stop reading instead of being killed. */
export class MemoryGuard {
  readonly heapLimit: number;
  private collect: (() => void) | undefined;
  private fullSince: number | undefined;

  constructor(heapLimit: number) {
    this.heapLimit = heapLimit;
  }

  get stall(): Stall | undefined {
    if (this.fullSince === undefined) return undefined;
    return new Stall(
      'StateTooLarge',
      `Open windows fill the worker's heap of ${Math.round(this.heapLimit / MIB)} MiB, so it has stopped reading. ` +
        'Raise the memory limit in spec.worker.resources, or add replicas.',
    );
  }

  isFull(now: number): boolean {
    if (this.fullSince !== undefined && now - this.fullSince < RECHECK_MS) return true;
    if (this.fullSince === undefined && usedHeap() < this.heapLimit * SUSPECT_SHARE) return false;
    this.collectGarbage();
    this.fullSince = usedHeap() < this.heapLimit * LIVE_SHARE ? undefined : now;
    return this.fullSince !== undefined;
  }

  hasRoomForCaches(): boolean {
    if (usedHeap() < this.heapLimit * LIVE_SHARE) return true;
    this.collectGarbage();
    return usedHeap() < this.heapLimit * CACHE_SHARE;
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
