import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'vitest';
import { packagePath } from '../../../api/package-root.ts';
import { Ledger } from '../../../generations/ledger.ts';
import { advance } from '../../../generations/moves.ts';
import { consumeJson, createTopic, deleteTopic, produce, Supervisor, waitFor, withAdmin } from '../../sandbox/index.ts';
import { startPostgres } from '../../sandbox/stores/index.ts';
import { makeFlow } from '../../support/flows.ts';
import { storeManifests } from '../../support/stores.ts';
import { withCluster } from '../../support/with-cluster.ts';
import { mullion } from '../cli/call.ts';
import { event, hasRead, kafka, rig, SUM_BY_KEY, totalsOf } from './rig.ts';

const KEYS = Array.from({ length: 40 }, (_, n) => `k${n}`);
const round = (time: number, value: number) => KEYS.map((key) => event(key, time, value));
const totals = (start: number, total: number) => KEYS.map((key) => `${key}@${start}=${total}`).sort();
const END = [event('end', 1_000_000)];

const runsGeneration = (number: number) => (report) =>
  report.generation === number && report.tasks.length > 0 && report.tasks.every(({ phase }) => phase === 'Running');

async function topicsLeft(prefix: string, expected: string[]) {
  const listed = async () =>
    (await withAdmin(kafka, (admin) => admin.listTopics()))
      .filter((name) => name.startsWith(`${prefix}.v0.`))
      .map((name) => name.slice(prefix.length + 4))
      .sort();
  let last;
  const isClean = async () => (last = await listed()).join() === expected.toSorted().join();
  await waitFor('the cleanup', isClean, { explain: () => last.join() });
}

describe.concurrent('with mullion worker, an edit keeps the state', () => {
  it('as the shuffle widens and narrows, and the old workers stand aside', async (test) => {
    const flow = await rig(test, { partitions: [2] });
    await flow.send([...round(1000, 1), ...round(11_000, 1)]);
    await flow.send(round(11_000, 1), 1);
    const first = flow.start();
    await flow.results(KEYS.length);
    const wide = [flow.start({ shufflePartitions: 5 }), flow.start({ shufflePartitions: 5 })];
    await flow.send(round(12_000, 10));
    await first.problem('Superseded');
    await Promise.all(wide.map((worker) => worker.until('generation 1', runsGeneration(1))));
    await flow.send(round(13_000, 100), 1);
    await Promise.all(wide.map((worker) => worker.kill()));
    flow.start({ shufflePartitions: 1 });
    await flow.send([...round(14_000, 1000), event('late', 1000), ...END]);
    await flow.send(END, 1);
    test
      .expect(totalsOf(await flow.results(2 * KEYS.length)))
      .toEqual([...totals(0, 1), ...totals(10_000, 1112)].sort());
    test.expect((await flow.deadLetters(1)).map(({ value }) => String(value))).toEqual([event('late', 1000)]);
    await topicsLeft(flow.prefix, ['generations', 'g2.shuffle-1', 'g2.state-0', 'g2.state-1']);
  });

  it('as a topic and a branch come, and a topic that was deleted goes', async (test) => {
    const flow = await rig(test, { partitions: [1, 1, 1] });
    const [old, added, kept] = flow.topics;
    await flow.send(round(1000, 1));
    await flow.send(round(1000, 100), 0, 2);
    await flow.send(round(2000, 10), 0, 1);
    const first = flow.start({ source: { topics: [old, kept] }, steps: [{ ...SUM_BY_KEY, name: 'sums' }] });
    await first.until('the events', hasRead(2 * KEYS.length));
    await first.stop();
    await deleteTopic(kafka, old);
    const counts = `${flow.sink}-counts`;
    flow.start({
      source: { topics: [added, kept] },
      steps: [
        { ...SUM_BY_KEY, name: 'counts', key: '"all"', aggregates: { total: 'count()' } },
        { ...SUM_BY_KEY, name: 'sums', from: 'source' },
      ],
      sinks: [
        { from: 'sums', topic: flow.sink },
        { from: 'counts', topic: counts },
      ],
    });
    await flow.send([...round(11_000, 5), ...END], 0, 1);
    await flow.send(END, 0, 2);
    test
      .expect(totalsOf(await flow.results(2 * KEYS.length)))
      .toEqual([...totals(0, 111), ...totals(10_000, 5)].sort());
    const counted = await waitFor('the new branch', async () => {
      const found = await consumeJson(kafka, counts);
      return found.length > 0 && found;
    });
    // The first window began before the step did.
    test.expect(totalsOf(counted)).toEqual([`all@10000=${KEYS.length}`]);
  });

  it('and a new step leaves out the windows that it missed part of, even if maxOutOfOrder was just lowered', async (test) => {
    const flow = await rig(test);
    await flow.send([event('a', 21_000)]);
    const first = flow.start({ time: { maxOutOfOrder: '20s' } });
    await first.until('the event', hasRead(1));
    await first.stop();
    const second = flow.start();
    await second.running();
    await second.stop();
    await flow.send([event('a', 22_000), event('a', 31_000, 5), ...END]);
    flow.start({ steps: [{ ...SUM_BY_KEY, name: 'new' }] });
    test.expect(totalsOf(await flow.results(1))).toEqual(['a@30000=5']);
  });

  it('as a topic is removed, and its offsets no longer show as lag', async (test) => {
    const flow = await rig(test, { partitions: [1, 1] });
    const [kept, removed] = flow.topics;
    await flow.send(round(1000, 1), 0, 1);
    await flow.start().until('the events', hasRead(KEYS.length));
    await flow.start({ source: { topics: [kept] } }).until('generation 1', runsGeneration(1));
    await flow.send(round(2000, 100), 0, 1);
    await flow.send([...round(2000, 10), ...END]);
    test.expect(totalsOf(await flow.results(KEYS.length))).toEqual(totals(0, 11));
    const offsets = () => withAdmin(kafka, (admin) => admin.fetchOffsets({ groupId: `${flow.prefix}.v0` }));
    await waitFor('the offsets to go', async () => !(await offsets()).some(({ topic }) => topic === removed));
  });

  it('as it moves into PostgreSQL and out again, where Delete clears the old place', async (test) => {
    const postgres = await startPostgres();
    test.onTestFinished(() => postgres.stop());
    const store = storeManifests(postgres, 'moved', { syncInterval: '200ms' });
    const rows = () => postgres.rowsIn('moved');
    const flow = await rig(test, { deletionPolicy: 'Delete' });
    await flow.send(round(1000, 1));
    await flow.start().until('the events', hasRead(KEYS.length));
    flow.start({ storeRef: { name: 'test' } }, {}, store);
    await waitFor('the rows', async () => (await rows().catch(() => 0)) === KEYS.length);
    await flow.send(round(2000, 10));
    await flow.start({}, {}, store.slice(1)).until('generation 2', runsGeneration(2));
    await flow.send([...round(3000, 100), ...END]);
    test.expect(totalsOf(await flow.results(KEYS.length))).toEqual(totals(0, 111));
    await waitFor('the rows to go', async () => (await rows()) === 0);
    await topicsLeft(flow.prefix, ['generations', 'g2.shuffle-1', 'g2.state-0', 'g2.state-1']);
  });

  it('and a topic that a slow process made too late is removed, but a lost ledger stops the flow', async (test) => {
    const flow = await rig(test);
    await flow.start().running();
    const moved = flow.start({ shufflePartitions: 3 });
    const topics = ['generations', 'g1.shuffle-1', 'g1.state-0', 'g1.state-1'];
    await topicsLeft(flow.prefix, topics);
    await moved.stop();
    await createTopic(kafka, `${flow.prefix}.v0.g1.cut`);
    const next = flow.start({ shufflePartitions: 3 });
    await topicsLeft(flow.prefix, topics);
    await next.stop();
    await deleteTopic(kafka, `${flow.prefix}.v0.generations`);
    await test.expect(flow.start({ shufflePartitions: 3 }).completion()).rejects.toThrow(/its record in .* is gone/);
  });

  it('when it is undone after every task has stopped for it', async (test) => {
    const flow = await rig(test);
    await flow.send(round(1000, 1));
    const first = flow.start();
    await first.until('the events', hasRead(KEYS.length));
    await withCluster(kafka, async (cluster) => {
      const edited = makeFlow(flow.manifest({ shufflePartitions: 3 }).spec, { name: flow.name });
      await advance(new Ledger(cluster, edited), { spec: edited.spec });
      const shares = () => cluster.offset(`${flow.prefix}.v0.g1.cut`, 0, 'lastStable');
      await waitFor('the cut', async () => (await shares()) >= 9);
    });
    await flow.send([...round(2000, 10), ...END]);
    flow.start();
    test.expect(totalsOf(await flow.results(KEYS.length))).toEqual(totals(0, 11));
    await topicsLeft(flow.prefix, ['generations', 'shuffle-1', 'state-0', 'state-1']);
  });
});

it('starts a wider flow on another store from a snapshot, and from one that has been through a file', async (test) => {
  const postgres = await startPostgres();
  const files = new Supervisor('snapshot');
  test.onTestFinished(() => Promise.all([postgres.stop(), files.stop()]).then());
  const flow = await rig(test, { partitions: [2] });
  const file = join(files.dir, 'state.snapshot');
  const snapshot = (action: string, name: string, ...flags: string[]) =>
    mullion(['snapshot', action, ...flags, `${flow.name}-${name}`, '-'], flow.manifest());
  await flow.send([...round(1000, 1), ...round(11_000, 1)]);
  await flow.send(round(12_000, 10), 1);
  flow.start();
  await flow.results(KEYS.length);

  test.expect((await snapshot('create', 'one')).stderr).toMatch(/holds \d+ bytes .* watermark 1970-01-01T00:00:11/);
  await flow.send([...round(13_000, 100), ...END]);
  await flow.send(END, 1);
  test.expect(totalsOf(await flow.results(2 * KEYS.length))).toEqual([...totals(0, 1), ...totals(10_000, 111)].sort());

  test.expect(await snapshot('export', 'one', '--file', file)).toMatchObject({ code: 0 });
  writeFileSync(`${file}.short`, readFileSync(file).subarray(0, -20));
  test.expect((await snapshot('import', 'two', '--file', `${file}.short`)).stderr).toMatch(/is cut short after/);
  test.expect((await snapshot('import', 'one', '--file', file)).stderr).toMatch(/is in use/);
  test.expect(await snapshot('import', 'two', '--file', file)).toMatchObject({ code: 0 });

  const restored = ['one', 'two'].map(async (name, index) => {
    const second = await rig(test, { source: { topics: flow.topics }, shufflePartitions: 3 + index });
    const restoreFrom = { snapshot: `${flow.name}-${name}` };
    second.start({ restoreFrom, storeRef: { name: 'test' } }, {}, storeManifests(postgres, name));
    return totalsOf(await second.results(KEYS.length));
  });
  test.expect(await Promise.all(restored)).toEqual([totals(10_000, 111), totals(10_000, 111)]);
});

describe.concurrent('format version 1', () => {
  const fixture = (name: string) => packagePath(`test/fixtures/generations/${name}`);

  it('of an exported snapshot still restores', async (test) => {
    const flow = await rig(test, { shufflePartitions: 3 });
    await mullion(['snapshot', 'import', '--file', fixture('v1.snapshot'), flow.name, '-'], flow.manifest());
    await flow.send([...round(12_000, 1), ...END]);
    flow.start({ restoreFrom: { snapshot: flow.name } });
    test.expect(totalsOf(await flow.results(KEYS.length))).toEqual(totals(10_000, 8));
  });

  it('of a ledger still tells of a move whose tasks have all copied', async (test) => {
    const flow = await rig(test, { shufflePartitions: 3 });
    const records = JSON.parse(readFileSync(fixture('ledger-v1.json'), 'utf8').replaceAll('FLOW', flow.name));
    await produce(kafka, await createTopic(kafka, `${flow.prefix}.v0.generations`), records);
    const wanted = makeFlow(flow.manifest().spec, { name: flow.name });
    await withCluster(kafka, async (cluster) => {
      const ledger = new Ledger(cluster, wanted);
      test.expect(await ledger.read()).toMatchObject({ copyFrom: { topic: `${flow.prefix}.v0.g1.cut` } });
      const { current, arrived, progress } = await advance(ledger, { spec: wanted.spec });
      test.expect([current.number, arrived, progress]).toEqual([1, true, undefined]);
      test.expect(ledger.record!.leftovers.flatMap(({ topics }) => topics)).toHaveLength(4);
    });
  });
});
