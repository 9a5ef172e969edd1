import { setImmediate as nextTurn } from 'node:timers/promises';
import { formerStages } from '../../engine/plan/edit.ts';
import type { InputRecord } from '../../engine/record.ts';
import { decodePieceKey, rowsPartition, type Share } from '../../generations/cut-format.ts';
import { type FlowContext, sourceOf, type TaskPlace } from '../context.ts';
import { readLog } from '../state/read-log.ts';
import type { Checkpoint, CopyPosition } from '../state/records.ts';
import { commit, isTransactionFull, type TaskParts } from '../tasks/commit.ts';
import { cutLost, type Predecessor } from './predecessor.ts';

/** Takes one task's rows out of a cut. Its checkpoints say how far it has come, so a new owner goes on from there. */
export class TaskImport {
  private readonly context: FlowContext;
  private readonly place: TaskPlace;
  private readonly parts: TaskParts;
  private readonly from: Predecessor;
  private readonly checkpoint: Checkpoint;
  /** The tasks whose rows may be this one's, by `<stage>-<task>`. */
  private readonly senders: ReadonlyMap<string, Share>;
  private readonly takeChunk: (chunk: Buffer, sender: Share) => void;
  /** Pieces of chunks that go on. */
  private readonly begun = new Map<Share, Buffer[]>();

  constructor(context: FlowContext, place: TaskPlace, parts: TaskParts, from: Predecessor, checkpoint: Checkpoint) {
    const stages = formerStages(from.inheritance.before, context.spec, place.stage);
    const readsSource = sourceOf(context, place.stage) !== undefined;
    const senders = from.shares.filter(
      ({ stage, task }) => stages.includes(stage) && (!readsSource || task === place.partition),
    );
    this.context = context;
    this.place = place;
    this.parts = parts;
    this.from = from;
    this.checkpoint = checkpoint;
    this.senders = new Map(senders.map((share) => [`${share.stage}-${share.task}`, share]));
    this.takeChunk = parts.stage.importer(place.partition, from.inheritance);
  }

  async run(signal: AbortSignal): Promise<void> {
    const start = this.checkpoint.copy!;
    for (let slot = start.slot; slot < this.from.width; slot++)
      if (this.mayHoldRows(slot))
        await this.readSlot(slot === start.slot ? start : { slot, offset: 0, pieces: 0 }, signal);
    await this.commit(undefined);
  }

  /** A key's slot and its task are remainders of one hash, so they agree in any divisor of both widths. */
  private mayHoldRows(slot: number): boolean {
    if (sourceOf(this.context, this.place.stage) !== undefined) return true;
    const divisor = greatestCommonDivisor(this.from.width, this.context.spec.shufflePartitions);
    return slot % divisor === this.place.partition % divisor;
  }

  private async readSlot({ slot, offset, pieces: before }: CopyPosition, signal: AbortSignal): Promise<void> {
    const { cluster } = this.context;
    const { topic } = this.from;
    const expected = [...this.senders.values()].reduce((sum, { pieces }) => sum + pieces[slot]!, 0);
    if (expected === 0) return;
    const partition = rowsPartition(slot);
    if ((await cluster.offset(topic, partition, 'earliest')) > offset) throw cutLost(topic, 'has lost records');
    const end = await cluster.offset(topic, partition, 'highWatermark');
    let pieces = before;
    const waiting: { piece: Buffer; sender: Share; continued: boolean; offset: number }[] = [];
    const record = (record: InputRecord): void => {
      const { stage, task, attempt, continued } = decodePieceKey(record.key()!);
      const sender = this.senders.get(`${stage}-${task}`);
      if (sender?.attempt !== attempt) return;
      const piece = record.buffer.subarray(record.valueStart, record.valueEnd);
      waiting.push({ piece, sender, continued, offset: record.offset });
    };
    const reached = async (): Promise<void> => {
      for (const { piece, sender, continued, offset } of waiting.splice(0)) {
        this.takePiece(piece, sender, continued);
        pieces++;
        if (this.begun.size === 0 && isTransactionFull(this.parts))
          await this.commit({ slot, offset: offset + 1, pieces });
        else await nextTurn();
        signal.throwIfAborted();
      }
    };
    await readLog(cluster, { topic, partition, from: { offset }, end }, { record, reached }, signal);
    if (pieces !== expected)
      throw cutLost(topic, `has ${pieces} of this task's ${expected} records in partition ${partition}`);
  }

  private takePiece(piece: Buffer, sender: Share, continued: boolean): void {
    const pieces = [...(this.begun.get(sender) ?? []), piece];
    if (continued) return void this.begun.set(sender, pieces);
    this.begun.delete(sender);
    this.takeChunk(Buffer.concat(pieces), sender);
  }

  private async commit(copy: CopyPosition | undefined): Promise<void> {
    const { context, place, parts } = this;
    const { watermark, clock, settled } = this.checkpoint;
    const time = { watermark, clock, settled };
    const standing = { inputs: this.checkpoint, time, progress: undefined, idle: false, copy };
    const { mark } = await commit(context, place, parts, standing);
    parts.disk.reached(mark.checkpointOffset);
  }
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}
