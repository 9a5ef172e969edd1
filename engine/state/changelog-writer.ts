import { ByteWriter } from '../bytes/writer.ts';
import type { TableContext } from './cached-table.ts';
import { addDigest, BODY, entryDigest, Fate, writeEntryKey, writeLogEntry } from './log-record.ts';
import { MOVED, NO_ID, type Row } from './row.ts';

/** Far below any broker's or database's limit on one value. */
const PIECE_BYTES = 512 * 1024;
/** Closed ids that are not worth moving a live entry for. */
const CLOSED_ID_SLACK = 256;

/** It must copy what it keeps. */
export type LogWriter = (key: ByteWriter, value: ByteWriter | null) => void;

/** What a checkpoint says of the entries. */
export interface LogTotals {
  readonly nextId: number;
  /** No live id is below it. */
  readonly floor: number;
  readonly checksum: number;
}

/** The live entries, summed up. */
export class LiveEntries {
  ids = 0;
  checksum = 0;

  add({ pieces, digest }: Row): void {
    this.ids += pieces;
    this.checksum = addDigest(this.checksum, digest);
  }

  subtract({ pieces, digest }: Row): void {
    this.ids -= pieces;
    this.checksum = addDigest(this.checksum, -digest);
  }
}

/** Gives a task's rows their ids, and writes their changes as log records. */
export class ChangelogWriter {
  private readonly context: TableContext;
  private readonly live: LiveEntries;
  private readonly key = new ByteWriter();
  private readonly value = new ByteWriter();
  private nextId = 0;
  private floor = 0;
  private renumberBelow = 0;

  constructor(context: TableContext, live: LiveEntries) {
    this.context = context;
    this.live = live;
  }

  get totals(): LogTotals {
    return { nextId: this.nextId, floor: this.floor, checksum: this.live.checksum };
  }

  /** Whether `write` has entries to move, even if none changed. A table store purges only below the floor. */
  get renumbering(): boolean {
    const { floor, live } = this;
    const closed = this.nextId - floor - live.ids;
    return this.context.tracksOldest && (floor < this.renumberBelow || closed > Math.max(live.ids, CLOSED_ID_SLACK));
  }

  resume({ nextId, floor }: LogTotals): void {
    this.nextId = nextId;
    this.floor = floor;
  }

  /** Has every live entry written again under a new id, over the next commits. Gives the floor that ends that. */
  renumberAll(): number {
    return (this.renumberBelow = this.nextId);
  }

  write(changes: readonly Row[], write: LogWriter, renumberBytes: number): void {
    for (const row of changes) this.writeChange(row, write);
    this.raiseFloor();
    if (this.renumbering) this.renumberOldest(write, renumberBytes);
  }

  private writeChange(row: Row, write: LogWriter): void {
    if (row.deleted) return this.close(row, Fate.closed, write);
    const keepsId = row.pieces === 1 && (row.status & MOVED) === 0 && row.loggedStart === row.owner!.startOf(row);
    if (keepsId && this.encodeWhole(row)) {
      this.live.subtract(row);
      row.digest = this.put(row.id, row, write);
      this.live.add(row);
      this.context.journal.markUnsaved(row);
      return;
    }
    if (row.id !== NO_ID) this.close(row, Fate.moved, write);
    this.open(row, write);
  }

  /** Gives the oldest row, where those are tracked. */
  private raiseFloor(): Row | undefined {
    const oldest = this.context.tracksOldest ? this.context.ids.due(Infinity) : undefined;
    if (oldest !== undefined || this.live.ids === 0) this.floor = oldest?.id ?? this.nextId;
    return oldest;
  }

  private renumberOldest(write: LogWriter, mostBytes: number): void {
    const end = this.nextId;
    let bytes = 0;
    for (let row = this.raiseFloor(); row !== undefined; row = this.raiseFloor()) {
      const crowded = this.nextId - row.id > 2 * this.live.ids;
      if (row.id >= end || bytes > mostBytes || (row.id >= this.renumberBelow && !crowded)) return;
      this.close(row, Fate.moved, write);
      this.open(row, write);
      bytes += this.key.length + (row.pieces - 1) * PIECE_BYTES + this.value.length;
    }
  }

  private open(row: Row, write: LogWriter): void {
    const { ids, tracksOldest, journal } = this.context;
    row.id = this.nextId;
    row.loggedStart = row.owner!.startOf(row);
    row.status &= ~MOVED;
    row.pieces = 1;
    if (this.encodeWhole(row)) row.digest = this.put(row.id, row, write);
    else this.putPieces(row, write);
    this.nextId += row.pieces;
    this.live.add(row);
    journal.markUnsaved(row);
    if (tracksOldest) ids.heap.set(row, row.id);
  }

  /** Encodes the row into `value`, and gives whether it fits in one record. */
  private encodeWhole(row: Row): boolean {
    const { value } = this;
    const { length: lastBytes } = value;
    const start = value.reset().byte(BODY).open(lastBytes);
    row.owner!.encode(row, value);
    const fits = value.length - start <= PIECE_BYTES;
    value.close(start);
    return fits;
  }

  private putPieces(row: Row, write: LogWriter): void {
    const body = bodyOf(row);
    const pieces = (row.pieces = Math.ceil(body.length / PIECE_BYTES));
    row.digest = 0;
    for (let piece = 0; piece < pieces; piece++) {
      const from = piece * PIECE_BYTES;
      writeLogEntry(this.value.reset(), { body: body.subarray(from, from + PIECE_BYTES), piece, pieces });
      row.digest += this.put(row.id + piece, row, write);
    }
  }

  private put(id: number, row: Row, write: LogWriter): number {
    const { value } = this;
    write(this.keyOf(id, row), value);
    return entryDigest(id, value);
  }

  private close(row: Row, fate: number, write: LogWriter): void {
    const value = this.context.tracksOldest ? this.closingRecord(row, fate) : null;
    for (let piece = 0; piece < row.pieces; piece++) write(this.keyOf(row.id + piece, row), value);
    this.live.subtract(row);
  }

  /** A table store shows a closed window's last contents, where they fit in a row. */
  private closingRecord(row: Row, fate: number): ByteWriter {
    const fits = row.pieces === 1 && this.encodeWhole(row);
    return writeLogEntry(fits ? this.value : this.value.reset(), { fate });
  }

  private keyOf(id: number, row: Row): ByteWriter {
    const owner = row.owner!;
    return writeEntryKey(this.key.reset(), { id, step: owner.step, start: row.loggedStart, key: owner.keyOf(row) });
  }
}

function bodyOf(row: Row): Buffer {
  const writer = new ByteWriter();
  row.owner!.encode(row, writer);
  return writer.contents();
}
