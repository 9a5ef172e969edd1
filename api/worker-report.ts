import type { InputGap } from './input-gap.ts';

/** What a worker answers at `GET /status`. It holds no event data and no secret. */
export interface WorkerReport {
  readonly flowId: string;
  readonly stateVersion: number;
  /** It rises with each move of the state. The first release does not say, and has only generation 0. */
  readonly generation?: number;
  /** Why the worker as a whole cannot work, such as an unreachable broker. */
  readonly problem?: WorkerProblem;
  /** Every task of the flow, on any worker, has reached its `stopAt` and committed its last result. */
  readonly completed: boolean;
  /** How many tasks the flow has, on all workers together. */
  readonly flowTasks: number;
  readonly tasks: readonly TaskReport[];
  /** How long the process has run, and how much of that it has been busy. The first release does not say. */
  readonly time?: { readonly upMs: number; readonly busyMs: number };
}

/** The faults that only a person can mend. They stall the flow. */
export const STALL_REASONS = [
  'StateLost',
  'StateTooNew',
  'InputLost',
  'PartitionsChanged',
  'FlowIdInUse',
  'StateTooLarge',
  'IncompatibleEdit',
  'RecurringFault',
] as const;
export type StallReason = (typeof STALL_REASONS)[number];

export interface WorkerProblem {
  /** A `StallReason`, or the reason of a fault that retrying may get past. */
  readonly reason: string;
  /** The cause and the fix, in our own words. */
  readonly message: string;
}

/** Times are epoch milliseconds. Counts start when this worker takes the task over. */
export interface TaskReport {
  readonly stage: number;
  readonly partition: number;
  readonly phase: 'Restoring' | 'Running' | 'Retrying' | 'Stalled' | 'Completed';
  readonly problem?: WorkerProblem;
  readonly startedAt: number;
  readonly restoredEntries: number;
  readonly inputs: readonly InputReport[];
  /** Null until there is one, and once the input has ended. */
  readonly watermark: number | null;
  readonly openWindows: number;
  readonly counts: TaskCounts;
  /** The event fields that the flow reads and that no record of this task has had. */
  readonly fieldsNeverSeen: readonly string[];
  /** Sentences on what the task has seen that is probably not meant. Absent if there are none. */
  readonly warnings?: readonly string[] | undefined;
  /** Each is among the `warnings` too. Absent if there are none. */
  readonly neverMatched?: readonly NeverMatched[] | undefined;
  /** After a shuffle: the sources behind the input that holds the task's watermark. */
  readonly heldBy?: WatermarkHolder | undefined;
  /** After a shuffle: the tables that its lookup waits for, by the names of their sources. */
  readonly awaitedTables?: readonly string[] | undefined;
  /** It is working through what has fallen due, and reads no input until that is done. */
  readonly draining?: boolean | undefined;
  /** Present with a table store. */
  readonly sync?: SyncReport;
}

/** A lookup or a join that has seen both sides, and paired nothing. */
export interface NeverMatched {
  readonly step: string;
  /** The two sides have keys, but never of the same type. */
  readonly typesDiffer: boolean;
  readonly message: string;
}

export interface WatermarkHolder {
  /** The stage that sends the input. */
  readonly stage: number;
  readonly sources: readonly string[];
  /** Those sources are idle, and that stage holds the watermark at the earliest result that it still owes. */
  readonly owes: boolean;
}

export interface InputReport {
  /** The source's name. A shuffle has none. The first release does not say: there, stage 0 reads the one source. */
  readonly source?: string | undefined;
  readonly topic: string;
  readonly partition: number;
  readonly lag: number;
  readonly watermark: number | null;
  /** When the watermark last moved, or else when the task started. */
  readonly watermarkSince: number;
  readonly state: 'Active' | 'Idle' | 'Waiting' | 'Stopped';
  /** The group of a flow that writes the partition, while that flow's watermark holds this one back. */
  readonly heldBy?: string | undefined;
  /** True while a table with no time has not been read to where it ended when the task started. */
  readonly loading?: boolean | undefined;
  readonly gap?: InputGap | undefined;
}

export interface TaskCounts {
  readonly records: number;
  readonly tombstones: number;
  readonly filtered: number;
  readonly duplicates: number;
  readonly results: number;
  readonly commits: number;
  /** By reason. */
  readonly deadLetters: Readonly<Record<string, number>>;
}

export interface SyncReport {
  readonly lastSyncedAt: number | null;
  /** State log records that the table does not hold yet. */
  readonly pendingRecords: number;
  readonly problem?: WorkerProblem;
}

/** What a worker answers at `GET /windows?key=&step=&limit=`. It holds users' data, so it is served on loopback only. */
export interface WindowsReport {
  readonly windows: readonly OpenWindow[];
  readonly truncated: boolean;
  /** Some task of the worker is not running, so its windows are left out. */
  readonly partial: boolean;
}

/** Where a worker in a pod serves them. */
export const WINDOWS_PORT = 8081;

export interface OpenWindow {
  readonly stage: number;
  readonly partition: number;
  readonly step: string;
  /** JSON text, as is `result`. */
  readonly key: string;
  readonly start: number | null;
  readonly end: number | null;
  /** The scalar aggregates so far. */
  readonly result: string | null;
}
