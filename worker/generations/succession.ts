// What a takeover does first while state is on its way into or out of the generation.
import { NO_PROGRESS } from '../../engine/time/watermarks.ts';
import { type FlowContext, mayPack, sourceOf, type TaskPlace, tasksOf } from '../context.ts';
import { START_AFRESH, Stall } from '../problems.ts';
import type { Checkpoint } from '../state/records.ts';
import type { TaskParts } from '../tasks/commit.ts';
import type { Restored } from '../tasks/restore.ts';
import { TaskImport } from './import.ts';
import { Predecessor } from './predecessor.ts';
import { TaskCut } from './task-cut.ts';

/** All tasks of a worker read the same marks. */
const predecessors = new WeakMap<FlowContext, Promise<Predecessor>>();

/** Takes what the task still lacks of the state that the generation starts from. Gives the checkpoint to go on from. */
export async function finishCopy(
  context: FlowContext,
  place: TaskPlace,
  parts: TaskParts,
  { replica, checkpoint: restored }: Restored,
  signal: AbortSignal,
): Promise<Checkpoint | undefined> {
  const { generations, cluster, names } = context;
  const { copyFrom } = generations;
  if (copyFrom === undefined) {
    // A task of a source may be new. One after a shuffle is as old as its generation.
    const isNew = restored === undefined && (names.generation === 0 || sourceOf(context, place.stage) !== undefined);
    if (isNew || (restored !== undefined && restored.copy === undefined)) return restored;
    const log = `Partition ${place.partition} of ${names.stateTopic(place.stage)}`;
    throw new Stall('StateLost', `${log} has lost the state that was moved into it. ${START_AFRESH}`);
  }
  let checkpoint = restored;
  if (checkpoint === undefined || checkpoint.copy !== undefined) {
    if (!predecessors.has(context)) predecessors.set(context, Predecessor.read(cluster, copyFrom));
    const from = await predecessors.get(context)!.catch((error: unknown) => {
      predecessors.delete(context);
      throw error;
    });
    if (checkpoint === undefined) replica.resume((checkpoint = from.firstCheckpoint(context, place)));
    parts.stage.may.pack = mayPack(context);
    await new TaskImport(context, place, parts, from, checkpoint).run(signal);
  }
  const tasks = tasksOf(context, place.stage);
  await generations.ledger.acknowledge({
    generation: names.generation,
    stage: place.stage,
    task: place.partition,
    tasks,
  });
  return checkpoint;
}

/**
 * Goes straight to a cut that the task has nothing to read for, so that one whose input is lost can still hand over its
 * state. Gives whether it did, once the cut is over.
 */
export async function rejoinCut(
  context: FlowContext,
  place: TaskPlace,
  parts: TaskParts,
  checkpoint: Checkpoint | undefined,
  signal: AbortSignal,
): Promise<boolean> {
  const { cut } = context.generations;
  if (cut === undefined || checkpoint === undefined) return false;
  if (checkpoint.cut !== cut.id && sourceOf(context, place.stage) === undefined) return false;
  const { watermark, clock, settled, idle } = checkpoint;
  const merged = { ...NO_PROGRESS, watermark, settled, movedAt: Date.now() };
  const halt = { inputs: checkpoint, time: { watermark, clock, settled }, merged, idle };
  parts.stage.may.pack = mayPack(context);
  await new TaskCut(context, place, parts, cut, halt).run(signal);
  return true;
}
