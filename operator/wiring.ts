import { flowIdOf } from '../api/metadata.ts';
import type { Log } from '../system/log.ts';
import { connectionsOf } from '../api/resolve-kafka.ts';
import { ConnectionReconciler } from './connection/reconciler.ts';
import { usesConnection, withConnections } from './connection/users.ts';
import type { Connection, Context, Flow, Snapshot, Store, Timing, WorkerDefaults } from './context.ts';
import { Controller } from './controller.ts';
import { errorText } from './faults.ts';
import { secretRefsOfFlow } from './flow/accepted.ts';
import { FlowReconciler } from './flow/reconciler.ts';
import { UpgradeGate } from './flow/upgrade/gate.ts';
import { FLOW_LABEL, MANAGED_BY_LABEL, trimPod, type Deployment, type Pod } from './flow/workers/pods.ts';
import { Children } from './kube/children.ts';
import type { KubeClient } from './kube/client.ts';
import { Informer, type InformerOptions } from './kube/informer.ts';
import { Limiter } from './kube/limiter.ts';
import {
  BUDGETS,
  CONFIG_MAPS,
  CONNECTIONS,
  DEPLOYMENTS,
  FLOWS,
  PODS,
  SECRETS,
  SNAPSHOTS,
  STORES,
} from './kube/objects.ts';
import type { KubeObject, Resource } from './kube/objects.ts';
import type { OperatorMetrics } from './metrics.ts';
import { secretRefsOf, Secrets } from './secrets.ts';
import { secretRefsOfSnapshot } from './snapshot/plan.ts';
import { SnapshotReconciler } from './snapshot/reconciler.ts';
import { StoreReconciler } from './store/reconciler.ts';
import { SyncBoard } from './store/sync-board.ts';
import { storesUsedBy } from './store/users.ts';

const CALLS_PER_SERVER = 4;

export interface Setup {
  readonly client: KubeClient;
  readonly metrics: OperatorMetrics;
  readonly log: Log;
  readonly namespaces: readonly string[];
  readonly watchSilenceMs: number;
  readonly workers: WorkerDefaults;
  readonly upgradeConcurrency: number;
  readonly timing: Timing;
}

export interface Wiring {
  readonly context: Context;
  readonly informers: readonly { start(signal: AbortSignal): Promise<void> }[];
  readonly flows: Controller<Flow>;
  readonly stores: Controller<Store>;
  readonly connections: Controller<Connection>;
  readonly snapshots: Controller<Snapshot>;
}

function withoutBookkeeping<T extends KubeObject>(object: T): T {
  return { ...object, metadata: { ...object.metadata, managedFields: undefined, annotations: undefined } };
}

/** `kubectl apply` repeats a Secret's values in an annotation, so not even its metadata is kept. */
function versionOnly({ metadata: { namespace, name, uid, resourceVersion } }: KubeObject): KubeObject {
  return { metadata: { namespace, name, uid, resourceVersion } };
}

/** Builds the caches and controllers, and says which change wakes which object. */
export function wire(setup: Setup): Wiring {
  const { client, metrics, log, namespaces, watchSilenceMs, workers, timing } = setup;
  const inform = <T extends KubeObject>(resource: Resource, options: Partial<InformerOptions<T>>): Informer<T> => {
    metrics.watchRestarts.inc({ resource: resource.plural }, 0);
    const onFailure = (error: unknown): void => {
      metrics.watchRestarts.inc({ resource: resource.plural });
      log.warn('A watch ended, and will list again.', { resource: resource.plural, error: errorText(error) });
    };
    return new Informer<T>(client, resource, { namespaces, silenceMs: watchSilenceMs, onFailure, ...options });
  };
  const labelSelector = `${MANAGED_BY_LABEL}=mullion,${FLOW_LABEL}`;
  const secretVersions = inform(SECRETS, { metadataOnly: true, trim: versionOnly });
  const context: Context = {
    client,
    flows: inform<Flow>(FLOWS, { trim: withoutBookkeeping }),
    stores: inform<Store>(STORES, { trim: withoutBookkeeping }),
    connections: inform<Connection>(CONNECTIONS, { trim: withoutBookkeeping }),
    snapshots: inform<Snapshot>(SNAPSHOTS, { trim: withoutBookkeeping }),
    pods: inform<Pod>(PODS, { labelSelector, trim: trimPod }),
    deployments: new Children(client, inform<Deployment>(DEPLOYMENTS, { labelSelector })),
    configMaps: new Children(client, inform(CONFIG_MAPS, { labelSelector })),
    budgets: new Children(client, inform(BUDGETS, { labelSelector })),
    secrets: new Secrets(client, secretVersions),
    syncBoard: new SyncBoard((store) => stores.wake(store)),
    upgrades: new UpgradeGate(() => context.flows.list(), setup.upgradeConcurrency),
    servers: new Limiter(CALLS_PER_SERVER),
    workers,
    timing,
    log,
  };
  const flows = new Controller(context, metrics, context.flows, (flow) => new FlowReconciler(context, flow));
  const stores: Controller<Store> = new Controller(
    context,
    metrics,
    context.stores,
    (store) => new StoreReconciler(context, store),
  );
  const connections = new Controller(context, metrics, context.connections, () => new ConnectionReconciler(context));
  const snapshots = new Controller(
    context,
    metrics,
    context.snapshots,
    (snapshot) => new SnapshotReconciler(context, snapshot),
  );
  const children = [context.pods, context.deployments.cache, context.configMaps.cache, context.budgets.cache];

  for (const cache of children) {
    cache.onChange(({ metadata: { namespace, labels } }: KubeObject) =>
      flows.wake({ namespace, name: labels?.[FLOW_LABEL] ?? '' }),
    );
  }
  const forgetUnusedSecrets = (namespace: string): void =>
    context.secrets.forgetUnused(namespace, () => [
      ...context.flows.list(namespace).flatMap(secretRefsOfFlow),
      ...secretRefsOf(context.stores.list(namespace).map(({ spec }) => spec)),
      ...secretRefsOf(context.connections.list(namespace).map(({ spec }) => spec)),
      ...context.snapshots.list(namespace).flatMap(secretRefsOfSnapshot),
    ]);
  context.snapshots.onChange(({ metadata: { namespace, name } }, { deleted }) => {
    flows.wakeWhere(namespace, (flow) => flow.spec.restoreFrom?.snapshot === name);
    if (deleted) forgetUnusedSecrets(namespace);
  });
  context.connections.onChange(({ metadata: { namespace, name, generation } }, { before, deleted }) => {
    if (deleted || before?.metadata.generation !== generation)
      flows.wakeWhere(namespace, (flow) => usesConnection(flow, name));
    if (deleted) forgetUnusedSecrets(namespace);
  });
  context.stores.onChange(({ metadata: { namespace, name, deletionTimestamp } }, { deleted }) => {
    flows.wakeWhere(namespace, (flow) => flow.spec.storeRef?.name === name);
    // A store that is going passes its tables on to a neighbour, and waits to see them taken.
    stores.wakeWhere(namespace, ({ metadata }) => (deletionTimestamp ?? metadata.deletionTimestamp) !== undefined);
    if (deleted) forgetUnusedSecrets(namespace);
  });
  context.flows.onChange((flow, { before, deleted }) => {
    const { namespace, deletionTimestamp } = flow.metadata;
    for (const name of [flow, before].flatMap((either) => (either ? storesUsedBy(either) : [])))
      stores.wake({ namespace, name });
    for (const { name } of [flow, before].flatMap((either) => (either ? connectionsOf(either.spec) : [])))
      connections.wake({ namespace, name });
    snapshots.wakeWhere(
      namespace,
      ({ metadata, spec }) => spec.flowRef.name === flow.metadata.name || metadata.deletionTimestamp !== undefined,
    );
    if (deleted || deletionTimestamp) flows.wakeWhere(namespace, (other) => flowIdOf(other) === flowIdOf(flow));
    if (!deleted) return;
    context.syncBoard.set(flow.metadata, undefined);
    context.upgrades.forget(flow);
    forgetUnusedSecrets(namespace);
  });
  secretVersions.onChange(({ metadata: { namespace, name } }) => {
    if (context.secrets.holds({ namespace, name })) forgetUnusedSecrets(namespace);
    const usesIt = ({ spec }: Flow | Store | Connection): boolean =>
      secretRefsOf(spec).some((ref) => ref.name === name);
    const users = context.stores.list(namespace).filter(usesIt);
    for (const store of users) stores.wake(store.metadata);
    connections.wakeWhere(namespace, usesIt);
    flows.wakeWhere(
      namespace,
      (flow) =>
        usesIt(withConnections(flow, context.connections)) ||
        users.some((store) => store.metadata.name === flow.spec.storeRef?.name),
    );
  });

  return {
    context,
    informers: [context.flows, context.stores, context.connections, context.snapshots, secretVersions, ...children],
    flows,
    stores,
    connections,
    snapshots,
  };
}
