import type { Log } from '../../system/log.ts';
import { pause } from '../../system/timing.ts';
import { KafkaFault } from '../../kafka/faults.ts';
import type { FlowContext, TaskPlace } from '../context.ts';
import { logFieldsOf, Stall } from '../problems.ts';
import { Replica } from '../state/replica.ts';

const NO_ROOM_PAUSE_MS = 300_000;
/** A task that is about to move here is followed closely. */
const WARMING_INTERVAL_MS = 100;
/** A round of reading that is this quick leaves little for a takeover to read. */
const CAUGHT_UP_MS = 500;

export interface StandbyStart {
  /** Resolves once this worker's own run of the task, if there was one, has ended. */
  readonly ready: Promise<unknown>;
  /** Whether the task moves here as soon as the standby is warm. */
  isWarming(): boolean;
  onWarm(): void;
}

/** Follows another worker's task in the background, so that a takeover has only the log's tail to read. */
export class Standby {
  /** Whether it has caught up with the log. One that cannot counts too, so that it holds up no move. */
  warm = false;
  private readonly context: FlowContext;
  private readonly place: TaskPlace;
  private readonly log: Log;
  private readonly stopping = new AbortController();
  private replica: Replica | undefined;
  private trustsDisk = true;
  private readonly following: Promise<void>;

  constructor(context: FlowContext, place: TaskPlace, start: StandbyStart) {
    this.context = context;
    this.place = place;
    this.log = context.log.with({ task: `${place.stage}-${place.partition}` });
    this.following = this.follow(start);
  }

  get entries(): number {
    return this.replica?.stage.state.entries ?? 0;
  }

  /** Stops, and gives up its replica, which the caller must close. */
  async release(): Promise<Replica | undefined> {
    this.stopping.abort();
    await this.following;
    const { replica } = this;
    this.replica = undefined;
    return replica;
  }

  private async follow(start: StandbyStart): Promise<void> {
    const { signal } = this.stopping;
    await start.ready;
    for (let failing = false; !signal.aborted;) {
      const startedAt = Date.now();
      let pauseMs = start.isWarming() ? WARMING_INTERVAL_MS : this.context.store.syncInterval;
      try {
        await this.sync(signal);
        failing = false;
      } catch (error) {
        if (signal.aborted) return;
        if (!failing) this.log.warn('A standby is behind', logFieldsOf(error));
        failing = true;
        if (!(error instanceof KafkaFault)) this.discard();
        if (error instanceof Stall) pauseMs = NO_ROOM_PAUSE_MS;
      }
      if (!this.warm && (failing || Date.now() - startedAt < CAUGHT_UP_MS)) {
        this.warm = true;
        start.onWarm();
      }
      await pause(this.warm ? pauseMs : 0, signal);
    }
  }

  private async sync(signal: AbortSignal): Promise<void> {
    const { context, place } = this;
    const topic = context.names.stateTopic(place.stage);
    if (this.replica !== undefined && this.replica.topicId !== context.topics.get(topic).id) this.discard();
    this.replica ??= await Replica.open(context, place, this.log, this.trustsDisk);
    const end = await context.cluster.offset(topic, place.partition, 'lastStable');
    if (!(await this.replica.catchUp(end, signal))) this.discard();
  }

  private discard(): void {
    this.replica?.close();
    this.replica = undefined;
    this.trustsDisk = false;
  }
}
