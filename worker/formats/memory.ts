// A small record can decode to a huge value: `{}` takes 2 bytes in JSON and 56 in the heap. V8 ends the process when the
// heap is full, so each format estimates what a record will take, and refuses it first.
import { Refusal } from '../../engine/refusal.ts';
import { heapLimit } from '../heap.ts';

/** What one decoded record may take. State may fill most of the rest. */
export const DECODED_RECORD_BYTES = Math.floor(heapLimit() / 4);

/** Roughly what V8 takes for each, in bytes. */
export const HEAP_COST = {
  /** An empty list or map. */
  container: 64,
  /** A place in a list or a record, with a number or an empty string in it. */
  item: 32,
  /** A name that comes from data, with its place in a hash table. */
  name: 64,
  /** Bytes, a decimal or a time. */
  object: 200,
  /** A string with one character past Latin-1 takes two bytes for each. */
  character: 2,
} as const;

export function tooLargeForMemory(): Refusal {
  const limit = Math.floor(DECODED_RECORD_BYTES / 2 ** 20);
  return new Refusal(
    'TooLarge',
    `decoded, the record would take over ${limit} MiB, a quarter of the heap; raise the memory limit, or split the record`,
  );
}

/** What is left of `DECODED_RECORD_BYTES` for the record at hand. */
export class MemoryBudget {
  private left = DECODED_RECORD_BYTES;

  charge(bytes: number): void {
    if ((this.left -= bytes) < 0) throw tooLargeForMemory();
  }
}
