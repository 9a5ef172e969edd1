import { describe, it } from 'vitest';
import { addDigest, entryDigest } from '../../../engine/state/log-record.ts';
import { decodeCheckpoint, encodeCheckpoint } from '../../../worker/state/records.ts';
import { consume, createTopic, deleteTopic, growTopic, produce, withAdmin } from '../../sandbox/index.ts';
import { TestRegistry } from '../../support/registry.ts';
import { event, hasOpen, kafka, rig, SUM_BY_KEY, totalsOf } from './rig.ts';

/** A flow that has committed one open window, and whose worker has stopped. */
async function stoppedFlow(test, options = {}) {
  const flow = await rig(test, options);
  await flow.send([event('a', 1000, 5)]);
  const worker = flow.start();
  await worker.until('the window', hasOpen(1));
  await worker.stop();
  return flow;
}

describe.concurrent('a flow stalls, and emits nothing wrong,', () => {
  it('with StateLost when its state topic is gone, and a new stateVersion starts it again', async (test) => {
    const flow = await stoppedFlow(test);
    await deleteTopic(kafka, `${flow.prefix}.v0.state-1`);
    await flow.send([event('a', 2000, 6), event('a', 20_000)]);
    const stalled = flow.start();
    test.expect(await stalled.problem('StateLost')).toMatch(/state-1 does not hold .* new stateVersion/);
    await stalled.stop();
    test.expect(await flow.results()).toEqual([]);
    flow.start({ stateVersion: 1 });
    test.expect(totalsOf(await flow.results(1))).toEqual(['a@0=11']);
  });

  it('with StateTooNew for a checkpoint, an entry or a progress record of a later release', async (test) => {
    const flow = await stoppedFlow(test);
    const append = (topic: string, partition: number, records) =>
      produce(kafka, `${flow.prefix}.v0.${topic}`, records, { partition });
    // Version 9, and then a field that has changed its type.
    const later = Buffer.from([0x08, 9, 0x20, 0x7f]);
    await append('state-0', 0, [{ key: 'checkpoint', value: later }]);
    await append('shuffle-1', 0, [{ key: 'progress', value: later }]);
    const last = (await consume(kafka, `${flow.prefix}.v0.state-1`, { partition: 1 })).at(-1)!;
    const { nextId, checksum, ...checkpoint } = decodeCheckpoint(last.value!);
    const entry = Buffer.from([0x28, 9]);
    const totals = { nextId: nextId + 1, checksum: addDigest(checksum, entryDigest(nextId, entry)) };
    await append('state-1', 1, [
      { key: `${nextId}/step/0/"a"`, value: entry },
      { key: 'checkpoint', value: encodeCheckpoint({ ...checkpoint, ...totals }) },
    ]);
    const isTooNew = ({ phase, problem }) => phase === 'Stalled' && problem.reason === 'StateTooNew';
    const { tasks } = await flow.start().until('the stalls', (report) => report.tasks.filter(isTooNew).length === 3);
    const formats = tasks.map(
      ({ problem }) => /wrote (.*) in format version 9.*Nothing is damaged/.exec(problem!.message)?.[1],
    );
    test
      .expect(formats.sort())
      .toEqual(['a checkpoint', 'a progress record of the shuffle', 'an entry of the state log']);
  });

  it('with its true lag and a line in its log while the registry is down', async (test) => {
    const registry = await new TestRegistry().start();
    test.onTestFinished(() => registry.stop());
    registry.fault = [503, {}];
    const flow = await rig(test, { source: { format: { avro: { registry: { url: registry.url } } } } });
    await flow.send([Buffer.from([0, 0, 0, 0, 1, 2]), Buffer.from([0, 0, 0, 0, 1, 4])]);
    const worker = flow.start();
    await worker.problem('RegistryUnavailable');
    await worker.until('its lag', ({ tasks }) => tasks.some(({ stage, inputs }) => !stage && inputs[0]?.lag === 2));
    const line = { level: 'error', reason: 'RegistryUnavailable', topic: flow.topics[0], partition: 0, offset: 0 };
    test.expect(worker.lines().filter(({ reason }) => reason === line.reason)).toMatchObject([line]);
  });

  it('with InputLost when retention took unread records', async (test) => {
    const flow = await stoppedFlow(test);
    await flow.send([event('a', 2000), event('a', 20_000)]);
    await withAdmin(kafka, async (admin) => {
      await admin.fetchTopicOffsets(flow.topics[0]);
      await admin.deleteTopicRecords({ topic: flow.topics[0], partitions: [{ partition: 0, offset: '2' }] });
    });
    test.expect(await flow.start().problem('InputLost')).toMatch(/Retention removed .* offset 1 /);
    test.expect(await flow.results()).toEqual([]);
  });

  it('with InputLost when the source topic was made again', async (test) => {
    const flow = await stoppedFlow(test);
    await deleteTopic(kafka, flow.topics[0]);
    await createTopic(kafka, flow.topics[0]);
    await flow.send([event('a', 2000), event('a', 20_000)]);
    test.expect(await flow.start().problem('InputLost')).toMatch(/deleted and made again/);
    test.expect(await flow.results()).toEqual([]);
  });

  it('with PartitionsChanged when the source of a prePartitioned step grows under it', async (test) => {
    const flow = await rig(test, { steps: [{ ...SUM_BY_KEY, prePartitioned: true }] });
    const worker = flow.start();
    await worker.running();
    await growTopic(kafka, flow.topics[0], 2);
    test.expect(await worker.problem('PartitionsChanged')).toMatch(/from 1 to 2 partitions/);
  });

  it('with IncompatibleEdit when the window changes, and goes on once the edit is undone', async (test) => {
    const flow = await stoppedFlow(test);
    await flow.send([event('a', 20_000)]);
    const edited = flow.start({ steps: [{ ...SUM_BY_KEY, window: { tumbling: { size: '5s' } } }] });
    test.expect(await edited.problem('IncompatibleEdit')).toMatch(/window/);
    await edited.stop();
    flow.start();
    test.expect(totalsOf(await flow.results(1))).toEqual(['a@0=5']);
  });

  it('with FlowIdInUse in another installation, without disturbing the first, until it adopts the state', async (test) => {
    const flow = await rig(test);
    await flow.send([event('a', 1000, 5)]);
    const first = flow.start();
    await first.until('the window', hasOpen(1));
    const elsewhere = { flags: ['--installation', 'elsewhere'] };
    const intruder = flow.start({}, elsewhere);
    test.expect(await intruder.problem('FlowIdInUse')).toMatch(/adoptFrom: "local"/);
    test.expect(first.lines().filter(({ message }) => message === 'Assigned')).toHaveLength(1);
    await Promise.all([first.stop(), intruder.stop()]);
    await flow.send([event('a', 20_000)]);
    flow.start({ adoptFrom: 'local' }, elsewhere);
    test.expect(totalsOf(await flow.results(1))).toEqual(['a@0=5']);
  });
});
