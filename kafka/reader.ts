import { accepted, type Leader } from './brokers.ts';
import type { Cluster } from './cluster.ts';
import { closedFault, faultOfLeader, KafkaFault } from './faults.ts';
import { REQUEST_TIMEOUT_MS } from './protocol/connection.ts';
import { type FetchedPartition, fetchPartition } from './protocol/fetch.ts';
import type { OwnConnection } from './protocol/pool.ts';
import { leaderEpochOf, type Place, selectBatches } from './records/batches.ts';
import { At, readInt64 } from './records/layout.ts';
import { type CursorOptions, RecordCursor } from './record-cursor.ts';
import { PATIENCE_MS, retrying } from './retry.ts';
import { giveBack } from '../engine/bytes/spare-buffers.ts';

/** Damage in transit does not repeat, so after this many fetches it is the leader's copy. */
const CORRUPT_FETCHES = 10;

export interface FetchLimits {
  readonly maxWaitMs: number;
  /** The first batch comes whole, even if it is larger. */
  readonly maxBytes: number;
}

/** One fetch's records. It stays valid for as long as it is held, or until `recycle`. */
export interface Fetched {
  /** Past every batch that came, the empty, control and aborted ones too. */
  readonly nextOffset: number;
  readonly highWatermark: number;
  /** Where committed reading has to stop for now: the start of the oldest open transaction. */
  readonly lastStableOffset: number;
  readonly logStartOffset: number;
  /** When the request was sent, in epoch milliseconds. */
  readonly requestedAt: number;
  readonly bytes: number;
  /** No batch has a committed record. */
  readonly empty: boolean;
  /** The leader epoch of the record before `offset`, which lies between the fetch's start and `nextOffset`. */
  epochBefore(offset: number): number | undefined;
  /** A new cursor, before the first record. */
  records(options?: CursorOptions): RecordCursor;
  /** Lets a later fetch overwrite its bytes. */
  recycle(): void;
}

/** Reads one partition's committed records, on a connection of its own, so that a long poll holds up nothing else. */
export class PartitionReader {
  readonly topic: string;
  readonly partition: number;
  /** Where the next fetch starts. */
  position: number;
  /** The leader epoch of the record before `position`. With it, a truncation shows even once the log has grown again. */
  private epoch: number | undefined;
  /** Where the leader's log and the records that were read part ways, once the leader has said so. */
  divergesAt: number | undefined;
  private readonly cluster: Cluster;
  private readonly connection: OwnConnection;
  private topicId: string | undefined;
  private abandon: ((fault: KafkaFault) => void) | undefined;
  private closed = false;

  constructor(cluster: Cluster, topic: string, partition: number, offset: number, epoch?: number) {
    this.topic = topic;
    this.partition = partition;
    this.position = offset;
    this.epoch = epoch;
    this.cluster = cluster;
    this.connection = cluster.brokers.ownConnection();
  }

  /** One at a time. After a fault the position is unchanged, and the reader can be used again. */
  fetch(limits: FetchLimits): Promise<Fetched> {
    let corrupt = 0;
    const when = ({ reason }: KafkaFault): boolean => reason !== 'CorruptBatch' || ++corrupt < CORRUPT_FETCHES;
    return new Promise((resolve, reject) => {
      this.abandon = reject;
      retrying((again) => this.attempt(limits, again), { forMs: PATIENCE_MS + limits.maxWaitMs, when }).then(
        resolve,
        reject,
      );
    });
  }

  /** The next batch, unchecked, or no bytes if there is none yet. The position stays. */
  async peek(): Promise<Buffer> {
    const { body } = await retrying((again) => this.request({ maxWaitMs: 0, maxBytes: 1 }, again));
    return body.batches;
  }

  close(): void {
    this.closed = true;
    this.connection.close();
    this.abandon?.(closedFault('reader'));
  }

  private async attempt(limits: FetchLimits, again: boolean): Promise<Fetched> {
    const { topic, partition, position: offset, epoch } = this;
    const { body, requestedAt } = await this.request(limits, again);
    const selection = selectBatches({ topic, partition, offset }, body.batches, body.aborted);
    const epochBefore = (next: number): number | undefined =>
      next > offset ? selection.epochs.findLast((start) => start.offset < next)?.epoch : epoch;
    this.position = selection.nextOffset;
    this.epoch = epochBefore(this.position);
    return {
      nextOffset: selection.nextOffset,
      highWatermark: body.highWatermark,
      lastStableOffset: body.lastStableOffset,
      logStartOffset: body.logStartOffset,
      requestedAt,
      bytes: body.batches.length,
      empty: selection.batches.length === 0,
      epochBefore,
      records: (options) => new RecordCursor(selection, options),
      recycle: () => giveBack(body.batches),
    };
  }

  private async request(limits: FetchLimits, again: boolean): Promise<{ body: FetchedPartition; requestedAt: number }> {
    if (this.closed) throw closedFault('reader');
    const { topic, partition, position: offset } = this;
    const { address, epoch: leaderEpoch, topicId } = await this.leader(again);
    const maxWaitMs = Math.max(0, Math.ceil(limits.maxWaitMs));
    const maxBytes = Math.max(1, Math.floor(limits.maxBytes));
    const action = `read partition ${partition} of topic ${topic} at offset ${offset}`;

    for (let lastEpoch = this.epoch; ;) {
      const request = fetchPartition({
        topic,
        topicId,
        partition,
        leaderEpoch,
        offset,
        lastEpoch,
        maxWaitMs,
        maxBytes,
      });
      const requestedAt = Date.now();
      const reply = await this.connection.send(address, request, maxWaitMs + REQUEST_TIMEOUT_MS);
      const body = accepted(reply, { action, needs: 'Read on that topic' }, faultOfLeader);
      if (!body && reply.throttleMs > 0) continue;
      if (!body)
        throw new KafkaFault('KafkaUnavailable', `Could not ${action}: the reply was empty.`, { transient: true });

      if (body.divergesAt !== undefined && lastEpoch !== undefined) {
        this.divergesAt = body.divergesAt;
        if (body.divergesAt < offset) throw truncated(action);
        // The leader knows nothing of that epoch, which compaction can cause too. The next batch tells which it was.
        lastEpoch = undefined;
        continue;
      }
      if (lastEpoch !== this.epoch && (leaderEpochOf(body.batches) ?? Infinity) < this.epoch!) throw truncated(action);
      this.topicId = topicId;
      return { body, requestedAt };
    }
  }

  private async leader(fresh: boolean): Promise<Leader> {
    const leader = await this.cluster.brokers.leader(this.topic, this.partition, fresh);
    if (this.topicId === undefined || this.topicId === leader.topicId) return leader;
    throw new KafkaFault('TopicMissing', `Topic ${this.topic} was deleted and created again while it was being read.`);
  }
}

function truncated(action: string): KafkaFault {
  return new KafkaFault('OffsetOutOfRange', `Could not ${action}: the log was truncated after it had been read.`);
}

/** Whether a partition still holds all that was read before `offset`. Retention may have passed it, or a truncation. */
export async function canResume(
  cluster: Cluster,
  { topic, partition, offset }: Place,
  epoch: number | undefined,
): Promise<boolean> {
  const reader = new PartitionReader(cluster, topic, partition, offset, epoch);
  try {
    await reader.peek();
    return true;
  } catch (error) {
    if (error instanceof KafkaFault && error.reason === 'OffsetOutOfRange') return false;
    throw error;
  } finally {
    reader.close();
  }
}

/**
 * Where a truncated partition stops holding what was read before `offset`. With no leader epoch to tell by, it is the
 * lower of `offset` and the partition's end, so that nothing is read twice.
 */
export async function divergenceOf(
  cluster: Cluster,
  { topic, partition, offset }: Place,
  epoch: number | undefined,
): Promise<number> {
  const reader = new PartitionReader(cluster, topic, partition, offset, epoch);
  try {
    await reader.peek();
  } catch (error) {
    if (!(error instanceof KafkaFault && error.reason === 'OffsetOutOfRange')) throw error;
  } finally {
    reader.close();
  }
  return Math.min(offset, reader.divergesAt ?? (await cluster.offset(topic, partition, 'highWatermark')));
}

/** The leader epoch of the record before `offset`, if the partition holds that record. */
export async function leaderEpochBefore(
  cluster: Cluster,
  { topic, partition, offset }: Place,
): Promise<number | undefined> {
  const reader = new PartitionReader(cluster, topic, partition, offset - 1);
  try {
    const batch = await reader.peek();
    return batch.length > 0 && readInt64(batch, At.baseOffset) < offset ? leaderEpochOf(batch) : undefined;
  } finally {
    reader.close();
  }
}
