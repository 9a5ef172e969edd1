import { setImmediate as nextTurn } from 'node:timers/promises';
import type { StageTime } from '../../engine/stage.ts';
import { encodeMark, encodePieceKey, MARKS_PARTITION, rowsPartition } from '../../generations/cut-format.ts';
import { Writes } from '../../kafka/batch-writer.ts';
import { type FlowContext, type TaskPlace, tasksOf } from '../context.ts';
import type { Committed, TaskParts } from '../tasks/commit.ts';
import type { ActiveCut } from './ledger-watch.ts';

/** Fits any topic that a flow accepts. */
const PIECE_BYTES = 512 * 1024;

export interface Export {
  readonly cut: ActiveCut;
  /** The commit that sent the barrier. */
  readonly committed: Committed;
  readonly time: StageTime;
}

/** Writes a task's rows to the cut, over as many transactions as they need, and last its share. An abort ends it early. */
export async function exportShare(
  context: FlowContext,
  place: TaskPlace,
  { stage, producer }: TaskParts,
  { cut, committed, time }: Export,
  signal: AbortSignal,
): Promise<void> {
  const { id, topic, width } = cut;
  const limit = await context.cluster.maxMessageBytes(topic);
  const sender = { stage: place.stage, task: place.partition, attempt: committed.mark.checkpointOffset };
  const pieces = Array.from({ length: width }, () => 0);
  let writes = new Writes(() => limit);
  let bytes = 0;

  const send = async (kind: 'progress' | 'share'): Promise<void> => {
    const checkpoint = kind === 'share' ? committed.checkpoint : Buffer.alloc(0);
    const tasks = tasksOf(context, place.stage);
    const share = { ...sender, tasks, pieces, bytes, watermark: time.watermark, checkpoint };
    writes.add(topic, MARKS_PARTITION, null, encodeMark({ cut: id, [kind]: share }));
    await producer.commit(writes);
    writes.recycle();
    writes = new Writes(() => limit);
  };

  for (const { slot, chunk } of stage.exportState(width, place.partition)) {
    for (let start = 0; start < chunk.length; start += PIECE_BYTES) {
      const key = encodePieceKey({ ...sender, continued: start + PIECE_BYTES < chunk.length });
      writes.add(topic, rowsPartition(slot), key, chunk.subarray(start, start + PIECE_BYTES));
      pieces[slot]!++;
    }
    bytes += chunk.length;
    await (writes.bytes >= context.transactions.outputBytes ? send('progress') : nextTurn());
    if (signal.aborted) return;
  }
  await send('share');
}
