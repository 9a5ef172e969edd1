import type { Log } from '../../system/log.ts';
import { formatProblem } from '../../api/problem.ts';
import { addedToGlobalWindows, incompatibleEdit } from '../../engine/plan/shape.ts';
import { KafkaFault } from '../../kafka/faults.ts';
import type { TaskAddress } from '../../stores/store.ts';
import { type FlowContext, tableOf, type TaskPlace, tasksOf } from '../context.ts';
import { postedOffsets, postingPlaces } from '../group/postings.ts';
import { atFurthest } from '../inputs/gaps.ts';
import { flowIdInUse, START_AFRESH, Stall } from '../problems.ts';
import type { Checkpoint } from '../state/records.ts';
import { Replica } from '../state/replica.ts';

/** Compaction or a trim can race one reading of the log, and rarely two. */
const READINGS = 3;

export interface Restored {
  readonly replica: Replica;
  /** Absent for a task that has never run. */
  readonly checkpoint: Checkpoint | undefined;
  readonly from: 'nothing' | 'log' | 'disk' | 'standby' | 'store';
}

export interface RestoreOptions {
  /** A standby's replica, which the restore uses up. */
  readonly warm: Replica | undefined;
  readonly log: Log;
  readonly signal: AbortSignal;
  /** Is told of each replica that is tried. */
  trying(replica: Replica): void;
}

export function addressOf({ names, topics }: FlowContext, { stage, partition }: TaskPlace): TaskAddress {
  return { job: names.job(stage, topics.get(names.stateTopic(stage)).id), task: partition };
}

/** Gives a stage with exactly the state of the task's last checkpoint. Call it only after fencing. */
export async function restore(context: FlowContext, place: TaskPlace, options: RestoreOptions): Promise<Restored> {
  const { names, topics } = context;
  const { partition } = place;
  const topic = names.stateTopic(place.stage);
  const { id, partitions } = topics.get(topic);
  if (partition >= partitions) {
    throw new KafkaFault(
      'TopicMissing',
      `The topic ${topic} needs a partition for each task that reads the source. Grow it to ${tasksOf(context, place.stage)}.`,
    );
  }
  for (let reading = 0; reading <= READINGS; reading++) {
    const warm = reading === 0 && options.warm?.topicId === id ? options.warm : undefined;
    // What a standby or a disk holds gets one chance.
    const replica = warm ?? (await Replica.open(context, place, options.log, reading === 0));
    options.trying(replica);
    const restored = await finish(replica, context, place, options);
    if (restored !== undefined) return warm === undefined ? restored : { ...restored, from: 'standby' };
  }
  const tableBacked = tableOf(context, place.stage) !== undefined;
  const where = tableBacked ? `The store and the topic ${topic} do` : `The topic ${topic} does`;
  const fix = tableBacked ? 'Put back the rows that were lost, or set' : 'Set';
  throw new Stall(
    'StateLost',
    `${where} not hold the state that task ${partition} last committed. ${fix} a new stateVersion to start again from startFrom.`,
  );
}

async function finish(
  replica: Replica,
  context: FlowContext,
  place: TaskPlace,
  { log, signal }: RestoreOptions,
): Promise<Restored | undefined> {
  const { state } = replica.stage;
  const end = await context.cluster.offset(context.names.stateTopic(place.stage), place.partition, 'highWatermark');
  if (!(await replica.catchUp(end, signal))) return undefined;
  const { checkpoint, fromDisk } = replica;
  if (checkpoint === undefined) {
    if (fromDisk || state.entries > 0 || (await hasRunBefore(context, place))) return undefined;
    return { replica, checkpoint, from: 'nothing' };
  }
  checkCompatible(context, checkpoint);
  await checkLatest(context, place, checkpoint);
  // While the log still holds every live entry, a task can start with its store down.
  const table = state.matches(checkpoint) || fromDisk ? undefined : tableOf(context, place.stage);
  if (table !== undefined) await replica.addRows(table.load(addressOf(context, place), checkpoint, signal), signal);
  if (!state.matches(checkpoint)) return undefined;
  replica.resume(checkpoint);
  for (const problem of addedToGlobalWindows(checkpoint.shape, context.spec)) log.warn(formatProblem(problem));
  return { replica, checkpoint, from: table !== undefined ? 'store' : fromDisk ? 'disk' : 'log' };
}

/** An owner commits group offsets before it processes anything, so a lost log cannot pass for a new flow. */
async function hasRunBefore(context: FlowContext, place: TaskPlace): Promise<boolean> {
  await context.peers.refresh();
  return postingPlaces(context, place).some(({ topic, partition }) => context.peers.isStored(topic, partition));
}

/**
 * A log that lost its last commits still holds sound state, but going on from it would repeat results. Owners post
 * only offsets that they have committed, so one past the checkpoint gives it away.
 */
async function checkLatest(context: FlowContext, place: TaskPlace, checkpoint: Checkpoint): Promise<void> {
  const { peers, names } = context;
  await peers.refresh();
  for (const { topic, partition, offset } of postedOffsets(context, place, atFurthest(checkpoint))) {
    const committed = peers.lastCommitted(topic, partition);
    if (committed <= offset) continue;
    throw new Stall(
      'StateLost',
      `Partition ${place.partition} of ${names.stateTopic(place.stage)} was truncated: its last checkpoint is at offset ` +
        `${offset} of ${topic}, but the task had committed ${committed}, so results would repeat. ${START_AFRESH}`,
    );
  }
}

function checkCompatible({ installation, spec, shape }: FlowContext, checkpoint: Checkpoint): void {
  if (checkpoint.installation !== installation && checkpoint.installation !== spec.adoptFrom) {
    throw flowIdInUse(checkpoint.installation);
  }
  const field = incompatibleEdit(checkpoint.shape, shape);
  if (field !== undefined) {
    throw new Stall(
      'IncompatibleEdit',
      `The stored state does not fit the edit of ${field}. Undo it, or set a new stateVersion.`,
    );
  }
}
