import { accepted, type Leader } from './brokers.ts';
import type { Cluster } from './cluster.ts';
import { closedFault, KafkaFault } from './faults.ts';
import { REQUEST_TIMEOUT_MS } from './protocol/connection.ts';
import { fetchPartition } from './protocol/fetch.ts';
import type { OwnConnection } from './protocol/pool.ts';
import { selectBatches } from './records/batches.ts';
import { type CursorOptions, RecordCursor } from './record-cursor.ts';
import { PATIENCE_MS, retrying } from './retry.ts';
import { giveBack } from './spare-buffers.ts';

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
  private readonly cluster: Cluster;
  private readonly connection: OwnConnection;
  private topicId: string | undefined;
  private abandon: ((fault: KafkaFault) => void) | undefined;
  private closed = false;

  constructor(cluster: Cluster, topic: string, partition: number, offset: number) {
    this.topic = topic;
    this.partition = partition;
    this.position = offset;
    this.cluster = cluster;
    this.connection = cluster.brokers.ownConnection();
  }

  /** One at a time. After a fault the position is unchanged, and the reader can be used again. */
  fetch(limits: FetchLimits): Promise<Fetched> {
    return new Promise((resolve, reject) => {
      this.abandon = reject;
      retrying((again) => this.attempt(limits, again), { forMs: PATIENCE_MS + limits.maxWaitMs }).then(resolve, reject);
    });
  }

  close(): void {
    this.closed = true;
    this.connection.close();
    this.abandon?.(closedFault('reader'));
  }

  private async attempt(limits: FetchLimits, again: boolean): Promise<Fetched> {
    if (this.closed) throw closedFault('reader');
    const { topic, partition, position: offset } = this;
    const { address, epoch, topicId } = await this.leader(again);
    const maxWaitMs = Math.max(0, Math.ceil(limits.maxWaitMs));
    const maxBytes = Math.max(1, Math.floor(limits.maxBytes));
    const request = fetchPartition({ topic, topicId, partition, leaderEpoch: epoch, offset, maxWaitMs, maxBytes });
    const action = `read partition ${partition} of topic ${topic} at offset ${offset}`;

    for (;;) {
      const requestedAt = Date.now();
      const reply = await this.connection.send(address, request, maxWaitMs + REQUEST_TIMEOUT_MS);
      const body = accepted(reply, { action, needs: 'Read on that topic' });
      if (!body && reply.throttleMs > 0) continue;
      if (!body)
        throw new KafkaFault('KafkaUnavailable', `Could not ${action}: the reply was empty.`, { transient: true });

      const selection = selectBatches({ topic, partition, offset }, body.batches, body.aborted);
      this.position = selection.nextOffset;
      this.topicId = topicId;
      return {
        nextOffset: selection.nextOffset,
        highWatermark: body.highWatermark,
        lastStableOffset: body.lastStableOffset,
        logStartOffset: body.logStartOffset,
        requestedAt,
        bytes: body.batches.length,
        records: (options) => new RecordCursor(selection, options),
        recycle: () => giveBack(body.batches),
      };
    }
  }

  private async leader(fresh: boolean): Promise<Leader> {
    const leader = await this.cluster.brokers.leader(this.topic, this.partition, fresh);
    if (this.topicId === undefined || this.topicId === leader.topicId) return leader;
    throw new KafkaFault('TopicMissing', `Topic ${this.topic} was deleted and created again while it was being read.`);
  }
}
