import { KeyIndex } from '../shuffle/key-index.ts';
import { COUNT, layOutRow, NO_CELLS, NO_COLUMN, PartialResult } from '../shuffle/partial.ts';
import type { Columns } from '../state/columns.ts';

const FIRST_ROWS = 8;

/**
 * Hot code: the partial results of one slice of time, from all senders, merged into a row for each key. A window then
 * takes one row for each of its slices, and not one for each sender and commit as well.
 */
export class SliceTotals {
  private readonly columns: Columns;
  private readonly emptyRow: readonly number[];
  private readonly index = new KeyIndex();
  /** Its `cells` are the rows. */
  private readonly row: PartialResult;

  constructor(columns: Columns) {
    const { emptyRow, starts } = layOutRow(columns, COUNT + 1);
    this.columns = columns;
    this.emptyRow = emptyRow;
    this.row = new PartialResult(columns, starts);
    this.row.cells = new Float64Array(FIRST_ROWS * emptyRow.length);
  }

  /** Whether all of a partial result is in cells that the flow still has. */
  static suit({ states, starts }: PartialResult, { cells }: Columns): boolean {
    if (states !== undefined) return false;
    for (let i = 0; i < starts.length; i++)
      if (starts[i] === NO_COLUMN || (starts[i] === NO_CELLS && cells[i])) return false;
    return true;
  }

  get size(): number {
    return this.index.keys.length;
  }

  /** False if a total would not stay exact. What it has not taken is then still in `partial`, and so is the count. */
  add(partial: PartialResult): boolean {
    const found = this.index.find(partial.keyId);
    const at = found >= 0 ? found * this.emptyRow.length : this.addRow(partial);
    const { cells, starts } = this.row;
    for (let i = 0; i < starts.length; i++) {
      const column = this.columns.cells[i];
      if (column?.merge(cells, at + starts[i]!, partial.cells, partial.at + partial.starts[i]!) !== false) continue;
      while (--i >= 0) partial.cells.set(this.columns.cells[i]?.empty ?? [], partial.at + partial.starts[i]!);
      return false;
    }
    cells[at + COUNT]! += partial.count;
    return true;
  }

  /** Only its key, its count and its aggregates mean anything. The next call overwrites it. */
  rowAt(number: number): PartialResult {
    const { row } = this;
    row.keyId = this.index.keys[number]!;
    row.at = number * this.emptyRow.length;
    return row;
  }

  private addRow({ keyId }: PartialResult): number {
    const { row, emptyRow } = this;
    const at = this.index.add(keyId) * emptyRow.length;
    if (at === row.cells.length) {
      const grown = new Float64Array(4 * at);
      grown.set(row.cells);
      row.cells = grown;
    }
    for (let i = 0; i < emptyRow.length; i++) row.cells[at + i] = emptyRow[i]!;
    return at;
  }
}
