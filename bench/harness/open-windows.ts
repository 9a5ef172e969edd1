import type { Cluster } from '../../kafka/cluster.ts';
import { createTopic, kcat, uniqueName, waitFor } from '../../test/sandbox/index.ts';
import { total, type WorkerProcess } from '../../test/support/workers.ts';
import { JOBS } from './jobs.ts';
import { sum } from './usage.ts';

export const OPEN_WINDOWS = 1_000_000;
export const FIRST_AUCTION = 1000;
export const ONE_PARTITION = { ...JOBS.a, partitions: 1 };

/** A topic with one bid for each of a million auctions, all in one window. */
export async function writeOpenWindows(bootstrap: string, time: number): Promise<string> {
  const topic = await createTopic(bootstrap, uniqueName('open'));
  const lines = Array.from(
    { length: OPEN_WINDOWS },
    (_, index) => `{"auction":${FIRST_AUCTION + index},"price":1,"time":${time}}\n`,
  );
  await kcat(bootstrap, ['-P', '-t', topic, '-p', '0'], { config: { 'linger.ms': '50' } }, lines.join(''));
  return topic;
}

/** Waits until the workers run every task, and hold the million windows between them. Their count is an estimate. */
export function holdingAll(workers: readonly WorkerProcess[]): Promise<boolean> {
  const holding = async () => {
    const reports = await Promise.all(workers.map((worker) => worker.status()));
    const tasks = reports.flatMap((report) => report.tasks);
    const running = tasks.length === reports[0]!.flowTasks && tasks.every(({ phase }) => phase === 'Running');
    return (
      running &&
      reports.every((report) => report.tasks.length > 0) &&
      total(tasks, (task) => task.openWindows) >= 0.9 * OPEN_WINDOWS &&
      sum(tasks.flatMap((task) => task.inputs.map(({ lag }) => lag))) === 0
    );
  };
  return waitFor('a million open windows', holding, { timeoutMs: 600_000, intervalMs: 100 });
}

/** How many records a topic still holds. */
export async function recordsKept(cluster: Cluster, topic: string): Promise<number> {
  const { partitions } = (await cluster.topics([topic])).get(topic)!;
  const kept = async (partition: number) =>
    (await cluster.offset(topic, partition, 'highWatermark')) - (await cluster.offset(topic, partition, 'earliest'));
  return sum(await Promise.all(Array.from({ length: partitions }, (_, partition) => kept(partition))));
}
