import type { Log } from '../../system/log.ts';
import { backoff, pause } from '../../system/timing.ts';
import { CutMarks } from '../../generations/cut-marks.ts';
import type { Ledger } from '../../generations/ledger.ts';
import type { PendingCut, SealedCut } from '../../generations/record.ts';
import { logFieldsOf, START_AFRESH, Stall } from '../problems.ts';

/** How often a flow that has no ledger looks for one. */
const ABSENT_INTERVAL_MS = 5000;

/** A cut that the tasks of this generation must stop for. */
export interface ActiveCut extends PendingCut {
  readonly marks: CutMarks;
  /** Aborts once the generation may go on. It never does after a switch. */
  readonly lifted: AbortSignal;
}

/** What the ledger means for the tasks of one generation. */
export class LedgerWatch {
  readonly ledger: Ledger;
  readonly listeners = new Set<() => void>();
  cut: ActiveCut | undefined;
  private readonly generation: number;
  private readonly log: Log;
  private lifting = new AbortController();

  constructor(ledger: Ledger, generation: number, log: Log) {
    this.ledger = ledger;
    this.generation = generation;
    this.log = log;
  }

  /** Whether the state has moved on to a later generation. */
  get isSuperseded(): boolean {
    return (this.ledger.record?.current.number ?? 0) > this.generation;
  }

  get copyFrom(): SealedCut | undefined {
    return this.isSuperseded ? undefined : this.ledger.record?.copyFrom;
  }

  /** Whether state is on its way out of this generation, or into it. */
  get isBusy(): boolean {
    return this.cut !== undefined || this.copyFrom !== undefined;
  }

  /** Reads the ledger afresh. A task calls it after fencing, so it cannot miss a cut that its last owner stopped for. */
  async refresh(): Promise<void> {
    const record = await this.ledger.read();
    this.note();
    if ((record?.current.number ?? 0) >= this.generation) return;
    throw new Stall(
      'StateLost',
      `The topic ${this.ledger.topic} does not record generation ${this.generation} of the state. ${START_AFRESH}`,
    );
  }

  async run(signal: AbortSignal): Promise<void> {
    this.listeners.add(() => {
      if (this.cut !== undefined && this.cut.target === undefined) void this.finishSnapshot(this.cut, signal);
    });
    for (let failures = 0; !signal.aborted;) {
      // Whoever needs the ledger reads it too, and reports what is wrong.
      failures = await this.ledger
        .follow(() => this.note(), signal)
        .then(
          () => 0,
          () => failures + 1,
        );
      await pause(failures > 0 ? backoff(failures, 250, ABSENT_INTERVAL_MS) : ABSENT_INTERVAL_MS, signal);
    }
  }

  private note(): void {
    const { cut } = this.ledger.record ?? {};
    const pending =
      cut?.phase === 'Cutting' && this.ledger.record!.current.number === this.generation ? cut : undefined;
    if (!this.isSuperseded && pending?.id !== this.cut?.id) {
      this.lifting.abort();
      this.lifting = new AbortController();
      const marks = pending && new CutMarks(this.ledger.cluster, pending.topic);
      this.cut = marks && { ...pending, marks, lifted: this.lifting.signal };
      if (this.cut !== undefined) this.log.info('Stopping for a cut', { topic: this.cut.topic });
      else this.log.info('Going on after the cut');
    } else if (!this.isSuperseded) {
      return;
    }
    for (const listener of this.listeners) listener();
  }

  /** Ends the snapshot that is being cut, as every worker tries to, so that the flow waits for nobody outside it. */
  private async finishSnapshot(cut: ActiveCut, signal: AbortSignal): Promise<void> {
    const { finishSnapshot } = await import('../../generations/snapshots.ts');
    const ending = AbortSignal.any([signal, cut.lifted]);
    for (let failures = 1; !ending.aborted; failures++) {
      try {
        if (!(await finishSnapshot(this.ledger, cut, cut.marks, ending)))
          this.log.warn('Gave up the snapshot, since some task did not write its share', { topic: cut.topic });
        return this.note();
      } catch (error) {
        if (!ending.aborted && failures === 1) this.log.warn('Cannot finish the snapshot for now', logFieldsOf(error));
        await pause(backoff(failures, 250, 5000), ending);
      }
    }
  }
}
