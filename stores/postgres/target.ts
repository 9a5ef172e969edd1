import type { SecretReader } from '../../api/secrets.ts';
import type { PostgresStore } from '../../api/store.ts';
import { readSecret, readUsername } from '../security.ts';
import { parseUri, type PostgresUri } from './uri.ts';

export const DEFAULT_PORT = 5432;

export interface Target {
  readonly host: string | undefined;
  readonly port: number;
  readonly database: string | undefined;
  readonly user: string | undefined;
  readonly uri: PostgresUri | undefined;
}

/** Where the store's fields and its URI lead, once PostgreSQL's defaults are filled in. */
export async function readTarget(spec: PostgresStore, secrets: SecretReader): Promise<Target> {
  const text = await readSecret(secrets, spec.uriSecretRef);
  const uri = text === undefined ? undefined : parseUri(text);
  const user = (await readUsername(spec, secrets)) ?? uri?.username;
  const { host, port = DEFAULT_PORT, database = user } = uri ?? spec;
  return { host, port, database, user, uri };
}
