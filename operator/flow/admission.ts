import { namespaceOf } from '../../api/metadata.ts';
import type { StateRecord } from '../../api/status.ts';
import type { Ledger } from '../../generations/ledger.ts';
import { advance } from '../../generations/moves.ts';
import { judgeStart } from '../../generations/start.ts';
import type { Context, Flow, ResolvedFlow, Store } from '../context.ts';
import { canonicalJson } from '../digest.ts';
import { faultOf, outcomeOf } from '../faults.ts';
import { conditionOf } from '../kube/conditions.ts';
import { waiting, type Outcome } from '../outcome.ts';
import { Recheck } from '../recheck.ts';
import type { Reporter } from '../reporter.ts';
import { secretRefsOf } from '../secrets.ts';
import { acceptedOf, definitionFor, toAccepted, type Accepted } from './accepted.ts';
import { judgeEdit, judgeFlowId, judgeSpec, type Verdict } from './checks.ts';
import { discoverVersions } from './discovery.ts';
import { foreignOwner, generationIn, lostLedger, misfitWith, startHindrance } from './moves/ledger-checks.ts';
import type { WantedMove } from './moves/mover.ts';
import { StateTopics } from './state-topics.ts';
import type { StateVersions } from './state-versions.ts';
import { addedAggregates, seenSinks } from './warnings.ts';

/** A live spec that has passed every check. */
export interface Admitted {
  /** What workers can run on the state as it lies: the live spec or, until the state has moved, the recorded one. */
  readonly runnable: Accepted;
  readonly move?: WantedMove;
}

function storeHindrance({ metadata, status }: Store, alreadyUsed: boolean): Outcome | undefined {
  const { name, generation, deletionTimestamp } = metadata;
  if (deletionTimestamp) {
    return alreadyUsed
      ? undefined
      : waiting('StoreNotReady', `The WindowStore ${name} is being deleted. Name another in spec.storeRef.`);
  }
  const ready = conditionOf(status?.conditions, 'Ready');
  if (!ready || ready.observedGeneration !== generation || ready.reason === 'Provisioning') {
    return waiting('Provisioning', `The WindowStore ${name} is being checked.`);
  }
  return ready.status === 'True'
    ? undefined
    : waiting('StoreNotReady', `The WindowStore ${name} is not ready. ${ready.message}`);
}

/** Takes a flow's live spec through every check and provisions its topics. Only then is it recorded as accepted. */
export class Admission {
  readonly topicCheck: Recheck;
  private readonly context: Context;
  private readonly versions: StateVersions;
  private judged: { readonly generation?: number; readonly verdict: Verdict } | undefined;
  private topicWarnings: readonly string[] = [];

  constructor(context: Context, versions: StateVersions) {
    this.context = context;
    this.versions = versions;
    this.topicCheck = new Recheck(context.timing.resyncMs);
  }

  get warnings(): string[] {
    return [...(this.judged?.verdict.warnings ?? []), ...this.topicWarnings];
  }

  /** Gives the live spec if it passes every check, or else what stands in its way. It changes nothing. */
  async examine(flow: ResolvedFlow): Promise<Admitted | Outcome> {
    const { flows, stores, secrets } = this.context;
    const { namespace } = flow.metadata;
    const { storeRef, stateVersion } = flow.spec;
    const refusal =
      flow.unresolved ??
      this.judge(flow).refusal ??
      judgeFlowId(flow, this.versions.records.length > 0, flows.list(namespace));
    if (refusal) return refusal;

    const record = this.versions.find(stateVersion);
    if (record?.phase === 'Deleting')
      return waiting('Provisioning', `The earlier state of stateVersion ${stateVersion} is still being deleted.`);
    const store = storeRef && stores.get({ namespace, name: storeRef.name });
    if (storeRef && !store) {
      return waiting(
        'StoreNotFound',
        `The WindowStore ${storeRef.name} does not exist. Create it in the namespace ${namespace}, or correct spec.storeRef.`,
      );
    }
    let wanted = toAccepted(flow, store, '');
    const hindrance = await faultOf(async () => {
      const refs = secretRefsOf([{ ...flow.spec, worker: undefined }, store?.spec]);
      wanted = { ...wanted, secrets: await secrets.digest(namespace, refs) };
    });
    if (record?.phase === 'Active' && record.accepted === canonicalJson(wanted)) return { runnable: wanted };
    const fields = record && !record.disputed ? await this.movedFields(record, wanted, namespace) : [];
    if ('reason' in fields) return fields;
    // New workers would have to restore from the store, so an edit waits for it. Running workers do not.
    const alreadyUsed = record !== undefined && acceptedOf(record).store?.name === storeRef?.name;
    const obstacle = hindrance ?? (store && storeHindrance(store, alreadyUsed));
    if (obstacle) return obstacle;
    return fields.length > 0
      ? { runnable: acceptedOf(record!), move: { target: wanted, fields } }
      : { runnable: wanted };
  }

  /** A refusal is told at once, even while a Secret that names a store's server is missing. */
  private async movedFields(record: StateRecord, wanted: Accepted, namespace: string): Promise<string[] | Outcome> {
    let judged = await judgeEdit(record, wanted, undefined);
    if ('reason' in judged || acceptedOf(record).store?.name === wanted.store?.name) return judged;
    const secrets = this.context.secrets.cleanupReader(namespace);
    return (await faultOf(async () => (judged = await judgeEdit(record, wanted, secrets)))) ?? judged;
  }

  private judge(flow: ResolvedFlow): Verdict {
    const { generation } = flow.metadata;
    if (!this.judged || this.judged.generation !== generation)
      this.judged = { generation, verdict: judgeSpec(flow, this.context.workers) };
    return this.judged.verdict;
  }

  /** Makes or checks the spec's topics, and then records it as accepted. */
  provision(flow: Flow, accepted: Accepted, reporter: Reporter<Flow>): Promise<Outcome | undefined> {
    return this.topicCheck.run(accepted, () =>
      outcomeOf(async () => {
        const kafka = new StateTopics(this.context, flow, accepted);
        const hindrance = await kafka.withLedger((ledger) => this.accept(kafka, ledger, accepted), {
          withSources: true,
        });
        if (!hindrance && !this.versions.active)
          await discoverVersions(this.context, { flow, accepted, reporter }, this.versions);
        return hindrance;
      }),
    );
  }

  /** Nothing is made or recorded for a spec that the stored state, or the snapshot of `restoreFrom`, does not fit. */
  private async accept(kafka: StateTopics, ledger: Ledger, wanted: Accepted): Promise<Outcome | undefined> {
    const { secrets, workers } = this.context;
    const definition = await definitionFor(wanted, secrets.reader(namespaceOf(ledger.flow)));
    const recorded = await ledger.read();
    const hindrance =
      lostLedger(ledger, this.versions.find(wanted.spec.stateVersion)) ??
      (recorded ? misfitWith(ledger, definition) : startHindrance(await judgeStart(ledger, definition), definition));
    if (hindrance) return hindrance;
    await this.record(kafka, ledger, wanted);
    if (recorded || (await foreignOwner(ledger, workers.installation, wanted.spec.adoptFrom))) return undefined;
    // Workers learn from the ledger that there is a snapshot to start from, so it is written before any of them runs.
    return startHindrance(await advance(ledger, definition), definition);
  }

  private async record(kafka: StateTopics, ledger: Ledger, wanted: Accepted): Promise<void> {
    const version = wanted.spec.stateVersion;
    const record = this.versions.find(version);
    const edit = record?.disputed ? await judgeEdit(record, wanted, undefined) : [];
    const kept = 'reason' in edit || edit.length > 0 ? undefined : record;
    const generation = generationIn(ledger);
    const { topics, madeAll, sinks, warnings } = await kafka.provision(ledger.cluster, generation, kept?.topics ?? []);
    this.topicWarnings = warnings;
    this.versions.put({
      ...kept,
      version,
      phase: record?.phase ?? 'Retained',
      owned: madeAll || (kept?.owned ?? false),
      generation: generation || undefined,
      topics,
      ...seenSinks(kept, sinks),
      addedAggregates: kept && addedAggregates(kept, wanted.spec),
      accepted: canonicalJson(wanted),
    });
  }
}
