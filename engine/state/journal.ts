import type { ByteWriter } from '../bytes/writer.ts';
import type { StateEntry } from '../stage.ts';

const CHANGED = 1;
const STORED = 2;
const CLOSED = 4;

/** The base of everything that a step stores. */
export abstract class Entry implements StateEntry {
  slot: unknown = undefined;
  /** The journal's own bits. */
  status = 0;

  abstract readonly step: string;
  abstract readonly key: string;
  abstract readonly start: number | null;

  get closed(): boolean {
    return (this.status & CLOSED) !== 0;
  }

  abstract write(writer: ByteWriter): void;

  /** Runs as the entry is drained. It may open and close its parts. */
  beforeSave(): void {}
}

/** Remembers which entries changed since the last drain. */
export class Journal {
  private changed: Entry[] = [];
  private readonly recording: boolean;
  /** How many of them were closed before they were ever stored. */
  private shortLived = 0;

  /** A run that stores nothing never drains, so it must not record. */
  constructor(recording: boolean) {
    this.recording = recording;
  }

  get size(): number {
    return this.changed.length;
  }

  touch(entry: Entry): void {
    if ((entry.status & CHANGED) !== 0) return;
    entry.status |= CHANGED;
    if (this.recording) this.changed.push(entry);
  }

  close(entry: Entry): void {
    entry.status |= CLOSED;
    this.touch(entry);
    if (isShortLived(entry)) this.shortLived++;
  }

  /** Lets go of entries that need no storing, while they are young enough to be collected for free. */
  dropShortLived(): void {
    if (4 * this.shortLived <= this.changed.length) return;
    this.changed = this.changed.filter((entry) => !isShortLived(entry));
    this.shortLived = 0;
  }

  restored(entry: Entry): void {
    entry.status |= STORED;
  }

  drain(): Entry[] {
    // The list grows as entries cut their parts.
    for (const entry of this.changed) if (!entry.closed) entry.beforeSave();
    const drained: Entry[] = [];
    for (const entry of this.changed) {
      if (!isShortLived(entry)) drained.push(entry);
      entry.status = (entry.status & CLOSED) | STORED;
    }
    this.changed = [];
    this.shortLived = 0;
    return drained;
  }
}

function isShortLived({ status }: Entry): boolean {
  return (status & (CLOSED | STORED)) === CLOSED;
}
