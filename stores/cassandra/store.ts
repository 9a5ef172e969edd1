import type { Client, types } from 'cassandra-driver';
import type { SecretReader } from '../../api/secrets.ts';
import type { CassandraStore } from '../../api/store.ts';
import { batchesOf, forEachPipelined, pipelined } from '../batches.ts';
import type { Link } from '../link.ts';
import { showableTime } from '../schema.ts';
import type { IdRange, Row, StoredRow, TableStore, TaskAddress } from '../store.ts';
import { connectCassandra, pagesOf, selectAll } from './connect.ts';
import { RANGE_IDS, tablesOf, type Tables } from './schema.ts';

const BATCH_ROWS = 500;
const BATCH_BYTES = 1 << 20;
/** Cassandra pages by rows alone. A page of the largest must fit one message between nodes, by default 128 MiB. */
const PAGE_ROWS = 128;
const WIDTH = 4;
/** Later than any version, so a write that lands after its range was dropped stays dead. */
const FOR_GOOD = Number.MAX_SAFE_INTEGER;

/** A batch must stay within one partition: only then is it free of Cassandra's small limit on a batch's size. */
type Batch = { query: string; params: unknown[] }[];

interface EntryRow {
  id: types.Long;
  version: types.Long;
  closed_window: boolean;
  entry: Buffer | null;
}

const rangeOf = (id: number): number => Math.floor(id / RANGE_IDS);

function byRange(rows: readonly Row[]): Map<number, Row[]> {
  const ranges = new Map<number, Row[]>();
  for (const row of rows) {
    const range = ranges.get(rangeOf(row.id));
    if (range) range.push(row);
    else ranges.set(rangeOf(row.id), [row]);
  }
  return ranges;
}

function* rangesOf({ floor, nextId }: IdRange): Generator<number> {
  if (floor >= nextId) return;
  for (let range = rangeOf(floor); range <= rangeOf(nextId - 1); range++) yield range;
}

/** A row's version is its write timestamp, so Cassandra itself keeps the highest, in whatever order writes land. */
export class CassandraTableStore implements TableStore {
  private readonly link: Link<Client>;
  private readonly tables: Tables;

  constructor(spec: CassandraStore, secrets: SecretReader) {
    this.link = connectCassandra(spec, secrets);
    this.tables = tablesOf(spec);
  }

  async apply(address: TaskAddress, rows: readonly Row[]): Promise<void> {
    if (rows.length === 0) return;
    const ranges = byRange(rows);
    const query = `INSERT INTO ${this.tables.ranges.cql} (job, task, id_range) VALUES (?, ?, ?)`;
    // A range is listed before it has rows, so that none is ever beyond a purge's reach.
    await this.write([...ranges.keys()].map((range) => ({ query, params: [address.job, address.task, range] })));
    await forEachPipelined(this.batches(address, ranges), WIDTH, (batch) => this.write(batch));
  }

  async *load(address: TaskAddress, ids: IdRange, signal: AbortSignal): AsyncGenerator<StoredRow[]> {
    signal.throwIfAborted();
    for await (const rows of pipelined(rangesOf(ids), WIDTH, (range) => this.read(address, range, ids, signal))) {
      if (rows.length > 0) yield rows;
    }
  }

  /** Drops only whole ranges: rows deleted one by one would leave tombstones in a restore's way. */
  async purge({ job, task }: TaskAddress, floor: number): Promise<void> {
    const { entries, ranges } = this.tables;
    const list = `SELECT id_range FROM ${ranges.cql} WHERE job = ? AND task = ? AND id_range < ?`;
    const drop = `DELETE FROM ${entries.cql} USING TIMESTAMP ${FOR_GOOD} WHERE job = ? AND task = ? AND id_range = ?`;
    const unlist = `DELETE FROM ${ranges.cql} WHERE job = ? AND task = ? AND id_range < ?`;
    const below = [job, task, rangeOf(floor)];
    const dead = await selectAll<{ id_range: types.Long }>(this.link, list, below);
    if (dead.length === 0) return;
    await forEachPipelined(dead, WIDTH, (row) =>
      this.link.use((client) => client.execute(drop, [job, task, row.id_range])),
    );
    await this.link.use((client) => client.execute(unlist, below));
  }

  close(): Promise<void> {
    return this.link.close();
  }

  private write(batch: Batch): Promise<unknown> {
    return this.link.use((client) => client.batch(batch, { logged: false }));
  }

  private *batches(address: TaskAddress, ranges: Map<number, Row[]>): Generator<Batch> {
    for (const [range, rows] of ranges) {
      for (const batch of batchesOf(rows, BATCH_ROWS, BATCH_BYTES)) {
        yield this.entryBatch(address, range, batch);
        // A window that outgrew one row closes as a part.
        const windows = batch.filter(({ kind, closed }) => kind === 'window' || (closed && kind === 'part'));
        if (windows.length > 0) yield this.windowBatch(address, windows);
      }
    }
  }

  private entryBatch({ job, task }: TaskAddress, range: number, rows: readonly Row[]): Batch {
    const query =
      `INSERT INTO ${this.tables.entries.cql} (job, task, id_range, id, version, kind, step, aggregation_key, ` +
      'timestamp, entry, closed_window, result) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) USING TIMESTAMP ?';
    return rows.map(({ id, version, kind, step, key, start, entry, closed, result }) => {
      // Undefined leaves a column unset, where null would write a tombstone.
      const time = showableTime(start) ?? undefined;
      const shown = kind === 'window' ? result : (result ?? undefined);
      return { query, params: [job, task, range, id, version, kind, step, key, time, entry, closed, shown, version] };
    });
  }

  private windowBatch({ job, task }: TaskAddress, rows: readonly Row[]): Batch {
    const { cql } = this.tables.windows;
    const open =
      `INSERT INTO ${cql} (job, task, aggregation_key, step, id, timestamp, result) ` +
      'VALUES (?, ?, ?, ?, ?, ?, ?) USING TIMESTAMP ?';
    const close = `DELETE FROM ${cql} USING TIMESTAMP ? WHERE job = ? AND task = ? AND aggregation_key = ? AND step = ? AND id = ?`;
    return rows.map(({ id, version, step, key, start, closed, result }) =>
      closed
        ? { query: close, params: [version, job, task, key, step, id] }
        : { query: open, params: [job, task, key, step, id, showableTime(start) ?? undefined, result, version] },
    );
  }

  private async read(
    { job, task }: TaskAddress,
    range: number,
    ids: IdRange,
    signal: AbortSignal,
  ): Promise<StoredRow[]> {
    const query =
      `SELECT id, version, closed_window, entry FROM ${this.tables.entries.cql} ` +
      'WHERE job = ? AND task = ? AND id_range = ? AND id >= ? AND id < ?';
    const rows: StoredRow[] = [];
    for await (const page of pagesOf<EntryRow>(
      this.link,
      query,
      [job, task, range, ids.floor, ids.nextId],
      PAGE_ROWS,
    )) {
      signal.throwIfAborted();
      for (const { id, version, closed_window: closed, entry } of page) {
        rows.push({ id: id.toNumber(), version: version.toNumber(), closed, entry: entry ?? Buffer.alloc(0) });
      }
    }
    return rows;
  }
}
