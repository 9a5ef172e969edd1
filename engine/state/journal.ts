import { ByteWriter } from '../bytes/writer.ts';
import { AS_STORED, CHANGED, DELETED, NO_ID, type Row, UNSAVED } from './row.ts';

const SAMPLES = 8;
/** A record's key and framing, and the least that an entry takes. */
const RECORD_BYTES = 48;
const SMALLEST_ENTRY = 64;

/** Remembers which rows the log, and which the local disk, have yet to be told of. */
export class Journal {
  /** Whether there is a disk to save rows to. */
  keepsUnsaved = false;
  /** The weight of the rows that are deleted, and stay in memory until the log is told. */
  closingBytes = 0;
  private changed: Row[] = [];
  private unsaved: Row[] = [];
  /** How many of each have been deleted, and so need nothing. */
  private needlessChanged = 0;
  private needlessUnsaved = 0;
  private touches = 0;
  private sample = { touches: 0, bytes: SMALLEST_ENTRY };

  get changedRows(): number {
    return this.changed.length - this.needlessChanged;
  }

  get unsavedRows(): number {
    return this.unsaved.length - this.needlessUnsaved;
  }

  /** The mean size of a few changed rows in the log. They are measured again only once the changes have grown by half. */
  get recordBytes(): number {
    const { changed, touches } = this;
    if (changed.length > 0 && touches > 1.5 * this.sample.touches) {
      const count = Math.min(SAMPLES, changed.length);
      const writer = new ByteWriter();
      for (let i = 0; i < count; i++) {
        const row = changed[Math.floor((i * changed.length) / count)]!;
        row.owner!.encode(row, writer);
      }
      this.sample = { touches, bytes: writer.length / count };
    }
    return this.sample.bytes + RECORD_BYTES;
  }

  markChanged(row: Row): void {
    this.touches++;
    if ((row.status & CHANGED) === 0) this.changed.push(row);
    row.status = (row.status | CHANGED) & ~AS_STORED;
  }

  markUnsaved(row: Row): void {
    if (!this.keepsUnsaved || (row.status & UNSAVED) !== 0) return;
    row.status |= UNSAVED;
    this.unsaved.push(row);
  }

  /** Short-lived rows are let go of early, while they are young enough to be collected for free. */
  markDeleted(row: Row): void {
    row.status |= DELETED;
    if (row.id !== NO_ID && (row.status & CHANGED) !== 0) this.closingBytes += row.weight;
    if ((row.status & UNSAVED) !== 0 && 4 * ++this.needlessUnsaved > this.unsaved.length) {
      this.unsaved = this.unsaved.filter(({ deleted }) => !deleted);
      this.needlessUnsaved = 0;
    }
    if (row.id === NO_ID && 4 * ++this.needlessChanged > this.changed.length) {
      this.changed = this.changed.filter(needsLogging);
      this.needlessChanged = 0;
    }
  }

  takeChanged(): Row[] {
    // Over a copy, since rows put and delete their parts. Those have none of their own.
    for (const row of this.changed.slice())
      if ((row.status & (DELETED | AS_STORED)) === 0) row.owner!.beforeCommit(row);
    const rows = this.changed.filter(needsLogging);
    for (const row of rows) row.status &= ~CHANGED;
    this.changed = [];
    this.closingBytes = this.needlessChanged = this.touches = this.sample.touches = 0;
    return rows;
  }

  takeUnsaved(): Row[] {
    const rows = this.unsaved.filter(({ deleted }) => !deleted);
    for (const row of rows) row.status &= ~UNSAVED;
    this.unsaved = [];
    this.needlessUnsaved = 0;
    return rows;
  }
}

function needsLogging(row: Row): boolean {
  return !row.deleted || row.id !== NO_ID;
}
