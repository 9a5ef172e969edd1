import { expect, test } from 'vitest';
import { fetchGroupOffsets } from '../../../kafka/group.ts';
import { deadLetterRecords, uniquelyKeyedRecords } from '../../../worker/outputs/dead-letters.ts';
import { consume, createTopic, kafkajsClient, produce, uniqueName, waitFor } from '../../sandbox/index.ts';
import { flowManifest } from '../../support/flows.ts';
import { connect } from '../../support/with-cluster.ts';
import { event, kafka, rig, SUM_BY_KEY } from '../worker/rig.ts';
import { mullion } from './call.ts';

const bootstrapServers = kafka.split(',');
const time = { from: 'event.time', format: 'Millis', maxOutOfOrder: '0s' };
const contentsOf = ({ partition, timestamp, key, value, headers }) => ({ partition, timestamp, key, value, headers });

test.concurrent.for([
  ['its own cluster', {}],
  ['a cluster that the source names', { kafka: { bootstrapServers } }],
] as const)(
  "lists a worker's letters, says which would be late, and replays on %s when told to",
  async ([, source], context) => {
    const flow = await rig(context, { source });
    const [topic] = flow.topics;
    const manifest = (step: object) =>
      flowManifest(
        { kafka: { bootstrapServers }, source: { topics: [topic], time, ...source }, steps: [step] },
        { name: flow.name },
      );
    const unkeyed = (at: number) => ({ key: 'own', value: JSON.stringify({ time: at, value: 5 }) });
    const records = [unkeyed(1000), unkeyed(61_000), 'not \x1b[2J\u009b json', event('a', 62_000)];
    await produce(kafka, topic, records, { headers: { trace: 't1', 'mullion.reason': 'own' } });
    await flow.start();
    await flow.deadLetters(3);
    const cluster = connect(kafka);
    context.onTestFinished(() => cluster.close());
    await waitFor('the watermark', async () =>
      (await fetchGroupOffsets(cluster, `${flow.prefix}.v0`)).some(({ metadata }) =>
        metadata.includes('"watermark":62000'),
      ),
    );

    const mended = manifest({ ...SUM_BY_KEY, key: '"all"' });
    const [listed, planned] = await Promise.all([
      mullion(['dead-letters', '-'], manifest(SUM_BY_KEY)),
      mullion(['dead-letters', 'replay', '-'], mended),
    ]);
    expect(listed.stdout).toMatch(
      /^3 letters in .*\n\nREASON +STEP +LETTERS\nExpression +step0 +2\nUndecodable +- +1\n/,
    );
    expect(listed.stdout).toContain('value: not \\u001b[2J\\u009b json');
    expect(listed.stdout).not.toMatch(/[^\P{Cc}\n]/u);
    expect(planned.stdout).toContain(`1 record would be late in step step0.\n  ${topic}/0@0\n`);
    expect(planned.stdout).toContain(`1 record would be refused again, as Undecodable.\n  ${topic}/0@2\n`);
    expect(planned.stdout).toContain('Nothing was sent. Add --yes to send 3 records.');
    expect(planned.stdout).not.toContain('count twice');

    const sent = await mullion(
      ['dead-letters', 'replay', '-', '--reason', 'Expression', '--skip-late', '--yes'],
      mended,
    );
    expect(sent.stdout).toContain('Sent 1 record.');
    const after = await consume(kafka, topic);
    expect(after.slice(4).map(contentsOf)).toEqual([contentsOf(after[1])]);
  },
);

test.concurrent.for([
  ['a plain', 'delete', deadLetterRecords],
  ['a compacted', 'compact', uniquelyKeyedRecords],
] as const)('replays each whole record of %s topic once, and nothing else', async ([, policy, recordsOf]) => {
  const name = uniqueName('letters');
  const [topic, letters] = await Promise.all([
    createTopic(kafka, name, 2),
    createTopic(kafka, `${name}-dead`, 1, { 'cleanup.policy': policy }),
  ]);
  const letter = (offset: number, fields: object = {}) => {
    const place = { topic, partition: 1, offset, timestamp: Date.UTC(2026, 0) + offset };
    const record = { key: Buffer.from('k'), value: Buffer.from(event('a', offset)), headers: [] };
    return recordsOf({ reason: 'Expression', message: 'failed', step: 'left', place, ...record, ...fields }, 2000);
  };
  const [long, longKey] = [Buffer.alloc(5000, 'ab\xff', 'latin1'), Buffer.alloc(3000, 'key')];
  const cut = letter(1, { value: long, headers: [{ name: 'trace', value: Buffer.from('t1') }] });
  const committed = [
    ...[cut[0], ...letter(2, { key: longKey }), ...cut.slice(1)],
    ...[...letter(3, { key: null }), ...letter(3, { key: null, step: 'right' })],
    ...letter(4, { value: long }).slice(1),
    ...letter(5, { message: 'a partial result of 2 events: late' }),
    ...letter(6, { place: undefined }),
    ...letter(8, { message: 'an event apart from its record: late' }),
    ...letter(9),
  ];
  const producer = kafkajsClient(kafka).producer({ transactionalId: name, idempotent: true, maxInFlightRequests: 1 });
  await producer.connect();
  for (const [records, end] of [
    [committed, 'commit'],
    [letter(7), 'abort'],
  ] as const) {
    const transaction = await producer.transaction();
    const messages = records.map((record) => ({
      ...record,
      headers: Object.fromEntries(record.headers.map((header) => [header.name, header.value])),
    }));
    await transaction.send({ topic: letters, messages });
    await transaction[end]();
  }
  await producer.disconnect();
  const manifest = flowManifest({
    kafka: { bootstrapServers },
    source: { topics: [topic], time },
    steps: ['left', 'right'].map((step) => ({ ...SUM_BY_KEY, name: step, from: 'source' })),
    sinks: ['left', 'right'].map((from) => ({ from, topic: from })),
    deadLetter: { topic: letters },
  });

  const [{ stdout }, listed] = await Promise.all([
    mullion(['dead-letters', 'replay', '-', '--offsets', '0-8', '--yes'], manifest),
    mullion(['dead-letters', '-', '-o', 'json'], manifest),
  ]);
  expect(stdout).toContain('7 letters chosen, of 3 source records.');
  expect(stdout).toContain('1 letter cannot be replayed: it may not hold its whole record');
  expect(stdout).toContain('1 letter cannot be replayed: it holds a partial result');
  expect(stdout).toContain('1 letter cannot be replayed: some of its parts are no longer in the topic');
  expect(stdout).toContain('3 records could count twice: another branch may have counted it.');
  expect(stdout).toContain('which of its records would be late is unknown');
  const at = (offset: number) => ({ partition: 1, timestamp: Date.UTC(2026, 0) + offset, headers: {} });
  expect((await consume(kafka, topic)).map(contentsOf)).toEqual([
    { ...at(1), key: Buffer.from('k'), value: long, headers: { trace: 't1' } },
    { ...at(2), key: longKey, value: Buffer.from(event('a', 2)) },
    { ...at(3), key: null, value: Buffer.from(event('a', 3)) },
  ]);
  const whole = listed.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(whole.map(({ offset }) => offset)).toEqual([2, 1, 3, 3, 5, undefined, 8, 9, 4]);
  expect(whole[1].valueBase64).toBe(long.toString('base64'));
});

test.concurrent("replays an item's letter as its whole record, and only while the source has that", async () => {
  const name = uniqueName('letters');
  const [topic, letters] = await Promise.all([createTopic(kafka, name), createTopic(kafka, `${name}-dead`)]);
  await produce(kafka, topic, [{ key: 'k', value: `{"items": [${event('a', 1)}, ${event('b', 2)}]}` }]);
  const [record] = await consume(kafka, topic);
  for (const offset of [0, 5]) {
    const added = { reason: 'Expression', step: 'step0', topic, partition: 0, offset, timestamp: record.timestamp };
    const headers = Object.fromEntries(
      Object.entries(added).map(([field, text]) => [`mullion.${field}`, String(text)]),
    );
    await produce(kafka, letters, [event('b', 2)], { headers });
  }
  const source = { topics: [topic], flatMap: 'event.items', time };
  const spec = { kafka: { bootstrapServers }, source, steps: [SUM_BY_KEY], deadLetter: { topic: letters } };

  const { stdout } = await mullion(['dead-letters', 'replay', '-', '--yes'], flowManifest(spec));
  expect(stdout).toContain(`the source topic no longer does.\n  ${topic}/0@5\n`);
  expect(stdout).toContain('1 record could count twice: its other items may have counted.');
  expect((await consume(kafka, topic)).map(contentsOf)).toEqual([record, record].map(contentsOf));
});
