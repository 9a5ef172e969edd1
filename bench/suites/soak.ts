import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createTopic, uniqueName } from '../../test/sandbox/index.ts';
import { Answer, digestOf } from '../harness/answer.ts';
import { FlowRun } from '../harness/engines.ts';
import { JOBS } from '../harness/jobs.ts';
import { sendLiveBids } from '../harness/live.ts';
import type { Session } from '../harness/session.ts';
import { memoryMib, mibOnDisk, table } from '../harness/usage.ts';

const MINUTES = 20;
const MINUTES_PER_ROW = 2;
const JOB = { ...JOBS.a, auctions: 2000 };
/** The defaults free the disk over tens of minutes. These show the same bound within the run. */
const QUICK_CLEANING = { 'segment.ms': '60000', 'delete.retention.ms': '60000', 'file.delete.delay.ms': '1000' };

/** A worker under steady load. It shows whether its memory and its internal topics' size on disk stop growing. */
export async function soak({ kafka, cluster, note }: Session): Promise<string> {
  const { bootstrap } = kafka;
  const topic = await createTopic(bootstrap, uniqueName('live'), JOB.partitions);
  const name = uniqueName('soak');
  const spec = { kafka: { bootstrapServers: [bootstrap], topics: { config: QUICK_CLEANING } } };
  const flow = new FlowRun({ bootstrap, name, topic, job: JOB }, { spec });
  const answer = new Answer(JOB, Date.now() + MINUTES * 60_000);
  const ending = new AbortController();
  const load = { topic, job: JOB, perSecond: 5000, tickMs: 100 };
  const sending = sendLiveBids(cluster, load, (bid) => answer.add(bid), ending.signal);
  const rows = [];
  for (let minute = MINUTES_PER_ROW; minute <= MINUTES; minute += MINUTES_PER_ROW) {
    await sleep(MINUTES_PER_ROW * 60_000);
    const onDisk = (role: string) => mibOnDisk(join(kafka.dir, 'data-1'), `${flow.group}.${role}`);
    const workerMib = memoryMib(flow.processes[0]!.pid, 'VmRSS');
    rows.push(
      note('soak', {
        Minute: minute,
        'Worker MiB': workerMib,
        'Shuffle MiB': onDisk('shuffle'),
        'State MiB': onDisk('state'),
      }),
    );
  }
  ending.abort();
  await sending;
  await flow.stop();
  const expected = answer.finish();
  const got = await digestOf(bootstrap, name, expected.cutoff);
  return `${table(rows)}\n\n${got.results} results, ${got.against(expected)}.`;
}
