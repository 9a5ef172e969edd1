import type { Reader } from 'protobufjs/minimal.js';
import type { Unknown } from '../aggregates/unknown.ts';
import { RecentNames } from '../bytes/recent-names.ts';
import { endOfField } from '../bytes/wire.ts';
import { viewOf } from '../bytes/writer.ts';
import type { Header, InputRecord } from '../record.ts';
import { readValue } from '../values/codec.ts';
import { type KeyId, keyIdOfText, NULL_KEY } from '../values/key-id.ts';
import type { Value } from '../values/value.ts';
import * as tags from './event-tags.ts';
import type { EncodedValue, FlowEvent } from './event.ts';

const SAFE_DIGITS = 15;
/** Stands for a record's value until an event needs that. One that an `output` has made brings its own. */
const NOT_DECODED: Value = {};

const topics = new RecentNames();

/** A source record, in place in the bytes that carry it. */
class CarriedRecord implements InputRecord {
  topic: string;
  partition: number;
  offset: number;
  readonly timestamp: number | null;
  readonly buffer: Buffer;
  valueStart = 0;
  valueEnd = 0;
  keyBytes: Buffer | null = null;
  headerList: Header[] | undefined = undefined;

  constructor(buffer: Buffer, { topic, partition, offset, timestamp }: EventReader) {
    this.buffer = buffer;
    this.topic = topic;
    this.partition = partition;
    this.offset = offset;
    this.timestamp = Number.isNaN(timestamp) ? null : timestamp;
  }

  key(): Buffer | null {
    return this.keyBytes;
  }

  headers(): readonly Header[] {
    return this.headerList ?? [];
  }
}

/** Reads what `EventWriter` wrote. Its fields are those of the current `PacketEvent`, as packet.proto explains them. */
export class EventReader {
  topic = '';
  partition = 0;
  offset = 0;
  /** NaN if there is none. */
  timestamp = NaN;
  /** An event that brings its origin has one of these two, or both for a record whose value is not in bytes. */
  record: InputRecord | undefined;
  result: Value | undefined;
  source = 0;
  private keyId: KeyId = NULL_KEY;
  private time = NaN;
  private item = 0;
  private parent: Value | undefined;
  private readonly event: { -readonly [Name in keyof EncodedValue]: EncodedValue[Name] };
  private unknown: Unknown;
  private pair = '';
  private removedAt: number | undefined;
  private continued = false;
  private readonly bytes: Buffer;
  private readonly reader: Reader;

  constructor(bytes: Buffer, reader: Reader) {
    this.bytes = bytes;
    this.reader = reader;
    this.event = { buffer: bytes, view: viewOf(bytes), value: undefined, start: 0, end: 0 };
  }

  /** The current event's value. It is good until the next `read`. */
  get encoded(): EncodedValue {
    return this.event;
  }

  get bringsOrigin(): boolean {
    return this.record !== undefined || this.result !== undefined;
  }

  read(): void {
    const { reader } = this;
    this.item = 0;
    this.timestamp = NaN;
    this.pair = '';
    this.continued = false;
    this.record = this.result = this.parent = this.event.value = this.unknown = this.removedAt = undefined;
    for (const end = endOfField(reader); reader.pos < end;) {
      const tag = this.readTag();
      if (tag === tags.KEY) this.keyId = this.readKey();
      else if (tag === tags.TIME) this.time = this.readDouble();
      else if (tag === tags.OFFSET) this.offset = this.readDouble();
      else if (tag === tags.TIMESTAMP) this.timestamp = this.readDouble();
      else if (tag === tags.SOURCE) this.readOrigin();
      else if (tag === tags.EVENT) this.readEvent();
      else if (tag === tags.ITEM_NUMBER) this.item = reader.double();
      else if (tag === tags.PARENT) this.parent = readValue(reader);
      else if (tag === tags.TOPIC) this.topic = topics.read(reader);
      else if (tag === tags.PARTITION) this.partition = reader.sint32();
      else if (tag === tags.UNKNOWN) this.unknown = readValue(reader) as string[];
      else if (tag === tags.PAIR) this.pair = reader.string();
      else if (tag === tags.REMOVED_AT) this.removedAt = reader.double();
      else if (tag === tags.CONTINUED) this.continued = reader.bool();
      else reader.skipType(tag & 7);
    }
  }

  enterOrigin(event: FlowEvent): void {
    const { record, result = NOT_DECODED } = this;
    event.origin.source = this.source;
    event.origin.moveTo(record ?? null, result);
    event.parent = result;
  }

  /**
   * The event's origin must have been entered. Throws a `Refusal`: the writer could decode the record, but the flow's
   * format may have been edited since.
   */
  fill(event: FlowEvent, withParent: boolean): void {
    const { origin } = event;
    const { value } = this.event;
    if (origin.value === NOT_DECODED && (withParent || value === undefined)) {
      event.parent = origin.value = origin.decoder.value(origin.record!);
    }
    if (this.parent !== undefined) event.parent = this.parent;
    event.event = value === undefined ? origin.value : value;
    event.keyId = this.keyId;
    event.eventTime = this.time;
    event.topic = this.topic;
    event.partition = this.partition;
    event.offset = this.offset;
    event.item = this.item;
    event.pair = this.pair;
    event.removedAt = this.removedAt;
    event.continued = this.continued;
    event.unknown = this.unknown;
  }

  /** These two are the library's, but small enough to be inlined. */
  private readTag(): number {
    const { reader } = this;
    const byte = this.bytes[reader.pos]!;
    if (!(byte < 0x80)) return reader.uint32();
    reader.pos++;
    return byte;
  }

  private readDouble(): number {
    return this.event.view.getFloat64((this.reader.pos += 8) - 8, true);
  }

  private readEvent(): void {
    const { reader, event } = this;
    event.start = reader.pos;
    event.value = readValue(reader);
    event.end = reader.pos;
  }

  /** A whole number is read from its digits, with no string in between. */
  private readKey(): KeyId {
    const { reader, bytes } = this;
    const end = endOfField(reader);
    const start = reader.pos;
    reader.pos = end;
    let number = 0;
    for (let at = start; at < end; at++) {
      const digit = bytes[at]! - 0x30;
      if (digit < 0 || digit > 9 || at - start === SAFE_DIGITS) return keyIdOfText(bytes.toString('utf8', start, end));
      number = number * 10 + digit;
    }
    return number;
  }

  private readOrigin(): void {
    const { reader } = this;
    const record = new CarriedRecord(this.bytes, this);
    this.source = 0;
    for (const end = endOfField(reader); reader.pos < end;) {
      const tag = this.readTag();
      if (tag === tags.SOURCE_VALUE) {
        record.valueEnd = endOfField(reader);
        record.valueStart = reader.pos;
        reader.pos = record.valueEnd;
      } else if (tag === tags.SOURCE_KEY) record.keyBytes = reader.bytes() as Buffer;
      else if (tag === tags.SOURCE_HEADER) (record.headerList ??= []).push(readHeader(reader));
      else if (tag === tags.SOURCE_RESULT) this.result = readValue(reader);
      else if (tag === tags.SOURCE_INDEX) this.source = reader.uint32();
      else if (tag === tags.SOURCE_TOPIC) record.topic = reader.string();
      else if (tag === tags.SOURCE_PARTITION) record.partition = reader.sint32();
      else if (tag === tags.SOURCE_OFFSET) record.offset = reader.double();
      else if (tag === tags.SOURCE_NO_BYTES) record.valueStart = record.valueEnd = -reader.uint32();
      else reader.skipType(tag & 7);
    }
    if (this.result === undefined || record.valueStart < 0) this.record = record;
  }
}

/** Passes over an event, and gives only its time. */
export function readEventTime(reader: Reader): number {
  const end = endOfField(reader);
  for (let tag; (tag = reader.uint32()) !== tags.TIME;) reader.skipType(tag & 7);
  const time = reader.double();
  reader.pos = end;
  return time;
}

function readHeader(reader: Reader): Header {
  let name = '';
  let value: Buffer | null = null;
  for (const end = endOfField(reader); reader.pos < end;) {
    const tag = reader.uint32();
    if (tag === tags.HEADER_NAME) name = reader.string();
    else if (tag === tags.HEADER_VALUE) value = reader.bytes() as Buffer;
    else reader.skipType(tag & 7);
  }
  return { name, value };
}
