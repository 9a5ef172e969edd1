import { isIP } from 'node:net';
import { checkServerIdentity, createSecureContext } from 'node:tls';
import grpc, { type ClientDuplexStream, type MethodDefinition, type ServiceError } from '@grpc/grpc-js';
import type { SecretReader } from '../../api/secrets.ts';
import type { AdapterStore } from '../../api/store.ts';
import { splitAddress } from '../../system/address.ts';
import { chunksOf } from '../batches.ts';
import { badCredentials, failed, schemaMismatch, transportFault, unreachable } from '../faults.ts';
import { CONNECT_TIMEOUT_MS, Link } from '../link.ts';
import { readSecret, readTls } from '../security.ts';
import { StoreError } from '../store.ts';
import {
  MESSAGE_LIMITS,
  STREAM_ADAPTER,
  type PublishRequest,
  type StreamRecord,
  type SubscribeResponse,
} from './protocol.ts';

/** One Kafka batch, which by default may be 1 MiB. */
const REQUEST_BYTES = 512 << 10;
const RECORD_OVERHEAD_BYTES = 16;
/** How many messages may be on their way in a stream. */
const WINDOW = 4;

interface Channel {
  readonly client: grpc.Client;
  readonly metadata: grpc.Metadata;
}

const serverNameOf = ({ tls, endpoint }: AdapterStore): string => tls?.serverName ?? splitAddress(endpoint).host;

async function credentialsOf(spec: AdapterStore, secrets: SecretReader): Promise<grpc.ChannelCredentials> {
  const tls = await readTls(spec.tls, secrets);
  if (!tls) return grpc.credentials.createInsecure();
  const { ca, cert, key, rejectUnauthorized } = tls;
  const context = createSecureContext({ ca, cert, key });
  return grpc.credentials.createFromSecureContext(context, {
    rejectUnauthorized,
    checkServerIdentity: (_, certificate) => checkServerIdentity(serverNameOf(spec), certificate),
  });
}

async function openChannel(spec: AdapterStore, secrets: SecretReader): Promise<Channel> {
  const metadata = new grpc.Metadata();
  const token = (await readSecret(secrets, spec.tokenSecretRef))?.trim();
  if (token !== undefined && !/^[ -~]+$/.test(token)) {
    throw new StoreError('StoreAuthenticationFailed', 'The token in adapter.tokenSecretRef must be printable ASCII.');
  }
  if (token) metadata.set('authorization', `Bearer ${token}`);
  const serverName = serverNameOf(spec);
  const credentials = await credentialsOf(spec, secrets);
  // The scheme is spelled out, or a host named "unix" would be taken for one.
  const client = new grpc.Client(`dns:${spec.endpoint}`, credentials, {
    ...MESSAGE_LIMITS,
    // grpc-js always sends a name in the handshake, and TLS forbids an address there.
    ...(spec.tls && { 'grpc.ssl_target_name_override': isIP(serverName) ? 'adapter.invalid' : serverName }),
    'grpc.enable_http_proxy': 0,
    'grpc.service_config_disable_resolution': 1,
    // A pool shared by the process would hand a new client the old one's wait before reconnecting.
    'grpc.use_local_subchannel_pool': 1,
  });
  const channel = { client, metadata };
  await checkLogin(channel, spec.topic);
  return channel;
}

/** A channel connects only when it is used. Any answer but a refused token shows that the login works. */
async function checkLogin({ client, metadata }: Channel, topic: string): Promise<void> {
  const { path, requestSerialize, responseDeserialize } = STREAM_ADAPTER.describeTopic;
  const options = { deadline: Date.now() + CONNECT_TIMEOUT_MS };
  const error = await new Promise<ServiceError | null>((resolve) =>
    client.makeUnaryRequest(path, requestSerialize, responseDeserialize, { topic }, metadata, options, resolve),
  );
  if (error === null || ![grpc.status.UNAUTHENTICATED, grpc.status.UNAVAILABLE].includes(error.code)) return;
  client.close();
  throw error;
}

/** grpc-js keeps only the words of a socket's error. */
const SOCKET_ERRORS: readonly (readonly [RegExp, string])[] = [
  [/self.signed|unable to (verify|get)/i, 'UNABLE_TO_VERIFY_LEAF_SIGNATURE'],
  [/altnames|cert's CN/, 'ERR_TLS_CERT_ALTNAME_INVALID'],
  [/certificate (has expired|is not yet valid)/, 'CERT_HAS_EXPIRED'],
  [/SSL routines|before secure TLS/, 'EPROTO'],
  [/ECONNREFUSED/, 'ECONNREFUSED'],
  [/Name resolution failed/, 'ENOTFOUND'],
];

function explain(server: string, topic: string, error: unknown): StoreError {
  const { code, details = '' } = error as Partial<ServiceError>;
  const because = (reason: StoreError['reason'], message: string): StoreError =>
    new StoreError(reason, `${server} ${message}`, { cause: error });
  switch (code) {
    case grpc.status.UNAUTHENTICATED:
      return badCredentials(server, error);
    case grpc.status.PERMISSION_DENIED:
      return because('StoreAccessDenied', `may not use the topic "${topic}". Check its --allow-topic and its ACLs.`);
    case grpc.status.NOT_FOUND:
      return schemaMismatch([`the topic "${topic}" is missing`], error);
    case grpc.status.FAILED_PRECONDITION:
      return because('StoreUnavailable', "cannot use its Kafka cluster. The adapter's log says why.");
    case grpc.status.UNIMPLEMENTED:
      return because('StoreFailed', 'does not serve mullion.v1.StreamAdapter. Check adapter.endpoint.');
    case grpc.status.UNAVAILABLE:
    case grpc.status.CANCELLED:
    case grpc.status.INTERNAL: {
      const socketError = { code: SOCKET_ERRORS.find(([words]) => words.test(details))?.[1], cause: error };
      return (
        transportFault(server, socketError) ?? unreachable(server, 'dropped the connection or did not answer', error)
      );
    }
    default:
      return transportFault(server, error) ?? failed(server, `gRPC status ${Number(code)}`, error);
  }
}

const bytesOf = ({ key, value }: StreamRecord): number => key.length + (value?.length ?? 0) + RECORD_OVERHEAD_BYTES;

interface Stream<Request, Response> {
  readonly call: ClientDuplexStream<Request, Response>;
  /** The next response, under a deadline of its own. Undefined once the stream has ended well. */
  next(): Promise<Response | undefined>;
}

/** One topic behind an adapter. */
export class AdapterClient {
  private readonly link: Link<Channel>;
  private readonly topic: string;
  private readonly server: string;

  constructor(spec: AdapterStore, secrets: SecretReader) {
    this.topic = spec.topic;
    this.server = `The adapter at ${spec.endpoint}`;
    this.link = new Link({
      server: this.server,
      secrets,
      open: (read) => openChannel(spec, read),
      close: ({ client }) => client.close(),
      explain: (error) => explain(this.server, spec.topic, error),
    });
  }

  async call<Request, Response>(method: MethodDefinition<Request, Response>, request: Request): Promise<Response> {
    let call: grpc.ClientUnaryCall | undefined;
    const { path, requestSerialize, responseDeserialize } = method;
    const send = ({ client, metadata }: Channel): Promise<Response> =>
      new Promise((resolve, reject) => {
        call = client.makeUnaryRequest(
          path,
          requestSerialize,
          responseDeserialize,
          request,
          metadata,
          (error, reply) => (error ? reject(error) : resolve(reply as Response)),
        );
      });
    return this.link.use(send).finally(() => call?.cancel());
  }

  /** Resolves once every record is durable. */
  async publish(partition: number, records: Iterable<StreamRecord>): Promise<void> {
    let stream: Stream<PublishRequest, object> | undefined;
    let unanswered = 0;
    const awaitAnswer = async (): Promise<void> => {
      if (!(await stream?.next())) throw unreachable(this.server, 'ended the stream before it had answered');
      unanswered--;
    };
    try {
      for (const request of chunksOf(records, { bytes: REQUEST_BYTES, bytesOf })) {
        stream ??= await this.open(STREAM_ADAPTER.publish);
        stream.call.write({ topic: this.topic, partition, records: request });
        if (++unanswered === WINDOW) await awaitAnswer();
      }
      stream?.call.end();
      while (unanswered > 0) await awaitAnswer();
      await stream?.next();
    } finally {
      stream?.call.cancel();
    }
  }

  /** The partition's records whose key has this prefix, up to its present end. */
  async *subscribe(partition: number, prefix: string): AsyncGenerator<StreamRecord[]> {
    const stream = await this.open(STREAM_ADAPTER.subscribe);
    try {
      stream.call.write({ topic: this.topic, partition, keyPrefix: Buffer.from(prefix), credits: WINDOW });
      for (let response: SubscribeResponse | undefined; (response = await stream.next());) {
        yield response.records;
        stream.call.write({ credits: 1 });
      }
    } finally {
      stream.call.cancel();
    }
  }

  close(): Promise<void> {
    return this.link.close();
  }

  private open<Request, Response>(method: MethodDefinition<Request, Response>): Promise<Stream<Request, Response>> {
    return this.link.use(({ client, metadata }) => {
      const call = client.makeBidiStreamRequest(
        method.path,
        method.requestSerialize,
        method.responseDeserialize,
        metadata,
      );
      // Only the status tells a whole stream from one that broke off: the responses end in both cases.
      const outcome = new Promise<grpc.StatusObject>((resolve) => call.once('status', resolve));
      const responses = call.on('error', () => undefined)[Symbol.asyncIterator]() as AsyncIterator<Response, undefined>;
      const next = async (): Promise<Response | undefined> => {
        const { done, value } = await responses.next();
        if (!done) return value;
        const status = await outcome;
        if (status.code !== grpc.status.OK) throw Object.assign(new Error(status.details), status);
        return undefined;
      };
      return Promise.resolve({ call, next: () => this.link.use(next) });
    });
  }
}
