import type { Reader } from 'protobufjs/minimal.js';
import { bytesTag } from '../bytes/wire.ts';
import type { ByteWriter } from '../bytes/writer.ts';
import { readValue, writeValue } from '../values/codec.ts';
import type { Value } from '../values/value.ts';

/** A uint64, without the object that the library makes for each. */
export function readCount(reader: Reader): number {
  let count = 0;
  for (let scale = 1; ; scale *= 128) {
    const byte = reader.buf[reader.pos++];
    if (byte === undefined) throw new RangeError('a stored aggregate is cut short');
    count += (byte & 127) * scale;
    if (byte < 128) return count;
  }
}

/** Skipping a field would give a wrong total in silence. */
export function unknownField(found: number): Error {
  return new Error(
    `a stored aggregate has the unknown field ${found >>> 3}: it is damaged, or a newer release wrote it`,
  );
}

const VALUE = bytesTag(1);

/** The codec of an `AggregateInput` message that holds one value. */
export function encodeValueInput(input: Value, writer: ByteWriter): void {
  writeValue(writer.uint32(VALUE), input);
}

export function decodeValueInput<Input extends Value>(reader: Reader, end: number): Input {
  let input: Value = null;
  while (reader.pos < end) {
    const found = reader.uint32();
    if (found !== VALUE) throw unknownField(found);
    input = readValue(reader);
  }
  return input as Input;
}
