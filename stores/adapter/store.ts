import type { SecretReader } from '../../api/secrets.ts';
import type { AdapterStore } from '../../api/store.ts';
import { chunksOf } from '../batches.ts';
import type { IdRange, Row, StoredRow, TableStore, TaskAddress } from '../store.ts';
import { AdapterClient } from './client.ts';
import { parseSlot, recordOf, rowOf, slotOf, taskPrefix, tombstoneOf, type Slot } from './records.ts';
import { partitionOf } from './schema.ts';
import { Slots } from './slots.ts';

const PAGE_ROWS = 10_000;
const REMOVE_ROWS = 50_000;
/** A task that has been quiet this long has probably gone to another worker. */
const FORGET_AFTER_MS = 3_600_000;

interface Known {
  readonly slots: Slots;
  /** Whether the partition has been read, so that earlier owners' records are listed too. */
  scanned: boolean;
  usedAt: number;
}

export class AdapterTableStore implements TableStore {
  private readonly client: AdapterClient;
  private readonly tasks = new Map<string, Known>();

  constructor(spec: AdapterStore, secrets: SecretReader) {
    this.client = new AdapterClient(spec, secrets);
  }

  async apply(address: TaskAddress, rows: readonly Row[]): Promise<void> {
    const prefix = taskPrefix(address);
    const { slots } = this.known(address);
    await this.client.publish(
      partitionOf(address),
      rows.map((row) => recordOf(prefix, row)),
    );
    // Only now that the newer versions are durable may the older ones go.
    for (const row of rows) slots.add(slotOf(row));
    await this.remove(address, slots, slots.outranked());
  }

  async *load(address: TaskAddress, range: IdRange, signal: AbortSignal): AsyncGenerator<StoredRow[]> {
    signal.throwIfAborted();
    if (range.floor >= range.nextId) return;
    yield* chunksOf((await this.scan(address, range, signal)).values(), { items: PAGE_ROWS });
  }

  async purge(address: TaskAddress, floor: number): Promise<void> {
    const { slots, scanned } = this.known(address);
    if (!scanned) await this.scan(address, { floor: 0, nextId: 0 });
    await this.remove(address, slots, slots.outranked());
    await this.remove(address, slots, slots.below(floor));
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private known(address: TaskAddress): Known {
    const now = performance.now();
    const known = this.tasks.get(taskPrefix(address)) ?? { slots: new Slots(), scanned: false, usedAt: now };
    known.usedAt = now;
    this.tasks.set(taskPrefix(address), known);
    for (const [prefix, { usedAt }] of this.tasks) if (now - usedAt > FORGET_AFTER_MS) this.tasks.delete(prefix);
    return known;
  }

  /** Reads the task's partition, for the rows in the range and for the list of all its records. */
  private async scan(address: TaskAddress, range: IdRange, signal?: AbortSignal): Promise<Map<number, StoredRow>> {
    const prefix = taskPrefix(address);
    const prefixBytes = Buffer.byteLength(prefix);
    const found = new Slots();
    const rows = new Map<number, StoredRow>();
    for await (const records of this.client.subscribe(partitionOf(address), prefix)) {
      signal?.throwIfAborted();
      for (const { key, value, tombstone } of records) {
        const slot = parseSlot(key, prefixBytes);
        if (tombstone) {
          if (found.remove(slot)) rows.delete(slot.id);
        } else if (found.add(slot) && slot.id >= range.floor && slot.id < range.nextId) {
          rows.set(slot.id, rowOf(slot, value as Buffer));
        }
      }
    }
    const known = this.known(address);
    for (const slot of found.below(Infinity)) known.slots.add(slot);
    for (const slot of found.outranked()) known.slots.add(slot);
    known.scanned = true;
    return rows;
  }

  private async remove(address: TaskAddress, slots: Slots, going: Iterable<Slot>): Promise<void> {
    const prefix = taskPrefix(address);
    for (const chunk of chunksOf(going, { items: REMOVE_ROWS })) {
      await this.client.publish(
        partitionOf(address),
        chunk.map((slot) => tombstoneOf(prefix, slot)),
      );
      for (const slot of chunk) slots.remove(slot);
    }
  }
}
