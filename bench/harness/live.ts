import { setTimeout as sleep } from 'node:timers/promises';
import { Writes } from '../../kafka/batch-writer.ts';
import type { Cluster } from '../../kafka/cluster.ts';
import { publish } from '../../kafka/delivery.ts';
import { PartitionReader } from '../../kafka/reader.ts';
import { Random } from '../../test/support/random.ts';
import { parseResult } from './answer.ts';
import { type Bid, encodeBid, randomBid } from './bids.ts';
import type { Job } from './jobs.ts';

/** Sends bids stamped with the clock, a batch to every partition each `tickMs`, until the signal aborts. */
export async function sendLiveBids(
  cluster: Cluster,
  { topic, job, perSecond, tickMs }: { topic: string; job: Job; perSecond: number; tickMs: number },
  onBid: (bid: Bid) => void,
  signal: AbortSignal,
): Promise<void> {
  const random = new Random(2);
  for (let sent = 0, began = Date.now(); !signal.aborted; await sleep(tickMs)) {
    const time = Date.now();
    const due = Math.max(job.partitions, Math.round(((time - began) * perSecond) / 1000) - sent);
    const writes = new Writes();
    for (let index = 0; index < due; index++, sent++) {
      const bid = randomBid(random, random.below(job.auctions), sent, time);
      writes.add(topic, sent % job.partitions, null, encodeBid(bid, job.variant));
      onBid(bid);
    }
    await publish(cluster, writes);
  }
}

/** Calls back as soon as each result is committed, until the signal aborts. */
export async function watchResults(
  cluster: Cluster,
  sink: string,
  onResult: (result: ReturnType<typeof parseResult>, at: number) => void,
  signal: AbortSignal,
): Promise<void> {
  const reader = new PartitionReader(cluster, sink, 0, 0);
  while (!signal.aborted) {
    const cursor = (await reader.fetch({ maxWaitMs: 500, maxBytes: 1 << 20 })).records();
    const at = Date.now();
    while (cursor.next()) onResult(parseResult(cursor.buffer.toString('utf8', cursor.valueStart, cursor.valueEnd)), at);
  }
  reader.close();
}
