import type { Client, types } from 'cassandra-driver';
import type { SecretReader } from '../../api/secrets.ts';
import type { CassandraStore } from '../../api/store.ts';
import { forEachPipelined } from '../batches.ts';
import { inUse, schemaMismatch } from '../faults.ts';
import type { Link } from '../link.ts';
import { columnProblems, quoteIdentifier, SCHEMA_VERSION, versionProblems } from '../schema.ts';
import { StoreError, type StoreAdmin } from '../store.ts';
import { connectCassandra, pagesOf, selectAll } from './connect.ts';
import {
  allTables,
  createKeyspace,
  createTable,
  DEFAULT_COPIES,
  primaryKeyOf,
  tablesOf,
  type Table,
} from './schema.ts';

interface TableRow {
  table_name: string;
  comment: string;
  default_time_to_live: number;
}

interface ColumnRow {
  column_name: string;
  type: string;
  kind: string;
  position: number;
}

interface RangeRow {
  job: string;
  task: number;
  id_range: types.Long;
}

const labelOf = (table: Table): string => `table ${table.cql}`;

export class CassandraAdmin implements StoreAdmin {
  private readonly spec: CassandraStore;
  private readonly link: Link<Client>;
  private readonly keyspaceLabel: string;

  constructor(spec: CassandraStore, secrets: SecretReader) {
    this.spec = spec;
    this.link = connectCassandra(spec, secrets);
    this.keyspaceLabel = `keyspace ${quoteIdentifier(spec.keyspace)}`;
  }

  async provision(): Promise<{ created: string[]; schemaVersion: number }> {
    const created: string[] = [];
    const found = await this.tables();
    const missing = allTables(this.spec).filter((table) => !found.has(table.name));
    // What is there is checked first, since a call that fails cannot report what it made.
    await this.check(allTables(this.spec).filter((table) => found.has(table.name)));
    if (!(await this.hasKeyspace())) {
      await this.define(createKeyspace(this.spec, Math.min(DEFAULT_COPIES, await this.localNodes())));
      created.push(this.keyspaceLabel);
    }
    for (const table of missing) {
      await this.define(createTable(table));
      created.push(labelOf(table));
    }
    return { created, schemaVersion: SCHEMA_VERSION };
  }

  async verify(): Promise<{ schemaVersion: number }> {
    if (!(await this.hasKeyspace())) throw schemaMismatch([`the ${this.keyspaceLabel} is missing, with its tables`]);
    await this.check(allTables(this.spec));
    return { schemaVersion: SCHEMA_VERSION };
  }

  async dropJobs(jobs: readonly string[]): Promise<void> {
    const { entries, ranges, windows } = tablesOf(this.spec);
    const found = await this.tables();
    if (!found.has(ranges.name)) return;
    for (const job of jobs) {
      const listed = await selectAll<RangeRow>(this.link, `SELECT * FROM ${ranges.cql} WHERE job = ?`, [job]);
      for (const task of new Set(listed.map((row) => row.task))) {
        let latest = 0;
        const partitions = found.has(entries.name) ? listed.filter((row) => row.task === task) : [];
        await forEachPipelined(partitions, 4, async (row) => {
          const version = await this.latestVersion(row);
          latest = Math.max(latest, version);
        });
        // Just late enough for what is there. A later tombstone would swallow the job's writes, if it ran again.
        const drop = (table: Table): string => `DELETE FROM ${table.cql} USING TIMESTAMP ? WHERE job = ? AND task = ?`;
        if (found.has(windows.name)) await this.run(drop(windows), [latest, job, task]);
        await forEachPipelined(partitions, 4, (row) =>
          this.run(`${drop(entries)} AND id_range = ?`, [latest, job, task, row.id_range]),
        );
      }
      await this.run(`DELETE FROM ${ranges.cql} WHERE job = ?`, [job]);
    }
  }

  async destroy(created: readonly string[]): Promise<void> {
    const found = await this.tables();
    const going = allTables(this.spec).filter((table) => found.has(table.name) && created.includes(labelOf(table)));
    const { entries, ranges } = tablesOf(this.spec);
    if (going.length > 0 && found.has(entries.name) && found.has(ranges.name) && (await this.hasOpenRow())) {
      throw inUse(`The ${labelOf(entries)}`);
    }
    for (const table of going) await this.define(`DROP TABLE IF EXISTS ${table.cql}`);
    // Dropping a keyspace takes all that is in it, so one that others have moved into stays.
    if (created.includes(this.keyspaceLabel) && (await this.hasKeyspace()) && (await this.isKeyspaceEmpty())) {
      await this.define(`DROP KEYSPACE IF EXISTS ${quoteIdentifier(this.spec.keyspace)}`);
    }
  }

  close(): Promise<void> {
    return this.link.close();
  }

  private run(query: string, values: unknown[]): Promise<types.ResultSet> {
    return this.link.use((client) => client.execute(query, values));
  }

  /** The driver must not repeat it on another node: two nodes that make one table at once give it different ids. */
  private async define(statement: string): Promise<void> {
    await this.link.use((client) => client.execute(statement, [], { prepare: false, isIdempotent: false }));
  }

  private catalogue<T>(table: string, condition = '', values: unknown[] = []): Promise<T[]> {
    const query = `SELECT * FROM system_schema.${table} WHERE keyspace_name = ? ${condition}`;
    return selectAll<T>(this.link, query, [this.spec.keyspace, ...values]);
  }

  private async hasKeyspace(): Promise<boolean> {
    return (await this.catalogue('keyspaces')).length > 0;
  }

  private async isKeyspaceEmpty(): Promise<boolean> {
    const contents = await Promise.all(['tables', 'types', 'functions'].map((kind) => this.catalogue(kind)));
    return contents.every((rows) => rows.length === 0);
  }

  private async tables(): Promise<Map<string, TableRow>> {
    return new Map((await this.catalogue<TableRow>('tables')).map((row) => [row.table_name, row]));
  }

  private localNodes(): Promise<number> {
    const isLocal = (host: { datacenter: string }): boolean => host.datacenter === this.spec.localDataCenter;
    return this.link.use((client) => Promise.resolve(client.hosts.values().filter(isLocal).length));
  }

  private async latestVersion({ job, task, id_range }: RangeRow): Promise<number> {
    const { cql } = tablesOf(this.spec).entries;
    const query = `SELECT max(version) AS latest FROM ${cql} WHERE job = ? AND task = ? AND id_range = ?`;
    const [row] = await selectAll<{ latest: types.Long | null }>(this.link, query, [job, task, id_range]);
    return row?.latest?.toNumber() ?? 0;
  }

  private async hasOpenRow(): Promise<boolean> {
    const { entries, ranges } = tablesOf(this.spec);
    const query = `SELECT closed_window FROM ${entries.cql} WHERE job = ? AND task = ? AND id_range = ?`;
    for await (const page of pagesOf<RangeRow>(this.link, `SELECT * FROM ${ranges.cql}`, [])) {
      for (const { job, task, id_range } of page) {
        const rows = await selectAll<{ closed_window: boolean }>(this.link, query, [job, task, id_range]);
        if (rows.some((row) => !row.closed_window)) return true;
      }
    }
    return false;
  }

  private async problems(table: Table, found: TableRow | undefined): Promise<string[]> {
    const label = `the ${labelOf(table)}`;
    if (!found) return [`${label} is missing`];
    const columns = await this.catalogue<ColumnRow>('columns', 'AND table_name = ?', [table.name]);
    const key = (kind: string): string[] =>
      columns
        .filter((column) => column.kind === kind)
        .sort((a, b) => a.position - b.position)
        .map((column) => column.column_name);
    const actualKey = primaryKeyOf({ partitionKey: key('partition_key'), clusteringKey: key('clustering') });
    return [
      ...columnProblems(label, table.columns, new Map(columns.map((column) => [column.column_name, column.type]))),
      ...(actualKey === primaryKeyOf(table) ? [] : [`${label} lacks the primary key ${primaryKeyOf(table)}`]),
      ...(found.default_time_to_live > 0 ? [`${label} has a default_time_to_live, which would expire state`] : []),
      ...versionProblems(label, found.comment),
    ];
  }

  private async check(tables: readonly Table[]): Promise<void> {
    const found = await this.tables();
    const problems = await Promise.all(tables.map((table) => this.problems(table, found.get(table.name))));
    if (problems.flat().length > 0) throw schemaMismatch(problems.flat());
    for (const table of tables) await this.checkRights(table);
  }

  /** An empty IN names no partition, so these statements are authorised and then do nothing. */
  private async checkRights(table: Table): Promise<void> {
    const nothing = `FROM ${table.cql} WHERE ${table.partitionKey.map((column) => `${column} IN ()`).join(' AND ')}`;
    for (const [right, verb] of Object.entries({ SELECT: 'SELECT job', MODIFY: 'DELETE' })) {
      await this.define(`${verb} ${nothing}`).catch((error: unknown) => {
        if (!(error instanceof StoreError) || error.reason !== 'StoreAccessDenied') throw error;
        throw new StoreError(error.reason, `Grant the user ${right} on the ${labelOf(table)}.`, { cause: error });
      });
    }
  }
}
