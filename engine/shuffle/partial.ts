import type { CompiledStep } from '../plan/compiled.ts';
import type { Cells } from '../aggregates/aggregate.ts';
import type { Columns, States } from '../aggregates/columns.ts';
import { type DeadLetters, PARTIAL_RESULT } from '../events/dead-letters.ts';
import { blame } from '../refusal.ts';
import { type KeyId, valueOfKey } from '../values/key-id.ts';
import { Timestamp } from '../values/value.ts';
import { PackedKey } from './packed-key.ts';

export interface RunPartition {
  /** Empty if the events are an earlier window's results. */
  topic: string;
  partition: number;
  offset: number;
}

/** What many partial results have in common. Their places and times are counted from here, to keep them short. */
export class Run {
  start = NaN;
  end = NaN;
  timestamp = NaN;
  /** It only grows. */
  readonly partitions: RunPartition[] = [];
}

/** The first cells of a partial result's row. Those of its aggregates follow. */
export const COUNT = 0;
export const START = 1;
export const END = 2;
/** That of its first record, as an index into the run's. */
export const PARTITION = 3;
export const FIRST_OFFSET = 4;
/** NaN once it has records of several partitions. */
export const LAST_OFFSET = 5;
/** That of its first record, or NaN. */
export const TIMESTAMP = 6;
export const HEAD_CELLS = 7;
/** In a packet or a segment, a row has its key's cell in front. */
export const KEY_CELLS = 1;

/** In place of where an aggregate's cells start: it has none, or the sender did not have the aggregate at all. */
export const NO_CELLS = -1;
export const NO_COLUMN = -2;

/** An empty row with the aggregates' cells after `headCells` zeros, and where each aggregate's start. */
export function layOutRow(columns: Columns, headCells: number): { emptyRow: number[]; starts: number[] } {
  const emptyRow = new Array<number>(headCells).fill(0);
  const starts = columns.cells.map((cells) => (cells ? emptyRow.push(...cells.empty) - cells.empty.length : NO_CELLS));
  return { emptyRow, starts };
}

/** Events of one key, folded together before the shuffle. One object moves over many. */
export class PartialResult {
  readonly key = new PackedKey();
  run = new Run();
  cells: Float64Array = new Float64Array(0);
  /** Where its row starts in `cells`. */
  at = 0;
  /** What the cells could not take, if anything. */
  states: States | undefined = undefined;
  /** For each aggregate, where its cells start in the row. */
  readonly starts: number[];
  /** For each aggregate, what reads those cells. */
  readonly folds: (Cells<unknown> | undefined)[];
  /** Where the aggregates' cells start in the row, if they lie just as the flow's own do. Otherwise -1. */
  usualStart = -1;
  private readonly columns: Columns;

  constructor(columns: Columns, starts: number[]) {
    this.columns = columns;
    this.starts = starts;
    this.folds = [...columns.cells];
    this.findUsualStart();
  }

  /** Says where the stored rows that it moves over have an aggregate's cells, and how many. */
  placeColumn(index: number, start: number, width: number): void {
    const cells = this.columns.cells[index];
    this.starts[index] = width === 0 ? NO_CELLS : start;
    this.folds[index] = width === cells?.narrow?.empty.length ? cells.narrow : cells;
    this.findUsualStart();
  }

  /** For a key that is text, reading this makes a string. */
  get keyId(): KeyId {
    return this.key.id;
  }

  set keyId(keyId: KeyId) {
    this.key.setId(keyId);
  }

  get count(): number {
    return this.cells[this.at + COUNT]!;
  }

  /** Of its slice, its session, or for a global window the span of its events' times. */
  get start(): number {
    return this.run.start + this.cells[this.at + START]!;
  }

  get end(): number {
    return this.run.end + this.cells[this.at + END]!;
  }

  mergeInto(into: States): void {
    const { columns, states, usualStart } = this;
    if (usualStart >= 0) columns.inCells.mergeInto(into, this.cells, this.at + usualStart);
    else this.mergeEachInto(into);
    if (states !== undefined) columns.merge(into, states);
  }

  private mergeEachInto(into: States): void {
    const { starts, folds, cells, at } = this;
    for (let i = 0; i < starts.length; i++) {
      const start = starts[i]!;
      const state = into[i];
      if (start === NO_COLUMN) into[i] = undefined;
      else if (start !== NO_CELLS && state !== undefined) folds[i]!.mergeInto(state, cells, at + start);
    }
  }

  private findUsualStart(): void {
    const { columns, starts, folds } = this;
    const first = starts.find((start) => start >= 0) ?? 0;
    let next = first;
    const isUsual = columns.cells.every((cells, index) => {
      const start = cells === undefined ? NO_CELLS : next;
      next += cells?.empty.length ?? 0;
      return starts[index] === start && folds[index] === cells;
    });
    this.usualStart = isUsual ? first : -1;
  }
}

/** Its records' bytes are gone, so the dead letter says what they came to and where they are. */
export function refusePartial(
  error: unknown,
  partial: PartialResult,
  step: CompiledStep,
  deadLetters: DeadLetters,
): void {
  const { run, cells, at, count } = partial;
  const { topic, partition, offset } = run.partitions[cells[at + PARTITION]!]!;
  const firstOffset = offset + cells[at + FIRST_OFFSET]!;
  const lastOffset = Number.isNaN(cells[at + LAST_OFFSET]) ? null : offset + cells[at + LAST_OFFSET]!;
  const states = step.columns.create();
  partial.mergeInto(states);
  const value = {
    key: valueOfKey(partial.keyId),
    span: { start: new Timestamp(partial.start), end: new Timestamp(partial.end) },
    result: step.columns.result(states),
    count,
    source: topic === '' ? null : { topic, partition, firstOffset, lastOffset },
  };
  const timestamp = Number.isNaN(cells[at + TIMESTAMP]) ? null : run.timestamp + cells[at + TIMESTAMP]!;
  const place = topic === '' ? undefined : { topic, partition, offset: firstOffset, timestamp };
  deadLetters.refuseValue(blame(error, step.name, `${PARTIAL_RESULT}${count} events`), value, place);
}
