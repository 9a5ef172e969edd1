// Rows as records of a compacted topic. Compaction keeps a key's last write rather than its highest version, so the
// version is part of the key, and a write that lands late can replace nothing.
import { schemaMismatch } from '../faults.ts';
import { SCHEMA_VERSION, showableTime } from '../schema.ts';
import type { Row, StoredRow, TaskAddress } from '../store.ts';
import { ADAPTER_PROTO, type StreamRecord } from './protocol.ts';

/** An entry closes once and for all, so its closed row needs no version in its key, and outranks every open one. */
export const CLOSED = Infinity;

/** One record of a task. `rank` is the version of an open row, or `CLOSED`. */
export interface Slot {
  readonly id: number;
  readonly rank: number;
}

interface WindowRow {
  schemaVersion: number;
  version: number | { toNumber(): number };
  entry: Uint8Array;
}

/** A result has no limit of its own, and beside the largest entry it must fit Kafka's default batch of 1 MiB. */
const MAX_RESULT_BYTES = 256 << 10;

const WINDOW_ROW = ADAPTER_PROTO.lookupType('mullion.v1.WindowRow');

export const jobPrefix = (job: string): string => `[${JSON.stringify(job)},`;
export const taskPrefix = ({ job, task }: TaskAddress): string => `${jobPrefix(job)}${task},`;
export const slotOf = (row: StoredRow): Slot => ({ id: row.id, rank: row.closed ? CLOSED : row.version });

function keyOf(prefix: string, { id, rank }: Slot): Buffer {
  return Buffer.from(`${prefix}${id},${rank === CLOSED ? '"closed"' : rank}]`);
}

/** Reads what follows a task's prefix. */
export function parseSlot(key: Buffer, prefixBytes: number): Slot {
  const [id, rank] = key.toString('latin1', prefixBytes, key.length - 1).split(',');
  return { id: Number(id), rank: rank === '"closed"' ? CLOSED : Number(rank) };
}

export function isClosedKey(key: string): boolean {
  return key.endsWith('"closed"]');
}

export function recordOf(prefix: string, row: Row): StreamRecord {
  const { version, entry, kind, step, key: aggregationKey } = row;
  const result = Buffer.byteLength(row.result ?? '') > MAX_RESULT_BYTES ? null : row.result;
  const timestamp = showableTime(row.start);
  const fields = { schemaVersion: SCHEMA_VERSION, version, entry, kind, step, aggregationKey, timestamp, result };
  return { key: keyOf(prefix, slotOf(row)), value: WINDOW_ROW.encode(fields).finish() as Buffer };
}

export function tombstoneOf(prefix: string, slot: Slot): StreamRecord {
  return { key: keyOf(prefix, slot), tombstone: true };
}

export function rowOf({ id, rank }: Slot, value: Buffer): StoredRow {
  const { schemaVersion, version, entry } = WINDOW_ROW.decode(value) as unknown as WindowRow;
  if (schemaVersion !== SCHEMA_VERSION) {
    throw schemaMismatch([`a record has schema version ${schemaVersion}, and this release needs ${SCHEMA_VERSION}`]);
  }
  const number = typeof version === 'number' ? version : version.toNumber();
  // A copy, so that one live row does not keep a whole response of dead ones in memory.
  return { id, version: number, closed: rank === CLOSED, entry: Buffer.from(entry) };
}
