import type { Cluster } from './cluster.ts';
import { KafkaFault } from './faults.ts';
import { type Fetched, PartitionReader } from './reader.ts';

const FETCH_BYTES = 1 << 20;

/** It may keep neither buffer. */
export type RecordVisitor = (key: Buffer | null, value: Buffer, offset: number) => void;

/** Gives each committed record of a small partition to a visitor, once and in order, however many callers read at a time. */
export class PartitionTail {
  private readonly cluster: Cluster;
  private readonly topic: string;
  private readonly partition: number;
  private readonly visit: RecordVisitor;
  private position = 0;

  constructor(cluster: Cluster, topic: string, partition: number, visit: RecordVisitor) {
    this.cluster = cluster;
    this.topic = topic;
    this.partition = partition;
    this.visit = visit;
  }

  /** Reads all that was committed before the call. */
  async catchUp(): Promise<void> {
    const end = await this.cluster.offset(this.topic, this.partition, 'lastStable');
    await this.read(() => this.position >= end, 500);
  }

  /** Reads until `isDone`, which is asked after each fetch. An abort makes it throw. */
  async read(isDone: () => boolean, maxWaitMs: number, signal?: AbortSignal): Promise<void> {
    if (isDone()) return;
    const reader = new PartitionReader(this.cluster, this.topic, this.partition, this.position);
    const close = (): void => reader.close();
    signal?.addEventListener('abort', close);
    try {
      do {
        signal?.throwIfAborted();
        await reader.fetch({ maxWaitMs, maxBytes: FETCH_BYTES }).then(
          (fetched) => this.take(fetched),
          (error: unknown) => this.skipTrimmed(reader, error),
        );
      } while (!isDone());
    } finally {
      signal?.removeEventListener('abort', close);
      close();
    }
  }

  private take(fetched: Fetched): void {
    for (const cursor = fetched.records(); cursor.next();) {
      if (cursor.refusal !== undefined) throw cursor.refusal;
      if (cursor.offset < this.position) continue;
      this.visit(cursor.key(), cursor.buffer.subarray(cursor.valueStart, cursor.valueEnd), cursor.offset);
      this.position = cursor.offset + 1;
    }
    this.position = Math.max(this.position, fetched.nextOffset);
  }

  private async skipTrimmed(reader: PartitionReader, error: unknown): Promise<void> {
    if (!(error instanceof KafkaFault) || error.reason !== 'OffsetOutOfRange') throw error;
    const earliest = await this.cluster.offset(this.topic, this.partition, 'earliest');
    if (earliest <= reader.position) throw error;
    reader.position = earliest;
    this.position = Math.max(this.position, earliest);
  }
}
