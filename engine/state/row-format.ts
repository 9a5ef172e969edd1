import type { ByteWriter } from '../bytes/writer.ts';
import { keyIdOfText, textOfKey } from '../values/key-id.ts';
import { blankEntry, decodeEntry, Kind, type StoredEntry, writeEntry } from './entry-codec.ts';
import { GROWTH, type Row, type RowCodec, type RowOwner } from './row.ts';
import { createReader } from '../bytes/wire.ts';

/** What a row takes in memory, beside its contents. It errs on the high side. */
const ROW_BYTES = 400;

/** Turns one table's rows into bytes and back, and learns from their size how much memory they take. */
export class RowFormat<R extends Row> implements RowOwner {
  readonly step: string;
  cachedBytes = 0;
  private readonly codec: RowCodec<R>;
  /** A new row is taken to weigh as much as recent ones did. */
  private usualWeight = ROW_BYTES;

  constructor(step: string, codec: RowCodec<R>) {
    this.step = step;
    this.codec = codec;
  }

  get kind(): number | string {
    return this.codec.kind;
  }

  keyOf(row: R): string {
    return this.codec.keyOf?.(row) ?? textOfKey(row.keyId);
  }

  startOf(row: R): number | null {
    return this.codec.startOf?.(row) ?? null;
  }

  beforeCommit(row: R): void {
    this.codec.beforeCommit?.(row);
  }

  encode(row: R, writer: ByteWriter): void {
    const { codec } = this;
    const start = writer.length;
    const entry = blankEntry(typeof codec.kind === 'number' ? codec.kind : Kind.row, this.step, this.keyOf(row));
    entry.start = this.startOf(row);
    if (typeof codec.kind === 'string') {
      entry.table = codec.kind;
      entry.order = row.order;
      entry.name = row.name;
    }
    codec.describe(row, entry);
    writeEntry(writer, entry);
    codec.writeRest?.(row, writer);
    if (row.deleted) return;
    const weight = this.weightOf(writer.length - start + (codec.borrowedBytes?.(row) ?? 0));
    this.cachedBytes += weight - row.weight;
    this.usualWeight += (weight - this.usualWeight) >> 4;
    row.weight = weight;
  }

  decode(entry: StoredEntry, bytes: number): R {
    const row = this.codec.read(entry, keyIdOfText(entry.key));
    row.weight = this.weightOf(bytes);
    row.loggedStart = entry.start;
    return row;
  }

  /** On the local disk, a row's entry follows its place in the log. */
  save(row: R, writer: ByteWriter): void {
    this.encode(row, writer.double(row.id).uint32(row.pieces).double(row.digest));
  }

  load(bytes: Buffer): R {
    const reader = createReader(bytes);
    const [id, pieces, digest] = [reader.double(), reader.uint32(), reader.double()];
    const row = this.decode(decodeEntry(bytes.subarray(reader.pos)), bytes.length - reader.pos);
    row.id = id;
    row.pieces = pieces;
    row.digest = digest;
    return row;
  }

  /** A row comes into memory, or leaves it. */
  adopt(row: R): void {
    row.owner = this;
    this.cachedBytes += row.weight ||= this.usualWeight;
  }

  release(row: R): void {
    this.cachedBytes -= row.weight;
  }

  private weightOf(bytes: number): number {
    return ROW_BYTES + (this.codec.raw ? bytes : GROWTH * bytes);
  }
}
