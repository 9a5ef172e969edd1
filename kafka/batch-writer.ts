import { crc32c } from '@node-rs/crc32';
import { ByteWriter, varintBytes } from '../engine/bytes/writer.ts';
import { type Header, NO_HEADERS } from '../engine/record.ts';
import { Refusal } from '../engine/refusal.ts';
import { compress, type Compression } from './records/compression.ts';
import { At, Attribute, BATCH_PREFIX_BYTES, MAGIC } from './records/layout.ts';
import { giveBack, SPARE_BUFFERS } from '../engine/bytes/spare-buffers.ts';

/** A batch grows past this only for a single large record, so that no reader has to fetch much at once. */
const USUAL_BATCH_BYTES = 1 << 20;
const FIRST_BUFFER_BYTES = 1024;
/** A smaller batch, such as a lone checkpoint, is not worth compressing. */
const LEAST_COMPRESSED_BYTES = 1024;
/** A length, the attributes, a timestamp's delta and an offset's. */
const LONGEST_RECORD_HEAD = 12;

export interface BatchStamp {
  /** -1 outside a transaction. */
  readonly producerId: bigint;
  readonly epoch: number;
  readonly sequence: number;
  readonly timestamp: number;
}

/** The longest value that is sure to fit in a batch of `limit` bytes, beside this key and these headers. */
export function maxValueBytes(limit: number, key: Buffer | null, headers: readonly Header[] = NO_HEADERS): number {
  const twoLongestLengths = 10;
  return limit - At.records - twoLongestLengths - 3 - fieldBytes(key?.length ?? -1) - headerBytes(headers);
}

/** A key or a value. A string stands for its UTF-8, and a writer for what it holds. */
export type Content = Buffer | string | ByteWriter | null;

export interface WrittenHeader {
  readonly name: string | ByteWriter;
  readonly value: Content;
}

/** One record batch, encoded as its records come. */
export class Batch {
  count = 0;
  private codec = 0;
  private readonly writer: ByteWriter;

  constructor(capacity = FIRST_BUFFER_BYTES) {
    this.writer = new ByteWriter(capacity, SPARE_BUFFERS);
    this.writer.length = At.records;
  }

  get length(): number {
    return this.writer.length;
  }

  /** `contentBytes` is the encoded size of the key, value and headers. */
  lengthWith(contentBytes: number): number {
    return this.length + fieldBytes(2 + signedBytes(this.count) + contentBytes);
  }

  /** `headers` are encoded already. */
  append(contentBytes: number, key: Content, value: Content, headers: ByteWriter): void {
    const { writer } = this;
    writer.reserve(LONGEST_RECORD_HEAD + contentBytes);
    const { buffer } = writer;
    const at = putLength(buffer, writer.length, 2 + signedBytes(this.count) + contentBytes);
    buffer[at] = buffer[at + 1] = 0; // no attributes, and every record takes the batch's timestamp
    writer.length = putLength(buffer, at + 2, this.count++);
    writeField(writer, key);
    writeField(writer, value);
    writer.append(headers);
  }

  /** After the last record. A batch that would not shrink stays as it is, so it still fits its topic's limit. */
  async compress(compression: Compression): Promise<void> {
    const { writer } = this;
    if (writer.length < LEAST_COMPRESSED_BYTES) return;
    const { codec, bytes } = await compress(compression, writer.contents().subarray(At.records));
    if (At.records + bytes.length >= writer.length) return;
    writer.length = At.records;
    writer.raw(bytes);
    this.codec = codec;
  }

  /** Fills in the header, and gives the bytes to send. */
  seal({ producerId, epoch, sequence, timestamp }: BatchStamp): Buffer {
    const batch = this.writer.contents();
    batch.writeBigInt64BE(0n, At.baseOffset);
    batch.writeInt32BE(batch.length - BATCH_PREFIX_BYTES, At.length);
    batch.writeInt32BE(-1, At.leaderEpoch);
    batch.writeInt8(MAGIC, At.magic);
    batch.writeInt16BE(this.codec | (producerId < 0n ? 0 : Attribute.transactional), At.attributes);
    batch.writeInt32BE(this.count - 1, At.lastOffsetDelta);
    batch.writeBigInt64BE(BigInt(timestamp), At.baseTimestamp);
    batch.writeBigInt64BE(BigInt(timestamp), At.maxTimestamp);
    batch.writeBigInt64BE(producerId, At.producerId);
    batch.writeInt16BE(epoch, At.producerEpoch);
    batch.writeInt32BE(sequence, At.baseSequence);
    batch.writeInt32BE(this.count, At.count);
    batch.writeUInt32BE(crc32c(batch.subarray(At.attributes)), At.crc);
    return batch;
  }

  recycle(): void {
    giveBack(this.writer.buffer);
  }
}

export interface PartitionWrites {
  readonly topic: string;
  readonly partition: number;
  readonly limit: number;
  readonly batches: Batch[];
  last: Batch | undefined;
  count: number;
}

/** The records of one transaction. Each is copied into its batch at once, so the caller may reuse its keys and values. */
export class Writes {
  private readonly limitOf: (topic: string) => number;
  private readonly topics = new Map<string, Map<number, PartitionWrites>>();
  /** Results come in long runs with one topic. */
  private lastTopic: string | undefined;
  private lastPartitions: PartitionWrites[] = [];
  private readonly encodedHeaders = new ByteWriter();
  private size = 0;

  /** `limitOf` gives the largest batch that a topic takes. */
  constructor(limitOf: (topic: string) => number = () => 1_000_000) {
    this.limitOf = limitOf;
  }

  get bytes(): number {
    return this.size;
  }

  get empty(): boolean {
    return this.size === 0;
  }

  count(topic: string, partition: number): number {
    return this.topics.get(topic)?.get(partition)?.count ?? 0;
  }

  /** Throws a `TooLarge` refusal, and adds nothing, for a record that no batch of the topic could hold. */
  add(
    topic: string,
    partition: number,
    key: Content,
    value: Content,
    headers: readonly WrittenHeader[] = NO_HEADERS,
  ): void {
    this.addEncoded(topic, partition, key, value, encodeHeaders(this.encodedHeaders, headers));
  }

  /** The same, given what `encodeHeaders` wrote. */
  addEncoded(topic: string, partition: number, key: Content, value: Content, encodedHeaders: ByteWriter): void {
    if (topic !== this.lastTopic) [this.lastTopic, this.lastPartitions] = [topic, []];
    const contentBytes = fieldBytes(lengthOf(key)) + fieldBytes(lengthOf(value)) + encodedHeaders.length;
    const writes = (this.lastPartitions[partition] ??= this.writesTo(topic, partition));
    let batch = writes.last;
    if (!batch || batch.length + LONGEST_RECORD_HEAD + contentBytes > Math.min(writes.limit, USUAL_BATCH_BYTES)) {
      batch = this.startBatch(writes, contentBytes);
    }
    const before = batch.length;
    batch.append(contentBytes, key, value, encodedHeaders);
    this.size += batch.length - before;
    writes.count++;
  }

  /** Those that have records. */
  partitions(): PartitionWrites[] {
    return [...this.topics.values()].flatMap((topic) => [...topic.values()]).filter(({ count }) => count > 0);
  }

  /** A request may carry one batch for a partition, so a partition's batches go in as many rounds. */
  rounds(): { topic: string; partition: number; batch: Batch }[][] {
    const rounds: ReturnType<Writes['rounds']> = [];
    for (const { topic, partition, batches } of this.partitions()) {
      batches.forEach((batch, round) => (rounds[round] ??= []).push({ topic, partition, batch }));
    }
    return rounds;
  }

  /** Lets later batches overwrite these, which are then gone. */
  recycle(): void {
    for (const writes of this.partitions()) {
      for (const batch of writes.batches.splice(0)) batch.recycle();
      writes.last = undefined;
    }
  }

  private startBatch(writes: PartitionWrites, contentBytes: number): Batch {
    const { topic, limit, last, batches } = writes;
    // One that follows a full batch is likely to fill too.
    const batch = new Batch(last && Math.min(limit, USUAL_BATCH_BYTES));
    const needed = batch.lengthWith(contentBytes);
    if (needed > limit) {
      const setting = `max.message.bytes of topic ${topic} is ${limit}`;
      throw new Refusal('TooLarge', `The record takes ${needed} bytes, and ${setting}.`);
    }
    batches.push((writes.last = batch));
    this.size += batch.length;
    return batch;
  }

  private writesTo(topic: string, partition: number): PartitionWrites {
    const known = this.topics.get(topic)?.get(partition);
    if (known) return known;
    const writes = { topic, partition, limit: this.limitOf(topic), batches: [], last: undefined, count: 0 };
    this.topics.set(topic, (this.topics.get(topic) ?? new Map<number, PartitionWrites>()).set(partition, writes));
    return writes;
  }
}

/** A zigzag varint that is not negative. Gives where it ends. */
function putLength(buffer: Buffer, start: number, length: number): number {
  let at = start;
  let rest = length * 2;
  for (; rest >= 0x80; rest >>>= 7) buffer[at++] = rest | 0x80;
  buffer[at] = rest;
  return at + 1;
}

function writeField(writer: ByteWriter, content: Content): void {
  if (content === null) writer.sint32(-1);
  else if (typeof content === 'string') writer.sint32(Buffer.byteLength(content)).text(content);
  else if (content instanceof ByteWriter) writer.sint32(content.length).append(content);
  else writer.sint32(content.length).raw(content);
}

/** Replaces what the writer holds. */
export function encodeHeaders(writer: ByteWriter, headers: readonly WrittenHeader[]): ByteWriter {
  writer.reset().sint32(headers.length);
  for (const { name, value } of headers) {
    writeField(writer, name);
    writeField(writer, value);
  }
  return writer;
}

function lengthOf(content: Content): number {
  return typeof content === 'string' ? Buffer.byteLength(content) : (content?.length ?? -1);
}

function signedBytes(value: number): number {
  return varintBytes((value << 1) ^ (value >> 31));
}

/** A length, which is -1 for null, and that many bytes. */
function fieldBytes(length: number): number {
  return signedBytes(length) + Math.max(0, length);
}

function headerBytes(headers: readonly Header[]): number {
  let total = signedBytes(headers.length);
  for (const { name, value } of headers) total += fieldBytes(Buffer.byteLength(name)) + fieldBytes(value?.length ?? -1);
  return total;
}
