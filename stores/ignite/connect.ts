import { randomInt } from 'node:crypto';
import type { SecretReader } from '../../api/secrets.ts';
import type { IgniteStore } from '../../api/store.ts';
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
import { CONNECT_TIMEOUT_MS, Link } from '../link.ts';
import { readLogin, readTls } from '../security.ts';
import { StoreError } from '../store.ts';
import { IgniteClient } from './client.ts';
import { IgniteConnection, IgniteError, STATUS } from './connection.ts';
import { sqlTable } from './schema.ts';

/** Tries each endpoint in turn, from a random one, so that workers spread over the nodes. */
async function openClient(spec: IgniteStore, secrets: SecretReader): Promise<IgniteClient> {
  const options = { ...(await readLogin(spec, secrets)), tls: await readTls(spec.tls, secrets) };
  const first = randomInt(spec.endpoints.length);
  let failure: unknown;
  for (const endpoint of [...spec.endpoints.slice(first), ...spec.endpoints.slice(0, first)]) {
    try {
      const address = { ...splitAddress(endpoint), timeoutMs: CONNECT_TIMEOUT_MS };
      return new IgniteClient(await IgniteConnection.open({ ...address, ...options }), spec.table);
    } catch (error) {
      // A refusal says more than a node that is down.
      if (!(failure instanceof IgniteError)) failure = error;
    }
  }
  throw failure;
}

function explainReply(server: string, spec: IgniteStore, error: IgniteError): StoreError {
  const { status, message } = error;
  const because = (problem: string): StoreError => new StoreError('StoreFailed', problem, { cause: error });
  if (status === STATUS.badLogin || /user name or password|unauthenticated/i.test(message)) {
    return badCredentials(server, error);
  }
  if (status === STATUS.denied) return accessDenied(server, error);
  if (status === STATUS.noCache || /(table|object) \S+ not found/i.test(message)) {
    return schemaMismatch([`the table ${sqlTable(spec)} is missing`], error);
  }
  if (status === STATUS.notReady || status === STATUS.recovering)
    return unavailable(server, 'is starting or stopping', error);
  if (status === STATUS.tooManyTransactions) {
    return because(`${server} allows a worker too few transactions. Raise its maxActiveTxPerConnection.`);
  }
  if (/cluster is in read.only|read-only mode/i.test(message)) {
    const problem = `${server} is read-only. Make it writable with "control.sh --set-state ACTIVE".`;
    return new StoreError('StoreReadOnly', problem, { cause: error });
  }
  if (/cluster is (inactive|not activated)/i.test(message)) {
    return because(`${server} is not active. Activate it with "control.sh --set-state ACTIVE".`);
  }
  if (/partitions? (data )?(has been |have been |is |are )?lost|has lost partitions/i.test(message)) {
    return because(`${server} has lost partitions. Bring their nodes back, then reset the lost partitions.`);
  }
  if (/unsupported version/i.test(message)) return because(`${server} is too old. The store needs a later Ignite 2.`);
  if (/indexing is disabled|no query engine/i.test(message)) {
    return because(`${server} has no SQL engine. Enable its ignite-calcite or ignite-indexing module.`);
  }
  return failed(server, `status ${status}`, error);
}

export function connectIgnite(spec: IgniteStore, secrets: SecretReader): Link<IgniteClient> {
  const server = `Ignite at ${spec.endpoints.slice(0, 3).join(', ')}`;
  return new Link({
    server,
    secrets,
    open: (read) => openClient(spec, read),
    close: (client) => client.close(),
    explain: (error) =>
      error instanceof IgniteError
        ? explainReply(server, spec, error)
        : (transportFault(server, error) ?? unreachable(server, "does not speak Ignite 2's thin protocol", error)),
  });
}
