import { setTimeout as sleep } from 'node:timers/promises';
import { Writes } from '../../kafka/batch-writer.ts';
import type { Cluster } from '../../kafka/cluster.ts';
import { publish } from '../../kafka/delivery.ts';
import { createTopic, deleteTopicsOf, uniqueName, waitFor } from '../../test/sandbox/index.ts';
import { storeManifests } from '../../test/support/stores.ts';
import { addTotals, DAY_MS, KEYED_TOTALS, keyedEvent, keyedStep, keyedTotals, KEYS_TIME } from '../harness/keys.ts';
import { watchResults } from '../harness/live.ts';
import { suiteOf } from '../harness/suite.ts';
import { fillTopic } from '../harness/topics.ts';
import { Trial } from '../harness/trial.ts';
import { sum } from '../harness/usage.ts';

/** As `Workers` sets it. */
const SESSION_TIMEOUT_SECONDS = 6;
const SYNC_INTERVAL_MS = 5000;
const LIVE_KEYS = 64;
const TICK_MS = 50;
/** Before the fault, to learn the usual gap between results, and after it, for any that come late. */
const WATCHED_MS = 3000;
/** The open windows are a day ahead of the live keys, in a partition of their own, and so stay open. */
const OPEN_TIME = KEYS_TIME + DAY_MS;
const [OPEN_PARTITION, LIVE_PARTITION] = [0, 1];

interface Case {
  readonly windows: number;
  readonly workers: number;
  readonly standbys: number;
  /** An early trigger keeps each window in a row of its own, where it would otherwise be packed. */
  readonly unpacked?: boolean;
  disturb(this: void, trial: Trial): Promise<unknown>;
}

const kill = (trial: Trial) => trial.end(trial.workers[0]!, 'SIGKILL');

/** As a Deployment does it: each old worker is stopped once a new one is ready. */
async function roll(trial: Trial): Promise<void> {
  for (const old of trial.workers) {
    const next = trial.flow.addWorker();
    await trial.until('the new worker to be ready', async () => (await next.get('/readyz')).ok);
    await trial.end(old, 'SIGTERM');
  }
}

const KILL: Case = { windows: 1_000_000, workers: 2, standbys: 1, disturb: kill };
const ROLL: Case = { ...KILL, standbys: 0, disturb: roll };
const SCALE_OUT: Case = { ...ROLL, workers: 1, disturb: async (trial) => trial.flow.addWorker() };

const CASES: Record<string, Case> = {
  'kill-1m': KILL,
  'kill-10m': { ...KILL, windows: 10_000_000 },
  'kill-1m-no-standby': { ...KILL, standbys: 0 },
  'roll-1m': ROLL,
  'scale-out-1m': SCALE_OUT,
  'kill-1m-unpacked': { ...KILL, unpacked: true },
  'roll-1m-unpacked': { ...ROLL, unpacked: true },
  'scale-out-1m-unpacked': { ...SCALE_OUT, unpacked: true },
};

/** Keys that each close a window at every tick, in the same tasks as the open windows. */
class LiveKeys {
  ticks = 0;
  longestGapMs = 0;
  /** Results that were not their key's next, with one event. */
  unexpected = 0;
  private readonly latest = new Map<unknown, { at: number; end: number }>();
  private readonly cluster: Cluster;
  private readonly topic: string;
  private readonly first: number;

  constructor(cluster: Cluster, topic: string, first: number) {
    this.cluster = cluster;
    this.topic = topic;
    this.first = first;
  }

  async tick(): Promise<void> {
    const [writes, time] = [new Writes(), KEYS_TIME + this.ticks++ * TICK_MS];
    for (let n = 0; n < LIVE_KEYS; n++) writes.add(this.topic, LIVE_PARTITION, null, keyedEvent(this.first + n, time));
    await publish(this.cluster, writes);
  }

  /** Ticks, and follows the results, for as long as `work` takes. */
  async during<T>(sink: string, work: () => Promise<T>): Promise<T> {
    const ending = new AbortController();
    const ticking = async () => {
      while (!ending.signal.aborted) await Promise.all([this.tick(), sleep(TICK_MS)]);
    };
    const watching = watchResults(this.cluster, sink, (result, at) => this.note(result, at), ending.signal);
    const [outcome] = await Promise.all([work().finally(() => ending.abort()), ticking(), watching]);
    return outcome;
  }

  /** Waits until every key has reported all that was sent so far. */
  async reported(): Promise<void> {
    const end = KEYS_TIME + this.ticks * TICK_MS;
    const isDone = () => this.latest.size === LIVE_KEYS && this.latest.values().every((last) => last.end >= end);
    await waitFor('every key to report', isDone, { timeoutMs: 600_000 });
  }

  private note({ key, start, end, count }: { key: unknown; start: number; end: number; count: number }, at: number) {
    const last = this.latest.get(key) ?? { at, end: KEYS_TIME };
    if (start !== last.end || count !== 1) this.unexpected++;
    this.longestGapMs = Math.max(this.longestGapMs, at - last.at);
    this.latest.set(key, { at, end });
  }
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

function specOf(topic: string, liveSink: string, unpacked: boolean): (sink: string) => object {
  const trigger = unpacked && { trigger: { early: { delay: '1d' } }, accumulation: 'Discarding' };
  return (sink) => ({
    source: { topics: [topic], time: { from: 'event.time', maxOutOfOrder: '0s', idleAfter: '1d', maxDrift: '30d' } },
    steps: [keyedStep({ tumbling: { size: `${TICK_MS}ms` } }, { name: 'keyed', ...trigger }), KEYED_TOTALS],
    sinks: [
      { from: 'keyed', topic: liveSink, filter: `window.start < timestamp(${OPEN_TIME / 1000})` },
      { topic: sink },
    ],
    sink: undefined,
    commitInterval: '100ms',
  });
}

/** The longest that any live key goes without a result while tasks move. Afterwards every window is closed and checked. */
export const failover = suiteOf(CASES, async (session, { workers, standbys, unpacked = false, disturb, ...each }) => {
  const { bootstrap } = session.kafka;
  const windows = session.scaled(each.windows);
  const topic = await createTopic(bootstrap, uniqueName('failover'), 2);
  const liveSink = await createTopic(bootstrap, `${topic}-results`);
  const flags = ['-p', String(OPEN_PARTITION)];
  await fillTopic(bootstrap, topic, { records: windows, record: (n) => keyedEvent(n, OPEN_TIME), flags });
  const live = new LiveKeys(session.cluster, topic, windows);
  await live.tick();
  const store = storeManifests(undefined, '', {}, { standbyReplicas: standbys });
  const options = { topic, spec: specOf(topic, liveSink, unpacked), workers, store, limitMib: 2048 };
  return Trial.run(session, options, async (trial) => {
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
      const usual = await longestGapIn();
      const began = new Date().toISOString();
      const pause = await longestGapIn(async () => {
        await disturb(trial);
        await trial.until('the tasks to move', () => trial.isBalanced());
      });
      const moves = trial.takeovers().filter(({ time }) => time > began);
      return {
        'Usual gap s': usual,
        'Pause s': pause,
        'Beyond the timeout s': disturb === kill ? pause - SESSION_TIMEOUT_SECONDS : '',
        From: [...new Set(moves.map(({ from }) => from))].join(),
      };
    });
    await trial.closeWindows();
    const expected = addTotals([
      keyedTotals(windows, () => 1),
      keyedTotals(LIVE_KEYS, () => 1, { first: windows, windows: live.ticks }),
    ]);
    const results = live.unexpected > 0 ? `WRONG (${live.unexpected} live results)` : await trial.verdict(expected);
    return { 'Open windows': windows, Standbys: standbys, ...figures, Results: results };
  }).finally(() => deleteTopicsOf(bootstrap, topic));
});
