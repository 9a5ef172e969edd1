import { sinksOf } from '../api/endpoints.ts';
import { sinkPath } from '../api/paths.ts';
import { type Admin, withAdmin } from './admin.ts';
import { describing } from './brokers.ts';
import type { Cluster, TopicInfo } from './cluster.ts';
import { Code, faultForCode, KafkaFault } from './faults.ts';
import { type FlowLayout, isInternal, type TopicRole, type WantedTopic } from './layout.ts';
import { retrying } from './retry.ts';
import { findSources } from './source-topics.ts';
import { checkRefused, createAsAllowed, isCompacted, mendSettings, verifySettings } from './topic-settings.ts';

export interface ProvisionedTopic extends TopicInfo {
  readonly name: string;
  readonly role: TopicRole;
  /** By this call. */
  readonly created: boolean;
}

export interface Provisioned {
  /** The source topics of the flow's own cluster. */
  readonly sources: ReadonlyMap<string, TopicInfo>;
  readonly topics: readonly ProvisionedTopic[];
  /** A sentence for each thing that this call changed. */
  readonly changes: readonly string[];
  readonly warnings: readonly string[];
}

/** A topic with its number of partitions worked out. */
type SizedTopic = WantedTopic & { readonly width: number | undefined };

/**
 * Makes the cluster fit the layout, or with `Verify` checks that it does. When it fits, nothing is written.
 * Several processes may run it at once. `knownIds` has, by name, the ids that earlier calls gave.
 */
export async function provision(
  cluster: Cluster,
  layout: FlowLayout,
  knownIds: ReadonlyMap<string, string> = new Map(),
): Promise<Provisioned> {
  const { kafka } = layout.flow.spec;
  await cluster.brokers.checkAdvertised();
  const { sources, widths, warnings } = await findSources(cluster, layout);
  const wanted = layout.topics.map((each) => ({
    ...each,
    width:
      each.partitions === 'source' ? Math.min(widths[each.source!]!, each.maxPartitions ?? Infinity) : each.partitions,
  }));
  const existing = await findExisting(cluster, wanted, knownIds);
  for (const topic of wanted) checkWidth(topic, existing.get(topic.name));

  const created = new Set<string>();
  const refusals = new Map<WantedTopic, readonly string[]>();
  const changes: string[] = [];
  if (kafka.topics.provisioning === 'Verify') {
    warnings.push(...(await verify(cluster, wanted, existing, Object.keys(kafka.topics.config ?? {}))));
  } else {
    await withAdmin(cluster, [...sources.keys(), ...existing.keys()][0], async (admin) => {
      for (const topic of wanted) {
        const found = existing.get(topic.name);
        if (found) {
          const mended = await mend(cluster, admin, topic, found);
          changes.push(...mended.changes);
          refusals.set(topic, mended.refused);
        } else {
          const made = await createAsAllowed(admin, topic, topic.width);
          if (made.created) created.add(topic.name);
          refusals.set(topic, made.refused);
        }
      }
    });
    changes.push(...[...created].map((name) => `Created topic ${name}.`));
  }

  const topics = await retrying(async () => {
    const found = await cluster.topics(wanted.map(({ name }) => name));
    return wanted.map((topic) => ({ ...ready(topic, found.get(topic.name)), created: created.has(topic.name) }));
  });
  warnings.push(...(await refusalWarnings(cluster, refusals)), ...(await outputWarnings(cluster, layout)));
  return { sources, topics, changes, warnings };
}

/** Makes one topic of a fixed width if it is missing. With `Verify` it gives false for one that is. */
export async function provisionTopic(cluster: Cluster, topic: WantedTopic, mayCreate: boolean): Promise<boolean> {
  const width = topic.partitions as number;
  const find = async (): Promise<TopicInfo | undefined> => (await cluster.topics([topic.name])).get(topic.name);
  if ((await find()) === undefined) {
    if (!mayCreate) return false;
    await withAdmin(cluster, undefined, (admin) => createAsAllowed(admin, topic, width));
  }
  const found = await retrying(async () => (await find()) ?? ready({ ...topic, width }, undefined));
  if (found.partitions < width) {
    const fix = `It needs ${width}. Delete it, or have an administrator grow it.`;
    throw new KafkaFault('TopicMisconfigured', `Topic ${topic.name} has ${found.partitions} partitions. ${fix}`);
  }
  if (!mayCreate) await verifySettings(cluster, topic, {});
  return true;
}

/** One broker's word that a state topic is gone may be stale, so it is asked for a while. */
function findExisting(
  cluster: Cluster,
  wanted: readonly WantedTopic[],
  knownIds: ReadonlyMap<string, string>,
): Promise<Map<string, TopicInfo>> {
  const attempt = async (): Promise<Map<string, TopicInfo>> => {
    const found = await cluster.topics(wanted.map(({ name }) => name));
    const lost = wanted.find(
      ({ name, role }) => role === 'state' && knownIds.has(name) && knownIds.get(name) !== found.get(name)?.id,
    );
    if (!lost) return found;
    const fate = found.has(lost.name) ? 'was deleted and created again' : 'is gone';
    const fix =
      'Check that kafka.bootstrapServers names the same cluster as before, or raise stateVersion to start from empty state.';
    throw new KafkaFault('StateLost', `The state topic ${lost.name} ${fate}, and the flow's state with it. ${fix}`, {
      transient: true,
    });
  };
  return retrying(attempt, { forMs: 2000 });
}

/** A key's task depends on the width of the shuffle, so that can never change. */
function checkWidth({ name, partitions }: WantedTopic, found: TopicInfo | undefined): void {
  if (!found || typeof partitions !== 'number' || found.partitions === partitions) return;
  throw new KafkaFault(
    'TopicMisconfigured',
    `Topic ${name} has ${found.partitions} partitions, but shufflePartitions is ${partitions}. ` +
      'Make them agree, or raise stateVersion to start from empty state.',
  );
}

async function mend(
  cluster: Cluster,
  admin: Admin,
  topic: SizedTopic,
  found: TopicInfo,
): Promise<{ changes: string[]; refused: string[] }> {
  if (!isInternal(topic)) return { changes: [], refused: [] };
  const changes: string[] = [];
  const { set, refused } = await mendSettings(cluster, topic);
  if (set.length > 0) changes.push(`Set ${set.join(', ')} on topic ${topic.name}.`);
  if (topic.width !== undefined && found.partitions < topic.width) {
    await admin.growTopic(topic.name, topic.width);
    changes.push(`Grew topic ${topic.name} to ${topic.width} partitions.`);
  }
  return { changes, refused };
}

async function refusalWarnings(
  cluster: Cluster,
  refusals: ReadonlyMap<WantedTopic, readonly string[]>,
): Promise<string[]> {
  const differing = new Set<string>();
  for (const [topic, refused] of refusals)
    for (const setting of await checkRefused(cluster, topic, refused)) differing.add(setting);
  if (differing.size === 0) return [];
  return [
    `The cluster does not let Mullion set ${[...differing].sort().join(', ')}, so the flow's topics keep the cluster's values.`,
  ];
}

async function verify(
  cluster: Cluster,
  wanted: readonly SizedTopic[],
  existing: ReadonlyMap<string, TopicInfo>,
  configured: readonly string[],
): Promise<string[]> {
  const missing = wanted.filter(({ name }) => !existing.has(name)).map(({ name }) => name);
  if (missing.length > 0) {
    const fix = 'Have an administrator create them as `mullion describe` prints them.';
    throw new KafkaFault(
      'TopicMissing',
      `Provisioning is Verify, and these topics are missing: ${missing.join(', ')}. ${fix}`,
    );
  }
  const warnings: string[] = [];
  for (const topic of wanted.filter(isInternal)) {
    if ((existing.get(topic.name)?.partitions ?? 0) < (topic.width ?? 0)) {
      const fix = `Have an administrator grow it to ${topic.width} partitions.`;
      throw new KafkaFault('TopicMisconfigured', `Topic ${topic.name} is narrower than the source. ${fix}`);
    }
    const asked = Object.fromEntries(Object.entries(topic.settings).filter(([name]) => configured.includes(name)));
    const differing = await verifySettings(cluster, topic, asked);
    if (differing.length > 0)
      warnings.push(`Topic ${topic.name} differs from kafka.topics.config in ${differing.join(', ')}.`);
  }
  return warnings;
}

/** Brokers hear of a new topic or partition a moment after it is made. */
function ready(topic: SizedTopic, found: TopicInfo | undefined): Omit<ProvisionedTopic, 'created'> {
  if (!found || found.partitions < (topic.width ?? 1))
    throw faultForCode(Code.leaderNotAvailable, describing(topic.name));
  checkWidth(topic, found);
  return { name: topic.name, role: topic.role, ...found };
}

async function outputWarnings(cluster: Cluster, { flow, topics }: FlowLayout): Promise<string[]> {
  const warnings: string[] = [];
  for (const { name, role } of topics.filter((topic) => !isInternal(topic))) {
    if (!(await isCompacted(cluster, name))) continue;
    if (role === 'deadLetter') {
      const fix = 'Set its cleanup.policy to delete, or name another in deadLetter.topic.';
      throw new KafkaFault(
        'TopicMisconfigured',
        `The dead-letter topic ${name} is compacted, so it would lose or refuse records. ${fix}`,
      );
    }
    const sink = sinksOf(flow.spec).findIndex(({ topic, key }) => topic === name && key === undefined);
    if (sink >= 0) {
      warnings.push(
        `The sink ${name} is compacted, so with the default key it keeps one window for each key. To keep all, put the window in ${sinkPath(flow.spec, sink)}.key.`,
      );
    }
  }
  return warnings;
}
