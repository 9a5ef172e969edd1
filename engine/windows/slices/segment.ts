import type { Reader } from 'protobufjs/minimal.js';
import type { Columns, States } from '../../aggregates/columns.ts';
import { createReader, endOfField } from '../../bytes/wire.ts';
import { type Bytes, bytesOf, type ByteWriter } from '../../bytes/writer.ts';
import { readCells, writeCell, writeCells } from '../../shuffle/cell-codec.ts';
import { PackedKey } from '../../shuffle/packed-key.ts';
import { COUNT, KEY_CELLS, NO_COLUMN, PartialResult } from '../../shuffle/partial.ts';
import { Row, type RowCodec } from '../../state/row.ts';
import { type KeyId, NULL_KEY } from '../../values/key-id.ts';
import type { KeyTotals } from './key-totals.ts';

/** A key's hash is below this. */
export const HASH_BITS = 30;
export const HASHES = 2 ** HASH_BITS;
/** It differs from the shuffle's, which all of a task's keys have in common. */
const HASH_SEED = 0x51ce5;
const NO_BYTES = Buffer.alloc(0);

const scratchKey = new PackedKey();

/** Segments are sorted by it, so it never changes. */
export function hashOfPackedKey(key: PackedKey): number {
  return key.murmur(HASH_SEED) >>> (32 - HASH_BITS);
}

export function hashOfKey(keyId: KeyId): number {
  return hashOfPackedKey(scratchKey.setId(keyId));
}

/** The aggregates that a segment's rows have. They differ from the flow's after an edit. */
export interface SegmentLayout {
  readonly ids: readonly string[];
  readonly widths: readonly number[];
}

/** The totals of some keys in one slice, packed and written once. entry.proto gives the format. */
export class Segment extends Row {
  readonly layout: SegmentLayout;
  readonly rows: number;
  bytes: Buffer;

  constructor(slice: number, name: string, layout: SegmentLayout, rows: number, bytes: Uint8Array) {
    super(NULL_KEY, slice, name);
    this.layout = layout;
    this.rows = rows;
    // A slice of a pooled buffer would keep the whole pool alive.
    this.bytes = Buffer.allocUnsafeSlow(bytes.length);
    this.bytes.set(bytes);
  }

  /** A deleted row stays in memory until the next commit. */
  dropBytes(): void {
    this.bytes = NO_BYTES;
  }
}

export const SEGMENTS: RowCodec<Segment> = {
  kind: 'slice',
  raw: true,
  startOf: ({ order }) => order,
  describe({ layout, rows, bytes }, entry) {
    entry.columns = [...layout.ids];
    entry.times = [...layout.widths];
    entry.seen = rows;
    entry.states = [bytes];
  },
  read: ({ order, name, columns, times, seen, states }) =>
    new Segment(order, name, { ids: columns, widths: times }, seen, states[0]!),
};

/** Hot code: writes a row, whose hash is `step` more than that of the row before. */
export function writeRow(writer: ByteWriter, step: number, row: PartialResult, width: number, columns: Columns): void {
  const { key, cells, at, states } = row;
  writeCell(writer.uint32(2 * step + (states === undefined ? 0 : 1)), key.number);
  writeCells(writer, cells, at, at + width);
  key.writeText(writer);
  if (states === undefined) return;
  for (const [index, state] of states.entries()) {
    writer.byte(state === undefined ? 0 : 1);
    if (state === undefined) continue;
    const start = writer.open();
    columns.aggregates[index]!.encode(state, writer);
    writer.close(start);
  }
}

/** Hot code: reads a segment's rows in order of hash, a stretch at a time. */
export class SegmentReader {
  private readonly reader: Reader;
  private readonly bytes: Bytes;
  private readonly columns: Columns;
  /** For each of the segment's aggregates, its index among the flow's. */
  private readonly indexes: readonly number[];
  private readonly row: PartialResult;
  /** Of the next row. */
  private hash = 0;
  private hasStates = false;

  constructor({ bytes, layout }: Segment, columns: Columns) {
    this.row = new PartialResult(
      columns,
      columns.ids.map(() => NO_COLUMN),
    );
    let width = COUNT + 1;
    this.indexes = layout.ids.map((id, position) => {
      const index = columns.indexOf(id);
      if (index >= 0) this.row.placeColumn(index, width, layout.widths[position]!);
      width += layout.widths[position]!;
      return index;
    });
    this.reader = createReader(bytes);
    this.bytes = bytesOf(bytes);
    this.columns = columns;
    this.row.cells = new Float64Array(KEY_CELLS + width);
    this.row.at = KEY_CELLS;
    this.readHead();
  }

  /** Adds the rows whose hash is in [from, to), and passes over those below. */
  read(from: number, to: number, into: KeyTotals): void {
    const { reader, row } = this;
    for (; this.hash < to; this.readHead()) {
      readCells(reader, row.cells);
      row.key.read(row.cells[0]!, reader, this.bytes);
      row.states = this.hasStates ? this.readStates() : undefined;
      if (this.hash >= from) into.addPartial(row);
    }
  }

  private readHead(): void {
    const { reader } = this;
    if (reader.pos === reader.len) {
      this.hash = HASHES;
      return;
    }
    const head = reader.uint32();
    this.hash += head >>> 1;
    this.hasStates = (head & 1) === 1;
  }

  private readStates(): States {
    const { reader, columns } = this;
    const states = columns.blank();
    for (const index of this.indexes) {
      if (!reader.bool()) continue;
      const end = endOfField(reader);
      if (index >= 0) states[index] = columns.aggregates[index]!.decode(reader, end);
      reader.pos = end;
    }
    return states;
  }
}
