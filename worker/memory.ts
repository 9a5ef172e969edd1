import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { limitSpares, spareBytes } from '../engine/bytes/spare-buffers.ts';
import { Stall } from './problems.ts';

const MIB = 1024 * 1024;
/** What is live may take this much of the heap. The rest is room for one commit, and for the collector. */
const LIVE_SHARE = 0.7;
/** Garbage may fill the heap up to here before it is worth a full collection to learn what is live. */
const SUSPECT_SHARE = 0.8;
/** State's share of the heap, by its own estimate, which errs high. */
const STATE_SHARE = 0.5;
const LEAST_STATE_SHARE = 0.02;
/** Spare buffers lie outside the heap, in what the memory limit leaves beside it. */
const SPARES_SHARE = 0.1;
/** This much in buffers is allowed for beside the heap. Any more, such as sketches and segments, takes the heap's place. */
const FREE_BUFFER_BYTES = 48 * MIB;
/** A user keeps room for this many times the state that it has. */
const HEADROOM = 2;
const SHRINK_FACTOR = 0.7;
/** With no more of the heap in use than this, a share that has shrunk grows again. */
const ROOMY_SHARE = 0.5;
const RECHECK_MS = 10_000;
/** Time for the tasks to move state to disk. V8 also aborts if full collections follow each other closely. */
const LEAST_PAUSE_MS = 250;
const PAUSE_PER_COLLECTION = 4;

interface Usage {
  readonly heap: number;
  readonly buffers: number;
}

/** The bytes that count against the heap's limit. */
function counted({ heap, buffers }: Usage, uncountedBuffers: number): number {
  return heap + Math.max(0, buffers - uncountedBuffers);
}

/**
 * Shares memory out among the tasks and standbys that hold state. If the heap fills all the same, reading pauses and
 * their shares shrink. If that does not help, the worker stalls instead of being killed.
 */
export class MemoryBudget {
  readonly heapLimit: number;
  /** The bytes of state that each task and standby had in memory when it last said. */
  private readonly users = new Map<object, number>();
  /** The share of a user that needs more than an equal one. Undefined until it is next worked out. */
  private largerShare: number | undefined;
  /** The most that state may take, where the user wants less than the heap allows. */
  private readonly stateLimit = Number(process.env.MULLION_STATE_MEMORY) || Infinity;
  /** What V8 counted outside the heap at the start. Most of that is WebAssembly's, and is never touched. */
  private readonly externalAtStart = getHeapStatistics().external_memory;
  private stateShare = STATE_SHARE;
  private uncountedBuffers = FREE_BUFFER_BYTES;
  private collect: (() => void) | undefined;
  private isStalled = false;
  /** Set while the heap is full: when to look again. */
  private pausedUntil: number | undefined;
  private resizedAt = -Infinity;

  constructor(heapLimit: number) {
    this.heapLimit = heapLimit;
    limitSpares(heapLimit * SPARES_SHARE);
  }

  /** The bytes of state that the heap has room for. */
  get room(): number {
    return this.heapLimit * this.stateShare;
  }

  /** The bytes of state that any user may keep in memory. */
  get share(): number {
    return Math.min(this.stateLimit, this.room) / Math.max(1, this.users.size);
  }

  /** What users with little state leave of their shares goes to the others. */
  shareOf(user: object): number {
    const { share } = this;
    return (this.users.get(user) ?? 0) * HEADROOM < share ? share : (this.largerShare ??= this.lendOut());
  }

  note(user: object, bytes: number): void {
    this.users.set(user, bytes);
    this.largerShare = undefined;
  }

  forget(user: object): void {
    this.users.delete(user);
    this.largerShare = undefined;
  }

  get stall(): Stall | undefined {
    if (!this.isStalled) return undefined;
    return new Stall(
      'StateTooLarge',
      `State that cannot go to disk, such as one very large window, fills the worker's heap of ${Math.round(this.heapLimit / MIB)} MiB, so it has stopped reading. ` +
        'Raise the memory limit in spec.worker.resources.',
    );
  }

  /** Whether reading must wait. */
  isFull(now: number): boolean {
    if (this.pausedUntil === undefined) {
      const { usage } = this;
      if (counted(usage, FREE_BUFFER_BYTES) < this.heapLimit * ROOMY_SHARE && now - this.resizedAt >= RECHECK_MS) {
        this.resize(1 / SHRINK_FACTOR, now);
        this.uncountedBuffers = FREE_BUFFER_BYTES;
      }
      if (counted(usage, this.uncountedBuffers) < this.heapLimit * SUSPECT_SHARE) return false;
    } else if (now < this.pausedUntil) return true;
    const startedAt = performance.now();
    this.collectGarbage();
    const pause = LEAST_PAUSE_MS + PAUSE_PER_COLLECTION * (performance.now() - startedAt);
    const { usage } = this;
    // With next to no state in memory, the buffers that are left hold fetched records, and only reading frees those.
    if (this.stateShare === LEAST_STATE_SHARE) this.uncountedBuffers = Math.max(this.uncountedBuffers, usage.buffers);
    const isTight = counted(usage, this.uncountedBuffers) >= this.heapLimit * LIVE_SHARE;
    // A commit in flight can fill the heap for a moment, so only what outlasts a pause is a stall.
    this.isStalled = isTight && this.pausedUntil !== undefined && this.stateShare === LEAST_STATE_SHARE;
    this.pausedUntil = isTight ? now + Math.max(pause, this.isStalled ? RECHECK_MS : 0) : undefined;
    if (isTight) this.resize(SHRINK_FACTOR, now);
    return isTight;
  }

  private lendOut(): number {
    const { share } = this;
    const spares = Array.from(this.users.values(), (bytes) => share - HEADROOM * bytes).filter((spare) => spare > 0);
    return share + spares.reduce((sum, spare) => sum + spare, 0) / (this.users.size - spares.length);
  }

  private get usage(): Usage {
    const { used_heap_size: heap, external_memory: external } = getHeapStatistics();
    return { heap, buffers: external - this.externalAtStart - spareBytes() };
  }

  private resize(factor: number, now: number): void {
    this.stateShare = Math.min(STATE_SHARE, Math.max(LEAST_STATE_SHARE, this.stateShare * factor));
    this.resizedAt = now;
    this.largerShare = undefined;
  }

  private collectGarbage(): void {
    if (this.collect === undefined) {
      setFlagsFromString('--expose-gc');
      this.collect = runInNewContext('gc') as () => void;
    }
    this.collect();
  }
}
