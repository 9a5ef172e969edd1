import { randomBytes } from 'node:crypto';
import { afterAll, describe, expect, inject, test } from 'vitest';
import { Writes } from '../../../kafka/batch-writer.ts';
import { deliver, publish } from '../../../kafka/delivery.ts';
import { partitionFor } from '../../../engine/bytes/murmur.ts';
import { addPartitions, initProducerId } from '../../../kafka/protocol/requests.ts';
import { retrying } from '../../../kafka/retry.ts';
import { sequenceAfter } from '../../../kafka/transactions.ts';
import { consume, createTopic, produce, uniqueName } from '../../sandbox/index.ts';
import { connect } from '../../support/with-cluster.ts';
import { newProducer, settled, textsOf, writesOf } from './helpers.ts';

const kafka = inject('kafka');
const cluster = connect(kafka);
afterAll(() => cluster.close());

describe.concurrent('a producer', () => {
  test('writes keys, values, tombstones and headers that kcat reads back', async () => {
    const topic = await createTopic(kafka, uniqueName('write'), 2);
    const binary = randomBytes(300);
    const writes = new Writes();
    writes.add(topic, 1, Buffer.from('clé'), '値 🙂', [
      { name: 'é', value: Buffer.from('x') },
      { name: 'none', value: null },
    ]);
    writes.add(topic, 1, null, binary);
    writes.add(topic, 1, Buffer.from('gone'), null);
    const before = Date.now();
    await (await newProducer(cluster)).commit(writes);

    const records = await settled(cluster, kafka, topic, 1);
    expect(records).toMatchObject([
      { key: Buffer.from('clé'), value: Buffer.from('値 🙂'), headers: { é: 'x', none: null } },
      { key: null, value: binary },
      { key: Buffer.from('gone'), value: null },
    ]);
    expect(records[0]!.timestamp).toBeGreaterThanOrEqual(before);
  });

  test("splits back-to-back commits to fit the topic's limit, and tells where each ended", async () => {
    const topic = await createTopic(kafka, uniqueName('write'), 1, { 'max.message.bytes': '2000' });
    const limit = await cluster.maxMessageBytes(topic);
    const producer = await newProducer(cluster);
    const expected = [];
    for (let commit = 0; commit < 20; commit++) {
      const writes = new Writes(() => limit);
      const values = Array.from({ length: 50 }, (_, index) => `${commit} ${index} `.repeat(index));
      for (const value of values) writes.add(topic, 0, null, `${value}.`);
      const base = (await producer.commit(writes)).lastOffset(topic, 0) - 49;
      expected.push(...values.map((value, index) => `${base + index}: ${value}.`));
    }
    expect((await settled(cluster, kafka, topic)).map(({ offset, value }) => `${offset}: ${value}`)).toEqual(expected);
  });

  test('is fenced by the next one of its id, which alone can prove ownership', async () => {
    const [topic, id] = [await createTopic(kafka, uniqueName('write')), uniqueName('task')];
    const old = await newProducer(cluster, id);
    await old.commit(writesOf(topic, ['old']));
    const middle = await newProducer(cluster, id);
    const latest = await newProducer(cluster, id);

    await expect(old.commit(writesOf(topic, ['zombie']))).rejects.toMatchObject({ reason: 'Fenced' });
    await expect(middle.proveOwnership(id)).rejects.toMatchObject({ reason: 'Fenced' });
    await latest.proveOwnership(id);
    await latest.commit(writesOf(topic, ['new']));
    expect(textsOf(await settled(cluster, kafka, topic))).toEqual(['old', 'new']);
  });

  test('commits nothing when one partition refuses its share, and stays dead', async () => {
    const [good, small] = await Promise.all([
      createTopic(kafka, uniqueName('write')),
      createTopic(kafka, uniqueName('write'), 1, { 'max.message.bytes': '100' }),
    ]);
    const id = uniqueName('task');
    const producer = await newProducer(cluster, id);
    const writes = writesOf(good, ['half']);
    writes.add(small, 0, null, 'x'.repeat(200));
    await expect(producer.commit(writes)).rejects.toMatchObject({ reason: 'RecordTooLarge' });
    await expect(producer.commit(writesOf(good, ['more']))).rejects.toMatchObject({ reason: 'RecordTooLarge' });
    await newProducer(cluster, id);
    expect(await settled(cluster, kafka, good)).toEqual([]);
  });

  test('has its sequence accepted across the wrap at 2^31', async () => {
    const [topic, name] = [await createTopic(kafka, uniqueName('write')), uniqueName('task')];
    const ask = (request) =>
      retrying(() =>
        cluster.brokers.askCoordinator({ kind: 'transactional id', name }, request, { action: 'test', needs: '' }),
      );
    const { producerId, producerEpoch } = await ask(initProducerId(name, 60_000, -1n, -1));
    await ask(
      addPartitions([
        {
          transactionalId: name,
          producerId,
          producerEpoch,
          verifyOnly: false,
          topics: [{ name: topic, partitions: [0] }],
        },
      ]),
    );
    // A partition takes any first sequence from a producer that is new to it, which saves writing two billion records.
    const send = async (sequence: number) => {
      const batch = writesOf(topic, Array(100).fill('x')).partitions()[0]!.batches[0]!;
      const bytes = batch.seal({ producerId, epoch: producerEpoch, sequence, timestamp: Date.now() });
      return [...(await deliver(cluster.brokers, name, [{ topic, partition: 0, bytes }], () => undefined)).values()];
    };

    expect(await send(2147483640)).toEqual([0]);
    await expect(send(0)).rejects.toMatchObject({ details: { code: 45 } });
    expect(await send(sequenceAfter(2147483640, 100))).toEqual([100]);
  });

  test("partitions keys as librdkafka's Java-compatible partitioner does", async () => {
    const topic = await createTopic(kafka, uniqueName('write'), 7);
    const records = Array.from({ length: 100 }, (_, index) => ({
      key: `ü${index}`.repeat(1 + (index % 5)),
      value: 'x',
    }));
    await produce(kafka, topic, records, { config: { partitioner: 'murmur2' } });
    const placed = await consume(kafka, topic);
    expect(placed).toHaveLength(100);
    expect(placed.map(({ key }) => partitionFor(key!, 7))).toEqual(placed.map(({ partition }) => partition));
  });
});

test('a plain write lands in order, outside any transaction', async () => {
  const topic = await createTopic(kafka, uniqueName('write'));
  const values = Array.from({ length: 30 }, (_, index) => `value ${index}`);
  const writes = new Writes(() => 150);
  for (const value of values) writes.add(topic, 0, null, value);
  await publish(cluster, writes);
  expect(textsOf(await consume(kafka, topic))).toEqual(values);
});
