import type { CassandraStore } from '../../api/store.ts';
import { quoteIdentifier, quoteText, SCHEMA_COMMENT, type Columns, type StoreDescription } from '../schema.ts';

/** Ids in one partition. Far fewer than the tombstones that fail a read. A stored format: never change it. */
export const RANGE_IDS = 4096;
export const DEFAULT_COPIES = 3;

export interface Table {
  readonly name: string;
  /** Quoted, with its keyspace. */
  readonly cql: string;
  readonly columns: Columns;
  readonly partitionKey: readonly string[];
  readonly clusteringKey: readonly string[];
  readonly options: readonly string[];
}

export interface Tables {
  /** The state. */
  readonly entries: Table;
  /** The partitions of `entries`, so that a purge or a deletion finds them. Restore does not rely on it. */
  readonly ranges: Table;
  /** Open windows by key, for people. */
  readonly windows: Table;
}

export function tablesOf({ keyspace, table, windowTable }: CassandraStore): Tables {
  const named = (name: string): Pick<Table, 'name' | 'cql'> => ({
    name,
    cql: `${quoteIdentifier(keyspace)}.${quoteIdentifier(name)}`,
  });
  const task = { job: 'text', task: 'int' };
  const window = { step: 'text', aggregation_key: 'text', timestamp: 'timestamp', result: 'text' };
  const entry = { id: 'bigint', version: 'bigint', kind: 'text', entry: 'blob', closed_window: 'boolean' };
  return {
    entries: {
      ...named(table),
      columns: { ...task, id_range: 'bigint', ...entry, ...window },
      partitionKey: ['job', 'task', 'id_range'],
      clusteringKey: ['id'],
      options: [],
    },
    ranges: {
      ...named(`${table}_ranges`),
      columns: { ...task, id_range: 'bigint' },
      partitionKey: ['job'],
      clusteringKey: ['task', 'id_range'],
      options: [],
    },
    windows: {
      ...named(windowTable),
      columns: { ...task, id: 'bigint', ...window },
      partitionKey: ['job', 'task'],
      clusteringKey: ['aggregation_key', 'step', 'id'],
      // Every closed window leaves a tombstone here, and no state depends on keeping it.
      options: ['gc_grace_seconds = 3600', "compaction = {'class': 'LeveledCompactionStrategy'}"],
    },
  };
}

export function allTables(spec: CassandraStore): Table[] {
  const { entries, ranges, windows } = tablesOf(spec);
  return [entries, ranges, windows];
}

export function primaryKeyOf({ partitionKey, clusteringKey }: Pick<Table, 'partitionKey' | 'clusteringKey'>): string {
  return `((${partitionKey.join(', ')}), ${clusteringKey.join(', ')})`;
}

export function createKeyspace(spec: CassandraStore, localCopies: number): string {
  const copies = Object.entries(spec.replication ?? { [spec.localDataCenter]: localCopies });
  const centres = copies.map(([name, count]) => `${quoteText(name)}: ${count}`).join(', ');
  const replication = `{'class': 'NetworkTopologyStrategy', ${centres}}`;
  return `CREATE KEYSPACE IF NOT EXISTS ${quoteIdentifier(spec.keyspace)} WITH replication = ${replication}`;
}

export function createTable(table: Table): string {
  const columns = Object.entries(table.columns).map(([name, type]) => `  ${name} ${type},\n`);
  const options = [`comment = ${quoteText(SCHEMA_COMMENT)}`, ...table.options].join('\n  AND ');
  return `CREATE TABLE IF NOT EXISTS ${table.cql} (\n${columns.join('')}  PRIMARY KEY ${primaryKeyOf(table)}\n) WITH ${options}`;
}

export function describeCassandra(spec: CassandraStore): StoreDescription {
  const role = quoteIdentifier(spec.username ?? '<user>');
  const tables = allTables(spec);
  return {
    ddl: [createKeyspace(spec, DEFAULT_COPIES), ...tables.map(createTable)].map((statement) => `${statement};`),
    grants: tables.flatMap(({ cql }) => ['SELECT', 'MODIFY'].map((right) => `GRANT ${right} ON ${cql} TO ${role};`)),
  };
}
