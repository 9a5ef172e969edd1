import { X509Certificate } from 'node:crypto';
import { type ConnectionOptions, createSecureContext } from 'node:tls';
import type { SecretReader, SecretRef } from '../api/secrets.ts';
import type { TlsSpec } from '../api/tls.ts';
import { readTlsOptions } from '../system/tls.ts';
import { KafkaFault } from './faults.ts';

/** Names the Secret that holds the wrong thing, since Kafka's tools hand out keystores beside the PEM files. */
export async function tlsOptions(spec: TlsSpec, secrets: SecretReader): Promise<ConnectionOptions> {
  const { ca, cert, key, ...options } = await readTlsOptions(spec, secrets);
  checkCertificate(ca, spec.caSecretRef);
  checkCertificate(cert, spec.certSecretRef);
  try {
    if (key === '') throw new Error('An empty key would be ignored.');
    return { ...options, secureContext: createSecureContext({ ca, cert, key }) };
  } catch {
    const wanted = 'the unencrypted PEM private key of the client certificate';
    throw new KafkaFault('TlsFailed', `The ${secretText(spec.keySecretRef)} does not hold ${wanted}. Put that there.`);
  }
}

/** Node takes any text for a CA, and then blames the server. */
function checkCertificate(pem: string | undefined, ref: SecretRef | undefined): void {
  try {
    if (pem !== undefined) new X509Certificate(pem);
  } catch {
    const fix = 'Name the key that does, such as ca.crt or user.crt; PKCS #12 and JKS are not read.';
    throw new KafkaFault('TlsFailed', `The ${secretText(ref)} does not hold a PEM certificate. ${fix}`);
  }
}

function secretText(ref: SecretRef | undefined): string {
  return `key ${ref?.key} of Secret ${ref?.name}`;
}
