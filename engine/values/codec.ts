/// <reference lib="es2024.string" />
import type { Reader } from 'protobufjs/minimal.js';
import { endOfField } from '../bytes/wire.ts';
import { type Bytes, ByteWriter, startsWith, varintBytes } from '../bytes/writer.ts';
import { NO_FIELDS, type Shape } from './map-shapes.ts';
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

/** The values of the maps that are being read, the innermost last. */
const fieldValues: Value[] = [];

/** Writes a `Value` message with its length in front. To make it a field, first write a tag of wire type 2. */
export function writeValue(writer: ByteWriter, value: Value): void {
  if (typeof value === 'number') writeNumber(writer, value);
  else if (typeof value === 'string') writeString(writer, value);
  else if (isMap(value)) writeMap(writer, value);
  else {
    const start = writer.open();
    writeKind(writer, value);
    writer.close(start);
  }
}

/** As `writeValue` writes the string that this ASCII spells. */
export function writeAscii(writer: ByteWriter, from: Bytes, start: number, end: number): void {
  writeHead(writer, STRING, end - start).range(from, start, end);
}

/** As `writeValue` writes a map, given each of its names and values as `writeName` and `writeValue` wrote them. */
export function wrapFields(writer: ByteWriter, fields: ByteWriter): void {
  writeHead(writer, MAP, fields.length).append(fields);
}

/** All that comes before so many bytes of a value. */
function writeHead(writer: ByteWriter, tag: number, bytes: number): ByteWriter {
  return writer
    .uint32(1 + varintBytes(bytes) + bytes)
    .byte(tag)
    .uint32(bytes);
}

function writeString(writer: ByteWriter, value: string): void {
  const before = writer.length;
  const { length: textStart } = writeHead(writer, STRING, value.length);
  // Any text but ASCII takes more bytes than it has characters.
  if (writer.text(value).length - textStart === value.length) return;
  writer.length = before;
  const start = writer.open(value.length);
  if (value.isWellFormed()) writer.byte(STRING).string(value);
  else writer.uint32(UTF16).bytes(Buffer.from(value, 'utf16le'));
  writer.close(start);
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

function writeKind(writer: ByteWriter, value: Exclude<Value, number | string | ValueMap>): void {
  if (value === null) return;
  if (typeof value === 'boolean') writer.uint32(BOOL).byte(value ? 1 : 0);
  else if (typeof value === 'bigint') writer.uint32(BIG_INTEGER).string(value.toString());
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
  let [outer, inner] = [-1, -1];
  let first: Shape | undefined;
  let shape: Shape | undefined = NO_FIELDS;
  for (const name in map) {
    shape = shape?.followedBy(name);
    if (outer < 0) {
      first = shape;
      outer = writer.open(first?.mapBytes);
      inner = writer.byte(MAP).open(first?.mapBytes);
    }
    if (shape === undefined) writeName(writer, name);
    else writer.append(labelOf(shape));
    writeValue(writer, map[name] as Value);
  }
  if (outer < 0) return void writer.byte(2).byte(MAP).byte(0);
  if (first !== undefined) first.mapBytes = writer.length - inner;
  writer.close(inner).close(outer);
}

/** With the tag of the value that follows. */
export function writeName(writer: ByteWriter, name: string): ByteWriter {
  writeValue(writer.byte(ITEM), name);
  return writer.byte(ITEM);
}

function labelOf(shape: Shape): ByteWriter {
  return (shape.label ??= writeName(new ByteWriter(0), shape.name));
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
  const end = endOfField(reader);
  const first = fieldValues.length;
  let shape = NO_FIELDS;
  try {
    while (reader.pos < end) {
      let next = shape.nextRead;
      if (next !== undefined && startsWith(reader.buf, reader.pos, end, labelOf(next)))
        reader.pos += next.label!.length;
      else {
        const name = readItem(reader) as string;
        next = shape.nextRead = shape.followedBy(name);
        if (next === undefined) return readRestOfMap(reader, end, { ...shape.build(fieldValues, first) }, name);
        reader.skip(1);
      }
      fieldValues.push(readValue(reader));
      shape = next;
    }
    return shape.build(fieldValues, first);
  } finally {
    while (fieldValues.length > first) fieldValues.pop();
  }
}

/** The next field's name has been read. */
function readRestOfMap(reader: Reader, end: number, map: Record<string, Value>, name: string): Value {
  setField(map, name, readItem(reader));
  while (reader.pos < end) setField(map, readItem(reader) as string, readItem(reader));
  return map;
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
