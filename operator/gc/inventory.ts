import type { FlowSpec } from '../../api/flow.ts';
import { connectionsOf, resolveFlow, resolveKafka } from '../../api/resolve-kafka.ts';
import type { StoreSpec } from '../../api/store.ts';
import type { Connection, Flow, ResolvedFlow, Snapshot, Store } from '../context.ts';
import { canonicalJson } from '../digest.ts';
import type { ClusterFlags } from '../inspect/inspector.ts';
import { findInstallation } from '../installation.ts';
import { hasCode, KubeClient } from '../kube/client.ts';
import { defaultNamespace, loadKubeConfig } from '../kube/config.ts';
import { CONNECTIONS, FLOWS, keyOf, SNAPSHOTS, STORES } from '../kube/objects.ts';
import { uncachedSecretReader } from '../secrets.ts';
import type { Access } from './collector.ts';

/** What `mullion gc` asks of Kubernetes, with the rights of whoever runs it. */
export class Inventory {
  private readonly client: KubeClient;
  private readonly namespace: string | undefined;
  private readonly ownNamespace: string;

  constructor({ kubeconfig, context, namespace }: ClusterFlags) {
    const config = loadKubeConfig(kubeconfig, context);
    this.client = new KubeClient(config);
    this.namespace = namespace;
    this.ownNamespace = namespace ?? defaultNamespace(config);
  }

  /** Of every namespace if that is allowed: with another resourcePrefix, a flow's topics can look like a neighbour's. */
  async flows(): Promise<ResolvedFlow[]> {
    try {
      return await this.resolvedFlows(undefined);
    } catch (error) {
      if (this.namespace === undefined || !hasCode(error, 403)) throw error;
      return this.resolvedFlows(this.namespace);
    }
  }

  snapshots(): Promise<Snapshot[]> {
    return this.client.listAll<Snapshot>(SNAPSHOTS, { namespace: this.namespace });
  }

  async stores(namespace: string): Promise<Access<StoreSpec>[]> {
    const stores = await this.client.listAll<Store>(STORES, { namespace });
    return stores.map(({ spec }) => ({ spec, secrets: uncachedSecretReader(this.client, namespace) }));
  }

  /** Each way in which a flow in scope reaches Kafka or, with no flow left, each KafkaConnection. */
  async kafkaClusters(): Promise<Access<FlowSpec['kafka']>[]> {
    const flows = (await this.resolvedFlows(this.namespace)).filter(
      ({ spec }) => spec.kafka.bootstrapServers.length > 0,
    );
    const ways =
      flows.length > 0
        ? flows.map(({ metadata, spec }) => ({ metadata, kafka: spec.kafka }))
        : (await this.connections(this.namespace)).map(({ metadata, spec }) => ({
            metadata,
            kafka: resolveKafka(spec),
          }));
    const distinct = new Map(
      ways.map(({ metadata: { namespace }, kafka }) => [
        canonicalJson([namespace, kafka]),
        { spec: kafka, secrets: uncachedSecretReader(this.client, namespace) },
      ]),
    );
    return [...distinct.values()];
  }

  /** An id that this cluster's flows contradict is refused: its own flows are elsewhere, and their claims unseen. */
  async installation(given: string | undefined): Promise<string> {
    const reported = [...new Set((await this.flowsInScope()).flatMap(({ status }) => status?.installation ?? []))];
    if (given !== undefined && reported.length > 0 && !reported.includes(given)) {
      throw new Error(
        `The flows here belong to the installation ${reported.join(', ')}, not to ${given}. Run this against the cluster of ${given}.`,
      );
    }
    if (given === undefined && reported.length > 1)
      throw new Error(
        `The flows belong to several installations: ${reported.join(', ')}. Choose one with --installation.`,
      );
    return given ?? reported[0] ?? findInstallation(this.client, this.ownNamespace);
  }

  close(): void {
    this.client.close();
  }

  private async resolvedFlows(namespace: string | undefined): Promise<ResolvedFlow[]> {
    const flows = await this.client.listAll<Flow>(FLOWS, { namespace });
    const anyNamed = flows.some(({ spec }) => connectionsOf(spec).length > 0);
    const connections = anyNamed ? await this.connections(namespace) : [];
    const specs = new Map(connections.map(({ metadata, spec }) => [keyOf(metadata), spec]));
    return flows.map((flow) => resolveFlow(flow, (name) => specs.get(keyOf({ ...flow.metadata, name }))));
  }

  private connections(namespace: string | undefined): Promise<Connection[]> {
    return this.client.listAll<Connection>(CONNECTIONS, { namespace });
  }

  private flowsInScope(): Promise<Flow[]> {
    return this.client.listAll<Flow>(FLOWS, { namespace: this.namespace });
  }
}
