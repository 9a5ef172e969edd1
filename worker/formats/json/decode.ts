import type { FieldSlots } from '../../../engine/field-slots.ts';
import type { FieldTree } from '../../../engine/record.ts';
import { Refusal } from '../../../engine/refusal.ts';
import { parseJson } from '../../../engine/values/json.ts';
import type { Value } from '../../../engine/values/value.ts';
import { FRAME_BYTES, isFramed, type Decode } from '../format.ts';
import { DECODED_RECORD_BYTES, tooLargeForMemory } from '../memory.ts';
import { decodeText } from '../text.ts';
import { jsonHeapCost, SURELY_FITS } from './memory.ts';
import { Scanner } from './scanner.ts';

/** The plain path, which defines what is accepted and words every refusal. */
export function decodeJson(buffer: Buffer, start: number, end: number, keepsDigits = false): Value {
  const framed = isFramed(buffer, start, end);
  const from = framed ? start + FRAME_BYTES : start;
  if (end - from > SURELY_FITS && jsonHeapCost(buffer, from, end, keepsDigits) > DECODED_RECORD_BYTES) {
    throw tooLargeForMemory();
  }
  try {
    const text = decodeText(buffer, from, end);
    return parseJson(text.startsWith('\ufeff') ? text.slice(1) : text, keepsDigits);
  } catch (error) {
    if (!framed || !(error instanceof Refusal) || error.reason !== 'Undecodable') throw error;
    const advice = 'if it is Avro or Protobuf, set that format with its registry';
    throw new Refusal('Undecodable', `the record has a schema registry's framing but holds no JSON; ${advice}`);
  }
}

/** With `keepsDigits`, a number that a double would change is a `WrittenNumber`. */
export function jsonReader(fields: FieldTree, keepsDigits = false): { decode: Decode; slots?: FieldSlots } {
  const plain: Decode = (buffer, start, end) => decodeJson(buffer, start, end, keepsDigits);
  const scanner = startScanner(fields, keepsDigits);
  if (!scanner) return { decode: plain };
  const decode: Decode = (buffer, start, end) =>
    scanner.scan(buffer, isFramed(buffer, start, end) ? start + FRAME_BYTES : start, end) ?? plain(buffer, start, end);
  return { decode, slots: scanner };
}

/** Under a limit on address space, or on a processor without SIMD, the plain path does all the work. */
function startScanner(fields: FieldTree, keepsDigits: boolean): Scanner | undefined {
  try {
    return new Scanner(fields, keepsDigits);
  } catch {
    return undefined;
  }
}
