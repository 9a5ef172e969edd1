import { setImmediate as nextTurn } from 'node:timers/promises';
import { pause } from '../../system/timing.ts';
import type { StageTime } from '../../engine/stage.ts';
import type { Progress } from '../../engine/time/watermarks.ts';
import { type FlowContext, sourceOf, type TaskPlace } from '../context.ts';
import type { InputCheckpoint } from '../state/records.ts';
import { commit, type Committed, isTransactionFull, type TaskParts, WINDOWS_PER_TURN } from '../tasks/commit.ts';
import { Wakeup, whileListening } from '../waiting.ts';
import { exportShare } from './export.ts';
import type { ActiveCut } from './ledger-watch.ts';

/** A source's own cluster may be down, and that may be why the source is being removed. */
const OTHER_CLUSTER_PATIENCE_MS = 2000;

/** Where a task has stopped. */
export interface Halt {
  readonly inputs: InputCheckpoint;
  readonly time: StageTime;
  /** The merged progress of its inputs. */
  readonly merged: Progress;
  readonly idle: boolean;
  onCommit?(this: void, committed: Committed): void;
}

/**
 * One task's part in a cut, from when it has stopped reading. Its checkpoints name the cut, so whoever takes it over
 * comes straight back here, and every step may be repeated.
 */
export class TaskCut {
  private readonly context: FlowContext;
  private readonly place: TaskPlace;
  private readonly parts: TaskParts;
  private readonly cut: ActiveCut;
  private readonly halt: Halt;
  private time: StageTime;

  constructor(context: FlowContext, place: TaskPlace, parts: TaskParts, cut: ActiveCut, halt: Halt) {
    this.context = context;
    this.place = place;
    this.parts = parts;
    this.cut = cut;
    this.halt = halt;
    this.time = halt.time;
  }

  /** Gives the task's time once it may go on. It throws when the signal aborts, since nothing more may be committed. */
  async run(signal: AbortSignal): Promise<StageTime> {
    const { lifted, marks } = this.cut;
    const ending = AbortSignal.any([signal, lifted]);
    const unlessLifted = (error: unknown): void => {
      if (!lifted.aborted) throw error;
    };
    const source = sourceOf(this.context, this.place.stage);
    // A partition that was added a moment ago has a task too, and the barrier tells how many there are.
    await this.context.topics.refresh();
    if (source?.spec.kafka !== undefined)
      await Promise.race([source.topics.refresh().catch(() => undefined), pause(OTHER_CLUSTER_PATIENCE_MS, ending)]);
    signal.throwIfAborted();
    await this.fire();
    if (source === undefined) {
      await this.commit(false);
      await this.agreeOnTime(ending).catch(unlessLifted);
      await this.fire();
    }
    if (!lifted.aborted) {
      const committed = await this.commit(true);
      await marks.catchUp();
      if (marks.shareOf(this.place.stage, this.place.partition) === undefined)
        await exportShare(this.context, this.place, this.parts, { cut: this.cut, committed, time: this.time }, ending);
    }
    const wakeup = new Wakeup();
    if (!ending.aborted) await whileListening(ending, wakeup.wake, () => wakeup.sleep(Infinity));
    signal.throwIfAborted();
    return this.time;
  }

  /** Idleness can leave a stage's tasks at different times, and keys that meet in a new task must share one. */
  private async agreeOnTime(signal: AbortSignal): Promise<void> {
    const { id, marks } = this.cut;
    const { stage, partition: task } = this.place;
    await marks.add({ cut: id, arrival: { stage, task, ...this.time } });
    await marks.until(() => marks.arrivalsOf(stage).length >= this.context.spec.shufflePartitions, signal);
    const times = [this.time, ...marks.arrivalsOf(stage)];
    const latest = (field: keyof StageTime): number => Math.max(...times.map((time) => time[field]));
    this.time = { watermark: latest('watermark'), clock: latest('clock'), settled: latest('settled') };
  }

  private async fire(): Promise<void> {
    const { stage } = this.parts;
    stage.may.hold = false;
    // A task ends only once its tables have loaded, and all tasks of a stage get the same word of that.
    if (this.time.watermark === Infinity) stage.tables.loaded = true;
    while (!stage.advance(this.time, WINDOWS_PER_TURN)) {
      if (isTransactionFull(this.parts)) await this.commit(false);
      else await nextTurn();
    }
  }

  private async commit(withBarrier: boolean): Promise<Committed> {
    const { context, place, parts, time, cut } = this;
    const { inputs, merged, idle, onCommit } = this.halt;
    const onward = parts.downstream.progressOf(parts.stage, { ...merged, watermark: time.watermark });
    const progress = withBarrier ? onward.map((each) => ({ ...each, barrier: cut.id })) : undefined;
    const committed = await commit(context, place, parts, { inputs, time, progress, idle, cut: cut.id });
    parts.disk.reached(committed.mark.checkpointOffset);
    onCommit?.(committed);
    return committed;
  }
}
