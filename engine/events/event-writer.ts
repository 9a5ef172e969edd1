import { type Bytes, type ByteWriter, viewOf } from '../bytes/writer.ts';
import type { InputRecord } from '../record.ts';
import { writeValue } from '../values/codec.ts';
import { type KeyId, textOfKey } from '../values/key-id.ts';
import type { Value } from '../values/value.ts';
import * as tags from './event-tags.ts';
import type { FlowEvent } from './event.ts';
import type { Origin } from './origin.ts';

/** Writes whole events, each leaving out what the one before it has said. */
export class EventWriter {
  private readonly withParent: boolean;
  private topic: string | undefined;
  private partition: number | undefined;
  private origin: Origin | undefined;
  private originSerial = 0;
  private parent: Value = null;
  private lastBytes = 0;
  /** Where the last record lay. The next is likely to lie there too. */
  private batch: Bytes | undefined;

  constructor(withParent: boolean) {
    this.withParent = withParent;
  }

  /** The next event says everything. */
  forget(): void {
    this.topic = this.partition = this.origin = this.batch = undefined;
    this.parent = null;
  }

  /** Whether the last event came of the same record or result. */
  continues({ origin }: FlowEvent): boolean {
    return origin === this.origin && origin.serial === this.originSerial;
  }

  /** Without its record, an event that is not the record's own value stands in for that in a dead letter. */
  write(writer: ByteWriter, flowEvent: FlowEvent, withRecord = true): void {
    const { keyId, eventTime, topic, partition, offset, origin, event, item } = flowEvent;
    const start = writer.open(this.lastBytes);
    writeKey(writer, keyId);
    writer.uint32(tags.TIME).double(eventTime);
    if (topic !== this.topic) writer.uint32(tags.TOPIC).string((this.topic = topic));
    if (partition !== this.partition) writer.uint32(tags.PARTITION).sint32((this.partition = partition));
    writer.uint32(tags.OFFSET).double(offset);
    const timestamp = origin.record?.timestamp ?? null;
    if (timestamp !== null) writer.uint32(tags.TIMESTAMP).double(timestamp);
    if (item !== 0) writer.uint32(tags.ITEM_NUMBER).double(item);
    if (withRecord || origin.record === null || Object.is(event, origin.value)) this.writeValues(writer, flowEvent);
    else this.writeApart(writer, flowEvent);
    writeRareFields(writer, flowEvent);
    this.lastBytes = writer.length - start;
    writer.close(start);
  }

  private writeValues(writer: ByteWriter, flowEvent: FlowEvent): void {
    const { origin, event, parent } = flowEvent;
    if (!this.continues(flowEvent)) this.writeOrigin(writer, flowEvent);
    if (this.withParent && !Object.is(parent, this.parent))
      writeValue(writer.uint32(tags.PARENT), (this.parent = parent));
    if (!Object.is(event, origin.value)) writeEventValue(writer.uint32(tags.EVENT), flowEvent);
  }

  private writeApart(writer: ByteWriter, event: FlowEvent): void {
    const { source } = event.origin;
    this.origin = undefined;
    const start = writer.uint32(tags.SOURCE).open(this.lastBytes);
    writeEventValue(writer.uint32(tags.SOURCE_NO_BYTES).byte(1).uint32(tags.SOURCE_RESULT), event);
    if (source !== 0) writer.uint32(tags.SOURCE_INDEX).uint32(source);
    writer.close(start);
  }

  private writeOrigin(writer: ByteWriter, { origin, removedAt }: FlowEvent): void {
    const { record, value, source } = origin;
    this.origin = origin;
    this.originSerial = origin.serial;
    this.parent = value;
    const start = writer.uint32(tags.SOURCE).open(record === null ? 0 : record.valueEnd - record.valueStart);
    if (record !== null) writeRecord(writer, record, this.bytesOf(record));
    if (record !== null && removedAt !== undefined) writePlace(writer, record);
    if (record === null || record.valueStart < 0) writeValue(writer.uint32(tags.SOURCE_RESULT), value);
    if (source !== 0) writer.uint32(tags.SOURCE_INDEX).uint32(source);
    writer.close(start);
  }

  private bytesOf({ buffer }: InputRecord): Bytes {
    if (this.batch?.buffer !== buffer) this.batch = { buffer, view: viewOf(buffer) };
    return this.batch;
  }
}

function writeEventValue(writer: ByteWriter, { event, encoded }: FlowEvent): void {
  if (encoded !== undefined && Object.is(event, encoded.value)) writer.range(encoded, encoded.start, encoded.end);
  else writeValue(writer, event);
}

function writeKey(writer: ByteWriter, keyId: KeyId): void {
  const start = writer.uint32(tags.KEY).open();
  (typeof keyId === 'number' ? writer.numeral(keyId) : writer.text(textOfKey(keyId))).close(start);
}

function writeRareFields(writer: ByteWriter, { unknown, pair, removedAt, continued }: FlowEvent): void {
  if (unknown !== undefined) writeValue(writer.uint32(tags.UNKNOWN), unknown);
  if (pair !== '') writer.uint32(tags.PAIR).string(pair);
  if (removedAt !== undefined) writer.uint32(tags.REMOVED_AT).double(removedAt);
  if (continued) writer.uint32(tags.CONTINUED).byte(1);
}

function writePlace(writer: ByteWriter, { topic, partition, offset }: InputRecord): void {
  writer.uint32(tags.SOURCE_TOPIC).string(topic).uint32(tags.SOURCE_PARTITION).sint32(partition);
  writer.uint32(tags.SOURCE_OFFSET).double(offset);
}

function writeRecord(writer: ByteWriter, record: InputRecord, bytes: Bytes): void {
  const key = record.key();
  if (key !== null) writer.uint32(tags.SOURCE_KEY).bytes(key);
  const { valueStart: start, valueEnd: end } = record;
  if (start < 0) writer.uint32(tags.SOURCE_NO_BYTES).byte(1);
  else
    writer
      .uint32(tags.SOURCE_VALUE)
      .uint32(end - start)
      .range(bytes, start, end);
  for (const { name, value } of record.headers()) {
    const headerStart = writer.uint32(tags.SOURCE_HEADER).open();
    writer.uint32(tags.HEADER_NAME).string(name);
    if (value !== null) writer.uint32(tags.HEADER_VALUE).bytes(value);
    writer.close(headerStart);
  }
}
