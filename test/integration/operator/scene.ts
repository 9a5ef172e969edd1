import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { TestContext } from 'vitest';
import { inject } from 'vitest';
import type { Condition } from '../../../api/status.ts';
import type { WorkerReport } from '../../../api/worker-report.ts';
import type { Flow, Snapshot, Store } from '../../../operator/context.ts';
import { hasCode } from '../../../operator/kube/client.ts';
import {
  CONFIG_MAPS,
  DEPLOYMENTS,
  EVENTS,
  FLOWS,
  NAMESPACES,
  PODS,
  SECRETS,
  SNAPSHOTS,
  STORES,
} from '../../../operator/kube/objects.ts';
import type { KubeObject, Resource } from '../../../operator/kube/objects.ts';
import { createTopic, restrictedNamespace, uniqueName, waitFor, withAdmin } from '../../sandbox/index.ts';
import { report } from '../../support/reports.ts';
import type { World } from './world.ts';

// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Loose = KubeObject & Record<string, any>;
type Fields = Record<string, unknown>;

export const FLOW = 'totals';
export const WORKER = `${FLOW}-worker`;
export const STEP = {
  name: 'totals',
  key: 'event.team',
  window: { tumbling: { size: '2m' } },
  aggregates: { total: 'sum(event.score)' },
};

/** The internal topics of a flow of `STEP`, as `Scene.topics` gives them. */
export function topicsOf(version: number, ...generations: number[]): string[] {
  const stems = (generations.length > 0 ? generations : [0]).map((number) => (number === 0 ? '' : `g${number}.`));
  const names = stems.flatMap((stem) => [`${stem}shuffle-1`, `${stem}state-0`, `${stem}state-1`]);
  return [...names, 'generations'].map((name) => `v${version}.${name}`).sort();
}

/** One test's namespace and source topic. It also plays the Deployment controller, the kubelet and the workers. */
export class Scene {
  readonly namespace = uniqueName('ns');
  readonly source = `${this.namespace}-in`;
  readonly sink = `${this.namespace}-out`;
  readonly kafka = inject('kafka');
  readonly world: World;
  /** The flow that the methods mean. Its flowId is `FLOW` whatever its name. */
  flowName = FLOW;
  /** Laid over what the pretended workers report. */
  report: Partial<WorkerReport> = {};
  /** The pretended workers hold their answers back until this. */
  answerAfter: Promise<void> | undefined;
  private server: Server | undefined;

  constructor(world: World) {
    this.world = world;
  }

  static async open(world: World, { onTestFinished }: Pick<TestContext, 'onTestFinished'>): Promise<Scene> {
    const scene = new Scene(world);
    await world.client.create(NAMESPACES, restrictedNamespace(scene.namespace) as never);
    await createTopic(scene.kafka, scene.source);
    onTestFinished(() => scene.close());
    return scene;
  }

  get workerName(): string {
    return `${this.flowName}-worker`;
  }

  /** The name of an internal topic of stateVersion 0 or, with no ending, of its group. */
  internal(ending = ''): string {
    return `mullion.${this.namespace}.${FLOW}.v0${ending && `.${ending}`}`;
  }

  flowManifest(spec: Fields = {}, metadata: Fields = {}) {
    const base = {
      kafka: { bootstrapServers: [this.kafka] },
      source: { topics: [this.source] },
      steps: [STEP],
      sink: { topic: this.sink },
      shufflePartitions: 2,
    };
    return {
      apiVersion: FLOWS.apiVersion,
      kind: FLOWS.kind,
      metadata: { namespace: this.namespace, name: this.flowName, ...metadata },
      spec: { ...base, ...spec },
    };
  }

  applyFlow(spec: Fields = {}, metadata: Fields = {}): Promise<Flow> {
    return this.world.client.apply(FLOWS, this.flowManifest(spec, metadata));
  }

  applyStore(spec: Fields, name = 'state'): Promise<Store> {
    return this.world.client.apply(STORES, { metadata: { namespace: this.namespace, name }, spec });
  }

  applySnapshot(name: string, spec: Fields = {}): Promise<Snapshot> {
    const metadata = { namespace: this.namespace, name };
    return this.world.client.apply(SNAPSHOTS, { metadata, spec: { flowRef: { name: this.flowName }, ...spec } });
  }

  async applySecret(name: string, values: Record<string, string>): Promise<void> {
    const data = Object.fromEntries(
      Object.entries(values).map(([key, value]) => [key, Buffer.from(value).toString('base64')]),
    );
    await this.world.client.apply(SECRETS, { metadata: { namespace: this.namespace, name }, data });
  }

  kubectl(...args: string[]): Promise<string> {
    return this.world.api.kubectl(['-n', this.namespace, ...args]);
  }

  find<T extends KubeObject = Loose>(resource: Resource, name: string): Promise<T | undefined> {
    return this.world.client.get<T>(resource, { namespace: this.namespace, name });
  }

  async list<T extends KubeObject = Loose>(resource: Resource): Promise<T[]> {
    const pages = await Array.fromAsync(this.world.client.list<T>(resource, { namespace: this.namespace }));
    return pages.flatMap(({ items }) => items);
  }

  async delete(resource: Resource, name: string): Promise<void> {
    const object = await this.find(resource, name);
    if (object) await this.world.client.delete(resource, object.metadata);
  }

  flow = (): Promise<Flow> => this.until('the flow', () => this.find<Flow>(FLOWS, this.flowName));
  deployment = (): Promise<Loose> => this.until('the Deployment', () => this.find(DEPLOYMENTS, this.workerName));
  template = async (): Promise<Loose> => (await this.deployment()).spec.template;
  manifests = async (): Promise<string> =>
    (await this.until('the ConfigMap', () => this.find(CONFIG_MAPS, this.workerName))).data['manifests.yaml'];

  gone(resource: Resource, name: string): Promise<true> {
    return this.until(`${name} to go`, async () => !(await this.find(resource, name)));
  }

  until<T>(what: string, probe: () => T | Promise<T>) {
    const explain = (): string =>
      this.world
        .log()
        .split('\n')
        .filter((line) => line.includes(this.namespace))
        .slice(-12)
        .join('\n');
    return waitFor(what, probe, { explain, timeoutMs: 90_000 });
  }

  /** Waits for a condition with that reason, of the object's current generation. */
  reaches(
    reason: string,
    { type = 'Ready', resource = FLOWS, name = this.flowName, saying = '' } = {},
  ): Promise<Condition> {
    return this.until(`${name} to have ${type} ${reason} ${saying}`, async () => {
      const object = await this.find<Flow>(resource, name);
      const condition = object?.status?.conditions?.find((each) => each.type === type);
      return (
        condition?.reason === reason &&
        condition.observedGeneration === object?.metadata.generation &&
        condition.message.includes(saying) &&
        condition
      );
    });
  }

  storeReaches(reason: string, { type = 'Ready', name = 'state' } = {}): Promise<Condition> {
    return this.reaches(reason, { type, name, resource: STORES });
  }

  snapshotReaches(name: string, reason: string): Promise<Condition> {
    return this.reaches(reason, { name, resource: SNAPSHOTS });
  }

  movePhase(phase: string): Promise<true> {
    return this.until(`the phase ${phase}`, async () => (await this.flow()).status?.move?.phase === phase);
  }

  /** Waits until the flow runs its present spec on that generation, with no move left to finish. */
  async settles(generation: number): Promise<void> {
    await this.until(`generation ${generation}`, async () => {
      const { metadata, status } = await this.flow();
      const active = status?.states?.find(({ phase }) => phase === 'Active');
      const isCurrent = status?.observedGeneration === metadata.generation;
      return isCurrent && active && (active.generation ?? 0) === generation && !status?.move;
    });
    await this.reaches('Running');
  }

  event(reason: string): Promise<Loose> {
    return this.until(`the Event ${reason}`, async () =>
      (await this.list(EVENTS)).find((event) => event.reason === reason),
    );
  }

  warning(saying: string): Promise<string> {
    return this.until(`the warning ${saying}`, async () =>
      (await this.flow()).status?.warnings?.find((warning) => warning.includes(saying)),
    );
  }

  /** This namespace's internal topics, less their common start. */
  async topics(): Promise<string[]> {
    const start = `mullion.${this.namespace}.${FLOW}.`;
    const all = await withAdmin(this.kafka, (admin) => admin.listTopics());
    return all
      .filter((name) => name.startsWith(`${start}v`))
      .map((name) => name.slice(start.length))
      .sort();
  }

  hasTopics(...names: string[]): Promise<true> {
    return this.until(
      `exactly the topics ${names.join()}`,
      async () => (await this.topics()).join() === names.toSorted().join(),
    );
  }

  /** Applies the flow and takes it to Running. */
  async run(spec: Fields = {}): Promise<void> {
    await this.applyFlow(spec);
    await this.rollOut();
  }

  async rollOut(): Promise<void> {
    await this.reaches('WorkersStarting');
    await this.startPods();
    await this.reaches('Running');
  }

  /** Replaces the pods with ones from the Deployment's template, which answer on `port`, and marks them ready. */
  async startPods(port?: number): Promise<void> {
    const { client } = this.world;
    const { namespace } = this;
    const { spec } = await this.deployment();
    const pod = structuredClone(spec.template);
    pod.spec.containers[0].ports[0].containerPort =
      port ?? (await this.serveReports(Number(pod.metadata.labels['mullion.dev/state-version'])));
    for (const old of await this.list(PODS)) await client.delete(PODS, old.metadata);
    for (let count = 0; count < spec.replicas; count++) {
      const name = uniqueName(this.workerName);
      await client.create(PODS, { metadata: { ...pod.metadata, namespace, name }, spec: pod.spec });
      await client.apply(
        PODS,
        { metadata: { namespace, name }, status: { phase: 'Running', podIP: '127.0.0.1' } },
        'status',
      );
    }
    await this.setDeploymentStatus(spec.replicas);
  }

  /** Deletes a flow that has a finalizer, and lets its pods end. */
  async deleteFlow(): Promise<void> {
    await this.delete(FLOWS, this.flowName);
    await this.gone(DEPLOYMENTS, this.workerName);
    await this.stopPods();
  }

  async stopPods(): Promise<void> {
    for (const pod of await this.list(PODS)) await this.world.client.delete(PODS, pod.metadata);
    if (await this.find(DEPLOYMENTS, this.workerName)) await this.setDeploymentStatus(0);
  }

  async setDeploymentStatus(count: number, fields: Fields = {}): Promise<void> {
    const observedGeneration = (await this.deployment()).metadata.generation;
    const status = {
      observedGeneration,
      replicas: count,
      updatedReplicas: count,
      readyReplicas: count,
      availableReplicas: count,
      ...fields,
    };
    await this.world.client.apply(
      DEPLOYMENTS,
      { metadata: { namespace: this.namespace, name: this.workerName }, status },
      'status',
    );
  }

  /** Waits until the operator has asked the pretended workers that many more times. */
  async polls(count: number): Promise<void> {
    for (let seen = 0; seen < count; seen++) await once(this.server!, 'request');
  }

  /** Leaves the operator nothing here to look after. */
  async close(): Promise<void> {
    const { client } = this.world;
    this.server?.close();
    for (const resource of [SNAPSHOTS, FLOWS, STORES]) {
      for (const { metadata } of await this.list(resource)) {
        await client.delete(resource, metadata);
        const left = await this.find(resource, metadata.name);
        if (!left) continue;
        await client.overwrite(resource, left.metadata, { '/metadata/finalizers': [] }).catch((error) => {
          if (!hasCode(error, 404, 409)) throw error;
        });
      }
    }
  }

  private async serveReports(stateVersion: number): Promise<number> {
    this.server?.close();
    this.server = createServer(async (_request, response) => {
      await this.answerAfter;
      response.end(JSON.stringify(report({ stateVersion, ...this.report })));
    });
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return (this.server.address() as AddressInfo).port;
  }
}
