import type { Block } from './block.ts';
import type { Run, RunWriter } from './run.ts';

export type Direction = 1 | -1;

class RunCursor {
  /** Undefined once it has run out. */
  block: Block | undefined;
  index: number;
  /** The cursor of a newer run that stood on the same key, when the last was chosen. */
  hiddenBy: RunCursor | undefined = undefined;
  private readonly run: Run;
  private readonly direction: Direction;
  private number: number;

  constructor(run: Run, from: string, direction: Direction) {
    this.run = run;
    this.direction = direction;
    this.number = run.blockFor(from);
    this.block = run.block(this.number);
    this.index = this.block?.search(from) ?? 0;
    if (direction < 0) this.step();
    else if (this.index === this.block?.count) {
      this.index--;
      this.step();
    }
  }

  step(): void {
    this.index += this.direction;
    if (this.block === undefined || this.index < 0 || this.index >= this.block.count) {
      this.block = this.run.block((this.number += this.direction));
      this.index = this.direction > 0 ? 0 : (this.block?.count ?? 0) - 1;
    }
  }
}

/** Hot code: steps through several runs as one. Where they share a key, the newest counts. Removals are shown too. */
export class Cursor {
  /** Undefined once it has run out. */
  key: string | undefined;
  private readonly cursors: readonly RunCursor[];
  private readonly direction: Direction;
  private current: RunCursor | undefined;

  /** `runs` are newest first. Forwards it starts at `from`, and backwards just below it. */
  constructor(runs: readonly Run[], from: string, direction: Direction) {
    this.cursors = runs.map((run) => new RunCursor(run, from, direction));
    this.direction = direction;
    this.choose();
  }

  get isRemoval(): boolean {
    return this.current!.block!.isRemoval(this.current!.index);
  }

  get value(): Buffer {
    return this.current!.block!.value(this.current!.index);
  }

  copyTo(writer: RunWriter): void {
    const { index } = this.current!;
    const block = this.current!.block!;
    const from = block.isRemoval(index) ? null : block.bytes;
    writer.add(this.key!, block.group(index), from, block.valueEnd(index - 1), block.valueEnd(index));
  }

  step(): void {
    const { current } = this;
    if (current === undefined) return;
    for (const cursor of this.cursors) if (cursor === current || cursor.hiddenBy === current) cursor.step();
    this.choose();
  }

  private choose(): void {
    let best: RunCursor | undefined;
    for (const cursor of this.cursors) {
      const { block, index } = cursor;
      cursor.hiddenBy = undefined;
      if (block === undefined) continue;
      const order = best === undefined ? -1 : this.direction * block.compareKeys(index, best.block!, best.index);
      if (order < 0) best = cursor;
      else if (order === 0) cursor.hiddenBy = best;
    }
    this.current = best;
    this.key = best?.block!.key(best.index);
  }
}
