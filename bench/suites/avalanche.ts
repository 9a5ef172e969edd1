import { createTopic, produce, uniqueName, waitFor } from '../../test/sandbox/index.ts';
import { digestOf, WindowDigest } from '../harness/answer.ts';
import { FlowRun } from '../harness/engines.ts';
import { DAY_MS } from '../harness/keys.ts';
import { FIRST_AUCTION, holdingAll, ONE_PARTITION, OPEN_WINDOWS, writeOpenWindows } from '../harness/open-windows.ts';
import type { Session } from '../harness/session.ts';
import { table } from '../harness/usage.ts';

/** A million windows fall due with one event, and every one must come out. */
export async function avalanche({ kafka, cluster }: Session): Promise<string> {
  const { bootstrap } = kafka;
  const time = Date.UTC(2024, 0, 1);
  const topic = await writeOpenWindows(bootstrap, time);
  const name = await createTopic(bootstrap, uniqueName('bench'));
  const flow = new FlowRun({ bootstrap, name, topic, job: ONE_PARTITION });
  await holdingAll(flow.workers);
  const began = performance.now();
  await produce(bootstrap, topic, [JSON.stringify({ auction: 0, price: 1, time: time + DAY_MS })]);
  await waitFor('the results', async () => (await cluster.offset(name, 0, 'lastStable')) >= OPEN_WINDOWS);
  await flow.workers[0]!.until(
    'the last commit',
    ({ tasks }) => tasks.reduce((sum, { counts }) => sum + counts.results, 0) >= OPEN_WINDOWS,
  );
  const seconds = (performance.now() - began) / 1000;
  await flow.stop();
  const expected = new WindowDigest(Infinity);
  const totals = { start: time, end: time + ONE_PARTITION.sizeMs, count: 1, sum: 1, max: 1 };
  for (let index = 0; index < OPEN_WINDOWS; index++) expected.addWindow(FIRST_AUCTION + index, totals, undefined);
  const results = (await digestOf(bootstrap, name, Infinity)).against(expected);
  return table([{ 'Windows due': OPEN_WINDOWS, Seconds: seconds, Results: results }]);
}
