import { readSortableNumber, SORTABLE_LENGTH, sortableNumber } from '../bytes/sortable.ts';
import { groupOf, NO_GROUP } from '../storage/bloom-filter.ts';
import { KeyBuffer } from '../storage/stored-key.ts';
import type { WriteBatch } from '../storage/write-batch.ts';
import { type KeyId, keyIdOfText, textOfKey } from '../values/key-id.ts';
import { type DiskTier, HIGHEST } from './disk-tier.ts';
import type { Journal } from './journal.ts';
import type { RowFormat } from './row-format.ts';
import { HEAP_SLOTS } from './row-heap.ts';
import { firstFrom, lastBefore, listRows, type Tree, withoutRow, withRow } from './row-tree.ts';
import { AS_STORED, MOVED, type Row, UNSAVED } from './row.ts';
import { SpilledKey } from './spilled-key.ts';
import type { StateTable } from './table.ts';
import { TimerIndex, type TimerRule, type Timers } from './timers.ts';

/** A key with no more rows than this is loaded whole. */
const FEW_ROWS = 8;
/** A key with more removals than this on the disk is not read again each time that its last row goes. */
const MANY_REMOVALS = 64;
/** A row of this weight, such as a window with a long `collect`, costs too much to read back after every commit. */
const HEAVY_BYTES = 4 * 1024 * 1024;
/** Such a row stays in memory through this many evictions after it last changed. */
const PINNED_EVICTIONS = 8;
/** Canonical JSON holds no NUL. */
const KEY_END = '\0';

const storedAddress = new KeyBuffer();

/** What the tables of one task share. */
export interface TableContext {
  readonly journal: Journal;
  readonly disk: DiskTier;
  /** All rows by their id in the log. It has a heap only where the oldest row must be found. */
  readonly ids: TimerIndex<Row>;
  readonly tracksOldest: boolean;
}

/** A table as a cache of objects over the local disk. A row's address there is the table, its key, its order and its name. */
export class CachedTable<R extends Row> implements StateTable<R> {
  size = 0;
  readonly prefix: string;
  readonly format: RowFormat<R>;
  private readonly context: TableContext;
  /** A key that is here and not in `partlyCached` has all of its rows here. The oldest come first. */
  private readonly trees = new Map<KeyId, Row>();
  private readonly partlyCached = new Map<KeyId, SpilledKey>();
  /** The last key that the disk was asked for and did not have. A `put` usually follows. */
  private absentKey: KeyId | undefined;
  private readonly ownTimers: TimerIndex<R>[] = [];
  private indexes: readonly TimerIndex<R>[];
  private serial = 0;
  /** The key of the heaviest row that is in use. */
  private pinned: { readonly keyId: KeyId; evictionsLeft: number } | undefined;

  constructor(format: RowFormat<R>, context: TableContext) {
    this.format = format;
    this.context = context;
    this.prefix = context.disk.newPrefix();
    this.indexes = [context.ids as TimerIndex<R>];
  }

  timers(rule: TimerRule<R>): Timers<R> {
    const slot = this.indexes.length;
    if (slot === HEAP_SLOTS) throw new RangeError('A table has no room for more timers.');
    const index = new TimerIndex(rule, slot, this.context.disk, (address) => this.at(address));
    this.ownTimers.push(index);
    this.indexes = [...this.indexes, index];
    return index;
  }

  get(keyId: KeyId, order = 0, name = ''): R | undefined {
    const row = this.first(keyId, order, name);
    return row?.order === order && row.name === name ? row : undefined;
  }

  first(keyId: KeyId, order = -Infinity, name = ''): R | undefined {
    const cached = firstFrom(this.treeOf(keyId), order, name) as R | undefined;
    const key = this.partlyCached.size === 0 ? undefined : this.partlyCached.get(keyId);
    if (key === undefined || (cached?.order === order && cached.name === name)) return cached;
    const limit = cached === undefined ? key.end : this.addressOf(cached);
    const stored = key.first(key.prefix + sortableNumber(order) + name, limit);
    return stored === undefined ? cached : this.admit(this.format.load(stored));
  }

  last(keyId: KeyId, order = Infinity, name = ''): R | undefined {
    const cached = lastBefore(this.treeOf(keyId), order, name) as R | undefined;
    const key = this.partlyCached.size === 0 ? undefined : this.partlyCached.get(keyId);
    if (key === undefined) return cached;
    const limit = cached === undefined ? key.prefix : this.addressOf(cached) + KEY_END;
    const stored = key.last(limit, key.prefix + sortableNumber(order) + name);
    return stored === undefined ? cached : this.admit(this.format.load(stored));
  }

  after({ keyId, order, name }: R): R | undefined {
    return this.first(keyId, order, `${name}\0`);
  }

  before({ keyId, order, name }: R): R | undefined {
    return this.last(keyId, order, name);
  }

  put(row: R): void {
    if (row.owner === undefined) this.insert(row);
    else this.watch(row);
    this.context.journal.markChanged(row);
  }

  move(row: R, order: number): void {
    this.unlink(row);
    row.order = order;
    row.status |= MOVED;
    this.link(row, this.treeOf(row.keyId));
    this.put(row);
  }

  delete(row: R): void {
    this.context.journal.markChanged(row);
    this.remove(row);
  }

  watch(row: R): void {
    for (const { heap, rule } of this.ownTimers) heap.setNoLaterThan(row, rule.deadline(row));
  }

  *scan(): Iterable<R> {
    const { disk } = this.context;
    for (const tree of this.trees.values()) yield* listRows(tree, []) as R[];
    const end = this.prefix + HIGHEST;
    let cursor = disk.spilled ? disk.walk(this.prefix, end) : undefined;
    for (; cursor !== undefined; cursor = disk.step(cursor, end)) {
      const row = this.format.load(cursor.value);
      const cached = firstFrom(this.trees.get(row.keyId), row.order, row.name);
      if (cached?.order !== row.order || cached.name !== row.name) yield row;
    }
  }

  /**
   * Every row as of the last commit. Unlike `scan`, it may be read a little at a time while others look at the table
   * and so load rows. Nothing may change or be saved meanwhile.
   */
  *snapshot(): Iterable<R> {
    const { disk } = this.context;
    const isNewer = (row: Row | undefined): boolean => row !== undefined && (row.status & UNSAVED) !== 0;
    const [end, version] = [this.prefix + HIGHEST, disk.store?.version];
    const { spilled } = disk;
    for (const tree of this.trees.values()) {
      for (const row of listRows(tree, []) as R[]) {
        if (spilled && !isNewer(row)) continue;
        yield row;
        if (disk.store?.version !== version) throw savedMeanwhile();
      }
    }
    for (let cursor = spilled ? disk.walk(this.prefix, end) : undefined; cursor; cursor = disk.step(cursor, end)) {
      const row = this.format.load(cursor.value);
      const cached = firstFrom(this.trees.get(row.keyId), row.order, row.name);
      if (cached?.order !== row.order || cached.name !== row.name || !isNewer(cached)) yield row;
      if (disk.store?.version !== version) throw savedMeanwhile();
    }
  }

  /** Adds a row that another task stored. Its parts come on their own, so the next commit must not cut any. */
  putAsStored(row: R): void {
    if (this.get(row.keyId, row.order, row.name) !== undefined) {
      throw new Error(`A row of step ${this.format.step} was imported twice.`);
    }
    this.put(row);
    row.status |= AS_STORED;
  }

  // The rest is for `TaskState`.

  /** The memory that eviction can free. */
  get cachedBytes(): number {
    return this.format.cachedBytes - this.pinnedBytes();
  }

  /** `put` and `delete` for a row whose change is in the log already. */
  insert(row: R): void {
    this.size++;
    this.treeOf(row.keyId);
    this.cache(row);
  }

  remove(row: R): void {
    this.size--;
    this.unlink(row);
    for (const { heap } of this.indexes) heap.remove(row);
    this.format.release(row);
    this.context.journal.markDeleted(row);
  }

  at(address: string): R | undefined {
    const end = address.indexOf(KEY_END);
    const keyId = keyIdOfText(address.slice(this.prefix.length, end));
    return this.get(keyId, readSortableNumber(address, end + 1), address.slice(end + 1 + SORTABLE_LENGTH));
  }

  save(row: R, batch: WriteBatch): void {
    const address = this.storedAddressOf(row);
    const before = row.saved;
    const group = this.groupOf(row.keyId);
    this.format.save(row, before === undefined ? batch.insert(address, group) : batch.replace(address, group));
    if (row.weight >= HEAVY_BYTES && (row.keyId === this.pinned?.keyId || row.weight > this.pinnedBytes()))
      this.pinned = { keyId: row.keyId, evictionsLeft: PINNED_EVICTIONS };
    row.saved = this.indexes.map((index, at) => {
      const old = before?.[at] ?? Infinity;
      const deadline = index.rule.deadline(row);
      if (old !== deadline && old !== Infinity) batch.remove(index.storedKeyOf(row, old, address));
      if (old !== deadline && deadline !== Infinity) batch.insert(index.storedKeyOf(row, deadline, address));
      return deadline;
    });
  }

  /** Drops the keys that have been longest in memory, until the rest weigh at most `bytes`. All must be saved. */
  evict(bytes: number, evicted: (row: Row) => void): void {
    const addressOf = (row: R): string => this.addressOf(row);
    if (this.pinned !== undefined && this.pinned.evictionsLeft-- === 0) this.pinned = undefined;
    const limit = bytes + this.pinnedBytes();
    for (const [keyId, tree] of this.trees) {
      if (this.format.cachedBytes <= limit) break;
      if (keyId === this.pinned?.keyId) continue;
      this.trees.delete(keyId);
      for (const row of listRows(tree, []) as R[]) {
        this.indexes.forEach((index, at) => index.evict(row, row.saved![at]!, addressOf));
        this.format.release(row);
        evicted(row);
      }
    }
    for (const keyId of this.partlyCached.keys()) if (!this.trees.has(keyId)) this.partlyCached.delete(keyId);
    this.absentKey = undefined;
  }

  /** All of its rows are on a disk that has just been opened. */
  reopen(size: number): void {
    this.size = size;
    for (const index of this.indexes) index.rewind();
  }

  /** A key that has come to have many rows is let go, since they could grow without bound. */
  private pinnedBytes(): number {
    if (this.pinned === undefined) return 0;
    const rows = listRows(this.trees.get(this.pinned.keyId), []);
    if (rows.length <= FEW_ROWS) return rows.reduce((bytes, { weight }) => bytes + weight, 0);
    this.pinned = undefined;
    return 0;
  }

  private treeOf(keyId: KeyId): Tree {
    const tree = this.trees.get(keyId);
    if (tree !== undefined || !this.context.disk.spilled) return tree;
    if (keyId !== this.absentKey && !this.partlyCached.has(keyId)) this.loadKey(keyId);
    return this.trees.get(keyId);
  }

  private loadKey(keyId: KeyId): void {
    const { disk } = this.context;
    const group = this.groupOf(keyId);
    if (!disk.store!.mayHave(group)) {
      this.absentKey = keyId;
      return;
    }
    const prefix = this.prefixOf(keyId);
    const end = prefix + HIGHEST;
    const rows: R[] = [];
    const { skipped } = disk;
    for (let cursor = disk.seek(prefix, end, 1, group); cursor !== undefined; cursor = disk.step(cursor, end)) {
      if (rows.push(this.format.load(cursor.value)) <= FEW_ROWS) continue;
      this.partlyCached.set(keyId, new SpilledKey(prefix, group, disk));
      return;
    }
    if (disk.skipped - skipped > MANY_REMOVALS) {
      const key = new SpilledKey(prefix, group, disk);
      key.markSearched(prefix, end);
      this.partlyCached.set(keyId, key);
    } else if (rows.length === 0) this.absentKey = keyId;
    for (const row of rows) this.admit(row);
  }

  private admit(row: R): R {
    row.saved = this.indexes.map(({ rule }) => rule.deadline(row));
    this.cache(row);
    return row;
  }

  private cache(row: R): void {
    const { ids, tracksOldest } = this.context;
    row.serial = this.serial++;
    this.format.adopt(row);
    this.link(row, this.trees.get(row.keyId));
    this.watch(row);
    if (tracksOldest) ids.heap.set(row, ids.rule.deadline(row));
  }

  private link(row: R, tree: Tree): void {
    const root = withRow(tree, row);
    if (root !== tree) this.trees.set(row.keyId, root);
  }

  /** Takes a row from its place, in memory and on the disk. */
  private unlink(row: R): void {
    const tree = this.trees.get(row.keyId)!;
    const root = withoutRow(tree, row);
    if (root === undefined) this.trees.delete(row.keyId);
    else if (root !== tree) this.trees.set(row.keyId, root);
    if (row.saved === undefined) return;
    const { disk, tracksOldest } = this.context;
    const address = this.addressOf(row);
    disk.remove(address, this.groupOf(row.keyId));
    const stored = this.storedAddressOf(row);
    row.saved.forEach((deadline, at) => {
      const index = this.indexes[at]!;
      if (deadline === Infinity) return;
      if ((at > 0 || tracksOldest) && index.mayReach(deadline))
        disk.remove(index.keyOf(row, deadline, address), NO_GROUP);
      else disk.removePassed(index.storedKeyOf(row, deadline, stored));
    });
    row.saved = undefined;
  }

  private groupOf(keyId: KeyId): number {
    return groupOf((this.prefix.charCodeAt(0) << 8) | this.prefix.charCodeAt(1), keyId);
  }

  private prefixOf(keyId: KeyId): string {
    return this.prefix + textOfKey(keyId) + KEY_END;
  }

  private addressOf({ keyId, order, name }: R): string {
    return this.prefixOf(keyId) + sortableNumber(order) + name;
  }

  /** The same as bytes, which are good until the next call. */
  private storedAddressOf({ keyId, order, name }: R): KeyBuffer {
    return storedAddress.set(this.prefix).addKey(keyId).add(KEY_END).addNumber(order).add(name);
  }
}

function savedMeanwhile(): Error {
  return new Error('State was saved to the local disk while it was being exported.');
}
