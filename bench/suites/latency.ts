import { setTimeout as sleep } from 'node:timers/promises';
import { createTopic, uniqueName, waitFor } from '../../test/sandbox/index.ts';
import { ENGINES } from '../harness/engines.ts';
import { JOBS } from '../harness/jobs.ts';
import { sendLiveBids, watchResults } from '../harness/live.ts';
import type { Session } from '../harness/session.ts';
import { percentile, table } from '../harness/usage.ts';

const JOB = { ...JOBS.a, sizeMs: 500, everyMs: 500, auctions: 100, outOfOrderMs: 0 };
const WARM_UP_MS = 15_000;
const MEASURED_MS = 30_000;

/** At 10,000 events a second: from sending the events that close a window to reading its committed result. */
export async function latency(session: Session): Promise<string> {
  const { cluster, kafka } = session;
  const rows = [];
  for (const engine of session.engines) {
    const topic = await createTopic(kafka.bootstrap, uniqueName('live'), JOB.partitions);
    const name = await createTopic(kafka.bootstrap, uniqueName('bench'));
    const started = await ENGINES[engine]!({ bootstrap: kafka.bootstrap, name, topic, job: JOB });
    const ending = new AbortController();
    const closedAt = new Map<number, number>();
    const delays: number[] = [];
    const noteClosing = ({ time }: { time: number }) => {
      const end = time - (time % JOB.sizeMs);
      if (!closedAt.has(end)) closedAt.set(end, time);
    };
    const noteResult = ({ end }: { end: number }, at: number) =>
      void (closedAt.has(end) && delays.push(at - closedAt.get(end)!));
    const traffic = Promise.all([
      sendLiveBids(cluster, { topic, job: JOB, perSecond: 10_000, tickMs: 5 }, noteClosing, ending.signal),
      watchResults(cluster, name, noteResult, ending.signal),
    ]);
    await waitFor('the first result', () => delays.length > 0);
    await sleep(WARM_UP_MS);
    delays.length = 0;
    await sleep(MEASURED_MS);
    ending.abort();
    await traffic;
    await started.stop();
    rows.push(
      session.note(`latency on ${engine}`, {
        Engine: engine,
        'Median ms': percentile(delays, 0.5),
        '99th ms': percentile(delays, 0.99),
      }),
    );
  }
  return table(rows);
}
