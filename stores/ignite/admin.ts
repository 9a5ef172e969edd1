import type { SecretReader } from '../../api/secrets.ts';
import type { IgniteStore } from '../../api/store.ts';
import { inUse, schemaMismatch } from '../faults.ts';
import type { Link } from '../link.ts';
import { columnProblems, SCHEMA_VERSION } from '../schema.ts';
import type { StoreAdmin } from '../store.ts';
import type { IgniteClient } from './client.ts';
import { connectIgnite } from './connect.ts';
import { createTable, KEY, sqlTable, sqlTableName, VALUE, type SqlType } from './schema.ts';
import { removeBelow } from './store.ts';
import type { SqlValue } from './wire.ts';

/** The catalogue gives a column's Java class. */
const SQL_TYPES: ReadonlyMap<string, SqlType> = new Map([
  ['java.lang.Integer', 'INT'],
  ['java.lang.Long', 'BIGINT'],
  ['java.lang.Boolean', 'BOOLEAN'],
  ['java.lang.String', 'VARCHAR'],
  ['java.sql.Timestamp', 'TIMESTAMP'],
  ['[B', 'VARBINARY'],
]);

export class IgniteAdmin implements StoreAdmin {
  readonly #spec: IgniteStore;
  readonly #link: Link<IgniteClient>;
  readonly #table: string;
  readonly #label: string;

  constructor(spec: IgniteStore, secrets: SecretReader) {
    this.#spec = spec;
    this.#link = connectIgnite(spec, secrets);
    this.#table = sqlTable(spec);
    this.#label = `table ${this.#table}`;
  }

  async provision(): Promise<{ created: string[]; schemaVersion: number }> {
    if (await this.#findTable()) return { created: [], ...(await this.verify()) };
    if (await this.#findCache()) throw schemaMismatch([`the cache "${this.#spec.table}" exists, and is not ours`]);
    await this.#sql(createTable(this.#spec));
    return { created: [this.#label], schemaVersion: SCHEMA_VERSION };
  }

  async verify(): Promise<{ schemaVersion: number }> {
    const label = `the ${this.#label}`;
    const table = await this.#findTable();
    if (!table) throw schemaMismatch([`${label} is missing`]);
    const [cache, keyType, valueType] = table;
    const [atomicity, synchronization] = (await this.#findCache()) ?? [];
    const settings = [
      ['CACHE_NAME', this.#spec.table, cache],
      ['KEY_TYPE', KEY.typeName, keyType],
      ['VALUE_TYPE', VALUE.typeName, valueType],
      ['ATOMICITY', 'TRANSACTIONAL', atomicity],
      ['WRITE_SYNCHRONIZATION_MODE', 'FULL_SYNC', synchronization],
    ];
    const columns = await this.#about('SELECT COLUMN_NAME, CAST("TYPE" AS VARCHAR) FROM SYS.TABLE_COLUMNS');
    const types = new Map(columns.map(([name, type]) => [String(name), SQL_TYPES.get(String(type).replace(/^class /, '')) ?? 'other']));
    const problems = [
      ...columnProblems(label, { ...KEY.fields, ...VALUE.fields }, types),
      ...settings
        .filter(([, wanted, found]) => wanted !== found)
        .map(([name, wanted]) => `${label} lacks ${name}=${wanted}`),
    ];
    if (problems.length > 0) throw schemaMismatch(problems);
    await this.#link.use((client) => client.getAll(0n, [0]));
    return { schemaVersion: SCHEMA_VERSION };
  }

  async dropJobs(jobs: readonly string[]): Promise<void> {
    if (!(await this.#findTable())) return;
    for (const job of jobs) {
      for (const [taskKey] of await this.#sql(`SELECT DISTINCT TASK_KEY FROM ${this.#table} WHERE JOB = ?`, job)) {
        await removeBelow(this.#link, this.#table, taskKey as bigint, Number.MAX_SAFE_INTEGER);
      }
    }
  }

  async destroy(created: readonly string[]): Promise<void> {
    if (!created.includes(this.#label) || !(await this.#findTable())) return;
    const open = await this.#sql(`SELECT ID FROM ${this.#table} WHERE NOT CLOSED_WINDOW LIMIT 1`);
    if (open.length > 0) throw inUse(`The ${this.#label}`);
    await this.#sql(`DROP TABLE IF EXISTS ${this.#table}`);
  }

  close(): Promise<void> {
    return this.#link.close();
  }

  #sql(statement: string, ...values: string[]): Promise<SqlValue[][]> {
    return this.#link.use((client) => client.sql(statement, ...values));
  }

  #about(select: string): Promise<SqlValue[][]> {
    return this.#sql(`${select} WHERE SCHEMA_NAME = 'PUBLIC' AND TABLE_NAME = ?`, sqlTableName(this.#spec));
  }

  async #findTable(): Promise<SqlValue[] | undefined> {
    return (await this.#about('SELECT CACHE_NAME, KEY_TYPE_NAME, VALUE_TYPE_NAME FROM SYS.TABLES'))[0];
  }

  async #findCache(): Promise<SqlValue[] | undefined> {
    // Without the casts, Calcite answers with serialised Java objects.
    const modes = 'CAST(ATOMICITY_MODE AS VARCHAR), CAST(WRITE_SYNCHRONIZATION_MODE AS VARCHAR)';
    return (await this.#sql(`SELECT ${modes} FROM SYS.CACHES WHERE CACHE_NAME = ?`, this.#spec.table))[0];
  }
}
