import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CONFIG_MAPS, DEPLOYMENTS, EVENTS, FLOWS, PODS, SECRETS, STORES } from '../../../operator/kube/objects.ts';
import { describeStore, openStoreAdmin, openTableStore } from '../../../stores/open.ts';
import { createTopic, startKafka, uniqueName } from '../../sandbox/index.ts';
import { startPostgres, STORE_SECRET, type Postgres, type StoreServer } from '../../sandbox/stores/index.ts';
import { storeSpec } from '../../support/flows.ts';
import { startStore } from '../../support/stores.ts';
import { startProxy } from './proxy.ts';
import { task } from '../../support/reports.ts';
import { FLOW, Scene, WORKER } from './scene.ts';
import { World } from './world.ts';

const USES_STORE = { storeRef: { name: 'state' } };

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

const newTable = () => uniqueName('t').replace('-', '_');
const hasTable = async (table: string) =>
  (await postgres.psql(`SELECT to_regclass('mullion.${table}') IS NOT NULL`))[0] === 't';

/** Reads and writes one task's rows, as a worker would. */
async function rowsOf(server: StoreServer, table: string, job: string) {
  const store = (await openTableStore(storeSpec(server.backend(table)), server.secretReader))!;
  const address = { job, task: 0 };
  const row = {
    id: 1,
    version: 1,
    closed: false,
    entry: Buffer.from('x'),
    kind: 'window',
    step: 's',
    key: '"k"',
    start: 0,
    result: '{}',
  } as const;
  await store.apply(address, [row]);
  const load = () => Array.fromAsync(store.load(address, { floor: 0, nextId: 2 }, new AbortController().signal));
  return { count: async () => (await load()).flat().length, close: () => store.close() };
}

async function jobOf(scene: Scene): Promise<string> {
  const { name, id } = (await scene.flow()).status!.states![0]!.topics.find(({ stateOfStage }) => stateOfStage === 1)!;
  return `${name}/${id}`;
}

test.for(['postgres', 'cassandra', 'ignite', 'adapter'])(
  "a %s store is verified, provisioned, cleared of one flow's rows and dropped",
  { timeout: 400_000 },
  async (kind, context) => {
    const scene = await Scene.open(world, context);
    const server = kind === 'postgres' ? postgres : (await startStore(kind, scene.kafka))!;
    if (server !== postgres) context.onTestFinished(() => server.stop());
    const table = newTable();
    await scene.applySecret(STORE_SECRET, server.secrets);
    await scene.applyStore({ ...server.backend(table), provisioning: 'Verify' });
    await scene.storeReaches('SchemaMismatch');
    await scene.applyStore({ ...server.backend(table), deletionPolicy: 'Delete' });
    await scene.storeReaches('Available');
    expect((await scene.find(STORES, 'state'))?.status).toMatchObject({
      backend: kind,
      schemaVersion: 1,
      created: { objects: expect.arrayContaining([expect.stringMatching(new RegExp(table, 'i'))]) },
    });

    await scene.run({ ...USES_STORE, deletionPolicy: 'Delete' });
    const [ours, theirs] = [
      await rowsOf(server, table, await jobOf(scene)),
      await rowsOf(server, table, 'another/job'),
    ];
    expect(await ours.count()).toBe(1);
    await scene.deleteFlow();
    await scene.gone(FLOWS, FLOW);
    expect([await ours.count(), await theirs.count()]).toEqual([0, 1]);
    await Promise.all([ours.close(), theirs.close()]);
    await scene.hasTopics();

    await scene.delete(STORES, 'state');
    await scene.storeReaches('CleanupBlocked');
    const admin = (await openStoreAdmin(storeSpec(server.backend(table)), server.secretReader))!;
    // The operator may drop the table under this call, as soon as the row has gone.
    await admin.dropJobs(['another/job']).catch(() => undefined);
    await scene.gone(STORES, 'state');
    await expect(admin.verify().finally(() => admin.close())).rejects.toMatchObject({ reason: 'SchemaMismatch' });
  },
);

describe.concurrent('with PostgreSQL', () => {
  beforeAll(async () => void (await postgres.psql('CREATE SCHEMA IF NOT EXISTS mullion')));

  test.for([
    'secret store flow',
    'secret flow store',
    'store secret flow',
    'store flow secret',
    'flow secret store',
    'flow store secret',
  ])('the order %s converges', async (order, context) => {
    const scene = await Scene.open(world, context);
    const seen = (resource: typeof FLOWS, name: string) =>
      scene.until(name, async () => (await scene.find(resource, name))?.status.conditions);
    for (const step of order.split(' ')) {
      if (step === 'secret') await scene.applySecret(STORE_SECRET, postgres.secrets);
      if (step === 'store') await scene.applyStore(postgres.backend(newTable())).then(() => seen(STORES, 'state'));
      if (step === 'flow') await scene.applyFlow(USES_STORE).then(() => seen(FLOWS, FLOW));
    }
    await scene.rollOut();
    expect((await scene.storeReaches('Available')).status).toBe('True');
  });

  test('a table stays under Retain, if an administrator made it, or if a store that stays names it', async (context) => {
    const scene = await Scene.open(world, context);
    const [retained, given, shared] = [newTable(), newTable(), newTable()];
    await postgres.psql(
      describeStore(storeSpec(postgres.backend(given)))
        .ddl.slice(1)
        .join('\n'),
    );
    await scene.applySecret(STORE_SECRET, postgres.secrets);
    const stores = {
      retained: [retained, 'Retain'],
      given: [given, 'Delete'],
      maker: [shared, 'Delete'],
      sharer: [shared, 'Retain'],
    } as const;
    for (const [name, [table, deletionPolicy]] of Object.entries(stores)) {
      await scene.applyStore({ ...postgres.backend(table), deletionPolicy }, name);
      await scene.storeReaches('Available', { name });
    }
    for (const name of Object.keys(stores)) {
      await scene.delete(STORES, name);
      await scene.gone(STORES, name);
    }
    expect(await Promise.all([retained, given, shared].map(hasTable))).toEqual([true, true, true]);
  });

  test('a renamed store takes over its tables and its flow, and drops the tables when it goes', async (context) => {
    const scene = await Scene.open(world, context);
    const table = newTable();
    const spec = { ...postgres.backend(table), deletionPolicy: 'Delete' };
    await scene.applySecret(STORE_SECRET, postgres.secrets);
    await scene.applyStore(spec);
    await scene.run(USES_STORE);
    await scene.applyStore(postgres.backend(table, { database: 'another' }), 'elsewhere');
    await scene.applyFlow({ storeRef: { name: 'elsewhere' } });
    await scene.reaches('StoreNotReady', { saying: 'elsewhere' });
    await scene.applyStore(spec, 'renamed');
    await scene.delete(STORES, 'state');
    await scene.run({ storeRef: { name: 'renamed' } });
    await scene.gone(STORES, 'state');
    expect(await hasTable(table)).toBe(true);
    await scene.delete(FLOWS, FLOW);
    await scene.delete(STORES, 'renamed');
    await scene.gone(STORES, 'renamed');
    expect(await hasTable(table)).toBe(false);
  });

  test('a table stays for a store that names it, and whose Secret has yet to come', async (context) => {
    const scene = await Scene.open(world, context);
    const table = newTable();
    await scene.applySecret(STORE_SECRET, postgres.secrets);
    await scene.applyStore({ ...postgres.backend(table), deletionPolicy: 'Delete' });
    await scene.storeReaches('Available');
    await scene.applyStore({ postgres: { uriSecretRef: { name: 'later', key: 'uri' }, table } }, 'renamed');
    await scene.delete(STORES, 'state');
    await scene.gone(STORES, 'state');
    expect(await hasTable(table)).toBe(true);
  });

  test('a store drops every table that it has made, and their schema, after its table was edited', async (context) => {
    const scene = await Scene.open(world, context);
    const schema = newTable();
    await scene.applySecret(STORE_SECRET, postgres.secrets);
    for (const table of ['first', 'second', 'third']) {
      await scene.applyStore({ ...postgres.backend(table, { schema }), deletionPolicy: 'Delete' });
      await scene.storeReaches('Available');
    }
    expect((await scene.find(STORES, 'state'))?.status).toMatchObject({
      created: { names: { schema, table: 'third' } },
      createdEarlier: [{ names: { table: 'first' } }, { names: { table: 'second' } }],
    });
    await scene.delete(STORES, 'state');
    await scene.gone(STORES, 'state');
    expect(await postgres.psql(`SELECT count(*) FROM pg_namespace WHERE nspname = '${schema}'`)).toEqual(['0']);
  });

  test('deleting a namespace under Delete removes topics and tables, though its Secrets go first', async (context) => {
    const scene = await Scene.open(world, context);
    const table = newTable();
    await scene.applySecret(STORE_SECRET, postgres.secrets);
    await scene.applyStore({ ...postgres.backend(table), deletionPolicy: 'Delete' });
    await scene.run({ ...USES_STORE, deletionPolicy: 'Delete' });
    await (await rowsOf(postgres, table, await jobOf(scene))).close();
    // This API server has no namespace controller, so the test deletes what that would.
    await scene.kubectl('delete', 'namespace', scene.namespace, '--wait=false');
    await scene.delete(SECRETS, STORE_SECRET);
    await scene.storeReaches('SecretMissing');
    await scene.delete(STORES, 'state');
    await scene.deleteFlow();
    await scene.gone(STORES, 'state');
    expect(await hasTable(table)).toBe(false);
    await scene.hasTopics();
  });

  test('a store that is down says why, and its flow runs on while an edit waits', async (context) => {
    const scene = await Scene.open(world, context);
    const proxy = await startProxy(postgres.port);
    await scene.applySecret(STORE_SECRET, postgres.secrets);
    await scene.applyStore(postgres.backend(newTable(), { port: proxy.port }));
    await scene.run(USES_STORE);
    const template = await scene.template();
    proxy.close();
    const problem = { reason: 'StoreUnreachable', message: 'PostgreSQL does not answer.' };
    scene.report = { tasks: [task({ sync: { lastSyncedAt: null, pendingRecords: 3, problem } })] };
    expect((await scene.storeReaches('SyncFailing', { type: 'Synced' })).message).toContain(problem.message);
    await scene.storeReaches('StoreUnreachable');
    await scene.polls(2);
    expect((await scene.flow()).status?.conditions?.[0]).toMatchObject({ type: 'Ready', status: 'True' });
    await scene.applyFlow({ ...USES_STORE, commitInterval: '2s' });
    await scene.reaches('StoreNotReady');
    expect(await scene.template()).toEqual(template);

    context.onTestFinished((await startProxy(postgres.port, proxy.port)).close);
    scene.report = {};
    await scene.storeReaches('InSync', { type: 'Synced' });
    await scene.rollOut();
  });

  test('a flow that is deleted while its workers are asked leaves no trouble on its store', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.applySecret(STORE_SECRET, postgres.secrets);
    await scene.applyStore(postgres.backend(newTable()));
    await scene.run(USES_STORE);
    const problem = { reason: 'StoreUnreachable', message: 'PostgreSQL does not answer.' };
    scene.report = { tasks: [task({ sync: { lastSyncedAt: null, pendingRecords: 3, problem } })] };
    await scene.storeReaches('SyncFailing', { type: 'Synced' });

    const answer = Promise.withResolvers<void>();
    scene.answerAfter = answer.promise;
    await scene.polls(1);
    await scene.delete(FLOWS, FLOW);
    await scene.storeReaches('InSync', { type: 'Synced' });
    answer.resolve();
    // Making a table takes longer than the flow's last reconcile.
    await scene.applyStore(postgres.backend(newTable()));
    await scene.storeReaches('Available');
    await scene.storeReaches('InSync', { type: 'Synced' });
  });

  test('another table under a running flow begins a move, and the workers keep the old one until the switch', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.applySecret(STORE_SECRET, postgres.secrets);
    const table = newTable();
    await scene.applyStore(postgres.backend(table));
    await scene.run(USES_STORE);
    await scene.applyStore(postgres.backend(newTable()));
    await scene.movePhase('Cutting');
    expect((await scene.flow()).status?.move).toMatchObject({ generation: 1, fields: ['spec.storeRef'] });
    expect(await scene.manifests()).toContain(table);
  });

  test('a rotated Secret rolls just the workers that use the key, and mounts no other', async (context) => {
    const scene = await Scene.open(world, context);
    await scene.applySecret(STORE_SECRET, postgres.secrets);
    await scene.applyStore({ postgres: { uriSecretRef: { name: STORE_SECRET, key: 'uri' }, table: newTable() } });
    await scene.run(USES_STORE);
    await scene.applyFlow({}, { name: 'bystander' });
    await scene.reaches('WorkersStarting', { name: 'bystander' });
    const template = await scene.template();
    const path = `${STORE_SECRET}/uri`;
    expect(template.spec.volumes[1].projected.sources).toEqual([
      { secret: { name: STORE_SECRET, items: [{ key: 'uri', path }] } },
    ]);

    await scene.applySecret(STORE_SECRET, { ...postgres.secrets, password: 'unused' });
    await scene.polls(3);
    expect(await scene.template()).toEqual(template);
    await scene.delete(SECRETS, STORE_SECRET);
    await scene.reaches('SecretMissing');
    expect(await scene.template()).toEqual(template);
    await scene.applySecret(STORE_SECRET, postgres.secrets);
    await scene.rollOut();
    const recreated = await scene.template();
    await scene.applySecret(STORE_SECRET, { uri: `${postgres.secrets.uri}?sslmode=disable` });
    await scene.rollOut();
    expect(await scene.template()).not.toEqual(recreated);
    expect((await scene.find(DEPLOYMENTS, 'bystander-worker'))?.metadata.generation).toBe(1);
  });

  test('no secret value shows in a log, an Event, a status or a child after failed logins', async (context) => {
    const scene = await Scene.open(world, context);
    const [right, wrong] = [uniqueName('right'), uniqueName('wrong')];
    const broker = await startKafka({
      listeners: { SASL: 'SASL_PLAINTEXT' },
      properties: {
        'listener.name.sasl.sasl.enabled.mechanisms': 'PLAIN',
        'listener.name.sasl.plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required user_app="${right}";`,
      },
    });
    context.onTestFinished(() => broker.stop());
    const ref = (key: string) => ({ name: 'login', key });
    const values = {
      kafka: wrong,
      password: wrong,
      uri: `postgresql://app:${wrong}@127.0.0.1:${postgres.port}/app`,
      broken: `postgresql://${wrong}:%zz@`,
    };
    // kubectl repeats the values in an annotation.
    await world.api.apply({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { namespace: scene.namespace, name: 'login' },
      stringData: values,
    });
    await scene.applyStore(postgres.backend(newTable(), { passwordSecretRef: ref('password') }), 'password');
    for (const name of ['uri', 'broken']) await scene.applyStore({ postgres: { uriSecretRef: ref(name) } }, name);
    const sasl = { mechanism: 'PLAIN', username: 'app', passwordSecretRef: ref('kafka') };
    await scene.applyFlow({ kafka: { bootstrapServers: [broker.bootstrapOf('SASL')], sasl } });
    for (const name of ['password', 'uri']) await scene.storeReaches('StoreAuthenticationFailed', { name });
    await scene.storeReaches('StoreFailed', { name: 'broken' });
    await scene.reaches('AuthenticationFailed');
    await scene.event('AuthenticationFailed');

    await createTopic(broker.bootstrap, scene.source);
    await scene.applySecret('login', { ...values, kafka: right });
    await scene.rollOut();
    const objects = await Promise.all(
      [FLOWS, STORES, EVENTS, CONFIG_MAPS, DEPLOYMENTS, PODS].map((resource) => scene.list(resource)),
    );
    const everything = JSON.stringify(objects) + world.log();
    expect(everything).toContain(WORKER);
    for (const value of [right, wrong, postgres.secrets.password!]) {
      for (const form of [value, Buffer.from(value).toString('base64'), encodeURIComponent(value)])
        expect(everything).not.toContain(form);
    }
  });
});
