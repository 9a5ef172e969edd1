import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { DEPLOYMENTS, FLOWS, LEASES } from '../../../operator/kube/objects.ts';
import { waitFor } from '../../sandbox/index.ts';
import { startProxy } from './proxy.ts';
import { task } from '../../support/reports.ts';
import { FLOW, Scene, WORKER } from './scene.ts';
import { metric, SYSTEM, World, type Operator } from './world.ts';

let world: World;
let operators: Operator[] = [];

beforeAll(async () => {
  world = await World.start();
});
afterEach(async () => {
  await Promise.all(operators.map(({ process }) => process.kill()));
  operators = [];
  await world.api.kubectl(['delete', 'lease', '--all', '-n', SYSTEM]);
});
afterAll(() => world?.stop());

async function start(...options: Parameters<World['startOperator']>): Promise<Operator> {
  const operator = await world.startOperator(...options);
  operators.push(operator);
  return operator;
}

const leads = (operator: Operator) => waitFor('leadership', () => metric(operator, 'mullion_operator_leader'));
const lease = async () => (await world.client.get(LEASES, { namespace: SYSTEM, name: 'mullion-operator' }))!;

test('a standby does nothing until the leader stops, then takes over and rewrites nothing', async (context) => {
  const scene = await Scene.open(world, context);
  const first = await start();
  await leads(first);
  const second = await start();
  scene.report = { tasks: [task({ counts: { records: 5, results: 1 } })] };
  await scene.applyStore({ kafka: {} });
  await scene.run({ storeRef: { name: 'state' }, worker: { resources: { requests: { cpu: '500m' } } } });
  await scene.reaches('ResultsWritten', { type: 'Producing' });
  expect(await metric(second, 'mullion_operator_reconciles_total')).toBe(0);

  // The lease outlasts this test's patience, so only its release can let the standby in.
  expect(await first.process.kill('SIGTERM')).toBe(0);
  const writes = world.writesIn(scene.namespace);
  await leads(second);
  await scene.polls(3);
  expect(world.writesIn(scene.namespace)).toEqual(writes);
  expect(await lease()).toMatchObject({ spec: { leaseTransitions: 1 } });
});

test('a standby takes over from a frozen leader, which exits when it wakes', async (context) => {
  const scene = await Scene.open(world, context);
  const frozen = await start({ flags: ['--lease-duration', '9s'] });
  await leads(frozen);
  frozen.process.signal('SIGSTOP');
  await leads(await start({ flags: ['--lease-duration', '15s'] }));
  await scene.run();
  frozen.process.signal('SIGCONT');
  expect(await frozen.process.exited).toBe(1);
  expect(frozen.process.log()).toContain('The lease was lost');
});

test('an upgrade restarts workers only if it changes their image, and a completed flow stays so', async (context) => {
  const [scene, finished] = [await Scene.open(world, context), await Scene.open(world, context)];
  const old = await start();
  await Promise.all([scene.run(), finished.run()]);
  finished.report = { completed: true };
  await finished.gone(DEPLOYMENTS, WORKER);
  await finished.stopPods();
  await finished.reaches('Completed');
  const template = await scene.template();
  await old.process.kill('SIGTERM');

  await start({ flags: ['--worker-image', 'example.test/mullion:2'] });
  await scene.reaches('WorkersStarting');
  template.spec.containers[0].image = 'example.test/mullion:2';
  expect(await scene.template()).toEqual(template);
  await finished.applyFlow({ replicas: 2 });
  await finished.reaches('Completed');
  expect(await finished.list(DEPLOYMENTS)).toEqual([]);
});

test('watches recover from a connection that stalls, and miss no deletion', async (context) => {
  const scene = await Scene.open(world, context);
  const proxy = await startProxy(world.api.port);
  context.onTestFinished(proxy.close);
  const operator = await start({ via: proxy.port, flags: ['--watch-timeout', '5s'] });
  await scene.run();
  proxy.stall();
  await scene.delete(DEPLOYMENTS, WORKER);
  await scene.deployment();
  expect(operator.process.log()).toContain('The watch has stalled.');
});

test('the operator outlives a restart of the API server, and lists again', async (context) => {
  const scene = await Scene.open(world, context);
  const operator = await start({ flags: ['--lease-duration', '10m'] });
  await scene.run();
  await world.api.restart();
  await scene.until('the edit', () => scene.applyFlow({ replicas: 2 }));
  await scene.rollOut();
  expect(operator.process.running).toBe(true);
});

test('a cleanup that keeps failing is given up in time, and says what it leaves', async (context) => {
  const scene = await Scene.open(world, context);
  const broker = await startProxy(Number(scene.kafka.split(':')[1]));
  await start({ flags: ['--cleanup-timeout', '3s'] });
  await scene.applyFlow({ deletionPolicy: 'Delete', kafka: { bootstrapServers: [`127.0.0.1:${broker.port}`] } });
  await scene.reaches('WorkersStarting');
  broker.close();
  await scene.delete(FLOWS, FLOW);
  await scene.gone(FLOWS, FLOW);
  expect((await scene.event('CleanupAbandoned')).message).toContain(scene.internal('state-1'));
});

test('with namespaced Roles only, it serves its list, despite an entry that it has no rights in', async (context) => {
  const [listed, unlisted] = [await Scene.open(world, context), await Scene.open(world, context)];
  await world.installChart({ watchNamespaces: [listed.namespace] });
  await start({ flags: ['--namespace', listed.namespace, '--namespace', 'not-yet'] });
  await unlisted.applyFlow();
  await listed.run();
  const own = await world.api.get<{ metadata: { uid: string } }>('namespace', SYSTEM);
  expect((await listed.flow()).status?.installation).toBe(own.metadata.uid);
  expect((await unlisted.flow()).status).toEqual({ observedGeneration: -1 });
});
