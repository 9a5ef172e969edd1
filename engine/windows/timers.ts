/** Something that waits in one queue at most. */
export interface Timed {
  /** The queue's own. It starts as -1. */
  timerIndex: number;
}

/** A binary heap of deadlines. A timer can be moved or cancelled in place, so a closed window is not kept alive. */
export class TimerQueue<T extends Timed> {
  private readonly deadlines: number[] = [];
  private readonly items: T[] = [];

  /** Infinity if it is empty. */
  get next(): number {
    return this.deadlines.length === 0 ? Infinity : this.deadlines[0]!;
  }

  isDue(time: number): boolean {
    return this.deadlines.length > 0 && this.deadlines[0]! <= time;
  }

  set(item: T, deadline: number): void {
    this.settle(item, deadline, item.timerIndex < 0 ? this.items.length : item.timerIndex);
  }

  /** Leaves an earlier deadline as it is. A deadline that each event puts off then costs nothing until it comes. */
  noLaterThan(item: T, deadline: number): void {
    if (item.timerIndex < 0 || deadline < this.deadlines[item.timerIndex]!) this.set(item, deadline);
  }

  pop(): T {
    const first = this.items[0]!;
    this.cancel(first);
    return first;
  }

  cancel(item: T): void {
    const index = item.timerIndex;
    if (index < 0) return;
    item.timerIndex = -1;
    const last = this.items.pop()!;
    const deadline = this.deadlines.pop()!;
    if (last !== item) this.settle(last, deadline, index);
  }

  /** Moves the hole at `from` up or down to where the deadline belongs. Equal deadlines move nothing. */
  private settle(item: T, deadline: number, from: number): void {
    const { deadlines } = this;
    let hole = from;
    while (hole > 0 && deadlines[(hole - 1) >> 1]! > deadline) hole = this.fill(hole, (hole - 1) >> 1);
    for (let child = 2 * hole + 1; child < deadlines.length; child = 2 * hole + 1) {
      if (child + 1 < deadlines.length && deadlines[child + 1]! < deadlines[child]!) child++;
      if (deadlines[child]! >= deadline) break;
      hole = this.fill(hole, child);
    }
    this.put(hole, item, deadline);
  }

  private fill(hole: number, from: number): number {
    this.put(hole, this.items[from]!, this.deadlines[from]!);
    return from;
  }

  private put(index: number, item: T, deadline: number): void {
    this.items[index] = item;
    this.deadlines[index] = deadline;
    item.timerIndex = index;
  }
}
