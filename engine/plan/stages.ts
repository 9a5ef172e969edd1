import type { FlowSpec } from '../../api/flow.ts';
import type { StepSpec } from '../../api/step.ts';
import type { StagePlan } from './plan.ts';

/** So that a flow with few shuffle partitions can still spread its reading over several workers. */
const LEAST_MAX_TASKS = 8;

export function hasState({ window, deduplicate }: StepSpec): boolean {
  return window !== undefined || deduplicate !== undefined;
}

/** The index of each stage's first step, and then the number of steps. */
export function stageBounds({ steps }: FlowSpec): number[] {
  const bounds = [0];
  let partitioned = false;
  for (const [index, step] of steps.entries()) {
    if (step.key !== undefined) partitioned = false;
    if (!hasState(step)) continue;
    if (!partitioned && step.prePartitioned !== true) bounds.push(index);
    partitioned = true;
  }
  return [...bounds, steps.length];
}

/** Cuts a flow wherever a step needs a shuffle. It compiles nothing. */
export function planStages(spec: FlowSpec): StagePlan[] {
  const bounds = stageBounds(spec);
  return bounds.slice(1).map((to, index) => {
    const steps = spec.steps.slice(bounds[index], to);
    // A task that reads several partitions folds them together, and commits once for all of them.
    const onlyShuffles = bounds.length > 2 && !steps.some(hasState);
    return {
      index,
      tasks: index === 0 ? 'source' : spec.shufflePartitions,
      maxTasks: onlyShuffles ? Math.max(LEAST_MAX_TASKS, spec.shufflePartitions) : Infinity,
      steps: steps.map(({ name }) => name),
      hasState: steps.some(hasState),
      hasClockTimeouts: steps.some(hasClockTimeout),
    };
  });
}

function hasClockTimeout({ window }: StepSpec): boolean {
  const { count, until } = window ?? {};
  return count?.timeout !== undefined || (until?.timeout !== undefined && until.timeoutDomain !== 'Event');
}
