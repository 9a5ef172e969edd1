import { sourcesOf } from '../../api/endpoints.ts';
import { flowIdOf } from '../../api/metadata.ts';
import type { SecretReader } from '../../api/secrets.ts';
import type { SeenSink, StateRecord } from '../../api/status.ts';
import { planStages } from '../../engine/plan/stages.ts';
import { Ledger } from '../../generations/ledger.ts';
import { Cluster } from '../../kafka/cluster.ts';
import { KafkaFault } from '../../kafka/faults.ts';
import { flowLayout, namesOf } from '../../kafka/layout.ts';
import { provision } from '../../kafka/provision.ts';
import { deleteStateAndRows, fenceStateVersion } from '../../kafka/retire.ts';
import { findStoredVersions, readProvenance, type Provenance, type StoredVersion } from '../../kafka/stored-state.ts';
import type { Context, Flow, ResolvedFlow } from '../context.ts';
import { withCluster } from '../kafka-access.ts';
import { keyOf } from '../kube/objects.ts';
import { readHoldings, type Holdings } from '../stored-version.ts';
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
  }

  /** `withSources` is for work that also reaches the sources' own clusters. */
  withLedger<T>(work: (ledger: Ledger) => Promise<T>, { withSources = false } = {}): Promise<T> {
    const sources = withSources ? sourcesOf(this.flow.spec) : [];
    const otherServers = sources.flatMap(({ kafka }) => kafka?.bootstrapServers ?? []);
    return this.use((cluster) => work(new Ledger(cluster, this.flow)), otherServers);
  }

  async provision(cluster: Cluster, generation: number, known: Topics): Promise<ProvisionedTopics> {
    const stages = planStages(this.flow.spec);
    const layout = flowLayout(this.flow, stages, this.store?.spec, generation);
    const knownIds = new Map(known.map(({ name, id }) => [name, id]));
    const { topics, changes, warnings } = await provision(cluster, layout, knownIds);
    for (const change of changes)
      this.context.log.info(change, { kind: this.flow.kind, object: keyOf(this.flow.metadata) });
    const internal = topics.filter(({ role }) => role === 'state' || role === 'shuffle');
    const stageOf = (name: string): number | undefined =>
      stages.find(({ index }) => layout.names.stateTopic(index) === name)?.index;
    return {
      sinks: topics.filter(({ role }) => role === 'sink').map(({ name, id }) => ({ name, id })),
      topics: internal.map(({ name, id }) => ({ name, id, stateOfStage: stageOf(name) })),
      madeAll: internal.every(({ created }) => created),
      warnings,
    };
  }

  /** An edit that moves the state may change the address or the login too, and must still lead to that state. */
  async checkStateIsThere(known: Topics): Promise<void> {
    const cluster = new Cluster(this.flow.spec.kafka, this.secrets);
    const found = await cluster.topics(known.map(({ name }) => name)).finally(() => cluster.close());
    const lost = known.find(({ name, id, stateOfStage }) => stateOfStage !== undefined && found.get(name)?.id !== id);
    if (!lost) return;
    const fix =
      'State moves within one cluster only. Check kafka.bootstrapServers, or raise stateVersion to start from empty state.';
    throw new KafkaFault('StateLost', `The state topic ${lost.name} is not on the cluster that the edit names. ${fix}`);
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

  /** The recorded topics by their recorded ids, and all that moves have made beside them. */
  async holdings(recorded: Topics): Promise<Holdings> {
    const { metadata, spec } = this.flow;
    const { stateVersion, kafka } = spec;
    const stored = (await this.storedVersions()).find((version) => version.stateVersion === stateVersion);
    const others = stored?.topics.filter(({ name }) => !recorded.some((topic) => topic.name === name)) ?? [];
    const identity = { ...kafka, namespace: metadata.namespace, flowId: flowIdOf(this.flow), stateVersion };
    return this.use((cluster) => readHoldings(cluster, kafka, { ...identity, topics: [...recorded, ...others] }));
  }

  fence(generation = 0): Promise<void> {
    return this.use((cluster) =>
      fenceStateVersion(cluster, namesOf(this.flow, this.flow.spec.stateVersion, generation)),
    );
  }

  delete({ topics }: Holdings, dropRows: () => Promise<void>): Promise<void> {
    return this.use((cluster) => deleteStateAndRows(cluster, namesOf(this.flow).group, topics, dropRows));
  }

  private use<T>(work: (cluster: Cluster) => Promise<T>, otherServers: readonly string[] = []): Promise<T> {
    const access = { kafka: this.flow.spec.kafka, secrets: this.secrets, otherServers };
    return withCluster(this.context.servers, access, work);
  }
}
