import { pause } from '../../system/timing.ts';
import type { Log } from '../../system/log.ts';
import type { SyncReport, WorkerProblem } from '../../api/worker-report.ts';
import type { Plan } from '../../engine/plan.ts';
import type { LogTotals } from '../../engine/state/changelog-writer.ts';
import {
  addDigest,
  decodeEntryKey,
  decodeLogEntry,
  entryDigest,
  entryIdOf,
  Fate,
} from '../../engine/state/log-record.ts';
import type { Row, TableStore, TaskAddress } from '../../stores/store.ts';
import type { FlowContext, TaskPlace } from '../context.ts';
import { logFieldsOf, problemOf } from '../problems.ts';
import { IdVersions } from '../state/id-versions.ts';
import { type LogPosition, type LogVisitor, readLog } from '../state/read-log.ts';
import { addressOf } from './restore.ts';

/** A sync holds this much of the log at a time, however far behind the table is. */
const CHUNK_RECORDS = 20_000;
const CHUNK_BYTES = 8 * 1024 * 1024;
/** Trial restores take at most about a hundredth of the time. */
const TRIAL_SPACING = 100;
const SYNCS_BETWEEN_TRIALS = 3;

/** A commit, as the sync needs to know it. */
export interface LogMark extends LogTotals {
  readonly checkpointOffset: number;
}

interface LogRecord {
  readonly key: Buffer;
  readonly value: Buffer;
  readonly offset: number;
}

/**
 * Folds a task's state log into its table, off the commit path. It reads the log back from Kafka, so the table can
 * only ever see committed bytes, and a store that is down costs no memory.
 */
export class TableSync {
  private readonly context: FlowContext;
  private readonly table: TableStore;
  private readonly address: TaskAddress;
  private readonly topic: string;
  private readonly log: Log;
  private readonly refill: () => number;
  private latest: LogMark;
  /** The table holds every log record below this. */
  private synced: LogPosition | undefined;
  private trimmed = 0;
  private purged = 0;
  private readonly floors: { readonly at: number; readonly floor: number }[] = [];
  private nextTrialAt: number;
  /** A refill is under way until the floor reaches this. */
  private refillingBelow = 0;
  private lastSyncedAt: number | null = null;
  private problem: WorkerProblem | undefined;
  private syncing: Promise<boolean> = Promise.resolve(true);

  /** `refill` has every live entry written to the log again, and gives the id below which they now are. */
  constructor(
    context: FlowContext,
    place: TaskPlace,
    table: TableStore,
    first: LogMark,
    refill: () => number,
    log: Log,
  ) {
    this.context = context;
    this.table = table;
    this.address = addressOf(context, place);
    this.topic = context.names.stateTopic(place.stage);
    this.latest = first;
    this.refill = refill;
    this.log = log;
    this.nextTrialAt = Date.now() + SYNCS_BETWEEN_TRIALS * context.store.syncInterval;
  }

  get report(): SyncReport {
    const pendingRecords = this.latest.checkpointOffset - (this.synced?.offset ?? this.latest.checkpointOffset);
    return { lastSyncedAt: this.lastSyncedAt, pendingRecords, problem: this.problem };
  }

  committed(mark: LogMark): void {
    this.latest = mark;
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await pause(this.context.store.syncInterval, signal);
      await this.syncNow(signal);
    }
  }

  /** Gives whether the table caught up with the last commit. */
  syncNow(signal: AbortSignal): Promise<boolean> {
    return (this.syncing = this.syncing.then(() => this.attempt(signal)));
  }

  private async attempt(signal: AbortSignal): Promise<boolean> {
    try {
      signal.throwIfAborted();
      const mark = this.latest;
      await this.copy(mark.checkpointOffset, signal);
      // A store that was away may have come back without its rows, so look before the log lets go of more.
      const checking = this.problem !== undefined || Date.now() >= this.nextTrialAt;
      if (checking) await this.trial(mark, signal);
      // Until a refill is through, the log may hold the only copy of what the store lost.
      if (mark.floor >= this.refillingBelow) await this.trim(mark.checkpointOffset);
      await this.purge(mark.floor, checking);
      if (this.problem !== undefined) this.log.info('The store has caught up');
      this.problem = undefined;
      this.lastSyncedAt = Date.now();
      return true;
    } catch (error) {
      if (signal.aborted) return false;
      const problem = problemOf(error);
      if (problem.reason !== this.problem?.reason)
        this.log.warn('The store is behind; results go on', logFieldsOf(error));
      if (problem.reason === 'SchemaMismatch') this.context.reprovision();
      this.problem = problem;
      // Another owner may have trimmed the log meanwhile, or it was truncated. The next sync starts over, with a trial.
      if (problem.reason === 'OffsetOutOfRange') this.synced = undefined;
      return false;
    }
  }

  private async copy(end: number, signal: AbortSignal): Promise<void> {
    const { cluster, plan } = this.context;
    const { topic, address } = this;
    this.synced ??= { offset: await cluster.offset(topic, address.task, 'earliest') };
    const newest = new Map<number, LogRecord>();
    let bytes = 0;
    const visitor: LogVisitor = {
      record: (record) => {
        const key = record.key()!;
        const id = entryIdOf(key);
        if (id < 0) return;
        newest.set(id, {
          key,
          value: record.buffer.subarray(record.valueStart, record.valueEnd),
          offset: record.offset,
        });
        bytes += key.length + record.valueEnd - record.valueStart;
      },
      reached: async (position) => {
        if (position.offset < end && newest.size < CHUNK_RECORDS && bytes < CHUNK_BYTES) return;
        const rows = Array.from(newest.values(), (record) => rowOf(plan, record));
        newest.clear();
        bytes = 0;
        if (rows.length > 0) await this.table.apply(address, rows);
        this.synced = position;
      },
    };
    await readLog(cluster, { topic, partition: address.task, from: this.synced, end }, visitor, signal);
  }

  /** Checks that the table alone would restore the commit that it has just caught up with. */
  private async trial(mark: LogMark, signal: AbortSignal): Promise<void> {
    if (mark.floor < this.refillingBelow) return;
    const startedAt = Date.now();
    if ((await tableChecksum(this.table, this.address, mark, signal)) !== mark.checksum) {
      this.log.warn('The store has lost rows; writing every open window to it again');
      this.refillingBelow = this.refill();
    }
    const now = Date.now();
    this.nextTrialAt =
      now + Math.max(SYNCS_BETWEEN_TRIALS * this.context.store.syncInterval, TRIAL_SPACING * (now - startedAt));
  }

  /** The last checkpoint stays, since a restore starts from it. */
  private async trim(checkpointOffset: number): Promise<void> {
    if (checkpointOffset <= this.trimmed) return;
    await this.context.cluster.deleteRecords(this.topic, this.address.task, checkpointOffset);
    this.trimmed = checkpointOffset;
  }

  /** A sweep purges again below the same floor, for the rows that an old owner wrote late. */
  private async purge(committedFloor: number, sweep: boolean): Promise<void> {
    const now = Date.now();
    const { floors } = this;
    if (committedFloor > (floors.at(-1)?.floor ?? this.purged)) floors.push({ at: now, floor: committedFloor });
    const due = floors.findLastIndex(({ at }) => now - at >= this.context.store.keepClosed);
    const floor = floors[due]?.floor ?? this.purged;
    if (floor === 0 || (due < 0 && !sweep)) return;
    await this.table.purge(this.address, floor);
    this.purged = floor;
    floors.splice(0, due + 1);
  }
}

function rowOf(plan: Plan, { key: keyBytes, value, offset }: LogRecord): Row {
  const { id, step, start, key } = decodeEntryKey(keyBytes);
  const { body, pieces, fate } = decodeLogEntry(value);
  const summary = pieces === 0 && body.length > 0 ? plan.summarize(body) : undefined;
  const result = fate === Fate.moved ? null : (summary?.result ?? null);
  return {
    id,
    version: offset,
    closed: fate !== Fate.open,
    entry: value,
    kind: summary?.kind ?? 'part',
    step,
    key,
    start,
    result,
  };
}

async function tableChecksum(
  table: TableStore,
  address: TaskAddress,
  mark: LogMark,
  signal: AbortSignal,
): Promise<number> {
  const versions = new IdVersions();
  const digests = new IdVersions();
  let checksum = 0;
  if (mark.floor === mark.nextId) return checksum;
  for await (const rows of table.load(address, mark, signal)) {
    for (const { id, version, closed, entry } of rows) {
      if (version <= versions.get(id)) continue;
      const digest = closed ? 0 : entryDigest(id, entry);
      checksum = addDigest(checksum, digest - Math.max(0, digests.get(id)));
      versions.set(id, version);
      digests.set(id, digest);
    }
  }
  return checksum;
}
