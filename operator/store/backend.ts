import type { SecretReader } from '../../api/secrets.ts';
import type { StoreSpec } from '../../api/store.ts';
import { openStoreAdmin, storeLocation, storeServers } from '../../stores/open.ts';
import type { StoreAdmin } from '../../stores/store.ts';
import type { Context } from '../context.ts';
import { digestOf } from '../digest.ts';

const BACKENDS = ['postgres', 'cassandra', 'ignite', 'adapter'] as const;

export function backendOf(spec: StoreSpec): (typeof BACKENDS)[number] | 'kafka' {
  return BACKENDS.find((name) => spec[name]) ?? 'kafka';
}

/** A digest of the server's address and the tables' names. It is recorded in the status: never change it. */
export async function placeOf(spec: StoreSpec, secrets: SecretReader): Promise<string> {
  return digestOf([storeLocation(spec), await storeServers(spec, secrets)]);
}

/** Does nothing for the Kafka store, which has no server of its own. */
export async function withStoreAdmin(
  { secrets, servers }: Context,
  namespace: string,
  spec: StoreSpec,
  work: (admin: StoreAdmin) => Promise<void>,
): Promise<void> {
  const reader = secrets.reader(namespace);
  await servers.run(await placeOf(spec, reader), async () => {
    const admin = await openStoreAdmin(spec, reader);
    if (admin) await work(admin).finally(() => admin.close());
  });
}
