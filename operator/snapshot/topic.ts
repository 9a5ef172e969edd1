import type { KafkaSpec } from '../../api/kafka.ts';
import type { SnapshotOrigin } from '../../api/status.ts';
import type { Ledger } from '../../generations/ledger.ts';
import { abandonSnapshot, deleteSnapshot, describeSnapshot, takeSnapshot } from '../../generations/snapshots.ts';
import type { SnapshotFacts, SnapshotStanding } from '../../generations/snapshots.ts';
import { snapshotTopic } from '../../kafka/names.ts';
import type { Context, Snapshot } from '../context.ts';
import { ledgerOf, withCluster } from '../kafka-access.ts';
import { kafkaOf } from './plan.ts';

/** What the operator does on Kafka for one snapshot. It needs no flow. */
export class SnapshotTopic {
  readonly name: string;
  private readonly context: Context;
  private readonly namespace: string;
  private readonly origin: SnapshotOrigin;
  private readonly kafka: KafkaSpec;

  constructor(context: Context, { metadata: { namespace, name } }: Snapshot, origin: SnapshotOrigin) {
    this.context = context;
    this.namespace = namespace;
    this.origin = origin;
    this.kafka = kafkaOf(origin);
    this.name = snapshotTopic(this.kafka.resourcePrefix, namespace, name);
  }

  /** It is not there yet, and the operator would be the one to make it. */
  isOursToMake(): Promise<boolean> {
    const creates = this.kafka.topics.provisioning === 'Create';
    return this.use(async ({ cluster }) => creates && !(await cluster.topics([this.name])).has(this.name));
  }

  describe(): Promise<SnapshotFacts | undefined> {
    return this.use(({ cluster }) => describeSnapshot(cluster, this.name));
  }

  take(): Promise<SnapshotStanding> {
    return this.use((ledger) => takeSnapshot(ledger, this.name));
  }

  /** Lets the flow go on. Gives the snapshot if it had become whole by then. */
  abandon(): Promise<SnapshotFacts | undefined> {
    return this.use(async (ledger) => {
      await abandonSnapshot(ledger, this.name);
      return describeSnapshot(ledger.cluster, this.name);
    });
  }

  delete(): Promise<void> {
    return this.use(({ cluster }) => deleteSnapshot(cluster, this.name));
  }

  private use<T>(work: (ledger: Ledger) => Promise<T>): Promise<T> {
    const { kafka, namespace, origin } = this;
    const secrets = this.context.secrets.cleanupReader(namespace);
    return withCluster(this.context.servers, { kafka, secrets }, (cluster) =>
      work(ledgerOf(cluster, kafka, { ...origin, namespace })),
    );
  }
}
