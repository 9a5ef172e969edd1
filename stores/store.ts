/** Whose rows these are. */
export interface TaskAddress {
  /** One stage of one life of one flow. It holds the id of the stage's state topic. */
  readonly job: string;
  readonly task: number;
}

export interface StoredRow {
  readonly id: number;
  /** The offset of the state log record that the row repeats. Of an id's rows, the highest version counts. */
  readonly version: number;
  readonly closed: boolean;
  /** At most 600 KiB. */
  readonly entry: Buffer;
}

/** A row, with the columns that are there for people. Restore never reads those. */
export interface Row extends StoredRow {
  /**
   * `window`, `part` or `duplicate`, or else the name of a state table. Only a `window` shows in `open_windows` and in
   * Cassandra's window table.
   */
  readonly kind: string;
  readonly step: string;
  /** Canonical JSON text of up to 16 KiB. NUL and lone surrogates are escaped in it, here and in `result`. */
  readonly key: string;
  readonly start: number | null;
  readonly result: string | null;
}

/** The ids from `floor` up to but not including `nextId`. */
export interface IdRange {
  readonly floor: number;
  readonly nextId: number;
}

/**
 * A worker's view of a table store. It connects on first use and again after a failure.
 * Every call has a deadline, and fails with a `StoreError`.
 */
export interface TableStore {
  /** Resolves once every row is durable. Ids are distinct within a call. Calls may land late, twice or out of order. */
  apply(address: TaskAddress, rows: readonly Row[]): Promise<void>;
  /** Pages that hold the highest version of each id in the range, closed or not. Lower versions may come too, in any order. */
  load(address: TaskAddress, range: IdRange, signal: AbortSignal): AsyncIterable<readonly StoredRow[]>;
  /** Removes rows with an id below `floor`. It may leave some for a later call, and never touches another. */
  purge(address: TaskAddress, floor: number): Promise<void>;
  close(): Promise<void>;
}

/** The operator's view of a table store. Every call has a deadline, can be repeated, and fails with a `StoreError`. */
export interface StoreAdmin {
  /** Creates what is missing, and checks the rest. Gives the objects that this call made. */
  provision(): Promise<{ readonly created: readonly string[]; readonly schemaVersion: number }>;
  /** Changes nothing. Fails with `SchemaMismatch`, naming what is missing. */
  verify(): Promise<{ readonly schemaVersion: number }>;
  /** Removes every row of these jobs. */
  dropJobs(jobs: readonly string[]): Promise<void>;
  /** Drops those objects, as `provision` named them. Fails with `InUse` while any job has an open row in them. */
  destroy(created: readonly string[]): Promise<void>;
  close(): Promise<void>;
}

export type StoreFault =
  | 'StoreUnreachable'
  | 'StoreUnavailable'
  | 'StoreLocked'
  | 'StoreReadOnly'
  | 'StoreAuthenticationFailed'
  | 'StoreTlsFailed'
  | 'StoreAccessDenied'
  | 'SchemaMismatch'
  | 'InUse'
  | 'StoreFailed';

/** Faults that pass with no change to the store's spec or Secrets. Results go on meanwhile. */
export const STORE_OUTAGES: readonly StoreFault[] = [
  'StoreUnreachable',
  'StoreUnavailable',
  'StoreLocked',
  'StoreReadOnly',
];

/** Its message names the cause and the fix in our own words, so it is safe in a status. */
export class StoreError extends Error {
  readonly reason: StoreFault;

  constructor(reason: StoreFault, message: string, options?: ErrorOptions) {
    super(message, options);
    this.reason = reason;
  }
}
