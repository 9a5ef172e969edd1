import { sinksOf, sourcesOf } from '../api/endpoints.ts';
import type { AggregationFlow, FlowSpec } from '../api/flow.ts';
import { flowIdOf, namespaceOf } from '../api/metadata.ts';
import type { StoreSpec } from '../api/store.ts';
import type { StagePlan } from '../engine/plan.ts';
import { FlowNames } from './names.ts';

export type TopicRole = 'state' | 'shuffle' | 'ledger' | 'cut' | 'sink' | 'deadLetter';
export type TopicSettings = Readonly<Record<string, string>>;

export interface WantedTopic {
  readonly name: string;
  readonly role: TopicRole;
  /** `source` is as many as its source's widest topic has. Undefined is the broker's default, or whatever it has. */
  readonly partitions: number | 'source' | undefined;
  /** With `source`, the index of that source. */
  readonly source?: number;
  /** A bound on `source`. */
  readonly maxPartitions?: number;
  readonly replicationFactor: number | undefined;
  /** Everything that it is created with. */
  readonly settings: TopicSettings;
  /** Those of them that exact results depend on. */
  readonly required: TopicSettings;
  /** The names of those that are only Mullion's preference, and that a cluster may refuse. */
  readonly preferred: readonly string[];
}

/** What one generation of a flow needs of its Kafka cluster. */
export interface FlowLayout {
  readonly flow: AggregationFlow;
  readonly names: FlowNames;
  readonly topics: readonly WantedTopic[];
}

const MINUTE = 60_000;
const LARGE_BATCHES = { 'max.message.bytes': String(8 << 20) };

/** Trimming and compaction free only closed segments, so segments close early. */
const SMALL_SEGMENTS = { 'segment.bytes': String(64 << 20), 'segment.ms': String(10 * MINUTE) };

/**
 * Every closed window leaves a tombstone. A replica that is away for longer than they are kept never sees them, nor the
 * markers of transactions, and then holds a log that fails its checksum. So they must outlast a broker's outage.
 */
const TOMBSTONES = { 'delete.retention.ms': String(24 * 60 * MINUTE), 'min.compaction.lag.ms': '0' };

export const UNCLEAN_ELECTION = 'unclean.leader.election.enable';
const NO_LOST_WRITES = { [UNCLEAN_ELECTION]: 'false' };
const COMPACTED = { 'cleanup.policy': 'compact', ...NO_LOST_WRITES };
const KEPT_UNTIL_TRIMMED = {
  'cleanup.policy': 'delete',
  'retention.ms': '-1',
  'retention.bytes': '-1',
  ...NO_LOST_WRITES,
};

/** As much of a flow as names its topics and says how they are made. */
export type FlowOnKafka = Omit<AggregationFlow, 'spec'> & { spec: Pick<FlowSpec, 'kafka' | 'flowId' | 'stateVersion'> };

export function namesOf(flow: FlowOnKafka, stateVersion = flow.spec.stateVersion, generation = 0): FlowNames {
  const { resourcePrefix } = flow.spec.kafka;
  return new FlowNames(
    { resourcePrefix, namespace: namespaceOf(flow), flowId: flowIdOf(flow), stateVersion },
    generation,
  );
}

/** The topics that the flow reads on its own cluster. */
export function localSourceTopics(spec: FlowSpec): string[] {
  return [...new Set(sourcesOf(spec).flatMap(({ kafka, topics }) => (kafka === undefined ? topics : [])))];
}

export function isInternal({ role }: WantedTopic): boolean {
  return role !== 'sink' && role !== 'deadLetter';
}

function layered(
  defaults: TopicSettings,
  configured: TopicSettings = {},
  required: TopicSettings = {},
): Pick<WantedTopic, 'settings' | 'required' | 'preferred'> {
  const preferred = Object.keys(defaults).filter((name) => !Object.hasOwn(configured, name));
  return { settings: { ...defaults, ...configured, ...required }, required, preferred };
}

/** A flow's ledger, or a cut of its state. Neither belongs to a generation's layout. */
export function recordTopic(
  { topics }: Pick<FlowSpec['kafka'], 'topics'>,
  name: string,
  role: 'ledger' | 'cut',
  partitions: number,
): WantedTopic {
  const { replicationFactor, config } = topics;
  return { name, role, partitions, replicationFactor, ...layered(LARGE_BATCHES, config, KEPT_UNTIL_TRIMMED) };
}

/** `store` is undefined for a flow with no `storeRef`. */
export function flowLayout(
  flow: AggregationFlow,
  stages: readonly StagePlan[],
  store: StoreSpec | undefined,
  generation = 0,
): FlowLayout {
  const names = namesOf(flow, flow.spec.stateVersion, generation);
  const { kafka, deadLetter } = flow.spec;
  const { replicationFactor, config } = kafka.topics;

  const stateTopic = ({ index, source, tasks, maxTasks, hasState }: StagePlan): WantedTopic => {
    const compacted = !hasState || store === undefined || store.kafka !== undefined;
    const required = compacted ? COMPACTED : KEPT_UNTIL_TRIMMED;
    const defaults = { ...LARGE_BATCHES, ...SMALL_SEGMENTS, ...(compacted && TOMBSTONES) };
    return {
      name: names.stateTopic(index),
      role: 'state',
      partitions: tasks,
      ...(source !== undefined && { source }),
      ...(maxTasks !== Infinity && { maxPartitions: maxTasks }),
      replicationFactor: store?.kafka?.replicationFactor ?? replicationFactor,
      ...layered(defaults, { ...config, ...store?.kafka?.topicConfig }, required),
    };
  };
  const shuffleTopic = ({ index, tasks }: StagePlan): WantedTopic => ({
    name: names.shuffleTopic(index),
    role: 'shuffle',
    partitions: tasks,
    replicationFactor,
    ...layered({ ...LARGE_BATCHES, ...SMALL_SEGMENTS }, config, KEPT_UNTIL_TRIMMED),
  });
  const output = { partitions: undefined, replicationFactor };
  const sinkTopics = new Set(sinksOf(flow.spec).map(({ topic }) => topic));

  const topics: WantedTopic[] = [
    ...stages.flatMap((stage) =>
      stage.source !== undefined ? [stateTopic(stage)] : [shuffleTopic(stage), stateTopic(stage)],
    ),
    ...Array.from(sinkTopics, (name): WantedTopic => ({ ...output, name, role: 'sink', ...layered({}, config) })),
    {
      ...output,
      name: deadLetter?.topic ?? names.defaultDeadLetterTopic,
      role: 'deadLetter',
      ...layered(LARGE_BATCHES, config),
    },
  ];
  return { flow, names, topics };
}
