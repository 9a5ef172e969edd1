import { createHash, createHmac, pbkdf2, randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { KafkaFault } from '../faults.ts';
import type { Credentials, PasswordCredentials } from '../settings.ts';
import { type Reply, type Request, saslAuthenticate, saslHandshake } from './requests.ts';
import { addressText, type BrokerAddress } from './socket-faults.ts';

type Send = <Body>(request: Request<Body>) => Promise<Reply<Body>>;
/** Sends one SASL message and gives the broker's. */
type Step = (message: string) => Promise<string>;

const KNOWN_MECHANISMS = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER', 'GSSAPI', 'AWS_MSK_IAM'];
const LEAST_ITERATIONS = 4096;
const MOST_ITERATIONS = 1_000_000;

/** Only names that we know, since the text may reach a status. */
export function mechanismList(offered: readonly string[]): string {
  return KNOWN_MECHANISMS.filter((name) => offered.includes(name)).join(', ') || 'no known mechanism';
}

/** Signs in, and gives the session's lifetime in milliseconds, or 0 if it has no end. */
export async function authenticate(send: Send, credentials: Credentials, address: BrokerAddress): Promise<number> {
  const refusal = (text: string): KafkaFault =>
    new KafkaFault('AuthenticationFailed', `The Kafka broker at ${addressText(address)} ${text}`);
  const { mechanism } = credentials;

  const handshake = await send(saslHandshake(mechanism));
  if (handshake.code !== 0) {
    throw handshake.body.mechanisms.length === 0
      ? refusal('does not use SASL on this listener. Remove kafka.sasl, or name another listener.')
      : refusal(
          `does not offer ${mechanism}, but ${mechanismList(handshake.body.mechanisms)}. Change kafka.sasl.mechanism.`,
        );
  }

  const rejected =
    mechanism === 'OAUTHBEARER'
      ? 'rejected the OAuth token. Check that kafka.sasl.oauth gives the issuer, audience and scope that it expects.'
      : `rejected the ${mechanism} user name or password. Check kafka.sasl and the Secret that it names.`;
  let lifetimeMs = 0;
  const step: Step = async (message) => {
    const { code, body } = await send(saslAuthenticate(Buffer.from(message)));
    if (code !== 0) throw refusal(rejected);
    lifetimeMs = Number(body.sessionLifetimeMs);
    return body.authBytes.toString();
  };

  if (credentials.mechanism === 'OAUTHBEARER') {
    const extensions = Object.entries(credentials.extensions).map(([name, value]) => `${name}=${value}\x01`);
    // A refusal comes as a challenge, with no error code (RFC 7628, 3.2.2).
    const challenge = await step(`n,,\x01auth=Bearer ${credentials.token}\x01${extensions.join('')}\x01`);
    if (challenge !== '') throw refusal(rejected);
  } else if (mechanism === 'PLAIN') {
    await step(`\0${credentials.username}\0${credentials.password}`);
  } else if (!(await scram(step, credentials))) {
    throw refusal(`could not prove that it knows the ${mechanism} password. Check that the address is the right one.`);
  }
  return lifetimeMs;
}

/** RFC 5802. Gives whether the broker, in turn, proved itself. */
async function scram(step: Step, { mechanism, username, password }: PasswordCredentials): Promise<boolean> {
  const [digest, keyBytes] = mechanism === 'SCRAM-SHA-256' ? ['sha256', 32] : ['sha512', 64];
  const hmac = (key: Buffer, text: string): Buffer => createHmac(digest, key).update(text).digest();

  const nonce = randomBytes(24).toString('hex');
  const first = `n=${username.replaceAll('=', '=3D').replaceAll(',', '=2C')},r=${nonce}`;
  const challenge = await step(`n,,${first}`);
  const [, fullNonce = '', salt = '', rounds] = /^r=([^,]+),s=([^,]+),i=(\d+)/.exec(challenge) ?? [];
  const iterations = Number(rounds);
  if (!fullNonce.startsWith(nonce) || iterations < LEAST_ITERATIONS || iterations > MOST_ITERATIONS) return false;

  const salted = await promisify(pbkdf2)(password, Buffer.from(salt, 'base64'), iterations, keyBytes, digest);
  const clientKey = hmac(salted, 'Client Key');
  const final = `c=biws,r=${fullNonce}`;
  const transcript = `${first},${challenge},${final}`;
  const signature = hmac(createHash(digest).update(clientKey).digest(), transcript);
  const proof = Buffer.from(clientKey.map((byte, index) => byte ^ signature.readUInt8(index)));
  const verdict = await step(`${final},p=${proof.toString('base64')}`);
  return verdict.split(',')[0] === `v=${hmac(hmac(salted, 'Server Key'), transcript).toString('base64')}`;
}
