import { pause } from '../../system/timing.ts';
import { KafkaFault } from '../../kafka/faults.ts';
import { type FlowContext, sourceOf, type TaskPlace } from '../context.ts';
import { START_AFRESH, Stall } from '../problems.ts';
import type { OpenSource } from '../sources.ts';
import type { InputCheckpoint, InputPosition } from '../state/records.ts';
import { verifyPosition } from './verify-position.ts';

const FIRST_TASK_POLL_MS = 100;
const FIRST_TASK_PATIENCE_MS = 30_000;

type PartitionCounts = Readonly<Record<string, number>>;

export interface TopicPartition {
  readonly topic: string;
  readonly partition: number;
}

/** What a task reads, as far as this worker knows the topics. */
export function inputsOf(context: FlowContext, { stage, partition: task }: TaskPlace): TopicPartition[] {
  const source = sourceOf(context, stage);
  if (source === undefined) return [{ topic: context.names.shuffleTopic(stage), partition: task }];
  const inputs: TopicPartition[] = [];
  for (const topic of source.spec.topics) {
    const width = source.topics.find(topic)?.partitions ?? 0;
    for (let partition = task; partition < width; partition += context.plan.stages[stage]!.maxTasks)
      inputs.push({ topic, partition });
  }
  return inputs;
}

function samePartition(a: TopicPartition, b: TopicPartition): boolean {
  return a.topic === b.topic && a.partition === b.partition;
}

/** Where a task goes on reading: at its checkpoint if that is still there to read, else where the spec says to start. */
export async function resolveInputs(
  context: FlowContext,
  place: TaskPlace,
  saved: InputCheckpoint | undefined,
  signal: AbortSignal,
): Promise<InputCheckpoint> {
  const source = sourceOf(context, place.stage);
  const resolved =
    source !== undefined
      ? await sourcePositions(context, place, saved, signal)
      : (saved ?? (await firstShufflePosition(context, place)));
  return {
    ...resolved,
    inputs: await Promise.all(resolved.inputs.map((input) => verifyPosition(source ?? context, input))),
  };
}

async function sourcePositions(
  context: FlowContext,
  place: TaskPlace,
  saved: InputCheckpoint | undefined,
  signal: AbortSignal,
): Promise<InputCheckpoint> {
  const source = sourceOf(context, place.stage)!;
  const { spec, cluster, topics } = source;
  const counts = Object.fromEntries(spec.topics.map((topic) => [topic, topics.get(topic).partitions]));
  const firstPartitions =
    saved?.firstPartitions ?? (place.partition === 0 ? counts : await askFirstTask(context, place, signal));
  if (context.plan.stages[place.stage]!.hasState) checkPartitioning(counts, firstPartitions);
  const stopAt = spec.stopAt ?? '';
  if (saved !== undefined && saved.stopAt !== stopAt && saved.inputs.some((input) => input.watermark === Infinity)) {
    throw new Stall(
      'IncompatibleEdit',
      `${source.path}.stopAt changed after a partition had stopped at ${saved.stopAt}, and a watermark cannot go back. Undo the edit, or set a new stateVersion.`,
    );
  }

  const resolve = async ({ topic, partition }: TopicPartition): Promise<InputPosition> => {
    const known = saved?.inputs.find((input) => samePartition(input, { topic, partition }));
    if (known !== undefined && saved?.stopAt === stopAt) return known;
    const added = partition >= (firstPartitions[topic] ?? 0);
    const offset = known?.offset ?? (await startOffset(source, topic, partition, added));
    const end = added && known === undefined ? offset : await cluster.offset(topic, partition, 'highWatermark');
    const { id } = topics.get(topic);
    const stopOffset = stopAt === 'Latest' ? end : -1;
    return { topic, topicId: id, partition, offset, watermark: -Infinity, ...known, stopOffset };
  };
  const inputs: TopicPartition[] = [...(saved?.inputs ?? [])];
  inputs.push(...inputsOf(context, place).filter((input) => !inputs.some((known) => samePartition(known, input))));
  if (inputs.length === 0) {
    throw new KafkaFault(
      'TopicMissing',
      `No source topic has a partition ${place.partition} that this worker can see yet.`,
    );
  }
  return { inputs: await Promise.all(inputs.map(resolve)), upstream: [], firstPartitions, stopAt };
}

/** Where a task stands that has read nothing of its shuffle. */
export function shuffleStart({ names, topics }: FlowContext, { stage, partition }: TaskPlace): InputCheckpoint {
  const topic = names.shuffleTopic(stage);
  const position = { topic, topicId: topics.get(topic).id, partition, offset: 0, watermark: -Infinity, stopOffset: -1 };
  return { inputs: [position], upstream: [], firstPartitions: {}, stopAt: '' };
}

async function firstShufflePosition(context: FlowContext, place: TaskPlace): Promise<InputCheckpoint> {
  const start = shuffleStart(context, place);
  const { topic, partition } = start.inputs[0]!;
  if ((await context.cluster.offset(topic, partition, 'earliest')) > 0) {
    throw new Stall(
      'StateLost',
      `Partition ${partition} of ${topic} has been read before, but its checkpoint is gone. ${START_AFRESH}`,
    );
  }
  return start;
}

async function startOffset(
  { spec, cluster }: OpenSource,
  topic: string,
  partition: number,
  added: boolean,
): Promise<number> {
  const { startFrom } = spec;
  if (added || startFrom === 'Earliest') return cluster.offset(topic, partition, 'earliest');
  // Asked first, so that a record written between the two questions is not skipped.
  const end = await cluster.offset(topic, partition, 'highWatermark');
  if (startFrom === 'Latest') return end;
  const stable = await cluster.offset(topic, partition, 'lastStable');
  return (await cluster.offset(topic, partition, { time: Date.parse(startFrom) })) ?? stable;
}

/** Only the first task can tell a new task whether its partition was there at the flow's first start. */
async function askFirstTask(context: FlowContext, { stage }: TaskPlace, signal: AbortSignal): Promise<PartitionCounts> {
  const { peers, names } = context;
  const { spec, ownsOffsets } = sourceOf(context, stage)!;
  const postedUnder = ownsOffsets ? spec.topics : [names.stateTopic(stage)];
  for (const deadline = Date.now() + FIRST_TASK_PATIENCE_MS; Date.now() < deadline; await peers.refresh()) {
    const counts = postedUnder.map((topic) => peers.get(topic, 0)?.note?.firstPartitions).find(Boolean);
    if (counts !== undefined)
      return Object.fromEntries(spec.topics.toSorted().map((topic, at) => [topic, counts[at] ?? 0]));
    await pause(FIRST_TASK_POLL_MS, signal);
    signal.throwIfAborted();
  }
  throw new KafkaFault(
    'TopicMissing',
    'A new task waits for the task of partition 0 to start. See why that one has not.',
  );
}

function checkPartitioning(counts: PartitionCounts, first: PartitionCounts): void {
  const grown = Object.keys(counts).find((topic) => counts[topic] !== first[topic]);
  if (grown !== undefined) {
    throw new Stall(
      'PartitionsChanged',
      `The topic ${grown} went from ${first[grown]} to ${counts[grown]} partitions, so the keys of a prePartitioned step have moved. ${START_AFRESH}`,
    );
  }
  if (new Set(Object.values(counts)).size > 1) {
    const widths = Object.entries(counts).map(([topic, count]) => `${topic} has ${count}`);
    throw new Stall(
      'PartitionsChanged',
      `A prePartitioned step needs equal partition counts, but ${widths.join(' and ')}. Make them equal, or remove prePartitioned.`,
    );
  }
}
