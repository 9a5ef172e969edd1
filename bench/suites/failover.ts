import { setTimeout as sleep } from 'node:timers/promises';
import { createTopic, deleteTopicsOf, produce, uniqueName, waitFor } from '../../test/sandbox/index.ts';
import { storeManifests } from '../../test/support/stores.ts';
import { FlowRun } from '../harness/engines.ts';
import { sendLiveBids, watchResults } from '../harness/live.ts';
import { digestOf } from '../harness/measure.ts';
import { holdingAll, ONE_PARTITION, OPEN_WINDOWS, writeOpenWindows } from '../harness/open-windows.ts';
import type { Session } from '../harness/session.ts';
import { table } from '../harness/usage.ts';

const LIVE_KEYS = 32;
const DAY_MS = 86_400_000;
/** Live keys report every other event, so results flow all the time while the million windows stay open. */
const STEP = {
  key: 'event.auction',
  window: { tumbling: { size: '3650d' } },
  trigger: { early: { count: 2 } },
  aggregates: { count: 'count()', sum: 'sum(event.price)', max: 'max(event.price)' },
};

const CASES = [
  { signal: 'SIGTERM', windows: 0, standbys: 0 },
  { signal: 'SIGTERM', windows: OPEN_WINDOWS, standbys: 1 },
  { signal: 'SIGKILL', windows: OPEN_WINDOWS, standbys: 0 },
  { signal: 'SIGKILL', windows: OPEN_WINDOWS, standbys: 1 },
] as const;

/** The longest that any key goes without a result when one of two workers ends. The session timeout is 6 s. */
export async function failover(session: Session): Promise<string> {
  const rows = [];
  for (const each of CASES) {
    const row = {
      Signal: each.signal,
      'Open windows': each.windows,
      Standbys: each.standbys,
      'Pause s': await pauseOf(session, each),
    };
    rows.push(session.note('failover', row));
  }
  return table(rows);
}

async function pauseOf(
  { kafka, cluster }: Session,
  { signal, windows, standbys }: (typeof CASES)[number],
): Promise<number> {
  const { bootstrap } = kafka;
  const topic = await (windows > 0
    ? writeOpenWindows(bootstrap, Date.now())
    : createTopic(bootstrap, uniqueName('live')));
  const name = await createTopic(bootstrap, uniqueName('bench'));
  const job = { ...ONE_PARTITION, auctions: LIVE_KEYS };
  const store = storeManifests(undefined, '', {}, { standbyReplicas: standbys });
  const flow = new FlowRun(
    { bootstrap, name, topic, job },
    { workers: 2, spec: { steps: [STEP], commitInterval: '100ms' }, store },
  );
  if (windows > 0) await holdingAll(flow.workers);
  else await Promise.all(flow.workers.map((worker) => worker.running()));

  const ending = new AbortController();
  const lastAt = new Map<number, number>();
  let longest = 0;
  const noteResult = ({ key }: { key: number }, at: number) => {
    longest = Math.max(longest, at - (lastAt.get(key) ?? at));
    lastAt.set(key, at);
  };
  const traffic = Promise.all([
    sendLiveBids(cluster, { topic, job, perSecond: 2000, tickMs: 20 }, () => undefined, ending.signal),
    watchResults(cluster, name, noteResult, ending.signal),
  ]);
  // Two sync intervals, for the standbys.
  await sleep(10_000);
  longest = 0;
  await flow.workers[0]!.process.kill(signal);
  const after = Date.now() + 1000;
  await waitFor('every key to report again', () => lastAt.size === LIVE_KEYS && Math.min(...lastAt.values()) > after);
  ending.abort();
  await traffic;
  await flow.stop();
  await deleteTopicsOf(bootstrap, name);
  return longest / 1000;
}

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
  const { results } = await digestOf(bootstrap, name, Infinity);
  return table([
    {
      'Windows due': OPEN_WINDOWS,
      Seconds: seconds,
      Results: results === OPEN_WINDOWS ? 'exact' : `WRONG (${results})`,
    },
  ]);
}
