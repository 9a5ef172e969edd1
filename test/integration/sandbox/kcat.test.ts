import { expect, inject, test } from 'vitest';
import { consume, createTopic, produce, uniqueName } from '../../sandbox/index.ts';

test('every byte, key, tombstone and header survives the kcat helpers', async () => {
  const kafka = inject('kafka');
  const topic = await createTopic(kafka, uniqueName('bytes'), 2);
  const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  const headers = { reason: 'a, b=c é' };
  const records = ['plain K R', { key: everyByte, value: everyByte }, { key: 'gone', value: null }];
  await produce(kafka, topic, records, { partition: 1, headers });
  expect(await consume(kafka, topic)).toMatchObject([
    { partition: 1, offset: 0, key: null, value: Buffer.from('plain K R'), headers },
    { partition: 1, offset: 1, key: everyByte, value: everyByte, headers },
    { partition: 1, offset: 2, key: Buffer.from('gone'), value: null, headers },
  ]);
});
