import { expect, test } from 'vitest';
import { diagnose } from '../../../operator/flow/health/producing.ts';
import { ResultTracker } from '../../../operator/flow/health/tally.ts';
import { flowSpec } from '../../support/flows.ts';
import { PAYMENTS, PAYMENTS_GRAPH } from '../../support/payments.ts';
import { input, task, type TaskFields } from '../../support/reports.ts';
import { Cluster } from '../engine/harness.ts';

const NOW = 10_000_000;
const READ = { counts: { records: 5 } };
const JOINED = {
  sources: [PAYMENTS, { ...PAYMENTS, name: 'refunds', topics: ['refunded'] }],
  steps: [{ key: 'event.id', join: { with: 'refunds', key: 'event.id', as: 'refund', after: '1h', type: 'Left' } }],
};

/** The nth task is of stage n, unless it says otherwise. */
function look(fields: TaskFields[], graph: object = PAYMENTS_GRAPH) {
  const tasks = fields.map((each, stage) => task({ stage, ...each }));
  const evidence = { spec: flowSpec(graph), deadLetterTopic: 'dead', tasks, now: NOW };
  return diagnose({ ...evidence, ...new ResultTracker().observe(tasks, NOW) });
}

/** What the engine says of a payment by this customer, when only customer 1 is known. */
function neverMatchedFor(customer: string | number) {
  const cluster = new Cluster(flowSpec({ ...PAYMENTS_GRAPH, shufflePartitions: 1 }));
  cluster.play([{ source: 1, event: { id: 1 } }]).play([{ event: { at: 0, customer, amount: 1 } }]);
  return cluster.tasks.flat().flatMap(({ stage }) => stage.neverMatched());
}

test('a result of any sink counts', () => {
  expect(look([READ, READ, { counts: { records: 5, results: 1 } }, READ])).toMatchObject({
    status: 'True',
    message: 'Results are being written to large or by-country.',
  });
});

test('a table that a lookup waits for is named', () => {
  expect(look([READ, READ, { awaitedTables: ['customers'] }, {}])).toMatchObject({
    status: 'False',
    reason: 'TableLoading',
    message: expect.stringContaining('The table customers is still loading'),
  });
});

test('a lookup has never matched if all of its tasks say so, or one has keys of different types', () => {
  const [missed, mistyped] = [
    { ...READ, neverMatched: neverMatchedFor(2) },
    { ...READ, neverMatched: neverMatchedFor('1') },
  ];
  const other = { ...READ, stage: 2, partition: 1 };
  expect(look([READ, READ, missed]).reason).toBe('NeverMatched');
  expect(look([READ, READ, missed, other]).reason).toBe('WindowsOpen');
  expect(look([READ, READ, mistyped, other])).toMatchObject({
    reason: 'NeverMatched',
    message: expect.stringContaining('Keys of different types'),
  });
});

test('the source that holds a join back is named, with its own fields', () => {
  const stuck = input({ topic: 'refunded', watermark: 1000, watermarkSince: 0 });
  const moving = input({ watermark: 9000, watermarkSince: NOW });
  expect(look([{ ...READ, inputs: [moving] }, { ...READ, inputs: [stuck] }, READ], JOINED).message).toMatch(
    /^The source refunds, in partition 0 of refunded, has held the watermark at .* sources\[1\]\.time\.idleAfter/,
  );
});

test('an idle branch that owes results is named, though another source is active', () => {
  const [moving, idle] = [input({ watermark: 9000, watermarkSince: NOW }), input({ watermark: 1000, state: 'Idle' })];
  const sources = [
    { ...READ, inputs: [moving] },
    { ...READ, inputs: [idle] },
  ];
  expect(look([...sources, READ], JOINED).reason).toBe('WindowsOpen');
  expect(look([...sources, { heldBy: { stage: 1, sources: ['refunds'], owes: true } }], JOINED).message).toMatch(
    /^The source refunds, .* its branch has open windows .* sources\[1\]\.time\.whenIdle/,
  );
});

test('a quiet table that is only looked up is not blamed, and its rows are not input', () => {
  const table = { counts: { records: 5, tombstones: 5 }, inputs: [input({ watermarkSince: 0 })] };
  const events = { ...READ, inputs: [input({ watermark: 9000, watermarkSince: NOW })] };
  expect(look([events, table, READ, { openWindows: 1 }]).reason).toBe('WindowsOpen');
  expect(look([{}, table, READ, {}]).message).toMatch(/^No record has arrived in paid .* sources\[0\]\.topics,/);
});

test('a source whose records are all refused is named', () => {
  expect(look([READ, { counts: { records: 5, deadLetters: { Undecodable: 5 } } }, READ, {}]).message).toMatch(
    /^Every record of the source customers .* Set sources\[1\]\.format/,
  );
});

test('records that one branch filters out are not all filtered', () => {
  const branches = { steps: [], sinks: ['a', 'b'].map((topic) => ({ from: 'source', topic, filter: 'event.x' })) };
  expect(look([{ counts: { records: 5, filtered: 5 } }], branches).reason).toBe('WindowsOpen');
  expect(look([{ counts: { records: 5, filtered: 10 } }], branches).reason).toBe('AllFiltered');
});
