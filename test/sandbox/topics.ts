import { randomBytes } from 'node:crypto';
import kafkajs, { type Admin, type Kafka, type KafkaConfig } from 'kafkajs';
import { stopBusyTimer } from '../../kafka/admin.ts';
import { waitFor } from './wait.ts';

stopBusyTimer();

/** A name that no other test or run uses, for topics, groups and namespaces on a shared server. */
export function uniqueName(prefix: string): string {
  return `${prefix}-${randomBytes(4).toString('hex')}`;
}

/** A quiet, patient kafkajs client. */
export function kafkajsClient(bootstrap: string, config: Partial<KafkaConfig> = {}): Kafka {
  const brokers = bootstrap.split(',');
  return new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.NOTHING, connectionTimeout: 30_000, ...config });
}

export async function withAdmin<T>(bootstrap: string, work: (admin: Admin) => Promise<T>): Promise<T> {
  const admin = kafkajsClient(bootstrap).admin();
  await admin.connect();
  try {
    return await work(admin);
  } finally {
    await admin.disconnect();
  }
}

async function hasLeaders(admin: Admin, topic: string, partitions: number): Promise<boolean> {
  return (await admin.fetchTopicOffsets(topic)).length >= partitions;
}

/** Creates a topic, waits until each partition's leader answers, and returns the name. */
export function createTopic(
  bootstrap: string,
  topic: string,
  partitions = 1,
  config: Record<string, string> = {},
): Promise<string> {
  const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }));
  return withAdmin(bootstrap, async (admin) => {
    const topics = [{ topic, numPartitions: partitions, configEntries }];
    await admin.createTopics({ topics, waitForLeaders: false, timeout: 30_000 });
    await waitFor(`leaders of ${topic}`, () => hasLeaders(admin, topic, partitions));
    return topic;
  });
}

/** Adds partitions until the topic has that many, and waits until each one's leader answers. */
export async function growTopic(bootstrap: string, topic: string, partitions: number): Promise<void> {
  await withAdmin(bootstrap, (admin) => admin.createPartitions({ topicPartitions: [{ topic, count: partitions }] }));
  // A client that knows the topic would answer from its cache.
  await waitFor(`leaders of ${topic}`, () => withAdmin(bootstrap, (admin) => hasLeaders(admin, topic, partitions)));
}

function deleteTopics(bootstrap: string, matches: (topic: string) => boolean): Promise<void> {
  return withAdmin(bootstrap, async (admin) => {
    const left = async (): Promise<string[]> => (await admin.listTopics()).filter(matches);
    await admin.deleteTopics({ topics: await left(), timeout: 30_000 });
    await waitFor('the topics to go', async () => (await left()).length === 0);
  });
}

/** Deletes a topic, and waits until it has gone. */
export function deleteTopic(bootstrap: string, name: string): Promise<void> {
  return deleteTopics(bootstrap, (topic) => topic === name);
}

/** Deletes every topic that has `name` in its own. */
export function deleteTopicsOf(bootstrap: string, name: string): Promise<void> {
  return deleteTopics(bootstrap, (topic) => topic.includes(name));
}
