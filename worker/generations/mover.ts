import type { Log } from '../../system/log.ts';
import type { SecretReader } from '../../api/secrets.ts';
import { backoff, pause } from '../../system/timing.ts';
import { cleanUp, dueLeftovers } from '../../generations/cleanup.ts';
import type { Ledger } from '../../generations/ledger.ts';
import { advance } from '../../generations/moves.ts';
import type { Definition } from '../../generations/record.ts';
import { openStoreAdmin } from '../../stores/open.ts';
import { logFieldsOf, Stall } from '../problems.ts';

const STEP_INTERVAL_MS = 100;

/** Takes the state to the worker's own definition, and cleans up, as an operator would for a worker that has one. */
export class Mover {
  /** Whether it has yet to get there. Meanwhile the worker runs the definition that the ledger has. */
  onItsWay = true;
  /** The generation that has the wanted definition, or will have it. */
  goal: number | undefined;
  private readonly ledger: Ledger;
  private readonly wanted: Definition;
  private readonly secrets: SecretReader;
  private readonly log: Log;
  private phase: string | undefined;

  constructor(ledger: Ledger, wanted: Definition, secrets: SecretReader, log: Log) {
    this.ledger = ledger;
    this.wanted = wanted;
    this.secrets = secrets;
    this.log = log;
  }

  /** Throws a `Stall` if the state cannot be taken there. */
  async step(): Promise<void> {
    const { current, arrived, progress, refusal, awaitedSnapshot } = await advance(this.ledger, this.wanted);
    if (refusal !== undefined) {
      const fix = 'Undo it, or set a new stateVersion.';
      throw new Stall(
        'IncompatibleEdit',
        `The stored state does not fit the edit of ${refusal.field}. ${refusal.why} ${fix}`,
      );
    }
    if (awaitedSnapshot !== undefined)
      throw new Stall(
        'InputLost',
        `restoreFrom names a snapshot, but the topic ${awaitedSnapshot} holds no whole one. Take it, or import it.`,
      );
    this.goal = arrived ? current.number : this.ledger.record?.cut?.target?.number;
    this.onItsWay = !arrived;
    if (progress?.phase !== this.phase)
      this.log.info(progress ? 'Moving the state' : 'The state has moved', { ...progress });
    this.phase = progress?.phase;
  }

  /** Goes on after a first `step`. It calls `onStep` after each, and ends once nothing is left to do. */
  async run(onStep: () => void, signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted;) {
      try {
        await this.ledger.read();
        const isOver = this.isOverruled() || (!this.onItsWay && this.phase === undefined);
        if (isOver) this.onItsWay = false;
        else await this.step();
        onStep();
        if (isOver) return await this.cleanUp();
        failures = 0;
      } catch (error) {
        if (failures++ === 0 && !signal.aborted)
          this.log.warn('Cannot finish moving the state for now', logFieldsOf(error));
      }
      await pause(failures > 0 ? backoff(failures, 250, 30_000) : STEP_INTERVAL_MS, signal);
    }
  }

  /** Whether a worker with another manifest has since had its way. Two that both insisted would never end. */
  private isOverruled(): boolean {
    const { current, cut } = this.ledger.record ?? {};
    if (current === undefined || this.goal === undefined) return false;
    return (cut?.target ?? current).number !== this.goal;
  }

  private async cleanUp(): Promise<void> {
    const { deletionPolicy } = this.wanted.spec;
    const isDue = dueLeftovers(this.ledger.record, deletionPolicy).length > 0;
    await cleanUp(this.ledger, deletionPolicy, async (store, jobs) => {
      const admin = await openStoreAdmin(store.spec, this.secrets);
      try {
        await admin?.dropJobs(jobs);
      } finally {
        await admin?.close();
      }
    });
    if (isDue) this.log.info('Removed what the move left behind');
  }
}
