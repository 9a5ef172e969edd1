import { setImmediate as nextTurn } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import type { Log } from '../../system/log.ts';
import type { TaskReport } from '../../api/worker-report.ts';
import type { StageTime } from '../../engine/stage.ts';
import { DamagedDisk } from '../../engine/storage/block-store.ts';
import { type Progress, WatermarkMerge } from '../../engine/time/watermarks.ts';
import { type FlowContext, mayPack, sourceOf, tableOf, type TaskPlace } from '../context.ts';
import type { ActiveCut } from '../generations/ledger-watch.ts';
import { TaskCut } from '../generations/task-cut.ts';
import { postingTopics } from '../group/postings.ts';
import { pacersOf } from '../inputs/drift-limit.ts';
import { finiteOrNull, type Inputs } from '../inputs/inputs.ts';
import { ShuffleInput } from '../inputs/shuffle-input.ts';
import { SourceInputs } from '../inputs/source-inputs.ts';
import { TableHold } from '../inputs/table-hold.ts';
import type { Onward } from '../outputs/downstream.ts';
import type { Tally } from '../outputs/outputs.ts';
import { problemOf } from '../problems.ts';
import type { Checkpoint, InputCheckpoint } from '../state/records.ts';
import { sourcesBehind, stagesFrom } from '../topology.ts';
import { Wakeup, whileListening } from '../waiting.ts';
import { commit, type Committed, isTransactionFull, type TaskParts, WINDOWS_PER_TURN } from './commit.ts';
import { Pacing, type Urgency } from './pacing.ts';
import { OffsetPublisher } from './offset-publisher.ts';
import { placesOf } from './recurring-fault.ts';
import { ShuffleTrim } from './shuffle-trim.ts';
import { TableSync } from './table-sync.ts';

const LEADER_TURNS = 4;
const MEMORY_RECHECK_MS = 1000;
/** Senders catch up one after another, so a join holds packets for this long after the first of them has. */
const HOLD_GRACE_MS = 2000;
const QUIET_RECOVERY_MS = 10_000;
const START_OF_TIME: StageTime = { watermark: -Infinity, clock: -Infinity, settled: -Infinity };

export interface TaskRunStart {
  readonly parts: TaskParts;
  readonly inputs: InputCheckpoint;
  readonly checkpoint: Checkpoint | undefined;
  readonly log: Log;
}

/** One owner's time with a task, from its restore until it stops or anything fails. */
export class TaskRun {
  private readonly context: FlowContext;
  private readonly place: TaskPlace;
  private readonly parts: TaskParts;
  private readonly log: Log;
  private readonly wakeup = new Wakeup();
  private readonly inputs: Inputs;
  private merge: WatermarkMerge;
  private tableHold: TableHold;
  /** The topics under which the partitions that it keeps pace with post. None after a shuffle. */
  private readonly pacers: ReadonlySet<string>;
  /** A timeout goes by how far the input has been read, and would overtake packets that are held back. */
  private readonly mayHold: boolean;
  private readonly pacing: Pacing;
  private readonly publisher: OffsetPublisher;
  private readonly trim: ShuffleTrim | undefined;
  private sync: TableSync | undefined;
  private time: StageTime;
  /** The merged progress of its inputs, as of `time`. */
  private merged: Progress;
  /** Where the inputs stood at the last commit. */
  private committed: { readonly inputs: InputCheckpoint; readonly reads: number };
  private committing = false;
  private draining = false;
  private readonly startedAt = Date.now();
  private idleUntil: number;
  private holdUntil = -Infinity;
  private readonly totals = { results: 0, commits: 0, deadLetters: {} as Record<string, number> };

  constructor(context: FlowContext, place: TaskPlace, { parts, inputs, checkpoint, log }: TaskRunStart) {
    const { commitInterval } = context;
    const readsSource = sourceOf(context, place.stage) !== undefined;
    this.context = context;
    this.place = place;
    this.parts = parts;
    this.log = log;
    this.inputs = new (readsSource ? SourceInputs : ShuffleInput)(context, place, inputs, this.wakeup);
    const { watermark, clock, settled } = checkpoint ?? START_OF_TIME;
    this.time = { watermark, clock, settled };
    this.merge = mergeFrom(context, place, watermark);
    this.merged = { ...this.merge.progress, settled, loading: this.inputs.loading || undefined };
    this.tableHold = new TableHold(watermark);
    // A task that had reached the end of time had its tables, and may have events left to look up.
    parts.stage.tables.loaded = watermark === Infinity || this.inputs.tables.loaded;
    const pacers = readsSource
      ? pacersOf(context, place.stage).filter(({ carries }) => carries !== 'untimedTable')
      : [];
    this.pacers = new Set(pacers.flatMap(({ source }) => postingTopics(context, source).map(({ topic }) => topic)));
    this.mayHold =
      !readsSource && !stagesFrom(context.plan.stages, place.stage).some(({ hasClockTimeouts }) => hasClockTimeouts);
    this.pacing = new Pacing(commitInterval, readsSource ? beatOf(context) : undefined);
    this.publisher = new OffsetPublisher(context, place, this.inputs);
    this.trim = readsSource ? undefined : new ShuffleTrim(context, place, log);
    this.committed = { inputs, reads: 0 };
    parts.stage.may.pack = mayPack(context);
    this.idleUntil = checkpoint?.idle ? Date.now() + 2 * commitInterval : -Infinity;
  }

  get report(): Omit<TaskReport, keyof TaskPlace | 'phase' | 'startedAt' | 'restoredEntries'> {
    const { stage } = this.parts;
    const { stall } = this.context.memory;
    const [warnings, neverMatched] = [stage.warnings(), stage.neverMatched()];
    return {
      ...(this.time.watermark !== Infinity && this.inputs.waits(this.tableHold.holding)),
      warnings: warnings.length > 0 ? warnings : undefined,
      neverMatched: neverMatched.length > 0 ? neverMatched : undefined,
      draining: this.draining || undefined,
      inputs: this.inputs.report(),
      watermark: finiteOrNull(this.time.watermark),
      openWindows: this.countWindows(),
      counts: { ...stage.counts, ...this.totals },
      fieldsNeverSeen: stage.fieldsNeverSeen(),
      sync: this.sync?.report,
      problem: stall === undefined ? this.inputs.problem : problemOf(stall),
    };
  }

  /** Where the inputs stood at the last commit. */
  get committedPlaces(): string[] {
    return placesOf(this.committed.inputs);
  }

  /** Whether it has got past whatever ended the run before it: it has committed more input, or has none to commit. */
  get recovered(): boolean {
    if (this.committed.reads > 0) return true;
    const isQuiet = !this.committing && this.inputs.reads === 0;
    return isQuiet && Date.now() - this.startedAt > QUIET_RECOVERY_MS + this.context.commitInterval;
  }

  /** Commits a checkpoint alone, then the group offsets. From then on, a missing checkpoint shows as lost state. */
  async begin(signal: AbortSignal): Promise<void> {
    const standing = { inputs: this.committed.inputs, time: this.time, progress: undefined, idle: this.idleUntil > 0 };
    const { mark, tally } = await commit(this.context, this.place, this.parts, standing);
    this.countDeadLetters(tally);
    await this.publisher.postAndSend(this.committed.inputs, false, signal);
    const table = tableOf(this.context, this.place.stage);
    const refill = (): number => {
      this.wakeup.wake();
      return this.parts.stage.state.renumberAll();
    };
    this.sync = table && new TableSync(this.context, this.place, table, mark, refill, this.log);
  }

  /** Processes until the signal aborts, then commits. Gives true if the input ended and the last result is committed. */
  async run(signal: AbortSignal): Promise<boolean> {
    const ending = new AbortController();
    const background = AbortSignal.any([signal, ending.signal]);
    void this.sync?.run(background);
    const { generations } = this.context;
    this.inputs.start();
    generations.listeners.add(this.wakeup.wake);
    try {
      // The last owner may have committed halfway through a great many due windows.
      await this.fire();
      await whileListening(signal, this.wakeup.wake, async () => {
        while (!signal.aborted) {
          const { cut } = generations;
          const hasEnded = this.time.watermark === Infinity;
          if (cut !== undefined && (hasEnded || this.inputs.hasReached(cut.id))) await this.stopFor(cut, signal);
          else if (hasEnded) break;
          else await this.step();
        }
      });
      await this.commit();
      if (this.time.watermark !== Infinity) {
        this.parts.disk.saveIfLarge();
        return false;
      }
      this.inputs.close();
      await this.sync?.syncNow(background);
      await this.trim?.finish(this.committed.inputs);
      await this.publisher.postAndSend(this.committed.inputs, true, signal);
      return true;
    } finally {
      ending.abort();
      generations.listeners.delete(this.wakeup.wake);
    }
  }

  close(): void {
    this.inputs.close();
    this.publisher.withdraw(this.committed.inputs);
  }

  private async stopFor(cut: ActiveCut, signal: AbortSignal): Promise<void> {
    const { context, place, parts, merged } = this;
    const { reads } = this.inputs;
    const inputs = this.inputs.checkpoint();
    const onCommit = (committed: Committed): void => this.noteCommit(committed, inputs, reads);
    const halt = { inputs, time: this.time, merged, idle: Date.now() < this.idleUntil, onCommit };
    this.time = await new TaskCut(context, place, parts, cut, halt).run(signal);
    const { watermark } = this.time;
    this.merge = mergeFrom(context, place, watermark);
    this.tableHold = new TableHold(watermark);
    this.merged = { ...merged, watermark };
    // The pause is no sign that the next stage has caught up with an input that was idle.
    if (halt.idle) this.idleUntil = Date.now() + 2 * context.commitInterval;
  }

  private countWindows(): number {
    try {
      return this.parts.stage.openWindows();
    } catch (error) {
      // The task will meet the damage itself, and mend it.
      if (error instanceof DamagedDisk) return 0;
      throw error;
    }
  }

  private async step(): Promise<void> {
    const { stage, outputs, downstream } = this.parts;
    await this.moveTime();
    const { clock: now, watermark: watermarkBefore } = this.time;
    const starved = this.context.memory.isFull(now);
    const congested = downstream.congested;
    if (congested) this.context.peers.notify(this.wakeup);
    if (this.merged.idle) this.idleUntil = now + 2 * this.context.commitInterval;
    // After idleness the next stage may be past these events, and a dead letter needs their own bytes.
    stage.may.fold = now >= this.idleUntil;
    // A task that wakes with old events may stay behind the next stage for any length of time.
    stage.may.omitBytes = this.idleUntil === -Infinity;

    const take = starved || congested ? 'keepTime' : 'pump';
    const worked = this.time.watermark !== Infinity && this.inputs[take](stage, outputs, now);
    if (worked) await this.moveTime();
    if (this.time.watermark === Infinity) return;
    if (Date.now() >= this.pacing.dueAt(this.urgency(), now)) await this.commit();
    this.noteResults();
    this.publisher.post(this.committed.inputs, false);
    if (worked) await this.giveWay(watermarkBefore);
    else await this.wakeup.sleep(Math.min(this.wakeAt() - Date.now(), starved ? MEMORY_RECHECK_MS : Infinity));
  }

  /** A source task that is a whole turn ahead takes fewer turns, since every window between it and the slowest stays open. */
  private async giveWay(watermarkBefore: number): Promise<void> {
    const leads = this.inputs.backlog && watermarkBefore > this.context.peers.slowestHere(this.pacers);
    for (let turns = leads ? LEADER_TURNS : 1; turns > 0; turns--) await nextTurn();
  }

  private async moveTime(): Promise<void> {
    const clock = Math.max(this.time.clock, Date.now());
    const { tables, loading, reach, behind } = this.inputs;
    const merged = this.tableHold.limit(this.merge.update(this.inputs.progress(clock)), tables);
    const settled = Math.max(this.time.settled, Math.min(merged.settled, clock));
    this.merged = { ...merged, settled, loading: loading || undefined, reach, behind };
    this.time = { watermark: merged.watermark, clock, settled };
    this.parts.stage.tables.loaded = tables.loaded;
    if (behind && this.mayHold) this.holdUntil = clock + HOLD_GRACE_MS;
    this.parts.stage.may.hold = clock < this.holdUntil;
    this.publisher.awaitsTable = !tables.loaded || this.tableHold.holding;
    await this.fire();
  }

  /** Due windows drain over as many commits as they need, before any more input is read. */
  private async fire(): Promise<void> {
    this.parts.stage.may.pack = mayPack(this.context);
    while (!this.parts.stage.advance(this.time, WINDOWS_PER_TURN)) {
      this.draining = true;
      if (isTransactionFull(this.parts)) await this.commit();
      else await nextTurn();
    }
    this.draining = false;
  }

  private urgency(): Urgency {
    const { stage, outputs, downstream } = this.parts;
    if (isTransactionFull(this.parts)) return 'now';
    const progress = this.progress();
    const awaited = outputs.awaited || downstream.firesWindows(stage, progress);
    // With a backlog the results are late already, and fewer commits catch up sooner.
    const { backlog, behind, mayLinger } = this.inputs;
    if ((awaited && !backlog && !behind) || stage.state.renumbering) return 'awaited';
    const changed =
      this.inputs.reads !== this.committed.reads || stage.state.pendingChanges > 0 || !outputs.writes.empty;
    if (changed || downstream.isNews(progress)) return mayLinger ? 'catchingUp' : 'changes';
    return this.inputs.checkpoint().inputs[0]?.offset === this.committed.inputs.inputs[0]?.offset
      ? 'nothing'
      : 'position';
  }

  private wakeAt(): number {
    const deadline = this.parts.stage.nextDeadline();
    const clockDriven = sourceOf(this.context, this.place.stage)?.time.domain === 'Processing';
    return Math.min(
      this.pacing.dueAt(this.urgency(), this.time.clock),
      deadline.clock,
      this.parts.stage.may.hold ? this.holdUntil : Infinity,
      clockDriven ? deadline.watermark : Infinity,
    );
  }

  private progress(): Onward {
    return this.parts.downstream.progressOf(this.parts.stage, this.merged);
  }

  /** Readers of the sink go by this, so it must not run ahead of a result that is still to be committed. */
  private noteResults(): void {
    const { stage, outputs } = this.parts;
    if (this.inputs.reads === this.committed.reads && stage.state.pendingChanges === 0 && outputs.writes.empty)
      this.publisher.results.update(stage, this.merged);
  }

  private async commit(): Promise<void> {
    const startedAt = Date.now();
    const { reads } = this.inputs;
    const inputs = this.inputs.checkpoint();
    const progress = this.progress();
    const standing = { inputs, time: this.time, progress, idle: progress.some(({ idle }) => idle) };
    this.committing = true;
    const committed = await commit(this.context, this.place, this.parts, standing);
    this.committing = false;
    this.pacing.committed(startedAt, Date.now());
    this.noteCommit(committed, inputs, reads);
    this.noteResults();
    this.parts.disk.reached(committed.mark.checkpointOffset);
  }

  private noteCommit({ mark, tally }: Committed, inputs: InputCheckpoint, reads: number): void {
    this.committed = { inputs, reads };
    this.sync?.committed(mark);
    this.trim?.committed(inputs);
    for (const warning of this.parts.stage.warnings()) this.context.warnOnce(warning);
    const { totals } = this;
    totals.commits++;
    totals.results += tally.results;
    this.countDeadLetters(tally);
  }

  private countDeadLetters(tally: Tally): void {
    const { deadLetters } = this.totals;
    for (const [reason, count] of tally.deadLetters) deadLetters[reason] = (deadLetters[reason] ?? 0) + count;
  }
}

function mergeFrom({ plan, sources }: FlowContext, { stage }: TaskPlace, watermark: number): WatermarkMerge {
  const advances = sourcesBehind(plan.stages, stage).some((each) => sources[each]!.time.whenIdle === 'Advance');
  // Only a stage with windows sees all of their inputs, so only it can tell that all are idle.
  return new WatermarkMerge(watermark, Date.now(), advances && plan.stages[stage]!.hasState);
}

/** The same on each of a flow's workers, and different for each flow, so that a broker does not get all commits at once. */
function beatOf({ names, commitInterval }: FlowContext): number {
  return crc32(names.stateTopic(0)) % commitInterval;
}
