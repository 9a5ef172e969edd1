import kafkajs from 'kafkajs';
import { describe, it, type TestContext } from 'vitest';
import {
  consume,
  consumeJson,
  createTopic,
  kafkajsClient,
  produce,
  startKafka,
  waitFor,
  withAdmin,
} from '../../sandbox/index.ts';
import { secretManifest } from '../../support/flows.ts';
import { total } from '../../support/workers.ts';
import { event, kafka, rig, SUM_BY_KEY, totalsOf } from './rig.ts';

const HOUR = 3_600_000;
const TIME = { from: 'event.time', format: 'Millis', maxOutOfOrder: '0s', idleAfter: '1h' };
const source = (name: string, topic: string, { time = {}, ...rest }: Record<string, object | string> = {}) => ({
  name,
  topics: [topic],
  time: { ...TIME, ...(time as object) },
  ...rest,
});
const stopping = (sources: object[]) => sources.map((each) => ({ ...each, stopAt: 'Latest' }));
const row = (key: string, fields: object) => ({ key, value: JSON.stringify(fields) });
const inputsOf = ({ tasks }, name: string) =>
  tasks.flatMap(({ inputs }) => inputs).filter((each) => each.source === name);
const recordsOf = ({ tasks }, stage: number) =>
  total(tasks, (task) => (task.stage === stage ? task.counts.records : 0));
const LOOK_UP = {
  key: 'event.key',
  lookup: { with: 'rows', as: 'row' },
  output: 'event.key + "=" + (event.row == null ? "none" : event.row.name)',
};

describe.concurrent('a graph on workers', () => {
  it('merges, branches and writes two sinks exactly once, with two workers and a kill', async (test) => {
    const flow = await rig(test, { partitions: [3, 2] });
    const large = await createTopic(kafka, `${flow.name}-large`, 2);
    const sources = [source('a', flow.topics[0]), source('b', flow.topics[1])];
    const graph = {
      sources,
      steps: [
        { name: 'all', from: ['a', 'b'] },
        { name: 'tens', ...SUM_BY_KEY },
      ],
      sinks: [
        { from: 'tens', topic: flow.sink },
        { from: 'all', topic: large, filter: 'event.value == 12', key: 'event.time', keyFormat: { long: {} } },
      ],
    };
    const totals = new Map<string, number>();
    const twelves: string[] = [];
    const sendHalf = async (first: number) => {
      for (const [topic, partition] of [
        [0, 0],
        [0, 1],
        [0, 2],
        [1, 0],
        [1, 1],
      ]) {
        const events = Array.from({ length: 5050 }, (_, index) => {
          const n = first + index;
          const [key, time, value] = [`k${(n + partition) % 20}`, n * 100 + topic * 10 + partition, n % 13];
          const name = `${key}@${time - (time % 10_000)}`;
          totals.set(name, (totals.get(name) ?? 0) + value);
          if (value === 12) twelves.push(`${time} ${event(key, time, value)}`);
          return event(key, time, value);
        });
        await flow.send(events, partition, topic);
      }
    };
    await sendHalf(0);
    const [doomed, survivor] = [flow.start(graph), flow.start(graph)];
    await Promise.all([doomed.running(), survivor.running()]);
    await Promise.all([sendHalf(5050), flow.results(1).then(() => doomed.kill())]);
    await survivor.until('every task', ({ tasks }) => tasks.filter(({ phase }) => phase === 'Running').length === 7);
    await flow.results(2000);
    await survivor.stop();
    await flow.start({ ...graph, sources: stopping(sources) }).completion();

    test.expect(totalsOf(await flow.results())).toEqual([...totals].map(([name, sum]) => `${name}=${sum}`).sort());
    const passed = await consume(kafka, large);
    test.expect(passed.map(({ key, value }) => `${key!.readBigInt64BE()} ${value}`).sort()).toEqual(twelves.sort());
    test.expect(await flow.deadLetters()).toEqual([]);
    for (const records of [passed, await consume(kafka, flow.sink)]) {
      const headers = records.map(({ headers }) => headers['mullion.watermark']!.split(','));
      test
        .expect(headers.filter(([time, watermark]) => watermark !== '' && Number(watermark) > Number(time)))
        .toEqual([]);
      test.expect(headers.some(([, watermark]) => watermark !== '')).toBe(true);
    }
  });

  for (const [how, table] of [
    ['straight from its source', {}],
    ['through the stage that keeps its rows', { version: 'event.version' }],
  ] as const) {
    it(`looks nothing up until a table has loaded ${how}, and completes without its stopAt`, async (test) => {
      const flow = await rig(test, { partitions: [1, 2] });
      const keys = Array.from({ length: 50 }, (_, index) => `k${index}`);
      const rows = (name: string, version: number) => keys.map((key) => row(key, { name, version }));
      const send = (records) => produce(kafka, flow.topics[1], records);
      await flow.send(keys.map((key, index) => event(key, index)));
      await send(Array.from({ length: 400 }, (_, version) => rows('old', version)).flat());
      const open = await openTransaction(test, flow.topics[1]);
      await send(rows('new', 1000));
      const graph = (stopAt?: string) => ({
        sources: [
          { ...source('events', flow.topics[0]), stopAt },
          { name: 'rows', topics: [flow.topics[1]], table },
        ],
        steps: [LOOK_UP],
      });
      const worker = flow.start(graph());
      await worker.until(
        'the table to be read as far as it can be',
        (report) =>
          recordsOf(report, 1) >= 20_000 &&
          inputsOf(report, 'rows').some(({ loading }) => loading) &&
          report.tasks.some(({ awaitedTables }) => awaitedTables?.[0] === 'rows'),
      );
      test.expect(await (await worker.get('/metrics')).text()).toMatch(/^mullion_table_awaited\{.*source="rows".* 1$/m);
      test.expect(await flow.results()).toEqual([]);
      await open.abort();
      test.expect((await flow.results(50)).sort()).toEqual(keys.map((key) => `${key}=new`).sort());

      await worker.stop();
      await flow.send([event('k1', 100)]);
      await send([...Array.from({ length: 400 }, () => rows('newer', 1001)).flat(), ...rows('newest', 1002)]);
      await flow.start(graph('Latest')).completion();
      test.expect((await flow.results()).filter((line) => !line.endsWith('=new'))).toEqual(['k1=newest']);
    });

    it(`is not held back by a silent table that comes ${how}, nor moved on by one that is ahead`, async (test) => {
      const flow = await rig(test, { partitions: [1, 3] });
      await flow.send(
        [row('a', { name: 'first', time: 0, version: 1 }), row('a', { name: 'second', time: 2000, version: 2 })],
        0,
        1,
      );
      await flow.send([row('b', { name: 'later', time: HOUR / 2, version: 1 })], 1, 1);
      await flow.send([event('a', 1000), event('a', 3000), event('b', 4000)]);
      const graph = (stopAt?: string) => ({
        sources: [{ ...source('events', flow.topics[0]), stopAt }, source('rows', flow.topics[1], { table })],
        steps: [LOOK_UP],
      });
      const worker = flow.start(graph());
      test.expect(await flow.results(2)).toEqual(['a=first', 'a=second']);
      await flow.send([event('a', 5000)]);
      await flow.results(3);
      await worker.stop();
      await flow.start(graph('Latest')).completion();
      test.expect((await flow.results()).sort()).toEqual(['a=first', 'a=second', 'a=second', 'b=none']);
      test.expect(await flow.deadLetters()).toEqual([]);
    });
  }

  it('expires the rows of a table that has no time and stays silent', async (test) => {
    const flow = await rig(test, { partitions: [1, 2] });
    const rows = { name: 'rows', topics: [flow.topics[1]], table: { expireAfter: '4s' } };
    const time = { idleAfter: '500ms', maxOutOfOrder: '0s' };
    await flow.send([row('a', { name: 'first' })], 0, 1);
    await flow.send([event('a', 1000)]);
    flow.start({ sources: [source('events', flow.topics[0]), { ...rows, time }], steps: [LOOK_UP] });
    test.expect(await flow.results(1)).toEqual(['a=first']);
    await waitFor('the row to expire', async () => {
      await flow.send([event('a', 1000)]);
      return (await flow.results()).includes('a=none');
    });
    test.expect(await flow.deadLetters()).toEqual([]);
  });

  it('holds a join at what an idle branch owes, and leaves the branch out once it owes nothing', async (test) => {
    const flow = await rig(test, { partitions: [1, 1] });
    const worker = flow.start({
      sources: [source('busy', flow.topics[0]), source('quiet', flow.topics[1], { time: { idleAfter: '500ms' } })],
      steps: [
        { name: 'tens', from: 'quiet', ...SUM_BY_KEY, filter: 'event.value > 0' },
        {
          from: 'busy',
          key: 'event.key',
          join: { with: 'tens', as: 'ten', before: '10s', type: 'Left' },
          output: '[event.time, event.ten == null ? 0 : event.ten.result.total]',
        },
      ],
    });
    await flow.send([event('a', 1000)]);
    await flow.send([event('a', 22_000, 7)], 0, 1);
    await worker.until('the window', ({ tasks }) => total(tasks, (task) => task.openWindows) === 1);
    await flow.send([event('a', 25_000), event('a', 31_000), event('a', 60_000), event('a', 90_000)]);
    const isHeld = ({ watermark, heldBy }) => watermark === 29_999 && heldBy?.owes && heldBy.sources[0] === 'quiet';
    await worker.until('the branch to hold the join', ({ tasks }) => tasks.filter(isHeld).length === 2);
    test.expect(await flow.results(2)).toEqual([
      [1000, 0],
      [25_000, 0],
    ]);
    await flow.send([event('a', 30_000, 0)], 0, 1);
    test.expect((await flow.results(4)).slice(2)).toEqual([
      [31_000, 7],
      [60_000, 0],
    ]);
    test.expect(await flow.deadLetters()).toEqual([]);
  });

  it('keeps a source that is a day ahead waiting for the one that it meets', async (test) => {
    const flow = await rig(test, { partitions: [1, 1] });
    const day = (first: number, count: number) => Array.from({ length: count }, (_, n) => event('a', first + n * 1000));
    await flow.send(day(24 * HOUR, 100_000));
    await flow.send(day(0, 10), 0, 1);
    const worker = flow.start({
      sources: [source('ahead', flow.topics[0]), source('behind', flow.topics[1])],
      steps: [{ from: ['ahead', 'behind'], ...SUM_BY_KEY, window: { tumbling: { size: '1h' } } }],
    });
    const held = await worker.until(
      'the source to wait',
      (report) =>
        inputsOf(report, 'ahead')[0]?.state === 'Waiting' &&
        report.tasks.some(({ watermark, heldBy }) => watermark === 9000 && heldBy?.sources[0] === 'behind'),
    );
    test.expect(recordsOf(held, 0)).toBeLessThan(50_000);
    await flow.send([event('a', 100 * HOUR)], 0, 1);
    const hours = Array.from({ length: 27 }, (_, hour) => `a@${(24 + hour) * HOUR}=3600`);
    test.expect(totalsOf(await flow.results(28))).toEqual(['a@0=10', ...hours].sort());
  });

  it('reads one topic as two sources, each from its own place', async (test) => {
    const flow = await rig(test, { partitions: [10] });
    const graph = (stopAt?: string) => ({
      sources: [
        { ...source('orders', flow.topics[0], { filter: 'event.value == 1' }), stopAt },
        { ...source('payments', flow.topics[0], { filter: 'event.value == 2' }), stopAt },
      ],
      steps: [
        { key: 'event.key', join: { with: 'payments', key: 'event.key', as: 'paid', after: '1s' }, output: 'key' },
      ],
    });
    const sendPairs = (name: string, time: number) =>
      Promise.all(
        [0, 1, 9].map((each) => flow.send([event(name + each, time, 1), event(name + each, time + 1, 2)], each)),
      );
    await sendPairs('a', 1000);
    const worker = flow.start(graph());
    await flow.results(3);
    await worker.stop();
    await sendPairs('b', 2000);
    await flow.start(graph('Latest')).completion();
    test.expect((await flow.results()).sort()).toEqual(['a0', 'a1', 'a9', 'b0', 'b1', 'b9']);
    const offsets = await withAdmin(kafka, (admin) => admin.fetchOffsets({ groupId: `${flow.prefix}.v0` }));
    const sumOf = (name: string) =>
      offsets.find(({ topic }) => topic === name)!.partitions.reduce((sum, { offset }) => sum + Number(offset), 0);
    test.expect([sumOf(flow.topics[0]), sumOf(`${flow.prefix}.v0.state-1`)]).toEqual([12, 12]);
  });

  it('reports, and logs once, that a lookup has never matched', async (test) => {
    const flow = await rig(test, { partitions: [1, 1], shufflePartitions: 1 });
    await flow.send([row('1', { name: 'text' })], 0, 1);
    await flow.send(Array.from({ length: 2000 }, (_, time) => event('1', time)));
    const worker = flow.start({
      sources: [source('events', flow.topics[0]), { name: 'rows', topics: [flow.topics[1]], table: {} }],
      steps: [{ ...LOOK_UP, key: 'event.value' }],
    });
    const { tasks } = await worker.until('the warning', (report) => report.tasks.some((task) => task.warnings));
    const [warning] = tasks.flatMap(({ warnings = [] }) => warnings);
    await flow.results(2000);
    await flow.send([event('1', 3000)]);
    await flow.results(2001);
    await worker.stop();
    test.expect(worker.lines().filter(({ message }) => message === warning)).toHaveLength(1);
  });

  it('reads another cluster with its own login, and goes on without it while it is down', async (test) => {
    const login = 'org.apache.kafka.common.security.plain.PlainLoginModule required user_reader="far-secret";';
    const far = await startKafka({
      listeners: { LOGIN: 'SASL_PLAINTEXT' },
      properties: {
        'listener.name.login.sasl.enabled.mechanisms': 'PLAIN',
        'listener.name.login.plain.sasl.jaas.config': login,
      },
    });
    test.onTestFinished(() => far.stop());
    const flow = await rig(test);
    // The same name on both clusters.
    const topic = await createTopic(far.bootstrap, flow.topics[0], 2);
    const copies = await createTopic(kafka, `${flow.name}-copies`, 1);
    const sendFar = (time: number) =>
      Promise.all([0, 1].map((partition) => produce(far.bootstrap, topic, [event('a', time, 10)], { partition })));
    const sasl = { mechanism: 'PLAIN', username: 'reader', passwordSecretRef: { name: 'far', key: 'password' } };
    const start = () =>
      flow.start(
        {
          sources: [
            source('near', topic),
            source('far', topic, { kafka: { bootstrapServers: [far.bootstrapOf('LOGIN')], sasl } }),
          ],
          steps: [{ name: 'tens', from: ['near', 'far'], ...SUM_BY_KEY }],
          sinks: [{ topic: flow.sink }, { from: 'near', topic: copies }],
        },
        {},
        [secretManifest('far', { password: 'far-secret' })],
      );
    await flow.send([event('a', 1000), event('a', 11_000)]);
    await sendFar(1000);
    await sendFar(11_000);
    const first = start();
    await flow.results(1);

    await far.brokers[0].kill('SIGTERM');
    test.expect(await first.problem('BrokerUnreachable')).toMatch(/sources\[1\]\.kafka/);
    await first.stop();
    await flow.send([event('a', 21_000)]);
    const second = start();
    await waitFor('the near source to go on', async () => (await consumeJson(kafka, copies)).length === 3);
    test.expect(await second.problem('BrokerUnreachable')).toMatch(/sources\[1\]\.kafka/);
    test.expect(await flow.results()).toHaveLength(1);

    await far.brokers[0].restart();
    await sendFar(12_000);
    await sendFar(21_000);
    test.expect(totalsOf(await flow.results(2))).toEqual(['a@0=21', 'a@10000=41']);
    test.expect(await flow.deadLetters()).toEqual([]);
  });
});

/** No reader gets past it in either partition until it ends. */
async function openTransaction({ onTestFinished }: TestContext, topic: string) {
  const producer = kafkajsClient(kafka).producer({
    transactionalId: topic,
    transactionTimeout: 300_000,
    createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
  });
  onTestFinished(() => producer.disconnect());
  await producer.connect();
  const transaction = await producer.transaction();
  await transaction.send({ topic, messages: [0, 1].map((partition) => ({ partition, key: 'aborted', value: '{}' })) });
  return transaction;
}
