import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { prerequisite, run } from '../run.ts';

export const KEYSTORE_PASSWORD = 'sandbox';

export interface Certificate {
  /** With no issuer it is signed by itself, and so is also the authority to trust. */
  certFile: string;
  keyFile: string;
  /** Both, as PKCS #12, for Java. */
  keystoreFile: string;
  cert: string;
  key: string;
}

/** A certificate for 127.0.0.1 and `<name>.test`. */
export async function makeCertificate(dir: string, name: string, issuer?: Certificate): Promise<Certificate> {
  const openssl = prerequisite('openssl', 'Install it with your package manager.');
  const file = (ending: string): string => join(dir, `${name}.${ending}`);
  const [certFile, keyFile, keystoreFile] = [file('crt'), file('key'), file('p12')];
  await run(openssl, [
    ...['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-days', '2'],
    ...['-subj', `/CN=${name}`, '-addext', `subjectAltName=IP:127.0.0.1,DNS:${name}.test`],
    ...['-out', certFile, '-keyout', keyFile],
    ...(issuer ? ['-CA', issuer.certFile, '-CAkey', issuer.keyFile, '-addext', 'basicConstraints=CA:FALSE'] : []),
  ]);
  const password = `pass:${KEYSTORE_PASSWORD}`;
  await run(openssl, [
    'pkcs12',
    '-export',
    '-in',
    certFile,
    '-inkey',
    keyFile,
    '-out',
    keystoreFile,
    '-passout',
    password,
  ]);
  return { certFile, keyFile, keystoreFile, cert: readFileSync(certFile, 'utf8'), key: readFileSync(keyFile, 'utf8') };
}
