// What a state version holds on Kafka and in stores, over all its generations. Deletion and `mullion gc` both go by it.
import type { KafkaSpec } from '../api/kafka.ts';
import { namedAfter } from '../generations/cleanup.ts';
import { locationOf } from '../generations/judge.ts';
import type { Cluster } from '../kafka/cluster.ts';
import { FlowNames } from '../kafka/names.ts';
import { readProvenance, type InternalTopic, type Provenance, type StoredVersion } from '../kafka/stored-state.ts';
import { ledgerOf } from './kafka-access.ts';

export interface Holdings extends Provenance {
  readonly topics: readonly InternalTopic[];
  /** The `job` of any rows that it may have in `tables`. */
  readonly jobs: readonly string[];
}

/** A move deletes a generation's topics before its rows, and only the ledger knows those rows meanwhile. */
export async function readHoldings(cluster: Cluster, kafka: KafkaSpec, version: StoredVersion): Promise<Holdings> {
  const { topics } = version;
  const { installations, tables } = await readProvenance(cluster, topics);
  const { leftovers = [] } = (await ledgerOf(cluster, kafka, version).read()) ?? {};
  const leftTables = leftovers.flatMap(({ store }) => (store ? locationOf(store) : []));
  const jobs = [
    ...topics.flatMap(({ name, id, stateOfStage }) => (stateOfStage === undefined ? [] : `${name}/${id}`)),
    ...leftovers.flatMap((leftover) => namedAfter(new FlowNames(version).group, leftover.jobs)),
  ];
  return { topics, installations, tables: [...new Set([...tables, ...leftTables])].sort(), jobs: [...new Set(jobs)] };
}
