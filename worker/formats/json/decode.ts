import type { FieldTree } from '../../../engine/record.ts';
import { Refusal } from '../../../engine/refusal.ts';
import { parseJson } from '../../../engine/values/json.ts';
import type { Value } from '../../../engine/values/value.ts';
import { FRAME_BYTES, isFramed, type Decode } from '../format.ts';
import { decodeText } from '../text.ts';
import { Scanner } from './scanner.ts';

/** The plain path, which defines what is accepted and words every refusal. */
export function decodeJson(buffer: Buffer, start: number, end: number): Value {
  const framed = isFramed(buffer, start, end);
  try {
    const text = decodeText(buffer, framed ? start + FRAME_BYTES : start, end);
    return parseJson(text.startsWith('\ufeff') ? text.slice(1) : text);
  } catch (error) {
    if (!framed || !(error instanceof Refusal) || error.reason !== 'Undecodable') throw error;
    const advice = 'if it is Avro or Protobuf, set that format with its registry';
    throw new Refusal('Undecodable', `the record has a schema registry's framing but holds no JSON; ${advice}`);
  }
}

export function jsonDecoder(fields: FieldTree): Decode {
  const scanner = fields === true ? undefined : startScanner(fields);
  if (!scanner) return decodeJson;
  return (buffer, start, end) =>
    scanner.scan(buffer, isFramed(buffer, start, end) ? start + FRAME_BYTES : start, end) ??
    decodeJson(buffer, start, end);
}

/** Under a limit on address space, or on a processor without SIMD, the plain path does all the work. */
function startScanner(fields: FieldTree): Scanner | undefined {
  try {
    return new Scanner(fields);
  } catch {
    return undefined;
  }
}
