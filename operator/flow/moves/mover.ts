import { isDeepStrictEqual } from 'node:util';
import type { MoveStatus, StateRecord } from '../../../api/status.ts';
import { mustBeMade } from '../../../generations/cuts.ts';
import type { Ledger } from '../../../generations/ledger.ts';
import { advance, type Standing } from '../../../generations/moves.ts';
import type { Definition } from '../../../generations/record.ts';
import type { Context, Flow } from '../../context.ts';
import { canonicalJson } from '../../digest.ts';
import { outcomeOf } from '../../faults.ts';
import { stalled, type Outcome } from '../../outcome.ts';
import { Recheck } from '../../recheck.ts';
import type { Reporter } from '../../reporter.ts';
import { acceptedOf, definitionFor, targetOf, wantedReplicas, type Accepted } from '../accepted.ts';
import { StateTopics } from '../state-topics.ts';
import type { StateVersions } from '../state-versions.ts';
import { notesAfterMove } from '../warnings.ts';
import { withFormerStores } from './former-stores.ts';
import { foreignOwner, generationIn, lostLedger, misfitWith, startHindrance } from './ledger-checks.ts';
import { Leftovers } from './leftovers.ts';

/** Results pause until the operator sees that the cut is whole, so it looks often. */
const QUICK_POLL_MS = 200;
/** A move that has stood still for this long is looked at only as often as the workers are. */
const QUICK_FOR_MS = 60_000;

/** An admitted edit that the state must be moved for. */
export interface WantedMove {
  readonly target: Accepted;
  readonly fields: readonly string[];
}

/** What one look at the ledger works on. */
interface Turn {
  readonly flow: Flow;
  readonly reporter: Reporter<Flow>;
  readonly record: StateRecord;
  readonly ledger: Ledger;
  readonly wanted: WantedMove | undefined;
}

/**
 * Drives the active state version's ledger. It is only ever driven towards a spec that the status holds, as `accepted`
 * or as `target`, so an operator that starts at any point knows what the workers of either generation must run.
 */
export class Mover {
  /** Undefined while no move or restore is under way. */
  status: MoveStatus | undefined;
  private readonly context: Context;
  private readonly versions: StateVersions;
  private readonly pace: Recheck;
  private progressedAt = performance.now();

  constructor(context: Context, versions: StateVersions, status: MoveStatus | undefined) {
    this.context = context;
    this.versions = versions;
    this.pace = new Recheck(context.timing.resyncMs);
    this.status = status;
  }

  get dueInMs(): number {
    return this.pace.dueInMs;
  }

  /** With nothing `wanted`, a move that has yet to switch is given up. Gives what stands in the way. */
  async drive(flow: Flow, reporter: Reporter<Flow>, wanted: WantedMove | undefined): Promise<Outcome | undefined> {
    const record = this.versions.active!;
    const before = this.status;
    const inputs = [record.accepted, record.target, record.generation, wanted?.target, flow.spec.deletionPolicy];
    const fault = await this.pace.run(inputs, () =>
      outcomeOf(() =>
        new StateTopics(this.context, flow, ledgerAccess(record)).withLedger((ledger) =>
          this.step({ flow, reporter, record, ledger, wanted }),
        ),
      ),
    );
    if (!isDeepStrictEqual(before, this.status)) this.progressedAt = performance.now();
    if (this.status && !fault && (wantedReplicas(flow) > 0 || this.status.phase === 'Cleaning')) {
      const isFresh = performance.now() - this.progressedAt < QUICK_FOR_MS;
      this.pace.hurry(isFresh ? QUICK_POLL_MS : this.context.timing.pollMs);
    }
    return fault;
  }

  private async step(turn: Turn): Promise<Outcome | undefined> {
    const { record, ledger, wanted } = turn;
    await ledger.read();
    if (generationIn(ledger) > (record.generation ?? 0)) return this.catchUp(turn);
    const accepted = await this.define(turn, acceptedOf(record));
    const misfit = lostLedger(ledger, record) ?? misfitWith(ledger, accepted);
    if (misfit) return misfit;
    const owner = this.status ? undefined : await this.findOwner(turn, accepted);
    // Unless an edit is held up by it, the workers are the ones to say so.
    if (owner !== undefined) return wanted && notOurs(owner);

    const keepsTarget = wanted !== undefined && record.target !== undefined && ledger.record !== undefined;
    if (keepsTarget && record.target === canonicalJson(wanted.target)) return this.push(turn, wanted.target);
    const standing = keepsTarget ? undefined : await advance(ledger, accepted);
    const hindrance = standing && startHindrance(standing, accepted);
    if (hindrance) return hindrance;
    if (wanted) return this.admit(turn, wanted);
    if (record.target !== undefined) await this.abandon(turn);
    return this.follow(turn, standing!);
  }

  private async findOwner({ ledger, wanted }: Turn, accepted: Definition): Promise<string | undefined> {
    const { current, cut, copyFrom, leftovers = [] } = ledger.record ?? {};
    const isSettled =
      !wanted &&
      !cut &&
      !copyFrom &&
      leftovers.length === 0 &&
      canonicalJson(current?.spec) === canonicalJson(accepted.spec);
    return isSettled ? undefined : foreignOwner(ledger, this.context.workers.installation, accepted.spec.adoptFrom);
  }

  /** Records the target. The ledger hears of it in the next reconcile. */
  private async admit({ flow, reporter, record, ledger }: Turn, { target, fields }: WantedMove): Promise<undefined> {
    if (!ledger.record) throw mustBeMade(ledger.topic, 1);
    await new StateTopics(this.context, flow, target).checkStateIsThere(record.topics);
    this.versions.update(record.version, { target: canonicalJson(target) });
    const earlier = this.status?.phase === 'Cleaning' ? undefined : this.status;
    this.status = { phase: 'Preparing', ...earlier, fields: [...fields] };
    if (record.target === undefined)
      await reporter.notify('Normal', 'MoveStarted', `The state moves, for the edit of ${fields.join(', ')}.`);
    return undefined;
  }

  private async push(turn: Turn, target: Accepted): Promise<Outcome | undefined> {
    const { flow, record, ledger } = turn;
    // The write of the status may have failed.
    if (!flow.status?.states?.some(({ target }) => target === record.target)) return undefined;
    const standing = await advance(ledger, await this.define(turn, target));
    if (standing.arrived || standing.current.number !== (record.generation ?? 0)) return this.switchTo(turn, target);
    return startHindrance(standing, target) ?? this.follow(turn, standing);
  }

  private async abandon({ record, reporter }: Turn): Promise<void> {
    this.versions.update(record.version, { target: undefined });
    await reporter.notify(
      'Normal',
      'MoveAbandoned',
      'The move was given up, and the flow keeps its state where it was.',
    );
  }

  /** The ledger has switched and the status has not, as when an operator has died in between. */
  private async catchUp(turn: Turn): Promise<Outcome | undefined> {
    const { record, ledger, wanted } = turn;
    let misfit: Outcome | undefined;
    for (const candidate of [targetOf(record), wanted?.target, acceptedOf(record)]) {
      if (!candidate) continue;
      misfit = misfitWith(ledger, await this.define(turn, candidate));
      if (!misfit) return this.switchTo(turn, candidate);
    }
    this.versions.update(record.version, { target: undefined });
    this.status = undefined;
    return misfit;
  }

  private async switchTo({ record, reporter, ledger }: Turn, target: Accepted): Promise<undefined> {
    const generation = generationIn(ledger);
    const stores = [acceptedOf(record).store, target.store].filter((store) => store !== undefined);
    this.versions.update(record.version, {
      ...notesAfterMove(record, target.spec),
      accepted: canonicalJson(target),
      target: undefined,
      generation: generation || undefined,
      completed: undefined,
      formerStores: withFormerStores(record, stores),
    });
    // The ledger found that the state can stay where it is.
    if (generation === (record.generation ?? 0)) return undefined;
    this.status = { phase: 'Copying', generation, fields: this.status?.fields };
    const message = `The state is written out, and new workers read it into generation ${generation}. Undoing the edit now is another move.`;
    await reporter.notify('Normal', 'MoveSwitched', message);
    return undefined;
  }

  /** Notes the progress, and clears what is left over once no copy or cut needs the operator's attention. */
  private async follow(turn: Turn, { progress }: Standing): Promise<Outcome | undefined> {
    const { flow, record, ledger, wanted } = turn;
    const before = this.status;
    const leftovers = new Leftovers(this.context, flow, record, ledger);
    const generation = ledger.record?.cut?.target?.number ?? generationIn(ledger);
    const fields = before?.fields;
    const clears = !progress && !wanted && (ledger.record?.lastGeneration ?? 0) > 0;
    // The status says Cleaning first, so that a slow store does not keep the flow from being Ready.
    const fault = clears && (!leftovers.areDue || before?.phase === 'Cleaning') ? await leftovers.clear() : undefined;
    this.versions.update(record.version, leftovers.recordUpdates);
    if (progress)
      this.status = { phase: progress.phase, generation, fields, tasksDone: progress.done, tasks: progress.total };
    else if (wanted) this.status = { phase: 'Preparing', fields };
    else this.status = leftovers.areDue ? { phase: 'Cleaning', generation, fields } : undefined;
    if (before?.phase === 'Copying' && progress?.phase !== 'Copying') await this.announceArrival(turn);
    return fault;
  }

  private announceArrival({ flow, record, reporter, ledger }: Turn): Promise<void> {
    if (record.generation === undefined) {
      const snapshot = acceptedOf(record).spec.restoreFrom?.snapshot;
      return reporter.notify('Normal', 'StateRestored', `Every task has its state from the snapshot ${snapshot}.`);
    }
    const keeps = flow.spec.deletionPolicy === 'Retain' && ledger.record?.leftovers.some(({ retained }) => retained);
    const kept = keeps ? ' The old store keeps its copy until spec.deletionPolicy is Delete.' : '';
    return reporter.notify('Normal', 'MoveCompleted', `Every task runs on generation ${record.generation}.${kept}`);
  }

  private define({ flow }: Turn, accepted: Accepted): Promise<Definition> {
    return definitionFor(accepted, this.context.secrets.cleanupReader(flow.metadata.namespace));
  }
}

/** The login that the running workers have proved, and the edit's say on how topics are made. */
function ledgerAccess(record: StateRecord): Accepted {
  const accepted = acceptedOf(record);
  const { topics } = (targetOf(record) ?? accepted).spec.kafka;
  return { ...accepted, spec: { ...accepted.spec, kafka: { ...accepted.spec.kafka, topics } } };
}

function notOurs(owner: string): Outcome {
  return stalled(
    'FlowIdInUse',
    `The state belongs to the installation ${owner}, so this one does not move it. Undo the edit, and first take the state over with spec.adoptFrom.`,
  );
}
