import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TestContext } from 'vitest';
import { DEPLOYMENTS } from '../../../operator/kube/objects.ts';
import { freePort, type Supervised } from '../../sandbox/index.ts';
import type { Scene } from './scene.ts';
import { MULLION } from './world.ts';

const SYNC_MS = 150;

/** Runs the command of the Deployment's container, with its volumes in a folder and its ports on the loopback. */
export async function launchWorker(
  scene: Scene,
  { onTestFinished }: Pick<TestContext, 'onTestFinished'>,
  secrets: Readonly<Record<string, string>>,
): Promise<Supervised> {
  const { supervisor } = scene.world;
  const root = join(supervisor.dir, scene.namespace);
  const { containers, volumes } = (await scene.template()).spec;
  const [flowDir, secretsDir] = containers[0].volumeMounts.map(({ mountPath }: { mountPath: string }) =>
    join(root, mountPath),
  );
  const files = { [join(flowDir, 'manifests.yaml')]: await scene.manifests() };
  for (const { key, path } of volumes[1].projected?.sources[0].secret.items ?? [])
    files[join(secretsDir, path)] = secrets[key]!;
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
  const port = await freePort();
  const local: Record<string, string> = { '0.0.0.0': '127.0.0.1', 8080: `${port}` };
  const args = containers[0].args.map((arg: string) => (arg.startsWith('/') ? join(root, arg) : (local[arg] ?? arg)));
  const worker = supervisor.start('worker', [...MULLION, ...args, '--windows-port', '0']);
  onTestFinished(async () => void (await worker.kill()));
  await worker.ready(async () => (await fetch(`http://127.0.0.1:${port}/readyz`)).ok);
  await scene.startPods(port);
  return worker;
}

/** Keeps one real worker running as the flow's Deployment says. */
export class Kubelet {
  /** While set, the worker is neither replaced nor stopped. */
  paused = false;
  worker: Supervised | undefined;
  /** How many workers it has started. */
  starts = 0;
  private readonly scene: Scene;
  private readonly launch: () => Promise<Supervised>;
  private template: string | undefined;

  constructor(scene: Scene, context: TestContext, secrets: Readonly<Record<string, string>> = {}) {
    this.scene = scene;
    this.launch = () => launchWorker(scene, context, secrets);
    const ended = new AbortController();
    const loop = this.run(ended.signal);
    // A failure is reported when the test ends.
    loop.catch(() => undefined);
    context.onTestFinished(() => (ended.abort(), loop));
  }

  private async run(signal: AbortSignal): Promise<void> {
    for (; !signal.aborted; await sleep(SYNC_MS)) if (!this.paused) await this.sync();
  }

  private async sync(): Promise<void> {
    const { scene } = this;
    const deployment = await scene.find(DEPLOYMENTS, scene.workerName);
    const template = deployment?.spec.replicas ? JSON.stringify(deployment.spec.template) : undefined;
    if (template === this.template) {
      if (deployment && deployment.status.observedGeneration !== deployment.metadata.generation)
        await scene.setDeploymentStatus(deployment.spec.replicas);
      return;
    }
    await this.worker?.kill('SIGTERM');
    await scene.stopPods();
    this.template = template;
    this.worker = template === undefined ? undefined : await this.launch();
    if (this.worker) this.starts++;
  }
}
