import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Log } from '../../../system/log.ts';
import type { Description } from '../../../cli/description.ts';
import { planStages } from '../../../engine/plan/stages.ts';
import { Ledger } from '../../../generations/ledger.ts';
import { advance } from '../../../generations/moves.ts';
import { operatorAcls, workerAcls } from '../../../kafka/acls.ts';
import { Cluster } from '../../../kafka/cluster.ts';
import { flowLayout } from '../../../kafka/layout.ts';
import { PartitionReader } from '../../../kafka/reader.ts';
import { metadata } from '../../../kafka/protocol/requests.ts';
import { provision } from '../../../kafka/provision.ts';
import { deleteStateVersion, fenceStateVersion } from '../../../kafka/retire.ts';
import { retrying } from '../../../kafka/retry.ts';
import type { ConnectionSpec } from '../../../kafka/settings.ts';
import {
  consume,
  consumeJson,
  createTopic,
  growTopic,
  MULLION_MAIN,
  produce,
  run,
  waitFor,
} from '../../sandbox/index.ts';
import { makeFlow, secretManifest } from '../../support/flows.ts';
import { Workers } from '../../support/workers.ts';
import { keepingWorkingSecrets } from '../../../worker/working-secrets.ts';
import { feed, TOTALS, totalsFlow, totalsOf } from './flows.ts';
import { LIMITS } from './helpers.ts';
import { PASSWORD, startSecureBroker } from './secure-broker.ts';

const workers = new Workers();
let kafka: Awaited<ReturnType<typeof startSecureBroker>>;
beforeAll(async () => void (kafka = await startSecureBroker()));
afterAll(() => workers.stop().then(() => kafka?.stop()));

const ref = (name: string, key: string) => ({ name, key });
const tls = { caSecretRef: ref('cluster-ca-cert', 'ca.crt') };
const certificateOf = (secret: string) => ({
  certSecretRef: ref(secret, 'user.crt'),
  keySecretRef: ref(secret, 'user.key'),
});
const on = (listener: string, security = {}) => ({ bootstrapServers: [kafka.bootstrapOf(listener)], ...security });
const withPassword = (mechanism: string, username: string, secret = 'kafka-user') =>
  on('SASL', { tls, sasl: { mechanism, username, passwordSecretRef: ref(secret, 'password') } });
const withToken = (change = {}) => {
  const oauth = {
    tokenUrl: kafka.issuer.url,
    clientId: 'bearer',
    clientSecretRef: ref('kafka-user', 'password'),
    audience: 'kafka',
    tls,
  };
  return on('SASL', { tls, sasl: { mechanism: 'OAUTHBEARER', oauth: { ...oauth, ...change } } });
};
const secretManifests = () => Object.entries(kafka.secrets).map(([name, values]) => secretManifest(name, values));

async function using<T>(spec: ConnectionSpec, work: (cluster: Cluster) => Promise<T>): Promise<T> {
  const cluster = new Cluster(spec, async ({ name, key }) => kafka.secrets[name]![key]!);
  return work(cluster).finally(() => cluster.close());
}

function layoutOf(manifest: ReturnType<typeof totalsFlow>) {
  const flow = makeFlow(manifest.spec, manifest.metadata);
  return flowLayout(flow, planStages(flow.spec), undefined);
}

async function printedAcls(manifest: ReturnType<typeof totalsFlow>) {
  const file = join(kafka.dir, `${manifest.metadata.name}.json`);
  writeFileSync(file, JSON.stringify(manifest));
  const printed = await run(process.execPath, [MULLION_MAIN, 'describe', file, '-o', 'json']);
  return (JSON.parse(printed) as Description).flows[0]!.acls;
}

describe.concurrent('a flow runs with just the ACLs that describe prints', () => {
  test.each([
    ['mutual TLS', 'CN=mutual', () => on('MUTUAL', { tls: { ...tls, ...certificateOf('kafka-user') } })],
    ['PLAIN', 'user0', () => withPassword('PLAIN', 'user0')],
    ['SCRAM-SHA-256', 'scram256', () => withPassword('SCRAM-SHA-256', 'scram256')],
    ['SCRAM-SHA-512', 'scram512', () => withPassword('SCRAM-SHA-512', 'scram512')],
    ['OAUTHBEARER', 'bearer', () => withToken()],
  ])('over %s', async (_how, user, connection) => {
    const name = user.replace('CN=', '');
    const manifest = totalsFlow(name, { ...connection(), resourcePrefix: 'team-a.' }, { source: { stopAt: 'Latest' } });
    const [acls] = await Promise.all([printedAcls(manifest), feed(kafka.bootstrap, name)]);
    const layout = layoutOf(manifest);
    expect(acls).toEqual({ workers: workerAcls(layout), operator: operatorAcls(layout) });
    await kafka.allow(user, [...acls.operator, ...acls.workers]);

    const worker = workers.start([manifest, ...secretManifests()]);
    await worker.completion();
    expect(await totalsOf(kafka.bootstrap, name)).toEqual(TOTALS);
    expect(worker.process.log()).not.toMatch(new RegExp(`${PASSWORD}|AccessDenied|Warning`));
  });
});

/** A case for each ACL, and a last that takes none away. Each has a PLAIN user and a flow of its own. */
function removals(list: typeof workerAcls, firstUser: number, spec = {}, topics = {}) {
  const acls = list(layoutOf(totalsFlow('flow', { topics }, spec)));
  return [...acls, undefined].map((acl, index) => ({
    title: acl ? `is denied without ${acl.operation} on ${acl.type} ${acl.name}` : 'needs nothing more',
    denied: acl !== undefined,
    async prepare() {
      const name = `user${firstUser + index}`;
      const manifest = totalsFlow(name, { ...withPassword('PLAIN', name), topics }, spec);
      const layout = layoutOf(manifest);
      await kafka.allow(name, list(layout).toSpliced(index, 1));
      return { name, manifest, layout };
    },
  }));
}

const provisionAsAdministrator = (name: string) =>
  using(on('PLAINTEXT'), (cluster) => provision(cluster, layoutOf(totalsFlow(name, {}))));

async function expectOutcome(work: Promise<unknown>, denied: boolean) {
  expect(
    await work.then(
      () => 'done',
      (fault) => fault.reason ?? fault,
    ),
  ).toBe(denied ? 'AccessDenied' : 'done');
}

describe.concurrent('a worker', () => {
  test.for(removals(workerAcls, 1).map((each) => [each.title, each] as const))(
    '%s',
    async ([, { denied, prepare }]) => {
      const { name, manifest, layout } = await prepare();
      await feed(kafka.bootstrap, name);
      await provisionAsAdministrator(name);
      const worker = workers.start([manifest, ...secretManifests()], { flags: ['--managed', '--windows-port', '0'] });
      const explain = () => worker.process.log().slice(-2000);
      const giveUp = () => (worker.process.running ? undefined : 'the worker exited');
      if (denied) {
        await waitFor('a denial', () => worker.process.log().includes('AccessDenied'), { explain, giveUp });
      } else {
        const trimmed = (cluster: Cluster) => cluster.offset(layout.names.shuffleTopic(1), 0, 'earliest');
        await waitFor('the shuffle to be trimmed', () => using(on('PLAINTEXT'), trimmed), {
          explain,
          giveUp,
          intervalMs: 500,
        });
        expect(await totalsOf(kafka.bootstrap, name)).toEqual(TOTALS);
        expect(await consume(kafka.bootstrap, layout.names.defaultDeadLetterTopic)).toHaveLength(1);
        expect(worker.process.log()).not.toContain('AccessDenied');
      }
      await worker.kill();
    },
  );
});

describe.concurrent('provisioning, from creation to deletion,', () => {
  const cases = removals(operatorAcls, 15, { deletionPolicy: 'Delete' });
  test.for(cases.map((each) => [each.title, each] as const))('%s', async ([, { denied, prepare }]) => {
    const { name, manifest, layout } = await prepare();
    const source = await createTopic(kafka.bootstrap, `${name}-in`);
    const life = using(layout.flow.spec.kafka, async (cluster) => {
      await provision(cluster, layout);
      await growTopic(kafka.bootstrap, source, 2);
      const edited = totalsFlow(name, { ...manifest.spec.kafka, topics: { config: { 'segment.ms': '900000' } } });
      const { topics } = await provision(cluster, layoutOf(edited));
      await fenceStateVersion(cluster, layout.names);
      await new PartitionReader(cluster, layout.names.stateTopic(0), 0, 0).fetch(LIMITS);
      await retrying(() => advance(new Ledger(cluster, layout.flow), { spec: layout.flow.spec }));
      await deleteStateVersion(cluster, layout.names.group, topics.slice(0, 3));
    });
    await expectOutcome(life, denied);
  });
});

describe.concurrent('provisioning with Verify', () => {
  const cases = removals(operatorAcls, 35, {}, { provisioning: 'Verify' });
  test.for(cases.map((each) => [each.title, each] as const))('%s', async ([, { denied, prepare }]) => {
    const { name, layout } = await prepare();
    await createTopic(kafka.bootstrap, `${name}-in`);
    await provisionAsAdministrator(name);
    const { flow } = layoutOf(totalsFlow(name, {}));
    await using(on('PLAINTEXT'), (cluster) => advance(new Ledger(cluster, flow), { spec: flow.spec }));
    const work = async (cluster: Cluster) => {
      await provision(cluster, layout);
      await advance(new Ledger(cluster, layout.flow), { spec: layout.flow.spec });
      await fenceStateVersion(cluster, layout.names);
    };
    await expectOutcome(using(layout.flow.spec.kafka, work), denied);
  });
});

describe.concurrent('a connection that fails says why', () => {
  const astray = () => ({ bootstrapServers: [`127.0.0.1:${kafka.brokers[0]!.ports.ASTRAY}`] });
  const bare = (mechanism: string) => ({
    sasl: { mechanism, username: 'user0', passwordSecretRef: ref('kafka-user', 'password') },
  });

  test.each([
    [
      'a wrong PLAIN password',
      () => withPassword('PLAIN', 'user0', 'wrong'),
      'AuthenticationFailed',
      'rejected the PLAIN user name or password',
    ],
    [
      'a wrong SCRAM password',
      () => withPassword('SCRAM-SHA-512', 'scram512', 'wrong'),
      'AuthenticationFailed',
      'rejected the SCRAM-SHA-512 user',
    ],
    [
      'a wrong OAuth secret',
      () => withToken({ clientSecretRef: ref('wrong', 'password') }),
      'AuthenticationFailed',
      'refused the client, with HTTP 401',
    ],
    [
      'a token for another audience',
      () => withToken({ audience: 'other' }),
      'AuthenticationFailed',
      'rejected the OAuth token',
    ],
    ['an untrusted token endpoint', () => withToken({ tls: {} }), 'TlsFailed', 'kafka.sasl.oauth.tls'],
    ['no SASL where it is wanted', () => on('BARE'), 'AuthenticationFailed', 'wants SASL (PLAIN)'],
    ['SASL where it is not', () => on('PLAINTEXT', bare('PLAIN')), 'AuthenticationFailed', 'does not use SASL'],
    [
      'a mechanism not on offer',
      () => on('BARE', bare('SCRAM-SHA-256')),
      'AuthenticationFailed',
      'does not offer SCRAM-SHA-256, but PLAIN',
    ],
    [
      'a certificate from another CA',
      () => on('SASL', { tls: { caSecretRef: ref('wrong', 'ca.crt') } }),
      'TlsFailed',
      'not signed by a trusted CA',
    ],
    [
      'a certificate for another name',
      () => on('SASL', { tls: { ...tls, serverName: 'other.test' } }),
      'TlsFailed',
      'for another host name',
    ],
    ['no client certificate', () => on('MUTUAL', { tls }), 'TlsFailed', 'wants a client certificate'],
    [
      'an untrusted client certificate',
      () => on('MUTUAL', { tls: { ...tls, ...certificateOf('wrong') } }),
      'TlsFailed',
      'wants a client certificate',
    ],
    [
      "another certificate's key",
      () => on('MUTUAL', { tls: { ...certificateOf('wrong'), keySecretRef: ref('kafka-user', 'user.key') } }),
      'TlsFailed',
      'key user.key of Secret kafka-user',
    ],
    [
      'a CA that is not PEM',
      () => on('SASL', { tls: { caSecretRef: ref('cluster-ca-cert', 'ca.password') } }),
      'TlsFailed',
      'does not hold a PEM certificate',
    ],
    ['no TLS where it is wanted', () => on('SASL'), 'TlsFailed', 'expects TLS'],
    ['TLS where it is not', () => on('PLAINTEXT', { tls }), 'TlsFailed', 'remove kafka.tls'],
    ['a closed port', () => on('ASTRAY'), 'BrokerUnreachable', 'Check kafka.bootstrapServers'],
    ['an unreachable advertised listener', astray, 'BrokerUnreachable', 'advertised.listeners'],
    [
      'a missing ACL',
      () => withPassword('PLAIN', 'user49'),
      'AccessDenied',
      "describe topic nothing-in. Grant the flow's Kafka user Describe",
    ],
  ])('%s', async (_case, connection, reason, text) => {
    const fault = await using(connection(), (cluster) => provision(cluster, layoutOf(totalsFlow('nothing', {})))).catch(
      (error) => error,
    );
    expect({ reason: fault.reason, message: fault.message }).toEqual({
      reason,
      message: expect.stringContaining(text),
    });
    expect(fault.message).not.toContain(PASSWORD);
  });
});

describe.concurrent('a connection', () => {
  test.each([
    ['by the name that serverName gives', { ...tls, serverName: 'broker.test' }],
    ['with any certificate under insecureSkipVerify', { insecureSkipVerify: true }],
  ])('is made %s', async (_how, security) => {
    const spec = { ...withPassword('PLAIN', 'user49'), tls: security };
    await expect(using(spec, (cluster) => cluster.brokers.checkAdvertised())).resolves.toBeUndefined();
  });

  test('is replaced before its token expires, so that the broker never drops it', async () => {
    const topic = await createTopic(kafka.bootstrap, 'brief');
    await kafka.allow('brief', [{ type: 'Topic', name: topic, pattern: 'Literal', operation: 'Read', purpose: '' }]);
    await using(withToken({ clientId: 'brief', scope: 'brief' }), async (cluster) => {
      const reader = new PartitionReader(cluster, topic, 0, 0);
      const tokens = () => kafka.issuer.issued.filter((client) => client === 'brief').length;
      while (tokens() < 3) expect((await reader.fetch(LIMITS)).nextOffset).toBe(0);
    });
  });
});

describe.concurrent('a wrong new value in a Secret', () => {
  const mutual = () => on('MUTUAL', { tls: { ...tls, ...certificateOf('kafka-user') } });

  test.each([
    ['a password', () => withPassword('SCRAM-SHA-512', 'scram512'), 'kafka-user', ['password']],
    ['an OAuth secret', () => withToken(), 'kafka-user', ['password']],
    ['a CA', mutual, 'cluster-ca-cert', ['ca.crt']],
    ['a certificate with its key', mutual, 'kafka-user', ['user.crt', 'user.key']],
    ["a certificate's key alone", mutual, 'kafka-user', ['user.key']],
  ])('leaves new connections on the last that worked: %s', async (_what, connection, secret, keys) => {
    const values = structuredClone(kafka.secrets);
    const warnings: unknown[] = [];
    const log = { warn: (_: string, { secrets }) => warnings.push(secrets) } as unknown as Log;
    const cluster = new Cluster(
      connection(),
      keepingWorkingSecrets(async ({ name, key }) => values[name]![key]!, log),
    );
    const { brokers } = cluster;
    const connectAnew = () =>
      brokers.ownConnection().send(brokers.settings.bootstrap[0]!, metadata([], false, false), 30_000);
    try {
      await connectAnew();
      for (const key of keys) values[secret]![key] = kafka.secrets.wrong![key]!;
      brokers.settings.forgetToken();
      for (let count = 0; count < 2; count++) expect((await connectAnew()).body.brokers).toHaveLength(1);
      expect(warnings).toEqual([expect.arrayContaining(keys.map((key) => `${secret}/${key}`))]);
    } finally {
      await cluster.close();
    }
  });

  test('does not stop a running worker that has to sign in again', async () => {
    const name = 'rotated';
    // Sessions end with their tokens, every three seconds.
    const manifest = totalsFlow(name, withToken({ clientId: name, scope: 'brief' }));
    const layout = layoutOf(manifest);
    await Promise.all([
      kafka.allow(name, [...operatorAcls(layout), ...workerAcls(layout)]),
      feed(kafka.bootstrap, name),
    ]);
    await provisionAsAdministrator(name);
    // The worker would make the ledger through kafkajs, which keeps its first token. One this brief may expire meanwhile.
    await using(on('PLAINTEXT'), (cluster) => advance(new Ledger(cluster, layout.flow), { spec: layout.flow.spec }));
    const mount = join(kafka.dir, 'mounted');
    for (const [secret, values] of Object.entries(kafka.secrets)) {
      mkdirSync(join(mount, secret), { recursive: true });
      for (const [key, value] of Object.entries(values)) writeFileSync(join(mount, secret, key), value);
    }
    const worker = workers.start([manifest], { flags: ['--secrets-dir', mount] });
    const explain = () => worker.process.log();
    const giveUp = () => (worker.process.running ? undefined : 'the worker exited');
    expect(await totalsOf(kafka.bootstrap, name, { explain, giveUp })).toEqual(TOTALS);

    writeFileSync(join(mount, 'kafka-user', 'password'), `not-${PASSWORD}`);
    await waitFor('a warning', () => explain().includes('"secrets":["kafka-user/password"]'), { explain });
    await produce(kafka.bootstrap, `${name}-in`, [JSON.stringify({ k: 'later', n: 1, t: 1_200_000 })]);
    const results = () => consumeJson<{ key: string }>(kafka.bootstrap, `${name}-out`);
    await waitFor('the next result', async () => (await results()).some(({ key }) => key === 'end'), { explain });
    expect(explain()).not.toContain(PASSWORD);
    await worker.kill();
  });
});

describe.concurrent('under a topic policy', () => {
  const provisioned = (name: string, topics = {}) =>
    using(on('PLAINTEXT'), (cluster) => provision(cluster, layoutOf(totalsFlow(name, { topics }))));

  test('a flow runs without the settings that exactness does not need, and keeps the rest', async () => {
    const name = 'managed';
    await feed(kafka.bootstrap, name);
    const [first, again] = [await provisioned(name), await provisioned(name)];
    expect(first.warnings).toEqual([expect.stringContaining('set max.message.bytes, segment.bytes, segment.ms, so')]);
    expect([again.warnings, again.changes]).toEqual([first.warnings, []]);
    const settings = await using(on('PLAINTEXT'), (cluster) =>
      cluster.topicSettings(first.topics[0]!.name, ['cleanup.policy', 'delete.retention.ms']),
    );
    expect(Object.fromEntries(settings)).toEqual({ 'cleanup.policy': 'compact', 'delete.retention.ms': '86400000' });

    await workers.start([totalsFlow(name, on('PLAINTEXT'), { source: { stopAt: 'Latest' } })]).completion();
    expect(await totalsOf(kafka.bootstrap, name)).toEqual(TOTALS);
  });

  test.each([
    ['that exactness needs', 'managed-expiring', {}, 'retention.ms'],
    ['that the manifest asks for', 'managed-asking', { config: { 'compression.type': 'zstd' } }, 'compression.type'],
  ])('provisioning fails without a setting %s, and names it', async (_which, name, topics, setting) => {
    await createTopic(kafka.bootstrap, `${name}-in`);
    await expect(provisioned(name, topics)).rejects.toMatchObject({
      reason: 'TopicMisconfigured',
      message: expect.stringMatching(`a policy of the cluster forbids it.*cannot do without.*${setting}`),
    });
  });
});
