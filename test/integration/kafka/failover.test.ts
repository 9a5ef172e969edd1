import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Cluster } from '../../../kafka/cluster.ts';
import { Code } from '../../../kafka/faults.ts';
import { fetchGroupOffsets } from '../../../kafka/group.ts';
import { PartitionReader } from '../../../kafka/reader.ts';
import { MISSING_TOPIC_MS } from '../../../kafka/retry.ts';
import { type Kafka, produce, startKafka, uniqueName, waitFor, withAdmin } from '../../sandbox/index.ts';
import { Api, KafkaProxy } from '../../sandbox/kafka-proxy.ts';
import { drain } from '../../support/kafka/batches.ts';
import { connect } from '../../support/with-cluster.ts';
import { joinGroup, LIMITS, newProducer, readAll, settled, textsOf, writesOf } from './helpers.ts';

const proxy = new KafkaProxy();
const clusters: Cluster[] = [];
let kafka: Kafka;

beforeAll(async () => {
  kafka = await startKafka({ brokers: 3, advertise: (_listener, port) => proxy.front(port) });
  // The first transaction and the first group make the cluster create its own topics.
  const { cluster } = client();
  await waitFor('the coordinators', () =>
    Promise.all([newProducer(cluster), fetchGroupOffsets(cluster, 'first')]).catch(() => undefined),
  );
});

afterAll(async () => {
  await Promise.all(clusters.map((cluster) => cluster.close()));
  proxy.close();
  await kafka?.stop();
});

function client() {
  const name = uniqueName('client');
  const cluster = connect(kafka.bootstrap, name);
  clusters.push(cluster);
  return { name, cluster };
}

const assignment = (replicas: number[][]) => replicas.map((each, partition) => ({ partition, replicas: each }));
const addressOf = (broker: number) => kafka.bootstrap.split(',')[broker - 1]!;

/** As every broker sees it. */
async function waitForLeaders(topic: string, leaders: number[]) {
  const views = [1, 2, 3].map((broker) => connect(addressOf(broker)));
  clusters.push(...views);
  const seenBy = async ({ brokers }: Cluster) =>
    (await brokers.describe([topic])).get(topic)?.leaders.map((leader) => `127.0.0.1:${leader?.address.port}`);
  await waitFor('the leaders', async () =>
    (await Promise.all(views.map(seenBy))).every((seen) => String(seen) === String(leaders.map(addressOf))),
  );
}

async function topicOn(...replicas: number[][]) {
  const topic = uniqueName('failover');
  const topics = [{ topic, replicaAssignment: assignment(replicas) }];
  await withAdmin(kafka.bootstrap, (admin) => admin.createTopics({ topics, waitForLeaders: false }));
  await waitForLeaders(
    topic,
    replicas.map(([leader]) => leader!),
  );
  return topic;
}

describe.concurrent('with every broker up', () => {
  test('no record is lost when a partition moves to a broker that has acknowledged its own share', async () => {
    const [{ name, cluster }, topic] = [client(), await topicOn([1, 3], [2, 3])];
    const producer = await newProducer(cluster);
    await producer.commit(writesOf(topic, ['a'], [0, 1]));
    const moved = [
      {
        topic,
        partitionAssignment: assignment([
          [1, 3],
          [1, 3],
        ]),
      },
    ];
    await withAdmin(kafka.bootstrap, (admin) => admin.alterPartitionReassignments({ topics: moved }));
    await waitForLeaders(topic, [1, 1]);

    const before = proxy.count(name, Api.Produce);
    await producer.commit(writesOf(topic, ['b', 'c'], [0, 1]));
    expect(proxy.count(name, Api.Produce) - before).toBeGreaterThanOrEqual(3);
    for (const partition of [0, 1]) {
      expect(textsOf(await settled(cluster, kafka.bootstrap, topic, partition))).toEqual(['a', 'b', 'c']);
    }
  });

  test('a commit whose reply is lost is never sent again, and the next producer finds its outcome', async () => {
    const [{ name, cluster }, topic] = [client(), await topicOn([1, 2, 3])];
    const producer = await newProducer(cluster, name);
    await producer.commit(writesOf(topic, ['first']));
    const before = proxy.count(name, Api.EndTxn);
    proxy.editNextReply(name, Api.EndTxn, () => 'cut');
    await expect(producer.commit(writesOf(topic, ['in doubt']))).rejects.toMatchObject({ reason: 'BrokerUnreachable' });
    await expect(producer.commit(writesOf(topic, ['never']))).rejects.toMatchObject({ reason: 'BrokerUnreachable' });
    expect(proxy.count(name, Api.EndTxn) - before).toBe(1);

    const next = await newProducer(cluster, name);
    expect(textsOf(await readAll(cluster, topic))).toEqual(['first', 'in doubt']);
    await next.commit(writesOf(topic, ['next']));
    expect(textsOf(await settled(cluster, kafka.bootstrap, topic))).toEqual(['first', 'in doubt', 'next']);
  });

  test('a write whose reply is lost goes again with its own sequence, and lands once', async () => {
    const [{ name, cluster }, topic] = [client(), await topicOn([2, 1, 3])];
    const producer = await newProducer(cluster);
    await producer.commit(writesOf(topic, ['a']));
    proxy.editNextReply(name, Api.Produce, () => 'cut');
    const committed = await producer.commit(writesOf(topic, ['b', 'c']));
    await producer.commit(writesOf(topic, ['d']));

    const records = await settled(cluster, kafka.bootstrap, topic);
    expect(textsOf(records)).toEqual(['a', 'b', 'c', 'd']);
    expect(committed.lastOffset(topic, 0)).toBe(records[2]!.offset);
    expect(proxy.count(name, Api.Produce)).toBeGreaterThanOrEqual(4);
  });

  test('a write that times out ends the producer, so no other record takes its sequence', async () => {
    const [{ name, cluster }, topic] = [client(), await topicOn([3, 1, 2])];
    const producer = await newProducer(cluster, name);
    proxy.editNextReply(name, Api.Produce, () => Buffer.alloc(0));
    await expect(producer.commit(writesOf(topic, ['lost']))).rejects.toThrow('did not answer in time');
    await expect(producer.commit(writesOf(topic, ['other']))).rejects.toThrow('did not answer in time');
    expect([proxy.count(name, Api.Produce), proxy.count(name, Api.EndTxn)]).toEqual([1, 0]);

    await (await newProducer(cluster, name)).commit(writesOf(topic, ['kept']));
    expect(textsOf(await settled(cluster, kafka.bootstrap, topic))).toEqual(['kept']);
  });

  test('a batch that is damaged on its way is fetched again', async () => {
    const [{ name, cluster }, topic] = [client(), await topicOn([1, 2, 3])];
    await produce(kafka.bootstrap, topic, ['100 euros']);
    proxy.editNextReply(name, Api.Fetch, (reply) =>
      Buffer.from(reply.toString('latin1').replace('100 e', '900 e'), 'latin1'),
    );
    expect(textsOf(await readAll(cluster, topic))).toEqual(['100 euros']);
    expect(proxy.count(name, Api.Fetch)).toBeGreaterThanOrEqual(2);
  });

  test.for(['Produce', 'ListOffsets', 'Fetch'] as const)(
    'a %s waits for a leader that is slow to hear of a topic that the cluster lists',
    async (kind) => {
      const [{ name, cluster }, topic] = [client(), await topicOn([1, 2, 3])];
      const spring = async (_client: string, reply: Buffer) => {
        await sleep(MISSING_TOPIC_MS + 100);
        // The code follows the topic, which a fetch gives by its id, a count and the partition's number.
        reply.writeInt16BE(Code.unknownTopic, (kind === 'Fetch' ? 36 : reply.indexOf(topic) + topic.length) + 5);
        return reply;
      };
      const sprang = proxy.set({ client: (id) => id === name, api: Api[kind], at: 'reply', spring }, 60_000);
      await (await newProducer(cluster)).commit(writesOf(topic, ['a']));
      expect(textsOf(await readAll(cluster, topic))).toEqual(['a']);
      expect(await sprang).toBe(true);
    },
  );

  test('a reader sends nothing while the broker throttles it', async () => {
    const [{ name, cluster }, topic] = [client(), await topicOn([1, 2, 3])];
    const reader = new PartitionReader(cluster, topic, 0, 0);
    let throttledAt = Infinity;
    await reader.fetch({ ...LIMITS, maxWaitMs: 0 });
    proxy.editNextReply(name, Api.Fetch, (reply) => {
      throttledAt = performance.now();
      reply.writeInt32BE(1500, 9);
      return reply;
    });
    for (let fetches = 0; fetches < 2; fetches++) await reader.fetch({ ...LIMITS, maxWaitMs: 0 });
    expect(performance.now() - throttledAt).toBeGreaterThan(1450);
  });
});

test('a reader, a producer and a group member outlive the broker that they all depend on', async () => {
  const [{ cluster }, topic] = [client(), await topicOn([1, 2, 3])];
  const coordinatedByFirst = (kind: 'group' | 'transactional id') =>
    waitFor(
      `a ${kind} on broker 1`,
      async () => {
        const name = uniqueName('name');
        const { port } = await cluster.brokers.coordinator({ kind, name }, true);
        return addressOf(1).endsWith(`:${port}`) && name;
      },
      { intervalMs: 1 },
    );
  const [groupId, transactionalId] = await Promise.all([
    coordinatedByFirst('group'),
    coordinatedByFirst('transactional id'),
  ]);
  const { member } = joinGroup(cluster, groupId, 'a', { topics: [topic] });
  await member.confirm();
  await (await newProducer(cluster, transactionalId)).commit(writesOf(topic, ['before']));
  const reader = new PartitionReader(cluster, topic, 0, 0);
  const read: string[] = [];
  const reading = (async () => {
    while (read.length < 2)
      read.push(...textsOf(drain((await reader.fetch({ ...LIMITS, maxWaitMs: 60_000 })).records())));
  })();
  await waitFor('the first record', () => read.length > 0);

  await kafka.brokers[0]!.kill();
  const producer = await waitFor('a takeover', () => newProducer(cluster, transactionalId).catch(() => undefined));
  await producer.commit(writesOf(topic, ['after']));
  await reading;
  expect(read).toEqual(['before', 'after']);
  await member.confirm();
  await member.commitOffsets([{ topic, partition: 0, offset: reader.position }]);
  expect(await fetchGroupOffsets(cluster, groupId)).toMatchObject([{ offset: reader.position }]);
  await member.leave();
});
