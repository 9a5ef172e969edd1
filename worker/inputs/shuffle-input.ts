import type { InputReport, TaskReport, WorkerProblem } from '../../api/worker-report.ts';
import type { InputRecord } from '../../engine/record.ts';
import type { Stage } from '../../engine/stage.ts';
import type { Progress, TableReach } from '../../engine/time/watermarks.ts';
import type { RecordCursor } from '../../kafka/record-cursor.ts';
import type { FlowContext, TaskPlace } from '../context.ts';
import type { SchemaBatch } from '../formats/source.ts';
import type { Outputs } from '../outputs/outputs.ts';
import { decodeShuffleProgress, type InputCheckpoint } from '../state/records.ts';
import { sourcesBehind } from '../topology.ts';
import type { Wakeup } from '../waiting.ts';
import { Feed } from './feed.ts';
import { IdleLookahead } from './idle-lookahead.ts';
import { finiteOrNull, type InputNote, type Inputs } from './inputs.ts';
import { type Sender, Senders } from './senders.ts';
import { lowestReach, type TableProgress } from './table-hold.ts';
import { refuseTruncated } from './verify-position.ts';

/** Time comes in band here, so a poll that finds nothing tells nothing and may as well be long. */
const MAX_WAIT_MS = 5000;

/** One partition of a shuffle topic: packets, and the progress of each task that writes them. */
export class ShuffleInput implements Inputs {
  reads = 0;
  private readonly feed: Feed;
  private readonly context: FlowContext;
  private readonly lookahead: IdleLookahead;
  private readonly origin: InputCheckpoint;
  private readonly senders: Senders;
  private readonly keepsTimedTable: boolean;
  private readonly startedAt = Date.now();
  /** The cursor stands on a packet that has not been pushed. */
  private atPacket = false;
  private loaded: boolean;

  constructor(context: FlowContext, place: TaskPlace, origin: InputCheckpoint, wakeup: Wakeup) {
    const { cluster, sources, plan, log } = context;
    const { topic, partition, offset, epoch } = origin.inputs[0]!;
    this.feed = new Feed(cluster, {
      topic,
      partition,
      offset,
      epoch,
      maxWaitMs: () => MAX_WAIT_MS,
      schemas: sources.some(({ decoder }) => decoder.schemas) ? { batch: () => packetSchemas(context) } : undefined,
      sourceRecords: (record) => (record.key() === null ? [record] : []),
      wakeup,
      log,
    });
    this.context = context;
    this.senders = new Senders(plan.stages[place.stage]!.inputs, origin);
    this.lookahead = new IdleLookahead(cluster, this.feed, this.senders, wakeup);
    this.origin = origin;
    this.keepsTimedTable = plan.stages[place.stage]!.outputs.some(({ carries }) => carries === 'timedTable');
    this.loaded = this.unloaded().length === 0;
  }

  get tables(): TableProgress {
    const timed = this.senders.carrying('timedTable').map((sender) => this.lookahead.progressOf(sender));
    return { timed, loaded: this.loaded };
  }

  get loading(): boolean {
    return this.senders.carrying('events').some(({ progress }) => progress.loading);
  }

  get reach(): TableReach | undefined {
    if (!this.keepsTimedTable) return undefined;
    const reachOf = ({ watermark, reach }: Progress): TableReach =>
      reach ?? { watermark: Infinity, settled: watermark === Infinity ? Infinity : -Infinity };
    return lowestReach(this.progress().map(reachOf));
  }

  get backlog(): boolean {
    return this.feed.backlog;
  }

  get behind(): boolean {
    const isQuiet = ({ link, progress }: Sender): boolean =>
      progress.idle || progress.watermark === Infinity || (link.carries === 'untimedTable' && this.loaded);
    const { all } = this.senders;
    return (
      all.some(({ progress }) => progress.behind) && all.every((sender) => sender.progress.behind || isQuiet(sender))
    );
  }

  get mayLinger(): boolean {
    return this.behind && !this.senders.all.some(({ progress }) => progress.crowded);
  }

  get problem(): WorkerProblem | undefined {
    return this.feed.problem;
  }

  start(): void {
    this.origin.inputs.forEach(refuseTruncated);
    this.feed.start();
  }

  pump(stage: Stage, outputs: Outputs): boolean {
    this.lookahead.stop();
    const { cursor } = this.feed;
    if (cursor === undefined) return false;
    while (this.moveToPacket(cursor)) {
      stage.tables.loaded = this.loaded;
      stage.pushPacket(valueOf(cursor));
      this.reads++;
      this.atPacket = false;
      this.feed.position = cursor.offset + 1;
      if (outputs.full || outputs.memory.isOverShare) break;
    }
    return true;
  }

  keepTime(): boolean {
    const { cursor } = this.feed;
    if (this.atPacket && this.context.memory.stall !== undefined) this.lookahead.start();
    if (cursor === undefined || this.atPacket) return false;
    this.moveToPacket(cursor);
    return true;
  }

  progress(): readonly Progress[] {
    return this.senders.carrying('events').map((sender) => this.lookahead.progressOf(sender));
  }

  hasReached(cut: number): boolean {
    return this.senders.all.every(({ progress }) => progress.barrier === cut);
  }

  waits(tableHolds: boolean): Pick<TaskReport, 'heldBy' | 'awaitedTables'> {
    const { plan, sources } = this.context;
    const namesBehind = ({ link }: Sender): string[] =>
      sourcesBehind(plan.stages, link.from).map((source) => sources[source]!.spec.name);
    const holder = slowestOf(tableHolds ? this.senders.carrying('timedTable') : this.holders());
    const heldBy = holder && {
      stage: holder.link.from,
      sources: namesBehind(holder),
      owes: !tableHolds && holder.progress.idle,
    };
    const awaitedTables = this.loaded ? undefined : [...new Set(this.unloaded().flatMap(namesBehind))];
    return { heldBy: holder?.progress.watermark === Infinity ? undefined : heldBy, awaitedTables };
  }

  checkpoint(): InputCheckpoint {
    const position = { ...this.origin.inputs[0]!, offset: this.feed.position, epoch: this.feed.epoch };
    return { ...this.origin, inputs: [position], ...this.senders.stored };
  }

  notes(): InputNote[] {
    return [{ watermark: null, backlog: false }];
  }

  report(): InputReport[] {
    const { topic, partition, lag } = this.feed;
    const slowest = slowestOf(this.holders())?.progress;
    const state =
      slowest === undefined || slowest.idle ? 'Idle' : slowest.watermark === Infinity ? 'Stopped' : 'Active';
    const watermarkSince = Math.max(this.startedAt, slowest?.movedAt ?? 0);
    return [{ topic, partition, lag, watermark: finiteOrNull(slowest?.watermark ?? NaN), watermarkSince, state }];
  }

  close(): void {
    this.lookahead.stop();
    this.feed.close();
  }

  /** The senders of events that have a say in the watermark. */
  private holders(): Sender[] {
    return this.senders.carrying('events').filter(({ progress }) => !progress.idle || progress.owed !== undefined);
  }

  /** A table's word from before this task started may be from before an outage, in which the table has changed. */
  private unloaded(): Sender[] {
    const isLoaded = ({ watermark, loading, settled }: Progress): boolean =>
      watermark === Infinity || (loading !== true && settled >= this.startedAt);
    return this.senders.carrying('untimedTable').filter(({ progress }) => !isLoaded(progress));
  }

  /** Takes in the progress records on the way. Gives false once the fetch has run out. */
  private moveToPacket(cursor: RecordCursor): boolean {
    if (this.atPacket) return true;
    while (cursor.next()) {
      if (cursor.refusal !== undefined) throw cursor.refusal;
      if (cursor.key() === null) return (this.atPacket = true);
      const report = decodeShuffleProgress(valueOf(cursor));
      const sender = this.senders.of(report);
      sender.progress = report.progress;
      if (sender.link.carries === 'untimedTable') this.loaded = this.unloaded().length === 0;
      this.feed.position = cursor.offset + 1;
    }
    this.feed.finish();
    return false;
  }
}

function slowestOf(senders: readonly Sender[]): Sender | undefined {
  const reach = ({ progress }: Sender): number => progress.owed ?? progress.watermark;
  return senders.toSorted((a, b) => (reach(a) < reach(b) ? -1 : 1))[0];
}

/** The schemas of the source records in packets, each from its own source's registry. */
function packetSchemas({ plan, sources }: FlowContext): SchemaBatch {
  const batches = sources.map(({ decoder }) => decoder.schemas?.batch());
  return {
    note(packet) {
      for (const { source, record } of plan.packetRecords(valueOf(packet))) batches[source]?.note(record);
    },
    async fetch() {
      for (const batch of batches) await batch?.fetch();
    },
  };
}

function valueOf({ buffer, valueStart, valueEnd }: InputRecord): Buffer {
  return buffer.subarray(valueStart, valueEnd);
}
