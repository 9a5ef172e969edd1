import type { Stage, StageTime } from '../../engine/stage.ts';
import { CHECKPOINT_KEY } from '../../kafka/names.ts';
import type { TransactionalProducer } from '../../kafka/transactions.ts';
import type { FlowContext, TaskPlace } from '../context.ts';
import type { Downstream, Onward } from '../outputs/downstream.ts';
import type { Outputs, Tally } from '../outputs/outputs.ts';
import { isFault } from '../problems.ts';
import type { LocalDisk } from '../state/local-disk.ts';
import { type Checkpoint, encodeCheckpoint, type InputCheckpoint } from '../state/records.ts';
import type { LogMark } from './table-sync.ts';

export const WINDOWS_PER_TURN = 5000;
const CHANGES_PER_COMMIT = 100_000;

export interface TaskParts {
  readonly producer: TransactionalProducer;
  readonly stage: Stage;
  readonly disk: LocalDisk;
  readonly outputs: Outputs;
  readonly downstream: Downstream;
}

/** Where a task stands at the moment of a commit. */
export interface Standing extends Pick<Checkpoint, 'cut' | 'copy'> {
  readonly inputs: InputCheckpoint;
  readonly time: StageTime;
  /** To tell later stages. */
  readonly progress: Onward | undefined;
  readonly idle: boolean;
}

export interface Committed {
  readonly mark: LogMark;
  readonly tally: Tally;
  readonly checkpoint: Buffer;
}

export function isTransactionFull({ outputs, stage, disk }: TaskParts): boolean {
  return outputs.full || stage.state.pendingChanges >= CHANGES_PER_COMMIT || disk.isOverShare;
}

/**
 * The only commit point: one transaction with the task's results, packets and dead letters, its changed entries, and
 * a checkpoint. Everything is gathered before the first await, so it is one consistent cut. After a failure the
 * outcome is unknown, and the caller must drop the task's memory.
 */
export async function commit(
  context: FlowContext,
  place: TaskPlace,
  { producer, stage, disk, outputs, downstream }: TaskParts,
  { inputs, time, progress, idle, cut, copy }: Standing,
): Promise<Committed> {
  const { installation, shape, names, transactions } = context;
  const topic = names.stateTopic(place.stage);
  stage.flush();
  if (progress !== undefined) downstream.tell(progress, outputs);
  const { writes, tally } = outputs.take();
  const { state } = stage;
  const [outputBytes, { pendingBytes, renumbering }] = [writes.bytes, state];
  state.commit((key, value) => writes.add(topic, place.partition, key, value), transactions.outputBytes);
  disk.logged(writes.bytes - outputBytes);
  if (!renumbering) outputs.measureState(pendingBytes, writes.bytes - outputBytes);
  const { totals } = state;
  const own = { installation, shape, idle, cut, copy, stageProgress: stage.progress() };
  const checkpoint = encodeCheckpoint({ ...inputs, ...time, ...totals, ...own });
  writes.add(topic, place.partition, CHECKPOINT_KEY, checkpoint);

  const committed = await producer.commit(writes).catch((error: unknown) => {
    if (isFault(error, 'QuotaExceeded')) transactions.timedOut(writes.bytes);
    else transactions.failed();
    throw error;
  });
  transactions.committed(writes.bytes, committed.openMs);
  writes.recycle();
  downstream.delivered(tally, committed);
  const checkpointOffset = committed.lastOffset(topic, place.partition);
  return { mark: { ...totals, checkpointOffset }, tally, checkpoint };
}
