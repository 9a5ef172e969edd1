import { createHash } from 'node:crypto';
import type { AdapterStore } from '../../api/store.ts';
import type { StoreDescription } from '../schema.ts';
import type { TaskAddress } from '../store.ts';

/** The store uses this many, even of a topic that has gained more. A stored format: never change it. */
export const PARTITIONS = 16;

/** A load reads past every key of its partition, so dead records should not lie long. */
export const TOPIC_CONFIG = {
  'cleanup.policy': 'compact',
  'segment.bytes': String(64 << 20),
  'segment.ms': String(600_000),
  'delete.retention.ms': String(3_600_000),
};

/** A job's tasks take consecutive partitions. */
export function partitionOf({ job, task }: TaskAddress): number {
  return (createHash('sha256').update(job).digest().readUInt8() + task) % PARTITIONS;
}

export function describeAdapter({ topic }: AdapterStore): StoreDescription {
  const config = Object.entries(TOPIC_CONFIG).map(([name, value]) => ` --config ${name}=${value}`);
  const server = '--bootstrap-server "$BROKER"';
  const rights = ['Read', 'Write', 'Describe', 'DescribeConfigs'].map((right) => ` --operation ${right}`);
  return {
    ddl: [`kafka-topics.sh ${server} --create --topic ${topic} --partitions ${PARTITIONS}${config.join('')}`],
    grants: [
      `# The adapter must run with --allow-topic ${topic}`,
      `kafka-acls.sh ${server} --add --allow-principal "$ADAPTER_PRINCIPAL" --topic ${topic}${rights.join('')}`,
    ],
  };
}
