import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createSecureContext } from 'node:tls';
import { Log } from '../system/log.ts';
import type { SecretRef } from '../api/secrets.ts';
import type { ConnectionSpec, PasswordCredentials } from '../kafka/settings.ts';
import type { AdapterTls } from '../stores/adapter/server/server.ts';
import { EXIT_USAGE, Failure, requireNode } from './failure.ts';

export interface AdapterFlags {
  listen: string;
  bootstrapServers: string;
  allowTopic: string[];
  tokenFile?: string;
  token: boolean;
  tlsCertFile?: string;
  tlsKeyFile?: string;
  tlsClientCaFile?: string;
  kafkaTls?: boolean;
  kafkaCaFile?: string;
  kafkaCertFile?: string;
  kafkaKeyFile?: string;
  kafkaSaslMechanism?: PasswordCredentials['mechanism'];
  kafkaUsernameFile?: string;
  kafkaPasswordFile?: string;
}

const ADDRESS = /^([-\w.]+|\[[\da-f:.]+\]):\d{1,5}$/i;

function demand(condition: unknown, message: string): void {
  if (!condition) throw new Failure(message, EXIT_USAGE);
}

function together(...values: unknown[]): boolean {
  return values.every(Boolean) || !values.some(Boolean);
}

async function checkFlags(flags: AdapterFlags): Promise<void> {
  const { tlsCertFile, tlsKeyFile, kafkaSaslMechanism, kafkaUsernameFile, kafkaPasswordFile } = flags;
  for (const address of [flags.listen, ...flags.bootstrapServers.split(',')]) {
    demand(ADDRESS.test(address), `"${address}" is not a host:port.`);
  }
  for (const rule of flags.allowTopic) {
    demand(/^([-\w.]+\*?|\*)$/.test(rule), `--allow-topic takes one topic name, or a prefix and *, and not "${rule}".`);
  }
  demand(flags.token === Boolean(flags.tokenFile), 'Give either --token-file or, to let everyone in, --no-token.');
  demand(together(tlsCertFile, tlsKeyFile), '--tls-cert-file and --tls-key-file go together.');
  demand(tlsCertFile ?? !flags.tlsClientCaFile, '--tls-client-ca-file needs --tls-cert-file and --tls-key-file.');
  demand(together(flags.kafkaCertFile, flags.kafkaKeyFile), '--kafka-cert-file and --kafka-key-file go together.');
  demand(
    together(kafkaSaslMechanism, kafkaUsernameFile, kafkaPasswordFile),
    '--kafka-sasl-mechanism, --kafka-username-file and --kafka-password-file go together.',
  );
  for (const [flag, file] of Object.entries(flags)) if (flag.endsWith('File')) await readText(String(file));
  if (flags.tokenFile) demand((await readTokens(flags.tokenFile)).length, `${flags.tokenFile} holds no token.`);
}

async function readText(file: string): Promise<string> {
  try {
    return (await readFile(file, 'utf8')).replace(/\r?\n$/, '');
  } catch (error) {
    throw new Failure(`Cannot read ${file} (${(error as NodeJS.ErrnoException).code}).`, EXIT_USAGE);
  }
}

async function readTokens(file: string): Promise<string[]> {
  return (await readText(file)).split('\n').flatMap((line) => line.trim() || []);
}

async function tlsOf({
  tlsCertFile: certFile,
  tlsKeyFile: keyFile,
  tlsClientCaFile,
}: AdapterFlags): Promise<AdapterTls | undefined> {
  if (!certFile || !keyFile) return undefined;
  try {
    createSecureContext({ cert: await readFile(certFile), key: await readFile(keyFile) });
  } catch {
    throw new Failure(`${certFile} and ${keyFile} must be a PEM certificate and its private key.`, EXIT_USAGE);
  }
  return { certFile, keyFile, clientCaFile: tlsClientCaFile };
}

/** Files stand in for Secrets: a reference's key is the path. */
function kafkaOf(flags: AdapterFlags): ConnectionSpec {
  const ref = (file: string | undefined): SecretRef | undefined => (file ? { name: 'files', key: file } : undefined);
  const { kafkaCaFile, kafkaCertFile, kafkaKeyFile, kafkaSaslMechanism: mechanism } = flags;
  const tls = { caSecretRef: ref(kafkaCaFile), certSecretRef: ref(kafkaCertFile), keySecretRef: ref(kafkaKeyFile) };
  const login = { usernameSecretRef: ref(flags.kafkaUsernameFile), passwordSecretRef: ref(flags.kafkaPasswordFile) };
  return {
    bootstrapServers: flags.bootstrapServers.split(','),
    clientId: 'mullion-adapter',
    tls: flags.kafkaTls || kafkaCaFile || kafkaCertFile ? tls : undefined,
    sasl: mechanism && { mechanism, ...login },
  };
}

export async function serveAdapter(flags: AdapterFlags): Promise<void> {
  requireNode(24, 'adapter');
  await checkFlags(flags);
  const { listen, tokenFile, allowTopic: allowedTopics } = flags;
  const tls = await tlsOf(flags);
  const log = new Log();
  const stopping = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
  const { startAdapter } = await import('../stores/adapter/server/server.ts');
  const adapter = await startAdapter({
    listen,
    tls,
    allowedTopics,
    tokens: tokenFile ? () => readTokens(tokenFile) : undefined,
    kafka: kafkaOf(flags),
    secrets: ({ key }) => readText(key),
    log,
  }).catch((error: unknown) => {
    throw new Failure(`Cannot listen on ${listen}: ${(error as Error).message}`);
  });
  log.info('The adapter is listening.', { port: adapter.port, tls: tls !== undefined, allowedTopics });
  if (tokenFile && !tls) log.warn('Tokens travel unencrypted. Give --tls-cert-file and --tls-key-file.');
  await stopping;
  await adapter.stop();
  log.info('The adapter has stopped.');
}
