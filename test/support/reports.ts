import type { InputReport, TaskCounts, TaskReport, WorkerReport } from '../../api/worker-report.ts';

export type TaskFields = Partial<Omit<TaskReport, 'counts'>> & { counts?: Partial<TaskCounts> };

export function input(fields: Partial<InputReport> = {}): InputReport {
  return { topic: 'in', partition: 0, lag: 0, watermark: null, watermarkSince: Date.now(), state: 'Active', ...fields };
}

export function task({ counts, ...fields }: TaskFields = {}): TaskReport {
  return {
    stage: 0,
    partition: 0,
    phase: 'Running',
    startedAt: 1,
    restoredEntries: 0,
    inputs: [input()],
    watermark: null,
    openWindows: 0,
    counts: {
      records: 0,
      tombstones: 0,
      filtered: 0,
      duplicates: 0,
      results: 0,
      commits: 0,
      deadLetters: {},
      ...counts,
    },
    fieldsNeverSeen: [],
    ...fields,
  };
}

export function report(fields: Partial<WorkerReport> = {}): WorkerReport {
  const tasks = fields.tasks ?? [task()];
  return {
    flowId: 'totals',
    stateVersion: 0,
    generation: 0,
    completed: false,
    flowTasks: tasks.length,
    tasks,
    ...fields,
  };
}
