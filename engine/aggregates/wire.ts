import type { Reader } from 'protobufjs/minimal.js';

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
