import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { STALL_REASONS } from '../../../api/worker-report.ts';
import {
  BUDGETS,
  CONFIG_MAPS,
  CONNECTIONS,
  DEPLOYMENTS,
  FLOWS,
  PODS,
  SNAPSHOTS,
  STORES,
} from '../../../operator/kube/objects.ts';
import { attempt, createTopic, freePort, tool, uniqueName, withAdmin } from '../../sandbox/index.ts';
import { healthOf, kustomize } from './argocd.ts';
import { startProxy } from './proxy.ts';
import { input, task } from '../../support/reports.ts';
import { FLOW, Scene, STEP, topicsOf, WORKER } from './scene.ts';
import { World, type Operator } from './world.ts';

let world: World;
let operator: Operator;

// With the default resync, whatever happens here happens because of a watch or a report.
beforeAll(async () => {
  world = await World.start();
  operator = await world.startOperator();
});
afterAll(() => world?.stop());

async function trueConditions(scene: Scene): Promise<string[]> {
  const { status } = await scene.flow();
  return status!.conditions!.filter((each) => each.status === 'True').map(({ type }) => type);
}

describe.concurrent('a new flow', () => {
  test('gets its topics and workers, and is Ready only once they have rolled out', async (context) => {
    const scene = await Scene.open(world, context);
    const tracking = {
      labels: { 'app.kubernetes.io/instance': 'app' },
      annotations: { 'argocd.argoproj.io/tracking-id': 'app' },
    };
    const { metadata, status } = await scene.applyFlow({}, tracking);
    expect(status).toEqual({ observedGeneration: -1 });
    await scene.reaches('WorkersStarting');
    expect(await trueConditions(scene)).toEqual(['Reconciling']);
    expect(await scene.topics()).toEqual(topicsOf(0));
    for (const resource of [DEPLOYMENTS, CONFIG_MAPS, BUDGETS]) {
      const child = await scene.find(resource, WORKER);
      expect(child?.metadata.ownerReferences).toMatchObject([{ uid: metadata.uid, controller: true }]);
      expect(JSON.stringify(child)).not.toMatch(/argocd|kubernetes.io\/instance/);
    }

    await scene.startPods();
    await scene.kubectl('wait', '--for=condition=Ready', '--timeout=120s', `flow/${FLOW}`);
    await scene.reaches('NoInput', { type: 'Producing' });
    expect(await trueConditions(scene)).toEqual(['Ready']);
    expect(await scene.kubectl('get', 'mullion')).toMatch(
      /READY +REASON +PRODUCING +WORKERS +AGE\n\S*totals +True +Running +False +1 /,
    );
    const system = await world.api.get<{ metadata: { uid: string } }>('namespace', 'kube-system');
    const flow = await scene.flow();
    expect(flow.status).toMatchObject({ observedGeneration: 1, installation: system.metadata.uid });
    expect(flow.metadata.finalizers).toBeUndefined();
    expect((await scene.event('Running')).type).toBe('Normal');
  });

  test('stalls on an invalid expression, names it, and makes nothing', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.applyFlow({ steps: [{ ...STEP, filter: 'event.score >' }] });
    expect((await scene.reaches('InvalidSpec')).message).toContain('spec.steps[0].filter');
    expect(await trueConditions(scene)).toEqual(['Stalled']);
    expect((await scene.event('InvalidSpec')).type).toBe('Warning');
    expect([await scene.topics(), await scene.list(DEPLOYMENTS)]).toEqual([[], []]);
  });

  test('waits for a missing store, and starts when it comes', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.applyFlow({ storeRef: { name: 'state' } });
    expect((await scene.reaches('StoreNotFound')).message).toContain('WindowStore state');
    expect(await trueConditions(scene)).toEqual(['Reconciling']);
    await scene.applyStore({ kafka: {} });
    await scene.rollOut();
    expect(parseAllDocuments(await scene.manifests()).map((each) => each.get('kind'))).toEqual([
      'AggregationFlow',
      'WindowStore',
    ]);
  });

  test('waits for a missing source topic, and starts when it comes', async (context) => {
    const scene = await Scene.open(world, context);
    const topic = uniqueName('later');
    await scene.applyFlow({ source: { topics: [topic] } });
    expect((await scene.reaches('TopicMissing')).message).toContain(topic);
    await createTopic(scene.kafka, topic);
    await scene.rollOut();
  });

  test('names a broker that never answers, and holds up no other flow meanwhile', async (context) => {
    const [stuck, other] = [await Scene.open(world, context), await Scene.open(world, context)];
    const silent = await startProxy();
    context.onTestFinished(silent.close);
    const kafka = { bootstrapServers: [`127.0.0.1:${silent.port}`] };
    for (let count = 0; count < 24; count++)
      await stuck.applyFlow({ kafka }, { name: count ? `stuck-${count}` : FLOW });
    await other.run();
    expect((await stuck.reaches('BrokerUnreachable')).message).toContain(`127.0.0.1:${silent.port}`);
  });

  test("stalls, and leaves someone else's Deployment of its workers' name alone", async (context) => {
    const scene = await Scene.open(world, context);
    await scene.kubectl('create', 'deployment', WORKER, '--image=example.test/theirs');
    await scene.applyFlow();
    await scene.reaches('NameInUse');
    expect((await scene.deployment()).metadata.generation).toBe(1);
  });

  test('stalls while another flow in the namespace has its flowId', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    await scene.applyFlow({ flowId: FLOW }, { name: 'copy' });
    expect((await scene.reaches('FlowIdInUse', { name: 'copy' })).message).toContain(`flow ${FLOW}`);
    await scene.delete(FLOWS, FLOW);
    await scene.reaches('WorkersStarting', { name: 'copy' });
  });

  test('may not choose an image or take over the labels that select its pods', async (context) => {
    const scene = await Scene.open(world, context);
    await expect(scene.applyFlow({ worker: { podLabels: { 'mullion.dev/flow': 'other' } } })).rejects.toThrow(
      'Use other keys',
    );
    await scene.applyFlow({ worker: { image: 'example.test/mine' } });
    expect((await scene.reaches('InvalidSpec')).message).toContain('spec.worker.image');
  });

  test('stalls with the cause when Kubernetes refuses its scheduling settings', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.applyFlow({ worker: { affinity: { nodeAfinity: {} } } });
    expect((await scene.reaches('WorkersRejected')).message).toContain('nodeAfinity');
  });

  test('is warned of a compacted sink and of more replicas than tasks', async (context) => {
    const scene = await Scene.open(world, context);
    await createTopic(scene.kafka, scene.sink, 1, { 'cleanup.policy': 'compact' });
    await scene.run({ replicas: 2 });
    expect((await scene.flow()).status?.warnings).toEqual([
      expect.stringContaining('is compacted'),
      expect.stringContaining('Lower replicas'),
    ]);
    await scene.event('SpecWarning');
  });
});

describe.concurrent("the workers' reports", () => {
  test('stall the flow for each fault that needs a person, and release it afterwards', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    for (const reason of STALL_REASONS) {
      scene.report = { tasks: [task({ phase: 'Stalled', problem: { reason, message: `It is ${reason}.` } })] };
      expect((await scene.reaches(reason)).message).toBe(`It is ${reason}.`);
      expect(await trueConditions(scene)).toEqual(['Stalled']);
    }
    scene.report = { problem: { reason: 'not a known reason', message: 'Trying again.' } };
    await scene.reaches('WorkerRetrying');
    scene.report = { tasks: [task({ phase: 'Restoring' })] };
    await scene.reaches('Restoring');
    scene.report = {};
    await scene.reaches('Running');
  });

  test('explain why there is no output, while the flow stays Ready', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    const idle = input({ partition: 3, state: 'Idle', watermark: 0, watermarkSince: 1000 });
    const unmatched = { step: 'enriched', typesDiffer: true, message: 'The keys are numbers and strings.' };
    for (const [reason, fields, saying] of [
      ['NoInput', {}, scene.source],
      ['AllFiltered', { counts: { records: 9, filtered: 9 } }, 'source.filter'],
      ['FieldNeverSeen', { counts: { records: 9, filtered: 9 }, fieldsNeverSeen: ['event.scor'] }, 'event.scor'],
      ['AllDeadLettered', { counts: { records: 9, deadLetters: { BadTime: 9 } } }, 'source.time.format'],
      ['WatermarkHeld', { counts: { records: 9 }, openWindows: 1, inputs: [idle] }, 'Partition 3'],
      ['NeverMatched', { counts: { records: 9 }, neverMatched: [unmatched] }, unmatched.message],
      ['ResultsWritten', { counts: { records: 9, results: 1 } }, scene.sink],
    ] as const) {
      scene.report = { tasks: [task(fields)] };
      await scene.reaches(reason, { type: 'Producing', saying });
      expect(await trueConditions(scene)).toContain('Ready');
    }
    expect(await scene.kubectl('describe', 'flow', FLOW)).toMatch(/Warning +WatermarkHeld/);
    expect((await scene.event('NeverMatched')).type).toBe('Warning');
  });

  test('cause no write while only their figures move', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.applyStore({ kafka: {} });
    const progress = (count: number) => ({
      tasks: [task({ counts: { records: count, results: count }, inputs: [input({ lag: count, watermark: count })] })],
    });
    scene.report = progress(1);
    await scene.run({
      storeRef: { name: 'state' },
      worker: { resources: { requests: { cpu: '0.5' }, limits: { memory: 1073741824 } } },
    });
    await scene.reaches('ResultsWritten', { type: 'Producing' });
    await scene.polls(2);
    const writes = () => world.writesIn(scene.namespace).filter((write) => !write.includes('-worker-report'));
    const before = writes();
    for (const count of [2, 3, 4]) {
      scene.report = progress(count);
      await scene.polls(2);
    }
    expect(before).not.toEqual([]);
    expect(writes()).toEqual(before);
  });

  test('complete the flow, whose workers then go for good unless stateVersion changes', async (context) => {
    const scene = await Scene.open(world, context);
    const source = { topics: [scene.source], stopAt: 'Latest' };
    await scene.run({ source });
    scene.report = { completed: true };
    await scene.gone(DEPLOYMENTS, WORKER);
    await scene.reaches('WorkersStopping');
    await scene.stopPods();
    expect((await scene.reaches('Completed')).status).toBe('True');
    await scene.applyFlow({ source, replicas: 3, commitInterval: '2s' });
    await scene.reaches('Completed');
    expect([await scene.list(DEPLOYMENTS), await scene.list(BUDGETS)]).toEqual([[], []]);
    scene.report = {};
    await scene.run({ source, stateVersion: 1 });
  });

  test('bring the growth of the first state topic forward when the source has gained partitions', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    await withAdmin(scene.kafka, (admin) =>
      admin.createPartitions({ topicPartitions: [{ topic: scene.source, count: 3 }] }),
    );
    scene.report = { problem: { reason: 'TopicMissing', message: 'A state partition is missing.' } };
    const offsets = () => withAdmin(scene.kafka, (admin) => admin.fetchTopicOffsets(scene.internal('state-0')));
    await scene.until('three state partitions', async () => (await offsets()).length === 3);
  });

  test('leave the flow Ready when they cannot be fetched', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.applyFlow();
    await scene.startPods(await freePort());
    await scene.reaches('WorkersUnreachable', { type: 'Producing' });
    expect(await trueConditions(scene)).toEqual(['Ready']);
  });
});

test.concurrent(
  'a pod that cannot start is named, and stalls the flow once its Deployment gives up',
  async (context) => {
    const scene = await Scene.open(world, context);
    await scene.run();
    const [{ metadata }] = await scene.list(PODS);
    const containerStatuses = [
      {
        name: 'worker',
        image: 'x',
        imageID: '',
        ready: false,
        restartCount: 0,
        state: { waiting: { reason: 'ImagePullBackOff' } },
      },
    ];
    await world.client.apply(
      PODS,
      { metadata: { namespace: scene.namespace, name: metadata.name }, status: { containerStatuses } },
      'status',
    );
    await scene.setDeploymentStatus(0);
    await scene.reaches('WorkersStarting', { saying: 'image cannot be pulled' });
    await scene.setDeploymentStatus(0, {
      conditions: [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }],
    });
    expect((await scene.reaches('WorkersFailing')).message).toContain(metadata.name);
  },
);

test.concurrent("the operator's metrics pass promtool and show each flow's conditions", async (context) => {
  const scene = await Scene.open(world, context);
  await scene.run();
  const metrics = await operator.get('/metrics');
  expect(metrics).toContain(
    `mullion_flow_condition{namespace="${scene.namespace}",flow="${FLOW}",type="Ready",status="True",reason="Running"} 1`,
  );
  expect(metrics).toContain('mullion_operator_leader 1');
  expect(await attempt(await tool('promtool'), ['check', 'metrics'], { input: metrics })).toMatchObject({
    code: 0,
    stderr: '',
  });
});

describe.concurrent('Argo CD', () => {
  const health = (object: unknown) => healthOf(world, object);

  test("gives each health to the flow's statuses", async (context) => {
    const scene = await Scene.open(world, context);
    expect(await health(await scene.applyFlow())).toBe('Progressing');
    await scene.reaches('WorkersStarting');
    expect(await health(await scene.flow())).toBe('Progressing');
    await scene.rollOut();
    expect(await health(await scene.flow())).toBe('Healthy');
    expect(await health(await scene.applyFlow({ shufflePartitions: 3 }))).toBe('Progressing');
    await scene.reaches('MovingState');
    expect(await health(await scene.flow())).toBe('Progressing');
    await scene.applyFlow({ steps: [{ ...STEP, key: 'event.player' }] });
    await scene.reaches('IncompatibleEdit');
    expect(await health(await scene.flow())).toBe('Degraded');
    await scene.applyFlow({ suspend: true });
    await scene.stopPods();
    await scene.reaches('Suspended');
    expect(await health(await scene.flow())).toBe('Suspended');
  });

  test("gives each health to the store's statuses", async (context) => {
    const scene = await Scene.open(world, context);
    expect(await health(await scene.applyStore({ kafka: {} }))).toBe('Progressing');
    await scene.storeReaches('Available');
    expect(await health(await scene.find(STORES, 'state'))).toBe('Healthy');
    await scene.applyStore({ kafka: {}, keepClosed: '99999999999d' });
    await scene.storeReaches('InvalidSpec');
    expect(await health(await scene.find(STORES, 'state'))).toBe('Degraded');
  });

  test("gives each health to the connection's statuses", async (context) => {
    const scene = await Scene.open(world, context);
    const metadata = { namespace: scene.namespace, name: 'main' };
    const apply = (spec: object) =>
      world.client.apply(CONNECTIONS, { metadata, spec: { bootstrapServers: [scene.kafka], ...spec } });
    expect(await health(await apply({}))).toBe('Progressing');
    await scene.reaches('Available', { resource: CONNECTIONS, name: 'main' });
    expect(await health(await scene.find(CONNECTIONS, 'main'))).toBe('Healthy');
    await apply({ tls: {} });
    await scene.reaches('TlsFailed', { resource: CONNECTIONS, name: 'main' });
    expect(await health(await scene.find(CONNECTIONS, 'main'))).toBe('Degraded');
  });

  test("gives each health to the snapshot's statuses", async (context) => {
    const scene = await Scene.open(world, context);
    expect(await health(await scene.applySnapshot('saved'))).toBe('Progressing');
    await scene.snapshotReaches('saved', 'FlowNotFound');
    await scene.run();
    await scene.snapshotReaches('saved', 'Cutting');
    expect(await health(await scene.find(SNAPSHOTS, 'saved'))).toBe('Progressing');
    await expect(scene.applySnapshot('saved', { flowRef: { name: 'other' } })).rejects.toThrow('flowRef cannot change');
    await scene.delete(FLOWS, FLOW);
    await scene.snapshotReaches('saved', 'SnapshotFailed');
    expect(await health(await scene.find(SNAPSHOTS, 'saved'))).toBe('Degraded');
  });

  test.for(['staging', 'production'])("finds the example's %s overlay as it was applied", async (overlay) => {
    const manifests = parseAllDocuments(await kustomize(`overlays/${overlay}`)).map((each) => each.toJS());
    await world.api.kubectl(['create', 'namespace', manifests[0].metadata.namespace]);
    // A dry run, since the example's servers are nobody's here.
    const stored = JSON.parse(await world.api.apply(manifests, '--server-side', '--dry-run=server', '-o', 'json'));
    expect(stored.items).toMatchObject(manifests);
    expect(manifests.map(({ kind }) => kind).sort()).toEqual(['AggregationFlow', 'WindowStore']);
  });
});
