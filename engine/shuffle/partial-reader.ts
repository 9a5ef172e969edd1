import type { Reader } from 'protobufjs/minimal.js';
import type { Columns, States } from '../aggregates/columns.ts';
import { RecentNames } from '../bytes/recent-names.ts';
import { endOfField } from '../bytes/wire.ts';
import { type Bytes, bytesOf } from '../bytes/writer.ts';
import { readCells } from './cell-codec.ts';
import { HEAD_CELLS, KEY_CELLS, NO_COLUMN, PartialResult, Run, type RunPartition } from './partial.ts';
import * as tags from './tags.ts';

const [columnIds, topics] = [new RecentNames(), new RecentNames()];

/** Reads the partial results of one packet. Its columns may differ from the flow's, after an edit. */
export class PartialReader {
  private readonly reader: Reader;
  private readonly bytes: Bytes;
  private readonly columns: Columns;
  private readonly partial: PartialResult;
  /** For each column of the packet, its index among the flow's. */
  private readonly indexes: number[] = [];
  private width = HEAD_CELLS;

  constructor(reader: Reader, columns: Columns) {
    this.reader = reader;
    this.bytes = bytesOf(reader.buf);
    this.columns = columns;
    this.partial = new PartialResult(
      columns,
      columns.ids.map(() => NO_COLUMN),
    );
    this.partial.at = KEY_CELLS;
  }

  readColumn(): void {
    const { reader } = this;
    let index = -1;
    let width = 0;
    for (const end = endOfField(reader); reader.pos < end;) {
      const tag = reader.uint32();
      if (tag === tags.COLUMN_ID) index = this.columns.indexOf(columnIds.read(reader));
      else if (tag === tags.COLUMN_WIDTH) width = reader.uint32();
      else reader.skipType(tag & 7);
    }
    this.indexes.push(index);
    if (index >= 0) this.partial.placeColumn(index, this.width, width);
    this.width += width;
  }

  readRun(): void {
    const { reader, partial } = this;
    const run = (partial.run = new Run());
    if (partial.cells.length === 0) partial.cells = new Float64Array(KEY_CELLS + this.width);
    for (const end = endOfField(reader); reader.pos < end;) {
      const tag = reader.uint32();
      if (tag === tags.RUN_START) run.start = reader.double();
      else if (tag === tags.RUN_END) run.end = reader.double();
      else if (tag === tags.RUN_TIMESTAMP) run.timestamp = reader.double();
      else if (tag === tags.RUN_PARTITIONS) run.partitions.push(readPartition(reader));
      else reader.skipType(tag & 7);
    }
  }

  /** The next call overwrites what it gives. */
  readPartial(): PartialResult {
    const { reader, partial } = this;
    const end = endOfField(reader);
    readCells(reader, partial.cells);
    partial.key.read(partial.cells[0]!, reader, this.bytes);
    partial.states = reader.pos < end ? this.readStates() : undefined;
    if (reader.pos !== end) throw new RangeError('A partial result in a shuffle packet is damaged.');
    return partial;
  }

  private readStates(): States {
    const { reader, columns } = this;
    const states = columns.blank();
    for (const index of this.indexes) {
      const end = endOfField(reader);
      if (index >= 0) states[index] = columns.aggregates[index]!.decode(reader, end);
      reader.pos = end;
    }
    return states;
  }
}

function readPartition(reader: Reader): RunPartition {
  const read = { topic: '', partition: 0, offset: 0 };
  for (const end = endOfField(reader); reader.pos < end;) {
    const tag = reader.uint32();
    if (tag === tags.RUN_TOPIC) read.topic = topics.read(reader);
    else if (tag === tags.RUN_PARTITION) read.partition = reader.sint32();
    else if (tag === tags.RUN_OFFSET) read.offset = reader.double();
    else reader.skipType(tag & 7);
  }
  return read;
}
