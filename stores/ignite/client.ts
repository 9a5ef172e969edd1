import { REQUEST_TIMEOUT_MS } from '../link.ts';
import type { Row, StoredRow, TaskAddress } from '../store.ts';
import { readCacheSettings, type CacheSettings } from './cache-settings.ts';
import { IgniteError, STATUS, type IgniteConnection } from './connection.ts';
import { KEY_TYPE, readRow, taskKeyOf, VALUE_TYPE, writeKey, writeValue } from './objects.ts';
import { javaHash, TYPE, type Reader, type SqlValue, type Writer } from './wire.ts';

const OP = {
  getAll: 1003,
  putAll: 1004,
  removeKeys: 1018,
  cacheSettings: 1055,
  query: 2004,
  nextPage: 2005,
  putBinaryType: 3003,
  begin: 4000,
  end: 4001,
};
const CACHE_FLAG = { keepBinary: 1, transactional: 2 };
const OPTIMISTIC = 0;
const SERIALIZABLE = 2;
const PAGE_ROWS = 10_000;
const COMMIT_ATTEMPTS = 8;

/** The few calls that the store makes, on one cache. */
export class IgniteClient {
  private readonly connection: IgniteConnection;
  private readonly cacheId: number;
  private typesRegistered = false;

  constructor(connection: IgniteConnection, cache: string) {
    this.connection = connection;
    this.cacheId = javaHash(cache);
  }

  async sql(statement: string, ...values: (string | bigint)[]): Promise<SqlValue[][]> {
    let reply = await this.connection.request(OP.query, (out) => writeQuery(out, statement, values));
    const cursor = reply.long();
    const columns = reply.int();
    const rows: SqlValue[][] = [];
    for (;;) {
      for (let left = reply.int(); left > 0; left--) rows.push(Array.from({ length: columns }, () => reply.value()));
      if (reply.byte() === 0) return rows;
      reply = await this.connection.request(OP.nextPage, (out) => out.long(cursor));
    }
  }

  /** Undefined if there is no such cache. */
  async settings(): Promise<CacheSettings | undefined> {
    try {
      return readCacheSettings(await this.connection.request(OP.cacheSettings, (out) => out.int(this.cacheId).byte(0)));
    } catch (error) {
      if (error instanceof IgniteError && error.status === STATUS.noCache) return undefined;
      throw error;
    }
  }

  async getAll(taskKey: bigint, ids: readonly number[], transaction?: number): Promise<StoredRow[]> {
    const reply = await this.onCache(OP.getAll, transaction, ids, (out, id) => writeKey(out, taskKey, id));
    return Array.from({ length: reply.int() }, () => readRow(reply)).filter((row) => row !== undefined);
  }

  async removeAll(taskKey: bigint, ids: readonly number[]): Promise<void> {
    const inOrder = ids.toSorted((a, b) => a - b);
    await this.onCache(OP.removeKeys, undefined, inOrder, (out, id) => writeKey(out, taskKey, id));
  }

  /**
   * Writes the rows that are newer than what is there. The cache API has no conditional bulk write, so this reads and
   * writes in one transaction. It is optimistic, so an owner that is paused halfway holds no lock.
   */
  async putNewer(address: TaskAddress, rows: readonly Row[]): Promise<void> {
    await this.registerTypes();
    for (let attempt = 1; ; attempt++) {
      const transaction = await this.stage(address, rows);
      try {
        return await this.end(transaction, true);
      } catch (error) {
        const mayBeConflict = error instanceof IgniteError && error.status === STATUS.failed;
        if (!mayBeConflict || attempt === COMMIT_ATTEMPTS) throw error;
      }
    }
  }

  close(): void {
    this.connection.close();
  }

  private async stage(address: TaskAddress, rows: readonly Row[]): Promise<number> {
    const taskKey = taskKeyOf(address);
    const begun = await this.connection.request(OP.begin, (out) =>
      out.byte(OPTIMISTIC).byte(SERIALIZABLE).long(REQUEST_TIMEOUT_MS).string('mullion'),
    );
    const transaction = begun.int();
    try {
      const ids = rows.map((row) => row.id);
      const stored = new Map((await this.getAll(taskKey, ids, transaction)).map((row) => [row.id, row.version]));
      const newer = rows.filter((row) => row.version > (stored.get(row.id) ?? -1));
      await this.onCache(OP.putAll, transaction, newer, (out, row) => {
        writeKey(out, taskKey, row.id);
        writeValue(out, address, row);
      });
      return transaction;
    } catch (error) {
      await this.end(transaction, false).catch(() => undefined);
      throw error;
    }
  }

  private async end(transaction: number, commit: boolean): Promise<void> {
    await this.connection.request(OP.end, (out) => out.int(transaction).byte(Number(commit)));
  }

  /** Once for each connection, since a cluster without persistence forgets types when it restarts. */
  private async registerTypes(): Promise<void> {
    if (this.typesRegistered) return;
    for (const type of [KEY_TYPE, VALUE_TYPE])
      await this.connection.request(OP.putBinaryType, (out) => type.describe(out));
    this.typesRegistered = true;
  }

  private onCache<T>(
    operation: number,
    transaction: number | undefined,
    items: readonly T[],
    write: (out: Writer, item: T) => void,
  ): Promise<Reader> {
    return this.connection.request(operation, (out) => {
      out.int(this.cacheId);
      if (transaction === undefined) out.byte(CACHE_FLAG.keepBinary);
      else out.byte(CACHE_FLAG.keepBinary | CACHE_FLAG.transactional).int(transaction);
      out.int(items.length);
      for (const item of items) write(out, item);
    });
  }
}

function writeQuery(out: Writer, statement: string, values: readonly (string | bigint)[]): void {
  const [noCache, noFlags, noRowLimit, anyStatement] = [0, 0, -1, 0];
  out.int(noCache).byte(noFlags).string('PUBLIC').int(PAGE_ROWS).int(noRowLimit).string(statement).int(values.length);
  for (const value of values) {
    if (typeof value === 'string') out.string(value);
    else out.byte(TYPE.BIGINT).long(value);
  }
  out.byte(anyStatement);
  const hints = { distributedJoins: 0, local: 0, replicatedOnly: 0, enforceJoinOrder: 0, collocated: 0, lazy: 1 };
  for (const hint of Object.values(hints)) out.byte(hint);
  const withColumnNames = 0;
  out.long(REQUEST_TIMEOUT_MS).byte(withColumnNames);
}
