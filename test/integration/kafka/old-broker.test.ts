import { expect, onTestFinished, test } from 'vitest';
import { startKafka, VERSIONS } from '../../sandbox/index.ts';
import { Workers } from '../../support/workers.ts';
import { feed, TOTALS, totalsFlow, totalsOf } from './flows.ts';

test('a flow runs on the oldest Kafka that is supported', async () => {
  const kafka = await startKafka({ version: process.env.OLD ?? VERSIONS.kafka3 });
  const workers = new Workers();
  onTestFinished(() => workers.stop().then(() => kafka.stop()));
  await feed(kafka.bootstrap, 'old');

  await workers
    .start([totalsFlow('old', { bootstrapServers: [kafka.bootstrap] }, { source: { stopAt: 'Latest' } })])
    .completion();
  expect(await totalsOf(kafka.bootstrap, 'old')).toEqual(TOTALS);
}, 400_000);
