import type { Log } from '../../system/log.ts';
import type { TaskState } from '../../engine/state/task-state.ts';
import { DamagedDisk } from '../../engine/storage/block-store.ts';
import { DiskFull, type LmdbBlocks } from '../../stores/disk/lmdb-blocks.ts';
import type { FlowContext, TaskPlace } from '../context.ts';
import type { MemoryBudget } from '../memory.ts';
import { Stall } from '../problems.ts';

/** A restart reads no more of the log than was written since the last save. */
const SAVE_AFTER_BYTES = 32 * 1024 * 1024;
const SAVE_AFTER_MS = 60_000;
/** Saving more often would mostly store rows that are about to go. */
const BUSY_SAVE_AFTER_MS = 30_000;
/** Less than this is read from the log as quickly as from a disk. */
const WORTH_SAVING_BYTES = 1024 * 1024;
/** Changes that are not rows yet take this many times their stored bytes in memory. */
const PENDING_GROWTH = 3;
/** What an eviction leaves of a task's share of memory. */
const KEPT_SHARE = 0.6;

/** Where in which log the files on a disk stand. With no offset they are of no use to a later process. */
interface Label {
  readonly topicId: string;
  readonly offset: number | undefined;
}

/** Decides when a task's rows are saved to its disk, and when they leave memory. */
export class LocalDisk {
  private readonly state: TaskState;
  private readonly memory: MemoryBudget;
  private readonly blocks: LmdbBlocks;
  private readonly planDigest: string;
  private readonly hasState: boolean;
  private readonly log: Log;
  private label: Label = { topicId: '', offset: undefined };
  private unsavedBytes = 0;
  private savedAt = Date.now();
  /** Set once a save has failed. The task goes on for as long as its state fits in memory. */
  private full: DiskFull | undefined;

  constructor({ plan, memory, stateFolder }: FlowContext, place: TaskPlace, state: TaskState, log: Log) {
    this.state = state;
    this.memory = memory;
    this.blocks = stateFolder.blocksOf(`${place.stage}-${place.partition}`);
    this.planDigest = plan.digest;
    this.hasState = plan.stages[place.stage]!.hasState;
    this.log = log;
  }

  /** Whether the task takes more than its share of memory. The cure is a commit, and then `reached`. */
  get isOverShare(): boolean {
    const { state } = this;
    return state.cachedBytes + PENDING_GROWTH * state.pendingBytes > this.share;
  }

  /** Whether reading all of its state from the log would take long enough to notice. */
  get isLarge(): boolean {
    return this.state.hasSpilled || this.state.cachedBytes > WORTH_SAVING_BYTES;
  }

  /** Gives the offset from which the log must be read, if the disk holds the state up to there. */
  open(topicId: string, useFiles: boolean): number | undefined {
    if (!useFiles) this.blocks.wipe();
    const trusts = (text: string): boolean => {
      const label = JSON.parse(text) as Label;
      return label.topicId === topicId && label.offset !== undefined;
    };
    try {
      const text = this.state.openDisk(this.blocks, this.planDigest, trusts);
      this.label = text === undefined ? { topicId, offset: undefined } : (JSON.parse(text) as Label);
    } catch (error) {
      if (!useFiles || !(error instanceof DamagedDisk || error instanceof DiskFull)) throw error;
      return this.open(topicId, false);
    }
    if (this.hasState) this.memory.note(this, 0);
    return this.label.offset;
  }

  logged(bytes: number): void {
    this.unsavedBytes += bytes;
  }

  /** The rows in memory are now just those of the log up to this offset. Throws a `Stall` if they fit nowhere. */
  reached(offset: number | undefined): void {
    const { state } = this;
    this.label = { topicId: this.label.topicId, offset };
    if (state.pendingChanges > 0) return;
    if (this.hasState) this.memory.note(this, state.cachedBytes + state.indexBytes);
    const { share } = this;
    const sinceSaveMs = Date.now() - this.savedAt;
    // Half of what is left is for the next commit's changes.
    if (state.cachedBytes > (share * (1 + KEPT_SHARE)) / 2) {
      if (!this.save()) throw tooLarge(this.full!);
      state.shrinkTo(share * KEPT_SHARE);
    } else if (sinceSaveMs >= (this.unsavedBytes >= SAVE_AFTER_BYTES ? BUSY_SAVE_AFTER_MS : SAVE_AFTER_MS)) {
      this.saveIfLarge();
    }
  }

  /** Call it only after `reached`, with nothing changed since. */
  saveIfLarge(): void {
    if (this.isLarge && this.unsavedBytes > 0 && this.state.pendingChanges === 0) this.save();
  }

  close(): void {
    this.memory.forget(this);
  }

  private get share(): number {
    const share = this.memory.shareOf(this);
    return Math.max(share - this.state.indexBytes, share / 4);
  }

  private save(): boolean {
    if (this.full !== undefined) return false;
    try {
      this.state.save(JSON.stringify(this.label));
    } catch (error) {
      if (!(error instanceof DiskFull)) throw error;
      this.full = error;
      this.blocks.wipe();
      if (this.state.hasSpilled) throw tooLarge(error);
      this.log.warn('Keeping state in memory alone', { cause: error.message });
      return false;
    }
    this.unsavedBytes = 0;
    this.savedAt = Date.now();
    return true;
  }
}

function tooLarge({ message }: DiskFull): Stall {
  return new Stall('StateTooLarge', `${message} Raise spec.worker.storage.size, or add replicas.`);
}
