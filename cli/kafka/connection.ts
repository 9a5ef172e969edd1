import type { AggregationFlow, NamedSource } from '../../api/flow.ts';
import type { Manifests } from '../../api/manifests.ts';
import { namespaceOf } from '../../api/metadata.ts';
import { secretReader } from '../../api/secret-manifests.ts';
import type { SecretReader } from '../../api/secrets.ts';
import { Cluster } from '../../kafka/cluster.ts';
import { secretFiles } from '../../worker/secret-files.ts';
import { loadManifests, oneFlow } from '../load.ts';

export interface ConnectionFlags {
  readonly flow?: string;
  readonly secretsDir?: string;
}

export async function connect(
  files: readonly string[],
  { flow, secretsDir }: ConnectionFlags,
): Promise<FlowConnection> {
  const manifests = await loadManifests(files);
  return new FlowConnection(manifests, oneFlow(manifests, flow), secretsDir);
}

/** A flow's clusters and Secrets, for a command that is not its worker. Each cluster connects on first use. */
export class FlowConnection {
  readonly flow: AggregationFlow;
  readonly secrets: SecretReader;
  /** The one of `spec.kafka`. */
  readonly cluster: Cluster;
  private readonly others = new Map<string, Cluster>();

  constructor(manifests: Manifests, flow: AggregationFlow, secretsDir: string | undefined) {
    const namespace = namespaceOf(flow);
    this.flow = flow;
    this.secrets =
      secretsDir === undefined ? secretReader(manifests.secretsIn(namespace), namespace) : secretFiles(secretsDir);
    this.cluster = new Cluster(flow.spec.kafka, this.secrets);
  }

  clusterOf({ kafka }: NamedSource): Cluster {
    if (kafka === undefined) return this.cluster;
    const key = JSON.stringify(kafka);
    if (!this.others.has(key)) this.others.set(key, this.cluster.another(kafka));
    return this.others.get(key)!;
  }

  async close(): Promise<void> {
    await Promise.all([this.cluster, ...this.others.values()].map((cluster) => cluster.close()));
  }
}
