import grpc from '@grpc/grpc-js';
import { withAdmin } from '../../../kafka/admin.ts';
import { Writes } from '../../../kafka/batch-writer.ts';
import { describing } from '../../../kafka/brokers.ts';
import type { Cluster } from '../../../kafka/cluster.ts';
import { publish } from '../../../kafka/delivery.ts';
import { Code, faultForCode } from '../../../kafka/faults.ts';
import { PartitionReader, type Fetched } from '../../../kafka/reader.ts';
import { retrying } from '../../../kafka/retry.ts';
import type { PublishRequest, StreamRecord, TopicDescription } from '../protocol.ts';
import { TOPIC_CONFIG } from '../schema.ts';
import { CallError } from './access.ts';

const FETCH = { maxWaitMs: 500, maxBytes: 2 << 20 };
const RESPONSE_BYTES = 2 << 20;
const MAX_PARTITIONS = 1024;

/** At least one list, even if it is empty. */
function* responsesOf(fetched: Fetched, prefix: Buffer): Generator<StreamRecord[]> {
  let records: StreamRecord[] = [];
  let bytes = 0;
  for (const cursor = fetched.records(); cursor.next();) {
    if (cursor.refusal) throw new CallError(grpc.status.DATA_LOSS, cursor.refusal.message);
    const key = cursor.key();
    if (!key || key.length < prefix.length || prefix.compare(key, 0, prefix.length) !== 0) continue;
    const { buffer, valueStart, valueEnd } = cursor;
    records.push(valueStart < 0 ? { key, tombstone: true } : { key, value: buffer.subarray(valueStart, valueEnd) });
    bytes += key.length + valueEnd - valueStart;
    if (bytes < RESPONSE_BYTES) continue;
    yield records;
    records = [];
    bytes = 0;
  }
  yield records;
}

/** What the adapter's calls do on Kafka. */
export class Topics {
  private readonly cluster: Cluster;

  constructor(cluster: Cluster) {
    this.cluster = cluster;
  }

  async describe(topic: string): Promise<TopicDescription> {
    const partitions = await this.partitions(topic);
    const settings = await this.cluster.topicSettings(topic, ['cleanup.policy']);
    return { partitions, cleanupPolicy: settings.get('cleanup.policy') ?? '' };
  }

  async create(name: string, partitions: number): Promise<boolean> {
    if (partitions < 1 || partitions > MAX_PARTITIONS) {
      throw new CallError(grpc.status.INVALID_ARGUMENT, `A topic has from 1 to ${MAX_PARTITIONS} partitions.`);
    }
    const topic = { name, partitions, replicationFactor: undefined, settings: TOPIC_CONFIG };
    const created = await withAdmin(this.cluster, undefined, (admin) => admin.createTopic(topic));
    // Brokers hear of a new topic a moment after its maker does. This call waits for that.
    await retrying(async () => {
      if (!(await this.cluster.topics([name])).has(name)) throw faultForCode(Code.leaderNotAvailable, describing(name));
    });
    await this.cluster.offset(name, 0, 'earliest');
    return created;
  }

  async delete(topic: string): Promise<void> {
    await this.partitions(topic);
    await withAdmin(this.cluster, undefined, (admin) => admin.deleteTopics([topic]));
  }

  /** Fails at once, where a read or a write would wait for a missing partition to appear. */
  async checkPartition(topic: string, partition: number): Promise<void> {
    if (partition < (await this.partitions(topic))) return;
    throw new CallError(grpc.status.NOT_FOUND, `The topic ${topic} has no partition ${partition}.`);
  }

  async publish({ topic, partition, records }: PublishRequest): Promise<void> {
    const writes = new Writes();
    for (const { key, value = null, tombstone } of records) writes.add(topic, partition, key, tombstone ? null : value);
    await publish(this.cluster, writes);
  }

  async *read(topic: string, partition: number, prefix: Buffer, signal: AbortSignal): AsyncGenerator<StreamRecord[]> {
    const end = await this.cluster.offset(topic, partition, 'highWatermark');
    const start = await this.cluster.offset(topic, partition, 'earliest');
    const reader = new PartitionReader(this.cluster, topic, partition, start);
    try {
      while (reader.position < end) {
        signal.throwIfAborted();
        const before = reader.position;
        const fetched = await reader.fetch(FETCH);
        // A read that is stuck stays silent, so that the client's deadline ends it.
        if (reader.position > before) yield* responsesOf(fetched, prefix);
      }
    } finally {
      reader.close();
    }
  }

  private async partitions(topic: string): Promise<number> {
    const found = (await this.cluster.topics([topic])).get(topic);
    if (!found) throw new CallError(grpc.status.NOT_FOUND, `The topic ${topic} does not exist.`);
    return found.partitions;
  }
}
