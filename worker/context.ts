import type { FlowSpec } from '../api/flow.ts';
import type { Log } from '../system/log.ts';
import type { Plan, StateShape } from '../engine/plan.ts';
import type { Cluster } from '../kafka/cluster.ts';
import type { FlowNames } from '../kafka/names.ts';
import type { StateFolder } from '../stores/disk/state-folder.ts';
import type { TableStore } from '../stores/store.ts';
import type { SinkEncoder } from './formats/sink.ts';
import type { LedgerWatch } from './generations/ledger-watch.ts';
import type { Peers } from './group/peers.ts';
import type { MemoryBudget } from './memory.ts';
import { type OpenSource, widthOf } from './sources.ts';
import type { TransactionLimits } from './tasks/transaction-limits.ts';
import type { TopicWatch } from './topics.ts';

/** What all of a worker's tasks share. Durations are milliseconds. */
export interface FlowContext {
  readonly spec: FlowSpec;
  readonly plan: Plan;
  /** The plan's, with the store's place. */
  readonly shape: StateShape;
  readonly names: FlowNames;
  readonly installation: string;
  readonly deadLetterTopic: string;
  readonly commitInterval: number;
  readonly transactions: TransactionLimits;
  readonly store: StoreSettings;
  readonly sources: readonly OpenSource[];
  /** The flow's own cluster, and its topics there. */
  readonly cluster: Cluster;
  readonly topics: TopicWatch;
  readonly peers: Peers;
  readonly generations: LedgerWatch;
  readonly memory: MemoryBudget;
  readonly stateFolder: StateFolder;
  /** Whether every worker in the group reads packed slices. */
  readonly formats: { packed: boolean };
  readonly log: Log;
  /** It may need a registry, so each takeover asks until it has opened. */
  openSink(sink: number): Promise<SinkEncoder>;
  /** Logs each of a stage's warnings once, however many tasks give it. */
  warnOnce(warning: string): void;
  /** Makes missing topics and tables, where no operator does. */
  reprovision(): void;
}

export interface StoreSettings {
  /** Absent for the Kafka store. */
  readonly table: TableStore | undefined;
  readonly syncInterval: number;
  readonly keepClosed: number;
  readonly standbyReplicas: number;
}

export interface TaskPlace {
  readonly stage: number;
  readonly partition: number;
}

/** A stage with no windows keeps its checkpoints in Kafka, whatever the store. */
export function tableOf({ plan, store }: FlowContext, stage: number): TableStore | undefined {
  return plan.stages[stage]?.hasState ? store.table : undefined;
}

/** A table store shows a row for each window. */
export function mayPack({ formats, store }: FlowContext): boolean {
  return formats.packed && store.table === undefined;
}

/** Undefined for a stage that reads a shuffle. */
export function sourceOf({ plan, sources }: FlowContext, stage: number): OpenSource | undefined {
  const { source } = plan.stages[stage]!;
  return source === undefined ? undefined : sources[source];
}

/** How many tasks a stage has. While a topic of its source is missing, or its cluster silent, the state topic tells. */
export function tasksOf(context: FlowContext, stage: number): number {
  const { plan, names, topics } = context;
  const { tasks, maxTasks } = plan.stages[stage]!;
  if (tasks !== 'source') return tasks;
  const source = sourceOf(context, stage)!;
  const isSeen = source.spec.topics.every((topic) => source.topics.find(topic) !== undefined);
  return Math.min(isSeen ? widthOf(source) : (topics.find(names.stateTopic(stage))?.partitions ?? 1), maxTasks);
}
