import type { Reader } from 'protobufjs/minimal.js';
import { murmur2, murmurOf } from '../bytes/murmur.ts';
import { endOfField } from '../bytes/wire.ts';
import { type Bytes, bytesOf, ByteWriter } from '../bytes/writer.ts';
import { isPlainString, type KeyId, keyIdOfText, textOfKey } from '../values/key-id.ts';

const QUOTE = 0x22;

const NO_BYTES = bytesOf(new Uint8Array(0));
const numeral = new ByteWriter();

/**
 * Hot code: a key as packets and segments hold it, which is a whole number or else the UTF-8 of its canonical text.
 * The text is seen where it lies, so a key passes from a fold to a packet to a segment without becoming a string.
 */
export class PackedKey {
  /** NaN if the key is text. */
  number = NaN;
  buffer = NO_BYTES.buffer;
  view = NO_BYTES.view;
  start = 0;
  end = 0;
  private decoded: string | undefined = undefined;
  private own: ByteWriter | undefined = undefined;

  get isText(): boolean {
    return Number.isNaN(this.number);
  }

  get id(): KeyId {
    return this.isText ? (this.decoded ??= this.decode()) : this.number;
  }

  setId(id: KeyId): this {
    if (typeof id === 'number') {
      this.number = id;
      return this;
    }
    const own = (this.own ??= new ByteWriter()).reset();
    if (isPlainString(id)) own.quoted(id);
    else own.text(textOfKey(id));
    this.setText(own, 0, own.length);
    return this;
  }

  /** The bytes must stay as they are for as long as the key is used. */
  setText({ buffer, view }: Bytes, start: number, end: number): void {
    this.number = NaN;
    if (view !== this.view) {
      this.buffer = buffer;
      this.view = view;
    }
    this.start = start;
    this.end = end;
    this.decoded = undefined;
  }

  copyText(from: Bytes, start: number, end: number): void {
    const own = (this.own ??= new ByteWriter()).reset().range(from, start, end);
    this.setText(own, 0, own.length);
  }

  /** Given a row's key cell, it reads the text that follows if that is NaN. `bytes` are the reader's. */
  read(cell: number, reader: Reader, bytes: Bytes): void {
    this.number = cell;
    if (!this.isText) return;
    const end = endOfField(reader);
    if (end > reader.len) throw new RangeError('A stored key is cut short.');
    this.setText(bytes, reader.pos, end);
    reader.pos = end;
  }

  /** Writes what `read` reads after the cell. */
  writeText(writer: ByteWriter): void {
    if (this.isText) writer.uint32(this.end - this.start).range(this, this.start, this.end);
  }

  /** MurmurHash2 of its canonical text, less the first `skip` bytes. */
  murmur(seed: number, skip = 0): number {
    if (this.isText) return murmur2(this.view, this.start + skip, this.end, seed);
    return murmurOf(numeral.reset().numeral(this.number), seed);
  }

  private decode(): string {
    const { buffer, start, end } = this;
    if (buffer[start] === QUOTE) {
      const inner = buffer.toString('utf8', start + 1, end - 1);
      if (!inner.includes('\\')) return inner;
    }
    return keyIdOfText(buffer.toString('utf8', start, end)) as string;
  }
}
