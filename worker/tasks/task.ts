import { backoff, pause } from '../../system/timing.ts';
import type { Log } from '../../system/log.ts';
import { STALL_REASONS, type TaskReport, type WorkerProblem } from '../../api/worker-report.ts';
import type { WindowQuery, WindowSummary } from '../../engine/stage.ts';
import { DamagedDisk } from '../../engine/storage/block-store.ts';
import { Code, KafkaFault, onOtherCluster } from '../../kafka/faults.ts';
import { TransactionalProducer } from '../../kafka/transactions.ts';
import { type FlowContext, sourceOf, type TaskPlace } from '../context.ts';
import { finishCopy, rejoinCut } from '../generations/succession.ts';
import { gapLetters } from '../inputs/gaps.ts';
import { resolveInputs } from '../inputs/positions.ts';
import { unreadInputs } from '../inputs/unread.ts';
import { Downstream } from '../outputs/downstream.ts';
import { isFault, logFieldsOf, problemOf, Stall, stallOf } from '../problems.ts';
import type { Replica } from '../state/replica.ts';
import { unlessAborted, Wakeup, whileListening } from '../waiting.ts';
import { RecurringFaults } from './recurring-fault.ts';
import { restore } from './restore.ts';
import { TaskRun } from './task-run.ts';

const NOTHING_YET = {
  watermark: null,
  openWindows: 0,
  counts: { records: 0, tombstones: 0, filtered: 0, duplicates: 0, results: 0, commits: 0, deadLetters: {} },
  fieldsNeverSeen: [],
} as const;

/** A run that lasted this long wipes the slate of failures. */
const HEALTHY_MS = 10_000;

export interface TaskStart {
  /** Resolves once it is safe to begin, with a standby's replica if there is one. */
  readonly ready: Promise<Replica | undefined>;
  /** Resolves once the group has confirmed this worker's assignment afresh. */
  confirm(): Promise<void>;
}

/** Keeps one task running on this worker: it takes the task over, and again after every failure. */
export class Task {
  readonly place: TaskPlace;
  private readonly context: FlowContext;
  private readonly log: Log;
  private readonly stopping = new AbortController();
  private readonly running: Promise<void>;
  private readonly faults = new RecurringFaults();
  /** What the last run had committed when it ended. Undefined if it never ran. */
  private endedAt: readonly string[] | undefined;
  private warm: Replica | undefined;
  /** The one that is being restored, or is running. */
  private replica: Replica | undefined;
  private run: TaskRun | undefined;
  /** How far behind the task is while it cannot start. */
  private unread: TaskReport['inputs'] = [];
  private completed = false;
  private problem: WorkerProblem | undefined;
  private startedAt = Date.now();
  private restoredEntries = 0;

  constructor(context: FlowContext, place: TaskPlace, start: TaskStart) {
    this.context = context;
    this.place = place;
    this.log = context.log.with({ task: `${place.stage}-${place.partition}` });
    this.running = this.keepRunning(start);
  }

  get report(): TaskReport {
    const running = this.run?.report;
    const problem = this.lastingProblem ?? running?.problem;
    const { startedAt } = this;
    const restoredEntries = this.run ? this.restoredEntries : (this.replica?.stage.state.entries ?? 0);
    return {
      ...this.place,
      ...NOTHING_YET,
      inputs: this.unread,
      ...running,
      phase: this.phase(problem),
      problem,
      startedAt,
      restoredEntries,
    };
  }

  get holdsState(): boolean {
    return this.run !== undefined;
  }

  /** Whether a worker that has none of its state would take long enough to notice. */
  get isLarge(): boolean {
    return this.replica?.disk.isLarge === true;
  }

  listWindows(query: WindowQuery): Iterable<WindowSummary> {
    return this.run === undefined ? [] : this.replica!.stage.listWindows(query);
  }

  /** Commits what it has if it is running, and cancels a restore. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
    this.run?.close();
    this.warm?.close();
    this.use(undefined);
  }

  /** A recurring fault lets every takeover succeed, so it shows until the task is past its place. */
  private get lastingProblem(): WorkerProblem | undefined {
    return this.completed || this.run?.recovered ? undefined : this.problem;
  }

  private phase(problem: WorkerProblem | undefined): TaskReport['phase'] {
    if (this.completed) return 'Completed';
    if (problem !== undefined)
      return STALL_REASONS.some((reason) => reason === problem.reason) ? 'Stalled' : 'Retrying';
    return this.run === undefined ? 'Restoring' : 'Running';
  }

  private async keepRunning(start: TaskStart): Promise<void> {
    const { signal } = this.stopping;
    this.warm = await start.ready;
    for (let failures = 0; !signal.aborted;) {
      const startedAt = Date.now();
      try {
        if (this.completed) await this.reopenForCut(signal);
        // Two workers that both believed the task theirs would fence each other for ever.
        if (failures > 0) await unlessAborted(start.confirm(), signal);
        await this.serve(signal);
      } catch (error) {
        if (signal.aborted) return;
        failures = this.problem === undefined && Date.now() - startedAt > HEALTHY_MS ? 1 : failures + 1;
        const stall = stallOf(error) ?? this.faults.note(problemOf(error), this.endedAt);
        this.noteFailure(error, stall);
        await pause(stall ? backoff(failures, 2000, 15_000) : backoff(failures, 250, 5000), signal);
      }
    }
  }

  /** A complete task still has positions to give. */
  private async reopenForCut(signal: AbortSignal): Promise<void> {
    const { generations } = this.context;
    const wakeup = new Wakeup();
    generations.listeners.add(wakeup.wake);
    await whileListening(signal, wakeup.wake, async () => {
      while (generations.cut === undefined && !signal.aborted) await wakeup.sleep(Infinity);
    }).finally(() => generations.listeners.delete(wakeup.wake));
    signal.throwIfAborted();
    this.run?.close();
    this.run = undefined;
    this.completed = false;
    this.use(undefined);
  }

  private noteFailure(error: unknown, stall: Stall | undefined): void {
    const problem = problemOf(stall ?? error);
    if (problem.message !== this.problem?.message) {
      if (stall) this.log.error('The task is stalled', { ...logFieldsOf(error), ...logFieldsOf(stall) });
      else this.log.warn('The task will be taken over afresh', logFieldsOf(error));
    }
    if (isFault(error, 'TopicMissing') || problem.reason === 'SchemaMismatch') this.context.reprovision();
    this.problem = problem;
    void unreadInputs(this.context, this.place, this.startedAt).then((inputs) => (this.unread = inputs));
  }

  private async serve(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    this.endedAt = undefined;
    const producer = await this.fence();
    let run: TaskRun | undefined;
    try {
      run = await this.takeOver(producer, signal);
      if (run === undefined) return;
      await run.begin(signal);
      this.run = run;
      if (this.problem?.reason !== 'RecurringFault') this.problem = undefined;
      this.completed = await run.run(signal);
      this.log.info(this.completed ? 'The task is complete' : 'Committed and stopped the task');
    } catch (error) {
      if (error instanceof DamagedDisk) this.context.stateFolder.remove(`${this.place.stage}-${this.place.partition}`);
      // What looks like lost state may be a newer owner's doing.
      if (error instanceof Stall) await producer.proveOwnership(this.context.names.group);
      throw error;
    } finally {
      // A complete task goes on telling the others so, until it is stopped.
      if (!this.completed) {
        this.problem = this.lastingProblem;
        this.endedAt = this.run?.committedPlaces;
        this.run = undefined;
        run?.close();
        this.use(undefined);
      }
      producer.close();
    }
  }

  private async fence(): Promise<TransactionalProducer> {
    const { cluster, names, transactions } = this.context;
    const { timeoutMs, quota } = transactions;
    const id = names.transactionalId(this.place.stage, this.place.partition);
    try {
      return await TransactionalProducer.fence(cluster, id, { timeoutMs, quota });
    } catch (error) {
      const tooLong = error instanceof KafkaFault && error.details.code === Code.invalidTransactionTimeout;
      if (tooLong && transactions.timeoutRefused(timeoutMs)) return this.fence();
      throw error;
    }
  }

  private use(replica: Replica | undefined): void {
    if (replica !== this.replica) this.replica?.close();
    this.replica = replica;
  }

  /** Gives nothing if all that it had to do was its part in a cut. */
  private async takeOver(producer: TransactionalProducer, signal: AbortSignal): Promise<TaskRun | undefined> {
    const { context, place, log, warm } = this;
    const startedAt = Date.now();
    this.warm = undefined;
    this.use(warm);
    await Promise.all([context.topics.refresh(), context.generations.refresh()]);
    if (context.generations.isSuperseded) await unlessAborted(new Promise(() => undefined), signal);
    const source = sourceOf(context, place.stage);
    if (source?.spec.kafka !== undefined && context.generations.cut === undefined) {
      await unlessAborted(source.topics.refresh(), signal).catch((error: unknown) => {
        throw onOtherCluster(error, source.path);
      });
    }
    const restored = await restore(context, place, { warm, log, signal, trying: (each) => this.use(each) });
    const { stage, outputs, disk } = restored.replica;
    const parts = { producer, stage, disk, outputs, downstream: new Downstream(context, place) };
    const checkpoint = await finishCopy(context, place, parts, restored, signal);
    if (await rejoinCut(context, place, parts, checkpoint, signal)) return undefined;
    const inputs = await resolveInputs(context, place, checkpoint, signal);
    for (const letter of gapLetters(inputs, checkpoint)) outputs.deadLetter(letter);
    this.restoredEntries = stage.state.entries;
    this.startedAt = Date.now();
    const from = checkpoint === restored.checkpoint ? restored.from : 'cut';
    log.info('Took the task over', { entries: this.restoredEntries, from, ms: this.startedAt - startedAt });
    return new TaskRun(context, place, { parts, inputs, checkpoint, log });
  }
}
