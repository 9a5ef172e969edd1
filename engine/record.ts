import type { FieldSlots } from './field-slots.ts';
import type { Value } from './values/value.ts';

export interface Header {
  readonly name: string;
  readonly value: Buffer | null;
}

export const NO_HEADERS: readonly Header[] = [];

/**
 * An input record, seen in place. A reader may move one object over a whole batch,
 * so whoever keeps anything of it past the call must copy that.
 */
export interface InputRecord {
  readonly topic: string;
  readonly partition: number;
  /** In a file, the line number. */
  readonly offset: number;
  /** Null for a file's lines. */
  readonly timestamp: number | null;
  /** A decoder may read ahead in it, so other bytes must come in another Buffer object. */
  readonly buffer: Buffer;
  /** Where the value lies in `buffer`. Both are -1 for a tombstone. */
  readonly valueStart: number;
  readonly valueEnd: number;
  key(): Buffer | null;
  headers(): readonly Header[];
}

/** The part of a value that a plan reads: `true` for all of it, else the fields read, by name. */
export type FieldTree = true | ReadonlyMap<string, FieldTree>;

/** Turns a record's bytes into values. Each throws a `Refusal` for bytes that they cannot read. */
export interface RecordDecoder {
  /** A new value for each call. Fields that the plan does not read may be left out. */
  value(record: InputRecord): Value;
  key(record: InputRecord): Value;
  /** Present if it can find the value's fields without building it. */
  readonly slots?: FieldSlots | undefined;
  /** The full name of the value's Avro or Protobuf type. */
  type?(record: InputRecord): string | null;
}
