import { setTimeout as sleep } from 'node:timers/promises';
import { createTopic, deleteTopicsOf, uniqueName } from '../../test/sandbox/index.ts';
import { storeManifests } from '../../test/support/stores.ts';
import { addTotals, DAY_MS, KEYED_TOTALS, keyedEvent, keyedStep, keyedTotals, KEYS_TIME } from './keys.ts';
import { LIVE_KEYS, LiveKeys, TICK_MS } from './live-keys.ts';
import type { Session } from './session.ts';
import { fillTopic } from './topics.ts';
import { Trial } from './trial.ts';
import { sum } from './usage.ts';

const SYNC_INTERVAL_MS = 5000;
/** Before the disturbance, to learn the usual gap between results, and after it, for any that come late. */
const WATCHED_MS = 3000;
/** The open windows are a day ahead of the live keys, in a partition of their own, and so stay open. */
const OPEN_TIME = KEYS_TIME + DAY_MS;

export interface Disturbance {
  readonly windows: number;
  readonly workers: number;
  readonly standbys: number;
  readonly limitMib: number;
  /** An early trigger keeps each window in a row of its own, where it would otherwise be packed. */
  readonly unpacked?: boolean;
  /** Starts the flow at this width, and in a form whose width can be edited. */
  readonly shufflePartitions?: number;
  disturb(this: void, trial: Trial): Promise<unknown>;
}

export interface Pause {
  readonly windows: number;
  readonly usualGapSeconds: number;
  readonly seconds: number;
  /** Where the tasks that moved found their state. */
  readonly from: string;
  /** From the disturbance until results flow again. */
  readonly peakMib: number;
  readonly results: string;
}

/** Waits until the standbys have entries, and a whole sync has brought no more. */
async function standbysCaughtUp(trial: Trial): Promise<void> {
  let [entries, changedAt] = [0, Date.now()];
  await trial.until('the standbys', async () => {
    const pages = await Promise.all(trial.workers.map(async (worker) => (await worker.get('/metrics')).text()));
    const counts = pages.map((page) => Number(/^mullion_standby_entries\b.* (\d+)$/m.exec(page)![1]));
    if (counts.includes(0) || sum(counts) !== entries) [entries, changedAt] = [sum(counts), Date.now()];
    return Date.now() - changedAt > SYNC_INTERVAL_MS + 1000;
  });
}

function specOf(topic: string, sink: string, liveSink: string, { unpacked, shufflePartitions }: Disturbance): object {
  const trigger = unpacked && { trigger: { early: { delay: '1d' } }, accumulation: 'Discarding' };
  return {
    source: { topics: [topic], time: { from: 'event.time', maxOutOfOrder: '0s', idleAfter: '1d', maxDrift: '30d' } },
    steps: [
      keyedStep({ tumbling: { size: `${TICK_MS}ms` } }, { name: 'keyed', ...trigger }),
      { ...KEYED_TOTALS, prePartitioned: shufflePartitions === undefined },
    ],
    sinks: [
      { from: 'keyed', topic: liveSink, filter: `window.start < timestamp(${OPEN_TIME / 1000})` },
      { topic: sink },
    ],
    sink: undefined,
    shufflePartitions,
    commitInterval: '100ms',
  };
}

/** The longest that any live key goes without a result while tasks move. Afterwards every window is closed and checked. */
export async function pauseOf(session: Session, disturbance: Disturbance): Promise<Pause> {
  const { workers, standbys, limitMib, disturb } = disturbance;
  const { bootstrap } = session.kafka;
  const windows = session.scaled(disturbance.windows);
  const topic = await createTopic(bootstrap, uniqueName('live'), 2);
  const liveSink = await createTopic(bootstrap, `${topic}-results`);
  await fillTopic(bootstrap, topic, { records: windows, record: (n) => keyedEvent(n, OPEN_TIME) });
  const live = new LiveKeys(session.cluster, topic, windows);
  await live.tick();
  const store = storeManifests(undefined, '', {}, { standbyReplicas: standbys });
  const spec = (sink: string) => specOf(topic, sink, liveSink, disturbance);
  return Trial.run(session, { topic, spec, workers, store, limitMib }, async (trial) => {
    await trial.caughtUp();
    if (standbys > 0) await standbysCaughtUp(trial);
    const longestGapIn = async (work?: () => Promise<unknown>) => {
      live.longestGapMs = 0;
      await work?.();
      await live.reported();
      await sleep(WATCHED_MS);
      return live.longestGapMs / 1000;
    };
    const figures = await live.during(liveSink, async () => {
      await live.reported();
      const usualGapSeconds = await longestGapIn();
      const began = new Date().toISOString();
      trial.peakMib = 0;
      const seconds = await longestGapIn(async () => {
        await disturb(trial);
        await trial.until('the tasks to move', () => trial.isBalanced());
      });
      const moves = trial.takeovers().filter(({ time }) => time > began);
      return {
        usualGapSeconds,
        seconds,
        from: [...new Set(moves.map(({ from }) => from))].join(),
        peakMib: trial.peakMib,
      };
    });
    await trial.closeWindows();
    const expected = addTotals([
      keyedTotals(windows, () => 1),
      keyedTotals(LIVE_KEYS, () => 1, { first: windows, windows: live.ticks }),
    ]);
    const results = live.unexpected > 0 ? `WRONG (${live.unexpected} live results)` : await trial.verdict(expected);
    return { windows, ...figures, results };
  }).finally(() => deleteTopicsOf(bootstrap, topic));
}
