/// <reference lib="es2024.string" />
import type { Reader } from 'protobufjs/minimal.js';
import { AsciiStrings } from '../bytes/ascii-strings.ts';
import { endOfField } from '../bytes/wire.ts';
import { type ByteWriter, varintBytes } from '../bytes/writer.ts';
import { parseDecimal } from './short-decimal.ts';
import { type Decimal, Duration, isList, isMap, MixedMap, setField, Timestamp, TypeValue } from './value.ts';
import type { MapKey, Value, ValueMap } from './value.ts';
import { WrittenNumber } from './written-number.ts';

/** The tags of `Value` in proto/mullion/v1/value.proto: field number << 3 | wire type. */
const BOOL = 8;
const SMALL_INTEGER = 16;
const DOUBLE = 25;
const BIG_INTEGER = 34;
const STRING = 42;
const UTF16 = 50;
const BYTES = 58;
const TIMESTAMP = 66;
const DURATION = 74;
const DECIMAL = 82;
const LIST = 90;
const MAP = 98;
const MIXED_MAP = 106;
const TYPE = 114;

const ITEM = 10;
const MILLIS = 9;
const NANOS = 16;
/** Each of a short name's two lengths takes one byte. */
const SHORT_NAME_BYTES = 64;

const names = new AsciiStrings();

/** Writes a `Value` message with its length in front. To make it a field, first write a tag of wire type 2. */
export function writeValue(writer: ByteWriter, value: Value): void {
  if (typeof value === 'number') {
    writeNumber(writer, value);
  } else {
    const start = writer.open();
    writeKind(writer, value);
    writer.close(start);
  }
}

function writeNumber(writer: ByteWriter, value: number): void {
  if (!Object.is(value | 0, value)) {
    writer.uint32(9).uint32(DOUBLE).double(value);
    return;
  }
  const zigzag = ((value << 1) ^ (value >> 31)) >>> 0;
  writer
    .byte(1 + varintBytes(zigzag))
    .byte(SMALL_INTEGER)
    .uint32(zigzag);
}

function writeKind(writer: ByteWriter, value: Exclude<Value, number>): void {
  if (value === null) return;
  if (typeof value === 'string') {
    if (value.isWellFormed()) writer.uint32(STRING).string(value);
    else writer.uint32(UTF16).bytes(Buffer.from(value, 'utf16le'));
  } else if (typeof value === 'boolean') writer.uint32(BOOL).byte(value ? 1 : 0);
  else if (typeof value === 'bigint') writer.uint32(BIG_INTEGER).string(value.toString());
  else if (isMap(value)) writeMap(writer, value);
  else if (isList(value)) writeItems(writer, LIST, [value]);
  else if (value instanceof Timestamp) writeTime(writer, TIMESTAMP, value);
  else if (value instanceof Duration) writeTime(writer, DURATION, value);
  else if (value instanceof Uint8Array) writer.uint32(BYTES).bytes(value);
  else if (value instanceof MixedMap) writeItems(writer, MIXED_MAP, value.entries);
  else if (value instanceof TypeValue) writer.uint32(TYPE).string(value.name);
  else if (value instanceof WrittenNumber) writer.uint32(DECIMAL).string(value.toExponential());
  else writer.uint32(DECIMAL).string(value.toString());
}

function writeMap(writer: ByteWriter, map: ValueMap): void {
  const start = writer.uint32(MAP).open();
  for (const name in map) {
    writeValue(writer.uint32(ITEM), name);
    writeValue(writer.uint32(ITEM), map[name] as Value);
  }
  writer.close(start);
}

function writeItems(writer: ByteWriter, tag: number, groups: Iterable<readonly Value[]>): void {
  const start = writer.uint32(tag).open();
  for (const group of groups) {
    for (const item of group) writeValue(writer.uint32(ITEM), item);
  }
  writer.close(start);
}

function writeTime(writer: ByteWriter, tag: number, time: Timestamp | Duration): void {
  const start = writer.uint32(tag).open();
  writer.uint32(MILLIS).double(time.millis);
  if (time.nanos !== 0) writer.uint32(NANOS).uint32(time.nanos);
  writer.close(start);
}

/** Reads what `writeValue` wrote. The value keeps no reference to the reader's bytes. */
export function readValue(reader: Reader): Value {
  if (reader.uint32() === 0) return null;
  const tag = reader.uint32();
  switch (tag) {
    case SMALL_INTEGER:
      return reader.sint32();
    case DOUBLE:
      return reader.double();
    case STRING:
      return reader.string();
    case BOOL:
      return reader.bool();
    case BIG_INTEGER:
      return BigInt(reader.string());
    case UTF16:
      return Buffer.from(reader.bytes()).toString('utf16le');
    case BYTES:
      return new Uint8Array(reader.bytes());
    case TIMESTAMP:
      return new Timestamp(...readTime(reader));
    case DURATION:
      return new Duration(...readTime(reader));
    case DECIMAL:
      return readDecimal(reader.string());
    case LIST:
      return readList(reader);
    case MAP:
      return readMap(reader);
    case MIXED_MAP:
      return readMixedMap(reader);
    case TYPE:
      return new TypeValue(reader.string());
    default:
      throw new Error(`a stored value has the unknown tag ${tag}: it is damaged, or a newer release wrote it`);
  }
}

/** Only a `WrittenNumber` is stored with an exponent. */
function readDecimal(text: string): Decimal {
  return text.includes('e') ? new WrittenNumber(text) : parseDecimal(text);
}

function readItem(reader: Reader): Value {
  return readValue(reader.skip(1));
}

function readList(reader: Reader): Value {
  const list: Value[] = [];
  for (const end = endOfField(reader); reader.pos < end;) list.push(readItem(reader));
  return list;
}

function readMap(reader: Reader): Value {
  const map: Record<string, Value> = {};
  for (const end = endOfField(reader); reader.pos < end;) setField(map, readName(reader), readItem(reader));
  return map;
}

/** Hot code. A string that V8 has met before is also the quicker to use as a name. */
function readName(reader: Reader): string {
  const { buf: bytes, pos } = reader;
  const length = bytes[pos + 3]!;
  const start = pos + 4;
  let isUsual = length <= SHORT_NAME_BYTES && bytes[pos + 1] === length + 2 && bytes[pos + 2] === STRING;
  for (let at = start; isUsual && at < start + length; at++) isUsual = bytes[at]! < 0x80;
  if (!isUsual || !Buffer.isBuffer(bytes)) return readItem(reader) as string;
  reader.pos = start + length;
  return names.read(bytes, start, start + length);
}

function readMixedMap(reader: Reader): Value {
  const entries = new Map<MapKey, Value>();
  for (const end = endOfField(reader); reader.pos < end;) entries.set(readItem(reader) as MapKey, readItem(reader));
  return new MixedMap(entries);
}

function readTime(reader: Reader): [millis: number, nanos: number] {
  const time: [number, number] = [0, 0];
  for (const end = endOfField(reader); reader.pos < end;) {
    if (reader.uint32() === MILLIS) time[0] = reader.double();
    else time[1] = reader.uint32();
  }
  return time;
}
