/**
 * Every reason that `Ready`, `Reconciling` and `Stalled` can give. A `progress` reason is an ordinary step, a `retry`
 * reason is a fault that may pass by itself, and a `stall` reason needs a person.
 */
export const READY_REASONS = {
  Running: 'done',
  Suspended: 'done',
  Completed: 'done',
  Available: 'done',

  Provisioning: 'progress',
  WorkersStarting: 'progress',
  Restoring: 'progress',
  MovingState: 'progress',
  Cutting: 'progress',
  FlowBusy: 'progress',
  WorkersStopping: 'progress',
  CleanupPending: 'progress',

  ConnectionNotFound: 'retry',
  StoreNotFound: 'retry',
  StoreNotReady: 'retry',
  SnapshotNotReady: 'retry',
  FlowNotFound: 'retry',
  FlowNotRunning: 'retry',
  SecretMissing: 'retry',
  BrokerUnreachable: 'retry',
  KafkaUnavailable: 'retry',
  KafkaFailed: 'retry',
  QuotaExceeded: 'retry',
  TopicMissing: 'retry',
  StoreUnreachable: 'retry',
  StoreUnavailable: 'retry',
  StoreLocked: 'retry',
  StoreReadOnly: 'retry',
  StoreFailed: 'retry',
  RegistryUnavailable: 'retry',
  RegistryUnauthorized: 'retry',
  SchemaNotFound: 'retry',
  SchemaRejected: 'retry',
  InvalidSchema: 'retry',
  WorkerRetrying: 'retry',
  InUse: 'retry',
  CleanupBlocked: 'retry',
  ReconcileFailed: 'retry',

  InvalidSpec: 'stall',
  IncompatibleEdit: 'stall',
  NameInUse: 'stall',
  FlowIdInUse: 'stall',
  StateLost: 'stall',
  StateTooNew: 'stall',
  InputLost: 'stall',
  RecurringFault: 'stall',
  PartitionsChanged: 'stall',
  StateTooLarge: 'stall',
  WorkersRejected: 'stall',
  WorkersFailing: 'stall',
  AuthenticationFailed: 'stall',
  TlsFailed: 'stall',
  AccessDenied: 'stall',
  TopicMisconfigured: 'stall',
  BrokerUnsupported: 'stall',
  StoreAuthenticationFailed: 'stall',
  StoreTlsFailed: 'stall',
  StoreAccessDenied: 'stall',
  SchemaMismatch: 'stall',
  SnapshotFailed: 'stall',
  SnapshotLost: 'stall',
} as const;
export type ReadyReason = keyof typeof READY_REASONS;

export function isReadyReason(reason: string): reason is ReadyReason {
  return Object.hasOwn(READY_REASONS, reason);
}

export const PRODUCING_REASONS = [
  'ResultsWritten',
  'WindowsOpen',
  'NoInput',
  'AllFiltered',
  'AllDeadLettered',
  'FieldNeverSeen',
  'WatermarkHeld',
  'TableLoading',
  'NeverMatched',
  'NotRunning',
  'WorkersUnreachable',
] as const;
export type ProducingReason = (typeof PRODUCING_REASONS)[number];

/** The reasons of a table store's `Synced` condition. */
export const SYNCED_REASONS = ['InSync', 'SyncFailing'] as const;
export type SyncedReason = (typeof SYNCED_REASONS)[number];

/** The reasons of the Events that repeat no condition. */
export const EVENT_REASONS = [
  'SpecWarning',
  'StateResumed',
  'StateDeleted',
  'StateRetained',
  'CleanupAbandoned',
  'FencingSkipped',
  'MoveStarted',
  'MoveSwitched',
  'MoveCompleted',
  'MoveAbandoned',
  'StateRestored',
  'SnapshotFound',
  'Scaled',
  'UpgradeHalted',
  'InputSkipped',
] as const;
export type EventReason = (typeof EVENT_REASONS)[number];
