// Each edit of the table in docs/operations.md is given to `mullion diff`, and then to a real operator.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { diffFlows } from '../../../cli/diff/diff.ts';
import { CONNECTIONS, FLOWS, STORES } from '../../../operator/kube/objects.ts';
import { createTopic, uniqueName } from '../../sandbox/index.ts';
import { type Postgres, startPostgres, STORE_SECRET } from '../../sandbox/stores/index.ts';
import { Scene, STEP } from './scene.ts';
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
  const fileOf = (edit: Edit) => {
    const path = join(world.supervisor.dir, `${uniqueName('side')}.json`);
    writeFileSync(path, JSON.stringify(manifestsOf(edit)));
    return path;
  };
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
      const { status } = await scene.flow();
      const ready = status?.conditions?.find(({ type }) => type === 'Ready');
      const isJudged =
        ready?.observedGeneration === metadata.generation && ['Suspended', 'IncompatibleEdit'].includes(ready!.reason);
      return isJudged && { ready: ready!, warnings: status!.warnings ?? [] };
    });
  };

  await scene.applySecret(STORE_SECRET, postgres.secrets);
  for (const [edit, effect, ...fields] of edits) {
    await apply(base);
    const template = await scene.template();
    const said = [
      ...(await diffFlows([fileOf(base), fileOf(edit)], {})),
      ...(await diffFlows([fileOf(edit)], { cluster: true, kubeconfig: world.api.kubeconfig })),
    ];
    const { ready, warnings } = await apply(edit);
    const move = warnings.find((warning) => warning.includes('resumed'));
    const rolled = JSON.stringify(await scene.template()) !== JSON.stringify(template);
    const done = ready.reason === 'IncompatibleEdit' ? 'Refusal' : move ? 'Move' : rolled ? 'Restart' : 'None';
    expect([done, ...said], JSON.stringify(edit)).toMatchObject([effect, { effect, fields }, { effect, fields }]);
    expect(move ?? ready.message).toContain(fields.join(', '));
  }

  // A file with only a store stands for the flows that use it.
  await apply(base);
  const store = join(world.supervisor.dir, 'store.json');
  writeFileSync(store, JSON.stringify(manifestsOf({ store: postgres.backend('another') })[1]));
  expect(await diffFlows([store], { cluster: true, kubeconfig: world.api.kubeconfig })).toMatchObject([
    { name: 'totals', effect: 'Move' },
  ]);
});
