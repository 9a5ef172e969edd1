import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Log } from '../../system/log.ts';
import type { InputRecord } from '../../engine/record.ts';
import type { Stage } from '../../engine/stage.ts';
import { entryIdOf } from '../../engine/state/log-record.ts';
import type { StoredRow } from '../../stores/store.ts';
import { type FlowContext, tableOf, type TaskPlace } from '../context.ts';
import { Outputs } from '../outputs/outputs.ts';
import { isFault } from '../problems.ts';
import { IdVersions } from './id-versions.ts';
import { LocalDisk } from './local-disk.ts';
import { type LogPosition, readLog } from './read-log.ts';
import { type Checkpoint, decodeCheckpoint } from './records.ts';

/** A task's state on this worker, as of some place in its log. A standby keeps one up, and a takeover finishes one. */
export class Replica {
  readonly stage: Stage;
  readonly outputs: Outputs;
  readonly disk: LocalDisk;
  readonly topicId: string;
  /** Whether it began from files on the local disk. */
  readonly fromDisk: boolean;
  private readonly context: FlowContext;
  private readonly topic: string;
  private readonly partition: number;
  /** The next offset to read, once there is one. */
  private position: LogPosition | undefined;
  private lastCheckpoint: { readonly offset: number; readonly bytes: Buffer } | undefined;
  /** With a table store: the ids that the log has, so that the table's older rows do not replace them. */
  private versions: IdVersions | undefined;

  static async open(context: FlowContext, place: TaskPlace, log: Log, useDisk: boolean): Promise<Replica> {
    return new Replica(context, place, await Outputs.open(context, place, log), log, useDisk);
  }

  private constructor(context: FlowContext, place: TaskPlace, outputs: Outputs, log: Log, useDisk: boolean) {
    const tableBacked = tableOf(context, place.stage) !== undefined;
    this.context = context;
    this.topic = context.names.stateTopic(place.stage);
    this.partition = place.partition;
    this.topicId = context.topics.get(this.topic).id;
    this.outputs = outputs;
    this.stage = context.plan.createStage(place.stage, {
      decoders: context.sources.map(({ decoder }) => decoder),
      output: outputs,
      tableBacked,
    });
    if (context.plan.stages[place.stage]!.hasState) outputs.state = this.stage.state;
    this.disk = new LocalDisk(context, place, this.stage.state, log);
    outputs.memory = this.disk;
    const offset = this.disk.open(this.topicId, useDisk);
    this.fromDisk = offset !== undefined;
    this.position = offset === undefined ? undefined : { offset };
    this.versions = tableBacked ? new IdVersions() : undefined;
  }

  /** The last one that it has read. */
  get checkpoint(): Checkpoint | undefined {
    return this.lastCheckpoint && decodeCheckpoint(this.lastCheckpoint.bytes);
  }

  /** Reads the log up to `end`. Gives false if the log no longer joins up with what it holds. */
  async catchUp(end: number, signal: AbortSignal): Promise<boolean> {
    const { cluster } = this.context;
    const { topic, partition } = this;
    const from = this.position ?? { offset: await cluster.offset(topic, partition, 'earliest') };
    const reached = async (position: LogPosition): Promise<void> => {
      this.position = position;
      this.versions?.forgetBelow(this.checkpoint?.floor ?? 0);
      // Reading a record twice does no harm, and from there a restart is sure to find a checkpoint.
      this.disk.reached(this.lastCheckpoint?.offset ?? position.offset);
      await this.yieldToLoop(signal);
    };
    try {
      await readLog(
        cluster,
        { topic, partition, from, end },
        { record: (record) => this.apply(record), reached },
        signal,
      );
      return true;
    } catch (error) {
      if (isFault(error, 'OffsetOutOfRange')) return false;
      throw error;
    }
  }

  /** Fills in what was trimmed from the log. */
  async addRows(pages: AsyncIterable<readonly StoredRow[]>, signal: AbortSignal): Promise<void> {
    const versions = this.versions!;
    for await (const rows of pages) {
      for (const { id, version, closed, entry } of rows) {
        if (versions.get(id) >= version) continue;
        versions.set(id, version);
        this.stage.state.apply(id, closed ? null : entry);
      }
      this.disk.reached(undefined);
      await this.yieldToLoop(signal);
    }
  }

  /** From here on its stage runs, and is no longer fed from the log. */
  resume(checkpoint: Checkpoint): void {
    const { watermark, clock, settled, stageProgress } = checkpoint;
    this.versions = undefined;
    this.stage.state.resume(checkpoint);
    this.stage.finishRestore({ watermark, clock, settled }, stageProgress);
  }

  close(): void {
    this.disk.close();
  }

  private apply(record: InputRecord): void {
    const { buffer, valueStart, valueEnd, offset } = record;
    const id = entryIdOf(record.key() ?? Buffer.alloc(0));
    const value = valueStart < 0 ? null : buffer.subarray(valueStart, valueEnd);
    this.disk.logged(valueEnd - valueStart);
    if (id < 0) {
      this.lastCheckpoint = { offset, bytes: Buffer.from(value ?? []) };
      return;
    }
    this.versions?.set(id, Infinity);
    this.stage.state.apply(id, value);
  }

  /** Lets heartbeats and other tasks run. It throws to cancel. */
  private async yieldToLoop(signal: AbortSignal): Promise<void> {
    const { memory } = this.context;
    await nextTurn();
    signal.throwIfAborted();
    if (memory.isFull(Date.now()) && memory.stall !== undefined) throw memory.stall;
  }
}
