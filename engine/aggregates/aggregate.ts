import type { Reader } from 'protobufjs/minimal.js';
import type { ByteWriter } from '../bytes/writer.ts';
import type { Expression } from '../expressions/compile.ts';
import type { Scope } from '../expressions/scope.ts';
import type { Syntax } from '../expressions/syntax.ts';
import type { Value } from '../values/value.ts';
import type { RowFold } from './rows/row-fold.ts';

/** Where an event stands among all others. The caller may reuse one object, so an aggregate copies what it keeps. */
export interface Order {
  readonly time: number;
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
  /** Tells apart the events that `flatMap` made of one record. */
  readonly item: number;
}

/** How values are folded into a state. Any split and merge of the same inputs gives the same result. */
export interface Fold<State = unknown, Input = unknown> {
  /** Whether the result is one value and not a list, and so fit for a table's `result` column. */
  readonly scalar: boolean;
  /** Whether a state takes only a few words, however much is added. */
  readonly small: boolean;
  /** Whether `add` looks at `order`. */
  readonly ordered: boolean;

  create(): State;
  /** Never throws. One input may be added to many states. */
  add(state: State, input: Input, order: Order): void;
  /** Leaves `from` as it is, and shares nothing mutable with it. The cost is that of `from`. */
  merge(into: State, from: State): void;
  /** Never throws, and may be asked again after more is added. */
  result(state: State): Value;

  /** Writes the fields of the state's message in aggregates.proto. The caller frames them. */
  encode(state: State, writer: ByteWriter): void;
  /** Reads fields up to the position `end`. It keeps no reference to the reader's bytes. */
  decode(reader: Reader, end: number): State;

  /** Present if the state grows with its inputs. */
  readonly parts?: Parts<State>;
  /** Present if the usual inputs can be folded into a few numbers. */
  readonly cells?: Cells<State>;
  /** Takes the place of `cells` in an aggregate that calls `decimal()`. */
  readonly decimalCells?: Cells<State>;
}

/**
 * Folds the usual inputs into a few cells of a typed array, so that folding before the shuffle makes no objects.
 * The cells travel in packets, so their number and meaning are a stored format.
 */
export interface Cells<State> {
  /** What they hold before the first input. */
  readonly empty: readonly number[];
  /** For those that take decimals too: the ones that do not, whose cells come first. The first release has only those. */
  readonly narrow?: Cells<State>;
  /** False, with nothing changed, for an input that they cannot take exactly. That one goes to a state. */
  add(cells: Float64Array, at: number, input: unknown): boolean;
  /** Adds in the inputs of other cells. False, with nothing changed, if the outcome would not be exact. */
  merge(cells: Float64Array, at: number, from: Float64Array, fromAt: number): boolean;
  /** Has the effect of adding to the state every input that the cells took. */
  mergeInto(state: State, cells: Float64Array, at: number): void;
}

/**
 * Stores a growing state as write-once parts, and a short rest that goes in the window's own entry.
 * To save: `cut`, then `encodeRest`. To restore, in any order: `restore` each part, and `decode` or `merge` the rest.
 * What `merge` brings in is in no part yet, so the parts of a window that was merged away must be closed.
 */
export interface Parts<State> {
  /** Whether an input changes nothing that is in a part, and so can be added while the parts are unread. */
  readonly appends: boolean;
  /** Moves what is in no part yet into new parts. Null while it is little enough to stay in the rest. */
  cut(state: State): Cut | null;
  /** As `encode`, but only what is in no part. */
  encodeRest(state: State, writer: ByteWriter): void;
  restore(state: State, part: Uint8Array): void;
}

export interface Cut {
  /** Every earlier part of this state is void, and must be closed. */
  readonly replaces: boolean;
  /** Each stays near 256 KiB, unless a single value is larger. */
  readonly parts: readonly Buffer[];
}

/** One entry of a step's `aggregates`, compiled. */
export interface Aggregate<State = unknown, Input = unknown> extends Fold<State, Input> {
  /** The same for any two sources that differ only in layout. */
  readonly definition: string;
  /** How it works over updates, if it can. It takes what `read` gives. */
  readonly overRows: RowFold | undefined;
  /** Its arguments and its `where`, for the fields that they read. */
  readonly expressions: readonly Expression[];
  /** What the event gives to `add`, or undefined if it is skipped. It may throw a `Refusal`, and touches no state. */
  read(scope: Scope): Input | undefined;
  /** The pieces of `read`, for an aggregate of one argument at most. */
  readonly simple: SimpleRead<Input> | undefined;
  /**
   * Sentences for the user, once `read` has met input that probably gives a result that was not meant, such as numbers
   * in strings for `max`. It never changes after that, and is not stored.
   */
  warning(): string | undefined;
}

export interface SimpleRead<Input> {
  /** Its `where`s, in the order in which they are asked. */
  readonly conditions: readonly Syntax[];
  readonly argument: Syntax | undefined;
  /** For an argument that is not null. It may throw a `Refusal`. */
  readonly inputOf: (value: Value) => Input | undefined;
}

/** The layout of aggregates.proto. States do not carry it: the entry or packet around them has a version. */
export const AGGREGATE_FORMAT_VERSION = 1;
