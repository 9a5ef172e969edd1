import type { KubeConfig } from '@kubernetes/client-node';
import { didYouMean } from '../../api/suggest.ts';
import { WINDOWS_PORT, type WindowsReport, type WorkerReport } from '../../api/worker-report.ts';
import type { Flow } from '../context.ts';
import { readPublishedReports } from '../flow/health/published-reports.ts';
import { FLOW_LABEL, mayBeRunning, type Pod, statusPortOf } from '../flow/workers/pods.ts';
import { hasCode, KubeClient } from '../kube/client.ts';
import { defaultNamespace, loadKubeConfig } from '../kube/config.ts';
import { FLOWS, type KubeObject, type ObjectName, PODS, type Resource } from '../kube/objects.ts';
import { getThroughTunnel, TunnelForbidden } from './tunnel.ts';

export interface ClusterFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
}

/** What a pod said, or why it said nothing. */
export type Answer<T> = { readonly pod: string } & (
  { readonly report: T } | { readonly error: string; readonly forbidden?: true }
);

/** Looks at one flow through the Kubernetes API, with the rights of whoever runs the command. */
export class Inspector {
  private readonly config: KubeConfig;
  private readonly client: KubeClient;
  private readonly name: ObjectName;

  constructor(name: string, { kubeconfig, context, namespace }: ClusterFlags) {
    this.config = loadKubeConfig(kubeconfig, context);
    this.client = new KubeClient(this.config);
    this.name = { name, namespace: namespace ?? defaultNamespace(this.config) };
  }

  async flow(): Promise<Flow> {
    const flow = await this.client.get<Flow>(FLOWS, this.name);
    if (flow !== undefined) return flow;
    const { name, namespace } = this.name;
    const others = (await this.list(FLOWS).catch(() => [])).map(({ metadata }) => metadata.name);
    throw new Error(`There is no AggregationFlow "${name}" in the namespace ${namespace}.${didYouMean(name, others)}`);
  }

  /** From the workers themselves or, for someone who may not reach them, from the operator's copy. */
  async reports(): Promise<{ workers: Answer<WorkerReport>[]; copiedAt?: number }> {
    const workers = await this.askWorkers<WorkerReport>(statusPortOf, '/status');
    if (!workers.some((answer) => 'forbidden' in answer)) return { workers };
    const copy = await readPublishedReports(this.client, this.name).catch((error: unknown) => {
      if (!hasCode(error, 403)) throw error;
    });
    if (!copy) return { workers };
    const copied = ({ pod }: Answer<WorkerReport>): Answer<WorkerReport> =>
      copy.workers.find((worker) => worker.pod === pod) ?? {
        pod,
        error: `The copy has no report of the pod ${pod} yet.`,
      };
    return { workers: workers.map(copied), copiedAt: copy.at };
  }

  windows(query: URLSearchParams): Promise<Answer<WindowsReport>[]> {
    return this.askWorkers(() => WINDOWS_PORT, `/windows?${query.toString()}`);
  }

  close(): void {
    this.client.close();
  }

  private async askWorkers<T>(portOf: (pod: Pod) => number | undefined, path: string): Promise<Answer<T>[]> {
    const pods = (await this.list<Pod>(PODS, `${FLOW_LABEL}=${this.name.name}`)).filter(mayBeRunning);
    const ask = async (pod: Pod): Promise<Answer<T>> => {
      const { name } = pod.metadata;
      const port = portOf(pod);
      if (pod.status?.phase !== 'Running' || port === undefined)
        return { pod: name, error: `The pod ${name} does not run yet.` };
      return getThroughTunnel(this.config, pod.metadata, port, path).then(
        (report) => ({ pod: name, report: report as T }),
        (error: Error) => ({
          pod: name,
          error: error.message,
          ...(error instanceof TunnelForbidden && { forbidden: true }),
        }),
      );
    };
    return Promise.all(pods.map(ask));
  }

  private list<T extends KubeObject>(resource: Resource, labelSelector?: string): Promise<T[]> {
    return this.client.listAll<T>(resource, { namespace: this.name.namespace, labelSelector });
  }
}
