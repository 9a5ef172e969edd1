import { deleteTopic, produce } from '../../test/sandbox/index.ts';
import {
  KEYED_TOTALS,
  keyedEvent,
  keyedStep,
  keyedTotals,
  type Totals,
  totalsStep,
  writeKeys,
} from '../harness/keys.ts';
import { suiteOf } from '../harness/suite.ts';
import { Trial, type TrialOptions } from '../harness/trial.ts';

const LIMIT_MIB = 512;

interface Kind {
  readonly steps: readonly object[];
  expected(keys: number, eventsOf: (n: number) => number): Totals;
  /** A low estimate of what a key takes in memory. */
  readonly bytesPerKey: number;
  /** Enough that a tenth of the state is 20 MiB or more. */
  readonly keysBeyondMemory: number;
}

const KINDS: Record<string, Kind> = {
  folded: {
    steps: [keyedStep({ tumbling: { size: '1m' } }), KEYED_TOTALS],
    expected: keyedTotals,
    bytesPerKey: 60,
    keysBeyondMemory: 4_000_000,
  },
  deduplicate: {
    steps: [
      { key: 'event.user', deduplicate: { by: 'event.user', within: '1h' } },
      totalsStep({ count: 'count()', sum: 'sum(event.price)' }),
    ],
    expected(keys) {
      const { count, sum } = keyedTotals(keys, () => 1);
      return { count: count!, sum: sum! };
    },
    bytesPerKey: 400,
    keysBeyondMemory: 600_000,
  },
  sessions: {
    steps: [keyedStep({ session: { gap: '1m' } }), KEYED_TOTALS],
    expected: keyedTotals,
    bytesPerKey: 400,
    keysBeyondMemory: 600_000,
  },
};

/** Twenty million keys at a limit of 512 MiB, through a kill. After it, one key in a thousand comes again. */
export const spill = suiteOf(KINDS, async (session, { steps, expected }) => {
  const { bootstrap } = session.kafka;
  const keys = session.scaled(20_000_000);
  const topic = await writeKeys(bootstrap, keys);
  return Trial.run(session, { topic, spec: { steps }, limitMib: LIMIT_MIB, keepsDisk: true }, async (trial) => {
    await trial.caughtUp();
    const opening = trial.cpuSeconds;
    await trial.restart('SIGKILL');
    const takeoverMs = Math.max(...trial.takeovers().map(({ ms }) => ms));
    const repeats = Array.from({ length: Math.ceil(keys / 1000) }, (_, n) => keyedEvent(n * 1000));
    await produce(bootstrap, topic, repeats);
    const beforeClosing = trial.cpuSeconds;
    await trial.closeWindows();
    return {
      Keys: keys,
      'Limit MiB': LIMIT_MIB,
      'Peak MiB': trial.peakMib,
      'µs to open': (1e6 * opening) / keys,
      'µs to close': (1e6 * (trial.cpuSeconds - beforeClosing)) / keys,
      'Takeover s': takeoverMs / 1000,
      Results: await trial.verdict(expected(keys, (n) => (n % 1000 === 0 ? 2 : 1))),
    };
  }).finally(() => deleteTopic(bootstrap, topic));
});

/**
 * The same events with memory to spare, and with memory for a tenth of their state. They go round the keys twice, so
 * each second event finds its key on the disk. The CPU runs from the first task's start until every window has closed.
 */
export const tenfold = suiteOf(KINDS, async (session, { steps, expected, bytesPerKey, keysBeyondMemory }) => {
  const { bootstrap } = session.kafka;
  const keys = session.scaled(keysBeyondMemory);
  const stateBytes = Math.round((keys * bytesPerKey) / 10);
  const costWith = async (memory: Pick<TrialOptions, 'limitMib' | 'env'>) => {
    const topic = await writeKeys(bootstrap, 2 * keys, keys);
    return Trial.run(session, { topic, spec: { steps }, ...memory }, async (trial) => {
      await trial.workers[0]!.until('a task', ({ tasks }) => tasks.length > 0);
      const before = trial.cpuSeconds;
      await trial.caughtUp();
      await trial.closeWindows();
      const micros = (1e6 * (trial.cpuSeconds - before)) / (2 * keys);
      return { micros, peakMib: trial.peakMib, results: await trial.verdict(expected(keys, () => 2)) };
    }).finally(() => deleteTopic(bootstrap, topic));
  };
  const ample = await costWith({ limitMib: 8192 });
  const tight = await costWith({ limitMib: LIMIT_MIB, env: { MULLION_STATE_MEMORY: String(stateBytes) } });
  return {
    Keys: keys,
    'µs an event in memory': ample.micros,
    'Its peak MiB': ample.peakMib,
    'MiB for state': stateBytes / 2 ** 20,
    'µs an event with that': tight.micros,
    'Peak MiB': tight.peakMib,
    Ratio: tight.micros / ample.micros,
    Results: ample.results === 'exact' ? tight.results : ample.results,
  };
});
