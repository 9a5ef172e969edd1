import { sourcesOf } from '../../api/endpoints.ts';
import { flowIdOf } from '../../api/metadata.ts';
import type { SecretReader } from '../../api/secrets.ts';
import type { SeenSink, StateRecord } from '../../api/status.ts';
import { planStages } from '../../engine/plan/stages.ts';
import { Cluster } from '../../kafka/cluster.ts';
import { flowLayout, namesOf } from '../../kafka/layout.ts';
import type { FlowNames } from '../../kafka/names.ts';
import { provision } from '../../kafka/provision.ts';
import { deleteStateAndRows, fenceStateVersion } from '../../kafka/retire.ts';
import { findStoredVersions, readProvenance, type Provenance, type StoredVersion } from '../../kafka/stored-state.ts';
import type { Context, Flow, ResolvedFlow } from '../context.ts';
import { keyOf } from '../kube/objects.ts';
import type { Accepted } from './accepted.ts';

type Topics = StateRecord['topics'];

export interface ProvisionedTopics {
  readonly topics: Topics;
  /** Whether this call made all of `topics`. */
  readonly madeAll: boolean;
  readonly sinks: readonly SeenSink[];
  readonly warnings: readonly string[];
}

/** What the operator does on Kafka for one state version of a flow. Each call has its own connections. */
export class StateTopics {
  private readonly context: Context;
  private readonly flow: ResolvedFlow;
  private readonly store: Accepted['store'];
  private readonly names: FlowNames;
  private readonly secrets: SecretReader;

  constructor(
    context: Context,
    flow: Flow,
    { spec, store }: Accepted,
    secrets = context.secrets.reader(flow.metadata.namespace),
  ) {
    this.secrets = secrets;
    this.context = context;
    this.flow = { ...flow, spec };
    this.store = store;
    this.names = namesOf(this.flow);
  }

  async provision(known: Topics): Promise<ProvisionedTopics> {
    const stages = planStages(this.flow.spec);
    const layout = flowLayout(this.flow, stages, this.store?.spec);
    const knownIds = new Map(known.map(({ name, id }) => [name, id]));
    const otherServers = sourcesOf(this.flow.spec).flatMap(({ kafka }) => kafka?.bootstrapServers ?? []);
    const { topics, changes, warnings } = await this.use(
      (cluster) => provision(cluster, layout, knownIds),
      otherServers,
    );
    for (const change of changes)
      this.context.log.info(change, { kind: this.flow.kind, object: keyOf(this.flow.metadata) });
    const internal = topics.filter(({ role }) => role === 'state' || role === 'shuffle');
    const stageOf = (name: string): number | undefined =>
      stages.find(({ index }) => this.names.stateTopic(index) === name)?.index;
    return {
      sinks: topics.filter(({ role }) => role === 'sink').map(({ name, id }) => ({ name, id })),
      topics: internal.map(({ name, id }) => ({ name, id, stateOfStage: stageOf(name) })),
      madeAll: internal.every(({ created }) => created),
      warnings,
    };
  }

  /** Every state version that the cluster holds under the flow's name. */
  async storedVersions(): Promise<StoredVersion[]> {
    const { metadata, spec } = this.flow;
    const all = await this.use((cluster) => findStoredVersions(cluster, spec.kafka.resourcePrefix));
    return all.filter(({ namespace, flowId }) => namespace === metadata.namespace && flowId === flowIdOf(this.flow));
  }

  provenance(topics: Topics): Promise<Provenance> {
    return this.use((cluster) => readProvenance(cluster, topics));
  }

  fence(): Promise<void> {
    return this.use((cluster) => fenceStateVersion(cluster, this.names));
  }

  delete(topics: Topics, dropRows: (jobs: readonly string[]) => Promise<void>): Promise<void> {
    return this.use((cluster) => deleteStateAndRows(cluster, this.names, topics, dropRows));
  }

  /** Work that also waits for `otherServers` queues apart, so that their outage delays no other flow. */
  private use<T>(work: (cluster: Cluster) => Promise<T>, otherServers: readonly string[] = []): Promise<T> {
    const { spec } = this.flow;
    return this.context.servers.run([...spec.kafka.bootstrapServers, ...otherServers].join(), async () => {
      const cluster = new Cluster(spec.kafka, this.secrets);
      try {
        return await work(cluster);
      } finally {
        await cluster.close();
      }
    });
  }
}
