import { randomBytes } from 'node:crypto';
import kafkajs, { type Admin } from 'kafkajs';
import { stopBusyTimer } from '../../kafka/admin.ts';
import { waitFor } from './wait.ts';

stopBusyTimer();

/** A name that no other test or run uses, for topics, groups and namespaces on a shared server. */
export function uniqueName(prefix: string): string {
  return `${prefix}-${randomBytes(4).toString('hex')}`;
}

export async function withAdmin<T>(bootstrap: string, work: (admin: Admin) => Promise<T>): Promise<T> {
  const admin = new kafkajs.Kafka({
    brokers: bootstrap.split(','),
    logLevel: kafkajs.logLevel.NOTHING,
    connectionTimeout: 30_000,
  }).admin();
  await admin.connect();
  try {
    return await work(admin);
  } finally {
    await admin.disconnect();
  }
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
    await waitFor(`leaders of ${topic}`, async () => (await admin.fetchTopicOffsets(topic)).length >= partitions);
    return topic;
  });
}

/** Deletes every topic that has `name` in its own. */
export function deleteTopicsOf(bootstrap: string, name: string): Promise<void> {
  return withAdmin(bootstrap, async (admin) => {
    const own = async () => (await admin.listTopics()).filter((topic) => topic.includes(name));
    await admin.deleteTopics({ topics: await own(), timeout: 30_000 });
    await waitFor('the topics to go', async () => (await own()).length === 0);
  });
}
