import type { SecretReader } from '../../api/secrets.ts';
import type { AdapterStore } from '../../api/store.ts';
import { inUse, schemaMismatch } from '../faults.ts';
import { SCHEMA_VERSION } from '../schema.ts';
import { StoreError, type StoreAdmin } from '../store.ts';
import { AdapterClient } from './client.ts';
import { STREAM_ADAPTER, type StreamRecord, type TopicDescription } from './protocol.ts';
import { isClosedKey, jobPrefix } from './records.ts';
import { PARTITIONS } from './schema.ts';

function* tombstonesOf(keys: Iterable<string>): Generator<StreamRecord> {
  for (const key of keys) yield { key: Buffer.from(key, 'latin1'), tombstone: true };
}

/** An open record counts unless its entry has closed since, and its tombstone is merely still to come. */
function hasOpenRow(keys: ReadonlySet<string>): boolean {
  for (const key of keys) if (!isClosedKey(key) && !keys.has(key.replace(/\d+\]$/, '"closed"]'))) return true;
  return false;
}

export class AdapterAdmin implements StoreAdmin {
  private readonly client: AdapterClient;
  private readonly topic: string;
  private readonly label: string;

  constructor(spec: AdapterStore, secrets: SecretReader) {
    this.client = new AdapterClient(spec, secrets);
    this.topic = spec.topic;
    this.label = `topic "${spec.topic}"`;
  }

  async provision(): Promise<{ created: string[]; schemaVersion: number }> {
    if (await this.describe()) return { created: [], ...(await this.verify()) };
    const request = { topic: this.topic, partitions: PARTITIONS };
    const { created } = await this.client.call(STREAM_ADAPTER.createTopic, request);
    return { created: created ? [this.label] : [], schemaVersion: SCHEMA_VERSION };
  }

  async verify(): Promise<{ schemaVersion: number }> {
    const topic = await this.describe();
    if (!topic) throw schemaMismatch([`the ${this.label} is missing`]);
    const problems = [
      ...(topic.partitions >= PARTITIONS ? [] : [`the ${this.label} needs ${PARTITIONS} partitions`]),
      ...(topic.cleanupPolicy === 'compact' ? [] : [`the ${this.label} needs cleanup.policy=compact`]),
    ];
    if (problems.length > 0) throw schemaMismatch(problems);
    return { schemaVersion: SCHEMA_VERSION };
  }

  async dropJobs(jobs: readonly string[]): Promise<void> {
    for (const partition of await this.partitions()) {
      for (const job of jobs) {
        await this.client.publish(partition, tombstonesOf(await this.liveKeys(partition, jobPrefix(job))));
      }
    }
  }

  async destroy(created: readonly string[]): Promise<void> {
    if (!created.includes(this.label)) return;
    const partitions = await this.partitions();
    for (const partition of partitions) {
      if (hasOpenRow(await this.liveKeys(partition, ''))) throw inUse(`The ${this.label}`);
    }
    if (partitions.length > 0) await this.client.call(STREAM_ADAPTER.deleteTopic, { topic: this.topic });
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private describe(): Promise<TopicDescription | undefined> {
    return this.client.call(STREAM_ADAPTER.describeTopic, { topic: this.topic }).catch((error: unknown) => {
      if (error instanceof StoreError && error.reason === 'SchemaMismatch') return undefined;
      throw error;
    });
  }

  /** None, if the topic is missing. */
  private async partitions(): Promise<number[]> {
    return Array.from({ length: (await this.describe())?.partitions ?? 0 }, (_, partition) => partition);
  }

  private async liveKeys(partition: number, prefix: string): Promise<Set<string>> {
    const keys = new Set<string>();
    for await (const records of this.client.subscribe(partition, prefix)) {
      for (const { key, tombstone } of records) {
        if (tombstone) keys.delete(key.toString('latin1'));
        else keys.add(key.toString('latin1'));
      }
    }
    return keys;
  }
}
