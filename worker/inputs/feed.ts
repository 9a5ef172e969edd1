import type { Log } from '../../system/log.ts';
import { isReadyReason } from '../../api/reasons.ts';
import { backoff, pause } from '../../system/timing.ts';
import type { InputRecord } from '../../engine/record.ts';
import type { WorkerProblem } from '../../api/worker-report.ts';
import type { Cluster } from '../../kafka/cluster.ts';
import { type Fetched, PartitionReader } from '../../kafka/reader.ts';
import type { RecordCursor } from '../../kafka/record-cursor.ts';
import type { SourceDecoder } from '../formats/source.ts';
import { isFault, logFieldsOf, problemOf, stallOf } from '../problems.ts';
import { RecurringFaults } from '../tasks/recurring-fault.ts';
import { Wakeup } from '../waiting.ts';

const FETCH_BYTES = { most: 1024 * 1024, least: 16 * 1024 };
/** What all of a worker's feeds may hold, with two fetches each. A record batch comes whole all the same. */
const FETCHED_BYTES = 32 * 1024 * 1024;
/** While the task takes nothing, no fetch tells where the partition ends, so the feed asks this often. */
const END_CHECK_MS = 5000;

export interface FeedOptions {
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
  readonly epoch: number | undefined;
  /** How long the next fetch may wait for records. */
  readonly maxWaitMs: () => number;
  /** A fetch is offered only once its schemas are known, so a registry's outage pauses the feed. */
  readonly schemas: SourceDecoder['schemas'];
  /** The source records that a fetched record stands for. */
  sourceRecords(record: InputRecord): readonly InputRecord[];
  readonly wakeup: Wakeup;
  readonly log: Log;
}

/** One partition's records, fetched one step ahead of the task and no further: a slow task slows the reading. */
export class Feed {
  private static readonly running = new Set<Feed>();
  readonly topic: string;
  readonly partition: number;
  /** The next offset to process. */
  position: number;
  /** Everything written before this time has been processed. */
  settled = -Infinity;
  /** Why fetching fails for now. */
  problem: WorkerProblem | undefined;
  private readonly cluster: Cluster;
  private readonly options: FeedOptions;
  private readonly reader: PartitionReader;
  private readonly taken = new Wakeup();
  private faults = new RecurringFaults();
  private readonly closing = new AbortController();
  private current: { readonly fetched: Fetched; readonly cursor: RecordCursor } | undefined;
  private finishedEpoch: number | undefined;
  private lastStableOffset: number | undefined;
  /** The partition's end as it was at some time, so that `settled` moves even if the end is never reached. */
  private goal: { readonly at: number; readonly offset: number } | undefined;
  private lost: Error | undefined;

  constructor(cluster: Cluster, options: FeedOptions) {
    this.cluster = cluster;
    this.options = options;
    this.topic = options.topic;
    this.partition = options.partition;
    this.position = options.offset;
    this.finishedEpoch = options.epoch;
    this.reader = new PartitionReader(cluster, options.topic, options.partition, options.offset, options.epoch);
  }

  /** The leader epoch of the record before `position`. */
  get epoch(): number | undefined {
    return this.current === undefined ? this.finishedEpoch : this.current.fetched.epochBefore(this.position);
  }

  get lag(): number {
    return Math.max(0, (this.lastStableOffset ?? 0) - this.position);
  }

  /** True until the first fetch shows otherwise. */
  get backlog(): boolean {
    return this.lastStableOffset === undefined || this.lag > 0;
  }

  /** The records fetched and not yet processed. Throws if the next offset is gone. */
  get cursor(): RecordCursor | undefined {
    if (this.current === undefined && this.lost !== undefined) throw this.lost;
    return this.current?.cursor;
  }

  /** Whether `cursor` has no record left. */
  get empty(): boolean {
    const fetched = this.current?.fetched;
    return fetched !== undefined && (fetched.empty || fetched.nextOffset === this.position);
  }

  start(): void {
    Feed.running.add(this);
    void this.fetchAll();
  }

  /** Call when the cursor has run out. */
  finish(): void {
    const { fetched } = this.current!;
    const { nextOffset, highWatermark, requestedAt } = fetched;
    fetched.recycle();
    this.position = nextOffset;
    this.finishedEpoch = this.epoch;
    if (nextOffset >= highWatermark) {
      this.settled = requestedAt;
      this.goal = undefined;
    } else if (this.goal === undefined || nextOffset >= this.goal.offset) {
      this.settled = this.goal?.at ?? this.settled;
      this.goal = { at: requestedAt, offset: highWatermark };
    }
    this.current = undefined;
    this.taken.wake();
  }

  close(): void {
    Feed.running.delete(this);
    this.closing.abort();
    this.finishedEpoch = this.epoch;
    this.current = undefined;
    this.taken.wake();
    this.reader.close();
  }

  /** The first is small, since the feeds that will share the memory may not have started yet. */
  private get fetchBytes(): number {
    const share = this.lastStableOffset === undefined ? 0 : FETCHED_BYTES / (2 * Feed.running.size);
    return Math.max(FETCH_BYTES.least, Math.min(FETCH_BYTES.most, share));
  }

  private async fetchAll(): Promise<void> {
    const { maxWaitMs, wakeup } = this.options;
    const { signal } = this.closing;
    let fetched: Fetched | undefined;
    for (let failures = 0; !signal.aborted && this.lost === undefined;) {
      try {
        // The first fetch does not wait, so that an empty partition is soon known to have no backlog.
        const waitMs = this.lastStableOffset === undefined ? 0 : maxWaitMs();
        fetched ??= await this.reader.fetch({ maxWaitMs: waitMs, maxBytes: this.fetchBytes });
        await this.fetchSchemas(fetched);
        this.noteRecovery();
        failures = 0;
        await this.untilTaken();
        if (signal.aborted) return;
        this.lastStableOffset = fetched.lastStableOffset;
        this.current = { fetched, cursor: fetched.records({ transient: true }) };
        fetched = undefined;
      } catch (error) {
        if (signal.aborted) return;
        if (isFault(error, 'OffsetOutOfRange')) this.lost = error as Error;
        else await this.noteFault(error);
        await pause(backoff(++failures, 100, 3000), signal);
      }
      wakeup.wake();
    }
  }

  private async untilTaken(): Promise<void> {
    while (this.current !== undefined) {
      await this.taken.sleep(END_CHECK_MS);
      if (this.current !== undefined) void this.checkEnd();
    }
  }

  private async noteFault(error: unknown): Promise<void> {
    const { topic, partition, log } = this.options;
    const cause = problemOf(error);
    // A fault that a status can name keeps its name. Any other would show only as a retry, however long it lasts.
    const places = [`${topic}/${partition}@${this.reader.position}`];
    const stall = stallOf(error) ?? (isReadyReason(cause.reason) ? undefined : this.faults.note(cause, places));
    const problem = stall === undefined ? cause : problemOf(stall);
    if (problem.reason !== this.problem?.reason)
      log.error('Cannot read a partition', { topic, partition, offset: this.position, ...logFieldsOf(error) });
    this.problem = problem;
    await this.checkEnd();
  }

  private noteRecovery(): void {
    const { topic, partition, log } = this.options;
    if (this.problem === undefined) return;
    log.info('Reading the partition again', { topic, partition });
    this.faults = new RecurringFaults();
    this.problem = undefined;
  }

  /** If the broker will not say, the lag stays as it was last known. */
  private async checkEnd(): Promise<void> {
    const end = await this.cluster.offset(this.topic, this.partition, 'lastStable').catch(() => undefined);
    if (end !== undefined) this.lastStableOffset = Math.max(end, this.lastStableOffset ?? 0);
  }

  private async fetchSchemas(fetched: Fetched): Promise<void> {
    const batch = this.options.schemas?.batch();
    if (batch === undefined) return;
    for (const cursor = fetched.records({ transient: true }); cursor.next();) {
      if (cursor.refusal === undefined) for (const record of this.options.sourceRecords(cursor)) batch.note(record);
    }
    await batch.fetch();
  }
}
