import type { IncomingMessage } from 'node:http';
import type { RequestOptions } from 'node:https';
import type { RegistrySpec } from '../../../api/formats.ts';
import type { SecretReader } from '../../../api/secrets.ts';
import { readSecret } from '../../../stores/security.ts';
import { readTlsOptions } from '../../../system/tls.ts';
import { FormatError } from '../format.ts';

const TIMEOUT_MS = 10_000;
const MAX_REPLY_BYTES = 16 * 1024 * 1024;
const MEDIA_TYPE = 'application/vnd.schemaregistry.v1+json';

export interface Reply {
  readonly status: number;
  /** Empty unless the reply is a JSON object. */
  readonly body: Readonly<Record<string, unknown>>;
}

/** One call, on a connection of its own: calls are rare, and so each uses the Secrets as they are now. */
export async function callRegistry(
  spec: RegistrySpec,
  secrets: SecretReader,
  path: string,
  body?: object,
): Promise<Reply> {
  const options = await requestOptions(spec, secrets);
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const url = new URL(spec.url.replace(/\/+$/, '') + path);
    // An `import` of node:http would also load Node's fetch client.
    const { request } = process.getBuiltinModule(url.protocol === 'https:' ? 'node:https' : 'node:http');
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request(url, { ...options, method: body ? 'POST' : 'GET', agent: false, signal }, resolve)
        .on('error', reject)
        .end(body && JSON.stringify(body));
    });
    return { status: response.statusCode ?? 0, body: await readBody(response) };
  } catch (cause) {
    const problem = signal.aborted
      ? `gave no answer in ${TIMEOUT_MS / 1000} s`
      : explain(cause as NodeJS.ErrnoException);
    throw new FormatError('RegistryUnavailable', `${registryName(spec)} ${problem}.`, { cause });
  }
}

export function registryName({ url }: RegistrySpec): string {
  return `The schema registry at ${url.replace(/[?#].*/, '')}`;
}

function explain({ code = 'no code' }: NodeJS.ErrnoException): string {
  if (/CERT|SIGNATURE/.test(code)) return `failed the certificate check (${code}). Check registry.tls`;
  if (/SSL|EPROTO/.test(code)) return `failed the TLS handshake (${code}). Check the url's scheme and registry.tls`;
  if (code === 'ERR_INVALID_CHAR') return 'cannot be sent the token, which holds a character that no header may';
  return `cannot be reached (${code}). Check registry.url, and that it is running`;
}

async function requestOptions(spec: RegistrySpec, secrets: SecretReader): Promise<RequestOptions> {
  try {
    const headers: Record<string, string> = { accept: `${MEDIA_TYPE}, application/json`, 'content-type': MEDIA_TYPE };
    const token = await readSecret(secrets, spec.tokenSecretRef);
    const password = await readSecret(secrets, spec.passwordSecretRef);
    if (token !== undefined) headers.authorization = `Bearer ${token.trim()}`;
    if (password !== undefined)
      headers.authorization = `Basic ${Buffer.from(`${spec.username}:${password}`).toString('base64')}`;
    const tls = spec.tls && (await readTlsOptions(spec.tls, (ref) => readSecret(secrets, ref)));
    return { ...(tls as RequestOptions), headers };
  } catch (cause) {
    throw new FormatError('RegistryUnauthorized', (cause as Error).message, { cause });
  }
}

async function readBody(response: IncomingMessage): Promise<Reply['body']> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) return {};
    chunks.push(chunk);
  }
  try {
    return { ...(JSON.parse(Buffer.concat(chunks).toString()) as object) };
  } catch {
    return {};
  }
}
