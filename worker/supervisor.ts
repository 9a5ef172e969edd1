import { join } from 'node:path';
import { generationOf } from '../api/metadata.ts';
import type { WindowStore } from '../api/store.ts';
import { pause } from '../system/timing.ts';
import { Ledger } from '../generations/ledger.ts';
import type { Generation } from '../generations/record.ts';
import { Cluster } from '../kafka/cluster.ts';
import { namesOf } from '../kafka/layout.ts';
import { StateFolder } from '../stores/disk/state-folder.ts';
import type { Mover } from './generations/mover.ts';
import { stallOf, Superseded } from './problems.ts';
import { unlessAborted, Wakeup, whileListening } from './waiting.ts';
import { type Shared, Worker, type WorkerOptions } from './worker.ts';

const STALLED_INTERVAL_MS = 5000;
/** How long a complete flow waits for the cleanup after a move. */
const CLEANUP_PATIENCE_MS = 30_000;

/** Runs the right generation of a flow in this process, and the next one after a move. */
export class Supervisor {
  worker: Worker;
  private readonly options: WorkerOptions;
  private readonly shared: Shared;

  static async open(options: WorkerOptions): Promise<Supervisor> {
    const { flow, secrets, stateDir, stateLimit } = options;
    const ledger = new Ledger(new Cluster(flow.spec.kafka, secrets), flow);
    const stateFolder = new StateFolder(stateDir && join(stateDir, namesOf(flow).group), stateLimit);
    const shared = { ledger, stateFolder };
    const worker = await Worker.open(options, shared, options.managed ? generationOf(flow) : 0);
    return new Supervisor(options, shared, worker);
  }

  private constructor(options: WorkerOptions, shared: Shared, worker: Worker) {
    this.options = options;
    this.shared = shared;
    this.worker = worker;
  }

  /** Works until the signal aborts or, unless managed, until the flow is complete. */
  async run(signal: AbortSignal): Promise<void> {
    const { managed, log } = this.options;
    try {
      await (managed ? this.worker.run(signal) : this.runAlone(signal));
      if (!this.worker.completed) await this.standAside(signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      await this.shared.ledger.cluster.close();
    }
    log.info(this.worker.completed ? 'The flow is complete' : 'Stopped');
  }

  /** With no operator, the worker provisions, and moves the state to fit its manifest. */
  private async runAlone(signal: AbortSignal): Promise<void> {
    const mover = await unlessAborted(this.startMoving(signal), signal);
    const ending = new AbortController();
    let check = (): void => undefined;
    const moving = mover.run(() => check(), AbortSignal.any([signal, ending.signal]));
    try {
      for (let choice = this.choose(mover); choice !== undefined && !signal.aborted; choice = this.choose(mover)) {
        const { generation, isOwn } = choice;
        const outdated = new AbortController();
        if (!isOwn || generation.number !== this.worker.context.names.generation || this.worker.hasRun) {
          const options = isOwn ? this.options : this.optionsOf(generation);
          this.worker = await Worker.open(options, this.shared, generation.number);
        }
        check = () => (this.choose(mover)?.isOwn === isOwn ? undefined : outdated.abort());
        // The old spec may name a topic that is gone, and must still be able to hand over its state.
        if (isOwn) {
          await unlessAborted(this.worker.provision(), signal).catch(async (error: unknown) => {
            const record = await this.shared.ledger.read().catch(() => undefined);
            if ((record?.current.number ?? generation.number) === generation.number) throw error;
          });
        }
        await this.worker.run(AbortSignal.any([signal, outdated.signal]));
        if (this.worker.completed && isOwn) return await Promise.race([moving, pause(CLEANUP_PATIENCE_MS, signal)]);
      }
    } finally {
      ending.abort();
    }
  }

  private async startMoving(signal: AbortSignal): Promise<Mover> {
    const { flow, store, secrets, log } = this.options;
    const { ledger } = this.shared;
    const [{ Mover }, { definitionOf }] = await Promise.all([
      import('./generations/mover.ts'),
      import('../generations/judge.ts'),
    ]);
    await ledger.cluster.brokers.checkAdvertised();
    await this.worker.provision((await ledger.read()) === undefined ? 'all' : 'store');
    const mover = new Mover(ledger, await definitionOf(flow, store, secrets), secrets, log);
    for (; ; await pause(STALLED_INTERVAL_MS, signal)) {
      signal.throwIfAborted();
      try {
        await this.worker.checkOwner();
        await mover.step();
        return mover;
      } catch (error) {
        if (stallOf(error) === undefined) throw error;
        this.worker.noteProblem(error);
      }
    }
  }

  /** Undefined once the state has gone where this worker's manifest cannot follow. */
  private choose({ goal, onItsWay }: Mover): { generation: Generation; isOwn: boolean } | undefined {
    const generation = this.shared.ledger.record?.current ?? { number: 0, spec: this.options.flow.spec };
    const isOwn = generation.number === goal;
    return isOwn || onItsWay ? { generation, isOwn } : undefined;
  }

  /** The recorded definition, on today's connection to Kafka. */
  private optionsOf({ spec, store }: Generation): WorkerOptions {
    const { flow } = this.options;
    const { kafka, adoptFrom } = flow.spec;
    return {
      ...this.options,
      flow: { ...flow, spec: { ...spec, kafka, adoptFrom } },
      store: store && ({ metadata: { name: store.name }, spec: store.spec } as WindowStore),
    };
  }

  /** It stays up, since a restart with the old manifest would move the state back. */
  private async standAside(signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const cause = 'The state has moved to fit another spec than this worker has.';
    this.worker.noteProblem(new Superseded(`${cause} Replace the worker with one that has that spec.`));
    const wakeup = new Wakeup();
    await whileListening(signal, wakeup.wake, () => wakeup.sleep(Infinity));
  }
}
