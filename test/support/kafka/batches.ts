import { crc32c } from '@node-rs/crc32';
import { compressionsAlgorithms, Writer } from '@platformatic/kafka';
import type { AbortedTransaction } from '../../../kafka/protocol/fetch.ts';
import { RecordCursor } from '../../../kafka/record-cursor.ts';
import { selectBatches } from '../../../kafka/records/batches.ts';

export const CODECS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const;

export interface TestRecord {
  key?: Buffer | null;
  value: Buffer | null;
  /** From the batch's base offset. The record's index, if left out. */
  delta?: number;
  timeDelta?: number;
  headers?: { name: string; value: Buffer | null }[];
}

export interface BatchOptions {
  codec?: (typeof CODECS)[number];
  attributes?: number;
  producerId?: bigint;
  lastDelta?: number;
  count?: number;
  /** Stands in for the compressed records. */
  payload?: Buffer;
}

export const BASE_TIME = 1_700_000_000_000;
export const MAX_TIME = BASE_TIME + 999;
export const TRANSACTIONAL = 0x10;

/** The library's own goes wrong from 2^31. */
function varlong(value: number): Buffer {
  const bytes = [];
  let rest = value < 0 ? -2 * value - 1 : 2 * value;
  for (; rest >= 128; rest = Math.floor(rest / 128)) bytes.push((rest % 128) + 128);
  return Buffer.from([...bytes, rest]);
}

export function encodeRecords(records: TestRecord[]): Buffer {
  const writer = Writer.create();
  records.forEach(({ key, value, delta, timeDelta = 0, headers = [] }, index) => {
    const record = Writer.create()
      .appendInt8(0)
      .append(varlong(timeDelta))
      .appendVarInt(delta ?? index);
    const field = (bytes?: Buffer | null) => record.appendVarInt(bytes?.length ?? -1).append(bytes ?? Buffer.alloc(0));
    field(key);
    field(value);
    record.appendVarInt(headers.length);
    for (const header of headers) [Buffer.from(header.name), header.value].forEach(field);
    writer.appendVarInt(record.length).append(record.buffer);
  });
  return writer.buffer;
}

/** A batch made by the library's encoders and compressors, so that it shares nothing with our reader. */
export function makeBatch(baseOffset: number, records: TestRecord[], options: BatchOptions = {}): Buffer {
  const { codec = 'none', attributes = 0, producerId = -1n, count = records.length } = options;
  const payload = options.payload ?? compressionsAlgorithms[codec].compressSync(encodeRecords(records));
  const header = Writer.create()
    .appendInt64(BigInt(baseOffset))
    .appendInt32(49 + payload.length)
    .appendInt32(0)
    .appendInt8(2)
    .appendInt32(0)
    .appendInt16(attributes | CODECS.indexOf(codec))
    .appendInt32(options.lastDelta ?? records.at(-1)?.delta ?? Math.max(0, count - 1))
    .appendInt64(BigInt(BASE_TIME))
    .appendInt64(BigInt(MAX_TIME))
    .appendInt64(producerId)
    .appendInt16(0)
    .appendInt32(0)
    .appendInt32(count);
  return withChecksum(Buffer.concat([header.buffer, payload]));
}

export function withChecksum(batch: Buffer): Buffer {
  batch.writeUInt32BE(crc32c(batch.subarray(21)), 17);
  return batch;
}

export function marker(offset: number, producerId: bigint, outcome: 'abort' | 'commit'): Buffer {
  const key = Buffer.from([0, 0, 0, outcome === 'abort' ? 0 : 1]);
  return makeBatch(offset, [{ key, value: Buffer.alloc(6) }], { attributes: 0x30, producerId });
}

export function drain(cursor: RecordCursor) {
  const records = [];
  while (cursor.next()) {
    const { offset, timestamp, buffer, valueStart, valueEnd, refusal } = cursor;
    const value = valueStart < 0 ? null : buffer.subarray(valueStart, valueEnd);
    records.push({ offset, timestamp, key: cursor.key(), value, headers: cursor.headers(), refusal });
  }
  return records;
}

export function readBatches(batches: Buffer[], offset = 0, aborted: AbortedTransaction[] = []) {
  const selection = selectBatches({ topic: 't', partition: 0, offset }, Buffer.concat(batches), aborted);
  return { records: drain(new RecordCursor(selection)), nextOffset: selection.nextOffset };
}
