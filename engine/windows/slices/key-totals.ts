import type { Order } from '../../aggregates/aggregate.ts';
import type { Columns, Inputs, States } from '../../aggregates/columns.ts';
import { giveBack, lengthened } from '../../bytes/spare-buffers.ts';
import { KeyIndex } from '../../shuffle/key-index.ts';
import { PackedKey } from '../../shuffle/packed-key.ts';
import { COUNT, layOutRow, NO_CELLS, NO_COLUMN, PartialResult } from '../../shuffle/partial.ts';
import type { KeyId } from '../../values/key-id.ts';

const FIRST_ROWS = 4;
/** A row starts with its count of events. */
const HEAD_CELLS = COUNT + 1;

const scratchKey = new PackedKey();

/**
 * Hot code: a row of totals for each key, in one typed array. A row holds doubles. A value that a double cannot hold
 * exactly, such as a long decimal, goes to an ordinary accumulator beside it.
 */
export class KeyTotals {
  readonly width: number;
  private readonly columns: Columns;
  private readonly emptyRow: readonly number[];
  private readonly index = new KeyIndex();
  private readonly overflows = new Map<number, States>();
  /** Its `cells` are the rows. */
  private readonly row: PartialResult;

  constructor(columns: Columns) {
    const { emptyRow, starts } = layOutRow(columns, HEAD_CELLS);
    this.columns = columns;
    this.emptyRow = emptyRow;
    this.width = emptyRow.length;
    this.row = new PartialResult(columns, starts);
    this.row.cells = new Float64Array(FIRST_ROWS * this.width);
  }

  /** Gives its memory to others. It must not be used again. */
  release(): void {
    this.index.release();
    giveBack(this.row.cells);
  }

  get size(): number {
    return this.index.size;
  }

  /** It uses the inputs up. */
  addEvent(keyId: KeyId, inputs: Inputs, order: Order): void {
    const { columns } = this;
    const number = this.numberOf(scratchKey.setId(keyId));
    const { cells } = this.row;
    const at = number * this.width;
    cells[at + COUNT]!++;
    if (!columns.inCells.add(cells, at + HEAD_CELLS, inputs)) columns.add(this.overflowOf(number), inputs, order);
  }

  addPartial(partial: PartialResult): void {
    const { columns } = this;
    const number = this.numberOf(partial.key);
    const { cells, starts } = this.row;
    const at = number * this.width;
    cells[at + COUNT]! += partial.count;
    const { usualStart } = partial;
    let i = usualStart < 0 ? 0 : columns.inCells.merge(cells, at + HEAD_CELLS, partial.cells, partial.at + usualStart);
    for (; i < starts.length; i++) {
      const start = partial.starts[i]!;
      if (start === NO_COLUMN) this.overflowOf(number)[i] = undefined;
      else if (
        start !== NO_CELLS &&
        !partial.folds[i]!.merge(cells, at + starts[i]!, partial.cells, partial.at + start)
      ) {
        const state = this.overflowOf(number)[i];
        if (state !== undefined) partial.folds[i]!.mergeInto(state, partial.cells, partial.at + start);
      }
    }
    if (partial.states !== undefined) columns.merge(this.overflowOf(number), partial.states);
  }

  addAll(from: KeyTotals): void {
    for (let number = 0; number < from.size; number++) this.addPartial(from.rowAt(number));
  }

  /** Only its key, its count and its aggregates mean anything. The next call overwrites it. */
  rowAt(number: number): PartialResult {
    const { row, overflows } = this;
    this.index.keyAt(number, row.key);
    row.at = number * this.width;
    row.states = overflows.size === 0 ? undefined : overflows.get(number);
    return row;
  }

  rowOf(keyId: KeyId): PartialResult | undefined {
    const number = this.index.find(scratchKey.setId(keyId));
    return number < 0 ? undefined : this.rowAt(number);
  }

  clear(): void {
    this.index.clear();
    this.overflows.clear();
  }

  private numberOf(key: PackedKey): number {
    const { row, emptyRow, size } = this;
    const number = this.index.findOrAdd(key);
    if (number < size) return number;
    const at = number * this.width;
    if (at === row.cells.length) row.cells = lengthened(row.cells, at < 4096 ? 4 * at : 2 * at);
    for (let i = 0; i < emptyRow.length; i++) row.cells[at + i] = emptyRow[i]!;
    return number;
  }

  private overflowOf(number: number): States {
    let states = this.overflows.get(number);
    if (states === undefined) this.overflows.set(number, (states = this.columns.create()));
    return states;
  }
}
