import { expect, onTestFinished, test } from 'vitest';
import { startKafka } from '../../sandbox/index.ts';
import { Workers } from '../../support/workers.ts';
import { feed, TOTALS, totalsFlow, totalsOf } from './flows.ts';

/** It takes the older version of each request that has two: Metadata, and Fetch by name. */
const OLDEST = '3.0.2';

test('a flow runs on the oldest Kafka that is supported', async () => {
  const kafka = await startKafka({ version: OLDEST });
  const workers = new Workers();
  onTestFinished(() => workers.stop().then(() => kafka.stop()));
  await feed(kafka.bootstrap, 'old');

  await workers
    .start([totalsFlow('old', { bootstrapServers: [kafka.bootstrap] }, { source: { stopAt: 'Latest' } })])
    .completion();
  expect(await totalsOf(kafka.bootstrap, 'old')).toEqual(TOTALS);
}, 400_000);
