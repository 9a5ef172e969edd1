import type { FlowSpec, WrittenFlow } from '../api/flow.ts';
import type { KafkaConnection } from '../api/kafka.ts';
import type { Log } from '../system/log.ts';
import type { WorkerPodDefaults } from '../api/pod.ts';
import type { FlowSnapshot } from '../api/snapshot.ts';
import type { WindowStore } from '../api/store.ts';
import type { UpgradeGate } from './flow/upgrade/gate.ts';
import type { Deployment, Pod } from './flow/workers/pods.ts';
import type { Children } from './kube/children.ts';
import type { KubeClient } from './kube/client.ts';
import type { Informer } from './kube/informer.ts';
import type { Limiter } from './kube/limiter.ts';
import type { KubeObject } from './kube/objects.ts';
import type { Outcome } from './outcome.ts';
import type { Secrets } from './secrets.ts';
import type { SyncBoard } from './store/sync-board.ts';

export type Flow = Omit<WrittenFlow, 'metadata'> & KubeObject;
/** With its connections' settings in its spec. `unresolved` says which connection is missing, if one is. */
export type ResolvedFlow = Omit<Flow, 'spec'> & { readonly spec: FlowSpec; readonly unresolved?: Outcome };
export type Connection = Omit<KafkaConnection, 'metadata'> & KubeObject;
export type Snapshot = Omit<FlowSnapshot, 'metadata'> & KubeObject;
export type Store = Omit<WindowStore, 'metadata'> & KubeObject;

/** What the installation decides about worker pods. */
export interface WorkerDefaults {
  readonly image: string;
  readonly imagePullPolicy?: string;
  readonly imagePullSecrets: readonly string[];
  readonly allowImageOverride: boolean;
  readonly installation: string;
  readonly pod?: WorkerPodDefaults;
}

export interface Timing {
  /** How often topics and tables are checked when nothing has changed. */
  readonly resyncMs: number;
  /** How often workers are asked for their reports. */
  readonly pollMs: number;
  /** How long a deletion waits for a cleanup that keeps failing. */
  readonly cleanupTimeoutMs: number;
  /** How long the autoscaler measures for each decision. Its other times are multiples of this. */
  readonly autoscalingWindowMs: number;
  /** How long a flow has to come back from an upgrade. */
  readonly upgradeTimeoutMs: number;
  /** How often, at most, a flow's reports are published for the view role. 0 for never. */
  readonly reportMs: number;
}

/** All that the reconcilers share. */
export interface Context {
  readonly client: KubeClient;
  readonly flows: Informer<Flow>;
  readonly stores: Informer<Store>;
  readonly connections: Informer<Connection>;
  readonly snapshots: Informer<Snapshot>;
  readonly pods: Informer<Pod>;
  readonly deployments: Children<Deployment>;
  readonly configMaps: Children<KubeObject>;
  readonly budgets: Children<KubeObject>;
  readonly secrets: Secrets;
  readonly syncBoard: SyncBoard;
  readonly upgrades: UpgradeGate;
  /** For calls to brokers and stores. */
  readonly servers: Limiter;
  readonly workers: WorkerDefaults;
  readonly timing: Timing;
  readonly log: Log;
}
