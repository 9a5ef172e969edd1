import type { SecretReader, SecretRef } from '../api/secrets.ts';
import type { StoreLogin } from '../api/store.ts';
import type { TlsSpec } from '../api/tls.ts';
import { readTlsOptions, type TlsOptions } from '../system/tls.ts';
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

export async function readTls(tls: TlsSpec | undefined, secrets: SecretReader): Promise<TlsOptions | undefined> {
  return tls && readTlsOptions(tls, (ref) => readSecret(secrets, ref, 'StoreTlsFailed'));
}
