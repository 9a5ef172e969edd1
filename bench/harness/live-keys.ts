import { setTimeout as sleep } from 'node:timers/promises';
import { Writes } from '../../kafka/batch-writer.ts';
import type { Cluster } from '../../kafka/cluster.ts';
import { publish } from '../../kafka/delivery.ts';
import { waitFor } from '../../test/sandbox/index.ts';
import { keyedEvent, KEYS_TIME } from './keys.ts';
import { watchResults } from './live.ts';

export const LIVE_KEYS = 64;
export const TICK_MS = 50;
const LIVE_PARTITION = 1;

/** Keys that each close a window at every tick, in the same tasks as the open windows. */
export class LiveKeys {
  ticks = 0;
  longestGapMs = 0;
  /** Results that were not their key's next, with one event. */
  unexpected = 0;
  private readonly latest = new Map<unknown, { at: number; end: number }>();
  private readonly cluster: Cluster;
  private readonly topic: string;
  private readonly first: number;

  constructor(cluster: Cluster, topic: string, first: number) {
    this.cluster = cluster;
    this.topic = topic;
    this.first = first;
  }

  async tick(): Promise<void> {
    const [writes, time] = [new Writes(), KEYS_TIME + this.ticks++ * TICK_MS];
    for (let n = 0; n < LIVE_KEYS; n++) writes.add(this.topic, LIVE_PARTITION, null, keyedEvent(this.first + n, time));
    await publish(this.cluster, writes);
  }

  /** Ticks, and follows the results, for as long as `work` takes. */
  async during<T>(sink: string, work: () => Promise<T>): Promise<T> {
    const ending = new AbortController();
    const ticking = async () => {
      while (!ending.signal.aborted) await Promise.all([this.tick(), sleep(TICK_MS)]);
    };
    const watching = watchResults(this.cluster, sink, (result, at) => this.note(result, at), ending.signal);
    const [outcome] = await Promise.all([work().finally(() => ending.abort()), ticking(), watching]);
    return outcome;
  }

  /** Waits until every key has reported all that was sent so far. */
  async reported(): Promise<void> {
    const end = KEYS_TIME + this.ticks * TICK_MS;
    const isDone = () => this.latest.size === LIVE_KEYS && this.latest.values().every((last) => last.end >= end);
    await waitFor('every key to report', isDone, { timeoutMs: 30 * 60_000 });
  }

  private note({ key, start, end, count }: { key: unknown; start: number; end: number; count: number }, at: number) {
    const last = this.latest.get(key) ?? { at, end: KEYS_TIME };
    if (start !== last.end || count !== 1) this.unexpected++;
    this.longestGapMs = Math.max(this.longestGapMs, at - last.at);
    this.latest.set(key, { at, end });
  }
}
