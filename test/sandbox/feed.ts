import { setTimeout as sleep } from 'node:timers/promises';
import { produce } from './kcat.ts';

const TICK_MS = 500;

/** Keeps events flowing into a topic, in order, dealt over its partitions in turn. */
export class Feed<T> {
  /** All that the broker has acknowledged. */
  readonly sent: T[] = [];
  private readonly events: Iterator<T>;
  private readonly target: { bootstrap: string; topic: string; partitions: number };
  private readonly running: Promise<void>;
  private stopping = false;

  constructor(
    target: { bootstrap: string; topic: string; partitions: number },
    events: Iterable<T>,
    perSecond: number,
  ) {
    this.target = target;
    this.events = events[Symbol.iterator]();
    this.running = this.run((perSecond * TICK_MS) / 1000);
    // A failure is reported by stop().
    this.running.catch(() => {});
  }

  async stop(): Promise<void> {
    this.stopping = true;
    await this.running;
  }

  /** Sends all that is left at once. */
  async finish(): Promise<void> {
    await this.stop();
    await this.send(Infinity);
  }

  private async run(perTick: number): Promise<void> {
    while (!this.stopping) await Promise.all([this.send(perTick), sleep(TICK_MS)]);
  }

  private async send(most: number): Promise<void> {
    const { bootstrap, topic, partitions } = this.target;
    const batch: T[] = [];
    while (batch.length < most) {
      const next = this.events.next();
      if (next.done) break;
      batch.push(next.value);
    }
    const shares = Map.groupBy(batch, (_, index) => (this.sent.length + index) % partitions);
    const lines = (events: T[]): string[] => events.map((event) => JSON.stringify(event));
    await Promise.all([...shares].map(([partition, share]) => produce(bootstrap, topic, lines(share), { partition })));
    for (const event of batch) this.sent.push(event);
  }
}
