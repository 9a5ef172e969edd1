import { LIMITS } from '../api/limits.ts';
import { deletingGroup, withAdmin } from './admin.ts';
import type { Cluster } from './cluster.ts';
import type { FlowNames } from './names.ts';
import { retrying } from './retry.ts';
import type { InternalTopic } from './stored-state.ts';
import { TransactionalProducer } from './transactions.ts';

const FENCE_TIMEOUT_MS = 10_000;

/** Ends the producers of every task of a state version, and settles their open transactions. */
export async function fenceStateVersion(cluster: Cluster, names: FlowNames): Promise<void> {
  const stages = Array.from({ length: LIMITS.steps + 1 }, (_, stage) => stage);
  const found = await cluster.topics(stages.map((stage) => names.stateTopic(stage)));
  for (const stage of stages) {
    const tasks = Array.from({ length: found.get(names.stateTopic(stage))?.partitions ?? 0 }, (_, task) => task);
    const ids = tasks.map((task) => names.transactionalId(stage, task));
    await Promise.all(ids.map((id) => TransactionalProducer.fence(cluster, id, { timeoutMs: FENCE_TIMEOUT_MS })));
  }
}

/**
 * Deletes a state version's group, then those of `topics` that still have the given id, and gives their names.
 * While the group has members it fails, and deletes nothing.
 */
export async function deleteStateVersion(
  cluster: Cluster,
  groupId: string,
  topics: readonly { readonly name: string; readonly id: string }[],
): Promise<string[]> {
  const found = await cluster.topics(topics.map(({ name }) => name));
  const ours = topics.filter(({ name, id }) => found.get(name)?.id === id).map(({ name }) => name);
  // kafkajs hides why it could not find a coordinator.
  await retrying(() => cluster.brokers.coordinator({ kind: 'group', name: groupId }, true, deletingGroup(groupId)));
  await withAdmin(cluster, ours[0], async (admin) => {
    await admin.deleteGroup(groupId);
    if (ours.length > 0) await admin.deleteTopics(ours);
  });
  return ours;
}

/** As `deleteStateVersion`, and in between has `dropRows` remove what a table store holds for the version. */
export async function deleteStateAndRows(
  cluster: Cluster,
  groupId: string,
  topics: readonly InternalTopic[],
  dropRows: () => Promise<void>,
): Promise<void> {
  // The group first, since that fails while any worker, of any installation, is in it.
  await deleteStateVersion(cluster, groupId, []);
  // Rows before topics: a topic's id is the only way to find them.
  await dropRows();
  await deleteStateVersion(cluster, groupId, topics);
}
