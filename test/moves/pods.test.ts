import { afterAll, beforeAll, expect, test } from 'vitest';
import type { FlowSnapshot } from '../../api/snapshot.ts';
import { asLines, expectedLines, type Flight } from '../../scripts/demo/flights.ts';
import { Tenant } from '../e2e/tenant.ts';
import { startInstallation, type Installation } from '../sandbox/cluster/installation.ts';
import { NODE_ADDRESS } from '../sandbox/cluster/node-config.ts';
import type { RunningFlow } from '../sandbox/cluster/running-flow.ts';
import { consumeJson, createTopic, produce, waitFor, withAdmin } from '../sandbox/index.ts';
import { startPostgres, type Postgres } from '../sandbox/stores/postgres.ts';
import { secretManifest } from '../support/flows.ts';

const NAMESPACE = 'moving';
const ADDED_TOPIC = 'charters';
const BRANCH_SINK = 'branch';
/** Far ahead of the other flights, so that its topic holds no window open. */
const CHARTER: Flight = { date: '2020/01/01 12:00', origin: 'OSL', distance: 700, delay: 3 };

let site: Installation;
let postgres: Postgres;
let tenant: Tenant;

beforeAll(async () => {
  await Promise.all([
    startInstallation().then((started) => (site = started)),
    startPostgres().then((started) => (postgres = started)),
  ]);
  await Promise.all([site.install(), site.cluster.offerToPods(postgres.port)]);
  tenant = await Tenant.open(site, NAMESPACE);
});

afterAll(async () => {
  await tenant?.feed.stop();
  await Promise.all([site?.stop(), postgres?.stop()]);
});

async function move(flow: RunningFlow, generation: number, edit: object): Promise<void> {
  await flow.edit(edit);
  await flow.until(`generation ${generation}`, async () => {
    const { status } = await flow.get();
    return status?.states?.[0]?.generation === generation && status.move === undefined;
  });
  await flow.ready(2);
  await tenant.producing(flow);
}

async function offerStore(): Promise<void> {
  await postgres.psql("CREATE USER moved PASSWORD 'word'; CREATE DATABASE moved OWNER moved", 'postgres');
  const login = { username: 'moved', passwordSecretRef: { name: 'database', key: 'password' } };
  await tenant.apply(secretManifest('database', { password: 'word' }));
  await tenant.applyStore('database', {
    postgres: { host: NODE_ADDRESS, port: postgres.port, database: 'moved', ...login },
    syncInterval: '1s',
  });
}

async function takeSnapshot(flow: RunningFlow, name: string): Promise<FlowSnapshot> {
  const spec = { flowRef: { name: flow.name } };
  await tenant.apply({ apiVersion: 'mullion.dev/v1alpha1', kind: 'FlowSnapshot', metadata: { name }, spec });
  await site.cluster.kubectl([
    'wait',
    '--for=condition=Ready',
    '--timeout=240s',
    `flowsnapshot/${name}`,
    '-n',
    NAMESPACE,
  ]);
  return site.cluster.get('flowsnapshot', name, '-n', NAMESPACE);
}

const dayOf = (line: string): number => Date.parse(line.split(' ')[0]!);

test('with events flowing, a flow is rescaled twice, gains a topic and a branch, changes its store and is copied', async () => {
  const flow = await tenant.applyFlow('flights', { shufflePartitions: 4, replicas: 2, deletionPolicy: 'Delete' });
  await Promise.all([flow.ready(2), offerStore(), createTopic(site.bootstrap, ADDED_TOPIC)]);
  await Promise.all([tenant.producing(flow), produce(site.bootstrap, ADDED_TOPIC, [JSON.stringify(CHARTER)])]);
  const [daily] = (await flow.get()).spec.steps;

  await move(flow, 1, { shufflePartitions: 16 });
  await move(flow, 2, { shufflePartitions: 3 });
  await move(flow, 3, {
    source: { topics: [NAMESPACE, ADDED_TOPIC] },
    steps: [daily, { ...daily, name: 'again', from: 'source' }],
    sink: null,
    sinks: [
      { from: 'daily', topic: tenant.sinkOf(flow) },
      { from: 'again', topic: BRANCH_SINK },
    ],
  });
  await move(flow, 4, { storeRef: { name: 'database' } });

  const { status } = await takeSnapshot(flow, 'midway');
  const { source } = (await flow.get()).spec;
  const copy = await tenant.applyFlow('copy', { source, shufflePartitions: 6, restoreFrom: { snapshot: 'midway' } });
  await copy.ready(1);
  await Promise.all([tenant.producing(copy), tenant.producing(flow)]);
  await tenant.feed.stop();
  const [first, second] = await Promise.all([tenant.finish(flow), tenant.finish(copy)]);

  const expected = expectedLines([...tenant.feed.sent, CHARTER]);
  expect(first.got).toEqual(expected);
  const dayMs = 24 * 3_600_000;
  expect(second.got).toEqual(expected.filter((line) => dayOf(line) + dayMs > Date.parse(status!.watermark!)));
  const branch = asLines(await consumeJson(site.bootstrap, BRANCH_SINK));
  expect(dayOf(branch[0]!)).toBeLessThan(Date.parse(status!.watermark!));
  expect(branch).toEqual(expected.filter((line) => dayOf(line) >= dayOf(branch[0]!)));

  const prefix = `mullion.${NAMESPACE}.flights.v0.`;
  const topics = (await withAdmin(site.bootstrap, (admin) => admin.listTopics())).filter((name) =>
    name.startsWith(prefix),
  );
  expect(topics.map((name) => name.slice(prefix.length)).filter((name) => !name.startsWith('g4.'))).toEqual([
    'generations',
  ]);
  expect(topics).not.toContain(`${prefix}g4.cut`);
});

test('the edit role takes snapshots and the view role reads them, and neither writes their status', async () => {
  const { cluster } = site;
  for (const role of ['view', 'edit'])
    await cluster.kubectl(['create', 'rolebinding', role, `--clusterrole=${role}`, `--user=${role}`]);
  await waitFor(
    'the bindings',
    async () => (await cluster.may('view', 'list', 'flowsnapshots')) && cluster.may('edit', 'create', 'flowsnapshots'),
  );
  expect(await cluster.may('view', 'create', 'flowsnapshots')).toBe(false);
  expect(await cluster.may('edit', 'patch', 'flowsnapshots', '--subresource=status')).toBe(false);
});
