import { isIP } from 'node:net';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import type { SecretReader, SecretRef } from '../api/secrets.ts';
import type { StoreLogin } from '../api/store.ts';
import type { TlsSpec } from '../api/tls.ts';
import { StoreError, type StoreFault } from './store.ts';

export async function readSecret(
  secrets: SecretReader,
  ref: SecretRef | undefined,
  reason: StoreFault = 'StoreAuthenticationFailed',
): Promise<string | undefined> {
  if (!ref) return undefined;
  try {
    return await secrets(ref);
  } catch (cause) {
    const message = `The key "${ref.key}" of the Secret "${ref.name}" cannot be read. Check that both exist.`;
    throw new StoreError(reason, message, { cause });
  }
}

export interface Login {
  readonly username: string | undefined;
  readonly password: string | undefined;
}

export async function readUsername(spec: StoreLogin, secrets: SecretReader): Promise<string | undefined> {
  return spec.username ?? (await readSecret(secrets, spec.usernameSecretRef));
}

export async function readLogin(spec: StoreLogin, secrets: SecretReader): Promise<Login> {
  return {
    username: await readUsername(spec, secrets),
    password: await readSecret(secrets, spec.passwordSecretRef),
  };
}

export interface TlsOptions extends ConnectionOptions {
  ca?: string;
  cert?: string;
  key?: string;
}

/** Options for `tls.connect` that verify the server, whatever a driver's own default is. */
export async function readTls(tls: TlsSpec | undefined, secrets: SecretReader): Promise<TlsOptions | undefined> {
  if (!tls) return undefined;
  const options: TlsOptions = {
    ca: await readSecret(secrets, tls.caSecretRef, 'StoreTlsFailed'),
    cert: await readSecret(secrets, tls.certSecretRef, 'StoreTlsFailed'),
    key: await readSecret(secrets, tls.keySecretRef, 'StoreTlsFailed'),
    rejectUnauthorized: !tls.insecureSkipVerify,
  };
  const { serverName } = tls;
  if (!serverName) return options;
  return {
    ...options,
    ...(isIP(serverName) ? {} : { servername: serverName }),
    checkServerIdentity: (_, certificate) => checkServerIdentity(serverName, certificate),
  };
}

/** Splits `host:port` or `[v6]:port`. */
export function splitAddress(address: string): { host: string; port: number } {
  const colon = address.lastIndexOf(':');
  return { host: address.slice(0, colon).replace(/^\[(.*)\]$/, '$1'), port: Number(address.slice(colon + 1)) };
}
