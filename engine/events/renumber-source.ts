import { createReader, endOfField } from '../bytes/wire.ts';
import { ByteWriter } from '../bytes/writer.ts';
import * as tags from './event-tags.ts';

/** The bytes of one whole event, with its record's source under the index that `indexes` gives it. */
export function renumberSource(bytes: Uint8Array, indexes: readonly (number | undefined)[]): Buffer {
  const reader = createReader(bytes);
  const writer = new ByteWriter();
  const whole = writer.open();
  for (const end = endOfField(reader); reader.pos < end;) {
    const start = reader.pos;
    const tag = reader.uint32();
    if (tag === tags.SOURCE) writeOrigin(writer.uint32(tag), reader.bytes(), indexes);
    else writer.raw(bytes.subarray(start, reader.skipType(tag & 7).pos));
  }
  return writer.close(whole).contents();
}

function writeOrigin(writer: ByteWriter, bytes: Uint8Array, indexes: readonly (number | undefined)[]): void {
  const whole = writer.open();
  let source = 0;
  let hasRecord = false;
  for (const reader = createReader(bytes); reader.pos < reader.len;) {
    const start = reader.pos;
    const tag = reader.uint32();
    hasRecord ||= tag === tags.SOURCE_VALUE || tag === tags.SOURCE_NO_BYTES;
    if (tag === tags.SOURCE_INDEX) source = reader.uint32();
    else writer.raw(bytes.subarray(start, reader.skipType(tag & 7).pos));
  }
  const index = hasRecord ? indexes[source] : source;
  if (index === undefined) throw new Error('A waiting event comes from a source that the flow no longer has.');
  if (index !== 0) writer.uint32(tags.SOURCE_INDEX).uint32(index);
  writer.close(whole);
}
