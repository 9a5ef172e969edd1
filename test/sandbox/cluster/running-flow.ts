import type { AggregationFlow } from '../../../api/flow.ts';
import type { Condition } from '../../../api/status.ts';
import { waitFor } from '../wait.ts';
import type { Cluster } from './cluster.ts';
import { OPERATOR_NAMESPACE } from './installation.ts';

export interface Pod {
  metadata: { name: string; uid: string; deletionTimestamp?: string };
  spec: { containers: { image: string }[] };
  status: { podIP?: string; containerStatuses?: { ready: boolean; restartCount: number }[] };
}

/** A flow on the cluster, handled through kubectl as its owner would. */
export class RunningFlow {
  private readonly cluster: Cluster;
  readonly namespace: string;
  readonly name: string;

  constructor(cluster: Cluster, namespace: string, name: string) {
    this.cluster = cluster;
    this.namespace = namespace;
    this.name = name;
  }

  kubectl(verb: string, ...args: string[]): Promise<string> {
    return this.cluster.kubectl([verb, `aggregationflow/${this.name}`, '-n', this.namespace, ...args]);
  }

  get(): Promise<AggregationFlow> {
    return this.cluster.get('aggregationflow', this.name, '-n', this.namespace);
  }

  async edit(spec: object): Promise<void> {
    await this.kubectl('patch', '--type=merge', '-p', JSON.stringify({ spec }));
  }

  async pods(): Promise<Pod[]> {
    const selector = `mullion.dev/flow=${this.name}`;
    return (await this.cluster.get<{ items: Pod[] }>('pods', '-n', this.namespace, '-l', selector)).items;
  }

  /** The condition, if it describes the spec as it is now. */
  async condition(type: string): Promise<Condition | undefined> {
    const { metadata, status } = await this.get();
    return status?.conditions?.find((one) => one.type === type && one.observedGeneration === metadata.generation);
  }

  /** Waits until the flow is Ready with exactly so many pods, all ready, and returns them. */
  ready(replicas: number): Promise<Pod[]> {
    return this.until(`${replicas} ready workers`, async () => {
      if ((await this.condition('Ready'))?.status !== 'True') return undefined;
      const pods = await this.pods();
      const serving = pods.filter((pod) => pod.status.containerStatuses?.[0]?.ready && !pod.metadata.deletionTimestamp);
      return pods.length === replicas && serving.length === replicas && pods;
    });
  }

  /** Sends SIGKILL to a worker, waits until its pod shows the restart, and returns the pod's name. */
  async killWorker(): Promise<string> {
    const restarts = (pod?: Pod): number | undefined => pod?.status.containerStatuses?.[0]?.restartCount;
    const [victim] = (await this.pods()) as [Pod];
    const { name } = victim.metadata;
    await this.cluster.killContainer(this.namespace, name);
    await this.until('a restart', async () => {
      const pods = await this.pods();
      return restarts(pods.find((pod) => pod.metadata.name === name)) !== restarts(victim);
    });
    return name;
  }

  /** Waits until the flow says Completed and its pods are gone. */
  async completed(): Promise<void> {
    await this.until('completion', async () => (await this.condition('Ready'))?.reason === 'Completed');
    await this.until('the end of all workers', async () => (await this.pods()).length === 0);
  }

  /** Waits, and on failure tells what one would look at first. */
  until<T>(what: string, probe: () => Promise<T>): ReturnType<typeof waitFor<T>> {
    const options = { timeoutMs: 240_000, intervalMs: 700, explain: () => this.diagnose() };
    return waitFor(`${what} of ${this.namespace}/${this.name}`, probe, options);
  }

  private async diagnose(): Promise<string> {
    const ask = (...args: string[]): Promise<string> => this.cluster.kubectl(args).catch(String);
    const logs = async (namespace: string, selector: string): Promise<string> => {
      const lines = (await ask('logs', '-n', namespace, '-l', selector, '--tail=2000', '--prefix')).trim().split('\n');
      const troubles = lines.filter((line) => !line.includes('"level":"info"'));
      return [...new Set([...troubles.slice(-8), ...lines.slice(-4)])].join('\n');
    };
    const answers = await Promise.all([
      ask('get', 'aggregationflows,windowstores,pods', '-n', this.namespace, '-o', 'wide'),
      logs(this.namespace, `mullion.dev/flow=${this.name}`),
      logs(OPERATOR_NAMESPACE, 'app.kubernetes.io/name=mullion-operator'),
    ]);
    return answers.join('\n');
  }
}
