import type { Reader } from 'protobufjs/minimal.js';
import type { ByteWriter } from '../bytes/writer.ts';

// Hot code. A cell is a varint: one of these two marks, or else a small integer, zigzagged, past them.
const NOT_A_NUMBER = 0;
const DOUBLE_FOLLOWS = 1;
const MARKS = 2;
const SMALL = 2 ** 28;
/** A mark and a double. */
const MOST_CELL_BYTES = 9;

export function writeCell(writer: ByteWriter, value: number): void {
  writer.reserve(MOST_CELL_BYTES);
  writer.length = putCell(writer, writer.length, value);
}

export function writeCells(writer: ByteWriter, cells: Float64Array, start: number, end: number): void {
  writer.reserve(MOST_CELL_BYTES * (end - start));
  let to = writer.length;
  for (let at = start; at < end; at++) to = putCell(writer, to, cells[at]!);
  writer.length = to;
}

/** Gives the position after it. */
function putCell({ buffer, view }: ByteWriter, start: number, value: number): number {
  const whole = value | 0;
  let to = start;
  if (whole === value && whole < SMALL && whole > -SMALL && !Object.is(value, -0)) {
    let code = ((whole << 1) ^ (whole >> 31)) + MARKS;
    for (; code >= 0x80; code >>= 7) buffer[to++] = code | 0x80;
    buffer[to] = code;
  } else if (Number.isNaN(value)) {
    buffer[to] = NOT_A_NUMBER;
  } else {
    buffer[to] = DOUBLE_FOLLOWS;
    view.setFloat64(to + 1, value, true);
    to += 8;
  }
  return to + 1;
}

/** Fills all of `cells`. */
export function readCells(reader: Reader, cells: Float64Array): void {
  const { buf: bytes } = reader;
  let { pos } = reader;
  for (let at = 0; at < cells.length; at++) {
    let byte = bytes[pos++]!;
    let code = byte & 0x7f;
    for (let shift = 7; byte >= 0x80; shift += 7) code |= ((byte = bytes[pos++]!) & 0x7f) << shift;
    if (code >= MARKS) cells[at] = ((code - MARKS) >> 1) ^ -(code & 1);
    else if (code === NOT_A_NUMBER) cells[at] = NaN;
    else {
      reader.pos = pos;
      cells[at] = reader.double();
      pos += 8;
    }
  }
  reader.pos = pos;
}
