import { LIMITS } from '../../../api/limits.ts';
import type { TaskCounts, TaskReport } from '../../../api/worker-report.ts';
import { runOf } from './reports.ts';

/** What the tasks of one stage have done together. */
export interface Tally {
  records: number;
  filtered: number;
  tombstones: number;
  readonly deadLetters: Map<string, number>;
  openWindows: number;
}

/** A stage starts at a source, at the rows of a table or at a step. */
const MAX_STAGES = 2 * LIMITS.sources + LIMITS.steps;

/** Remembers when a flow last wrote a result, and where its tasks' counts stood then. */
export class ResultTracker {
  private counts = new Map<string, TaskCounts>();
  private lastResultAt: number | null = null;
  private firstLookAt: number | undefined;

  /** Takes a report of every task. `firstSeen` says that every known result was there at the first look. */
  observe(
    tasks: readonly TaskReport[],
    now: number,
  ): { lastResultAt: number | null; stages: Tally[]; firstSeen: boolean } {
    this.firstLookAt ??= now;
    const lastStage = tasks.reduce((last, { stage }) => Math.max(last, Math.min(stage, MAX_STAGES - 1)), 0);
    const wrote = (task: TaskReport): boolean => task.counts.results > (this.counts.get(runOf(task))?.results ?? 0);
    if (tasks.some(wrote)) {
      this.counts = new Map(tasks.map((task) => [runOf(task), task.counts]));
      this.lastResultAt = now;
    }
    const stages = Array.from({ length: lastStage + 1 }, (_, stage) =>
      this.tally(tasks.filter((task) => task.stage === stage)),
    );
    return { lastResultAt: this.lastResultAt, stages, firstSeen: this.lastResultAt === this.firstLookAt };
  }

  private tally(tasks: readonly TaskReport[]): Tally {
    const tally: Tally = { records: 0, filtered: 0, tombstones: 0, deadLetters: new Map(), openWindows: 0 };
    for (const task of tasks) {
      const before = this.counts.get(runOf(task));
      const { records, filtered, tombstones, deadLetters } = task.counts;
      tally.records += records - (before?.records ?? 0);
      tally.filtered += filtered - (before?.filtered ?? 0);
      tally.tombstones += tombstones - (before?.tombstones ?? 0);
      tally.openWindows += task.openWindows;
      for (const [reason, count] of Object.entries(deadLetters)) {
        const more = count - (before?.deadLetters[reason] ?? 0);
        if (more > 0) tally.deadLetters.set(reason, (tally.deadLetters.get(reason) ?? 0) + more);
      }
    }
    return tally;
  }
}
