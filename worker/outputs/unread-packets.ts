import type { Committed } from '../../kafka/transactions.ts';
import type { Peers } from '../group/peers.ts';

/** How much one task may put on a shuffle that its stage has not committed yet. */
const UNREAD_BYTES = 64 * 1024 * 1024;

/** What one transaction holds for one shuffle. */
export interface SentPackets {
  bytes: number;
  /** The tasks that got any. */
  readonly receivers: Set<number>;
}

interface Delivery {
  readonly bytes: number;
  /** Where the delivery ends in each partition that it reached. */
  readonly offsets: readonly (readonly [partition: number, offset: number])[];
}

/** What a task has put on one shuffle, and its receivers have yet to commit. */
export class UnreadPackets {
  private readonly peers: Peers;
  private readonly topic: string;
  private readonly deliveries: Delivery[] = [];
  private bytes = 0;

  constructor(peers: Peers, topic: string) {
    this.peers = peers;
    this.topic = topic;
  }

  /** How much of what it may put there is unread. Past 1, the task must wait. */
  get fullness(): number {
    const { peers, topic, deliveries } = this;
    const isRead = ([partition, offset]: readonly [number, number]): boolean =>
      (peers.get(topic, partition)?.offset ?? 0) > offset || peers.isDone(topic, partition);
    while (deliveries[0]?.offsets.every(isRead)) this.bytes -= deliveries.shift()!.bytes;
    return this.bytes / UNREAD_BYTES;
  }

  add({ bytes, receivers }: SentPackets, committed: Committed): void {
    const offsets = Array.from(receivers, (task) => [task, committed.lastOffset(this.topic, task)] as const);
    this.deliveries.push({ bytes, offsets });
    this.bytes += bytes;
  }
}
