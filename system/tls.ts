import { isIP } from 'node:net';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import type { SecretRef } from '../api/secrets.ts';
import type { TlsSpec } from '../api/tls.ts';

export interface TlsOptions extends ConnectionOptions {
  ca?: string;
  cert?: string;
  key?: string;
}

/**
 * Options for `tls.connect` that verify the server, whatever a driver's own default is. The Secrets are read anew each
 * time, so a renewed certificate is used by the next connection.
 */
export async function readTlsOptions(
  spec: TlsSpec,
  read: (ref: SecretRef) => Promise<string | undefined>,
): Promise<TlsOptions> {
  const { caSecretRef, certSecretRef, keySecretRef, serverName } = spec;
  const options: TlsOptions = {
    ca: caSecretRef && (await read(caSecretRef)),
    cert: certSecretRef && (await read(certSecretRef)),
    key: keySecretRef && (await read(keySecretRef)),
    rejectUnauthorized: spec.insecureSkipVerify !== true,
  };
  if (serverName === undefined) return options;
  return {
    ...options,
    ...(!isIP(serverName) && { servername: serverName }),
    checkServerIdentity: (_host, peer) => checkServerIdentity(serverName, peer),
  };
}
