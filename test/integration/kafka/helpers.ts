import { Writes } from '../../../kafka/batch-writer.ts';
import type { Cluster } from '../../../kafka/cluster.ts';
import { GroupMember, type GroupOptions } from '../../../kafka/group.ts';
import { PartitionReader } from '../../../kafka/reader.ts';
import { TransactionalProducer } from '../../../kafka/transactions.ts';
import { consume, uniqueName } from '../../sandbox/index.ts';
import { drain } from '../../support/kafka/batches.ts';

export const LIMITS = { maxWaitMs: 200, maxBytes: 1 << 20 };

export function newProducer(cluster: Cluster, id = uniqueName('task')): Promise<TransactionalProducer> {
  return TransactionalProducer.fence(cluster, id, { timeoutMs: 120_000 });
}

export function writesOf(topic: string, values: string[], partitions = [0]): Writes {
  const writes = new Writes();
  for (const partition of partitions) for (const value of values) writes.add(topic, partition, null, value);
  return writes;
}

/** The committed records of partition 0, up to its high watermark. */
export async function readAll(cluster: Cluster, topic: string, from = 0, limits = LIMITS) {
  const end = await cluster.offset(topic, 0, 'highWatermark');
  const reader = new PartitionReader(cluster, topic, 0, from);
  const records = [];
  while (reader.position < end) records.push(...drain((await reader.fetch(limits)).records()));
  reader.close();
  return records;
}

export const textsOf = (records: { value: Buffer | null }[]) => records.map(({ value }) => String(value));

/** What kcat reads of a partition, once no transaction is open in it. A commit's markers land after its reply. */
export async function settled(cluster: Cluster, bootstrap: string, topic: string, partition = 0) {
  const reader = new PartitionReader(cluster, topic, partition, 0);
  const end = await cluster.offset(topic, partition, 'highWatermark');
  while (reader.position < end) await reader.fetch(LIMITS);
  reader.close();
  return consume(bootstrap, topic, { partition });
}

/** A member whose assignments read "<its name> of <all names>". */
export function joinGroup(cluster: Cluster, groupId: string, name: string, options: Partial<GroupOptions> = {}) {
  const assignments: string[] = [];
  const faults: Error[] = [];
  const member = new GroupMember(cluster, {
    groupId,
    sessionTimeoutMs: 30_000,
    topics: [],
    subscription: () => Buffer.from(name),
    async assign(members) {
      const all = members.map(({ subscription }) => String(subscription)).sort();
      return new Map(members.map(({ id, subscription }) => [id, Buffer.from(`${subscription} of ${all}`)]));
    },
    onAssignment: (assignment) => assignments.push(String(assignment)),
    onFault: (fault) => faults.push(fault),
    ...options,
  });
  member.start();
  return { member, assignments, faults };
}
