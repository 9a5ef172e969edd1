import type { StateRecord } from '../../api/status.ts';
import type { StoreSpec } from '../../api/store.ts';
import { storeLocation } from '../../stores/open.ts';
import type { Context, Flow, ResolvedFlow } from '../context.ts';
import { faultOf } from '../faults.ts';
import { shareABroker } from '../kafka-access.ts';
import { FLOWS } from '../kube/objects.ts';
import { waiting, type Outcome } from '../outcome.ts';
import { Recheck } from '../recheck.ts';
import type { Reporter } from '../reporter.ts';
import { withStoreAdmin } from '../store/backend.ts';
import { acceptedOf, targetOf, type Accepted } from './accepted.ts';
import { formerStoresOf, isSameStore } from './moves/former-stores.ts';
import { otherInstallation, successorOf } from './ownership.ts';
import { StateTopics } from './state-topics.ts';
import type { StateVersions } from './state-versions.ts';

function onSameCluster({ spec }: ResolvedFlow, old: Accepted): boolean {
  return shareABroker(spec.kafka, old.spec.kafka);
}

/** Ends state versions: fences the one that is left, and deletes those that `deletionPolicy` gives up. */
export class Retirement {
  private readonly context: Context;
  private readonly versions: StateVersions;
  private readonly fencing: Recheck;
  private readonly deletion: Recheck;

  constructor(context: Context, versions: StateVersions) {
    this.context = context;
    this.versions = versions;
    this.fencing = new Recheck(context.timing.resyncMs);
    this.deletion = new Recheck(context.timing.resyncMs);
  }

  get dueInMs(): number {
    return Math.min(this.fencing.dueInMs, this.deletion.dueInMs);
  }

  /** Makes the spec's state version the active one. The old one's workers must have stopped. */
  async switchVersion(flow: ResolvedFlow, reporter: Reporter<Flow>): Promise<Outcome | undefined> {
    const old = this.versions.active;
    if (old) {
      const accepted = this.reachable(flow, old);
      const fault = await this.fencing.run([flow.metadata.generation, old.version], () =>
        faultOf(() => new StateTopics(this.context, flow, accepted).fence(old.generation)),
      );
      if (fault && onSameCluster(flow, accepted))
        return { ...fault, message: `The tasks of stateVersion ${old.version} could not be fenced. ${fault.message}` };
      // The flow has moved to another cluster, perhaps because the old one is gone.
      if (fault)
        await reporter.notify(
          'Warning',
          'FencingSkipped',
          `The tasks of stateVersion ${old.version} were not fenced on their own cluster. ${fault.message}`,
        );
      this.versions.update(old.version, {
        phase: flow.spec.deletionPolicy === 'Delete' ? 'Deleting' : 'Retained',
        completed: undefined,
        target: undefined,
      });
    }
    this.versions.update(flow.spec.stateVersion, { phase: 'Active' });
    return undefined;
  }

  /** Deletes the state versions that have gone: all of them, once the flow has. Gives what blocks that. */
  async sweep(flow: ResolvedFlow, reporter: Reporter<Flow>): Promise<Outcome | undefined> {
    const doomed = this.versions.records.filter(({ phase }) => phase === 'Deleting' || flow.metadata.deletionTimestamp);
    if (flow.spec.deletionPolicy === 'Retain') {
      for (const { version } of doomed) this.versions.update(version, { phase: 'Retained' });
      return undefined;
    }
    if (doomed.length === 0) return undefined;
    return this.deletion.run([flow.metadata.generation, doomed.map(({ version }) => version)], async () => {
      let blocked: Outcome | undefined;
      for (const record of doomed) {
        const fault = await faultOf(() => this.retire(flow, record, reporter));
        if (fault)
          blocked ??= waiting(
            'CleanupBlocked',
            `The state of stateVersion ${record.version} cannot be deleted. ${fault.message} To leave it in place, set spec.deletionPolicy to Retain.`,
          );
      }
      return blocked;
    });
  }

  private async retire(flow: ResolvedFlow, record: StateRecord, reporter: Reporter<Flow>): Promise<void> {
    const { version, topics } = record;
    const { namespace, deletionTimestamp } = flow.metadata;
    // Asked of the API server, since the cache may not have a flow that was made a moment ago.
    const successor = successorOf(flow, version, await this.context.client.listAll<Flow>(FLOWS, { namespace }));
    const cause = successor
      ? `the flow ${successor.metadata.name} claims it`
      : await this.delete(flow, record, reporter);
    if (successor && !deletionTimestamp) this.versions.update(version, { phase: 'Retained' });
    else this.versions.remove(version);
    if (cause === undefined) return;
    await reporter.notify(
      successor ? 'Normal' : 'Warning',
      'StateRetained',
      `The state of stateVersion ${version} stays, since ${cause}: ${topics.map(({ name }) => name).join(', ')}.`,
    );
  }

  /** Gives why the version is not this installation's to delete, or nothing once it is deleted. */
  private async delete(flow: ResolvedFlow, record: StateRecord, reporter: Reporter<Flow>): Promise<string | undefined> {
    const { version, owned } = record;
    if (!owned) return "nothing shows it to be this installation's";
    const { secrets, servers, workers } = this.context;
    const reader = secrets.cleanupReader(flow.metadata.namespace);
    const accepted = this.reachable(flow, record);
    const kafka = new StateTopics(this.context, flow, accepted, reader);
    // It may have been adopted while this flow had no worker to notice.
    const holdings = await kafka.holdings(record.topics);
    const adopter = otherInstallation(holdings, workers.installation);
    if (adopter !== undefined) return `the installation ${adopter} has written to it`;
    const stores = this.storesWithRows(flow, record, accepted, holdings.tables);
    await kafka.delete(holdings, async () => {
      for (const spec of stores) await withStoreAdmin(servers, reader, spec, (admin) => admin.dropJobs(holdings.jobs));
    });
    const missed = holdings.tables.filter((table) => !stores.some((spec) => storeLocation(spec) === table));
    const message =
      missed.length === 0
        ? `The topics and rows of stateVersion ${version} were deleted.`
        : `The topics of stateVersion ${version} were deleted. Its rows stay in ${missed.join(', ')}, which no WindowStore names.`;
    await reporter.notify(missed.length === 0 ? 'Normal' : 'Warning', 'StateDeleted', message);
    return undefined;
  }

  /** The stores on record that name those tables. For any other table, as an earlier flow may have left, those that exist. */
  private storesWithRows(flow: Flow, record: StateRecord, { store }: Accepted, tables: readonly string[]): StoreSpec[] {
    const live = this.context.stores
      .list(flow.metadata.namespace)
      .map(({ metadata: { name }, spec }) => ({ name, spec }));
    // A retained store that has been deleted since has most likely taken its Secret along.
    const former = formerStoresOf(record).filter(
      ({ name, retained }) => !retained || live.some((each) => each.name === name),
    );
    const recorded = [store, targetOf(record)?.store, ...former].flatMap((each) =>
      each ? (live.find((other) => isSameStore(other, each)) ?? each) : [],
    );
    if (tables.length === 0) return store ? [store.spec] : [];
    return tables.flatMap((table) => {
      const naming = (stores: typeof live): StoreSpec[] =>
        stores.flatMap(({ spec }) => (storeLocation(spec) === table ? spec : []));
      return naming(recorded).length > 0 ? naming(recorded) : naming(live);
    });
  }

  /** The record's spec, with today's addresses and credentials where they lead to the same place. */
  private reachable(flow: ResolvedFlow, record: StateRecord): Accepted {
    const old = acceptedOf(record);
    const { resourcePrefix } = old.spec.kafka;
    const kafka = onSameCluster(flow, old) ? { ...flow.spec.kafka, resourcePrefix } : old.spec.kafka;
    // The store may have been renamed since.
    const live = [old.store?.name, flow.spec.storeRef?.name]
      .map((name) => this.context.stores.get({ namespace: flow.metadata.namespace, name: name ?? '' }))
      .find((found) => found && old.store && storeLocation(found.spec) === storeLocation(old.store.spec));
    const store = live ? { name: live.metadata.name, spec: live.spec } : old.store;
    return { ...old, spec: { ...old.spec, kafka }, store };
  }
}
