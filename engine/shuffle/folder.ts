import { ByteWriter } from '../bytes/writer.ts';
import type { CompiledStep, FoldableWindow } from '../plan/compiled.ts';
import type { Columns, Inputs } from '../state/columns.ts';
import type { FlowEvent } from '../steps/event.ts';
import type { KeyId } from '../steps/key.ts';
import { PartialTable } from './partial-table.ts';
import { COUNT, END, FIRST_OFFSET, HEAD_CELLS, LAST_OFFSET, NO_CELLS, PartialResult } from './partial.ts';
import { Run, START, TIMESTAMP } from './partial.ts';

/** Past any of these, everything held is handed over. */
const MAX_PARTIALS = 100_000;
const MAX_TABLES = 10_000;
const MAX_HELD_WEIGHT = 32 * 1024 * 1024;
const MAX_PARTIAL_WEIGHT = 128 * 1024;
const NUMBER_WEIGHT = 16;
const ORDER_WEIGHT = 48;
/** What a row's states take in memory, while they hold nothing. */
const STATES_WEIGHT = 512;

const NO_TABLE = new PartialTable(HEAD_CELLS);

/** The step's window, if its trigger and the rest of it give the same panes for partial results as for events. */
export function foldableWindow({ window, trigger, deduplicate }: CompiledStep): FoldableWindow | undefined {
  // A late count is no obstacle, since an event behind the watermark travels whole.
  const needsEachEvent = deduplicate ?? trigger.early?.count ?? trigger.early?.when ?? trigger.late.when;
  if (needsEachEvent !== undefined || trigger.early?.delay === 0) return undefined;
  return window?.kind === 'fixed' || window?.kind === 'session' || window?.kind === 'global' ? window : undefined;
}

/**
 * Hot code: folds events into partial results, within bounded memory. Fixed windows have a table for each slice and
 * source partition. Sessions and global windows have a single one, since there a key's events must stay in order.
 */
export class Folder {
  private readonly window: FoldableWindow;
  private readonly columns: Columns;
  private readonly send: (partial: PartialResult) => void;
  private readonly maxWeight: number;
  private readonly inputs: Inputs;
  private readonly partial: PartialResult;
  private readonly emptyRow: Float64Array;
  private readonly scratch = new ByteWriter();
  /** By the start of their slice. */
  private readonly tables = new Map<number, PartialTable[]>();
  private spares: PartialTable[] = [];
  /** Most events fall in the table of the last, or straddle one bound. */
  private table = NO_TABLE;
  private tableBefore = NO_TABLE;
  private held = 0;
  private heldWeight = 0;

  constructor(
    window: FoldableWindow,
    columns: Columns,
    maxPacketBytes: number,
    send: (partial: PartialResult) => void,
  ) {
    this.window = window;
    this.columns = columns;
    this.send = send;
    this.maxWeight = Math.min(MAX_PARTIAL_WEIGHT, maxPacketBytes / 4);
    this.inputs = columns.blank();
    const row = new Array<number>(HEAD_CELLS).fill(0);
    const starts = columns.cells.map((cells) => (cells ? row.push(...cells.empty) - cells.empty.length : NO_CELLS));
    this.emptyRow = Float64Array.from(row);
    this.partial = new PartialResult(columns, starts);
  }

  /** False if the event is too large to fold, and must travel whole. Throws a `Refusal`. */
  add(event: FlowEvent): boolean {
    const { window } = this;
    this.columns.read(event, this.inputs);
    const weight = this.weigh(event);
    if (weight > this.maxWeight) return false;
    const table = takes(this.table, event) ? this.table : this.tableFor(event);
    if (table.isHole) return true;

    let row = table.index.find(event.keyId);
    if (window.kind === 'fixed') {
      if (row < 0 || (weight > 0 && this.isHeavy(table, row, weight))) row = this.open(table, row, event);
    } else {
      row = this.stretch(table, row, event, weight);
    }
    this.fold(table, row, event, weight);
    if (this.held >= MAX_PARTIALS || this.heldWeight >= MAX_HELD_WEIGHT) this.flush();
    return true;
  }

  /** A whole event must not overtake its key's earlier events where they decide which window it joins. */
  flushKey(keyId: KeyId): void {
    const row = this.window.kind === 'fixed' ? -1 : this.table.index.find(keyId);
    if (row >= 0) this.sendRow(this.table, row);
  }

  flush(): void {
    const tables = [...this.tables.values()].flat();
    for (const table of tables) {
      for (let row = 0; row < table.index.keys.length; row++) this.sendRow(table, row);
    }
    this.spares = tables.filter((table) => !table.oversized);
    for (const table of this.spares) table.clear();
    this.tables.clear();
    this.table = this.tableBefore = NO_TABLE;
    this.held = this.heldWeight = 0;
  }

  private fold(table: PartialTable, row: number, event: FlowEvent, weight: number): void {
    const { inputs, columns } = this;
    const { starts } = this.partial;
    const { cells } = table;
    const at = row * this.emptyRow.length;
    cells[at + COUNT]!++;
    cells[at + LAST_OFFSET] = event.offset - table.run.offset;
    let overflows = false;
    for (let i = 0; i < inputs.length; i++) {
      const input = inputs[i];
      if (input === undefined) continue;
      if (columns.cells[i]?.add(cells, at + starts[i]!, input) === true) inputs[i] = undefined;
      else overflows = true;
    }
    if (overflows) this.overflow(table, row, event, weight);
  }

  private overflow({ overflows }: PartialTable, row: number, event: FlowEvent, weight: number): void {
    let overflow = overflows.get(row);
    if (overflow === undefined) {
      overflows.set(row, (overflow = { states: this.columns.create(), weight: 0 }));
      this.heldWeight += STATES_WEIGHT;
    }
    this.columns.add(overflow.states, this.inputs, event);
    overflow.weight += weight;
    this.heldWeight += weight;
  }

  private isHeavy({ overflows }: PartialTable, row: number, weight: number): boolean {
    return (overflows.get(row)?.weight ?? 0) + weight > this.maxWeight;
  }

  /** Gives the row of a session or a global window, with bounds that cover the event. */
  private stretch(table: PartialTable, found: number, event: FlowEvent, weight: number): number {
    const { window } = this;
    const { run } = table;
    const start = event.eventTime;
    const end = window.kind === 'session' ? window.endOf(event) : start + 1;
    const reach = window.kind === 'session' ? window.reach : Infinity;
    const { cells } = table;
    const at = found * this.emptyRow.length;
    const joins =
      found >= 0 &&
      cells[at + COUNT]! > 0 &&
      start < run.end + cells[at + END]! + reach &&
      end > run.start + cells[at + START]! - reach &&
      !(weight > 0 && this.isHeavy(table, found, weight));
    if (joins) {
      cells[at + START] = Math.min(cells[at + START]!, start - run.start);
      cells[at + END] = Math.max(cells[at + END]!, end - run.end);
      return found;
    }
    const row = this.open(table, found, event);
    table.cells[row * this.emptyRow.length + START] = start - run.start;
    table.cells[row * this.emptyRow.length + END] = end - run.end;
    return row;
  }

  /** Starts the key's row afresh. If it has one, what is in it is sent first. */
  private open(table: PartialTable, found: number, event: FlowEvent): number {
    const { emptyRow } = this;
    if (found >= 0) this.sendRow(table, found);
    else this.held++;
    const row = found >= 0 ? found : table.addRow(event.keyId);
    const { cells, run } = table;
    const at = row * emptyRow.length;
    for (let i = 0; i < emptyRow.length; i++) cells[at + i] = emptyRow[i]!;
    cells[at + FIRST_OFFSET] = event.offset - run.offset;
    cells[at + TIMESTAMP] = (event.origin.record?.timestamp ?? NaN) - run.timestamp;
    return row;
  }

  /** A row that has been sent keeps its place, with a count of 0. */
  private sendRow(table: PartialTable, row: number): void {
    const { partial } = this;
    const { cells, overflows } = table;
    const at = row * this.emptyRow.length;
    if (cells[at + COUNT] === 0) return;
    partial.keyId = table.index.keys[row]!;
    partial.run = table.run;
    partial.cells = cells;
    partial.at = at;
    partial.states = overflows.size === 0 ? undefined : overflows.get(row)?.states;
    this.send(partial);
    cells[at + COUNT] = 0;
    if (partial.states !== undefined) overflows.delete(row);
  }

  private tableFor(event: FlowEvent): PartialTable {
    const table = takes(this.tableBefore, event) ? this.tableBefore : this.findTable(event);
    this.tableBefore = this.table;
    return (this.table = table);
  }

  private findTable(event: FlowEvent): PartialTable {
    const time = event.eventTime;
    const grid = this.window.kind === 'fixed' ? this.window.grid : undefined;
    const { start, end } = grid?.sliceOf(time) ?? { start: -Infinity, end: Infinity };
    const known = this.tables.get(start)?.find((table) => takes(table, event));
    if (known !== undefined) return known;
    if (this.tables.size >= (grid === undefined ? 1 : MAX_TABLES)) this.flush();

    const table = this.spares.pop() ?? new PartialTable(this.emptyRow.length);
    table.from = start;
    table.to = end;
    table.isHole = grid?.isHole(time) ?? false;
    const run = (table.run = new Run());
    const { record } = event.origin;
    run.topic = record === null ? '' : event.topic;
    run.partition = record === null ? 0 : event.partition;
    run.start = grid === undefined ? time : start;
    run.end = grid === undefined ? time : end;
    run.offset = event.offset;
    run.timestamp = record?.timestamp ?? 0;
    this.tables.set(start, [...(this.tables.get(start) ?? []), table]);
    return table;
  }

  /** About the most that the event's inputs add to the states' bytes, so that a partial result fits in a packet. */
  private weigh(event: FlowEvent): number {
    const { inputs, columns } = this;
    let weight = 0;
    for (let i = 0; i < inputs.length; i++) {
      const input = inputs[i];
      // An aggregate that has cells does not grow with numbers.
      if (input === undefined || ((typeof input === 'number' || input === true) && columns.cells[i] !== undefined)) continue;
      weight += this.weighInput(i, event);
    }
    return weight;
  }

  private weighInput(index: number, event: FlowEvent): number {
    const aggregate = this.columns.aggregates[index]!;
    const input = this.inputs[index];
    const weight = aggregate.ordered ? NUMBER_WEIGHT + ORDER_WEIGHT + event.topic.length : NUMBER_WEIGHT;
    if (typeof input === 'string') return weight + 3 * input.length;
    if (typeof input !== 'object' || input === null) return weight;
    aggregate.encodeInput(input, this.scratch.reset());
    return weight + this.scratch.length;
  }
}

function takes({ from, to, run }: PartialTable, event: FlowEvent): boolean {
  if (!(event.eventTime >= from && event.eventTime < to)) return false;
  return event.origin.record === null || (event.partition === run.partition && event.topic === run.topic);
}
