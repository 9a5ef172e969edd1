import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import cassandra, { type Client } from 'cassandra-driver';
import { parseDuration } from '../../api/duration.ts';
import type { SecretReader } from '../../api/secrets.ts';
import type { CassandraStore } from '../../api/store.ts';
import { splitAddress } from '../../system/address.ts';
import {
  accessDenied,
  badCredentials,
  failed,
  schemaMismatch,
  transportFault,
  unavailable,
  unreachable,
} from '../faults.ts';
import { Link, REQUEST_TIMEOUT_MS } from '../link.ts';
import { readLogin, readTls } from '../security.ts';
import { StoreError } from '../store.ts';

const { errors, types } = cassandra;
const { responseErrorCodes: CODES, consistencies } = types;

const CONSISTENCY = {
  LOCAL_QUORUM: consistencies.localQuorum,
  QUORUM: consistencies.quorum,
  EACH_QUORUM: consistencies.eachQuorum,
  ALL: consistencies.all,
};

/** The driver dials addresses, so a node may prove either its own address or the name of a contact point. */
function identityCheck({ contactPoints }: CassandraStore) {
  const names = contactPoints.map((point) => splitAddress(point).host);
  return (address: string, certificate: PeerCertificate): Error | undefined =>
    names.some((name) => !checkServerIdentity(name, certificate))
      ? undefined
      : checkServerIdentity(address, certificate);
}

async function openClient(spec: CassandraStore, secrets: SecretReader): Promise<Client> {
  const { protocolVersion, connectTimeout, readTimeout, consistency } = spec.driver;
  const { username, password = '' } = await readLogin(spec, secrets);
  const tls = await readTls(spec.tls, secrets);
  const client = new cassandra.Client({
    contactPoints: spec.contactPoints,
    localDataCenter: spec.localDataCenter,
    applicationName: 'mullion',
    ...(username !== undefined && { credentials: { username, password } }),
    ...(tls && { sslOptions: { checkServerIdentity: identityCheck(spec), ...tls } }),
    protocolOptions: {
      // Peers are taken to listen where the first contact point does.
      port: splitAddress(spec.contactPoints[0] ?? '').port,
      ...(protocolVersion && { maxVersion: protocolVersion }),
    },
    socketOptions: { connectTimeout: parseDuration(connectTimeout), readTimeout: parseDuration(readTimeout) },
    queryOptions: { consistency: CONSISTENCY[consistency], prepare: true, isIdempotent: true },
    isMetadataSyncEnabled: false,
    encoding: { copyBuffer: false, useUndefinedAsUnset: true },
    monitorReporting: { enabled: false },
  });
  try {
    await client.connect();
    return client;
  } catch (error) {
    await client.shutdown();
    throw error;
  }
}

function explainReply(server: string, error: cassandra.errors.ResponseError): StoreError {
  const code: cassandra.types.responseErrorCodes = error.code;
  if (code === CODES.badCredentials) return badCredentials(server, error);
  if (code === CODES.unauthorized) return accessDenied(server, error);
  if (code === CODES.unavailableException) {
    const problem = `${server} has too few replicas up for the consistency level`;
    return new StoreError('StoreUnavailable', `${problem}. Check its nodes and the keyspace's replication.`);
  }
  if ([CODES.overloaded, CODES.isBootstrapping, CODES.readTimeout, CODES.writeTimeout].includes(code)) {
    return unavailable(server, 'is overloaded or starting', error);
  }
  if (code === CODES.invalid && /does not exist|doesn't exist|unconfigured|undefined column/i.test(error.message)) {
    return schemaMismatch(['the keyspace, a table or a column is missing'], error);
  }
  if (code === CODES.configError) {
    const message = `${server} refused the keyspace. Check that cassandra.replication names its data centres.`;
    return new StoreError('StoreFailed', message, { cause: error });
  }
  return failed(server, `code 0x${code.toString(16)}`, error);
}

function explain(server: string, error: unknown): StoreError {
  if (error instanceof errors.NoHostAvailableError) {
    const [first] = Object.values((error.innerErrors ?? {}) as Record<string, unknown>);
    return first instanceof Error ? explain(server, first) : unreachable(server, 'has no node that answers', error);
  }
  // Cassandra reports roles that it cannot read with the codes of a wrong password and of a missing grant.
  if (error instanceof Error && /Unable to perform auth(entication|orization)/.test(error.message)) {
    const message = `${server} cannot read its roles. Check its nodes and the replication of system_auth.`;
    return new StoreError('StoreUnavailable', message, { cause: error });
  }
  if (error instanceof errors.AuthenticationError) return badCredentials(server, error);
  if (error instanceof errors.ResponseError) return explainReply(server, error);
  if (error instanceof errors.ArgumentError && error.message.includes('localDataCenter')) {
    const message = `${server} has no such data centre. Set cassandra.localDataCenter to one that "nodetool status" shows.`;
    return new StoreError('StoreFailed', message, { cause: error });
  }
  const inner = (error as { innerError?: unknown } | undefined)?.innerError ?? error;
  return transportFault(server, inner) ?? unreachable(server, 'dropped the connection or did not answer', error);
}

export function connectCassandra(spec: CassandraStore, secrets: SecretReader): Link<Client> {
  const server = `Cassandra at ${spec.contactPoints.slice(0, 3).join(', ')}`;
  const { connectTimeout, readTimeout } = spec.driver;
  return new Link({
    server,
    // Long enough for the driver to give up on a node and try the next.
    timeoutMs: Math.max(REQUEST_TIMEOUT_MS, 2 * (parseDuration(connectTimeout) + parseDuration(readTimeout))),
    secrets,
    open: (read) => openClient(spec, read),
    close: (client) => client.shutdown(),
    explain: (error) => explain(server, error),
  });
}

/** Every page of a query. The driver's own iteration stops at the first empty page. */
export async function* pagesOf<T>(
  link: Link<Client>,
  query: string,
  values: unknown[],
  fetchSize = 5000,
): AsyncGenerator<T[]> {
  let pageState: string | undefined;
  do {
    const page = await link.use((client) => client.execute(query, values, { fetchSize, pageState }));
    yield page.rows as T[];
    pageState = page.pageState;
  } while (pageState);
}

export async function selectAll<T>(...query: Parameters<typeof pagesOf>): Promise<T[]> {
  const rows: T[] = [];
  for await (const page of pagesOf<T>(...query)) rows.push(...page);
  return rows;
}
