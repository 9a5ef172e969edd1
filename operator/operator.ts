import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import type { Log } from '../system/log.ts';
import type { Timing, WorkerDefaults } from './context.ts';
import { errorText } from './faults.ts';
import { findInstallation } from './installation.ts';
import { KubeClient } from './kube/client.ts';
import { defaultNamespace, loadKubeConfig } from './kube/config.ts';
import { Election } from './kube/lease.ts';
import { pause } from '../system/timing.ts';
import { OperatorMetrics } from './metrics.ts';
import { serveProbes } from './probes.ts';
import { wire, type Wiring } from './wiring.ts';

const DRAIN_MS = 5000;
const RELEASE_MS = 2000;

export interface OperatorOptions {
  /** Empty for all namespaces. */
  readonly namespaces: readonly string[];
  readonly installation?: string;
  readonly workers: Omit<WorkerDefaults, 'installation'>;
  readonly lease: {
    readonly namespace?: string;
    readonly name: string;
    readonly seconds: number;
    readonly podName?: string;
  };
  readonly host: string;
  readonly port: number;
  readonly watchSilenceMs: number;
  /** How many flows an upgrade rolls at a time. */
  readonly upgradeConcurrency: number;
  readonly timing: Timing;
  readonly log: Log;
}

/**
 * Runs until `stop` aborts, and fails if the lease is lost. Calls to outside servers may still be under way then, so the process
 * must exit at once.
 */
export async function runOperator(options: OperatorOptions, stop: AbortSignal): Promise<void> {
  const { namespaces, lease, watchSilenceMs, timing, log } = options;
  const config = loadKubeConfig();
  const metrics = new OperatorMetrics();
  const state = { synced: false, leading: false };
  await serveProbes(options.host, options.port, metrics.registry, () => state.synced && !stop.aborted);

  const client = new KubeClient(config);
  const ownNamespace = lease.namespace ?? defaultNamespace(config);
  const installation = options.installation ?? (await findInstallation(client, ownNamespace));
  const wiring = wire({
    client,
    metrics,
    log,
    namespaces,
    watchSilenceMs,
    timing,
    upgradeConcurrency: options.upgradeConcurrency,
    workers: { ...options.workers, installation },
  });
  metrics.observeConditions('flow', () => (state.leading ? wiring.context.flows.list() : []));
  metrics.observeConditions('store', () => (state.leading ? wiring.context.stores.list() : []));
  metrics.observeConditions('connection', () => (state.leading ? wiring.context.connections.list() : []));
  metrics.observeConditions('snapshot', () => (state.leading ? wiring.context.snapshots.list() : []));
  metrics.observeQueues({
    AggregationFlow: wiring.flows.queue,
    WindowStore: wiring.stores.queue,
    KafkaConnection: wiring.connections.queue,
    FlowSnapshot: wiring.snapshots.queue,
  });
  await Promise.all(wiring.informers.map((informer) => informer.start(stop)));
  state.synced = true;

  const identity = `${lease.podName ?? hostname()}_${randomBytes(4).toString('hex')}`;
  log.info('Waiting for the lease.', { identity, installation, namespaces });
  // A client of its own, so that no backlog of reconciles delays a renewal.
  const election = new Election(new KubeClient(config, (lease.seconds * 1000) / 3), {
    namespace: ownNamespace,
    name: lease.name,
    identity,
    leaseSeconds: lease.seconds,
    onFailure: (error) => log.warn('The lease could not be read or written.', { error: errorText(error) }),
  });
  if (!(await election.acquire(stop))) return;
  state.leading = true;
  metrics.leader.set(1);
  log.info('Leading.', { identity });
  return lead(wiring, election, stop);
}

async function lead(
  { flows, stores, connections, snapshots }: Wiring,
  election: Election,
  stop: AbortSignal,
): Promise<void> {
  const queues = [connections.queue, stores.queue, flows.queue, snapshots.queue];
  for (const queue of queues) queue.start();
  await election.hold(stop);
  const drained = Promise.all(queues.map((queue) => queue.stop()));
  if (!stop.aborted) throw new Error('The lease was lost, so this replica stops.');
  const never = new AbortController().signal;
  // A reconcile that is still running keeps the lease from being handed on: it expires after this process has gone.
  if (await Promise.race([drained, pause(DRAIN_MS, never)]))
    await Promise.race([election.release(), pause(RELEASE_MS, never)]);
}
