/** Of the tables and rows of every backend. A release reads and writes only the version that it knows. */
export const SCHEMA_VERSION = 1;

/** Kept beside a table, where the database has comments. */
export const SCHEMA_COMMENT = `Mullion window store, schema version ${SCHEMA_VERSION}`;

/** What an administrator runs for a store with `provisioning: Verify`. Each item can be printed as it is. */
export interface StoreDescription {
  readonly ddl: readonly string[];
  readonly grants: readonly string[];
}

/** Column names with their types, as the database's catalogue spells them. */
export type Columns = Readonly<Record<string, string>>;

export function quoteIdentifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

export function columnProblems(object: string, wanted: Columns, found: ReadonlyMap<string, string>): string[] {
  return Object.entries(wanted).flatMap(([name, type]) => {
    if (!found.has(name)) return [`${object} lacks the column ${name} (${type})`];
    return found.get(name) === type ? [] : [`the column ${name} of ${object} must be of type ${type}`];
  });
}

export function versionProblems(object: string, comment: string | null | undefined): string[] {
  const version = /Mullion window store, schema version (\d{1,6})/.exec(comment ?? '')?.[1];
  if (version === undefined) return [`${object} lacks the comment '${SCHEMA_COMMENT}'`];
  if (Number(version) === SCHEMA_VERSION) return [];
  return [`${object} has schema version ${version}, and this release needs version ${SCHEMA_VERSION}`];
}

const YEAR_1 = Date.parse('0001-01-01T00:00:00Z');
const YEAR_10000 = Date.parse('9999-12-31T23:59:59.999Z') + 1;

/** A window's start for the `timestamp` column: null outside the years that every database and client can show. */
export function showableTime(start: number | null): number | null {
  return start !== null && start >= YEAR_1 && start < YEAR_10000 ? Math.floor(start) : null;
}
