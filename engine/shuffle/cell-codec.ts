import type { Reader } from 'protobufjs/minimal.js';
import type { ByteWriter } from '../bytes/writer.ts';

// Hot code. A cell is a varint: one of these two marks, or else a small integer, zigzagged, past them.
const NOT_A_NUMBER = 0;
const DOUBLE_FOLLOWS = 1;
const MARKS = 2;
const SMALL = 2 ** 28;

export function writeCell(writer: ByteWriter, value: number): void {
  const whole = value | 0;
  if (Object.is(whole, value) && whole < SMALL && whole > -SMALL) writer.uint32(((whole << 1) ^ (whole >> 31)) + MARKS);
  else if (Number.isNaN(value)) writer.byte(NOT_A_NUMBER);
  else writer.byte(DOUBLE_FOLLOWS).double(value);
}

export function writeCells(writer: ByteWriter, cells: Float64Array, start: number, end: number): void {
  for (let at = start; at < end; at++) writeCell(writer, cells[at]!);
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
