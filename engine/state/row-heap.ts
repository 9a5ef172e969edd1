import type { Row } from './row.ts';

/** How many heaps a row can be in. */
export const HEAP_SLOTS = 5;

/** An entry of the heap is so many numbers. */
const ENTRY = 3;
const [DEADLINE, SERIAL, HANDLE] = [0, 1, 2];

/**
 * Hot code: a binary heap of rows by deadline. A row has a handle that leads to its place, so it can be moved or taken out
 * with no search. The heap holds only numbers, so keeping it in order touches no row.
 */
export class RowHeap {
  private readonly entries: number[] = [];
  /** These two are by handle. */
  private readonly rows: (Row | undefined)[] = [];
  private readonly places: number[] = [];
  private readonly freeHandles: number[] = [];
  private readonly slot: number;
  private readonly byName: boolean;

  /** Equal deadlines go by name if asked, and then by age. */
  constructor(slot: number, byName: boolean) {
    this.slot = slot;
    this.byName = byName;
  }

  get top(): Row | undefined {
    return this.entries.length === 0 ? undefined : this.rowAt(0);
  }

  /** Infinity if it is empty. */
  get topDeadline(): number {
    return this.entries.length === 0 ? Infinity : this.entries[DEADLINE]!;
  }

  set(row: Row, deadline: number): void {
    if (deadline === Infinity) return this.remove(row);
    const handle = this.handleOf(row);
    const place = handle < 0 ? this.append(row) : this.places[handle]!;
    this.entries[place + DEADLINE] = deadline;
    this.sift(place);
  }

  /** Leaves an earlier deadline as it is. A deadline that each event puts off then costs nothing until it comes. */
  setNoLaterThan(row: Row, deadline: number): void {
    const handle = this.handleOf(row);
    const current = handle < 0 ? Infinity : this.entries[this.places[handle]! + DEADLINE]!;
    if (deadline === Infinity ? handle >= 0 : deadline < current) this.set(row, deadline);
  }

  remove(row: Row): void {
    const { entries, rows, places, freeHandles } = this;
    const handle = this.handleOf(row);
    if (handle < 0) return;
    const place = places[handle]!;
    this.swap(place, entries.length - ENTRY);
    for (let popped = 0; popped < ENTRY; popped++) entries.pop();
    this.setHandle(row, -1);
    rows[handle] = undefined;
    freeHandles.push(handle);
    if (place < entries.length) this.sift(place);
    else if (entries.length === 0) rows.length = places.length = freeHandles.length = 0;
  }

  private append(row: Row): number {
    const { entries, rows, places } = this;
    const handle = this.freeHandles.pop() ?? rows.length;
    rows[handle] = row;
    places[handle] = entries.length;
    this.setHandle(row, handle);
    return entries.push(Infinity, row.serial, handle) - ENTRY;
  }

  private sift(from: number): void {
    const { length } = this.entries;
    let place = from;
    while (place > 0 && this.precedes(place, parentOf(place))) place = this.swap(place, parentOf(place));
    for (let child = 2 * place + ENTRY; child < length; child = 2 * place + ENTRY) {
      if (child + ENTRY < length && this.precedes(child + ENTRY, child)) child += ENTRY;
      if (this.precedes(place, child)) break;
      place = this.swap(place, child);
    }
  }

  private precedes(place: number, other: number): boolean {
    const { entries } = this;
    if (entries[place] !== entries[other]) return entries[place]! < entries[other]!;
    if (this.byName) {
      const [name, otherName] = [this.rowAt(place).name, this.rowAt(other).name];
      if (name !== otherName) return name < otherName;
    }
    return entries[place + SERIAL]! < entries[other + SERIAL]!;
  }

  /** Gives `to`. */
  private swap(from: number, to: number): number {
    const { entries, places } = this;
    for (let at = 0; at < ENTRY; at++) {
      const moved = entries[from + at]!;
      entries[from + at] = entries[to + at]!;
      entries[to + at] = moved;
    }
    places[entries[from + HANDLE]! | 0] = from;
    places[entries[to + HANDLE]! | 0] = to;
    return to;
  }

  private rowAt(place: number): Row {
    return this.rows[this.entries[place + HANDLE]! | 0]!;
  }

  private handleOf(row: Row): number {
    const { slot } = this;
    if (slot < 2) return slot === 0 ? row.slot0 : row.slot1;
    return slot === 2 ? row.slot2 : slot === 3 ? row.slot3 : row.slot4;
  }

  private setHandle(row: Row, handle: number): void {
    const { slot } = this;
    if (slot === 0) row.slot0 = handle;
    else if (slot === 1) row.slot1 = handle;
    else if (slot === 2) row.slot2 = handle;
    else if (slot === 3) row.slot3 = handle;
    else row.slot4 = handle;
  }
}

function parentOf(place: number): number {
  return ENTRY * (((place - ENTRY) / (2 * ENTRY)) | 0);
}
