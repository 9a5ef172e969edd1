// Real workers move their state and take snapshots. The tests that kill the operator meanwhile are in test/moves/.
import { afterAll, beforeAll, describe, expect, test, type TestContext } from 'vitest';
import type { Snapshot } from '../../../operator/context.ts';
import { FLOWS, SNAPSHOTS, STORES } from '../../../operator/kube/objects.ts';
import { withAdmin } from '../../sandbox/index.ts';
import { startPostgres, STORE_SECRET, type Postgres } from '../../sandbox/stores/index.ts';
import { healthOf } from './argocd.ts';
import { Kubelet } from './kubelet.ts';
import { FLOW, Scene, STEP, topicsOf } from './scene.ts';
import { Scores } from './scores.ts';
import { World } from './world.ts';

let world: World;
let postgres: Postgres;

beforeAll(async () => {
  await Promise.all([
    World.start().then((started) => (world = started)),
    startPostgres().then((started) => (postgres = started)),
  ]);
  await world.startOperator();
});
afterAll(() => Promise.all([world?.stop(), postgres?.stop()]));

/** A running flow with results out, and a window half full for each team. */
async function startFlow(context: TestContext, spec: object = {}, table?: string) {
  const scene = await Scene.open(world, context);
  const kubelet = new Kubelet(scene, context, postgres.secrets);
  const scores = new Scores(scene);
  const edit = (changes: object = {}) => scene.applyFlow({ source: scores.source, ...spec, ...changes });
  if (table) {
    await scene.applySecret(STORE_SECRET, postgres.secrets);
    await scene.applyStore({ ...postgres.backend(table), syncInterval: '100ms' });
  }
  await Promise.all([scores.send(3), edit()]);
  await scene.reaches('Running');
  await scores.results();
  return { scene, kubelet, scores, edit };
}

describe.concurrent('a move', () => {
  test('that is undone halfway ends in the old generation, with its worker, and leaves nothing', async (context) => {
    const { scene, kubelet, scores, edit } = await startFlow(context);
    const manifests = await scene.manifests();
    kubelet.worker!.signal('SIGSTOP');
    await edit({ shufflePartitions: 5 });
    await scene.movePhase('Cutting');
    expect((await scene.reaches('MovingState', { type: 'Reconciling' })).message).toMatch(/0 of \d+ tasks/);
    await scene.hasTopics(...topicsOf(0, 0, 1), 'v0.g1.cut');
    expect(await scene.manifests()).toBe(manifests);
    await scores.send(2);

    await edit();
    await scene.event('MoveAbandoned');
    kubelet.worker!.signal('SIGCONT');
    await scene.settles(0);
    await scores.send(2);
    expect(await scores.results()).toEqual(scores.expected());
    await scene.hasTopics(...topicsOf(0));
    expect(kubelet.starts).toBe(1);
  });

  test('waits while the flow is suspended, keeps the old store under Retain, and clears it under Delete', async (context) => {
    const { scene, kubelet, scores, edit } = await startFlow(context, { storeRef: { name: 'state' } }, 'left');
    await scene.until('rows', async () => (await postgres.rowsIn('left')) > 0);
    const onKafka = { storeRef: undefined, shufflePartitions: 3 };
    await edit({ ...onKafka, suspend: true });
    await scene.reaches('Suspended');
    expect(await scene.warning('resumed')).toContain('spec.shufflePartitions, spec.storeRef');
    await scene.delete(STORES, 'state');
    await scene.storeReaches('InUse');

    await Promise.all([edit(onKafka), scores.send(2)]);
    await scene.settles(1);
    await scene.gone(STORES, 'state');
    expect((await scene.event('MoveCompleted')).message).toContain('keeps its copy');
    expect((await scene.flow()).status?.states).toMatchObject([
      {
        formerStores: [{ name: 'state', retained: true }],
        formerTopics: expect.arrayContaining([scene.internal('state-1')]),
      },
    ]);
    expect(await postgres.rowsIn('left')).toBeGreaterThan(0);
    await scene.hasTopics(...topicsOf(0, 0, 1));

    const starts = kubelet.starts;
    await Promise.all([edit({ ...onKafka, deletionPolicy: 'Delete' }), scores.send(2)]);
    await scene.hasTopics(...topicsOf(0, 1));
    await scene.settles(1);
    expect([await postgres.rowsIn('left'), kubelet.starts]).toEqual([0, starts]);
    expect(await scores.results()).toEqual(scores.expected());
  });

  test('is found by a flow that is created again, whose deletion then leaves nothing', async (context) => {
    const { scene, kubelet, scores, edit } = await startFlow(context, {}, 'entered');
    const moved = { storeRef: { name: 'state' } };
    await edit(moved);
    await scene.settles(1);
    await scene.delete(FLOWS, FLOW);
    await edit();
    await scene.reaches('IncompatibleEdit', { saying: 'written with another spec.storeRef' });
    await Promise.all([edit({ ...moved, deletionPolicy: 'Delete' }), scores.send(2)]);
    await scene.settles(1);
    expect(await scores.results()).toEqual(scores.expected());
    await scene.until('rows', async () => (await postgres.rowsIn('entered')) > 0);

    kubelet.worker!.signal('SIGSTOP');
    await edit({ ...moved, deletionPolicy: 'Delete', shufflePartitions: 3 });
    await scene.movePhase('Cutting');
    await scene.delete(FLOWS, FLOW);
    kubelet.worker!.signal('SIGCONT');
    await scene.gone(FLOWS, FLOW);
    await scene.hasTopics();
    expect(await postgres.rowsIn('entered')).toBe(0);
  });
});

test.concurrent('a snapshot outlives its flow, and a wider flow on another store goes on from it', async (context) => {
  const { scene, scores } = await startFlow(context, { deletionPolicy: 'Delete' }, 'restored');
  const topic = `mullion.${scene.namespace}.before.snapshot`;
  await scene.applySnapshot('before', { deletionPolicy: 'Delete' });
  await scene.snapshotReaches('before', 'Available');
  const { status } = (await scene.find<Snapshot>(SNAPSHOTS, 'before'))!;
  expect(status).toMatchObject({ topic, owned: true, watermark: '2024-01-01T00:02:25.000Z' });
  expect(status?.sizeBytes).toBeGreaterThan(0);
  expect(await healthOf(world, await scene.find(SNAPSHOTS, 'before'))).toBe('Healthy');
  expect(await scene.kubectl('get', 'flowsnapshots')).toMatch(/before +totals +True +Available +\d+s +\d+/);
  await scores.send(2);
  expect(await scores.results()).toEqual(scores.expected());
  await scene.delete(FLOWS, FLOW);
  await scene.gone(FLOWS, FLOW);

  scene.flowName = 'copy';
  const sink = { topic: `${scene.sink}-copy` };
  const copy = { source: scores.source, sink, shufflePartitions: 5, storeRef: { name: 'state' } };
  await scene.applyFlow({ ...copy, restoreFrom: { snapshot: 'befor' } });
  await scene.reaches('SnapshotNotReady', { saying: 'befor.snapshot' });
  await scene.applyFlow({ ...copy, restoreFrom: { snapshot: 'before' }, steps: [{ ...STEP, key: 'event.score' }] });
  await scene.reaches('IncompatibleEdit', { saying: 'key' });
  await scene.delete(SNAPSHOTS, 'before');
  await scene.snapshotReaches('before', 'InUse');
  await scene.applyFlow({ ...copy, restoreFrom: { snapshot: 'before' } });
  await scene.event('StateRestored');
  await scores.send(2);
  expect(await scores.results(sink.topic, 1)).toEqual(scores.expected(1));
  await scene.gone(SNAPSHOTS, 'before');
  await scene.until(
    'no topic',
    async () => !(await withAdmin(scene.kafka, (admin) => admin.listTopics())).includes(topic),
  );
});
