import { setTimeout as sleep } from 'node:timers/promises';
import { createTopic, uniqueName } from '../../test/sandbox/index.ts';
import { FlowRun, mullion } from '../harness/engines.ts';
import { JOBS } from '../harness/jobs.ts';
import { measureJob } from '../harness/measure.ts';
import type { Session } from '../harness/session.ts';
import { cpuSeconds, memoryMib, table } from '../harness/usage.ts';

const IDLE_SECONDS = 30;

/** What more workers and more partitions add to the cost of an event. */
export async function spread(session: Session): Promise<string> {
  const rows = [];
  let alone: number | undefined;
  for (const [workers, partitions] of [
    [1, 4],
    [2, 4],
    [1, 64],
  ] as const) {
    const input = await session.input({ ...JOBS.a, partitions });
    const { warm, peakMib, results } = session.note(
      `${workers} on ${partitions}`,
      await measureJob(session, mullion({ workers }), input),
    );
    alone ??= warm;
    const more = `${Math.round((alone / warm - 1) * 100)}%`;
    rows.push({
      Workers: workers,
      Partitions: partitions,
      Warm: warm,
      'More CPU': more,
      'Peak MiB': peakMib,
      Results: results,
    });
  }
  return table(rows);
}

/** A worker with 16 tasks and no input, once its partitions are idle. */
export async function idle(session: Session): Promise<string> {
  const { bootstrap } = session.kafka;
  const topic = await createTopic(bootstrap, uniqueName('quiet'), 8);
  const source = { topics: [topic], time: { from: 'event.time', idleAfter: '20s' } };
  const flow = new FlowRun({ bootstrap, name: uniqueName('bench'), topic, job: JOBS.a }, { spec: { source } });
  const worker = flow.workers[0]!;
  const { pid } = worker.process;
  await worker.until(
    'idleness',
    ({ tasks }) => tasks.length === 16 && tasks.every(({ inputs }) => inputs[0]?.state === 'Idle'),
  );
  await sleep(IDLE_SECONDS * 1000);
  const before = cpuSeconds(pid);
  await sleep(IDLE_SECONDS * 1000);
  const row = {
    Tasks: 16,
    '% of a core': ((cpuSeconds(pid) - before) / IDLE_SECONDS) * 100,
    MiB: memoryMib(pid, 'VmRSS'),
  };
  await flow.stop();
  return table([row]);
}
