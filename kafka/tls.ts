import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import tls from 'node:tls';
import type { SecretReader, SecretRef } from '../api/secrets.ts';
import type { TlsSpec } from '../api/tls.ts';
import { KafkaFault } from './faults.ts';

function secretText(ref: SecretRef | undefined): string {
  return `key ${ref?.key} of Secret ${ref?.name}`;
}

/** Reads the Secrets anew, so a renewed certificate is used by the next connection. */
export async function tlsOptions(spec: TlsSpec, secrets: SecretReader): Promise<tls.ConnectionOptions> {
  const { caSecretRef, certSecretRef, keySecretRef, serverName } = spec;
  const ca = caSecretRef && (await certificates(caSecretRef, secrets));
  const cert = certSecretRef && (await certificates(certSecretRef, secrets));
  const key = keySecretRef && (await secrets(keySecretRef));
  const options: tls.ConnectionOptions = { rejectUnauthorized: spec.insecureSkipVerify !== true };
  try {
    if (keySecretRef && !key) throw new Error('An empty key would be ignored.');
    options.secureContext = tls.createSecureContext({ ca, cert, key });
  } catch {
    const wanted = 'the unencrypted PEM private key of the client certificate';
    throw new KafkaFault('TlsFailed', `The ${secretText(keySecretRef)} does not hold ${wanted}. Put that there.`);
  }
  if (serverName === undefined) return options;
  options.checkServerIdentity = (_host, peer) => tls.checkServerIdentity(serverName, peer);
  if (!isIP(serverName)) options.servername = serverName;
  return options;
}

/** Node takes any text for a CA, and then blames the server. */
async function certificates(ref: SecretRef, secrets: SecretReader): Promise<string> {
  const pem = await secrets(ref);
  try {
    new X509Certificate(pem);
    return pem;
  } catch {
    const fix = 'Name the key that does, such as ca.crt or user.crt; PKCS #12 and JKS are not read.';
    throw new KafkaFault('TlsFailed', `The ${secretText(ref)} does not hold a PEM certificate. ${fix}`);
  }
}
