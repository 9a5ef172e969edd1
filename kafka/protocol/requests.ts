import type * as Library from '@platformatic/kafka';
import { Code } from '../faults.ts';
import { libraryModule, Reader, type Writer } from './library.ts';

export interface Reply<Body> {
  readonly body: Body;
  /** The first error code anywhere in the body, or 0. */
  readonly code: number;
  readonly throttleMs: number;
}

export interface EncodedRequest<Body> {
  /** The headers end in tagged fields. */
  readonly flexible: boolean;
  readonly payload: readonly Buffer[];
  parse(reply: Buffer): Reply<Body>;
}

export interface Request<Body> {
  readonly name: string;
  readonly key: number;
  /** Best first. The last is one that Kafka 3.0 serves. */
  readonly versions: readonly number[];
  encode(version: number): EncodedRequest<Body>;
}

type Parser<Body> = (correlationId: number, key: number, version: number, reader: Reader) => Body;

interface RequestModule {
  createRequest(...args: never[]): Writer;
  parseResponse: Parser<object>;
}

type RequestMaker<Module extends RequestModule> = (
  ...args: Parameters<Module['createRequest']>
) => Request<ReturnType<Module['parseResponse']>>;

function isResponseError(error: unknown): error is { response: object; errors: { apiCode: number }[] } {
  return error instanceof AggregateError && 'response' in error;
}

/** The library throws on any error code, but the rest of such a reply still counts. */
function parseReply(parser: Parser<object>, key: number, version: number, bytes: Buffer): Reply<object> {
  let body: object & { throttleTimeMs?: number };
  let code = 0;
  try {
    body = parser(0, key, version, Reader.from(bytes));
  } catch (error) {
    if (!isResponseError(error)) throw error;
    body = error.response;
    code = error.errors.find(({ apiCode }) => apiCode !== Code.notAttempted)?.apiCode ?? Code.notAttempted;
  }
  return { body, code, throttleMs: body.throttleTimeMs ?? 0 };
}

function define<Module extends RequestModule>(
  path: string,
  key: number,
  versions: readonly number[],
  flexible = true,
): RequestMaker<Module> {
  const name = path.slice(path.indexOf('/') + 1);
  const modules = new Map(versions.map((version) => [version, libraryModule<Module>(`apis/${path}-v${version}`)]));
  return (...args) => ({
    name,
    key,
    versions,
    encode(version) {
      const module = modules.get(version) as Module;
      return {
        flexible,
        payload: module.createRequest(...args).buffers,
        parse: (bytes) =>
          parseReply(module.parseResponse, key, version, bytes) as Reply<ReturnType<Module['parseResponse']>>,
      };
    },
  });
}

export const apiVersions = define<typeof Library.apiVersionsV2>('metadata/api-versions', 18, [2], false);
export const saslHandshake = define<typeof Library.saslHandshakeV1>('security/sasl-handshake', 17, [1], false);
export const saslAuthenticate = define<typeof Library.saslAuthenticateV2>('security/sasl-authenticate', 36, [2]);
export const metadata = define<typeof Library.metadataV12>('metadata/metadata', 3, [12, 11]);
export const findCoordinator = define<typeof Library.findCoordinatorV4>('metadata/find-coordinator', 10, [4]);
export const listOffsets = define<typeof Library.listOffsetsV6>('consumer/list-offsets', 2, [6]);
export const joinGroup = define<typeof Library.joinGroupV7>('consumer/join-group', 11, [7]);
export const syncGroup = define<typeof Library.syncGroupV5>('consumer/sync-group', 14, [5]);
export const heartbeat = define<typeof Library.heartbeatV4>('consumer/heartbeat', 12, [4]);
export const leaveGroup = define<typeof Library.leaveGroupV4>('consumer/leave-group', 13, [4]);
export const offsetCommit = define<typeof Library.offsetCommitV8>('consumer/offset-commit', 8, [8]);
export const offsetFetch = define<typeof Library.offsetFetchV7>('consumer/offset-fetch', 9, [7]);
export const offsetDelete = define<typeof Library.offsetDeleteV0>('admin/offset-delete', 47, [0], false);
export const initProducerId = define<typeof Library.initProducerIdV4>('producer/init-producer-id', 22, [4]);
export const addPartitions = define<typeof Library.addPartitionsToTxnV3>('producer/add-partitions-to-txn', 24, [3]);
export const addOffsets = define<typeof Library.addOffsetsToTxnV3>('producer/add-offsets-to-txn', 25, [3]);
export const endTransaction = define<typeof Library.endTxnV3>('producer/end-txn', 26, [3]);
export const deleteRecords = define<typeof Library.deleteRecordsV2>('admin/delete-records', 21, [2]);
export const describeConfigs = define<typeof Library.describeConfigsV4>('admin/describe-configs', 32, [4]);
export const alterConfigs = define<typeof Library.incrementalAlterConfigsV1>(
  'admin/incremental-alter-configs',
  44,
  [1],
);
