import type { States } from '../state/columns.ts';
import type { KeyId } from '../steps/key.ts';
import { KeyIndex } from './key-index.ts';
import { Run } from './partial.ts';

const FIRST_ROWS = 8;

/** What a row's cells could not take. */
export interface Overflow {
  readonly states: States;
  /** Roughly the most bytes that they take. */
  weight: number;
}

/** The partial results of one run, a row for each key, in one typed array. A `Folder` fills and empties it. */
export class PartialTable {
  run = new Run();
  /** The times that it takes. */
  from = NaN;
  to = NaN;
  /** It lies between two sliding windows. */
  isHole = false;
  cells: Float64Array;
  readonly index = new KeyIndex();
  readonly overflows = new Map<number, Overflow>();
  private readonly width: number;

  constructor(width: number) {
    this.width = width;
    this.cells = new Float64Array(FIRST_ROWS * width);
  }

  /** Whether it has far more room than it has used, and so is not worth keeping. */
  get oversized(): boolean {
    return this.cells.length > 8 * this.width * (this.index.keys.length + FIRST_ROWS);
  }

  /** The new row's cells hold anything. */
  addRow(keyId: KeyId): number {
    const row = this.index.add(keyId);
    if (row * this.width === this.cells.length) {
      const cells = new Float64Array(2 * this.cells.length);
      cells.set(this.cells);
      this.cells = cells;
    }
    return row;
  }

  clear(): void {
    this.index.clear();
    this.overflows.clear();
  }
}
