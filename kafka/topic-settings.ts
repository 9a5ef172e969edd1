import { accepted } from './brokers.ts';
import { type Cluster, TOPIC_RESOURCE } from './cluster.ts';
import { KafkaFault } from './faults.ts';
import type { TopicSettings, WantedTopic } from './layout.ts';
import { alterConfigs } from './protocol/requests.ts';
import { retrying } from './retry.ts';

const SET = 0;
const LEAST_BATCH_BYTES = 1_000_000;

/** Sets those that differ, and leaves every other override alone, which kafkajs's call cannot. Gives their names. */
export async function mendSettings(cluster: Cluster, { name, settings }: WantedTopic): Promise<string[]> {
  const wrong = await differences(cluster, name, settings);
  if (wrong.length === 0) return [];
  const configs = wrong.map(([setting, value]) => ({ name: setting, configOperation: SET, value }) as const);
  const request = alterConfigs([{ resourceType: TOPIC_RESOURCE, resourceName: name, configs }], false);
  const activity = { action: `change the settings of topic ${name}`, needs: 'AlterConfigs on that topic' };
  await retrying(async () => accepted(await cluster.brokers.sendToAny(request), activity));
  return wrong.map(([setting]) => setting);
}

/** Fails unless exact results are safe on the topic as it is. Gives those of `asked` that it does not have. */
export async function verifySettings(
  cluster: Cluster,
  { name, required }: WantedTopic,
  asked: TopicSettings,
): Promise<string[]> {
  const wrong = (await differences(cluster, name, required)).map((pair) => pair.join('='));
  if ((await cluster.maxMessageBytes(name)) < LEAST_BATCH_BYTES)
    wrong.push(`max.message.bytes=${LEAST_BATCH_BYTES} or more`);
  if (wrong.length > 0) {
    const message = `Topic ${name} could lose or refuse the flow's data. Have an administrator set ${wrong.join(', ')}.`;
    throw new KafkaFault('TopicMisconfigured', message);
  }
  return (await differences(cluster, name, asked)).map(([setting]) => setting);
}

export async function isCompacted(cluster: Cluster, topic: string): Promise<boolean> {
  const settings = await cluster.topicSettings(topic, ['cleanup.policy']);
  return settings.get('cleanup.policy')?.includes('compact') ?? false;
}

async function differences(cluster: Cluster, topic: string, wanted: TopicSettings): Promise<[string, string][]> {
  if (Object.keys(wanted).length === 0) return [];
  const actual = await cluster.topicSettings(topic, Object.keys(wanted));
  return Object.entries(wanted).filter(([setting, value]) => !sameValue(actual.get(setting), value));
}

/** A broker prints a value its own way: `0.50` comes back as `0.5`. */
function sameValue(actual: string | undefined, wanted: string): boolean {
  if (actual === undefined) return false;
  const plain = (value: string): string => value.replaceAll(' ', '').toLowerCase();
  return plain(actual) === plain(wanted) || (wanted.trim() !== '' && Number(actual) === Number(wanted));
}
