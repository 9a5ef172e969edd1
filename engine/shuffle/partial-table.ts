import type { Order } from '../aggregates/aggregate.ts';
import type { Columns, Inputs } from '../aggregates/columns.ts';
import type { CellLoops } from '../aggregates/unrolled.ts';
import { giveBack, lengthened } from '../bytes/spare-buffers.ts';
import { KeyIndex } from './key-index.ts';
import { Overflows } from './overflows.ts';
import { PackedKey } from './packed-key.ts';
import { COUNT, END, FIRST_OFFSET, HEAD_CELLS, LAST_OFFSET, layOutRow, PartialResult } from './partial.ts';
import { PARTITION, Run, START, TIMESTAMP } from './partial.ts';

const FIRST_ROWS = 8;
/** A key's text lies in a buffer that doubles as it grows. */
const KEY_BYTE_WEIGHT = 2;

/** What folding needs of one event. */
export class Addend implements Order {
  readonly key = new PackedKey();
  tag = 0;
  /** The span that it gives a session or a global window. */
  time = NaN;
  end = NaN;
  offset = NaN;
  timestamp = NaN;
  /** Its partition's index in its table's run. */
  place = 0;
  /** Only an ordered aggregate reads these three, so they are set only for an event that has weight. */
  topic = '';
  partition = 0;
  item = 0;
  /** Roughly the most bytes that its inputs add to states. */
  weight = 0;
  /** Its key's row, or -1 if there was none when `warmRow` looked. */
  row = -1;
  readonly inputs: Inputs;

  constructor(inputs: Inputs) {
    this.inputs = inputs;
  }
}

/** What the tables of one folder share. */
export class TableRules {
  readonly columns: Columns;
  /** How near an event must be to join a row's span. Undefined where all rows have the run's span. */
  readonly reach: number | undefined;
  readonly maxWeight: number;
  readonly send: (partial: PartialResult) => void;
  readonly emptyRow: Float64Array;
  readonly partial: PartialResult;
  inCells: CellLoops;
  /** Of all the tables together. */
  rows = 0;
  events = 0;
  weight = 0;

  constructor(columns: Columns, reach: number | undefined, maxWeight: number, send: TableRules['send']) {
    this.columns = columns;
    this.inCells = columns.inCells;
    this.reach = reach;
    this.maxWeight = maxWeight;
    this.send = send;
    const { emptyRow, starts } = layOutRow(columns, HEAD_CELLS);
    this.emptyRow = Float64Array.from(emptyRow);
    this.partial = new PartialResult(columns, starts);
  }
}

/** Hot code: the partial results of one run, a row for each key, in one typed array. */
export class PartialTable {
  readonly run = new Run();
  /** The times that it takes. */
  from = NaN;
  to = NaN;
  /** The index in the run of the partition that it took from last. */
  place = 0;
  /** It lies between two sliding windows. */
  isHole = false;
  readonly index = new KeyIndex();
  private readonly rules: TableRules;
  private readonly width: number;
  private cells: Float64Array;
  private overflows: Overflows | undefined = undefined;
  private events = 0;
  private weight = 0;

  constructor(rules: TableRules) {
    this.rules = rules;
    this.width = rules.emptyRow.length;
    this.cells = new Float64Array(FIRST_ROWS * this.width);
  }

  /** Gives its memory to others. It must not be used again. */
  release(): void {
    const { rules } = this;
    rules.rows -= this.index.size;
    rules.events -= this.events;
    rules.weight -= this.weight;
    this.index.release();
    this.overflows?.release();
    giveBack(this.cells);
  }

  /** Finds the addend's row, and loads its memory. What it gives means nothing. */
  warmRow(addend: Addend): number {
    const { cells, width } = this;
    const at = Math.max(0, (addend.row = this.index.find(addend.key, addend.tag))) * width;
    return cells[at]! + cells[at + (width >> 1)]! + cells[at + width - 1]!;
  }

  add(addend: Addend): void {
    const { rules, run } = this;
    const found = addend.row >= 0 ? addend.row : this.index.find(addend.key, addend.tag);
    const row = found >= 0 && this.joins(found, addend) ? found : this.open(found, addend);
    const { cells } = this;
    const at = row * this.width;
    cells[at + COUNT]!++;
    this.events++;
    rules.events++;
    const offset = addend.offset - run.partitions[addend.place]!.offset;
    cells[at + LAST_OFFSET] = cells[at + PARTITION] === addend.place ? Math.max(cells[at + LAST_OFFSET]!, offset) : NaN;
    if (rules.reach !== undefined) {
      cells[at + START] = Math.min(cells[at + START]!, addend.time - run.start);
      cells[at + END] = Math.max(cells[at + END]!, addend.end - run.end);
    }
    if (!rules.inCells.add(cells, at + HEAD_CELLS, addend.inputs)) this.overflow(row, addend);
  }

  /** A row that has been sent keeps its place, with a count of 0. */
  sendRow(row: number): void {
    const { cells, rules } = this;
    const { partial } = rules;
    const at = row * this.width;
    if (cells[at + COUNT] === 0) return;
    this.index.keyAt(row, partial.key);
    partial.run = this.run;
    partial.cells = cells;
    partial.at = at;
    partial.states = this.overflows?.take(row);
    rules.send(partial);
    cells[at + COUNT] = 0;
  }

  sendAll(): void {
    for (let row = 0; row < this.index.size; row++) this.sendRow(row);
  }

  private joins(row: number, { time, end, weight }: Addend): boolean {
    const { cells, run } = this;
    const { reach, maxWeight } = this.rules;
    const at = row * this.width;
    if (weight > 0 && (this.overflows?.weightOf(row) ?? 0) + weight > maxWeight) return false;
    if (reach === undefined) return true;
    return (
      cells[at + COUNT]! > 0 &&
      time < run.end + cells[at + END]! + reach &&
      end > run.start + cells[at + START]! - reach
    );
  }

  /** Starts the key's row afresh. If it has one, what is in it is sent first. */
  private open(found: number, addend: Addend): number {
    if (found >= 0) this.sendRow(found);
    const row = found >= 0 ? found : this.addRow(addend);
    const { cells, run, width } = this;
    const { emptyRow, reach } = this.rules;
    const at = row * width;
    for (let i = 0; i < width; i++) cells[at + i] = emptyRow[i]!;
    cells[at + PARTITION] = addend.place;
    cells[at + FIRST_OFFSET] = addend.offset - run.partitions[addend.place]!.offset;
    cells[at + TIMESTAMP] = addend.timestamp - run.timestamp;
    if (reach !== undefined) {
      cells[at + START] = Infinity;
      cells[at + END] = -Infinity;
    }
    return row;
  }

  private addRow({ key, tag }: Addend): number {
    const row = this.index.findOrAdd(key, tag);
    this.rules.rows++;
    if (key.isText) this.addWeight(KEY_BYTE_WEIGHT * (key.end - key.start));
    if (row * this.width === this.cells.length) this.cells = lengthened(this.cells, 2 * this.cells.length);
    return row;
  }

  private overflow(row: number, addend: Addend): void {
    this.overflows ??= new Overflows(this.rules.columns);
    this.addWeight(this.overflows.add(row, addend.inputs, addend.weight, addend));
  }

  private addWeight(weight: number): void {
    this.weight += weight;
    this.rules.weight += weight;
  }
}
