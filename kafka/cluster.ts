import type { SecretReader } from '../api/secrets.ts';
import { accepted, Brokers, describing } from './brokers.ts';
import { Code, faultForCode, faultOfLeader, type KafkaFault } from './faults.ts';
import { deleteRecords, describeConfigs, listOffsets } from './protocol/requests.ts';
import { retrying } from './retry.ts';
import { ConnectionSettings, type ConnectionSpec } from './settings.ts';

export interface TopicInfo {
  readonly id: string;
  readonly partitions: number;
}

export type OffsetMark = 'earliest' | 'highWatermark' | 'lastStable';

export const TOPIC_RESOURCE = 2 as const;
const EARLIEST = -2;
const LATEST = -1;
const DELETE_TIMEOUT_MS = 10_000;

/** Any broker can answer these requests, and each has been tried by then: the caller should hear of it at once. */
const WHILE_REACHABLE = { when: (fault: KafkaFault) => fault.reason !== 'BrokerUnreachable' };

/** One Kafka cluster. It connects on first use. Every call has a deadline, and fails with a `KafkaFault`. */
export class Cluster {
  readonly brokers: Brokers;
  private readonly secrets: SecretReader;

  constructor(spec: ConnectionSpec, secrets: SecretReader) {
    this.brokers = new Brokers(new ConnectionSettings(spec, secrets));
    this.secrets = secrets;
  }

  /** Another cluster, whose Secrets are read in the same way. The caller closes it. */
  another(spec: ConnectionSpec): Cluster {
    return new Cluster(spec, this.secrets);
  }

  /** As a broker sees them now. A topic that does not exist is absent. */
  topics(names: readonly string[]): Promise<Map<string, TopicInfo>> {
    return retrying(async () => {
      const found = new Map<string, TopicInfo>();
      for (const [name, { code, id, leaders }] of await this.brokers.describe([...new Set(names)])) {
        if (code === 0) found.set(name, { id, partitions: leaders.length });
        else if (code !== Code.unknownTopic) throw faultForCode(code, describing(name));
      }
      return found;
    }, WHILE_REACHABLE);
  }

  /** For a time, the first offset stamped at or after it, or null if there is none. */
  offset(topic: string, partition: number, at: OffsetMark): Promise<number>;
  offset(topic: string, partition: number, at: OffsetMark | { readonly time: number }): Promise<number | null>;
  offset(topic: string, partition: number, at: OffsetMark | { readonly time: number }): Promise<number | null> {
    // Negative times have special meanings in the protocol.
    const time = typeof at === 'object' ? Math.max(0, Math.ceil(at.time)) : at === 'earliest' ? EARLIEST : LATEST;
    const activity = { ...describing(topic), action: `list the offsets of partition ${partition} of topic ${topic}` };
    return retrying(async (again) => {
      const { address, epoch } = await this.brokers.leader(topic, partition, again);
      const partitions = [{ partitionIndex: partition, currentLeaderEpoch: epoch, timestamp: BigInt(time) }];
      const request = listOffsets(-1, at === 'lastStable' ? 1 : 0, [{ name: topic, partitions }]);
      const { topics } = accepted(await this.brokers.send(address, request), activity, faultOfLeader);
      const offset = Number(topics[0]?.partitions[0]?.offset ?? -1);
      if (offset >= 0) return offset;
      if (typeof at === 'object') return null;
      throw faultForCode(Code.leaderNotAvailable, activity);
    });
  }

  /** The values in force, whether the topic overrides them or takes the broker's. */
  topicSettings(topic: string, names: readonly string[]): Promise<Map<string, string>> {
    const activity = { action: `read the settings of topic ${topic}`, needs: 'DescribeConfigs on that topic' };
    const resource = { resourceType: TOPIC_RESOURCE, resourceName: topic, configurationKeys: [...names] };
    return retrying(async () => {
      const { results } = accepted(await this.brokers.sendToAny(describeConfigs([resource], false, false)), activity);
      return new Map(results[0]?.configs.map(({ name, value }) => [name, value ?? '']));
    }, WHILE_REACHABLE);
  }

  /** The largest batch that the topic takes. */
  async maxMessageBytes(topic: string): Promise<number> {
    const settings = await this.topicSettings(topic, ['max.message.bytes', 'segment.bytes']);
    const limits = [...settings.values()].map(Number).filter((limit) => limit > 0);
    return limits.length > 0 ? Math.min(...limits) : 1_000_000;
  }

  async deleteRecords(topic: string, partition: number, before: number): Promise<void> {
    // The protocol reads -1 as "everything".
    if (before <= 0) return;
    const activity = { action: `trim partition ${partition} of topic ${topic}`, needs: 'Delete on that topic' };
    const partitions = [{ partitionIndex: partition, offset: BigInt(before) }];
    await retrying(async (again) => {
      const { address } = await this.brokers.leader(topic, partition, again);
      accepted(
        await this.brokers.send(address, deleteRecords([{ name: topic, partitions }], DELETE_TIMEOUT_MS)),
        activity,
        faultOfLeader,
      );
    });
  }

  /** Also ends its readers, producers and group members. */
  close(): Promise<void> {
    this.brokers.close();
    return Promise.resolve();
  }
}
