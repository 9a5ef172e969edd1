import type { PostgresStore } from '../../api/store.ts';
import { quoteIdentifier, quoteText, SCHEMA_COMMENT, type Columns, type StoreDescription } from '../schema.ts';

export const COLUMNS: Columns = {
  job: 'text',
  task: 'integer',
  id: 'bigint',
  version: 'bigint',
  kind: 'text',
  step: 'text',
  aggregation_key: 'text',
  timestamp: 'timestamp with time zone',
  entry: 'bytea',
  closed_window: 'boolean',
  result: 'jsonb',
};
export const PRIMARY_KEY = ['job', 'task', 'id'];
export const PRIVILEGES = ['SELECT', 'INSERT', 'UPDATE', 'DELETE'];
const NULLABLE = ['timestamp', 'result'];

export type ObjectKind = 'schema' | 'table' | 'view';

/** Quoted, and ready for SQL. */
export function namesOf({ schema, table }: PostgresStore): Record<ObjectKind, string> {
  const quoted = quoteIdentifier(schema);
  return {
    schema: quoted,
    table: `${quoted}.${quoteIdentifier(table)}`,
    view: `${quoted}.${quoteIdentifier(`open_${table}`)}`,
  };
}

/** The statements that make each object. */
export function ddlOf(spec: PostgresStore): Record<ObjectKind, string[]> {
  const { schema, table, view } = namesOf(spec);
  const columns = Object.entries(COLUMNS).map(
    ([name, type]) => `  ${name} ${type}${NULLABLE.includes(name) ? '' : ' NOT NULL'},\n`,
  );
  return {
    schema: [`CREATE SCHEMA ${schema}`],
    table: [
      `CREATE TABLE ${table} (\n${columns.join('')}  PRIMARY KEY (${PRIMARY_KEY.join(', ')})\n) WITH (fillfactor = 70)`,
      `COMMENT ON TABLE ${table} IS ${quoteText(SCHEMA_COMMENT)}`,
    ],
    view: [
      `CREATE VIEW ${view} AS\n  SELECT job, step, aggregation_key, timestamp, result\n` +
        `  FROM ${table}\n  WHERE kind = 'window' AND NOT closed_window`,
    ],
  };
}

export function describePostgres(spec: PostgresStore): StoreDescription {
  const { schema, table } = namesOf(spec);
  const role = quoteIdentifier(spec.username ?? '<user>');
  return {
    ddl: Object.values(ddlOf(spec)).flatMap((statements) => statements.map((statement) => `${statement};`)),
    grants: [`GRANT USAGE ON SCHEMA ${schema} TO ${role};`, `GRANT ${PRIVILEGES.join(', ')} ON ${table} TO ${role};`],
  };
}
