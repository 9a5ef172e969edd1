import type { SecretReader } from '../../api/secrets.ts';
import type { IgniteStore } from '../../api/store.ts';
import { batchesOf, pipelined } from '../batches.ts';
import type { Link } from '../link.ts';
import type { IdRange, Row, StoredRow, TableStore, TaskAddress } from '../store.ts';
import type { IgniteClient } from './client.ts';
import { connectIgnite } from './connect.ts';
import { taskKeyOf } from './objects.ts';
import { sqlTable } from './schema.ts';

const BATCH_ROWS = 500;
const BATCH_BYTES = 2 << 20;
/** A reply is bounded by its rows alone, and each may be large. */
const PAGE_IDS = 256;
const REMOVE_ROWS = 2000;

function* pagesOf({ floor, nextId }: IdRange): Generator<number[]> {
  for (let from = floor; from < nextId; from += PAGE_IDS) {
    yield Array.from({ length: Math.min(PAGE_IDS, nextId - from) }, (_, index) => from + index);
  }
}

/** Removes a task's rows below `floor`, a few at a time: one DELETE would gather them all on the server's heap. */
export async function removeBelow(
  link: Link<IgniteClient>,
  table: string,
  taskKey: bigint,
  floor: number,
): Promise<void> {
  const query = `SELECT ID FROM ${table} WHERE TASK_KEY = ? AND ID < ? LIMIT ${REMOVE_ROWS}`;
  for (let more = true; more;) {
    more = await link.use(async (client) => {
      const ids = (await client.sql(query, taskKey, BigInt(floor))).map(([id]) => Number(id));
      if (ids.length > 0) await client.removeAll(taskKey, ids);
      return ids.length === REMOVE_ROWS;
    });
  }
}

export class IgniteTableStore implements TableStore {
  private readonly link: Link<IgniteClient>;
  private readonly table: string;

  constructor(spec: IgniteStore, secrets: SecretReader) {
    this.link = connectIgnite(spec, secrets);
    this.table = sqlTable(spec);
  }

  async apply(address: TaskAddress, rows: readonly Row[]): Promise<void> {
    for (const batch of batchesOf(rows, BATCH_ROWS, BATCH_BYTES)) {
      await this.link.use((client) => client.putNewer(address, batch));
    }
  }

  /** Asks for every id of the range: ids are dense, and a key lookup needs neither an index nor an SQL engine. */
  async *load(address: TaskAddress, range: IdRange, signal: AbortSignal): AsyncGenerator<StoredRow[]> {
    signal.throwIfAborted();
    const taskKey = taskKeyOf(address);
    const read = (ids: number[]): Promise<StoredRow[]> => this.link.use((client) => client.getAll(taskKey, ids));
    for await (const rows of pipelined(pagesOf(range), 4, read)) {
      signal.throwIfAborted();
      if (rows.length > 0) yield rows;
    }
  }

  purge(address: TaskAddress, floor: number): Promise<void> {
    return removeBelow(this.link, this.table, taskKeyOf(address), floor);
  }

  close(): Promise<void> {
    return this.link.close();
  }
}
