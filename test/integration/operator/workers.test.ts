import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, type TestContext } from 'vitest';
import { DEPLOYMENTS, FLOWS } from '../../../operator/kube/objects.ts';
import { attempt, consumeJson, createTopic, produce } from '../../sandbox/index.ts';
import { startPostgres, STORE_SECRET, type Postgres } from '../../sandbox/stores/index.ts';
import { secretManifest, storeManifest } from '../../support/flows.ts';
import { Workers } from '../../support/workers.ts';
import { launchWorker } from './kubelet.ts';
import { FLOW, Scene, STEP, topicsOf, WORKER } from './scene.ts';
import { MULLION, World } from './world.ts';

const EVENTS = [1, 2, 3].map((score) =>
  JSON.stringify({ team: 'red', score, time: `2024-01-01T00:00:0${score}Z`, day: '01/02/2024' }),
);

let world: World;
let postgres: Postgres;
const standalone = new Workers();

beforeAll(async () => {
  await Promise.all([
    World.start().then((started) => (world = started)),
    startPostgres().then((started) => (postgres = started)),
  ]);
  await world.startOperator();
});
afterAll(() => Promise.all([world?.stop(), postgres?.stop(), standalone.stop()]));

async function startWorker(scene: Scene, context: TestContext, secrets: Record<string, string> = {}) {
  await scene.reaches('WorkersStarting');
  return launchWorker(scene, context, secrets);
}

test.concurrent(
  'a real worker completes the flow from what the operator gave it, and Delete then leaves no row',
  async (context) => {
    const scene = await Scene.open(world, context);
    await produce(scene.kafka, scene.source, EVENTS);
    await scene.applySecret(STORE_SECRET, postgres.secrets);
    await scene.applyStore({ ...postgres.backend('windows'), syncInterval: '100ms' });
    const spec = { storeRef: { name: 'state' }, deletionPolicy: 'Delete' };
    const source = { topics: [scene.source], time: { from: 'event.time' } };
    await scene.applyFlow({ ...spec, source });
    const first = await startWorker(scene, context, postgres.secrets);
    await scene.until('a row', async () => (await postgres.psql('SELECT 1 FROM mullion.open_windows')).length > 0);
    await first.kill('SIGTERM');
    await scene.stopPods();

    await scene.applyFlow({ ...spec, source: { ...source, stopAt: new Date().toISOString() } });
    const second = await startWorker(scene, context, postgres.secrets);
    await scene.gone(DEPLOYMENTS, WORKER);
    await second.kill('SIGTERM');
    await scene.stopPods();
    await scene.reaches('Completed');
    expect(await consumeJson(scene.kafka, scene.sink)).toMatchObject([{ key: 'red', result: { total: 6 } }]);

    await scene.delete(FLOWS, FLOW);
    await scene.gone(FLOWS, FLOW);
    expect(await postgres.psql('SELECT count(*) FROM mullion.windows')).toEqual(['0']);
    await scene.hasTopics();
  },
);

const [V0, V1] = [topicsOf(0), topicsOf(1)];

async function installation(): Promise<string> {
  return (await world.api.get<{ metadata: { uid: string } }>('namespace', 'kube-system')).metadata.uid;
}

/** Leaves real checkpoints, as that installation's, and with `table` the row of an open window. */
async function leaveState(scene: Scene, owner: string, spec: Record<string, unknown> = {}, table?: string) {
  const manifests: object[] = [scene.flowManifest({ ...spec, ...(table && { storeRef: { name: 'test' } }) })];
  if (table) {
    const store = storeManifest({ ...postgres.backend(table), syncInterval: '100ms' });
    manifests.push(store, secretManifest(STORE_SECRET, postgres.secrets));
  }
  const worker = standalone.start(manifests, { flags: ['--installation', owner] });
  await worker.until(
    'every task',
    ({ tasks, flowTasks }) => flowTasks > 0 && tasks.filter(({ phase }) => phase === 'Running').length === flowTasks,
  );
  if (table) await scene.until('a row', async () => (await postgres.rowsIn(table)) > 0);
  await worker.stop();
}

describe.concurrent('under Delete', () => {
  test('a renamed flow goes on from its state, and repeats no result', async (context) => {
    const scene = await Scene.open(world, context);
    const source = { topics: [scene.source], time: { from: 'event.time' } };
    const event = (score: number, minute: number) =>
      JSON.stringify({ team: 'red', score, time: `2024-01-01T00:0${minute}:30Z` });
    const totals = (count: number) =>
      scene.until(`${count} results`, async () => {
        const results = await consumeJson<{ result: { total: number } }>(scene.kafka, scene.sink);
        return results.length >= count && results.map(({ result }) => result.total);
      });
    await produce(scene.kafka, scene.source, [...EVENTS, event(10, 2)]);
    await scene.applyFlow({ source, deletionPolicy: 'Delete' });
    const first = await startWorker(scene, context);
    await scene.reaches('Running');
    await totals(1);

    await scene.applyFlow({ source, deletionPolicy: 'Delete', flowId: FLOW }, { name: 'renamed' });
    await first.kill('SIGTERM');
    await scene.deleteFlow();
    scene.flowName = 'renamed';
    await startWorker(scene, context);
    await produce(scene.kafka, scene.source, [event(20, 3), event(0, 4)]);
    expect(await totals(2)).toEqual([6, 30]);
    expect((await scene.event('StateRetained')).message).toContain('the flow renamed claims it');
    await scene.event('StateResumed');
  });

  test("a recreated flow knows its versions, and deletes its own with their rows but not another installation's", async (context) => {
    const scene = await Scene.open(world, context);
    await produce(scene.kafka, scene.source, EVENTS);
    const ours = await installation();
    await leaveState(scene, ours, { stateVersion: 0 }, 'recreated');
    await Promise.all([
      leaveState(scene, 'elsewhere', { stateVersion: 1 }),
      leaveState(scene, ours, { stateVersion: 2 }),
    ]);
    await scene.applySecret(STORE_SECRET, postgres.secrets);
    await scene.applyStore(postgres.backend('recreated'));
    await scene.applyFlow({ stateVersion: 2, suspend: true, deletionPolicy: 'Delete' });
    await scene.reaches('Suspended');
    expect((await scene.flow()).status?.states).toMatchObject([
      { version: 0, phase: 'Retained', owned: true },
      { version: 1, phase: 'Retained', owned: false },
      { version: 2, phase: 'Active', owned: true },
    ]);
    await scene.deleteFlow();
    await scene.gone(FLOWS, FLOW);
    await scene.hasTopics(...V1);
    expect(await postgres.rowsIn('recreated')).toBe(0);
  });

  test('state stays that another installation adopted while the flow was suspended', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.applyFlow({ suspend: true, deletionPolicy: 'Delete' });
    await scene.reaches('Suspended');
    await leaveState(scene, 'elsewhere', { adoptFrom: await installation() });
    await scene.deleteFlow();
    await scene.gone(FLOWS, FLOW);
    expect(await scene.topics()).toEqual(V0);
    expect((await scene.event('StateRetained')).message).toContain('the installation elsewhere');
  });
});

describe.concurrent('mullion gc', () => {
  const gc = (scene: Scene, ...args: string[]) =>
    attempt(MULLION[0]!, [MULLION[1]!, 'gc', '--kubeconfig', world.api.kubeconfig, '-n', scene.namespace, ...args]);
  async function actions(scene: Scene, ...args: string[]): Promise<string[]> {
    const { stdout } = await gc(scene, '-o', 'json', ...args);
    const found = stdout
      .toString()
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    return found.map(({ stateVersion, action, reason }) => `v${stateVersion} ${action} ${reason}`.trim());
  }
  function fileOf(scene: Scene, manifest: object): string {
    const file = join(world.supervisor.dir, `${scene.namespace}.json`);
    writeFileSync(file, JSON.stringify(manifest));
    return file;
  }

  test("removes, only when told to, this installation's state that no flow claims", async (context) => {
    const scene = await Scene.open(world, context);
    await produce(scene.kafka, scene.source, EVENTS);
    await leaveState(scene, await installation(), {}, 'collected');
    await leaveState(scene, 'elsewhere', { stateVersion: 1 });
    await scene.applyFlow({ stateVersion: 2, suspend: true });
    await scene.reaches('Suspended');
    expect(await actions(scene, '--delete')).toEqual([]);
    const refusal = await gc(scene, '--delete', '--installation', 'elsewhere');
    expect(refusal).toMatchObject({ code: 1, stderr: expect.stringContaining('not to elsewhere') });

    await scene.delete(FLOWS, FLOW);
    const file = fileOf(scene, scene.flowManifest());
    const others = [
      'v1 Kept It belongs to the installation elsewhere.',
      expect.stringMatching(/^v2 Kept No task has run/),
    ];
    expect(await actions(scene, file, '--delete')).toEqual([
      expect.stringMatching(/^v0 Kept No WindowStore/),
      ...others,
    ]);
    await scene.applySecret(STORE_SECRET, postgres.secrets);
    await scene.applyStore(postgres.backend('collected'));
    const listing = (await gc(scene, file)).stdout.toString();
    expect(listing).toMatch(/totals\.v0 +4 +postgres:"mullion"."collected" +Removable[^]*Nothing was changed/);
    expect([(await scene.topics()).length, await postgres.rowsIn('collected')]).toEqual([12, 1]);

    expect(await actions(scene, file, '--delete')).toEqual(['v0 Removed', ...others]);
    await scene.hasTopics(...V1, ...topicsOf(2));
    expect(await postgres.rowsIn('collected')).toBe(0);
  });

  test("lists a snapshot's topic that nothing claims, and never removes it", async (context) => {
    const scene = await Scene.open(world, context);
    const file = fileOf(scene, scene.flowManifest());
    for (const name of ['left', 'held']) await createTopic(scene.kafka, `mullion.${scene.namespace}.${name}.snapshot`);
    await scene.applySnapshot('held');
    const lines = (await gc(scene, file, '--delete')).stdout.toString().trim().split('\n');
    expect(lines.slice(1)).toEqual([expect.stringMatching(/left\.snapshot +1 +- +Kept +It is a snapshot/)]);
  });

  test('fails, and removes nothing, while a worker runs on the state', async (context) => {
    const scene = await Scene.open(world, context);
    const worker = standalone.start([scene.flowManifest()], { flags: ['--installation', await installation()] });
    context.onTestFinished(async () => void (await worker.kill()));
    await worker.running();
    const { code, stdout } = await gc(scene, fileOf(scene, scene.flowManifest()), '--delete');
    expect([code, stdout.toString()]).toEqual([1, expect.stringMatching(/Failed .*still has members/)]);
    expect(await scene.topics()).toEqual(V0);
  });
});

test.concurrent.for([
  { situation: 'an empty topic', reason: 'NoInput', saying: '-in', empty: true },
  { situation: 'a typo in a field', reason: 'FieldNeverSeen', saying: 'taem', step: { key: 'event.taem' } },
  {
    situation: 'a filter that passes nothing',
    reason: 'AllFiltered',
    saying: 'filter',
    step: { filter: 'event.score > 99' },
  },
  { situation: 'a wrong time format', reason: 'AllDeadLettered', saying: 'BadTime', time: { from: 'event.day' } },
  { situation: 'a held watermark', reason: 'WatermarkHeld', saying: 'whenIdle', time: { idleAfter: '1s' } },
])("$situation explains itself from a real worker's report", async ({ reason, saying, empty, step, time }, context) => {
  const scene = await Scene.open(world, context);
  if (!empty) await produce(scene.kafka, scene.source, EVENTS);
  await scene.applyFlow({
    source: { topics: [scene.source], time: { from: 'event.time', ...time } },
    steps: [{ ...STEP, ...step }],
  });
  await startWorker(scene, context);
  expect((await scene.reaches(reason, { type: 'Producing', saying })).status).toBe('False');
  await scene.reaches('Running');
});
