import type { StateRecord } from '../../api/status.ts';
import { storeLocation } from '../../stores/open.ts';
import type { Context, Flow } from '../context.ts';
import { faultOf } from '../faults.ts';
import { waiting, type Outcome } from '../outcome.ts';
import { Recheck } from '../recheck.ts';
import type { Reporter } from '../reporter.ts';
import { withStoreAdmin } from '../store/backend.ts';
import { acceptedOf, type Accepted } from './accepted.ts';
import { StateTopics } from './state-topics.ts';
import type { StateVersions } from './state-versions.ts';

function onSameCluster({ spec }: Flow, old: Accepted): boolean {
  return spec.kafka.bootstrapServers.some((server) => old.spec.kafka.bootstrapServers.includes(server));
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
  async switchVersion(flow: Flow, reporter: Reporter<Flow>): Promise<Outcome | undefined> {
    const old = this.versions.active;
    if (old) {
      const accepted = this.reachable(flow, old);
      const fault = await this.fencing.run([flow.metadata.generation, old.version], () =>
        faultOf(() => new StateTopics(this.context, flow, accepted).fence()),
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
      });
    }
    this.versions.update(flow.spec.stateVersion, { phase: 'Active' });
    return undefined;
  }

  /** Deletes the state versions that have gone: all of them, once the flow has. Gives what blocks that. */
  async sweep(flow: Flow, reporter: Reporter<Flow>): Promise<Outcome | undefined> {
    const doomed = this.versions.records.filter(({ phase }) => phase === 'Deleting' || flow.metadata.deletionTimestamp);
    if (flow.spec.deletionPolicy === 'Retain') {
      for (const { version } of doomed) this.versions.update(version, { phase: 'Retained' });
      return undefined;
    }
    if (doomed.length === 0) return undefined;
    return this.deletion.run([flow.metadata.generation, doomed.map(({ version }) => version)], async () => {
      let blocked: Outcome | undefined;
      for (const record of doomed) {
        const fault = await faultOf(() => this.delete(flow, record, reporter));
        if (!fault) this.versions.remove(record.version);
        else
          blocked ??= waiting(
            'CleanupBlocked',
            `The state of stateVersion ${record.version} cannot be deleted. ${fault.message} To leave it in place, set spec.deletionPolicy to Retain.`,
          );
      }
      return blocked;
    });
  }

  private async delete(flow: Flow, record: StateRecord, reporter: Reporter<Flow>): Promise<void> {
    const { version, topics, owned } = record;
    if (!owned) {
      const names = topics.map(({ name }) => name).join(', ');
      return reporter.notify(
        'Warning',
        'StateRetained',
        `The state of stateVersion ${version} stays, since this installation did not make it: ${names}.`,
      );
    }
    const accepted = this.reachable(flow, record);
    const kafka = new StateTopics(this.context, flow, accepted);
    await kafka.deleteGroup();
    // Rows first: a topic's id is the only way to find them.
    if (accepted.store) {
      await withStoreAdmin(this.context, flow.metadata.namespace, accepted.store.spec, (admin) =>
        admin.dropJobs(kafka.jobs(topics)),
      );
    }
    await kafka.deleteTopics(topics);
    await reporter.notify('Normal', 'StateDeleted', `The topics and rows of stateVersion ${version} were deleted.`);
  }

  /** The record's spec, with today's addresses and credentials where they lead to the same place. */
  private reachable(flow: Flow, record: StateRecord): Accepted {
    const old = acceptedOf(record);
    const { resourcePrefix } = old.spec.kafka;
    const kafka = onSameCluster(flow, old) ? { ...flow.spec.kafka, resourcePrefix } : old.spec.kafka;
    const live = old.store && this.context.stores.get({ namespace: flow.metadata.namespace, name: old.store.name });
    const store =
      old.store && live && storeLocation(live.spec) === storeLocation(old.store.spec)
        ? { name: old.store.name, spec: live.spec }
        : old.store;
    return { ...old, spec: { ...old.spec, kafka }, store };
  }
}
