import { API_VERSION } from '../api/fields.ts';
import type { KafkaSpec } from '../api/kafka.ts';
import type { SecretReader } from '../api/secrets.ts';
import { Ledger } from '../generations/ledger.ts';
import { Cluster } from '../kafka/cluster.ts';
import type { FlowIdentity } from '../kafka/names.ts';
import type { ConnectionSpec } from '../kafka/settings.ts';
import type { Limiter } from './kube/limiter.ts';

interface ClusterAccess {
  readonly kafka: ConnectionSpec;
  readonly secrets: SecretReader;
  readonly otherServers?: readonly string[];
}

/** Each call has its own connections. Work that also waits for `otherServers` queues apart, to delay no other flow. */
export function withCluster<T>(
  servers: Limiter,
  { kafka, secrets, otherServers = [] }: ClusterAccess,
  work: (cluster: Cluster) => Promise<T>,
): Promise<T> {
  return servers.run([...kafka.bootstrapServers, ...otherServers].join(), async () => {
    const cluster = new Cluster(kafka, secrets);
    try {
      return await work(cluster);
    } finally {
      await cluster.close();
    }
  });
}

/** One cluster can have many addresses, so false proves nothing. */
export function shareABroker(a: KafkaSpec, b: KafkaSpec): boolean {
  return a.bootstrapServers.some((server) => b.bootstrapServers.includes(server));
}

/** The ledger of a state version whose flow may be gone. */
export function ledgerOf(
  cluster: Cluster,
  kafka: KafkaSpec,
  { namespace, flowId, stateVersion }: Omit<FlowIdentity, 'resourcePrefix'>,
): Ledger {
  return new Ledger(cluster, {
    apiVersion: API_VERSION,
    kind: 'AggregationFlow',
    metadata: { namespace, name: flowId },
    spec: { kafka, stateVersion },
  });
}
