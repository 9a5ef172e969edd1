import type { Context, Flow, ResolvedFlow, Store } from '../context.ts';
import { canonicalJson } from '../digest.ts';
import { faultOf } from '../faults.ts';
import { conditionOf } from '../kube/conditions.ts';
import { waiting, type Outcome } from '../outcome.ts';
import { Recheck } from '../recheck.ts';
import type { Reporter } from '../reporter.ts';
import { secretRefsOf } from '../secrets.ts';
import { toAccepted, type Accepted } from './accepted.ts';
import { changedField, judgeEdit, judgeFlowId, judgeSpec, type Verdict } from './checks.ts';
import { discoverVersions } from './discovery.ts';
import { StateTopics } from './state-topics.ts';
import type { StateVersions } from './state-versions.ts';
import { addedAggregates, seenSinks } from './warnings.ts';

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
  async examine(flow: ResolvedFlow): Promise<Accepted | Outcome> {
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
    if (record?.phase === 'Active' && record.accepted === canonicalJson(wanted)) return wanted;
    const misfit = await judgeEdit(record, wanted, secrets.reader(namespace));
    // New workers would have to restore from the store, so an edit waits for it. Running workers do not.
    return misfit ?? hindrance ?? (store && storeHindrance(store, record !== undefined)) ?? wanted;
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
      faultOf(async () => {
        await this.accept(flow, accepted);
        if (!this.versions.active) await discoverVersions(this.context, { flow, accepted, reporter }, this.versions);
      }),
    );
  }

  private async accept(flow: Flow, wanted: Accepted): Promise<void> {
    const version = wanted.spec.stateVersion;
    const record = this.versions.find(version);
    const accepted = canonicalJson(wanted);
    const kept = record?.disputed && changedField(record, wanted) !== undefined ? undefined : record;
    const { topics, madeAll, sinks, warnings } = await new StateTopics(this.context, flow, wanted).provision(
      kept?.topics ?? [],
    );
    this.topicWarnings = warnings;
    this.versions.put({
      ...kept,
      version,
      phase: record?.phase ?? 'Retained',
      owned: madeAll || (kept?.owned ?? false),
      topics,
      ...seenSinks(kept, sinks),
      addedAggregates: kept && addedAggregates(kept, wanted.spec),
      accepted,
    });
  }
}
