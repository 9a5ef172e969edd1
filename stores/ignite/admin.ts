import type { SecretReader } from '../../api/secrets.ts';
import type { IgniteStore } from '../../api/store.ts';
import { inUse, schemaMismatch } from '../faults.ts';
import type { Link } from '../link.ts';
import { columnProblems, SCHEMA_VERSION } from '../schema.ts';
import type { StoreAdmin } from '../store.ts';
import type { CacheSettings } from './cache-settings.ts';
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
  private readonly spec: IgniteStore;
  private readonly link: Link<IgniteClient>;
  private readonly table: string;
  private readonly label: string;

  constructor(spec: IgniteStore, secrets: SecretReader) {
    this.spec = spec;
    this.link = connectIgnite(spec, secrets);
    this.table = sqlTable(spec);
    this.label = `table ${this.table}`;
  }

  async provision(): Promise<{ created: string[]; schemaVersion: number }> {
    if ((await this.settings()) ?? (await this.hasTable())) return { created: [], ...(await this.verify()) };
    await this.sql(createTable(this.spec));
    return { created: [this.label], schemaVersion: SCHEMA_VERSION };
  }

  async verify(): Promise<{ schemaVersion: number }> {
    const problems = await this.problems();
    if (problems.length > 0) throw schemaMismatch(problems);
    await this.link.use((client) => client.getAll(0n, [0]));
    return { schemaVersion: SCHEMA_VERSION };
  }

  async dropJobs(jobs: readonly string[]): Promise<void> {
    if (!(await this.hasTable())) return;
    for (const job of jobs) {
      for (const [taskKey] of await this.sql(`SELECT DISTINCT TASK_KEY FROM ${this.table} WHERE JOB = ?`, job)) {
        await removeBelow(this.link, this.table, taskKey as bigint, Number.MAX_SAFE_INTEGER);
      }
    }
  }

  async destroy(created: readonly string[]): Promise<void> {
    if (!created.includes(this.label) || !(await this.hasTable())) return;
    const open = await this.sql(`SELECT ID FROM ${this.table} WHERE NOT CLOSED_WINDOW LIMIT 1`);
    if (open.length > 0) throw inUse(`The ${this.label}`);
    await this.sql(`DROP TABLE IF EXISTS ${this.table}`);
  }

  close(): Promise<void> {
    return this.link.close();
  }

  private sql(statement: string, ...values: string[]): Promise<SqlValue[][]> {
    return this.link.use((client) => client.sql(statement, ...values));
  }

  private settings(): Promise<CacheSettings | undefined> {
    return this.link.use((client) => client.settings());
  }

  private async hasTable(): Promise<boolean> {
    const query = "SELECT TABLE_NAME FROM SYS.TABLES WHERE SCHEMA_NAME = 'PUBLIC' AND TABLE_NAME = ?";
    return (await this.sql(query, sqlTableName(this.spec))).length > 0;
  }

  private async problems(): Promise<string[]> {
    const label = `the ${this.label}`;
    const cache = this.spec.table;
    const settings = await this.settings();
    if (!settings) return [(await this.hasTable()) ? `${label} lacks CACHE_NAME=${cache}` : `${label} is missing`];
    const { table } = settings;
    if (table?.name !== sqlTableName(this.spec)) return [`the cache "${cache}" exists, but does not hold ${label}`];
    const holds = {
      [`KEY_TYPE=${KEY.typeName}`]: table.keyType === KEY.typeName,
      [`VALUE_TYPE=${VALUE.typeName}`]: table.valueType === VALUE.typeName,
      'ATOMICITY=TRANSACTIONAL': settings.transactional,
      'WRITE_SYNCHRONIZATION_MODE=FULL_SYNC': settings.fullSync,
    };
    const types = new Map([...table.columns].map(([name, type]) => [name, SQL_TYPES.get(type) ?? type]));
    return [
      ...columnProblems(label, { ...KEY.fields, ...VALUE.fields }, types),
      ...Object.entries(holds).flatMap(([setting, isSet]) => (isSet ? [] : `${label} lacks ${setting}`)),
    ];
  }
}
