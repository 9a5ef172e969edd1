// Each phase is held open by something real, such as a frozen worker, so that the kill is sure to fall inside it.
import { afterAll, beforeAll, expect, test, type TestContext } from 'vitest';
import { CutMarks } from '../../generations/cut-marks.ts';
import { Ledger } from '../../generations/ledger.ts';
import { advance } from '../../generations/moves.ts';
import { describeSnapshot } from '../../generations/snapshots.ts';
import { Cluster } from '../../kafka/cluster.ts';
import { acceptedOf, definitionFor, targetOf } from '../../operator/flow/accepted.ts';
import { LEASES, SNAPSHOTS } from '../../operator/kube/objects.ts';
import { Kubelet } from '../integration/operator/kubelet.ts';
import { Scene, topicsOf } from '../integration/operator/scene.ts';
import { Scores } from '../integration/operator/scores.ts';
import { SYSTEM, World, type Operator } from '../integration/operator/world.ts';
import { createTopic, withAdmin } from '../sandbox/index.ts';
import { startPostgres, STORE_SECRET, type Postgres } from '../sandbox/stores/index.ts';

let world: World;
let postgres: Postgres;
let operator: Operator;

beforeAll(async () => {
  await Promise.all([
    World.start().then((started) => (world = started)),
    startPostgres().then((started) => (postgres = started)),
  ]);
  operator = await world.startOperator();
});
afterAll(() => Promise.all([world?.stop(), postgres?.stop()]));

/** Kills the operator, and starts another once `meanwhile` has ended. */
async function killOperator(meanwhile: () => Promise<unknown>): Promise<void> {
  await operator.process.kill();
  await meanwhile();
  await world.api.kubectl(['delete', LEASES.plural, '--all', '-n', SYSTEM]);
  operator = await world.startOperator();
}

async function startFlow(context: TestContext, table: string) {
  const scene = await Scene.open(world, context);
  const kubelet = new Kubelet(scene, context, postgres.secrets);
  const scores = new Scores(scene);
  const spec = { source: scores.source, storeRef: { name: 'state' }, deletionPolicy: 'Delete' };
  const edit = (changes: object = {}) => scene.applyFlow({ ...spec, ...changes });
  await scene.applySecret(STORE_SECRET, postgres.secrets);
  await scene.applyStore({ ...postgres.backend(table), syncInterval: '100ms' });
  await Promise.all([scores.send(3), edit()]);
  await scene.reaches('Running');
  await scores.results();
  const flow = await scene.flow();
  const accepted = acceptedOf(flow.status!.states![0]!);
  const cluster = new Cluster(accepted.spec.kafka, () => Promise.reject(new Error('The broker needs no login.')));
  context.onTestFinished(() => cluster.close());
  const cutIsWhole = (topic: string) =>
    scene.until('a whole cut', async () => (await CutMarks.read(cluster, topic))?.isWhole);
  return { scene, kubelet, scores, edit, cluster, cutIsWhole, ledger: new Ledger(cluster, { ...flow, ...accepted }) };
}

test('a move ends with exact results and nothing left, though the operator dies in every phase', async (context) => {
  const { scene, kubelet, scores, edit, ledger, cutIsWhole } = await startFlow(context, 'moved');
  await scene.until('rows', async () => (await postgres.rowsIn('moved')) > 0);
  const added = `${scene.source}-added`;
  const source = { ...scores.source, topics: [scene.source, added] };
  await edit({ source, storeRef: undefined, shufflePartitions: 5 });

  await scene.reaches('TopicMissing', { saying: added });
  await scene.movePhase('Preparing');
  await killOperator(async () => {
    await scores.send(2);
    await scores.results();
    kubelet.worker!.signal('SIGSTOP');
    await createTopic(scene.kafka, added);
  });

  await scene.movePhase('Cutting');
  await killOperator(() => scores.send(2));
  await scene.movePhase('Cutting');
  await killOperator(async () => {
    kubelet.paused = true;
    kubelet.worker!.signal('SIGCONT');
    await cutIsWhole(scene.internal('g1.cut'));
    // As an operator leaves things that has switched the ledger, and died before it could write the status.
    const target = targetOf((await scene.flow()).status!.states![0]!)!;
    const switched = await advance(ledger, await definitionFor(target, undefined));
    expect(switched.current.number).toBe(1);
  });

  await scene.movePhase('Copying');
  await scene.until('the new spec', async () => (await scene.manifests()).includes(added));
  await scene.until(
    'all workers to be replaced at once',
    async () => (await scene.deployment()).spec.strategy.rollingUpdate.maxUnavailable === '100%',
  );
  await killOperator(async () => {
    await postgres.kill();
    kubelet.paused = false;
    await scores.send(2, added);
    await scores.send(2);
    await scene.until('the new worker', () => kubelet.starts === 2);
  });

  await scene.movePhase('Cleaning');
  await scene.warning('cannot be removed yet');
  await scene.reaches('Running');
  await killOperator(() => postgres.restart());

  await scene.settles(1);
  await scores.send(2, added);
  await scores.send(1);
  expect(await scores.results()).toEqual(scores.expected());
  await scene.hasTopics(...topicsOf(0, 1));
  expect(await postgres.rowsIn('moved')).toBe(0);
  expect((await scene.flow()).status?.states).toEqual([
    expect.not.objectContaining({ formerStores: expect.anything() }),
  ]);
  expect((await scene.deployment()).spec.strategy.rollingUpdate.maxUnavailable).toBe(0);
});

test('an edit that is undone after a whole cut, or after the switch, while the operator is dead', async (context) => {
  const { scene, kubelet, scores, edit, ledger, cutIsWhole } = await startFlow(context, 'undone');
  const cutWhileDead = async (generation: number, then: () => Promise<unknown>): Promise<void> => {
    kubelet.worker!.signal('SIGSTOP');
    await edit({ shufflePartitions: 4 });
    await scene.movePhase('Cutting');
    await killOperator(async () => {
      kubelet.worker!.signal('SIGCONT');
      await cutIsWhole(scene.internal(`g${generation}.cut`));
      await then();
      await Promise.all([edit(), scores.send(2)]);
    });
  };

  await cutWhileDead(1, () => Promise.resolve());
  await scene.settles(0);
  expect(await scores.results()).toEqual(scores.expected());
  await scene.hasTopics(...topicsOf(0));

  await cutWhileDead(2, async () => {
    const target = targetOf((await scene.flow()).status!.states![0]!)!;
    await advance(ledger, await definitionFor(target, undefined));
  });
  await scene.settles(3);
  await scores.send(2);
  expect(await scores.results()).toEqual(scores.expected());
  await scene.hasTopics(...topicsOf(0, 3));
  const jobs = await scene.until('rows', async () =>
    (await postgres.psql('SELECT DISTINCT job FROM mullion.undone')).join(),
  );
  expect(jobs).toMatch(/^[^,]*\.g3\.state-1\/[^,]*$/);
});

test('a snapshot is whole and the results exact, though the operator dies in every phase', async (context) => {
  const { scene, kubelet, scores, cluster } = await startFlow(context, 'saved');
  const topicOf = (name: string) => `mullion.${scene.namespace}.${name}.snapshot`;
  const snapshotTopics = async () =>
    (await withAdmin(scene.kafka, (admin) => admin.listTopics())).filter(
      (name) => name.includes(scene.namespace) && name.endsWith('.snapshot'),
    );

  kubelet.worker!.signal('SIGSTOP');
  await scene.applySnapshot('dropped');
  await scene.snapshotReaches('dropped', 'Cutting');
  await scene.applySnapshot('kept', { deletionPolicy: 'Delete' });
  await scene.snapshotReaches('kept', 'FlowBusy');
  await killOperator(() => scene.delete(SNAPSHOTS, 'dropped'));
  await scene.gone(SNAPSHOTS, 'dropped');

  await scene.snapshotReaches('kept', 'Cutting');
  await killOperator(async () => {
    kubelet.worker!.signal('SIGCONT');
    await scene.until('the snapshot', () => describeSnapshot(cluster, topicOf('kept')));
    await scores.send(2);
    expect(await scores.results()).toEqual(scores.expected());
  });
  await scene.snapshotReaches('kept', 'Available');
  expect(await snapshotTopics()).toEqual([topicOf('kept')]);

  const sink = { topic: `${scene.sink}-again` };
  const again = {
    source: scores.source,
    sink,
    stateVersion: 1,
    deletionPolicy: 'Delete',
    restoreFrom: { snapshot: 'kept' },
  };
  await scene.applyFlow(again);
  await scene.movePhase('Copying');
  await killOperator(() => scene.delete(SNAPSHOTS, 'kept'));
  await scene.gone(SNAPSHOTS, 'kept');
  await scores.send(2);
  expect(await scores.results(sink.topic, 1)).toEqual(scores.expected(1));
  await scene.hasTopics(...topicsOf(1));
  expect([await snapshotTopics(), await postgres.rowsIn('saved')]).toEqual([[], 0]);
});
