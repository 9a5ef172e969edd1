import { closeSync, openSync, statSync, truncateSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import kafkajs from 'kafkajs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { fetchGroupOffsets } from '../../../kafka/group.ts';
import { decodeCheckpoint, encodeCheckpoint } from '../../../worker/state/records.ts';
import { consume, createTopic, type Kafka, produce, startKafka, waitFor, withAdmin } from '../../sandbox/index.ts';
import { type LogPosition, readLog } from '../../../worker/state/read-log.ts';
import { connect } from '../../support/with-cluster.ts';
import type { WorkerProcess } from '../../support/workers.ts';
import { event, hasOpen, hasRead, rig, totalsOf } from './rig.ts';

type Flow = Awaited<ReturnType<typeof rig>>;

const cleanups: (() => Promise<unknown>)[] = [];
let kafka: Kafka;
let cluster: ReturnType<typeof connect>;
let flows: Record<'running' | 'regrown' | 'released' | 'shuffle' | 'state' | 'whole' | 'skipping', Flow>;
let runningWorker: WorkerProcess;
const standbyCache = { position: { offset: 0 } as LogPosition, values: [] as string[] };

const events = (count: number, key = 'a') => Array.from({ length: count }, () => event(key, 1000));
const entries = (value: string, ...ids: number[]) => ids.map((id) => ({ key: `${id}/totals/0/"a"`, value }));
const segmentOf = (topic: string) => join(kafka.dir, 'data-1', `${topic}-0`, `${'0'.repeat(20)}.log`);
const endOf = (topic: string, mark: 'highWatermark' | 'lastStable' = 'highWatermark') => cluster.offset(topic, 0, mark);

/** Reads on as a standby does. False if the log no longer joins up with what it has read. */
async function follow(cache: typeof standbyCache) {
  const range = { topic: 'followed', partition: 0, from: cache.position, end: await endOf('followed') };
  const visitor = {
    record: ({ buffer, valueStart, valueEnd }) => cache.values.push(buffer.toString('utf8', valueStart, valueEnd)),
    reached: async (position: LogPosition) => void (cache.position = position),
  };
  return readLog(cluster, range, visitor, new AbortController().signal).then(
    () => true,
    (error) => (error.reason === 'OffsetOutOfRange' ? false : Promise.reject(error)),
  );
}

function newFlow() {
  const context = { onTestFinished: (cleanup) => cleanups.push(cleanup) };
  return rig(context as never, { bootstrap: kafka.bootstrap, shufflePartitions: 1 });
}

/** Gives what cuts the log back to where it ends now. */
async function markEnd(topic: string) {
  await waitFor('its transactions to end', async () => (await endOf(topic, 'lastStable')) === (await endOf(topic)));
  const { size } = statSync(segmentOf(topic));
  return () => truncateSync(segmentOf(topic), size);
}

/** Has the flow read 50 events and then 50 more, and gives what takes the second half from a topic. */
async function readHundred(flow: Flow, topic: string) {
  let cut: (() => void) | undefined;
  for (const half of [1, 2]) {
    await flow.send(events(50, `half-${half}`));
    const worker = flow.start();
    await worker.until('the events', (report) => hasRead(50)(report) && hasOpen(half)(report));
    await worker.stop();
    cut ??= await markEnd(topic);
  }
  return cut!;
}

// A broker that loses its page cache comes back with the end of each log missing, under a new leader epoch.
beforeAll(async () => {
  kafka = await startKafka({
    properties: {
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'allow.everyone.if.no.acl.found': true,
    },
  });
  cluster = connect(kafka.bootstrap);
  const [running, regrown, released, shuffle, state, whole, skipping] = await Promise.all(
    Array.from({ length: 7 }, newFlow),
  );
  flows = { running, regrown, released, shuffle, state, whole, skipping };
  const keepRunning = async () => {
    await running.send(events(50));
    const cut = await markEnd(running.topics[0]);
    await running.send(events(50));
    runningWorker = running.start();
    const committed = () => fetchGroupOffsets(cluster, `${running.prefix}.v0`);
    await waitFor('the commit', async () => (await committed()).some(({ offset }) => offset === 100));
    return cut;
  };
  const followLog = async () => {
    await produce(kafka.bootstrap, await createTopic(kafka.bootstrap, 'followed'), entries('kept', 1));
    const cut = await markEnd('followed');
    await produce(kafka.bootstrap, 'followed', entries('lost', 2));
    await follow(standbyCache);
    return cut;
  };
  const cuts = await Promise.all([
    keepRunning(),
    followLog(),
    readHundred(regrown, regrown.topics[0]),
    readHundred(skipping, skipping.topics[0]),
    readHundred(released, released.topics[0]),
    readHundred(whole, whole.topics[0]).then(() => () => {}),
    readHundred(shuffle, `${shuffle.prefix}.v0.shuffle-1`),
    readHundred(state, `${state.prefix}.v0.state-0`),
  ]);
  await kafka.brokers[0]!.kill();
  for (const cut of cuts) cut();
  await kafka.brokers[0]!.restart();
});

afterAll(async () => {
  await Promise.all([...cleanups.map((cleanup) => cleanup()), cluster?.close()]);
  await kafka?.stop();
});

describe.concurrent('a log that has lost its end', () => {
  it('stalls a running flow with InputLost, which new records and a restart do not clear', async () => {
    const { running } = flows;
    expect(await runningWorker.problem('InputLost')).toMatch(/truncated.* offset 100 /);
    await runningWorker.stop();
    await running.send([...events(69), event('a', 20_000)]);
    const restarted = running.start();
    expect(await restarted.problem('InputLost')).toMatch(/truncated.* offset 100 /);
    await restarted.until('its lag', ({ tasks }) => tasks.some(({ stage, inputs }) => !stage && inputs[0]?.lag === 20));
    expect(await running.results()).toEqual([]);
  });

  it('is noticed in a source that has grown back before the flow looks', async () => {
    await flows.regrown.send([...events(69), event('a', 20_000)]);
    expect(await flows.regrown.start().problem('InputLost')).toMatch(/truncated.* offset 100 /);
    expect(await flows.regrown.results()).toEqual([]);
  });

  it('is skipped under onDataLoss: Skip, from where it was cut, even after the flow has stalled', async () => {
    const { skipping } = flows;
    await skipping.send([...events(69), event('a', 20_000)]);
    const stalled = skipping.start();
    await stalled.problem('InputLost');
    await stalled.stop();
    skipping.start({ source: { onDataLoss: 'Skip' } });
    expect(totalsOf(await skipping.results(3))).toEqual(['a@0=69', 'half-1@0=50', 'half-2@0=50']);
    const letters = await skipping.deadLetters(1);
    expect(letters.map(({ value }) => String(value))).toEqual(['{"cause":"Truncated","from":100,"to":50}']);
  });

  it('stays InputLost for a checkpoint with no leader epoch, as the first release wrote it', async () => {
    const { released } = flows;
    const topic = `${released.prefix}.v0.state-0`;
    const checkpoint = decodeCheckpoint((await consume(kafka.bootstrap, topic)).at(-1)!.value!);
    const inputs = checkpoint.inputs.map((input) => ({ ...input, epoch: undefined }));
    await produce(kafka.bootstrap, topic, [{ key: 'checkpoint', value: encodeCheckpoint({ ...checkpoint, inputs }) }]);
    const first = released.start();
    await first.problem('InputLost');
    await first.stop();
    await released.send(events(70));
    expect(await released.start().problem('InputLost')).toMatch(/truncated.* offset 100 /);
  });

  it('does not stop a flow whose logs came through whole, under a new leader epoch', async () => {
    await flows.whole.send([event('a', 20_000)]);
    flows.whole.start();
    expect(totalsOf(await flows.whole.results(2))).toEqual(['half-1@0=50', 'half-2@0=50']);
  });

  it('is noticed in a shuffle that has grown back', async () => {
    const topic = `${flows.shuffle.prefix}.v0.shuffle-1`;
    await produce(kafka.bootstrap, topic, Array(100).fill({ key: 'progress', value: Buffer.from([0x08, 1]) }));
    expect(await flows.shuffle.start().problem('InputLost')).toMatch(/truncated.*shuffle-1/);
  });

  it('is StateLost in a state log, where an older checkpoint would count events twice', async () => {
    expect(await flows.state.start().problem('StateLost')).toMatch(/state-0 was truncated.* 50 .* committed 100/);
  });

  it("makes a standby's cache void, even once the log has its old length again", async () => {
    await produce(kafka.bootstrap, 'followed', entries('new', 3));
    expect([await endOf('followed'), await follow(standbyCache)]).toEqual([standbyCache.position?.offset, false]);
    const fresh = { position: { offset: 0 }, values: [] };
    expect([await follow(fresh), fresh.values]).toEqual([true, ['kept', 'new']]);
  });
});

describe.concurrent('a partition that cannot be read is logged, and shows its lag,', () => {
  it('when its ACL is taken away', async () => {
    const flow = await newFlow();
    const worker = flow.start();
    await worker.running();
    const writeOnly = {
      principal: 'User:ANONYMOUS',
      host: '*',
      permissionType: kafkajs.AclPermissionTypes.ALLOW,
      resourceType: kafkajs.AclResourceTypes.TOPIC,
      resourceName: flow.topics[0],
      resourcePatternType: kafkajs.ResourcePatternTypes.LITERAL,
      operation: kafkajs.AclOperationTypes.WRITE,
    };
    await withAdmin(kafka.bootstrap, async (admin) => {
      await admin.createAcls({ acl: [writeOnly] });
      await waitFor('the ACL', async () => (await admin.describeAcls(writeOnly)).resources.length > 0);
    });
    expect(await worker.problem('AccessDenied')).toMatch(/Read on that topic/);
    await flow.send(events(7));
    expect(worker.lines()).toContainEqual(expect.objectContaining({ level: 'error', reason: 'AccessDenied' }));
    await worker.until('its lag', ({ tasks }) => tasks.some(({ inputs }) => inputs[0]?.lag === 7));
  });

  it('when a batch fails its checksum, which stalls the flow until it is mended', async () => {
    const flow = await newFlow();
    await flow.send(events(30));
    const [file, { size }] = [openSync(segmentOf(flow.topics[0]), 'r+'), statSync(segmentOf(flow.topics[0]))];
    writeSync(file, '!', size - 2);
    const worker = flow.start();
    expect(await worker.problem('RecurringFault')).toMatch(/CorruptBatch.*fails its checksum/);
    await flow.send(events(12));
    await worker.until('its lag', ({ tasks }) => tasks.some(({ inputs }) => inputs[0]?.lag === 42));
    expect(worker.lines()).toContainEqual(expect.objectContaining({ level: 'error', reason: 'CorruptBatch' }));
    writeSync(file, '}', size - 2);
    closeSync(file);
    await worker.until('the mended batch', hasRead(42));
  });
});
