import { createTopic, deleteTopic, uniqueName } from '../../test/sandbox/index.ts';
import {
  KEYED_TOTALS,
  keyedEvent,
  keyedStep,
  keyedTotals,
  keyOf,
  KEYS_TIME,
  type Totals,
  totalsStep,
  writeKeys,
} from '../harness/keys.ts';
import type { Session } from '../harness/session.ts';
import { suiteOf } from '../harness/suite.ts';
import { fillTopic } from '../harness/topics.ts';
import { Trial } from '../harness/trial.ts';

const MINUTE = { tumbling: { size: '1m' } };
/** More than the 2,048 at which `approxDistinct` takes its full 64 KiB. */
const VALUES_PER_KEY = 2100;
const VALUES_PER_EVENT = 100;
const IS_NEAR = `math.abs(event.result.distinct - ${VALUES_PER_KEY}) <= ${VALUES_PER_KEY * 0.02}`;
const SUM_OF_VALUES = (VALUES_PER_KEY * (VALUES_PER_KEY - 1)) / 2;

interface Load {
  readonly topic: string;
  readonly steps: readonly object[];
  readonly expected: Totals;
}

interface Case {
  readonly limitMib: number;
  readonly restarts?: boolean;
  load(session: Session): Promise<Load>;
}

/** Each key gets the numbers below `VALUES_PER_KEY`, a list at a time, with the keys taking turns. */
async function writeValues(bootstrap: string, keys: number): Promise<string> {
  const topic = await createTopic(bootstrap, uniqueName('values'));
  const record = (index: number) => {
    const first = Math.floor(index / keys) * VALUES_PER_EVENT;
    const values = Array.from({ length: VALUES_PER_EVENT }, (_, n) => first + n);
    return JSON.stringify({ user: keyOf(index % keys), values, time: KEYS_TIME });
  };
  await fillTopic(bootstrap, topic, { records: (keys * VALUES_PER_KEY) / VALUES_PER_EVENT, record });
  return topic;
}

const overValues = (aggregates: object, more: object = {}) => ({
  flatMap: 'event.values',
  key: 'parent.user',
  window: MINUTE,
  aggregates: { distinct: 'approxDistinct(event)', sum: 'sum(event)', ...aggregates },
  ...more,
});

const CASES: Record<string, Case> = {
  'sliding-day': {
    limitMib: 256,
    async load({ kafka, scaled }) {
      const keys = scaled(500);
      return {
        topic: await writeKeys(kafka.bootstrap, keys),
        steps: [keyedStep({ sliding: { size: '24h', every: '1m' } }), KEYED_TOTALS],
        expected: keyedTotals(keys, () => 1, { windows: 1440 }),
      };
    },
  },
  'sketch-restart': {
    limitMib: 400,
    restarts: true,
    async load({ kafka, scaled }) {
      const keys = scaled(3000);
      return {
        topic: await writeValues(kafka.bootstrap, keys),
        steps: [overValues({}), totalsStep({ near: `count().where(${IS_NEAR})`, sum: 'sum(event.result.sum)' })],
        expected: { near: keys, sum: keys * SUM_OF_VALUES },
      };
    },
  },
  // About 100 MiB of sketches and 300 MiB of lists.
  'sketch-and-collect': {
    limitMib: 300,
    async load({ kafka, scaled }) {
      const [keys, padding] = [scaled(1500), 'x'.repeat(96)];
      const growing = { median: 'quantile(event, 0.5)', all: `collect("${padding}" + string(event))` };
      const output = `{"result": result + {"all": result.all.map(text, int(text.substring(${padding.length}))).sum()}}`;
      const totals = {
        near: `count().where(${IS_NEAR} && math.abs(event.result.median / ${VALUES_PER_KEY / 2} - 1) <= 0.01)`,
        sum: 'sum(event.result.all)',
      };
      return {
        topic: await writeValues(kafka.bootstrap, keys),
        steps: [overValues(growing, { output }), totalsStep(totals)],
        expected: { near: keys, sum: keys * SUM_OF_VALUES },
      };
    },
  },
  // About 2 MiB in each partition, in batches of the Java producer's default size.
  'wide-backlog': {
    limitMib: 256,
    async load({ kafka: { bootstrap }, scaled }) {
      const [keys, eventsPerKey] = [scaled(10_000), 100];
      const topic = await createTopic(bootstrap, uniqueName('wide'), 500);
      const padded = `{"padding":"${'x'.repeat(1000)}",`;
      await fillTopic(bootstrap, topic, {
        records: keys * eventsPerKey,
        record: (index) => padded + keyedEvent(index % keys).slice(1),
        flags: ['-p', '-1', '-X', 'sticky.partitioning.linger.ms=0', '-X', 'batch.size=16384'],
      });
      return { topic, steps: [keyedStep(MINUTE), KEYED_TOTALS], expected: keyedTotals(keys, () => eventsPerKey) };
    },
  },
};

/** Flows that press on memory in ways other than by having many keys. The peak must stay under the limit. */
export const memory = suiteOf(CASES, async (session, each) => {
  const { limitMib, restarts } = each;
  const { topic, steps, expected } = await each.load(session);
  return Trial.run(session, { topic, spec: { steps }, limitMib }, async (trial) => {
    await trial.caughtUp();
    if (restarts) await trial.restart('SIGTERM');
    await trial.closeWindows();
    return {
      'Limit MiB': limitMib,
      'Peak MiB': trial.peakMib,
      Memory: trial.peakMib <= limitMib ? 'within' : 'FAILED',
      Results: await trial.verdict(expected),
    };
  }).finally(() => deleteTopic(session.kafka.bootstrap, topic));
});
