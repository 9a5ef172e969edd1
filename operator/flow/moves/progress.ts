// How a move shows in the flow's conditions.
import { READY_REASONS } from '../../../api/reasons.ts';
import type { MoveStatus } from '../../../api/status.ts';
import type { WorkerReport } from '../../../api/worker-report.ts';
import { waiting, type Outcome } from '../../outcome.ts';

const OLD_SPEC =
  'An edit waits to move the state, and the workers keep the last accepted spec until it has. To mend them first, undo that edit.';
const OLD_RELEASE = 'Some workers are of a release that cannot move state. Let them be upgraded, or undo the edit.';

/** The workers' own outcome wins if it names a fault, since the move cannot go on without them. */
export function duringMove(workers: Outcome, move: MoveStatus | undefined, reports: readonly WorkerReport[]): Outcome {
  if (!move || move.phase === 'Cleaning' || ['Suspended', 'WorkersStopping'].includes(workers.reason)) return workers;
  const beforeSwitch = move.phase !== 'Copying';
  // Old workers hear of the switch before they are replaced, which is no fault.
  const areSuperseded = reports.some(({ problem }) => problem?.reason === 'Superseded');
  if (!areSuperseded && ['retry', 'stall'].includes(READY_REASONS[workers.reason]))
    return beforeSwitch ? { ...workers, message: `${workers.message} ${OLD_SPEC}` } : workers;
  const notes = [
    ...(workers.reason === 'WorkersStarting' ? [workers.message] : []),
    ...(reports.some(({ generation }) => generation === undefined) ? [OLD_RELEASE] : []),
  ];
  return waiting(move.generation === 0 ? 'Restoring' : 'MovingState', [sentenceFor(move), ...notes].join(' '));
}

function sentenceFor({ phase, generation, tasksDone, tasks }: MoveStatus): string {
  const count = tasks === undefined ? '' : ` ${tasksDone} of ${tasks} tasks have done so.`;
  if (phase === 'Preparing') return 'The topics that the state moves to are being made, once no snapshot is under way.';
  if (phase === 'Cutting') return `Results pause while the workers write their state out.${count}`;
  return `The workers are reading ${generation === 0 ? 'the snapshot' : 'the moved state'} in.${count}`;
}
