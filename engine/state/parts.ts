import type { ByteWriter } from '../bytes/writer.ts';
import { decodeEntry, type StoredEntry } from './entry-codec.ts';
import { Entry } from './journal.ts';

/** An entry that is written once. It keeps its bytes, since the worker may have to write them again elsewhere. */
export class Part extends Entry {
  readonly step: string;
  readonly key: string;
  readonly start: number | null;
  private readonly bytes: Buffer;

  constructor({ step, key, start }: StoredEntry, bytes: Buffer) {
    super();
    this.step = step;
    this.key = key;
    this.start = start;
    // A slice of a pooled buffer would keep the whole pool alive.
    this.bytes = Buffer.allocUnsafeSlow(bytes.length);
    bytes.copy(this.bytes);
  }

  write(writer: ByteWriter): void {
    writer.raw(this.bytes);
  }

  decode(): StoredEntry {
    return decodeEntry(this.bytes);
  }
}

/** Gives out the ids that tie a step's windows to their parts, and pairs them up again after a restore. */
export class PartLinks {
  private lastId = 0;
  private readonly waiting = new Map<number, Part[]>();

  newId(): number {
    return ++this.lastId;
  }

  reserve(id: number): void {
    this.lastId = Math.max(this.lastId, id);
  }

  restore(stored: StoredEntry, bytes: Buffer): Part {
    const part = new Part(stored, bytes);
    const parts = this.waiting.get(stored.windowId);
    if (parts === undefined) this.waiting.set(stored.windowId, [part]);
    else parts.push(part);
    return part;
  }

  claim(id: number): Part[] {
    const parts = this.waiting.get(id) ?? [];
    this.waiting.delete(id);
    return parts;
  }

  /** A part with no window means that state was lost, and totals would be wrong. */
  checkAllClaimed(): void {
    for (const [part] of this.waiting.values()) {
      throw new Error(`The state of step ${part?.step} has a part whose window is missing.`);
    }
  }
}
