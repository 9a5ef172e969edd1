import type { WorkerReport } from '../../api/worker-report.ts';
import { pauseOf } from '../harness/pause.ts';
import { suiteOf } from '../harness/suite.ts';
import type { Trial } from '../harness/trial.ts';

const LIMIT_MIB = 512;
const LONGEST_MOVE_MS = 30 * 60_000;

/** A worker with the edited manifest moves the state, and the old one is stopped once it has stood aside. */
async function widen(trial: Trial): Promise<void> {
  const old = trial.workers[0]!;
  const next = trial.flow.addWorker({ shufflePartitions: 8 });
  const hasStoodAside = (report: WorkerReport) =>
    [report, ...report.tasks].some(({ problem }) => problem?.reason === 'Superseded');
  await old.until('the old worker to stand aside', hasStoodAside, LONGEST_MOVE_MS);
  await trial.end(old, 'SIGTERM');
  await next.until('the new generation', ({ generation }) => generation === 1, LONGEST_MOVE_MS);
}

/** The pause in results, and the memory, while `shufflePartitions` goes from 4 to 8. */
export const rescale = suiteOf({ '1m': 1_000_000, '10m': 10_000_000 }, async (session, size) => {
  const flow = { windows: size, workers: 1, standbys: 0, limitMib: LIMIT_MIB, shufflePartitions: 4 };
  const { windows, usualGapSeconds, seconds, peakMib, results } = await pauseOf(session, { ...flow, disturb: widen });
  return {
    'Open windows': windows,
    'Usual gap s': usualGapSeconds,
    'Pause s': seconds,
    'Limit MiB': LIMIT_MIB,
    'Peak MiB': peakMib,
    Memory: peakMib <= LIMIT_MIB ? 'within' : 'FAILED',
    Results: results,
  };
});
