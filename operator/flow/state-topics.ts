import type { StateRecord } from '../../api/status.ts';
import { planStages } from '../../engine/plan/stages.ts';
import { Cluster } from '../../kafka/cluster.ts';
import { flowLayout, namesOf } from '../../kafka/layout.ts';
import type { FlowNames } from '../../kafka/names.ts';
import { provision } from '../../kafka/provision.ts';
import { deleteStateVersion, fenceStateVersion } from '../../kafka/retire.ts';
import type { Context, Flow } from '../context.ts';
import { keyOf } from '../kube/objects.ts';
import type { Accepted } from './accepted.ts';

type Topics = StateRecord['topics'];

/** What the operator does on Kafka for one state version of a flow. Each call has its own connections. */
export class StateTopics {
  private readonly context: Context;
  private readonly flow: Flow;
  private readonly store: Accepted['store'];
  private readonly names: FlowNames;

  constructor(context: Context, flow: Flow, { spec, store }: Accepted) {
    this.context = context;
    this.flow = { ...flow, spec };
    this.store = store;
    this.names = namesOf(this.flow);
  }

  /** Gives the internal topics, and whether this call made all of them. */
  async provision(known: Topics): Promise<{ topics: Topics; madeAll: boolean; warnings: readonly string[] }> {
    const stages = planStages(this.flow.spec);
    const layout = flowLayout(this.flow, stages, this.store?.spec);
    const knownIds = new Map(known.map(({ name, id }) => [name, id]));
    const { topics, changes, warnings } = await this.use((cluster) => provision(cluster, layout, knownIds));
    for (const change of changes)
      this.context.log.info(change, { kind: this.flow.kind, object: keyOf(this.flow.metadata) });
    const internal = topics.filter(({ role }) => role === 'state' || role === 'shuffle');
    const stageOf = (name: string): number | undefined =>
      stages.find(({ index }) => this.names.stateTopic(index) === name)?.index;
    return {
      topics: internal.map(({ name, id }) => ({ name, id, stateOfStage: stageOf(name) })),
      madeAll: internal.every(({ created }) => created),
      warnings,
    };
  }

  fence(): Promise<void> {
    return this.use((cluster) => fenceStateVersion(cluster, this.names));
  }

  /** Fails while any worker, of any installation, is in the group. */
  deleteGroup(): Promise<unknown> {
    return this.deleteTopics([]);
  }

  deleteTopics(topics: Topics): Promise<unknown> {
    return this.use((cluster) => deleteStateVersion(cluster, this.names.group, topics));
  }

  /** What a table store files this version's rows under. */
  jobs(topics: Topics): string[] {
    return topics.flatMap(({ id, stateOfStage }) =>
      stateOfStage === undefined ? [] : [this.names.job(stateOfStage, id)],
    );
  }

  private use<T>(work: (cluster: Cluster) => Promise<T>): Promise<T> {
    const { metadata, spec } = this.flow;
    return this.context.servers.run(spec.kafka.bootstrapServers.join(), async () => {
      const cluster = new Cluster(spec.kafka, this.context.secrets.reader(metadata.namespace));
      try {
        return await work(cluster);
      } finally {
        await cluster.close();
      }
    });
  }
}
