import type { StateEntry } from '../../engine/stage.ts';
import { addDigest, entryDigest } from './checksum.ts';
import { encodeEntryKey, encodeLogEntry, Fate, type LedgerTotals, type LogEntry } from './records.ts';

/** Far below any broker's or database's limit on one value. */
const PIECE_BYTES = 512 * 1024;
/** Closed ids that are not worth moving a live entry for. */
const CLOSED_ID_SLACK = 256;
const RENUMBER_BYTES_PER_COMMIT = 4 * 1024 * 1024;

export type LogWriter = (key: Buffer, value: Buffer | null) => void;

/** Where an entry stands in the log. */
interface Slot {
  readonly entry: StateEntry;
  readonly id: number;
  readonly pieces: number;
  /** The start in the record's key. Compaction needs the same key for as long as the id lives. */
  readonly start: number | null;
  digest: number;
}

/** Gives a task's entries their ids, writes their changes as log records, and keeps the totals that a checkpoint holds. */
export class Ledger {
  /** In order of id, since ids only rise. */
  private readonly slots = new Map<number, Slot>();
  private readonly tableBacked: boolean;
  private nextId: number;
  private liveIds = 0;
  private checksum = 0;
  private renumberBelow = 0;

  constructor(nextId: number, tableBacked: boolean) {
    this.nextId = nextId;
    this.tableBacked = tableBacked;
  }

  get totals(): LedgerTotals {
    return { nextId: this.nextId, floor: this.floor, checksum: this.checksum };
  }

  /** The live entries that have been committed at least once. */
  get entries(): Iterable<StateEntry> {
    return Array.from(this.slots.values(), (slot) => slot.entry);
  }

  /** Whether `record` has entries to move, even if none changed. */
  get renumbering(): boolean {
    const { floor } = this;
    const closed = this.nextId - floor - this.liveIds;
    return this.tableBacked && (floor < this.renumberBelow || closed > Math.max(this.liveIds, CLOSED_ID_SLACK));
  }

  /** Takes in a restored entry. Call it in order of id. */
  adopt(entry: StateEntry, id: number, pieces: number, digest: number): void {
    this.place({ entry, id, pieces, start: entry.start, digest });
  }

  /** Has every live entry written again under a new id, over the next commits. Gives the floor that ends that. */
  renumberAll(): number {
    return (this.renumberBelow = this.nextId);
  }

  record(changes: readonly StateEntry[], write: LogWriter): void {
    for (const entry of changes) this.recordChange(entry, write);
    if (this.renumbering) this.renumberOldest(write);
  }

  private get floor(): number {
    return this.slots.keys().next().value ?? this.nextId;
  }

  private recordChange(entry: StateEntry, write: LogWriter): void {
    const slot = entry.slot as Slot | undefined;
    if (entry.closed) {
      if (slot !== undefined) this.close(slot, Fate.closed, write);
      return;
    }
    const body = entry.encode();
    if (slot?.pieces === 1 && slot.start === entry.start && body.length <= PIECE_BYTES) {
      const digest = this.put(slot, 0, { body }, write);
      this.checksum = addDigest(this.checksum, digest - slot.digest);
      slot.digest = digest;
      return;
    }
    if (slot !== undefined) this.close(slot, Fate.moved, write);
    this.open(entry, body, write);
  }

  private renumberOldest(write: LogWriter): void {
    // Counted here, since asking a Map for its first key after each removal takes quadratic time.
    const end = this.nextId;
    let bytes = 0;
    for (const slot of this.slots.values()) {
      const crowded = this.nextId - slot.id > 2 * this.liveIds;
      if (slot.id >= end || bytes > RENUMBER_BYTES_PER_COMMIT || (slot.id >= this.renumberBelow && !crowded)) return;
      const body = slot.entry.encode();
      this.close(slot, Fate.moved, write);
      this.open(slot.entry, body, write);
      bytes += body.length + slot.entry.key.length;
    }
  }

  private open(entry: StateEntry, body: Buffer, write: LogWriter): void {
    const pieces = Math.max(1, Math.ceil(body.length / PIECE_BYTES));
    const slot: Slot = { entry, id: this.nextId, pieces, start: entry.start, digest: 0 };
    this.nextId += pieces;
    for (let piece = 0; piece < pieces; piece++) {
      const from = piece * PIECE_BYTES;
      const record = pieces === 1 ? { body } : { body: body.subarray(from, from + PIECE_BYTES), piece, pieces };
      slot.digest += this.put(slot, piece, record, write);
    }
    this.place(slot);
  }

  private place(slot: Slot): void {
    slot.entry.slot = slot;
    this.slots.set(slot.id, slot);
    this.liveIds += slot.pieces;
    this.checksum = addDigest(this.checksum, slot.digest);
  }

  private put(slot: Slot, piece: number, record: Partial<LogEntry>, write: LogWriter): number {
    const value = encodeLogEntry(record);
    write(keyOf(slot, piece), value);
    return entryDigest(slot.id + piece, value);
  }

  private close(slot: Slot, fate: LogEntry['fate'], write: LogWriter): void {
    const value = this.tableBacked ? closingRecord(slot, fate) : null;
    for (let piece = 0; piece < slot.pieces; piece++) write(keyOf(slot, piece), value);
    slot.entry.slot = undefined;
    this.slots.delete(slot.id);
    this.liveIds -= slot.pieces;
    this.checksum = addDigest(this.checksum, -slot.digest);
  }
}

function keyOf({ id, entry, start }: Slot, piece: number): Buffer {
  return encodeEntryKey(id + piece, entry.step, start, entry.key);
}

/** A table shows a closed window's last contents, where they fit in a row. */
function closingRecord(slot: Slot, fate: LogEntry['fate']): Buffer {
  const body = slot.pieces === 1 ? slot.entry.encode() : undefined;
  return encodeLogEntry(body !== undefined && body.length <= PIECE_BYTES ? { body, fate } : { fate });
}
