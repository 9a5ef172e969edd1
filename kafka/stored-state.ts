// Finds the state that flows have left on a cluster, and whose it is, with no record of them to go by.
import protobuf from 'protobufjs';
import { packagePath } from '../api/package-root.ts';
import type { Cluster } from './cluster.ts';
import { CHECKPOINT_KEY, type FlowIdentity } from './names.ts';
import { metadata } from './protocol/requests.ts';
import { PartitionReader } from './reader.ts';

/** The inverse of `FlowNames`, after the prefix. A namespace has no dot, and a flowId may. */
const INTERNAL_TOPIC =
  /^([a-z0-9-]+)\.([a-z0-9.-]+)\.v(0|[1-9]\d{0,9})\.(?:generations|g\d+\.cut|(?:g\d+\.)?(state|shuffle)-(\d+))$/;
const SNAPSHOT_TOPIC = /^([a-z0-9-]+)\.([a-z0-9.-]+)\.snapshot$/;
const FETCH_LIMITS = { maxWaitMs: 500, maxBytes: 1 << 20 };
/** A checkpoint ends every transaction, so one is nearly always this close to the end of its log. */
const FIRST_LOOK_BACK = 8;

const checkpointType = protobuf.loadSync(packagePath('proto/mullion/v1/log.proto')).lookupType('mullion.v1.Checkpoint');

export interface InternalTopic {
  readonly name: string;
  readonly id: string;
  readonly stateOfStage?: number;
}

export interface StoredVersion extends FlowIdentity {
  readonly topics: InternalTopic[];
}

export interface StoredSnapshot {
  readonly namespace: string;
  readonly name: string;
  readonly topic: InternalTopic;
}

/** What the last checkpoints of a state version's tasks say. Both lists are empty if no task has ever run. */
export interface Provenance {
  readonly installations: readonly string[];
  /** Where the rows are, as `storeLocation` gives it. The Kafka store has none. */
  readonly tables: readonly string[];
}

interface CheckpointHeader {
  readonly installation: string;
  readonly shape: Record<string, string>;
}

/** Every state version under the prefix whose topics the Kafka user may describe, in order of name and version. */
export async function findStoredVersions(cluster: Cluster, resourcePrefix: string): Promise<StoredVersion[]> {
  const versions = new Map<string, StoredVersion>();
  for (const { name, id } of await topicsUnder(cluster, resourcePrefix)) {
    const match = INTERNAL_TOPIC.exec(name.slice(resourcePrefix.length));
    if (!match) continue;
    const [, namespace = '', flowId = '', version, role, stage] = match;
    const key = `${namespace}/${flowId}/${version}`;
    const found = versions.get(key) ?? { resourcePrefix, namespace, flowId, stateVersion: Number(version), topics: [] };
    found.topics.push({ name, id, stateOfStage: role === 'state' ? Number(stage) : undefined });
    versions.set(key, found);
  }
  return [...versions.values()];
}

/** The same for snapshots, whole or not. */
export async function findStoredSnapshots(cluster: Cluster, resourcePrefix: string): Promise<StoredSnapshot[]> {
  return (await topicsUnder(cluster, resourcePrefix)).flatMap((topic) => {
    const [, namespace, name] = SNAPSHOT_TOPIC.exec(topic.name.slice(resourcePrefix.length)) ?? [];
    return namespace && name ? { namespace, name, topic } : [];
  });
}

async function topicsUnder(cluster: Cluster, resourcePrefix: string): Promise<InternalTopic[]> {
  // The reply's error code is left aside: it is that of any topic in the cluster, such as one with no leader.
  const { body } = await cluster.brokers.sendToAny(metadata(null, false, false));
  return body.topics
    .map(({ name, topicId }) => ({ name: name ?? '', id: topicId }))
    .filter(({ name }) => name.startsWith(resourcePrefix))
    .sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
}

/** It reads the state logs, since the group's offsets, which name the installation too, expire within days. */
export async function readProvenance(cluster: Cluster, topics: readonly InternalTopic[]): Promise<Provenance> {
  const logs = topics.filter(({ stateOfStage }) => stateOfStage !== undefined);
  const found = await cluster.topics(logs.map(({ name }) => name));
  const [installations, tables] = [new Set<string>(), new Set<string>()];
  for (const { name, id } of logs) {
    const live = found.get(name);
    for (let partition = 0; live?.id === id && partition < live.partitions; partition++) {
      const bytes = await lastCheckpoint(cluster, name, partition);
      if (!bytes) continue;
      const { installation, shape } = decodeHeader(bytes);
      installations.add(installation);
      if (shape.storeRef && shape.storeRef !== 'kafka') tables.add(shape.storeRef);
    }
  }
  return { installations: [...installations].sort(), tables: [...tables].sort() };
}

/** The shape in the last checkpoint of any task of this state log, if one has run. */
export async function readShape(cluster: Cluster, topic: string): Promise<Record<string, string> | undefined> {
  const partitions = (await cluster.topics([topic])).get(topic)?.partitions ?? 0;
  for (let partition = 0; partition < partitions; partition++) {
    const bytes = await lastCheckpoint(cluster, topic, partition);
    if (bytes) return decodeHeader(bytes).shape;
  }
  return undefined;
}

/** What cannot be read is nobody's that we know, which keeps it from being deleted. */
function decodeHeader(bytes: Buffer): CheckpointHeader {
  try {
    return checkpointType.decode(bytes) as unknown as CheckpointHeader;
  } catch {
    return { installation: '(unreadable)', shape: {} };
  }
}

async function lastCheckpoint(cluster: Cluster, topic: string, partition: number): Promise<Buffer | undefined> {
  const earliest = await cluster.offset(topic, partition, 'earliest');
  let end = await cluster.offset(topic, partition, 'lastStable');
  for (let lookBack = FIRST_LOOK_BACK; end > earliest; lookBack *= 8) {
    const from = Math.max(earliest, end - lookBack);
    const reader = new PartitionReader(cluster, topic, partition, from);
    const checkpoint = await lastCheckpointBefore(reader, end).finally(() => reader.close());
    if (checkpoint) return checkpoint;
    end = from;
  }
  return undefined;
}

async function lastCheckpointBefore(reader: PartitionReader, end: number): Promise<Buffer | undefined> {
  let last: Buffer | undefined;
  while (reader.position < end) {
    const fetched = await reader.fetch(FETCH_LIMITS);
    for (const cursor = fetched.records(); cursor.next();)
      if (cursor.key()?.equals(CHECKPOINT_KEY) && cursor.valueStart >= 0)
        last = Buffer.from(cursor.buffer.subarray(cursor.valueStart, cursor.valueEnd));
    if (reader.position >= fetched.lastStableOffset) break;
  }
  return last;
}
