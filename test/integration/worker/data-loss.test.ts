import { describe, it } from 'vitest';
import { createTopic, deleteTopic, withAdmin } from '../../sandbox/index.ts';
import { connectionManifest, flowManifest } from '../../support/flows.ts';
import { mullion } from '../cli/call.ts';
import { event, hasOpen, hasRead, kafka, rig, totalsOf } from './rig.ts';

const SKIP = { source: { onDataLoss: 'Skip' } };

describe.concurrent('with onDataLoss: Skip', () => {
  it('a flow that retention had stalled goes on with its state, and tells of the gap once', async (test) => {
    const flow = await rig(test);
    const [topic] = flow.topics;
    await flow.send([event('a', 1000, 1)]);
    const first = flow.start();
    await first.until('the window', hasOpen(1));
    await first.stop();
    await flow.send([event('a', 2000, 10), event('a', 3000, 100), event('a', 4000, 1000)]);
    await withAdmin(kafka, async (admin) => {
      await admin.fetchTopicOffsets(topic);
      await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '3' }] });
    });

    const skipping = flow.start(SKIP);
    const { tasks } = await skipping.until('the rest', hasRead(1));
    test.expect(tasks.find(({ stage }) => stage === 0)!.counts.deadLetters).toEqual({ DataLoss: 1 });
    await skipping.stop();
    const next = flow.start(SKIP);
    await flow.send([event('a', 20_000)]);
    test.expect(totalsOf(await flow.results(1))).toEqual(['a@0=1001']);
    const letters = await flow.deadLetters(1);
    test.expect(letters.map(({ value }) => String(value))).toEqual(['{"cause":"Retention","from":1,"to":3}']);
    const metrics = await (await next.get('/metrics')).text();
    test.expect(metrics).toMatch(/^mullion_input_gap_timestamp_seconds\{.*partition="0".*\} 1\d{9}/m);

    const said = `Retention removed offsets 1 to 2 of ${topic}, partition 0`;
    const { port, windowsPort } = next.lines().find(({ message }) => message === 'Started')!;
    const kafkaByRef = { bootstrapServers: undefined, connectionRef: { name: 'main' } };
    const manifests = [
      flowManifest({ kafka: kafkaByRef, source: { topics: [topic] } }, { name: flow.name }),
      connectionManifest({ bootstrapServers: [kafka] }),
    ];
    const [list, replay, status, windows, wrongPort] = await Promise.all([
      mullion(['dead-letters', '-', '--reason', 'DataLoss'], ...manifests),
      mullion(['dead-letters', 'replay', '-', '--yes'], ...manifests),
      mullion(['status', `127.0.0.1:${port}`]),
      mullion(['windows', `http://127.0.0.1:${windowsPort}`, '--key', 'a']),
      mullion(['windows', `127.0.0.1:${port}`]),
    ]);
    test.expect(list.stdout).toContain(`${topic}/0@1: ${said}`);
    test.expect(replay.stdout).toMatch(/cannot be replayed: it tells of records that are gone.*nothing to send/s);
    test
      .expect(status.stdout)
      .toMatch(new RegExp(`^Flow ${flow.name}, 1 worker.*^0-0 +127.0.0.1:${port} +Running.*${said}`, 'ms'));
    test.expect(windows.stdout).toMatch(/^step0 +"a" +1970-01-01T00:00:20.000Z .*\{"total":1\}$/m);
    test
      .expect([wrongPort.code, wrongPort.stderr])
      .toEqual([1, test.expect.stringContaining("not a worker's windowsPort")]);
  });

  it('a running flow reads a topic that was made again from its start, and a restart finds its state whole', async (test) => {
    const flow = await rig(test, SKIP);
    await flow.send([1, 2, 3].map((second) => event('a', second * 1000, 1)));
    const worker = flow.start();
    await worker.until('the events', (report) => hasRead(3)(report) && hasOpen(1)(report));
    await deleteTopic(kafka, flow.topics[0]);
    await createTopic(kafka, flow.topics[0]);
    await flow.send([event('a', 4000, 10)]);
    await flow.deadLetters(1);
    await worker.stop();
    flow.start();
    await flow.send([event('a', 20_000)]);
    test.expect(totalsOf(await flow.results(1))).toEqual(['a@0=13']);
    const letters = await flow.deadLetters(1);
    test.expect(letters.map(({ value }) => String(value))).toEqual(['{"cause":"Recreated","from":3,"to":0}']);
  });
});
