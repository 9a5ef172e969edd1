import type { InputReport, WorkerProblem } from '../../api/worker-report.ts';
import type { Stage } from '../../engine/stage.ts';
import type { Progress, TableReach } from '../../engine/time/watermarks.ts';
import { saidOfOtherCluster } from '../../kafka/faults.ts';
import type { FlowContext, TaskPlace } from '../context.ts';
import type { Outputs } from '../outputs/outputs.ts';
import { type OpenSource, widthOf } from '../sources.ts';
import type { InputCheckpoint } from '../state/records.ts';
import { isOnlyLookedUp } from '../../engine/plan/waits.ts';
import { tablesOf } from '../topology.ts';
import type { Wakeup } from '../waiting.ts';
import { DriftLimit, pacersOf } from './drift-limit.ts';
import { Feed } from './feed.ts';
import { finiteOrNull, type InputNote, type Inputs } from './inputs.ts';
import { SourcePartition } from './source-partition.ts';
import { lowestReach, NO_TABLES } from './table-hold.ts';
import { refuseTruncated } from './verify-position.ts';
import { writerHoldOf } from './writer-hold.ts';
import { WriterWatch } from './writer-watch.ts';

/** How stale a quiet partition's "read to its end" may be. Timeouts and idleness lag by about twice this. */
const MAX_WAIT_MS = 500;
/** A record ends any wait at once, so this delays only the first watermark after a long silence. */
const ASLEEP_WAIT_MS = 1500;
const ASLEEP_AFTER_MS = 20_000;
/**
 * All source partitions together give about this much in one round of turns. Heartbeats wait for a round, and the windows
 * that it spans are open at once.
 */
const RECORDS_PER_ROUND = 32_768;
const FEWEST_RECORDS_PER_TURN = 1024;
/** A partition is behind once it has had a backlog for this long, or has one of so many records. */
const BEHIND_MS = 3000;
const BEHIND_RECORDS = 50_000;

/** A task's partitions of one source's topics. */
export class SourceInputs implements Inputs {
  reads = 0;
  readonly tables = NO_TABLES;
  readonly mayLinger = false;
  private readonly context: FlowContext;
  private readonly source: OpenSource;
  private readonly origin: InputCheckpoint;
  private readonly wakeup: Wakeup;
  private readonly partitions: readonly SourcePartition[];
  private readonly limits: readonly DriftLimit[];
  private readonly isTimedTable: boolean;
  private readonly startedAt = Date.now();
  private turn = 0;

  constructor(context: FlowContext, { stage }: TaskPlace, origin: InputCheckpoint, wakeup: Wakeup) {
    this.context = context;
    this.origin = origin;
    this.wakeup = wakeup;
    const { stages } = context.plan;
    const { log } = context;
    const source = (this.source = context.sources[stage]!);
    const { cluster } = source;
    const stopTime = origin.stopAt === '' || origin.stopAt === 'Latest' ? Infinity : Date.parse(origin.stopAt);
    this.isTimedTable = tablesOf(stages, 'timedTable').includes(stage);
    const rules = {
      name: source.spec.name,
      time: source.time,
      stopTime,
      idlesAtEnd: this.isTimedTable && isOnlyLookedUp(stages, stage),
      mustLoad: tablesOf(stages, 'untimedTable').includes(stage),
    };
    const writers = new Map(source.spec.topics.map((topic) => [topic, new WriterWatch(cluster, topic, log)]));
    this.partitions = origin.inputs.map((position) => {
      const { topic, partition, offset, epoch } = position;
      const feed = new Feed(cluster, {
        topic,
        partition,
        offset,
        epoch,
        maxWaitMs: () => (this.isAsleep() ? ASLEEP_WAIT_MS : MAX_WAIT_MS),
        schemas: source.decoder.schemas,
        sourceRecords: (record) => [record],
        wakeup,
        log,
      });
      return new SourcePartition(feed, position, rules, writerHoldOf(source, writers.get(topic)!, position));
    });
    const pacers = pacersOf(context, stage);
    this.limits = this.partitions.map(() => new DriftLimit(context, stage, pacers));
  }

  get loading(): boolean {
    return this.partitions.some((input) => input.loading);
  }

  get reach(): TableReach | undefined {
    return this.isTimedTable ? lowestReach(this.partitions.map((input) => input.reach)) : undefined;
  }

  get backlog(): boolean {
    return this.partitions.some((input) => input.backlog);
  }

  get behind(): boolean {
    const since = Date.now() - BEHIND_MS;
    const isOld = ({ settled }: Feed): boolean => Math.max(this.startedAt, settled) < since;
    return this.partitions.some(({ backlog, feed }) => backlog && (isOld(feed) || feed.lag > BEHIND_RECORDS));
  }

  get problem(): WorkerProblem | undefined {
    const { spec, path } = this.source;
    const problem = this.partitions.find((input) => !input.stopped && input.feed.problem)?.feed.problem;
    return problem && spec.kafka ? { ...problem, message: saidOfOtherCluster(problem.message, path) } : problem;
  }

  start(): void {
    this.origin.inputs.forEach(refuseTruncated);
    for (const input of this.partitions) if (!input.stopped) input.feed.start();
  }

  /** A turn for each partition, one after the other, while the tables that they fold into are in the cache. */
  pump(stage: Stage, outputs: Outputs, now: number): boolean {
    const width = this.context.sources.reduce((sum, source) => sum + Math.max(1, widthOf(source)), 0);
    const share = Math.max(FEWEST_RECORDS_PER_TURN, Math.floor(RECORDS_PER_ROUND / width));
    let worked = false;
    for (let tried = 0; tried < this.partitions.length && !(worked && outputs.full); tried++) {
      const index = this.turn++ % this.partitions.length;
      const input = this.partitions[index]!;
      const { feed } = input;
      const { cursor, position } = feed;
      if (cursor === undefined) continue;
      const awaited = feed.empty ? undefined : this.limits[index]!.awaited(input.watermark);
      input.waiting = awaited !== undefined;
      if (input.waiting) {
        this.context.peers.notify(this.wakeup, awaited === 'backlog');
        continue;
      }
      input.read(cursor, share, stage, outputs, now);
      if (feed.position !== position) this.reads++;
      worked = true;
    }
    return worked;
  }

  keepTime(stage: Stage, outputs: Outputs, now: number): boolean {
    const quiet = this.partitions.filter(({ feed }) => feed.empty);
    for (const input of quiet) input.read(input.feed.cursor!, 1, stage, outputs, now);
    return quiet.length > 0;
  }

  progress(now: number): Progress[] {
    return this.partitions.map((input) => input.progress(now));
  }

  hasReached(): boolean {
    return true;
  }

  waits(): object {
    return {};
  }

  checkpoint(): InputCheckpoint {
    return { ...this.origin, inputs: this.partitions.map((input) => input.position) };
  }

  notes(): InputNote[] {
    return this.partitions.map(({ watermark, backlog, holds, loading }) => ({
      watermark: finiteOrNull(watermark),
      backlog,
      holds,
      loading: loading || undefined,
    }));
  }

  report(): InputReport[] {
    return this.partitions.map((input) => input.report());
  }

  close(): void {
    for (const input of this.partitions) input.feed.close();
  }

  /** Whether the whole flow has long been silent, and nothing in it goes by how far its inputs have been read. */
  private isAsleep(): boolean {
    const { plan, peers, sources } = this.context;
    if (sources.some(({ time }) => time.whenIdle === 'Advance') || plan.stages.some((stage) => stage.hasClockTimeouts))
      return false;
    return Date.now() - peers.movedAt > ASLEEP_AFTER_MS && this.partitions.every((input) => input.idle);
  }
}
