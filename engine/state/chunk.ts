import { bytesTag, createReader, readVersion, VERSION } from '../bytes/wire.ts';
import { ByteWriter } from '../bytes/writer.ts';

const CHUNK_VERSION = 1;
const ENTRY = bytesTag(2);

/** Writes a `Chunk` of proto/mullion/v1/entry.proto. */
export class ChunkWriter {
  private readonly writer = new ByteWriter();

  get length(): number {
    return this.writer.length;
  }

  add(writeEntry: (writer: ByteWriter) => void): void {
    const { writer } = this;
    if (writer.length === 0) writer.uint32(VERSION).uint32(CHUNK_VERSION);
    const start = writer.uint32(ENTRY).open();
    writeEntry(writer);
    writer.close(start);
  }

  /** Gives the chunk, and starts the next. */
  take(): Buffer {
    const chunk = this.writer.copy();
    this.writer.reset();
    return chunk;
  }
}

/** Each is a view of the chunk. */
export function* entriesOf(chunk: Buffer): Iterable<Uint8Array> {
  const reader = createReader(chunk);
  readVersion(reader, 'a chunk of state', CHUNK_VERSION);
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    if (tag === ENTRY) yield reader.bytes();
    else reader.skipType(tag & 7);
  }
}
