import { checkStore } from '../../api/check.ts';
import { formatProblem } from '../../api/problem.ts';
import type { SyncedReason } from '../../api/reasons.ts';
import type { StoreStatus } from '../../api/status.ts';
import { CleanupTimer } from '../cleanup-timer.ts';
import type { Context, Store } from '../context.ts';
import type { Reconciler, Result } from '../controller.ts';
import { faultOf, unexpected } from '../faults.ts';
import { hasCode } from '../kube/client.ts';
import { stamp, type Finding } from '../kube/conditions.ts';
import { done, findingsOf, stalled, waiting, type Outcome } from '../outcome.ts';
import { Recheck } from '../recheck.ts';
import { Reporter } from '../reporter.ts';
import { secretRefsOf } from '../secrets.ts';
import { backendOf, placeOf, tableNamesOf, withStoreAdmin } from './backend.ts';
import { StoreCleanup } from './cleanup.ts';
import { CreatedTablesRecord } from './created-tables.ts';
import { usersOf } from './users.ts';

/** How often a store is checked while workers cannot sync to it. */
const TROUBLE_RECHECK_MS = 10_000;

const CHECKING = waiting('Provisioning', 'The store is being checked.');

export class StoreReconciler implements Reconciler<Store> {
  private readonly context: Context;
  private readonly recheck: Recheck;
  private readonly created: CreatedTablesRecord;
  private readonly cleanup: StoreCleanup;
  private readonly cleanupTimer: CleanupTimer;
  private schemaVersion: number | undefined;

  constructor(context: Context, { status }: Store) {
    this.context = context;
    this.recheck = new Recheck(context.timing.resyncMs);
    this.created = new CreatedTablesRecord(status);
    this.cleanup = new StoreCleanup(context, this.created);
    this.cleanupTimer = new CleanupTimer(context, context.stores.resource);
    this.schemaVersion = status?.schemaVersion;
  }

  async reconcile(store: Store): Promise<Result> {
    const { flows, stores, secrets, timing } = this.context;
    const { namespace, deletionTimestamp } = store.metadata;
    const reporter = new Reporter(this.context, stores, store);
    const users = usersOf(store, flows.list(namespace));
    const publish = (outcome: Outcome): Promise<void> =>
      reporter.publish(this.status(store, reporter.status, users.length, outcome));
    let outcome: Outcome | undefined;
    try {
      await secrets.remember(namespace, secretRefsOf(store.spec));
      await this.cleanup.inherit(store);
      if (deletionTimestamp) {
        outcome = await this.finalize(store, reporter, users);
      } else {
        const hasTables = backendOf(store.spec) !== 'kafka';
        await reporter.setFinalizer(users.length > 0 || (hasTables && store.spec.deletionPolicy === 'Delete'));
        // A server that does not answer must not keep a new store without conditions.
        outcome = hasTables && !store.status?.conditions ? CHECKING : await this.converge(store);
      }
    } catch (error) {
      if (!hasCode(error, 0, 404, 409)) await publish(unexpected(error));
      throw error;
    }
    if (!outcome) return { kind: 'done', againInMs: Infinity };
    await publish(outcome);
    return {
      kind: outcome.kind,
      againInMs: Math.min(
        outcome === CHECKING ? 0 : this.recheck.dueInMs,
        this.cleanupTimer.dueInMs,
        outcome.kind === 'done' ? Infinity : timing.pollMs * 6,
      ),
    };
  }

  private async converge(store: Store): Promise<Outcome> {
    const { secrets, syncBoard } = this.context;
    const { apiVersion, kind, metadata, spec } = store;
    const checked = checkStore({ apiVersion, kind, metadata: { name: metadata.name }, spec });
    if (Array.isArray(checked)) return stalled('InvalidSpec', checked.map(formatProblem).join(' '));
    if (backendOf(spec) === 'kafka')
      return done('Available', 'Each flow keeps its state in compacted topics on its own cluster.');
    let digest = '';
    const missing = await faultOf(async () => (digest = await secrets.digest(metadata.namespace, secretRefsOf(spec))));
    const fault = missing ?? (await this.recheck.run([spec, digest], () => faultOf(() => this.provision(store))));
    if (syncBoard.troubleOf(metadata)) this.recheck.hurry(TROUBLE_RECHECK_MS);
    return fault ?? done('Available', 'The store answers, and its schema is as it should be.');
  }

  private async provision({ metadata: { namespace }, spec }: Store): Promise<void> {
    const secrets = this.context.secrets.reader(namespace);
    const place = await placeOf(spec, secrets);
    await withStoreAdmin(this.context.servers, secrets, spec, async (admin) => {
      const { schemaVersion, created } =
        spec.provisioning === 'Create' ? await admin.provision() : { ...(await admin.verify()), created: [] };
      this.created.add({ place, objects: [...created], names: tableNamesOf(spec) });
      this.schemaVersion = schemaVersion;
    });
  }

  /** Gives nothing once the store may go. */
  private async finalize(
    store: Store,
    reporter: Reporter<Store>,
    users: readonly string[],
  ): Promise<Outcome | undefined> {
    if (!reporter.holdsFinalizer) return undefined;
    if (users.length > 0) {
      return waiting(
        'InUse',
        `The store cannot go while flows use it: ${users.slice(0, 10).join(', ')}. Delete them, or move them to another store.`,
      );
    }
    if (store.spec.deletionPolicy === 'Delete' && this.created.all.length > 0) {
      const delay = this.cleanupTimer.delay();
      if (delay) return delay;
      const fault = await this.recheck.run(['destroy', store.spec], () =>
        faultOf(() => this.cleanup.run(store, reporter)),
      );
      if (fault && !(await this.cleanupTimer.hasExpired(store))) {
        return waiting(
          'CleanupBlocked',
          `The store's tables cannot be dropped. ${fault.message} To leave them in place, set spec.deletionPolicy to Retain.`,
        );
      }
      if (fault)
        await reporter.notify(
          'Warning',
          'CleanupAbandoned',
          `The store goes, and leaves ${this.created.all.flatMap(({ objects }) => objects).join(', ')}. ${fault.message}`,
        );
    }
    await reporter.setFinalizer(false);
    return undefined;
  }

  private status(store: Store, before: StoreStatus | undefined, flows: number, outcome: Outcome): StoreStatus {
    const { generation } = store.metadata;
    const backend = backendOf(store.spec);
    const findings = findingsOf(outcome);
    return {
      observedGeneration: generation,
      conditions: stamp(
        backend === 'kafka' ? findings : { ...findings, Synced: this.synced(store) },
        before?.conditions,
        generation,
      ),
      backend,
      flows,
      schemaVersion: this.schemaVersion,
      ...this.created.status,
    };
  }

  private synced({ metadata }: Store): Finding<SyncedReason> {
    const trouble = this.context.syncBoard.troubleOf(metadata);
    if (!trouble)
      return { status: 'True', reason: 'InSync', message: 'No worker reports a fault in writing to the store.' };
    const message = `The workers of the flow ${trouble.flow.name} cannot write to the store. Their results go on, and the store will catch up. ${trouble.problem.message}`;
    return { status: 'False', reason: 'SyncFailing', message };
  }
}
