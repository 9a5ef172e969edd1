import { inject, type TestContext } from 'vitest';
import { consume, consumeJson, createTopic, produce, uniqueName, waitFor } from '../../sandbox/index.ts';
import { flowManifest } from '../../support/flows.ts';
import { type WorkerStart, Workers } from '../../support/workers.ts';

export const kafka = inject('kafka');

export const SUM_BY_KEY = {
  key: 'event.key',
  window: { tumbling: { size: '10s' } },
  aggregates: { total: 'sum(event.value)' },
};

export const event = (key: string, time: number, value = 1) => JSON.stringify({ key, time, value });

/** `key@start=total`, sorted. */
export const totalsOf = (results) =>
  results.map(({ key, window, result }) => `${key}@${Date.parse(window.start)}=${result.total}`).sort();

interface RigOptions {
  /** Of each source topic. */
  partitions?: number[];
  /** A broker of the test's own. */
  bootstrap?: string;
  source?: object;
  time?: object;
  [field: string]: unknown;
}

/** A flow of its own on the shared broker. Its workers end with the test. */
export async function rig(
  { onTestFinished }: TestContext,
  { partitions = [1], bootstrap = kafka, ...defaults }: RigOptions = {},
) {
  const name = uniqueName('flow');
  const topics = await Promise.all(
    partitions.map((count, index) => createTopic(bootstrap, `${name}-in${index}`, count)),
  );
  const workers = new Workers();
  onTestFinished(() => workers.stop());
  const sink = `${name}-out`;
  const prefix = `mullion.default.${name}`;
  const manifest = (edits: RigOptions = {}) => {
    const { source, time, ...spec } = { ...defaults, ...edits };
    const timeSpec =
      'domain' in (time ?? {}) ? time : { from: 'event.time', format: 'Millis', maxOutOfOrder: '0s', ...time };
    return flowManifest(
      {
        kafka: { bootstrapServers: bootstrap.split(',') },
        ...(!('sources' in spec) && { source: { topics, time: timeSpec, ...source } }),
        steps: [SUM_BY_KEY],
        ...(!('sinks' in spec) && { sink: { topic: sink } }),
        shufflePartitions: 2,
        commitInterval: '200ms',
        ...spec,
      },
      { name },
    );
  };
  const atLeast = <T>(count: number, what: string, read: () => Promise<T[]>) =>
    waitFor(`${count} ${what}`, async () => {
      const found = await read();
      return found.length >= count && found;
    });
  return {
    name,
    topics,
    sink,
    prefix,
    manifest,
    start: (edits?: RigOptions, options?: WorkerStart, others: object[] = []) =>
      workers.start([manifest(edits), ...others], options),
    send: (records: Parameters<typeof produce>[2], partition = 0, topic = 0) =>
      produce(bootstrap, topics[topic], records, { partition }),
    // eslint-disable-next-line @typescript-eslint/no-explicit-any
    results: (count = 0) => atLeast(count, 'results', () => consumeJson<any>(bootstrap, sink)),
    deadLetters: (count = 0) => atLeast(count, 'dead letters', () => consume(bootstrap, `${prefix}.dead-letter`)),
  };
}

/** Whether the worker's tasks of stage 0 have counted at least so many records. */
export const hasRead = (records: number) => (report) =>
  report.tasks.filter(({ stage }) => stage === 0).reduce((sum, { counts }) => sum + counts.records, 0) >= records;

export const hasOpen = (windows: number) => (report) =>
  report.tasks.reduce((sum, { openWindows }) => sum + openWindows, 0) === windows;
