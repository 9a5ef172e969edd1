// The way in to every store. A driver is loaded only when its backend is opened.
import type { SecretReader } from '../api/secrets.ts';
import type { StoreSpec } from '../api/store.ts';
import { describeAdapter } from './adapter/schema.ts';
import { describeCassandra } from './cassandra/schema.ts';
import { describeIgnite } from './ignite/schema.ts';
import { describePostgres } from './postgres/schema.ts';
import { readTarget } from './postgres/target.ts';
import type { StoreDescription } from './schema.ts';
import type { StoreAdmin, TableStore } from './store.ts';

/** Undefined for the Kafka store. It does not connect yet. */
export async function openTableStore(spec: StoreSpec, secrets: SecretReader): Promise<TableStore | undefined> {
  const { postgres, cassandra, ignite, adapter } = spec;
  if (postgres) return new (await import('./postgres/store.ts')).PostgresTableStore(postgres, secrets);
  if (cassandra) return new (await import('./cassandra/store.ts')).CassandraTableStore(cassandra, secrets);
  if (ignite) return new (await import('./ignite/store.ts')).IgniteTableStore(ignite, secrets);
  if (adapter) return new (await import('./adapter/store.ts')).AdapterTableStore(adapter, secrets);
  return undefined;
}

/** Undefined for the Kafka store. It does not connect yet. */
export async function openStoreAdmin(spec: StoreSpec, secrets: SecretReader): Promise<StoreAdmin | undefined> {
  const { postgres, cassandra, ignite, adapter } = spec;
  if (postgres) return new (await import('./postgres/admin.ts')).PostgresAdmin(postgres, secrets);
  if (cassandra) return new (await import('./cassandra/admin.ts')).CassandraAdmin(cassandra, secrets);
  if (ignite) return new (await import('./ignite/admin.ts')).IgniteAdmin(ignite, secrets);
  if (adapter) return new (await import('./adapter/admin.ts')).AdapterAdmin(adapter, secrets);
  return undefined;
}

/** Empty for the Kafka store, whose topics belong to each flow. */
export function describeStore({ postgres, cassandra, ignite, adapter }: StoreSpec): StoreDescription {
  if (postgres) return describePostgres(postgres);
  if (cassandra) return describeCassandra(cassandra);
  if (ignite) return describeIgnite(ignite);
  if (adapter) return describeAdapter(adapter);
  return { ddl: [], grants: [] };
}

/**
 * Where the rows live, for telling whether an edit moves them. It is recorded with a flow's state: never change it.
 * The server's address is left out, since a database may move, or gain a pooler, and keep its rows. If the rows did
 * not come along, a restore's checksum says so.
 */
export function storeLocation({ postgres, cassandra, ignite, adapter }: StoreSpec): string {
  if (postgres) return `postgres:${JSON.stringify(postgres.schema)}.${JSON.stringify(postgres.table)}`;
  if (cassandra) return `cassandra:${cassandra.keyspace}.${cassandra.table},${cassandra.windowTable}`;
  if (ignite) return `ignite:${ignite.table}`;
  if (adapter) return `adapter:${adapter.topic}`;
  return 'kafka';
}

/** What `storeLocation` leaves out: the servers' addresses, in a fixed order. Empty for the Kafka store. */
export async function storeServers(spec: StoreSpec, secrets: SecretReader): Promise<string[]> {
  const { postgres, cassandra, ignite, adapter } = spec;
  if (postgres) {
    const { host, port, database } = await readTarget(postgres, secrets);
    return [`${host}:${port}/${database}`];
  }
  if (cassandra) return cassandra.contactPoints.toSorted();
  if (ignite) return ignite.endpoints.toSorted();
  return adapter ? [adapter.endpoint] : [];
}
