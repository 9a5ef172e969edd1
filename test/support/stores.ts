import {
  type JvmOptions,
  startAdapter,
  startCassandra,
  startIgnite,
  startPostgres,
  STORE_SECRET,
  type StoreServer,
} from '../sandbox/stores/index.ts';
import { secretManifest, storeManifest } from './flows.ts';

export const STORE_KINDS = ['kafka', 'postgres', 'cassandra', 'ignite', 'adapter'] as const;

/** The Kafka store needs no server of its own. */
export async function startStore(
  kind: string,
  bootstrap: string,
  options?: JvmOptions,
): Promise<StoreServer | undefined> {
  if (kind === 'kafka') return undefined;
  if (kind === 'postgres') return startPostgres();
  if (kind === 'cassandra') return startCassandra(options);
  if (kind === 'ignite') return startIgnite(options);
  if (kind === 'adapter') return startAdapter(bootstrap);
  throw new Error(`There is no store "${kind}". Choose from ${STORE_KINDS.join(', ')}.`);
}

/** The WindowStore named `test`, on a table of that name, and its Secret. */
export function storeManifests(
  store: StoreServer | undefined,
  table: string,
  settings: object = {},
  kafka: object = {},
): object[] {
  if (store === undefined) return [storeManifest({ kafka, ...settings })];
  return [storeManifest({ ...store.backend(table), ...settings }), secretManifest(STORE_SECRET, store.secrets)];
}
