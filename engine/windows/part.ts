import { ByteWriter } from '../bytes/writer.ts';
import { decodeEntry, type StoredEntry, writeEntry } from '../state/entry-codec.ts';
import { Row, type RowCodec } from '../state/row.ts';
import type { KeyId } from '../values/key-id.ts';

const writer = new ByteWriter();

/** A piece of a window that is written once: some values of a growing aggregate, a run of events, or an emitted pane. */
export class Part extends Row {
  readonly start: number | null;
  /** In Latin-1. The heap gives memory back, which the allocator of buffers seldom does. */
  readonly bytes: string;

  constructor(keyId: KeyId, [order, name]: PartPlace, entry: StoredEntry) {
    super(keyId, order, name);
    writeEntry(writer.reset(), entry);
    this.start = entry.start;
    this.bytes = writer.buffer.toString('latin1', 0, writer.length);
  }

  decode(): StoredEntry {
    return decodeEntry(Buffer.from(this.bytes, 'latin1'));
  }
}

export type PartPlace = readonly [order: number, name: string];

export function partCodec(kind: number, placeOf: (entry: StoredEntry) => PartPlace): RowCodec<Part> {
  return {
    kind,
    raw: true,
    startOf: ({ start }) => start,
    describe: (part, entry) => Object.assign(entry, part.decode()),
    read: (entry, keyId) => new Part(keyId, placeOf(entry), entry),
  };
}
