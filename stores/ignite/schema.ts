import type { IgniteStore } from '../../api/store.ts';
import { quoteIdentifier, SCHEMA_VERSION, type StoreDescription } from '../schema.ts';

export type SqlType = 'INT' | 'BIGINT' | 'BOOLEAN' | 'VARCHAR' | 'VARBINARY' | 'TIMESTAMP';

/** The names and order of a binary object's fields. Both are a stored format. */
export interface ObjectShape {
  readonly typeName: string;
  readonly fields: Readonly<Record<string, SqlType>>;
}

/** Ignite has no comments on tables, so the schema's version is in the names of its types. */
export const KEY: ObjectShape = {
  typeName: `MullionWindowKeyV${SCHEMA_VERSION}`,
  // TASK_KEY is a hash of job and task. Two numbers fit inside the index's own pages, where a job's name would not.
  fields: { TASK_KEY: 'BIGINT', ID: 'BIGINT' },
};

export const VALUE: ObjectShape = {
  typeName: `MullionWindowV${SCHEMA_VERSION}`,
  fields: {
    VERSION: 'BIGINT',
    CLOSED_WINDOW: 'BOOLEAN',
    ENTRY: 'VARBINARY',
    JOB: 'VARCHAR',
    TASK: 'INT',
    KIND: 'VARCHAR',
    STEP: 'VARCHAR',
    AGGREGATION_KEY: 'VARCHAR',
    TIMESTAMP: 'TIMESTAMP',
    RESULT: 'VARCHAR',
  },
};

/** In upper case, which is what an unquoted name in a user's query means. */
export function sqlTableName({ table }: IgniteStore): string {
  return table.toUpperCase();
}

export function sqlTable(spec: IgniteStore): string {
  return `PUBLIC.${quoteIdentifier(sqlTableName(spec))}`;
}

export function createTable(spec: IgniteStore): string {
  const columns = Object.entries({ ...KEY.fields, ...VALUE.fields }).map(([name, type]) => `  "${name}" ${type},\n`);
  const settings = [
    `CACHE_NAME=${spec.table}`,
    `KEY_TYPE=${KEY.typeName}`,
    `VALUE_TYPE=${VALUE.typeName}`,
    `BACKUPS=${spec.backups}`,
    'ATOMICITY=TRANSACTIONAL',
    'WRITE_SYNCHRONIZATION_MODE=FULL_SYNC',
  ];
  const key = Object.keys(KEY.fields).map(quoteIdentifier).join(', ');
  const body = `${columns.join('')}  PRIMARY KEY (${key})\n`;
  return `CREATE TABLE IF NOT EXISTS ${sqlTable(spec)} (\n${body}) WITH ${quoteIdentifier(settings.join(','))}`;
}

export function describeIgnite(spec: IgniteStore): StoreDescription {
  return {
    ddl: [`${createTable(spec)};`],
    grants: [
      `-- Ignite has no GRANT. With a security plugin, allow CACHE_READ, CACHE_PUT and CACHE_REMOVE on "${spec.table}".`,
    ],
  };
}
