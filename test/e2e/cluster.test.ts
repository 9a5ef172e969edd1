// One file, so that all of these share one cluster. The operator runs under the chart's RBAC, and every namespace
// enforces the restricted Pod Security profile.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SILENT } from '../../scripts/demo/narrator.ts';
import { clusterVenue } from '../../scripts/demo/on-cluster.ts';
import { tellStory } from '../../scripts/demo/story.ts';
import { IMAGE, OPERATOR_NAMESPACE, startInstallation, type Installation } from '../sandbox/cluster/installation.ts';
import { NODE_ADDRESS } from '../sandbox/cluster/node-config.ts';
import { type Pod, RunningFlow } from '../sandbox/cluster/running-flow.ts';
import {
  consume,
  consumeJson,
  createTopic,
  produce,
  restrictedNamespace,
  waitFor,
  withAdmin,
} from '../sandbox/index.ts';
import { startPostgres, type Postgres } from '../sandbox/stores/postgres.ts';
import { connectionManifest, flowManifest, secretManifest } from '../support/flows.ts';
import { COUNTRY_TOTALS, CUSTOMER_ROWS, CUSTOMERS, LARGE_PAYMENT } from '../support/payments.ts';
import { PAYMENT_EVENTS, PAYMENTS, PAYMENTS_GRAPH } from '../support/payments.ts';
import { Tenant } from './tenant.ts';

const NEXT_TAG = 'next';
const NEXT_IMAGE = IMAGE.replace(/:.*/, `:${NEXT_TAG}`);

let site: Installation;
let postgres: Postgres;

const operatorPods = async (): Promise<Pod[]> => {
  const selector = 'app.kubernetes.io/name=mullion-operator';
  return (await site.cluster.get<{ items: Pod[] }>('pods', '-n', OPERATOR_NAMESPACE, '-l', selector)).items;
};

const leader = (): Promise<string> =>
  site.cluster.kubectl([
    'get',
    'lease/mullion-operator',
    '-n',
    OPERATOR_NAMESPACE,
    '-o=jsonpath={.spec.holderIdentity}',
  ]);

/** Waits until one of the operator's present pods leads, and returns its name. */
const leadingPod = (): Promise<string> =>
  waitFor('a leader', async () => {
    const holder = await leader();
    const live = (await operatorPods()).filter((pod) => !pod.metadata.deletionTimestamp);
    return live.find((pod) => holder.startsWith(pod.metadata.name))?.metadata.name;
  });

/** Differs once a pod is replaced or its container restarts. */
const lives = (pods: Pod[]): string[] =>
  pods.map(({ metadata, status }) => `${metadata.uid} ${status.containerStatuses?.[0]?.restartCount}`).sort();

const replaced = (flow: RunningFlow, before: Pod[]): Promise<Pod[]> =>
  flow.until('new workers', async () => {
    const pods = await flow.ready(before.length);
    return pods.every(({ metadata }) => before.every((old) => old.metadata.uid !== metadata.uid)) && pods;
  });

async function offerDatabase(database: string, password: string): Promise<object> {
  await postgres.psql(
    `CREATE USER ${database} PASSWORD '${password}'; CREATE DATABASE ${database} OWNER ${database}`,
    'postgres',
  );
  const passwordSecretRef = { name: 'database', key: 'password' };
  return { host: NODE_ADDRESS, port: postgres.port, database, username: database, passwordSecretRef };
}

beforeAll(async () => {
  await Promise.all([
    startInstallation().then((started) => (site = started)),
    startPostgres().then((started) => (postgres = started)),
  ]);
  await Promise.all([
    site.install({ autoscalingWindow: '500ms' }),
    site.cluster.offerToPods(postgres.port),
    site.cluster.tagImage(IMAGE, NEXT_IMAGE),
  ]);
});

afterAll(() => Promise.all([site?.stop(), postgres?.stop()]));

test('a flow of two workers, one killed on the way, completes with exact results and no worker left', async () => {
  const { got, expected } = await tellStory(clusterVenue(site, SILENT), SILENT);
  expect(got).toEqual(expected);
});

test('a graph with a table and two sinks completes with exact results, though the table has no stopAt', async () => {
  const { cluster, bootstrap, podBootstrap } = site;
  await cluster.apply(restrictedNamespace('graph'));
  for (const [topic, values] of [
    [PAYMENTS.topics[0]!, PAYMENT_EVENTS],
    [CUSTOMERS.topics[0]!, CUSTOMER_ROWS],
  ] as const) {
    await createTopic(bootstrap, topic, 2);
    await produce(
      bootstrap,
      topic,
      values.map((value) => JSON.stringify(value)),
    );
  }
  const sources = [{ ...PAYMENTS, stopAt: 'Latest' }, CUSTOMERS];
  const spec = {
    ...PAYMENTS_GRAPH,
    sources,
    kafka: { bootstrapServers: [podBootstrap] },
    shufflePartitions: 2,
    replicas: 2,
  };
  await cluster.apply(flowManifest(spec, { name: 'payments' }), '-n', 'graph');

  await new RunningFlow(cluster, 'graph', 'payments').completed();

  const totals = await consumeJson<{ country: string }>(bootstrap, 'by-country');
  expect(totals.sort((a, b) => a.country.localeCompare(b.country))).toEqual(COUNTRY_TOTALS);
  expect(await consumeJson(bootstrap, 'large')).toEqual([LARGE_PAYMENT]);
});

test('the view role reads flows, the edit role writes and scales them, and neither writes status', async () => {
  const { cluster } = site;
  for (const role of ['view', 'edit']) {
    await cluster.kubectl(['create', 'rolebinding', role, `--clusterrole=${role}`, `--user=${role}`]);
  }
  await waitFor(
    'the bindings',
    async () =>
      (await cluster.may('view', 'list', 'aggregationflows')) && cluster.may('edit', 'create', 'windowstores'),
  );
  expect(await cluster.may('view', 'create', 'aggregationflows')).toBe(false);
  expect(await cluster.may('edit', 'patch', 'aggregationflows', '--subresource=scale')).toBe(true);
  expect(await cluster.may('edit', 'patch', 'aggregationflows', '--subresource=status')).toBe(false);
});

test('a backlog brings a second worker, which goes again afterwards, and the spec is never written', async () => {
  const { cluster, bootstrap, podBootstrap } = site;
  const [name, batch] = ['elastic', 20_000];
  await Promise.all([cluster.apply(restrictedNamespace(name)), createTopic(bootstrap, name, 2)]);
  // Each event is dear, so that kcat can outrun a worker on any machine.
  const source = { topics: [name], filter: 'lists.range(event.cost).all(n, n >= 0)' };
  const spec = {
    kafka: { connectionRef: { name: 'main' } },
    source,
    steps: [
      { name: 'all', key: 'event.cost', window: { tumbling: { size: '1h' } }, aggregates: { events: 'count()' } },
    ],
    sink: { topic: `${name}-out` },
    shufflePartitions: 1,
    autoscaling: { maxReplicas: 2 },
  };
  const manifests = [connectionManifest({ bootstrapServers: [podBootstrap] }), { ...flowManifest({}, { name }), spec }];
  await cluster.apply(manifests, '-n', name);
  const flow = new RunningFlow(cluster, name, name);
  await flow.ready(1);
  const groupId = (await flow.get()).status!.consumerGroup!;

  let sent = 0;
  const lag = async (): Promise<number> => {
    const [topic] = await withAdmin(bootstrap, (admin) => admin.fetchOffsets({ groupId, topics: [name] }));
    return topic!.partitions.reduce((left, { offset }) => left - Math.max(0, Number(offset)), sent);
  };
  await flow.until('a second worker', async () => {
    if ((await lag()) <= batch) {
      const events = Array<string>(batch).fill('{"cost":3000}');
      await Promise.all([0, 1].map((partition) => produce(bootstrap, name, events, { partition })));
      sent += 2 * batch;
    }
    return (await flow.pods()).length === 2;
  });
  await flow.ready(2);
  await flow.until('the end of the backlog', async () => (await lag()) === 0);
  await flow.ready(1);

  const { metadata, spec: stored } = await flow.get();
  expect([metadata.generation, stored.replicas]).toEqual([1, 1]);
  const events = await cluster.kubectl(['get', 'events', '-n', name, '--field-selector=reason=Scaled']);
  expect(events).toMatch(/From 1 worker to 2\. .* with a backlog of [\d,]+\. The workers are busy \d+%/);
  expect(events).toMatch(/From 2 workers to 1\. 0 records a second/);
  await flow.kubectl('delete');
});

// These run in order on two flows that read one topic, into which events flow throughout. The last checks every result.
describe('with events flowing', () => {
  let tenant: Tenant;
  let onKafka: RunningFlow;
  let onPostgres: RunningFlow;

  beforeAll(async () => {
    tenant = await Tenant.open(site, 'day-two');
    // In the reverse of the order that they need each other.
    onKafka = await tenant.applyFlow('on-kafka');
    onPostgres = await tenant.applyFlow('on-postgres', { storeRef: { name: 'database' } });
    await tenant.applyStore('database', { postgres: await offerDatabase('ledger', 'first'), syncInterval: '1s' });
    await tenant.apply(secretManifest('database', { password: 'first' }));
    await Promise.all([onKafka.ready(1), onPostgres.ready(1)]);
    await Promise.all([tenant.producing(onKafka), tenant.producing(onPostgres)]);
  });

  afterAll(() => tenant?.feed.stop());

  test('a PostgreSQL store shows the open windows in its view', async () => {
    const query = `\\connect ledger\nSELECT DISTINCT step FROM mullion.open_windows WHERE (result->>'flights')::int > 0`;
    expect(await waitFor('rows', async () => (await postgres.psql(query, 'postgres')).join())).toBe('daily');
  });

  test('an operator upgrade that holds the worker image back restarts no worker', async () => {
    const workers = async (): Promise<string[]> => lives([...(await onKafka.ready(1)), ...(await onPostgres.ready(1))]);
    const before = await workers();
    await site.install({ replicas: 2, image: { tag: NEXT_TAG }, worker: { image: IMAGE } });
    await waitFor('the old operator to go', async () =>
      (await operatorPods()).every((pod) => pod.spec.containers[0]!.image === NEXT_IMAGE),
    );
    await leadingPod();
    // An edit that leaves the pods alone: once it is observed, the new operator has been through the flow.
    await Promise.all([onKafka, onPostgres].map((flow) => flow.edit({ deletionPolicy: 'Delete' })));
    expect(await workers()).toEqual(before);
  });

  test('an upgrade of the worker image rolls the workers', async () => {
    const before = await Promise.all([onKafka.ready(1), onPostgres.ready(1)]);
    await site.install({ replicas: 2, image: { tag: NEXT_TAG } });
    const after = await Promise.all([replaced(onKafka, before[0]), replaced(onPostgres, before[1])]);
    expect(after.flat().map((pod) => pod.spec.containers[0]!.image)).toEqual([NEXT_IMAGE, NEXT_IMAGE]);
  });

  test('a safe edit made just after the leader is killed rolls the workers and takes effect', async () => {
    const before = await onKafka.ready(1);
    await site.cluster.killContainer(OPERATOR_NAMESPACE, await leadingPod());
    const [step] = (await onKafka.get()).spec.steps;
    await onKafka.edit({
      steps: [{ ...step, aggregates: { ...step!.aggregates, routes: 'countDistinct(event.destination)' } }],
    });
    await replaced(onKafka, before);
    await onKafka.until('the added aggregate', async () => {
      const results = await consumeJson<{ result: { routes?: number } }>(site.bootstrap, tenant.sinkOf(onKafka));
      return results.some(({ result }) => result.routes);
    });
  });

  test('a rotated Secret rolls just the workers that use it, and they log in with the new password', async () => {
    const [others, users] = await Promise.all([onKafka.ready(1), onPostgres.ready(1)]);
    await postgres.psql(`ALTER USER ledger PASSWORD 'second'`, 'postgres');
    await tenant.apply(secretManifest('database', { password: 'second' }));
    await replaced(onPostgres, users);
    await tenant.producing(onPostgres);
    expect(lives(await onKafka.ready(1))).toEqual(lives(others));
  });

  test('kubectl scale goes from 1 to 3 and back, and leaves the first worker running', async () => {
    const [first] = lives(await onPostgres.ready(1));
    await onPostgres.kubectl('scale', '--replicas=3');
    expect(lives(await onPostgres.ready(3))).toContain(first);
    await tenant.producing(onPostgres);
    await onPostgres.kubectl('scale', '--replicas=1');
    await onPostgres.ready(1);
  });

  test('a HorizontalPodAutoscaler raises a flow to its minReplicas', async () => {
    const scaleTargetRef = { apiVersion: 'mullion.dev/v1alpha1', kind: 'AggregationFlow', name: onKafka.name };
    await tenant.apply({
      apiVersion: 'autoscaling/v2',
      kind: 'HorizontalPodAutoscaler',
      metadata: { name: 'on-kafka' },
      spec: { scaleTargetRef, minReplicas: 2, maxReplicas: 4 },
    });
    await onKafka.ready(2);
    expect(await onKafka.kubectl('get', '--subresource=scale', '-o=jsonpath={.status.replicas}')).toBe('2');
  });

  test('after all that, both flows complete with exact results', async () => {
    await tenant.feed.stop();
    for (const { got, expected } of await Promise.all([tenant.finish(onKafka), tenant.finish(onPostgres)])) {
      expect(got).toEqual(expected);
    }
  });
});

test('deleting a namespace with a running flow, its store and their Secret removes their state', async ({
  onTestFinished,
}) => {
  const tenant = await Tenant.open(site, 'doomed');
  onTestFinished(() => tenant.feed.stop());
  await tenant.apply(secretManifest('database', { password: 'doomed' }));
  await tenant.applyStore('database', { postgres: await offerDatabase('doomed', 'doomed'), deletionPolicy: 'Delete' });
  const flow = await tenant.applyFlow('doomed', { storeRef: { name: 'database' }, deletionPolicy: 'Delete' });
  await flow.ready(1);
  expect((await flow.get()).metadata.finalizers).toHaveLength(1);

  await site.cluster.kubectl(['delete', 'namespace', 'doomed', '--wait=false']);

  await flow.until(
    'the namespace to go',
    async () => !(await site.cluster.kubectl(['get', 'namespaces'])).includes('doomed'),
  );
  const topics = await withAdmin(site.bootstrap, (admin) => admin.listTopics());
  expect(topics.filter((name) => name.startsWith('mullion.doomed.'))).toEqual(['mullion.doomed.doomed.dead-letter']);
  const tables = "SELECT count(*) FROM pg_tables WHERE schemaname = 'mullion'";
  expect(await postgres.psql(tables, 'postgres', 'doomed')).toEqual(['0']);
});

test("an operator with namespaced Roles only runs a flow through the chart's stream adapter", async ({
  onTestFinished,
}) => {
  const { cluster } = site;
  const tenant = await Tenant.open(site, 'listed');
  onTestFinished(() => tenant.feed.stop());
  const [token, tokenSecretRef] = [
    secretManifest('adapter', { token: 'a-token-for-this-test' }),
    { name: 'adapter', key: 'token' },
  ];
  await Promise.all([cluster.apply(token, '-n', OPERATOR_NAMESPACE), tenant.apply(token)]);
  await site.install({
    watchNamespaces: ['listed'],
    adapter: {
      enabled: true,
      replicas: 1,
      allowTopics: ['listed.*'],
      tokenSecretRef,
      kafka: { bootstrapServers: [site.podBootstrap] },
    },
  });
  // The cluster has no Service addresses, so this asks where the Service would send the connection.
  const endpoint = await cluster.kubectl([
    ...['get', 'endpointslices', '-n', OPERATOR_NAMESPACE, '-l', 'kubernetes.io/service-name=mullion-adapter'],
    '-o=jsonpath={.items[0].endpoints[0].addresses[0]}:{.items[0].ports[0].port}',
  ]);
  await tenant.applyStore('adapter', {
    adapter: { endpoint, topic: 'listed.state', tokenSecretRef },
    syncInterval: '1s',
  });
  const flow = await tenant.applyFlow('adapted', { storeRef: { name: 'adapter' } });
  await flow.ready(1);
  await flow.until('rows behind the adapter', async () => (await consume(site.bootstrap, 'listed.state')).length > 0);
  await tenant.feed.stop();

  const { got, expected } = await tenant.finish(flow);
  expect(got).toEqual(expected);
});
