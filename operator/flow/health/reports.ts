import type { TaskReport, WorkerProblem, WorkerReport } from '../../../api/worker-report.ts';

/** Each task once, in order. While a task moves two workers may report it, and the later owner counts. */
export function tasksOf(reports: readonly WorkerReport[]): TaskReport[] {
  const byAge = reports.flatMap(({ tasks }) => tasks).sort((a, b) => a.startedAt - b.startedAt);
  const tasks = new Map(byAge.map((task) => [`${task.stage}/${task.partition}`, task]));
  return [...tasks.values()].sort((a, b) => a.stage - b.stage || a.partition - b.partition);
}

/** Names one owner's run of a task. A task's counts start again with each owner. */
export function runOf({ stage, partition, startedAt }: TaskReport): string {
  return `${stage}/${partition}/${startedAt}`;
}

export function flowTasksOf(reports: readonly WorkerReport[]): number {
  return Math.max(0, ...reports.map(({ flowTasks }) => flowTasks));
}

export function problemsOf(reports: readonly WorkerReport[]): WorkerProblem[] {
  return [...reports, ...tasksOf(reports)].flatMap(({ problem }) => problem ?? []);
}
