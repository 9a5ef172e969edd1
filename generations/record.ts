// What a ledger holds. It is stored as JSON, so it is a format: add fields, and never change one's meaning.
import type { FlowSpec } from '../api/flow.ts';
import type { StoreSpec } from '../api/store.ts';

export interface StoreRecord {
  readonly name: string;
  readonly spec: StoreSpec;
  /** A digest of its tables and servers. Absent where the Secrets that may name the servers are not at hand. */
  readonly place?: string | undefined;
}

/** A flow with its store, as someone wants it run. */
export interface Definition {
  readonly spec: FlowSpec;
  readonly store?: StoreRecord | undefined;
}

/** One set of topics, transactional ids and rows, and the last definition that ran on it. */
export interface Generation extends Definition {
  readonly number: number;
}

/** A cut that is being made, for a move or for a snapshot. */
export interface PendingCut {
  readonly id: number;
  readonly topic: string;
  readonly width: number;
  /** Workers stop only at `Cutting`, when its topics are there. */
  readonly phase: 'Preparing' | 'Cutting';
  /** Absent for a snapshot. */
  readonly target?: Generation | undefined;
}

/** The time tells it from a later snapshot of the same name. */
export interface SealedCut {
  readonly topic: string;
  readonly sealedAt: number;
}

/** What a move has left behind. */
export interface Leftover {
  readonly topics: readonly string[];
  /** The `job` of its rows in `store`. */
  readonly jobs: readonly string[];
  readonly store?: StoreRecord | undefined;
  /** Source topics that the flow no longer reads, in which its group still has offsets. */
  readonly unread?: readonly string[];
  /** It stays for as long as `deletionPolicy` is `Retain`. */
  readonly retained: boolean;
}

export interface LedgerRecord {
  readonly current: Generation;
  /** The highest numbers given so far. Neither is used twice. */
  readonly lastGeneration: number;
  readonly lastCut: number;
  readonly cut?: PendingCut | undefined;
  /** The cut that `current` is still being filled from. Leftovers stay until that has ended. */
  readonly copyFrom?: SealedCut | undefined;
  readonly leftovers: readonly Leftover[];
}

/** A task of a generation has taken its share of `copyFrom`. */
export interface CopyReceipt {
  readonly generation: number;
  readonly stage: number;
  readonly task: number;
  readonly tasks: number;
}

/** How many of a flow's tasks have done their part. `total` grows as the stages tell how wide they are. */
export interface TaskCount {
  readonly done: number;
  readonly total: number;
}

export function countTasks(stages: number, reports: readonly Omit<CopyReceipt, 'generation'>[]): TaskCount {
  const widths = Array.from({ length: stages }, () => 1);
  for (const { stage, task, tasks } of reports) widths[stage] = Math.max(widths[stage]!, tasks, task + 1);
  const done = new Set(reports.map(({ stage, task }) => `${stage}-${task}`)).size;
  return { done, total: widths.reduce((sum, width) => sum + width, 0) };
}
