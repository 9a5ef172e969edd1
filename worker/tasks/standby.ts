import { pause } from '../../api/timing.ts';
import type { FlowContext, TaskPlace } from '../context.ts';
import { logFieldsOf, Stall } from '../problems.ts';
import { LogCache } from '../state/log-cache.ts';
import { catchUp } from '../state/read-log.ts';

const NO_ROOM_PAUSE_MS = 300_000;

/** Follows another worker's task in the background, so that a takeover has only the log's tail to read. */
export class Standby {
  private readonly context: FlowContext;
  private readonly place: TaskPlace;
  private readonly stopping = new AbortController();
  private cache: LogCache | undefined;
  private readonly following: Promise<void>;

  constructor(context: FlowContext, place: TaskPlace) {
    this.context = context;
    this.place = place;
    this.following = this.follow();
  }

  get entries(): number {
    return this.cache?.entries.size ?? 0;
  }

  /** Stops, and gives up the cache. */
  async release(): Promise<LogCache | undefined> {
    this.stopping.abort();
    await this.following;
    const { cache } = this;
    this.cache = undefined;
    return cache;
  }

  private async follow(): Promise<void> {
    const { signal } = this.stopping;
    for (let failing = false; !signal.aborted; await pause(this.context.store.syncInterval, signal)) {
      try {
        await this.sync(signal);
        failing = false;
      } catch (error) {
        if (!failing && !signal.aborted)
          this.context.log.warn('A standby is behind', { ...this.place, ...logFieldsOf(error) });
        failing = true;
        if (error instanceof Stall) await pause(NO_ROOM_PAUSE_MS, signal);
      }
    }
  }

  private async sync(signal: AbortSignal): Promise<void> {
    const { cluster, names, topics, memory } = this.context;
    const { stage, partition } = this.place;
    const topic = names.stateTopic(stage);
    const { id } = topics.get(topic);
    const cache = this.cache?.topicId === id ? this.cache : (this.cache = new LogCache(id, false));
    const yieldMemory = (): Promise<void> => {
      if (memory.hasRoomForCaches()) return Promise.resolve();
      this.cache = undefined;
      return Promise.reject(
        new Stall(
          'StateTooLarge',
          'The heap has no room for a standby. Raise the memory limit, or lower standbyReplicas.',
        ),
      );
    };
    await yieldMemory();
    const end = await cluster.offset(topic, partition, 'lastStable');
    if (!(await catchUp(cluster, cache, { topic, partition, end }, yieldMemory, signal))) this.cache = undefined;
  }
}
