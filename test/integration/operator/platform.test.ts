// What a platform team sets up once for many flows: connections, defaults, autoscaling and paced upgrades.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Connection } from '../../../operator/context.ts';
import { readPublishedReports } from '../../../operator/flow/health/published-reports.ts';
import { CONNECTIONS, DEPLOYMENTS, EVENTS, FLOWS, SECRETS } from '../../../operator/kube/objects.ts';
import { attempt, freePort } from '../../sandbox/index.ts';
import { input, task } from '../../support/reports.ts';
import { FLOW, Scene, WORKER } from './scene.ts';
import { MULLION, WORKER_IMAGE, World, type Operator } from './world.ts';

const DEFAULTS = { resources: { limits: { memory: '1Gi' } }, nodeSelector: { pool: 'streams' } };
const FLAGS = [
  ...['--worker-defaults', JSON.stringify(DEFAULTS), '--autoscaling-window', '1m'],
  ...['--upgrade-concurrency', '2', '--report-interval', '1s'],
];
const BY_REF = { kafka: { connectionRef: { name: 'main' } } };

let world: World;
let operator: Operator;

beforeAll(async () => {
  world = await World.start();
  operator = await world.startOperator({ flags: FLAGS });
});
afterAll(() => world?.stop());

async function restartOperator(...flags: string[]): Promise<void> {
  await operator.process.kill('SIGTERM');
  operator = await world.startOperator({ flags: [...FLAGS, ...flags] });
}

const connect = (scene: Scene, spec: object = {}) =>
  world.client.apply<Connection>(CONNECTIONS, {
    metadata: { namespace: scene.namespace, name: 'main' },
    spec: { bootstrapServers: [scene.kafka], ...spec },
  });
const connectionReaches = (scene: Scene, reason: string) =>
  scene.reaches(reason, { resource: CONNECTIONS, name: 'main' });
const eventsOf = async (scene: Scene, reason: string) =>
  (await scene.list(EVENTS)).filter((event) => event.reason === reason).map(({ message }) => message);

describe.concurrent('a KafkaConnection', () => {
  test('is waited for, gives a flow its settings, and rolls the flow when it is edited', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.applyFlow({ kafka: { ...BY_REF.kafka, clientId: 'own' } });
    expect((await scene.reaches('ConnectionNotFound')).message).toContain('spec.kafka.connectionRef');
    await connect(scene, { clientId: 'shared', resourcePrefix: 'team.' });
    await scene.rollOut();
    expect(await scene.manifests()).toMatch(/bootstrapServers:.*clientId: own\n.*resourcePrefix: team\./s);
    expect(await scene.manifests()).not.toContain('connectionRef');
    expect((await scene.flow()).status?.consumerGroup).toBe(`team.${scene.namespace}.${FLOW}.v0`);
    await connectionReaches(scene, 'Available');
    expect(await scene.kubectl('get', 'kconn')).toMatch(
      /READY +REASON +BROKER +FLOWS +AGE\nmain +True +Available +\S+ +1 /,
    );

    await connect(scene, { resourcePrefix: 'team.', compression: 'Zstd' });
    await scene.rollOut();
    expect(await scene.manifests()).toContain('compression: Zstd');
    await connect(scene, { resourcePrefix: 'other.' });
    await scene.reaches('IncompatibleEdit', { saying: 'resourcePrefix' });
  });

  test('says why the operator cannot log in, and follows its Secret', async (context) => {
    const scene = await Scene.open(world, context);
    const sasl = { mechanism: 'PLAIN', username: 'me', passwordSecretRef: { name: 'login', key: 'password' } };
    await connect(scene, { sasl });
    await connectionReaches(scene, 'SecretMissing');
    await scene.applySecret('login', { password: 'hunter2' });
    await connectionReaches(scene, 'AuthenticationFailed');
    await connect(scene, { bootstrapServers: [`127.0.0.1:${await freePort()}`] });
    await connectionReaches(scene, 'BrokerUnreachable');
    expect(world.log()).not.toContain('hunter2');
  });

  test('rolls a flow whose source uses it when its Secret changes', async (context) => {
    const scene = await Scene.open(world, context);
    await connect(scene);
    await scene.run({ source: { topics: [scene.source], ...BY_REF } });
    // Once a flow has started, its source's own cluster may be down.
    const sasl = { mechanism: 'PLAIN', username: 'me', passwordSecretRef: { name: 'login', key: 'password' } };
    await scene.applySecret('login', { password: 'first' });
    await connect(scene, { bootstrapServers: [`127.0.0.1:${await freePort()}`], sasl });
    await scene.until('the mount', async () => JSON.stringify(await scene.template()).includes('login/password'));
    const digest = async () => (await scene.template()).metadata.annotations['mullion.dev/secrets'];
    const before = await digest();
    await scene.applySecret('login', { password: 'second' });
    await scene.until('a roll', async () => (await digest()) !== before);
    await scene.delete(SECRETS, 'login');
    await scene.reaches('SecretMissing');
  });

  test('stays until a flow that is deleted with it has cleaned up', async (context) => {
    const scene = await Scene.open(world, context);
    await connect(scene);
    await scene.run({ ...BY_REF, deletionPolicy: 'Delete' });
    await scene.until('the finalizer', async () => (await scene.find(CONNECTIONS, 'main'))?.metadata.finalizers);
    await scene.delete(CONNECTIONS, 'main');
    expect((await connectionReaches(scene, 'InUse')).message).toContain(FLOW);
    await scene.deleteFlow();
    await scene.gone(CONNECTIONS, 'main');
    expect([await scene.find(FLOWS, FLOW), await scene.topics()]).toEqual([undefined, []]);
  });

  test('lets mullion gc see what its flows claim', async (context) => {
    const scene = await Scene.open(world, context);
    await connect(scene, { resourcePrefix: 'team.' });
    await scene.run(BY_REF);
    const [node, ...main] = MULLION;
    const args = [...main, 'gc', '-n', scene.namespace, '--kubeconfig', world.api.kubeconfig];
    const gc = async () => String((await attempt(node!, args)).stdout);
    expect(await gc()).toBe('There is no state that no flow claims.\n');
    await scene.delete(FLOWS, FLOW);
    expect(await gc()).toContain(`team.${scene.namespace}.${FLOW}.v0`);
  });
});

test.concurrent(
  "workers get the installation's defaults unless the flow sets its own, and a service account with no token",
  async (context) => {
    const scene = await Scene.open(world, context);
    await scene.applyFlow({ worker: { nodeSelector: { disk: 'fast' }, serviceAccountName: 'mesh' } });
    const { spec } = await scene.template();
    expect(spec).toMatchObject({ serviceAccountName: 'mesh', automountServiceAccountToken: false });
    expect([spec.nodeSelector, spec.containers[0].resources]).toEqual([{ disk: 'fast' }, DEFAULTS.resources]);
  },
);

test('a new operator keeps the number of workers that the last one chose, and repeats no Event of a gap', async (context) => {
  const scene = await Scene.open(world, context);
  const gap = { cause: 'Retention', from: 5, to: 9, at: Date.now() } as const;
  const overloadedFor = (seconds: number) => {
    const inputs = [input({ source: 'source', lag: 5000 * seconds, gap })];
    const tasks = [task({ inputs, counts: { records: 1000 * seconds } }), task({ stage: 1 }), task({ stage: 2 })];
    return { tasks, time: { upMs: 1000 * seconds, busyMs: 1000 * seconds } };
  };
  scene.report = overloadedFor(1);
  await scene.run({ autoscaling: { maxReplicas: 8 } });
  const template = await scene.template();
  scene.report = overloadedFor(61);
  await scene.until('more workers', async () => (await scene.deployment()).spec.replicas === 3);
  await scene.until('the copy of the report', async () => {
    const copy = await readPublishedReports(world.client, { namespace: scene.namespace, name: FLOW });
    return copy?.workers[0]?.report.tasks[0]?.inputs[0]?.lag === 305_000;
  });

  await restartOperator();
  await scene.polls(3);
  expect((await scene.deployment()).spec).toMatchObject({ replicas: 3, template });
  expect(await scene.flow()).toMatchObject({ metadata: { generation: 1 }, status: { autoscaling: { replicas: 3 } } });
  expect(await eventsOf(scene, 'Scaled')).toEqual([expect.stringMatching(/^From 1 worker to 3\. 6,000 records/)]);
  expect(await eventsOf(scene, 'InputSkipped')).toEqual([expect.stringContaining('offsets 5 to 8 of in, partition 0')]);
});

test('an upgrade rolls two flows at a time, and stops at one that does not come back', async (context) => {
  const NEXT = 'example.test/mullion:2';
  const scenes = await Promise.all(Array.from({ length: 5 }, () => Scene.open(world, context)));
  await Promise.all(scenes.map((scene) => scene.run()));
  const imageOf = async (scene: Scene) => (await scene.template()).spec.containers[0].image;
  const phaseOf = async (scene: Scene) => (await scene.flow()).status?.upgrade?.phase;
  const inPhase = async (phase: string) => {
    const phases = await Promise.all(scenes.map(phaseOf));
    return scenes.filter((_, index) => phases[index] === phase);
  };
  const settles = (rolling: number, waiting: number) =>
    scenes[0]!.until(`${rolling} to roll and ${waiting} to wait`, async () => {
      const found = await Promise.all([inPhase('Rolling'), inPhase('Waiting')]);
      return found[0].length === rolling && found[1].length === waiting && found;
    });

  await restartOperator('--worker-image', NEXT);
  const [[good, bad], waiting] = await settles(2, 3);
  expect(await Promise.all([good!, bad!, ...waiting].map(imageOf))).toEqual([
    NEXT,
    NEXT,
    ...Array(3).fill(WORKER_IMAGE),
  ]);

  await bad!.setDeploymentStatus(1, {
    updatedReplicas: 0,
    conditions: [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }],
  });
  expect((await bad!.event('UpgradeHalted')).message).toContain('have not become ready');
  await good!.rollOut();
  await restartOperator('--worker-image', NEXT);
  await Promise.all(waiting.map((scene) => scene.polls(3)));
  await settles(0, 3);

  const [edited, scaled, untouched] = waiting as [Scene, Scene, Scene];
  await edited.applyFlow({ worker: { podLabels: { edited: 'yes' } } });
  await scaled.kubectl('scale', `flow/${FLOW}`, '--replicas=2');
  await edited.until('the edit', async () => (await edited.template()).metadata.labels.edited);
  await scaled.until('the scaling', async () => (await scaled.find(DEPLOYMENTS, WORKER))?.spec.replicas === 2);
  expect(await Promise.all([edited, scaled, untouched].map(imageOf))).toEqual([NEXT, WORKER_IMAGE, WORKER_IMAGE]);

  await bad!.startPods();
  await Promise.all(
    [scaled, untouched].map((scene) => scene.until('its turn', async () => (await imageOf(scene)) === NEXT)),
  );
  await Promise.all([scaled, untouched].map((scene) => scene.rollOut()));
  expect(await Promise.all(scenes.map(phaseOf))).toEqual(Array(5).fill(undefined));
});
