import { type Disturbance, pauseOf } from '../harness/pause.ts';
import { suiteOf } from '../harness/suite.ts';
import type { Trial } from '../harness/trial.ts';

/** As `Workers` sets it. */
const SESSION_TIMEOUT_SECONDS = 6;

const kill = (trial: Trial) => trial.end(trial.workers[0]!, 'SIGKILL');

/** As a Deployment does it: each old worker is stopped once a new one is ready. */
async function roll(trial: Trial): Promise<void> {
  for (const old of trial.workers) {
    const next = trial.flow.addWorker();
    await trial.until('the new worker to be ready', async () => (await next.get('/readyz')).ok);
    await trial.end(old, 'SIGTERM');
  }
}

const KILL: Disturbance = { windows: 1_000_000, workers: 2, standbys: 1, limitMib: 2048, disturb: kill };
const ROLL: Disturbance = { ...KILL, standbys: 0, disturb: roll };
const SCALE_OUT: Disturbance = { ...ROLL, workers: 1, disturb: async (trial) => trial.flow.addWorker() };

const CASES: Record<string, Disturbance> = {
  'kill-1m': KILL,
  'kill-10m': { ...KILL, windows: 10_000_000 },
  'kill-1m-no-standby': { ...KILL, standbys: 0 },
  'roll-1m': ROLL,
  'scale-out-1m': SCALE_OUT,
  'kill-1m-unpacked': { ...KILL, unpacked: true },
  'roll-1m-unpacked': { ...ROLL, unpacked: true },
  'scale-out-1m-unpacked': { ...SCALE_OUT, unpacked: true },
};

/** The pause in results when a worker is killed, replaced or added. */
export const failover = suiteOf(CASES, async (session, each) => {
  const { windows, usualGapSeconds, seconds, from, results } = await pauseOf(session, each);
  return {
    'Open windows': windows,
    Standbys: each.standbys,
    'Usual gap s': usualGapSeconds,
    'Pause s': seconds,
    'Beyond the timeout s': each.disturb === kill ? seconds - SESSION_TIMEOUT_SECONDS : '',
    From: from,
    Results: results,
  };
});
