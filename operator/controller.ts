import type { Context } from './context.ts';
import { errorText } from './faults.ts';
import { hasCode, KubeError } from './kube/client.ts';
import type { Informer } from './kube/informer.ts';
import { keyOf, nameOf, type KubeObject, type ObjectName } from './kube/objects.ts';
import { WorkQueue } from './kube/queue.ts';
import type { OperatorMetrics } from './metrics.ts';
import type { Outcome } from './outcome.ts';

export interface Result {
  readonly kind: Outcome['kind'];
  /** When to look again even if nothing changes. */
  readonly againInMs: number;
}

/** Lives as long as its object does, so it may remember things between reconciles. */
export interface Reconciler<T> {
  reconcile(object: T): Promise<Result>;
}

/** Gives each object of a kind a reconciler, and runs it when the object is due. */
export class Controller<T extends KubeObject> {
  readonly queue: WorkQueue;
  private readonly cache: Informer<T>;
  private readonly context: Context;
  private readonly metrics: OperatorMetrics;
  private readonly create: (object: T) => Reconciler<T>;
  private readonly reconcilers = new Map<string, { readonly uid: string; readonly reconciler: Reconciler<T> }>();

  constructor(context: Context, metrics: OperatorMetrics, cache: Informer<T>, create: (object: T) => Reconciler<T>) {
    this.context = context;
    this.metrics = metrics;
    this.cache = cache;
    this.create = create;
    this.queue = new WorkQueue(
      (key) => this.handle(key),
      (key, error) => this.failed(key, error),
    );
    cache.onChange(({ metadata }) => this.wake(metadata));
  }

  wake(name: ObjectName): void {
    this.queue.add(keyOf(name));
  }

  wakeWhere(namespace: string, test: (object: T) => boolean): void {
    for (const object of this.cache.list(namespace)) if (test(object)) this.wake(object.metadata);
  }

  private async handle(key: string): Promise<number | undefined> {
    const object = this.cache.get(nameOf(key));
    if (!object) {
      this.reconcilers.delete(key);
      return undefined;
    }
    const { namespace, uid } = object.metadata;
    const { flows, stores, connections, pods, timing } = this.context;
    if (![flows, stores, connections, pods].every((cache) => cache.covers(namespace))) return timing.pollMs;
    const known = this.reconcilers.get(key);
    const reconciler = known?.uid === uid ? known.reconciler : this.create(object);
    this.reconcilers.set(key, { uid, reconciler });
    const { kind } = this.cache.resource;
    const stopTimer = this.metrics.duration.startTimer({ kind });
    const result = await reconciler.reconcile(object).finally(stopTimer);
    this.metrics.reconciles.inc({ kind, outcome: result.kind });
    return Math.min(result.againInMs, timing.resyncMs);
  }

  private failed(key: string, error: unknown): void {
    // The object changed or went while it was being reconciled, and its watch will say so.
    if (hasCode(error, 404, 409)) return;
    const { kind } = this.cache.resource;
    const stack = error instanceof Error && !(error instanceof KubeError) ? error.stack : undefined;
    this.metrics.reconciles.inc({ kind, outcome: 'error' });
    this.context.log.error('A reconcile failed, and will be tried again.', {
      kind,
      object: key,
      error: errorText(error),
      stack,
    });
  }
}
