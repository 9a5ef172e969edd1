import type { Bytes } from './bytes/writer.ts';
import type { FieldTree, InputRecord } from './record.ts';
import type { Value } from './values/value.ts';

/** What a slot holds. scanner.as has the same numbers. */
export const Slot = {
  number: 0,
  /** A number that V8 need not allocate. */
  smallInteger: 1,
  /** A string of ASCII with no escape, so that its bytes, quotes and all, are its canonical text. */
  plainString: 2,
  string: 3,
  /** Only some of its fields are wanted, and those have slots of their own. */
  map: 4,
  other: 5,
  absent: 6,
  /** It would be a field of something that is no map. */
  unreachable: 7,
} as const;

/** A slot is so many words: its kind, where its text starts and ends, whether a number's text is what would be printed, and that number as a double. */
export const SLOT_WORDS = 6;
export const SLOT_START = 1;
export const SLOT_END = 2;
export const SLOT_IS_CANONICAL = 3;
export const SLOT_NUMBER = 4;

/** The wanted fields of one record, each in a fixed place, with no value built. Their text lies in the bytes. */
export interface FieldSlots extends Bytes {
  /** Two views of the same memory. */
  readonly words: Int32Array;
  readonly doubles: Float64Array;
  /** The first word of a field's slot. Undefined if it has none, as inside a field that is wanted whole. */
  slotOf(path: readonly string[]): number | undefined;
  /** Fills the slots. It never refuses: false means that the record must be decoded the plain way. */
  fill(record: InputRecord): boolean;
  /** What an expression would read of the field, or undefined unless that is null, a bool, a plain number or a string. */
  scalar(slot: number): Value | undefined;
  /** Gives what builds this part of the wanted fields, or more, from the slots. */
  builderOf(fields: FieldTree): () => Value;
}
