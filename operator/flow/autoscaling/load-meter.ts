import type { WorkerReport } from '../../../api/worker-report.ts';
import { runOf } from '../health/reports.ts';
import type { Load } from './policy.ts';

/** One worker's running totals. */
interface Reading {
  readonly upMs: number;
  readonly busyMs: number;
  readonly records: number;
  readonly backlog: number;
}

/** Turns the workers' running totals into a load for each measuring window. */
export class LoadMeter {
  private readonly windowMs: number;
  /** By the task runs that the worker has, since a task's counts start again whenever it is taken over. */
  private start: ReadonlyMap<string, Reading> = new Map();

  constructor(windowMs: number) {
    this.windowMs = windowMs;
  }

  reset(): void {
    this.start = new Map();
  }

  /** Gives a load once every worker has kept the same tasks for a whole window, by its own clock. */
  measure(reports: readonly WorkerReport[]): Load | undefined {
    const working = reports.filter(({ tasks }) => tasks.length > 0);
    const latest = new Map(working.map((report) => [report.tasks.map(runOf).sort().join(), readingOf(report)]));
    const { start } = this;
    const isComparable =
      latest.size > 0 && latest.size === start.size && [...latest.keys()].every((key) => start.has(key));
    const spans = isComparable ? [...latest].map(([key, to]) => ({ from: start.get(key)!, to })) : [];
    if (spans.some(({ from, to }) => to.upMs - from.upMs < this.windowMs)) return undefined;
    this.start = latest;
    if (!isComparable) return undefined;
    const perMs = (field: keyof Reading): number[] =>
      spans.map(({ from, to }) => (to[field] - from[field]) / (to.upMs - from.upMs));
    const readRate = 1000 * sum(perMs('records'));
    return {
      readRate,
      inputRate: Math.max(0, readRate + 1000 * sum(perMs('backlog'))),
      backlog: sum(spans.map(({ to }) => to.backlog)),
      busy: perMs('busyMs'),
    };
  }
}

function readingOf({ tasks, time = { upMs: 0, busyMs: 0 } }: WorkerReport): Reading {
  const readers = tasks.filter(({ inputs }) => inputs.some(({ source }) => source !== undefined));
  return {
    ...time,
    records: sum(readers.map(({ counts }) => counts.records)),
    backlog: sum(readers.flatMap(({ inputs }) => inputs.map(({ lag }) => Number(lag) || 0))),
  };
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
