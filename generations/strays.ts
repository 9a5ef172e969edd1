// Topics of a state version that its ledger does not account for.
import { KafkaFault } from '../kafka/faults.ts';
import { namesOf } from '../kafka/layout.ts';
import { metadata } from '../kafka/protocol/requests.ts';
import type { Ledger } from './ledger.ts';

/** The inverse of `FlowNames`, after the group. */
const GENERATION_TOPIC = /^\.(?:g([1-9]\d*)\.)?(cut|state-\d+|shuffle-\d+)$/;

interface GenerationTopic {
  readonly name: string;
  readonly generation: number;
  readonly isCut: boolean;
}

async function generationTopics({ cluster, flow }: Ledger): Promise<GenerationTopic[]> {
  const { group } = namesOf(flow);
  const { body } = await cluster.brokers.sendToAny(metadata(null, false, false));
  return body.topics.flatMap(({ name }) => {
    const match = name?.startsWith(group) ? GENERATION_TOPIC.exec(name.slice(group.length)) : null;
    return match ? [{ name: name!, generation: Number(match[1] ?? 0), isCut: match[2] === 'cut' }] : [];
  });
}

/** A slow process may make a move's topics after a quick one has finished that move and cleaned up. */
export async function findStrays(ledger: Ledger): Promise<string[]> {
  if (!ledger.record?.lastGeneration) return [];
  // Listed first: a topic is recorded before it is made, so the record that is read next knows of each.
  const topics = await generationTopics(ledger);
  const { current, cut, copyFrom, leftovers, lastGeneration } = (await ledger.read())!;
  const recorded = [copyFrom?.topic, ...leftovers.flatMap((leftover) => leftover.topics)];
  const isInUse = ({ generation, isCut }: GenerationTopic): boolean =>
    generation === cut?.target?.number || (generation === current.number && !isCut);
  return topics
    .filter((topic) => topic.generation <= lastGeneration && !isInUse(topic) && !recorded.includes(topic.name))
    .map(({ name }) => name);
}

/** With no record, a flow whose state has moved would start from nothing, or from state that it has left behind. */
export async function checkNeverMoved(ledger: Ledger): Promise<void> {
  const moved = (await generationTopics(ledger)).find(({ generation }) => generation > 0);
  if (moved === undefined || (await ledger.read()) !== undefined) return;
  throw new KafkaFault(
    'StateLost',
    `The topic ${moved.name} shows that the flow's state has moved, but its record in ${ledger.topic} is gone. ` +
      'Set a new stateVersion to start again from startFrom, or from a snapshot.',
  );
}
