import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test, type TestContext } from 'vitest';
import { DEPLOYMENTS, FLOWS } from '../../../operator/kube/objects.ts';
import { consumeJson, freePort, produce } from '../../sandbox/index.ts';
import { startPostgres, STORE_SECRET } from '../../sandbox/stores/index.ts';
import { FLOW, Scene, STEP, WORKER } from './scene.ts';
import { MULLION, World } from './world.ts';

const EVENTS = [1, 2, 3].map((score) =>
  JSON.stringify({ team: 'red', score, time: `2024-01-01T00:00:0${score}Z`, day: '01/02/2024' }),
);

let world: World;

beforeAll(async () => {
  world = await World.start();
  await world.startOperator();
});
afterAll(() => world?.stop());

/** Runs the command of the Deployment's container, with its volumes in a folder and its ports on the loopback. */
async function startWorker(scene: Scene, { onTestFinished }: TestContext, secrets: Record<string, string> = {}) {
  await scene.reaches('WorkersStarting');
  const root = join(world.supervisor.dir, scene.namespace);
  const { containers, volumes } = (await scene.template()).spec;
  const [flowDir, secretsDir] = containers[0].volumeMounts.map(({ mountPath }: { mountPath: string }) =>
    join(root, mountPath),
  );
  const files = { [join(flowDir, 'manifests.yaml')]: await scene.manifests() };
  for (const { key, path } of volumes[1]?.projected.sources[0].secret.items ?? [])
    files[join(secretsDir, path)] = secrets[key]!;
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
  const port = await freePort();
  const local: Record<string, string> = { '0.0.0.0': '127.0.0.1', 8080: `${port}` };
  const args = containers[0].args.map((arg: string) => (arg.startsWith('/') ? join(root, arg) : (local[arg] ?? arg)));
  const worker = world.supervisor.start('worker', [...MULLION, ...args, '--windows-port', '0']);
  onTestFinished(async () => void (await worker.kill()));
  await worker.ready(async () => (await fetch(`http://127.0.0.1:${port}/readyz`)).ok);
  await scene.startPods(port);
  return worker;
}

test.concurrent(
  'a real worker completes the flow from what the operator gave it, and Delete then leaves no row',
  async (context) => {
    const scene = await Scene.open(world, context);
    const postgres = await startPostgres();
    context.onTestFinished(() => postgres.stop());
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
