import { type Block, ENTRY_HEAD_BYTES, isRemovalAt, keyEndOf } from './block.ts';
import type { RunWriter } from './run-writer.ts';
import type { Run } from './run.ts';
import { compareKeys, KeyBuffer, type StoredKey, textOfStoredKey } from './stored-key.ts';

export type Direction = 1 | -1;

export interface Search {
  /** Forwards it starts here, and backwards just below. */
  readonly from: string;
  readonly direction: Direction;
  /** Whether it is still used once another cursor has been opened. One that is not shares each run's cache. */
  readonly lasts: boolean;
}

const NO_VIEW = new DataView(new ArrayBuffer(0));
const sought = new KeyBuffer();

/** A place in one run. As a `StoredKey` it is the key there. */
class RunCursor implements StoredKey {
  /** Undefined once it has run out. */
  block: Block | undefined;
  index: number;
  view: DataView = NO_VIEW;
  start = 0;
  end = 0;
  /** Lower for a newer run. */
  readonly age: number;
  private readonly run: Run;
  private readonly lasts: boolean;
  private number: number;

  constructor(run: Run, age: number, from: StoredKey, { direction, lasts }: Search) {
    this.run = run;
    this.age = age;
    this.lasts = lasts;
    this.number = run.blockFor(from);
    this.block = this.read();
    this.index = (this.block?.countBelow(from) ?? 0) - (direction > 0 ? 1 : 0);
    this.step(direction);
  }

  /** Where the entry starts. */
  get head(): number {
    return this.start - ENTRY_HEAD_BYTES;
  }

  get entryEnd(): number {
    return this.block!.startOf(this.index + 1);
  }

  step(direction: Direction): void {
    let { block } = this;
    this.index += direction;
    if (block === undefined || this.index < 0 || this.index >= block.count) {
      this.number += direction;
      this.block = block = this.read();
      if (block === undefined) return;
      this.index = direction > 0 ? 0 : block.count - 1;
    }
    const head = block.startOf(this.index);
    if (block.view !== this.view) this.view = block.view;
    this.start = head + ENTRY_HEAD_BYTES;
    this.end = keyEndOf(block.view, head);
  }

  private read(): Block | undefined {
    const { run, number } = this;
    if (number < 0 || number >= run.info.blocks) return undefined;
    return this.lasts ? run.read(number, this.block) : run.glance(number);
  }
}

/** Hot code: steps through several runs as one. Where they share a key, the newest counts. Removals are shown too. */
export class Cursor {
  /** Those that have not run out, with the next last. One run often leads for long, and then costs one comparison a step. */
  private readonly waiting: RunCursor[] = [];
  private readonly direction: Direction;
  private current: RunCursor | undefined;
  private text: string | undefined = undefined;

  /** `runs` are newest first. */
  constructor(runs: readonly Run[], search: Search) {
    this.direction = search.direction;
    sought.set(search.from);
    runs.forEach((run, age) => this.enqueue(new RunCursor(run, age, sought, search)));
    this.current = this.waiting.pop();
  }

  get hasRunOut(): boolean {
    return this.current === undefined;
  }

  get key(): string {
    const { block, start, end } = this.current!;
    return (this.text ??= textOfStoredKey(block!.buffer, start, end));
  }

  get isRemoval(): boolean {
    return isRemovalAt(this.current!.view, this.current!.head);
  }

  /** Good until it steps. */
  get value(): Buffer {
    const { block, end, entryEnd } = this.current!;
    return block!.buffer.subarray(end, entryEnd);
  }

  /** Below zero if its key comes before that one. */
  compare(key: StoredKey): number {
    const { view, start, end } = this.current!;
    return compareKeys(view, start, end, key);
  }

  copyTo(writer: RunWriter): void {
    const { block, head, entryEnd } = this.current!;
    writer.add(block!, head, entryEnd);
  }

  step(): void {
    const { current, waiting, direction } = this;
    if (current === undefined) return;
    while (waiting.length > 0 && haveSameKey(waiting[waiting.length - 1]!, current)) {
      const hidden = waiting.pop()!;
      hidden.step(direction);
      this.enqueue(hidden);
    }
    current.step(direction);
    this.text = undefined;
    if (current.block !== undefined && (waiting.length === 0 || this.precedes(current, waiting[waiting.length - 1]!)))
      return;
    this.current = waiting.pop();
    this.enqueue(current);
  }

  private enqueue(cursor: RunCursor): void {
    if (cursor.block === undefined) return;
    const { waiting } = this;
    let at = waiting.push(cursor) - 1;
    for (; at > 0 && this.precedes(waiting[at - 1]!, cursor); at--) waiting[at] = waiting[at - 1]!;
    waiting[at] = cursor;
  }

  private precedes({ view, start, end, age }: RunCursor, other: RunCursor): boolean {
    return (this.direction * compareKeys(view, start, end, other) || age - other.age) < 0;
  }
}

/** Neighbouring keys share their start, so the last byte tells most of them apart. */
function haveSameKey({ view, start, end }: StoredKey, other: StoredKey): boolean {
  if (end - start !== other.end - other.start) return false;
  return view.getUint8(end - 1) === other.view.getUint8(other.end - 1) && compareKeys(view, start, end, other) === 0;
}
