import type { Reader } from './wire.ts';

export interface CacheSettings {
  readonly transactional: boolean;
  readonly fullSync: boolean;
  readonly table: TableSettings | undefined;
}

export interface TableSettings {
  readonly name: string;
  readonly keyType: string;
  readonly valueType: string;
  /** The Java class of each column. */
  readonly columns: ReadonlyMap<string, string>;
}

const TRANSACTIONAL = 0;
const FULL_SYNC = 0;

/** The settings between atomicity and write synchronisation: a size in bytes, or `text`. */
const PASSED_OVER = [
  9, // backups, cache mode, copy on read
  'text', // data region
  2, // eager TTL, statistics
  'text', // group
  16, // lock timeout, two limits
  'text', // name
  63, // on-heap, loss policy, two of queries, read from backup, seven of rebalancing, two of SQL
  'text', // SQL schema
] as const;

function readTable(reply: Reader): TableSettings {
  const text = (): string => String(reply.value());
  const [keyType, valueType, name] = [text(), text(), text()];
  text(); // key field
  text(); // value field
  const columns = new Map<string, string>();
  for (let left = reply.int(); left > 0; left--) {
    columns.set(text(), text());
    reply.skip(2); // is key, not null
    reply.value(); // default
    reply.skip(8); // precision, scale
  }
  return { name, keyType, valueType, columns };
}

/** Ignite's system views tell the same, but the Calcite engine gives parts of it only as serialised Java objects. */
export function readCacheSettings(reply: Reader): CacheSettings {
  reply.skip(4); // length
  const transactional = reply.int() === TRANSACTIONAL;
  for (const size of PASSED_OVER) {
    if (size === 'text') reply.value();
    else reply.skip(size);
  }
  const fullSync = reply.int() === FULL_SYNC;
  const affinityTexts = 2 * reply.int();
  for (let read = 0; read < affinityTexts; read++) reply.value();
  return { transactional, fullSync, table: reply.int() > 0 ? readTable(reply) : undefined };
}
