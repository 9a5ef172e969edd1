import { sinksOf, sourcesOf } from '../api/endpoints.ts';
import type { AggregationFlow, FlowSpec } from '../api/flow.ts';
import type { Manifests } from '../api/manifests.ts';
import { namespaceOf, servesNamespace } from '../api/metadata.ts';
import type { StagePlan } from '../engine/plan.ts';
import { planStages } from '../engine/plan/stages.ts';
import { rowsPartition } from '../generations/cut-format.ts';
import { type Acl, operatorAcls, type SnapshotTopics, sourceClusterAcls, workerAcls } from '../kafka/acls.ts';
import { type FlowLayout, flowLayout, isInternal, recordTopic, type WantedTopic } from '../kafka/layout.ts';
import { snapshotTopic } from '../kafka/names.ts';
import { describeStore } from '../stores/open.ts';
import type { StoreDescription } from '../stores/schema.ts';
import { storeOf } from './load.ts';
import { inColumns } from './words.ts';

interface StageDescription extends Pick<StagePlan, 'index' | 'tasks' | 'maxTasks' | 'steps' | 'hasState'> {
  /** The name of the source that it reads. */
  readonly source: string | undefined;
  /** The stages that shuffle to it. */
  readonly from: readonly number[];
  /** The topics of the sinks that it writes to. */
  readonly sinks: readonly string[];
}

interface FlowDescription {
  readonly namespace: string;
  readonly name: string;
  readonly group: string;
  readonly stages: readonly StageDescription[];
  readonly topics: readonly WantedTopic[];
  readonly acls: { readonly workers: readonly Acl[]; readonly operator: readonly Acl[] };
  /** For each source that has a cluster of its own. */
  readonly sourceAcls: readonly { readonly source: string; readonly acls: readonly Acl[] }[];
}

interface NamedStoreDescription extends StoreDescription {
  readonly namespace: string;
  readonly name: string;
}

export interface Description {
  readonly flows: readonly FlowDescription[];
  readonly stores: readonly NamedStoreDescription[];
}

const PURPOSES: Partial<Record<WantedTopic['role'], string>> = {
  deadLetter: 'dead letters',
  ledger: 'ledger; under Verify, only moves, snapshots and restoreFrom need it',
  cut: 'the state at a cut',
};

export function describeManifests(manifests: Manifests, generation = 0): Description {
  return {
    flows: manifests.flows.map((flow) => describeFlow(flow, manifests, generation)),
    stores: manifests.stores.map((store) => ({
      namespace: namespaceOf(store),
      name: store.metadata.name,
      ...describeStore(store.spec),
    })),
  };
}

function describeFlow(flow: AggregationFlow, manifests: Manifests, generation: number): FlowDescription {
  const stages = planStages(flow.spec);
  const layout = flowLayout(flow, stages, storeOf(manifests, flow)?.spec, generation);
  const snapshots = snapshotTopicsOf(flow, manifests);
  return {
    namespace: namespaceOf(flow),
    name: flow.metadata.name,
    group: layout.names.group,
    stages: stages.map((stage) => describeStage(stage, flow.spec)),
    topics: [...layout.topics, ...recordTopics(layout, snapshots)],
    acls: { workers: workerAcls(layout, snapshots), operator: operatorAcls(layout, snapshots) },
    sourceAcls: sourceClusterAcls(layout),
  };
}

function snapshotTopicsOf(flow: AggregationFlow, { snapshots }: Manifests): SnapshotTopics {
  const namespace = namespaceOf(flow);
  const { kafka, restoreFrom } = flow.spec;
  const topicOf = (name: string): string => snapshotTopic(kafka.resourcePrefix, namespace, name);
  const taken = snapshots.filter(
    (each) => each.spec.flowRef.name === flow.metadata.name && servesNamespace(each, namespace),
  );
  return {
    taken: taken.map(({ metadata }) => topicOf(metadata.name)),
    restored: restoreFrom && topicOf(restoreFrom.snapshot),
  };
}

/** The ledger, the cut that fills a later generation, and the snapshots. */
function recordTopics({ flow: { spec }, names }: FlowLayout, { taken }: SnapshotTopics): WantedTopic[] {
  const cuts = [...(names.generation > 0 ? [names.cutTopic] : []), ...taken];
  return [
    recordTopic(spec.kafka, names.ledgerTopic, 'ledger', 1),
    ...cuts.map((name) => recordTopic(spec.kafka, name, 'cut', rowsPartition(spec.shufflePartitions))),
  ];
}

function describeStage(stage: StagePlan, spec: FlowSpec): StageDescription {
  const { index, tasks, maxTasks, steps, hasState } = stage;
  const source = stage.source === undefined ? undefined : sourcesOf(spec)[stage.source]!.name;
  const from = [...new Set(stage.inputs.map((link) => link.from))];
  const sinks = [...new Set(stage.sinks.map((sink) => sinksOf(spec)[sink]!.topic))];
  return { index, tasks, maxTasks, steps, hasState, source, from, sinks };
}

export function descriptionText({ flows, stores }: Description): string {
  return [...flows.flatMap(flowSections), ...stores.flatMap(storeSections)].join('\n\n');
}

function flowSections({ namespace, name, group, stages, topics, acls, sourceAcls }: FlowDescription): string[] {
  return [
    `AggregationFlow ${namespace}/${name}\nConsumer group: ${group}`,
    section('Stages', stageTable(stages)),
    section('Topics (* marks a setting that exact results depend on)', topics.flatMap(topicLines)),
    section('ACLs for the workers', aclTable(acls.workers)),
    section(
      "ACLs for provisioning, which the operator and `mullion worker` do as the flow's user",
      aclTable(acls.operator),
    ),
    ...sourceAcls.map((each) => section(`ACLs on the cluster of the source ${each.source}`, aclTable(each.acls))),
  ];
}

/** Where each stage feeds just the next, the table need not say so. */
function stageTable(stages: readonly StageDescription[]): string[] {
  const isLine =
    stages.every(({ index, from }) => index === 0 || from.join() === String(index - 1)) &&
    stages.flatMap(({ sinks }) => sinks).length === 1;
  const rows = stages.map(({ index, tasks, maxTasks, steps, hasState, source, from, sinks }) => [
    String(index),
    tasks === 'source' ? `one for each source partition${upTo(maxTasks)}` : String(tasks),
    hasState ? 'yes' : 'no',
    ...(isLine ? [] : [source ?? from.map((stage) => `stage ${stage}`).join(', '), sinks.join(', ') || '-']),
    steps.join(', ') || 'reads the source',
  ]);
  return inColumns([['STAGE', 'TASKS', 'STATE', ...(isLine ? [] : ['READS', 'SINKS']), 'STEPS'], ...rows]);
}

function upTo(most = Infinity): string {
  return most === Infinity ? '' : `, up to ${most}`;
}

function topicLines(topic: WantedTopic): string[] {
  const { name, role, partitions, maxPartitions, replicationFactor, settings, required } = topic;
  const width =
    partitions === 'source' ? `as many as the widest source topic${upTo(maxPartitions)}` : (partitions ?? 'any');
  const purpose = PURPOSES[role] ?? role;
  return [
    `${name} (${purpose}${isInternal(topic) ? '' : '; left as it is, if it exists'})`,
    `  partitions: ${width}; replicas: ${replicationFactor ?? "the broker's default"}`,
    ...Object.entries(settings).map(
      ([setting, value]) => `  ${setting}=${value}${Object.hasOwn(required, setting) ? ' *' : ''}`,
    ),
  ];
}

function aclTable(acls: readonly Acl[]): string[] {
  const rows = acls.map(({ type, pattern, name, operation, purpose }) => [type, pattern, name, operation, purpose]);
  return inColumns([['RESOURCE', 'PATTERN', 'NAME', 'OPERATION', 'TO'], ...rows]);
}

function storeSections({ namespace, name, ddl, grants }: NamedStoreDescription): string[] {
  const title = `WindowStore ${namespace}/${name}`;
  if (ddl.length === 0) return [`${title}\nIt needs nothing of its own: each flow has its own state topics.`];
  // Not indented, so that they can be pasted as they are.
  return [title, ['DDL', ...ddl].join('\n'), ...(grants.length > 0 ? [['Grants', ...grants].join('\n')] : [])];
}

function section(title: string, lines: readonly string[]): string {
  return [title, ...lines.map((line) => `  ${line}`)].join('\n');
}
