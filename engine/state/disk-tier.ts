import { NO_GROUP } from '../storage/bloom-filter.ts';
import type { Cursor, Direction } from '../storage/cursor.ts';
import type { SortedStore } from '../storage/sorted-store.ts';
import { KeyBuffer } from '../storage/stored-key.ts';
import { WriteBatch } from '../storage/write-batch.ts';

/** Sorts after every key with a given prefix, since what follows a prefix here starts with a lower character. */
export const HIGHEST = '\x7f';

/** What the note of a removal takes in memory, beside its key's characters, and again when it is saved. */
const REMOVAL_BYTES = 200;
const PASSED_BYTES = 48;

/** What a task's tables and timers share of the local disk. */
export class DiskTier {
  /** Undefined for a task with no disk, and until the task has declared its tables. */
  store: SortedStore<unknown> | undefined;
  /** Until some row is on the disk alone, nothing reads it. */
  spilled = false;
  /** Keys on the disk whose rows have been deleted since the last save, with their groups. */
  readonly removed = new Map<string, number>();
  /** More such keys, at which no search will stop before the next save. */
  private passed = new WriteBatch();
  /** About the memory that both take. */
  removedBytes = 0;
  /** How many removed keys its searches have stepped over. */
  skipped = 0;
  private prefixes = 0;
  private readonly limit = new KeyBuffer();
  private limitText = '';

  /** Sets a table or an index apart from all others. It depends on the order in which they are declared. */
  newPrefix(): string {
    const number = this.prefixes++;
    return String.fromCharCode(0x30 + (number >> 6), 0x30 + (number & 63));
  }

  remove(key: string, group: number): void {
    this.removed.set(key, group);
    this.removedBytes += REMOVAL_BYTES + 2 * key.length;
  }

  removePassed(key: KeyBuffer): void {
    this.passed.remove(key);
    this.removedBytes += PASSED_BYTES + 2 * key.length;
  }

  get removals(): number {
    return this.removed.size + this.passed.size;
  }

  /** Starts a save's batch with all of the removals. */
  takeRemovals(): WriteBatch {
    const { passed: batch, removed } = this;
    const key = new KeyBuffer();
    removed.forEach((group, text) => batch.remove(key.set(text), group));
    removed.clear();
    this.passed = new WriteBatch();
    this.removedBytes = 0;
    return batch;
  }

  /**
   * A cursor on the first live key on the way from `from` to `limit`. The lower of the two is included, the higher not.
   * It is good until the next call.
   */
  seek(from: string, limit: string, direction: Direction, group = NO_GROUP): Cursor | undefined {
    const cursor = this.store!.cursor({ from, direction, lasts: false }, group);
    return cursor && this.skipDead(cursor, limit, direction);
  }

  /** The same forwards, but it is good until the next save. */
  walk(from: string, limit: string): Cursor | undefined {
    const cursor = this.store!.cursor({ from, direction: 1, lasts: true });
    return cursor && this.skipDead(cursor, limit, 1);
  }

  /** Moves a forward cursor on in the same way. */
  step(cursor: Cursor, limit: string): Cursor | undefined {
    cursor.step();
    return this.skipDead(cursor, limit, 1);
  }

  private skipDead(cursor: Cursor, limit: string, direction: Direction): Cursor | undefined {
    if (limit !== this.limitText) this.limit.set((this.limitText = limit));
    for (; !cursor.hasRunOut && cursor.compare(this.limit) < 0 === direction > 0; cursor.step()) {
      if (!cursor.isRemoval && (this.removed.size === 0 || !this.removed.has(cursor.key))) return cursor;
      this.skipped++;
    }
    return undefined;
  }
}
