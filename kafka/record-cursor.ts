import { UNREADABLE_BATCH } from '../engine/events/dead-letters.ts';
import { type Header, type InputRecord, NO_HEADERS } from '../engine/record.ts';
import { Refusal } from '../engine/refusal.ts';
import { lastOffsetOf, type Selection } from './records/batches.ts';
import { decompress } from './records/compression.ts';
import { At, Attribute, MAGIC, readInt64 } from './records/layout.ts';
import { giveBack } from '../engine/bytes/spare-buffers.ts';

const NO_BYTES = Buffer.alloc(0);
const NO_TIMESTAMP = -1;

export interface CursorOptions {
  /** The caller keeps nothing of a record once it has moved on, so a decompressed batch may be overwritten. */
  readonly transient?: boolean;
}

/**
 * Walks the records of a fetch where they lie. This is the hot path: `next` allocates nothing but a
 * decompressed batch.
 */
export class RecordCursor implements InputRecord {
  readonly topic: string;
  readonly partition: number;
  offset = -1;
  buffer: Buffer = NO_BYTES;
  valueStart = -1;
  valueEnd = -1;
  firstHeaderEnd = -1;
  /** Set when the cursor stands on a batch that cannot be read. The value is then that batch, at its last offset. */
  refusal: Refusal | undefined = undefined;

  private readonly batches: readonly Buffer[];
  private readonly firstWanted: number;
  private readonly transient: boolean;
  private nextBatch = 0;
  private batch: Buffer = NO_BYTES;
  private remaining = 0;
  private baseOffset = 0;
  private lastDelta = 0;
  private previousDelta = -1;
  private baseTimestamp = 0;
  private stampedByBroker = false;
  private timestampDelta = 0;
  private at = 0;
  private keyStart = 0;
  private keyLength = -1;
  private headersStart = 0;
  private recordEnd = 0;

  constructor({ from, batches }: Selection, { transient = false }: CursorOptions = {}) {
    this.transient = transient;
    this.topic = from.topic;
    this.partition = from.partition;
    this.firstWanted = from.offset;
    this.batches = batches;
  }

  get timestamp(): number | null {
    const timestamp = this.stampedByBroker ? this.baseTimestamp : this.baseTimestamp + this.timestampDelta;
    return timestamp === NO_TIMESTAMP ? null : timestamp;
  }

  get producerId(): bigint {
    return this.batch.readBigInt64BE(At.producerId);
  }

  next(): boolean {
    for (;;) {
      if (this.remaining > 0) {
        this.remaining--;
        if (!this.readRecord()) return this.refuse(new Refusal('Undecodable', 'one of its records is malformed'));
        if (this.offset >= this.firstWanted) return true;
        continue;
      }
      if (this.transient && this.buffer.buffer !== this.batch.buffer) giveBack(this.buffer);
      this.buffer = this.batch;
      const batch = this.batches[this.nextBatch++];
      if (!batch) return false;
      try {
        this.open(batch);
      } catch (error) {
        if (error instanceof Refusal) return this.refuse(error);
        throw error;
      }
    }
  }

  key(): Buffer | null {
    return this.keyLength < 0 ? null : this.buffer.subarray(this.keyStart, this.keyStart + this.keyLength);
  }

  headers(): readonly Header[] {
    if (this.refusal) return NO_HEADERS;
    const headers: Header[] = [];
    this.at = this.headersStart;
    for (let count = this.varint(); count > 0 && this.at < this.recordEnd; count--) {
      const name = this.bytes()?.toString() ?? '';
      headers.push({ name, value: this.bytes() });
    }
    return headers;
  }

  /**
   * Where in `buffer` the value of the record's first header starts, if that header has this name, or else -1.
   * `firstHeaderEnd` is then where it ends. It allocates nothing, and reads one byte of a record with no headers.
   */
  findFirstHeader(name: Buffer): number {
    const { buffer, headersStart } = this;
    if (buffer[headersStart] === 0 || this.refusal !== undefined) return -1;
    this.at = headersStart;
    if (!(this.varint() > 0) || this.varint() !== name.length) return -1;
    for (const byte of name) if (buffer[this.at++] !== byte) return -1;
    const length = this.varint();
    this.firstHeaderEnd = this.at + length;
    return length >= 0 && this.firstHeaderEnd <= this.recordEnd ? this.at : -1;
  }

  private open(batch: Buffer): void {
    this.batch = batch;
    this.refusal = undefined;
    if (batch[At.magic] !== MAGIC) throw new Refusal('Undecodable', 'it has a message format from before Kafka 0.11');
    const attributes = batch.readInt16BE(At.attributes);
    const count = batch.readInt32BE(At.count);
    this.buffer = decompress(attributes & Attribute.codec, batch.subarray(At.records));
    if (count <= 0 && this.buffer.length > 0) throw new Refusal('Undecodable', 'its count of records is wrong');
    this.remaining = count;
    this.recordEnd = 0;
    this.baseOffset = readInt64(batch, At.baseOffset);
    this.lastDelta = batch.readInt32BE(At.lastOffsetDelta);
    this.previousDelta = -1;
    this.stampedByBroker = (attributes & Attribute.logAppendTime) !== 0;
    this.baseTimestamp = readInt64(batch, this.stampedByBroker ? At.maxTimestamp : At.baseTimestamp);
  }

  /** Gives false for a malformed record. A varint that runs off the buffer is NaN, which fails every check. */
  private readRecord(): boolean {
    this.at = this.recordEnd;
    const length = this.varint();
    const end = this.at + length;
    this.at++; // attributes
    this.timestampDelta = this.varint();
    const delta = this.varint();
    const keyLength = this.varint();
    const keyStart = this.at;
    if (keyLength > 0) this.at += keyLength;
    const valueLength = this.varint();
    const valueStart = this.at;
    const valueEnd = valueLength > 0 ? valueStart + valueLength : valueStart;

    const inBounds = keyLength >= -1 && valueLength >= -1 && valueEnd < end && end <= this.buffer.length;
    const inOrder = delta > this.previousDelta && delta <= this.lastDelta;
    if (!inBounds || !inOrder || Number.isNaN(this.timestampDelta)) return false;
    // Bytes after the last record would be records that the count leaves out.
    if (this.remaining === 0 && end !== this.buffer.length) return false;

    this.offset = this.baseOffset + delta;
    this.valueStart = valueLength < 0 ? -1 : valueStart;
    this.valueEnd = valueLength < 0 ? -1 : valueEnd;
    this.previousDelta = delta;
    this.keyStart = keyStart;
    this.keyLength = keyLength;
    this.headersStart = valueEnd;
    this.recordEnd = end;
    // The last offset is kept for the refusal of whatever the count says should follow.
    return delta < this.lastDelta || this.remaining === 0;
  }

  private refuse({ reason, message }: Refusal): true {
    const batch = this.batch;
    this.offset = lastOffsetOf(batch);
    const offsets = `offsets ${readInt64(batch, At.baseOffset)} to ${this.offset}`;
    this.refusal = new Refusal(reason, `${UNREADABLE_BATCH}${offsets} cannot be read: ${message}.`);
    this.buffer = batch;
    this.valueStart = 0;
    this.valueEnd = batch.length;
    this.remaining = 0;
    this.keyLength = -1;
    this.stampedByBroker = true;
    this.baseTimestamp = batch[At.magic] === MAGIC ? readInt64(batch, At.maxTimestamp) : NO_TIMESTAMP;
    return true;
  }

  /** A zigzag varint. Nearly all take one or two bytes. */
  private varint(): number {
    const first = this.buffer[this.at] ?? 0x80;
    if (first < 0x80) {
      this.at++;
      return (first >>> 1) ^ -(first & 1);
    }
    const second = this.buffer[this.at + 1] ?? 0x80;
    if (second >= 0x80) return this.longVarint();
    this.at += 2;
    return (((first & 0x7f) >>> 1) | (second << 6)) ^ -(first & 1);
  }

  private longVarint(): number {
    const first = this.buffer[this.at++] ?? 0;
    let magnitude = (first & 0x7f) >>> 1;
    for (let scale = 64; scale <= 2 ** 62; scale *= 128) {
      const byte = this.buffer[this.at++];
      if (byte === undefined) break;
      magnitude += (byte & 0x7f) * scale;
      if (byte < 0x80) return first & 1 ? -magnitude - 1 : magnitude;
    }
    return NaN;
  }

  private bytes(): Buffer | null {
    const length = this.varint();
    if (!(length >= 0)) return null;
    const start = this.at;
    this.at = Math.min(start + length, this.recordEnd);
    return this.buffer.subarray(start, this.at);
  }
}
