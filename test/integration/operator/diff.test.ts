// Each edit of the table in docs/operations.md is given to `mullion diff`, and then to a real operator.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { diffFlows } from '../../../cli/diff/diff.ts';
import { CONNECTIONS, DEPLOYMENTS, FLOWS, STORES } from '../../../operator/kube/objects.ts';
import { createTopic, uniqueName } from '../../sandbox/index.ts';
import { type Postgres, secretRef, startPostgres, STORE_SECRET } from '../../sandbox/stores/index.ts';
import { secretManifest, storeManifest } from '../../support/flows.ts';
import { Scene, STEP, WORKER } from './scene.ts';
import { World } from './world.ts';

interface Edit {
  readonly flow?: object;
  readonly store?: object;
  readonly connection?: object;
}

let world: World;
let postgres: Postgres;

beforeAll(async () => {
  [world, postgres] = await Promise.all([World.start(), startPostgres()]);
  await world.startOperator();
});
afterAll(() => Promise.all([world?.stop(), postgres?.stop()]));

function write(manifests: object): string {
  const path = join(world.supervisor.dir, `${uniqueName('side')}.json`);
  writeFileSync(path, JSON.stringify(manifests));
  return path;
}

const diffWithCluster = (path: string) => diffFlows([path], { cluster: true, kubeconfig: world.api.kubeconfig });

function editsOf({ source: topic, sink }: Scene, other: string): [Edit, effect: string, ...fields: string[]][] {
  const unique = { name: 'unique', key: STEP.key, deduplicate: { by: 'event.id', within: '1h' } };
  const steps = (step: object, first: object = {}) => ({
    flow: {
      steps: [
        { ...unique, ...first },
        { ...STEP, ...step },
      ],
    },
  });
  const [a, b] = [
    { name: 'a', topics: [topic] },
    { name: 'b', topics: [other] },
  ];
  const sources = (...all: object[]) => ({
    flow: { source: undefined, sources: all, ...steps({}, { from: all.length > 1 ? ['a', 'b'] : 'a' }).flow },
  });
  const field = (name: string) => `spec.steps[totals].${name}`;
  return [
    [steps({}), 'None'],
    [{ flow: { autoscaling: { minReplicas: 1, maxReplicas: 3 }, deletionPolicy: 'Delete' } }, 'None'],
    [{ flow: { suspend: false, replicas: 2 } }, 'None'],
    [{ store: { provisioning: 'Verify', deletionPolicy: 'Delete' } }, 'None'],
    [{ flow: { shufflePartitions: 5 } }, 'Move', 'spec.shufflePartitions'],
    [{ flow: { source: { topics: [topic, other] } } }, 'Move', 'spec.source.topics'],
    [sources(a, b), 'Move', 'spec.sources[b]'],
    [sources(b, a), 'Move', 'spec.sources[b]', 'spec.sources'],
    [{ flow: { steps: [STEP] } }, 'Move', 'spec.steps[unique]'],
    [steps({ name: 'sums' }), 'Move', 'spec.steps[sums]', 'spec.steps[totals]'],
    [{ flow: { storeRef: undefined } }, 'Move', 'spec.storeRef'],
    [{ store: postgres.backend('another') }, 'Move', 'spec.storeRef'],
    [steps({ key: 'event.player' }), 'Refusal', field('key')],
    [steps({ prePartitioned: true }), 'Refusal', field('prePartitioned')],
    [steps({}, { deduplicate: { by: 'event.other', within: '1h' } }), 'Refusal', 'spec.steps[unique].deduplicate.by'],
    [steps({ window: { tumbling: { size: '3m' } } }), 'Refusal', field('window')],
    [steps({ accumulation: 'Discarding' }), 'Refusal', field('accumulation')],
    [steps({ aggregates: { total: 'count()' } }), 'Refusal', field('aggregates.total')],
    [{ connection: { resourcePrefix: 'other.' } }, 'Refusal', 'spec.kafka.resourcePrefix'],
    [{ flow: { source: { topics: [topic], time: { domain: 'Processing' } } } }, 'Refusal', 'spec.source.time.domain'],
    [steps({ filter: 'event.score > 0' }), 'Restart'],
    [sources(a), 'Restart'],
    [{ flow: { sink: undefined, sinks: [{ topic: sink }] } }, 'Restart'],
    [{ store: { syncInterval: '7s' } }, 'Restart'],
    [{ connection: { clientId: 'other' } }, 'Restart'],
  ];
}

test('mullion diff says what the operator then does', { timeout: 600_000 }, async (context) => {
  const scene = await Scene.open(world, context);
  const { namespace } = scene;
  const edits = editsOf(scene, await createTopic(scene.kafka, `${namespace}-other`));
  const base = edits[0]![0];
  let replicas = 0;

  /** A suspended flow needs no workers, and tells of a move without making it. New `replicas` make a new generation. */
  const manifestsOf = ({ flow, store, connection }: Edit) => {
    const object = ({ apiVersion, kind }: typeof STORES, name: string, spec: object) => ({
      apiVersion,
      kind,
      metadata: { namespace, name },
      spec,
    });
    const uses = { kafka: { connectionRef: { name: 'kafka' } }, storeRef: { name: 'state' } };
    return [
      object(CONNECTIONS, 'kafka', { bootstrapServers: [scene.kafka], ...connection }),
      object(STORES, 'state', { ...postgres.backend('totals'), ...store }),
      scene.flowManifest({ ...uses, ...base.flow, suspend: true, replicas: ++replicas, ...flow }),
    ];
  };
  const fileOf = (edit: Edit) => write(manifestsOf(edit));
  const apply = async (edit: Edit) => {
    const [connection, store, flow] = manifestsOf(edit);
    await Promise.all([world.client.apply(CONNECTIONS, connection!), world.client.apply(STORES, store!)]);
    await Promise.all([
      scene.storeReaches('Available'),
      scene.until('the connection', async () => {
        const found = await scene.find(CONNECTIONS, 'kafka');
        return found!.status?.observedGeneration === found!.metadata.generation;
      }),
    ]);
    const { metadata } = await world.client.apply(FLOWS, flow!);
    return scene.until('the edit to be judged', async () => {
      const { spec, status } = await scene.flow();
      const ready = status?.conditions?.find(({ type }) => type === 'Ready');
      const verdicts = [spec.suspend ? 'Suspended' : 'WorkersStarting', 'IncompatibleEdit'];
      const isJudged = ready?.observedGeneration === metadata.generation && verdicts.includes(ready!.reason);
      return isJudged && { ready: ready!, warnings: status!.warnings ?? [] };
    });
  };

  await scene.applySecret(STORE_SECRET, postgres.secrets);
  for (const [edit, effect, ...fields] of edits) {
    await apply(base);
    const template = await scene.template();
    const said = [...(await diffFlows([fileOf(base), fileOf(edit)], {})), ...(await diffWithCluster(fileOf(edit)))];
    const { ready, warnings } = await apply(edit);
    const move = warnings.find((warning) => warning.includes('resumed'));
    const rolled = JSON.stringify(await scene.template()) !== JSON.stringify(template);
    const done = ready.reason === 'IncompatibleEdit' ? 'Refusal' : move ? 'Move' : rolled ? 'Restart' : 'None';
    expect([done, ...said], JSON.stringify(edit)).toMatchObject([effect, { effect, fields }, { effect, fields }]);
    expect(move ?? ready.message).toContain(fields.join(', '));
  }

  // A file with only a store stands for the flows that use it.
  await apply(base);
  const store = write(manifestsOf({ store: postgres.backend('another') })[1]!);
  expect(await diffWithCluster(store)).toMatchObject([{ name: 'totals', effect: 'Move' }]);
});

// `--cluster` reads no Secret, so only two files can show this edit.
test("mullion diff says that a Secret's new value rolls the workers, and it does", async (context) => {
  const scene = await Scene.open(world, context);
  const [flow, store] = [
    { storeRef: { name: 'state' } },
    { postgres: { uriSecretRef: secretRef('uri'), table: 'rotated' } },
  ];
  const [old, rotated] = [{ uri: postgres.secrets.uri! }, { uri: `${postgres.secrets.uri}?sslmode=disable` }];
  const fileOf = (values: typeof old) =>
    write([scene.flowManifest(flow), storeManifest(store, { name: 'state' }), secretManifest(STORE_SECRET, values)]);
  await scene.applySecret(STORE_SECRET, old);
  await scene.applyStore(store);
  await scene.run(flow);
  const template = await scene.template();

  expect(await diffFlows([fileOf(old), fileOf(old)], {})).toMatchObject([{ effect: 'None' }]);
  expect(await diffFlows([fileOf(old), fileOf(rotated)], {})).toMatchObject([{ effect: 'Restart' }]);
  await scene.applySecret(STORE_SECRET, rotated);
  await scene.rollOut();
  expect(await scene.template()).not.toEqual(template);
});

// Only workers know whether a partition has reached it. Their refusal is tested in worker/time.test.ts.
test('mullion diff says that a new stopAt rolls the workers, or does nothing once the flow has completed', async (context) => {
  const scene = await Scene.open(world, context);
  const stoppingIn = (year: number) => ({ source: { topics: [scene.source], stopAt: `${year}-01-01T00:00:00Z` } });
  const fileOf = (year: number) => write(scene.flowManifest(stoppingIn(year)));
  await scene.run(stoppingIn(2023));
  const template = await scene.template();

  const restart = [{ effect: 'Restart', notes: [expect.stringContaining('The workers refuse the new stopAt')] }];
  expect(await diffFlows([fileOf(2023), fileOf(2024)], {})).toMatchObject(restart);
  expect(await diffWithCluster(fileOf(2024))).toMatchObject(restart);
  await scene.run(stoppingIn(2024));
  expect(await scene.template()).not.toEqual(template);

  scene.report = { completed: true };
  await scene.gone(DEPLOYMENTS, WORKER);
  await scene.stopPods();
  await scene.reaches('Completed');
  expect(await diffWithCluster(fileOf(2025))).toMatchObject([
    { effect: 'None', notes: [expect.stringContaining('The flow has completed')] },
  ]);
  await scene.applyFlow(stoppingIn(2025));
  await scene.reaches('Completed');
  expect(await scene.list(DEPLOYMENTS)).toEqual([]);
});
