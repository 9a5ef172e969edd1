import type { InputReport, WorkerProblem } from '../../api/worker-report.ts';
import type { Stage } from '../../engine/stage.ts';
import type { Progress } from '../../engine/time/watermarks.ts';
import type { FlowContext } from '../context.ts';
import type { Note } from '../group/peers.ts';
import type { Outputs } from '../outputs/outputs.ts';
import type { InputCheckpoint } from '../state/records.ts';
import type { Bell } from '../waiting.ts';
import { Feed } from './feed.ts';
import { finiteOrNull, type Inputs } from './inputs.ts';
import { SourcePartition } from './source-partition.ts';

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

/** A task's partitions of the source topics. */
export class SourceInputs implements Inputs {
  reads = 0;
  private readonly context: FlowContext;
  private readonly origin: InputCheckpoint;
  private readonly bell: Bell;
  private readonly partitions: readonly SourcePartition[];
  private turn = 0;

  constructor(context: FlowContext, origin: InputCheckpoint, bell: Bell) {
    this.context = context;
    this.origin = origin;
    this.bell = bell;
    const { cluster, source, plan } = context;
    const stopTime = origin.stopAt === '' || origin.stopAt === 'Latest' ? Infinity : Date.parse(origin.stopAt);
    this.partitions = origin.inputs.map((position) => {
      const { topic, partition, offset } = position;
      const feed = new Feed(cluster, {
        topic,
        partition,
        offset,
        maxWaitMs: () => (this.isAsleep() ? ASLEEP_WAIT_MS : MAX_WAIT_MS),
        schemas: source.schemas,
        sourceRecords: (record) => [record],
        bell,
      });
      return new SourcePartition(feed, position, plan.time, stopTime, Date.now());
    });
  }

  get backlog(): boolean {
    return this.partitions.some((input) => input.backlog);
  }

  get problem(): WorkerProblem | undefined {
    return this.partitions.find((input) => !input.stopped && input.feed.problem)?.feed.problem;
  }

  start(): void {
    for (const input of this.partitions) if (!input.stopped) input.feed.start();
  }

  /** A turn for each partition, one after the other, while the tables that they fold into are in the cache. */
  pump(stage: Stage, outputs: Outputs, now: number): boolean {
    const share = Math.max(FEWEST_RECORDS_PER_TURN, Math.floor(RECORDS_PER_ROUND / this.context.topics.widestSource));
    let worked = false;
    for (let tried = 0; tried < this.partitions.length && !(worked && outputs.full); tried++) {
      const input = this.partitions[this.turn++ % this.partitions.length]!;
      const { feed } = input;
      const { cursor, position } = feed;
      if (cursor === undefined) continue;
      input.waiting = !feed.empty && this.isTooFarAhead(input);
      if (input.waiting) {
        this.context.peers.notify(this.bell);
        continue;
      }
      input.read(cursor, share, stage, outputs, now);
      if (feed.position !== position) this.reads++;
      worked = true;
    }
    return worked;
  }

  progress(now: number): Progress[] {
    return this.partitions.map((input) => input.progress(now));
  }

  checkpoint(): InputCheckpoint {
    return { ...this.origin, inputs: this.partitions.map((input) => input.position) };
  }

  notes(): Pick<Note, 'watermark' | 'backlog'>[] {
    return this.partitions.map(({ watermark, backlog }) => ({ watermark: finiteOrNull(watermark), backlog }));
  }

  report(): InputReport[] {
    return this.partitions.map((input) => input.report());
  }

  close(): void {
    for (const input of this.partitions) input.feed.close();
  }

  /** Whether the whole flow has long been silent, and nothing in it goes by how far its inputs have been read. */
  private isAsleep(): boolean {
    const { plan, peers } = this.context;
    if (plan.time.whenIdle === 'Advance' || plan.stages.some((stage) => stage.hasClockTimeouts)) return false;
    return Date.now() - peers.movedAt > ASLEEP_AFTER_MS && this.partitions.every((input) => input.idle);
  }

  /** A partition whose task has said nothing yet may have any backlog at all. The one furthest behind never waits. */
  private isTooFarAhead({ watermark }: SourcePartition): boolean {
    const { plan, spec, topics, peers } = this.context;
    const tolerated = watermark - plan.time.maxDrift;
    if (plan.time.domain === 'Processing' || tolerated === -Infinity) return false;
    return spec.source.topics.some((topic) => {
      for (let partition = (topics.find(topic)?.partitions ?? 0) - 1; partition >= 0; partition--) {
        const note = peers.get(topic, partition)?.note;
        if (note === undefined || (note.backlog && (note.watermark ?? -Infinity) < tolerated)) return true;
      }
      return false;
    });
  }
}
