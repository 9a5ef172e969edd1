import { createHash, randomBytes } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { openStoreAdmin, openTableStore } from '../../../stores/open.ts';
import { StoreError } from '../../../stores/store.ts';
import type { Row, StoredRow, TableStore, TaskAddress } from '../../../stores/store.ts';
import type { Fields, StoreServer } from '../../sandbox/stores/index.ts';
import { storeSpec } from '../../support/flows.ts';

export const START = Date.UTC(2024, 0, 1, 12);

/** Fit for a table of any backend, and for a topic. */
export const tableName = () => `t_${randomBytes(4).toString('hex')}`;
export const newTask = (task = 0): TaskAddress => ({ job: `mullion.test.flow.v0.state-1/${tableName()}`, task });

export function row(id: number, version: number, fields: Partial<Row> = {}): Row {
  const entry = Buffer.from(`entry ${id} at ${version}`);
  const shown = { kind: 'window', step: 'totals', key: `"k${id}"`, start: START, result: `{"n":${version}}` } as const;
  return { id, version, closed: false, entry, ...shown, ...fields };
}

export const stored = ({ id, version, closed, entry }: StoredRow): StoredRow => ({ id, version, closed, entry });

export const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, i) => make(i));

/** Compares many or large rows quickly, and fails with a short message. */
export function digest(rows: readonly StoredRow[]): string {
  const hash = createHash('sha256');
  for (const { id, version, closed, entry } of rows)
    hash.update(`${id},${version},${closed},${entry.length},`).update(entry);
  return `${rows.length} rows, ${hash.digest('hex')}`;
}

/** What a restore sees: the highest version of each id, in order of id. */
export async function restore(store: TableStore, address: TaskAddress, floor = 0, nextId = 100): Promise<StoredRow[]> {
  const rows = new Map<number, StoredRow>();
  for await (const page of store.load(address, { floor, nextId }, new AbortController().signal)) {
    for (const found of page)
      if (found.version > (rows.get(found.id)?.version ?? -1)) rows.set(found.id, stored(found));
  }
  return [...rows.values()].sort((a, b) => a.id - b.id);
}

/** A store and its admin, which close when the test ends. Each call stands for another process. */
export async function connect(server: StoreServer, spec: Fields, secrets: Record<string, string> = {}) {
  const read: StoreServer['secretReader'] = async (ref) => secrets[ref.key] ?? server.secretReader(ref);
  const store = (await openTableStore(storeSpec(spec), read))!;
  const admin = (await openStoreAdmin(storeSpec(spec), read))!;
  onTestFinished(async () => void (await Promise.all([store.close(), admin.close()])));
  return { store, admin };
}

/** "Reason: message" of the StoreError that the work must end in. */
export async function fault(work: Promise<unknown>): Promise<string> {
  const outcome = await work.then(
    () => new Error('It succeeded.'),
    (error: unknown) => error,
  );
  if (!(outcome instanceof StoreError)) throw outcome;
  return `${outcome.reason}: ${outcome.message}`;
}
