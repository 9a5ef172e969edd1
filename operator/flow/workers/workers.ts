import type { Context, Flow } from '../../context.ts';
import { KubeError } from '../../kube/client.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { stalled, waiting, type Outcome } from '../../outcome.ts';
import type { Accepted } from '../accepted.ts';
import type { FlowUpgrade, TemplateChange } from '../upgrade/flow-upgrade.ts';
import { childName, SECRETS_ANNOTATION, SPEC_ANNOTATION, workerObjects, type WorkerObjects } from './manifests.ts';
import { FLOW_LABEL, GENERATION_LABEL, mayBeRunning, STATE_VERSION_LABEL, type Deployment, type Pod } from './pods.ts';

function isRefusal(error: unknown): error is KubeError {
  if (!(error instanceof KubeError)) return false;
  // An apply with a field that the kind lacks is answered with a 500.
  return [400, 403, 422].includes(error.code) || (error.code === 500 && error.message.includes('typed patch'));
}

/** A flow's Deployment, ConfigMap, disruption budget and pods. */
export class Workers {
  private readonly context: Context;
  private readonly flow: Flow;

  constructor(context: Context, flow: Flow) {
    this.context = context;
    this.flow = flow;
  }

  get deployment(): Deployment | undefined {
    const found = this.context.deployments.cache.get(childName(this.flow));
    return found && this.isOurs(found) ? found : undefined;
  }

  get pods(): Pod[] {
    const { namespace, name } = this.flow.metadata;
    const pods = this.context.pods
      .list(namespace)
      .filter((pod) => pod.metadata.labels?.[FLOW_LABEL] === name && mayBeRunning(pod));
    return pods.sort((a, b) => a.metadata.name.localeCompare(b.metadata.name));
  }

  runOtherThan(stateVersion: number): boolean {
    return [this.deployment, ...this.pods].some(
      (object) => object && object.metadata.labels?.[STATE_VERSION_LABEL] !== `${stateVersion}`,
    );
  }

  /** Gives the Deployment as it then is, or why it cannot be made. */
  async run(accepted: Accepted, generation: number, upgrade: FlowUpgrade): Promise<Deployment | Outcome> {
    const { deployments, configMaps, budgets, workers } = this.context;
    const name = childName(this.flow);
    const live = await Promise.all([configMaps.find(name), deployments.find(name), budgets.find(name)]);
    const taken = live.findIndex((object) => object && !this.isOurs(object));
    if (taken >= 0) {
      const kind = [configMaps, deployments, budgets][taken]?.cache.resource.kind;
      return stalled(
        'NameInUse',
        `A ${kind} named ${name.name} exists and is not this flow's. Remove it, or give the flow another name.`,
      );
    }
    const hasIdlePods = this.pods.some(
      ({ metadata }) => Number(metadata.labels?.[GENERATION_LABEL] ?? 0) !== generation,
    );
    const { configMap, deployment, budget } = workerObjects(this.flow, accepted, workers, { generation, hasIdlePods });
    try {
      await configMaps.ensure(live[0], configMap, { '/data': configMap.data });
      await budgets.ensure(live[2], budget, { '/spec': budget.spec });
      const [, running] = live;
      const { replicas } = deployment.spec;
      if (running && !upgrade.admits(this.flow, accepted, this.templateChange(running, deployment)))
        return running.spec.replicas === replicas
          ? running
          : await deployments.overwrite(running, { '/spec/replicas': replicas });
      const applied = await deployments.ensure(running, deployment, {
        '/spec/template/spec': deployment.spec.template.spec,
        '/spec/paused': false,
      });
      upgrade.applied(accepted);
      return applied;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return stalled(
        'WorkersRejected',
        `Kubernetes refused the workers. Check spec.worker and the namespace's policies. ${error.message}`,
      );
    }
  }

  /** Gives nothing once every worker has gone. */
  async stop(why: string): Promise<Outcome | undefined> {
    const { deployments, budgets } = this.context;
    const name = childName(this.flow);
    const deployment = await deployments.find(name);
    const budget = budgets.cache.get(name);
    const standing = deployment !== undefined && this.isOurs(deployment);
    if (standing) await deployments.remove(deployment);
    if (budget && this.isOurs(budget)) await budgets.remove(budget);
    return standing || this.pods.length > 0
      ? waiting('WorkersStopping', `${why} The workers are stopping.`)
      : undefined;
  }

  private templateChange(live: Deployment, wanted: WorkerObjects['deployment']): TemplateChange {
    const { deployments } = this.context;
    const { replicas, strategy } = live.spec;
    const onlyTemplate = { ...wanted, spec: { ...wanted.spec, replicas, strategy } };
    const hasNoPods = wanted.spec.replicas === 0 || replicas === 0;
    if (hasNoPods || deployments.wasApplied(live, wanted) || deployments.wasApplied(live, onlyTemplate)) return 'none';
    const [before, after] = [live.spec.template?.metadata?.annotations, wanted.spec.template.metadata.annotations];
    return [SPEC_ANNOTATION, SECRETS_ANNOTATION].some((name) => before?.[name] !== after[name]) ? 'spec' : 'other';
  }

  /** The label also marks what an earlier flow of this name left behind. */
  private isOurs({ metadata }: KubeObject): boolean {
    const { uid, name } = this.flow.metadata;
    return (
      metadata.labels?.[FLOW_LABEL] === name || (metadata.ownerReferences ?? []).some((owner) => owner.uid === uid)
    );
  }
}
