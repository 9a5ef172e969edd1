import { Random } from '../../test/support/random.ts';
import { createTopic, deleteTopicsOf, uniqueName } from '../../test/sandbox/index.ts';
import { keyedEvent, keyOf, KEYS_TIME, priceOf, totalsStep } from '../harness/keys.ts';
import { suiteOf } from '../harness/suite.ts';
import { fillTopic } from '../harness/topics.ts';
import { Trial } from '../harness/trial.ts';

const LIMIT_MIB = 512;
const STEPS = [
  { key: 'event.user', lookup: { with: 'users', as: 'row' } },
  totalsStep({
    found: 'count().where(event.row.price == event.price)',
    missing: 'count().where(event.row == null)',
    numbers: 'sum(event.row.number)',
  }),
];

/** Loads a table, and then looks up keys at random. One in eleven is not there. */
export const lookup = suiteOf({ '10m': 10_000_000 }, async (session, size) => {
  const { bootstrap } = session.kafka;
  const [rows, events] = [session.scaled(size), session.scaled(500_000)];
  const topic = await createTopic(bootstrap, uniqueName('payments'));
  const users = await createTopic(bootstrap, `${topic}-users`);
  const row = (n: number) => `${keyOf(n)}={"number":${n},"price":${priceOf(n)},"tier":"standard"}`;
  await fillTopic(bootstrap, users, { records: rows, record: row, flags: ['-K', '='] });
  const sources = [
    { name: 'payments', topics: [topic], time: { from: 'event.time', maxOutOfOrder: '1s' } },
    { name: 'users', topics: [users], table: {} },
  ];
  const spec = { source: undefined, sources, steps: STEPS };
  return Trial.run(session, { topic, spec, limitMib: LIMIT_MIB }, async (trial) => {
    await trial.caughtUp();
    const loading = trial.cpuSeconds;
    const [random, expected] = [new Random(3), { found: 0, missing: 0, numbers: 0 }];
    const payment = () => {
      const n = random.below(rows * 1.1);
      expected[n < rows ? 'found' : 'missing']++;
      if (n < rows) expected.numbers += n;
      return keyedEvent(n, KEYS_TIME);
    };
    await fillTopic(bootstrap, topic, { records: events, record: payment });
    await trial.closeWindows();
    return {
      Rows: rows,
      'µs to load a row': (1e6 * loading) / rows,
      'µs a lookup': (1e6 * (trial.cpuSeconds - loading)) / events,
      'Limit MiB': LIMIT_MIB,
      'Peak MiB': trial.peakMib,
      Memory: trial.peakMib <= LIMIT_MIB ? 'within' : 'FAILED',
      Results: await trial.verdict(expected),
    };
  }).finally(() => deleteTopicsOf(bootstrap, topic));
});
