import { join } from 'node:path';
import { deleteTopic } from '../../test/sandbox/index.ts';
import { KEYED_TOTALS, keyedStep, keyedTotals, KEYS_TIME, MINUTE_MS, writeKeys } from '../harness/keys.ts';
import type { Session } from '../harness/session.ts';
import { suiteOf } from '../harness/suite.ts';
import { Trial } from '../harness/trial.ts';
import { memoryMib, mibOnDisk } from '../harness/usage.ts';

const TUMBLING = { tumbling: { size: '1m' } };
const AMPLE_MIB = 4096;

/** Opens a window for each key, restarts the worker, and then closes them all. */
async function restarted(session: Session, windows: number, limitMib: number, keepsDisk: boolean) {
  const topic = await writeKeys(session.kafka.bootstrap, windows);
  const spec = { steps: [keyedStep(TUMBLING), KEYED_TOTALS] };
  return Trial.run(session, { topic, spec, limitMib, keepsDisk }, async (trial) => {
    await trial.caughtUp();
    const seconds = await trial.restart('SIGTERM');
    const [cpu, mib] = [trial.cpuSeconds, memoryMib(trial.workers[0]!.process.pid, 'RssAnon')];
    const from = [...new Set(trial.takeovers().map((takeover) => takeover.from))].join();
    await trial.closeWindows();
    return { seconds, cpu, mib, from, results: await trial.verdict(keyedTotals(windows, () => 1)) };
  }).finally(() => deleteTopic(session.kafka.bootstrap, topic));
}

/** What open windows cost a worker that reads them from the log, beyond what one window costs. */
export const restore = suiteOf({ '1m': 1_000_000 }, async (session, size) => {
  const windows = session.scaled(size);
  const one = await restarted(session, 1, AMPLE_MIB, false);
  const all = await restarted(session, windows, AMPLE_MIB, false);
  return {
    'Open windows': windows,
    'More seconds': all.seconds - one.seconds,
    'More CPU s': all.cpu - one.cpu,
    'Resident bytes a window': ((all.mib - one.mib) * 2 ** 20) / windows,
    Results: one.results === 'exact' ? all.results : one.results,
  };
});

/** From starting the process on its own disk until it has taken every task over. */
export const restart = suiteOf({ '10m': 10_000_000 }, async (session, size) => {
  const windows = session.scaled(size);
  const { seconds, cpu, from, results } = await restarted(session, windows, 512, true);
  return { 'Open windows': windows, 'Limit MiB': 512, Seconds: seconds, 'CPU s': cpu, From: from, Results: results };
});

const SLIDING_CASES = {
  'tumbling-1m': { window: TUMBLING, closed: 1 },
  '24h-every-1m': { window: { sliding: { size: '24h', every: '1m' } }, closed: 2 },
};

/** A day that slides by the minute against a minute that tumbles, before any window ends. The first two minutes' are checked. */
export const sliding = suiteOf(SLIDING_CASES, async (session, { window, closed }) => {
  const { bootstrap, dir } = session.kafka;
  const [keys, eventsPerKey] = [session.scaled(100_000), 20];
  const topic = await writeKeys(bootstrap, keys * eventsPerKey, keys);
  const spec = { steps: [keyedStep(window), KEYED_TOTALS] };
  return Trial.run(session, { topic, spec, limitMib: AMPLE_MIB }, async (trial) => {
    await trial.caughtUp();
    const cost = {
      'CPU s': trial.cpuSeconds,
      'State log MiB': mibOnDisk(join(dir, 'data-1'), `${trial.flow.group}.state`),
    };
    await trial.closeWindows(KEYS_TIME + 2.5 * MINUTE_MS);
    return { ...cost, Results: await trial.verdict(keyedTotals(keys, () => eventsPerKey, { windows: closed })) };
  }).finally(() => deleteTopic(bootstrap, topic));
});
