import { readSortableNumber, SORTABLE_LENGTH, sortableNumber } from '../bytes/sortable.ts';
import type { Cursor } from '../storage/cursor.ts';
import { KeyBuffer } from '../storage/stored-key.ts';
import { type DiskTier, HIGHEST } from './disk-tier.ts';
import { RowHeap } from './row-heap.ts';
import type { Row } from './row.ts';

/** A deadline that only the end of the input reaches. Infinity means none. */
export const END_OF_INPUT = Number.MAX_VALUE;

const NAME_END = '\0';

const storedKey = new KeyBuffer();

export interface TimerRule<R extends Row> {
  /** It must depend on nothing but what is stored of the row, and the plan. */
  deadline(row: R): number;
  /** Equal deadlines come due in order of their rows' names, which then must not hold a NUL. */
  readonly byName?: boolean;
}

/** An index of a table's rows by deadline. The table keeps it up at every `put`, so a timer is never set or cancelled. */
export interface Timers<R extends Row> {
  /** No row is due before this. It is Infinity if there is none. */
  readonly next: number;
  /** The earliest row whose deadline is at most `time`. It stays due until it is changed or deleted. */
  due(time: number): R | undefined;
  /** The same, but the row leaves the index until it is next `put` or `watch`ed. Do either before the turn ends. */
  take(time: number): R | undefined;
}

/** Rows in memory wait in a heap. The others are in an index on the disk, and are loaded as their turn comes. */
export class TimerIndex<R extends Row> implements Timers<R> {
  readonly rule: TimerRule<R>;
  readonly heap: RowHeap;
  private readonly disk: DiskTier;
  private readonly load: (address: string) => unknown;
  private readonly prefix: string;
  private readonly end: string;
  /** Every entry on the disk below this is for a row in memory, or for none. */
  private floor: string;
  private floorDeadline = Infinity;
  private cursor: Cursor | undefined;
  /** The store's version when `cursor` was opened. */
  private cursorVersion = -1;

  constructor(rule: TimerRule<R>, slot: number, disk: DiskTier, load: (address: string) => unknown) {
    this.rule = rule;
    this.heap = new RowHeap(slot, rule.byName === true);
    this.disk = disk;
    this.load = load;
    this.prefix = disk.newPrefix();
    this.floor = this.end = this.prefix + HIGHEST;
  }

  get next(): number {
    return Math.min(this.heap.topDeadline, this.nextOnDisk());
  }

  due(time: number): R | undefined {
    for (;;) {
      const top = this.dueInMemory(time);
      const deadline = this.nextOnDisk();
      if (deadline === Infinity || deadline > time || (top !== undefined && !this.diskPrecedes(top))) return top;
      const address = this.addressIn(this.floor);
      this.moveTo(this.disk.step(this.cursor!, this.end));
      this.load(address);
    }
  }

  take(time: number): R | undefined {
    const row = this.due(time);
    if (row !== undefined) this.heap.remove(row);
    return row;
  }

  keyOf(row: R, deadline: number, address: string): string {
    return this.prefix + sortableNumber(deadline) + (this.rule.byName ? row.name + NAME_END + address : address);
  }

  /** The same as bytes, which are good until the next call. */
  storedKeyOf(row: R, deadline: number, address: KeyBuffer): KeyBuffer {
    storedKey.set(this.prefix).addNumber(deadline);
    if (this.rule.byName) storedKey.add(row.name).add(NAME_END);
    return storedKey.append(address);
  }

  /** Whether `due` may yet come to the disk's entry with this deadline, before the next save. */
  mayReach(deadline: number): boolean {
    return deadline >= this.floorDeadline;
  }

  /** The address of a row on the disk that has just this deadline, or had it until it was deleted. */
  find(deadline: number): string | undefined {
    const from = this.prefix + sortableNumber(deadline);
    const cursor = this.disk.seek(from, from + HIGHEST, 1);
    return cursor && this.addressIn(cursor.key);
  }

  /** The row leaves memory, so the disk's entry for it counts again. */
  evict(row: R, deadline: number, addressOf: (row: R) => string): void {
    this.heap.remove(row);
    if (deadline === Infinity || deadline > this.floorDeadline) return;
    const key = this.keyOf(row, deadline, addressOf(row));
    if (key < this.floor) this.rewind(key, deadline);
  }

  /** With no arguments, all of the disk's entries count. */
  rewind(floor = this.prefix, deadline = -Infinity): void {
    this.floor = floor;
    this.floorDeadline = deadline;
    this.cursorVersion = -1;
  }

  private dueInMemory(time: number): R | undefined {
    const { heap } = this;
    while (heap.top !== undefined && heap.topDeadline <= time) {
      const deadline = this.rule.deadline(heap.top as R);
      if (deadline === heap.topDeadline) return heap.top as R;
      heap.set(heap.top, deadline);
    }
    return undefined;
  }

  private nextOnDisk(): number {
    const { disk } = this;
    if (this.floorDeadline < Infinity && this.cursorVersion !== disk.store!.version) {
      this.cursorVersion = disk.store!.version;
      this.moveTo(disk.walk(this.floor, this.end));
    }
    return this.floorDeadline;
  }

  private moveTo(cursor: Cursor | undefined): void {
    this.cursor = cursor;
    this.floor = cursor?.key ?? this.end;
    this.floorDeadline = cursor === undefined ? Infinity : readSortableNumber(this.floor, this.prefix.length);
  }

  private diskPrecedes(top: R): boolean {
    const { topDeadline } = this.heap;
    if (this.floorDeadline !== topDeadline) return this.floorDeadline < topDeadline;
    return this.rule.byName === true && this.floor < this.keyOf(top, topDeadline, '');
  }

  private addressIn(key: string): string {
    const start = this.prefix.length + SORTABLE_LENGTH;
    return key.slice(this.rule.byName ? key.indexOf(NAME_END, start) + 1 : start);
  }
}
