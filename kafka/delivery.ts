import type { Writes } from './batch-writer.ts';
import type { Brokers } from './brokers.ts';
import type { Cluster } from './cluster.ts';
import { Code, faultOfLeader, KafkaFault } from './faults.ts';
import { type OutgoingBatch, produce } from './protocol/produce.ts';
import { addressText, type BrokerAddress } from './protocol/socket-faults.ts';
import { retrying } from './retry.ts';
import type { WriteQuota } from './write-quota.ts';

const REPLICATION_TIMEOUT_MS = 10_000;
/** Well under the 100 MiB that a broker takes by default. */
const REQUEST_BYTES = 16 << 20;

interface Share {
  readonly address: BrokerAddress;
  readonly batches: OutgoingBatch[];
  bytes: number;
}

function mayResend({ details }: KafkaFault): boolean {
  return details.transient === true && details.unanswered !== 'timeout' && details.code !== Code.requestTimedOut;
}

/**
 * Gets each batch, at most one for a partition, acknowledged by its leader, and gives their base offsets.
 * Success is kept by batch and never by broker. When a leader changes, the same bytes go again with the
 * same sequence, so a copy that had landed is not written twice.
 */
export async function deliver(
  brokers: Brokers,
  transactionalId: string | null,
  batches: readonly OutgoingBatch[],
  checkAlive: () => void,
  quota?: WriteQuota,
): Promise<Map<OutgoingBatch, number>> {
  const offsets = new Map<OutgoingBatch, number>();

  const send = async ({ address, batches: share }: Share): Promise<void> => {
    const { body, throttleMs } = await brokers.send(address, produce(transactionalId, REPLICATION_TIMEOUT_MS, share));
    quota?.throttle(throttleMs);
    const acknowledgements = new Map(body.map((each) => [`${each.partition} ${each.topic}`, each]));
    const faults: KafkaFault[] = [];
    for (const batch of share) {
      const { topic, partition } = batch;
      const { code = -1, baseOffset = -1 } = acknowledgements.get(`${partition} ${topic}`) ?? {};
      const action = `write to partition ${partition} of topic ${topic}`;
      if (code === 0) offsets.set(batch, baseOffset);
      else faults.push(faultOfLeader(code, { action, needs: 'Write on that topic' }));
    }
    throwWorst(faults);
  };

  const attempt = async (again: boolean): Promise<void> => {
    checkAlive();
    const pending = batches.filter((batch) => !offsets.has(batch));
    const shares = await shareOut(brokers, pending, again);
    // Every request has ended before any is repeated.
    const outcomes = await Promise.allSettled(shares.map(send));
    throwWorst(outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason as Error] : [])));
  };

  await retrying(attempt, { when: mayResend });
  return offsets;
}

/** Writes outside any transaction, in order, to all replicas. A batch may land twice when its leader changes. */
export async function publish({ brokers }: Cluster, writes: Writes): Promise<void> {
  const stamp = { producerId: -1n, epoch: -1, sequence: -1, timestamp: Date.now() };
  for (const round of writes.rounds()) {
    const batches = round.map(({ topic, partition, batch }) => ({ topic, partition, bytes: batch.seal(stamp) }));
    await deliver(brokers, null, batches, () => undefined);
  }
}

function throwWorst(errors: readonly Error[]): void {
  const worst = errors.find((error) => !(error instanceof KafkaFault && mayResend(error))) ?? errors[0];
  if (worst) throw worst;
}

async function shareOut(brokers: Brokers, batches: readonly OutgoingBatch[], fresh: boolean): Promise<Share[]> {
  const routed = await Promise.all(
    batches.map(async (batch) => ({ batch, leader: await brokers.leader(batch.topic, batch.partition, fresh) })),
  );
  const shares: Share[] = [];
  const filling = new Map<string, Share>();
  for (const { batch, leader } of routed) {
    const broker = addressText(leader.address);
    let share = filling.get(broker);
    if (!share || share.bytes + batch.bytes.length > REQUEST_BYTES) {
      share = { address: leader.address, batches: [], bytes: 0 };
      shares.push(share);
      filling.set(broker, share);
    }
    share.batches.push(batch);
    share.bytes += batch.bytes.length;
  }
  return shares;
}
