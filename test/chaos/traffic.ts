import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs, { type Producer } from 'kafkajs';
import { produce } from '../sandbox/index.ts';
import type { Random } from '../support/random.ts';

/** More than a flow has source tasks, so that some tasks read two. */
export const PARTITIONS = 10;
export const MAX_OUT_OF_ORDER_MS = 2000;
/** Each of five partitions runs this far behind the one before it, so that only the minimum watermark is safe. */
const SKEW_MS = 30_000;
const START = Date.UTC(2024, 0, 1);
const EVENTS_PER_SEND = 40;

export interface ChaosEvent {
  id: number;
  key: string;
  /** Within one partition, since an `until` window goes by arrival order. */
  order: string;
  last: boolean;
  time: number;
  value: number;
  /** Far behind its partition, under a key of its own: it may be counted or late, but not both. */
  straggler?: true;
}

/** Writes events in transactions, a fifth of them aborted, until it is stopped. What counts is what the topic then holds. */
export class Traffic {
  aborted = 0;
  private readonly bootstrap: string;
  private readonly topic: string;
  private readonly random: Random;
  private readonly writing: Promise<unknown>;
  private readonly clocks = Array.from({ length: PARTITIONS }, (_, partition) => START - (partition % 5) * SKEW_MS);
  private nextId = 1;
  private transactions = 0;
  private stopped = false;

  constructor(bootstrap: string, topic: string, random: Random) {
    this.bootstrap = bootstrap;
    this.topic = topic;
    this.random = random;
    this.writing = this.write();
  }

  /** Ends with an event on each partition that closes every window before it. */
  async stop() {
    this.stopped = true;
    await this.writing;
    const time = Math.max(...this.clocks) + 3_600_000;
    for (let partition = 0; partition < PARTITIONS; partition++) {
      const event = { id: this.nextId++, key: 'end', order: `end-${partition}`, last: false, time, value: 0 };
      await produce(this.bootstrap, this.topic, [JSON.stringify(event)], { partition });
    }
  }

  abandon() {
    this.stopped = true;
  }

  private async write() {
    const brokers = this.bootstrap.split(',');
    const kafka = new kafkajs.Kafka({
      brokers,
      logLevel: kafkajs.logLevel.NOTHING,
      requestTimeout: 5000,
      retry: { retries: 2 },
    });
    // After a failure it goes on until one transaction has ended, so that none is left open.
    for (let settled = false; !this.stopped || !settled;) {
      const producer = kafka.producer({
        transactionalId: this.topic,
        createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
      });
      try {
        await producer.connect();
        do await this.transact(producer);
        while (!this.stopped);
        settled = true;
      } catch {
        await sleep(200);
      } finally {
        await producer.disconnect();
      }
    }
  }

  private async transact(producer: Producer) {
    const transaction = await producer.transaction();
    for (let partition = 0; partition < PARTITIONS; partition++) {
      const messages = Array.from({ length: EVENTS_PER_SEND }, () => ({ partition, value: this.record(partition) }));
      await transaction.send({ topic: this.topic, messages });
    }
    // By count, so that even the shortest run has one.
    if (this.transactions++ % 5 > 0) {
      await transaction.commit();
    } else {
      await transaction.abort();
      this.aborted++;
    }
    await sleep(1200);
  }

  private record(partition: number) {
    const random = this.random;
    const id = this.nextId++;
    if (random.below(200) === 0) return `{"id": ${id}, "broken`;
    const now = (this.clocks[partition]! += random.below(500));
    const event: ChaosEvent = {
      id,
      key: `key-${random.below(60)}`,
      order: `${partition}-${random.below(20)}`,
      last: random.below(8) === 0,
      time: now - random.below(MAX_OUT_OF_ORDER_MS),
      value: random.below(1000),
    };
    const straggler = { key: `straggler-${id}`, time: now - 200_000 - random.below(200_000), straggler: true };
    return JSON.stringify(random.below(150) === 0 ? { ...event, ...straggler } : event);
  }
}
