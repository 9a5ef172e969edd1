import kafkajs from 'kafkajs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BUDGETS, CONFIG_MAPS, DEPLOYMENTS, FLOWS, STORES } from '../../../operator/kube/objects.ts';
import { createTopic, kafkajsClient, withAdmin } from '../../sandbox/index.ts';
import { startProxy } from './proxy.ts';
import { CUSTOMERS, ENRICHED, PAYMENTS, TOTALS } from '../../support/payments.ts';
import { FLOW, Scene, STEP, topicsOf, WORKER } from './scene.ts';
import { World } from './world.ts';

const [V0, V1] = [topicsOf(0), topicsOf(1)];

let world: World;

beforeAll(async () => {
  world = await World.start();
  await world.startOperator({ flags: ['--resync', '4s', '--allow-worker-image'] });
});
afterAll(() => world?.stop());

const kafkaOf = (scene: Scene) => kafkajsClient(scene.kafka, { retry: { retries: 10 } });

async function switchTo(scene: Scene, spec: Record<string, unknown>): Promise<void> {
  await scene.applyFlow(spec);
  await scene.gone(DEPLOYMENTS, WORKER);
  await scene.stopPods();
  await scene.rollOut();
}

describe.concurrent('an edit', () => {
  test('that adds an aggregate rolls the workers and keeps the state', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    const [template, { status }] = [await scene.template(), await scene.flow()];
    await scene.run({ steps: [{ ...STEP, aggregates: { ...STEP.aggregates, games: 'count()' } }] });
    expect(await scene.manifests()).toContain('games: count()');
    expect(await scene.template()).not.toEqual(template);
    expect((await scene.flow()).status?.states?.[0]?.topics).toEqual(status?.states?.[0]?.topics);
  });

  test('that the state cannot follow stalls with the field named, and the old workers run on, heal and scale', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    const [template, manifests] = [await scene.template(), await scene.manifests()];
    const steps = [{ ...STEP, key: 'event.player' }];
    await scene.applyFlow({ steps });
    expect((await scene.reaches('IncompatibleEdit')).message).toMatch(/spec\.steps.*key has changed/);
    await scene.delete(CONFIG_MAPS, WORKER);
    await scene.applyFlow({ steps, replicas: 2 });
    await scene.until('two replicas', async () => (await scene.deployment()).spec.replicas === 2);
    expect([await scene.template(), await scene.manifests()]).toEqual([template, manifests]);
    await scene.run();
    expect(await scene.template()).toEqual(template);
  });

  test('of the prefix stalls, and naming a Kafka store moves nothing', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    await scene.applyFlow({ kafka: { bootstrapServers: [scene.kafka], resourcePrefix: 'other.' } });
    expect((await scene.reaches('IncompatibleEdit')).message).toContain('spec.kafka.resourcePrefix');
    await scene.applyStore({ kafka: {} });
    await scene.run({ storeRef: { name: 'state' } });
    expect(await scene.topics()).toEqual(V0);
  });

  test('that moves the state under Verify names each topic that an administrator must make', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    const kafka = { bootstrapServers: [scene.kafka], topics: { provisioning: 'Verify' } };
    await scene.run({ kafka });
    await scene.applyFlow({ kafka, shufflePartitions: 3 });
    await scene.reaches('TopicMissing', { saying: scene.internal('g1.state-1') });
    await withAdmin(scene.kafka, (admin) => admin.deleteTopics({ topics: [scene.internal('generations')] }));
    await scene.reaches('TopicMissing', { saying: scene.internal('generations') });
    await scene.applyFlow({ kafka });
    await scene.settles(0);
  });

  test('can be undone when a recreated flow turns out not to fit its retained state', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    await scene.delete(FLOWS, FLOW);
    await scene.applyFlow({ steps: [{ ...STEP, key: 'event.player' }] });
    await scene.reaches('IncompatibleEdit', { saying: 'written with another spec.steps[totals].key' });
    await scene.run();
  });

  test('of replicas, suspend or deletionPolicy restarts no worker', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    const template = await scene.template();
    await scene.kubectl('scale', `flow/${FLOW}`, '--replicas=3');
    await scene.rollOut();
    const scale = JSON.parse(await scene.kubectl('get', `flow/${FLOW}`, '--subresource=scale', '-o', 'json'));
    expect(scale.status.replicas).toBe(3);
    expect(
      (await scene.kubectl('get', 'pods', '-l', scale.status.selector, '-o', 'name')).trim().split('\n'),
    ).toHaveLength(3);
    await scene.applyFlow({ suspend: true, deletionPolicy: 'Delete' });
    await scene.reaches('WorkersStopping');
    expect((await scene.deployment()).spec.replicas).toBe(0);
    await scene.stopPods();
    expect((await scene.reaches('Suspended')).status).toBe('True');
    await scene.run();
    expect(await scene.template()).toEqual(template);
  });

  test('of worker reaches the pods, and so does its removal', async (context) => {
    const scene = await Scene.open(world, context);
    const scheduling = { nodeSelector: { disk: 'ssd' }, tolerations: [{ key: 'streams', operator: 'Exists' }] };
    const container = { image: 'example.test/pinned', resources: { limits: { memory: '1Gi' } } };
    await scene.run({
      worker: { ...scheduling, ...container, podLabels: { team: 'a' }, podAnnotations: { note: 'b' } },
    });
    expect(await scene.template()).toMatchObject({
      metadata: { labels: { team: 'a' }, annotations: { note: 'b' } },
      spec: { ...scheduling, containers: [{ ...container, env: [{}, {}, { name: 'MULLION_MEMORY_LIMIT' }] }] },
    });
    await scene.run();
    expect(JSON.stringify(await scene.template())).not.toMatch(/ssd|streams|pinned|MEMORY|team|note/);
  });
});

describe.concurrent('a warning', () => {
  test('says that an edit of startFrom does nothing, until it is undone or the stateVersion changes', async (context) => {
    const scene = await Scene.open(world, context);
    const source = { topics: [scene.source], startFrom: 'Latest' };
    await scene.run();
    await scene.run({ source });
    expect(await scene.warning('spec.source.startFrom')).toMatch(/no effect.*new stateVersion.*put back Earliest/);
    await scene.run();
    expect((await scene.flow()).status?.warnings).toBeUndefined();
    await switchTo(scene, { source, stateVersion: 1 });
    expect((await scene.flow()).status?.warnings).toEqual([
      expect.stringContaining('A window that is open at startFrom'),
    ]);
  });

  test('names the edits that a completed flow ignores', async (context) => {
    const scene = await Scene.open(world, context);
    const source = { topics: [scene.source], stopAt: '2024-01-01T00:00:00Z' };
    await scene.run({ source });
    scene.report = { completed: true };
    await scene.gone(DEPLOYMENTS, WORKER);
    await scene.stopPods();
    await scene.applyFlow({ source, replicas: 2 });
    await scene.reaches('Completed');
    expect((await scene.flow()).status?.warnings).toBeUndefined();
    await scene.applyFlow({ source: { ...source, stopAt: '2025-01-01T00:00:00Z' }, commitInterval: '2s' });
    expect(await scene.warning('has completed')).toMatch(/^spec.source.stopAt, spec.commitInterval: .* no effect/);
  });

  test('says that the sink was made again, until the flow writes to another', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    await withAdmin(scene.kafka, (admin) => admin.deleteTopics({ topics: [scene.sink] }));
    expect(await scene.warning('deleted and made again')).toContain(scene.sink);
    await scene.run({ commitInterval: '2s' });
    await scene.warning('deleted and made again');
    await scene.run({ sink: { topic: `${scene.sink}-2` } });
    expect((await scene.flow()).status?.warnings).toBeUndefined();
  });
});

describe.concurrent('a graph', () => {
  const graphOf = ({ source, sink }: Scene, table: object = {}) => ({
    source: undefined,
    sink: undefined,
    sources: [
      { ...PAYMENTS, topics: [source] },
      { ...CUSTOMERS, topics: [source], ...table },
    ],
    steps: [ENRICHED, TOTALS],
    sinks: [{ from: 'enriched', topic: sink }, { topic: `${sink}-2` }],
  });

  test('waits for, mounts and watches the Secrets of a later source', async (context) => {
    const scene = await Scene.open(world, context);
    const silent = await startProxy();
    context.onTestFinished(silent.close);
    const login = (name: string) => ({ username: 'u', passwordSecretRef: { name, key: 'password' } });
    const kafka = { bootstrapServers: [`127.0.0.1:${silent.port}`], sasl: { mechanism: 'PLAIN', ...login('far') } };
    await scene.applyFlow(graphOf(scene, { kafka }));
    await scene.reaches('SecretMissing', { saying: 'far' });
    const registry = { url: `http://127.0.0.1:${silent.port}`, ...login('other') };
    await scene.applyFlow(graphOf(scene, { format: { avro: { registry } } }));
    await scene.reaches('SecretMissing', { saying: 'other' });
    await scene.applySecret('other', { password: 'first' });
    await scene.rollOut();
    const before = await scene.template();
    expect(JSON.stringify(before.spec.volumes)).toContain('"secret":{"name":"other"');
    await scene.applySecret('other', { password: 'second' });
    await scene.until('new pods', async () => JSON.stringify(await scene.template()) !== JSON.stringify(before));
  });

  test('warns of a later source and a later sink, and completes', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run(graphOf(scene));
    await scene.run(graphOf(scene, { startFrom: 'Latest' }));
    expect(await scene.warning('no effect')).toMatch(/^spec.sources\[1\].startFrom: .*put back Earliest/);
    await withAdmin(scene.kafka, (admin) => admin.deleteTopics({ topics: [`${scene.sink}-2`] }));
    expect(await scene.warning('deleted and made again')).toMatch(/^spec.sinks\[1\].topic: /);
    scene.report = { completed: true };
    await scene.gone(DEPLOYMENTS, WORKER);
    await scene.applyFlow(graphOf(scene));
    expect(await scene.warning('has completed')).toMatch(/^spec.sources\[1\].startFrom: /);
  });

  test('warns of an aggregate added to a global window, until it is removed', async (context) => {
    const scene = await Scene.open(world, context);
    const step = { ...STEP, window: { global: {} }, trigger: { early: { count: 1 } } };
    const steps = [{ ...step, aggregates: { ...STEP.aggregates, events: 'count()' } }];
    await scene.run({ steps: [step] });
    await scene.run({ steps });
    await scene.run({ steps, commitInterval: '2s' });
    expect((await scene.flow()).status?.warnings).toEqual([
      expect.stringMatching(/^spec.steps\[0\].aggregates.events: It was added to a global window/),
    ]);
    await scene.run({ steps: [step] });
    expect((await scene.flow()).status?.warnings).toBeUndefined();
  });
});

describe.concurrent('a new stateVersion', () => {
  test('starts only once the old workers have gone and their transactions are fenced', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    const zombie = kafkaOf(scene).producer({
      transactionalId: scene.internal('task-1-0'),
      maxInFlightRequests: 1,
      idempotent: true,
    });
    context.onTestFinished(() => zombie.disconnect());
    await zombie.connect();
    const transaction = await zombie.transaction();
    await transaction.send({ topic: scene.sink, messages: [{ value: 'late' }] });

    await scene.applyFlow({ stateVersion: 1, steps: [{ ...STEP, key: 'event.player' }] });
    await scene.reaches('WorkersStopping');
    await scene.gone(DEPLOYMENTS, WORKER);
    expect(await scene.manifests()).toContain('stateVersion: 0');
    await scene.stopPods();
    await scene.rollOut();
    expect(await scene.manifests()).toContain('stateVersion: 1');
    await expect(transaction.commit()).rejects.toThrow(/epoch/);
  });

  test('retains the old state, which a return resumes with the spec that it had', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    const [first] = (await scene.flow()).status!.states!;
    await switchTo(scene, { stateVersion: 1, shufflePartitions: 3 });
    await scene.hasTopics(...V0, ...V1);
    await scene.applyFlow({ steps: [{ ...STEP, key: 'event.player' }] });
    expect((await scene.reaches('IncompatibleEdit')).message).toContain('key');
    await switchTo(scene, {});
    expect((await scene.flow()).status).toMatchObject({
      stateVersion: 0,
      states: [{ version: 1, phase: 'Retained' }, first],
    });
  });

  test('deletes the old state under deletionPolicy Delete', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run({ deletionPolicy: 'Delete' });
    await switchTo(scene, { deletionPolicy: 'Delete', stateVersion: 1 });
    await scene.hasTopics(...V1);
    await scene.event('StateDeleted');
  });

  test('under Delete keeps the old state if another flow asks for it', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run({ deletionPolicy: 'Delete' });
    await scene.applyFlow({ flowId: FLOW }, { name: 'copy' });
    await switchTo(scene, { deletionPolicy: 'Delete', stateVersion: 1 });
    expect((await scene.event('StateRetained')).message).toContain('the flow copy claims it');
    expect(await scene.topics()).toEqual([...V0, ...V1]);
  });

  test('is the way out of a lost state topic, which is never made again', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    await withAdmin(scene.kafka, (admin) => admin.deleteTopics({ topics: [scene.internal('state-1')] }));
    await scene.reaches('StateLost');
    expect(await scene.topics()).not.toContain('v0.state-1');
    await switchTo(scene, { stateVersion: 1 });
  });
});

describe.concurrent('healing', () => {
  test('puts back a deleted Deployment, ConfigMap and disruption budget', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    for (const resource of [DEPLOYMENTS, CONFIG_MAPS, BUDGETS]) {
      const { metadata, spec, data } = (await scene.find(resource, WORKER))!;
      await scene.delete(resource, WORKER);
      const again = await scene.until(resource.kind, () => scene.find(resource, WORKER));
      expect([again.spec, again.data]).toEqual([spec, data]);
      expect(again.metadata.uid).not.toBe(metadata.uid);
    }
  });

  test('undoes changes, additions and removals, but not a rollout restart', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    const state = async () => {
      const { spec, metadata } = await scene.deployment();
      return JSON.stringify([spec, metadata.labels, (await scene.find(CONFIG_MAPS, WORKER))?.data]);
    };
    const before = await state();
    for (const edit of [
      ['set', 'image', `deployment/${WORKER}`, 'worker=example.test/other'],
      ['set', 'env', `deployment/${WORKER}`, 'EXTRA=1'],
      ['scale', `deployment/${WORKER}`, '--replicas=5'],
      ['rollout', 'pause', `deployment/${WORKER}`],
      ['label', `deployment/${WORKER}`, 'mullion.dev/flow-'],
      [
        'patch',
        `deployment/${WORKER}`,
        '--type=json',
        '-p',
        '[{"op":"remove","path":"/spec/template/spec/containers/0/livenessProbe"}]',
      ],
      ['patch', `configmap/${WORKER}`, '-p', '{"data":{"manifests.yaml":"{}","more":"x"}}'],
    ]) {
      await scene.kubectl(...edit);
      await scene.until(`"${edit.join(' ')}" to be undone`, async () => (await state()) === before);
    }
    await scene.kubectl('rollout', 'restart', `deployment/${WORKER}`);
    await scene.rollOut();
    expect((await scene.template()).metadata.annotations).toHaveProperty(['kubectl.kubernetes.io/restartedAt']);
  });

  test("restores a state topic's settings at the next resync, which writes nothing to Kubernetes", async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    await scene.polls(2);
    const writes = world.writesIn(scene.namespace);
    const topic = { type: kafkajs.ConfigResourceTypes.TOPIC, name: scene.internal('state-1') };
    await withAdmin(scene.kafka, async (admin) => {
      await admin.alterConfigs({
        validateOnly: false,
        resources: [{ ...topic, configEntries: [{ name: 'cleanup.policy', value: 'delete' }] }],
      });
      await scene.until('the mending', () => new RegExp(`cleanup.policy.* on topic ${topic.name}`).test(world.log()));
      const described = () =>
        admin.describeConfigs({ includeSynonyms: false, resources: [{ ...topic, configNames: ['cleanup.policy'] }] });
      await scene.until(
        'compaction',
        async () => (await described()).resources[0]?.configEntries[0]?.configValue === 'compact',
      );
    });
    expect(world.writesIn(scene.namespace)).toEqual(writes);
  });
});

describe.concurrent('deleting a flow', () => {
  test('keeps its state by default, and a new flow of that name finds it', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    const { status } = await scene.flow();
    await scene.delete(FLOWS, FLOW);
    expect(await scene.find(FLOWS, FLOW)).toBeUndefined();
    await scene.run();
    expect((await scene.flow()).status?.states).toEqual(status?.states);
  });

  test('under Delete removes its internal topics after its workers, and never the sink', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run({ deletionPolicy: 'Delete' });
    await scene.delete(FLOWS, FLOW);
    await scene.reaches('WorkersStopping');
    await scene.gone(DEPLOYMENTS, WORKER);
    expect(await scene.topics()).toEqual(V0);
    await scene.stopPods();
    await scene.gone(FLOWS, FLOW);
    await scene.hasTopics();
    expect(await withAdmin(scene.kafka, (admin) => admin.listTopics())).toEqual(
      expect.arrayContaining([scene.source, scene.sink]),
    );
  });

  test('under Delete also removes the versions that it had retained', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    await switchTo(scene, { stateVersion: 1 });
    await scene.applyFlow({ stateVersion: 1, deletionPolicy: 'Delete' });
    await scene.reaches('Running');
    expect(await scene.topics()).toEqual([...V0, ...V1]);
    await scene.deleteFlow();
    await scene.hasTopics();
  });

  test('under Delete leaves its state to a flow with its flowId that comes just after', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run({ deletionPolicy: 'Delete' });
    const topics = (await scene.flow()).status?.states?.[0]?.topics;
    await scene.delete(FLOWS, FLOW);
    scene.flowName = 'renamed';
    await scene.applyFlow({ deletionPolicy: 'Delete', flowId: FLOW });
    await scene.reaches('Provisioning', { saying: `${FLOW} is being deleted` });
    await scene.stopPods();
    await scene.rollOut();
    await scene.event('CleanupPending');
    expect((await scene.flow()).status?.states?.[0]?.topics).toEqual(topics);
  });

  test("under Delete leaves another installation's state alone", async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run({ deletionPolicy: 'Delete' });
    scene.report = { problem: { reason: 'FlowIdInUse', message: 'Another installation has it.' } };
    await scene.reaches('FlowIdInUse');
    await scene.deleteFlow();
    await scene.gone(FLOWS, FLOW);
    await scene.event('StateRetained');
    expect(await scene.topics()).toEqual(V0);
  });

  test('under Delete leaves the topics that an administrator made', async (context) => {
    const scene = await Scene.open(world, context);
    const spec = {
      deletionPolicy: 'Delete',
      steps: [{ name: 'pass' }],
      kafka: { bootstrapServers: [scene.kafka], topics: { provisioning: 'Verify' } },
    };
    await scene.applyFlow(spec);
    expect((await scene.reaches('TopicMissing')).message).toContain(scene.internal('state-0'));
    await createTopic(scene.kafka, scene.internal('state-0'), 1, { 'cleanup.policy': 'compact' });
    for (const topic of [scene.sink, `mullion.${scene.namespace}.${FLOW}.dead-letter`])
      await createTopic(scene.kafka, topic);
    await scene.rollOut();
    await scene.deleteFlow();
    await scene.gone(FLOWS, FLOW);
    expect(await scene.topics()).toEqual(['v0.state-0']);
  });

  test('says what blocks the cleanup, and deletionPolicy Retain is the way out', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run({ deletionPolicy: 'Delete' });
    const stranger = kafkaOf(scene).consumer({ groupId: scene.internal() });
    context.onTestFinished(() => stranger.disconnect());
    await stranger.subscribe({ topics: [scene.source] });
    await stranger.run({ eachBatch: async () => undefined });
    await scene.deleteFlow();
    expect((await scene.reaches('CleanupBlocked')).message).toMatch(/still has members.*deletionPolicy to Retain/);
    await scene.event('CleanupBlocked');
    await scene.applyFlow({ deletionPolicy: 'Retain' });
    await scene.gone(FLOWS, FLOW);
    expect(await scene.topics()).toEqual(V0);
  });

  test('with its namespace does not hang on a broker that is gone', async (context) => {
    const scene = await Scene.open(world, context);
    const broker = await startProxy(Number(scene.kafka.split(':')[1]));
    await scene.applyStore({ kafka: {} });
    await scene.run({
      deletionPolicy: 'Delete',
      storeRef: { name: 'state' },
      kafka: { bootstrapServers: [`127.0.0.1:${broker.port}`] },
    });
    broker.close();
    await scene.kubectl('delete', 'namespace', scene.namespace, '--wait=false');
    await scene.delete(STORES, 'state');
    await scene.deleteFlow();
    await scene.gone(FLOWS, FLOW);
    await scene.gone(STORES, 'state');
    expect(world.log()).toMatch(new RegExp(`leaves these topics.*${scene.internal('state-1')}`));
  });
});

test.concurrent('a store is held only while a flow uses it, and its flows run on meanwhile', async (context) => {
  const scene = await Scene.open(world, context);
  await scene.applyStore({ kafka: {} });
  await scene.storeReaches('Available');
  expect((await scene.find(STORES, 'state'))?.metadata.finalizers).toBeUndefined();
  await scene.run({ storeRef: { name: 'state' } });
  await scene.delete(STORES, 'state');
  expect((await scene.storeReaches('InUse')).message).toContain(FLOW);
  await scene.polls(2);
  await scene.reaches('Running');
  await scene.delete(FLOWS, FLOW);
  await scene.gone(STORES, 'state');
});
