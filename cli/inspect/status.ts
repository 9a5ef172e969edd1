import { formatDuration } from '../../api/duration.ts';
import { describeGap } from '../../api/input-gap.ts';
import type { Condition } from '../../api/status.ts';
import type { TaskReport, WorkerReport } from '../../api/worker-report.ts';
import type { Answer } from '../../operator/inspect/inspector.ts';
import { count, printable } from '../words.ts';
import { table, timeText } from './table.ts';

/** What `mullion status -o json` prints. */
export interface StatusView {
  /** Standalone workers do not say. */
  readonly namespace?: string;
  readonly name: string;
  readonly conditions: readonly Condition[];
  readonly workers: readonly Answer<WorkerReport>[];
  /** When the reports were taken, if they are the operator's copy. In epoch milliseconds. */
  readonly copiedAt?: number;
}

type PlacedTask = TaskReport & { readonly pod: string };

export function statusText({ namespace, name, conditions, workers, copiedAt }: StatusView, now: number): string {
  const tasks = workers
    .flatMap((worker) => ('report' in worker ? worker.report.tasks.map((task) => ({ ...task, pod: worker.pod })) : []))
    .sort((a, b) => a.stage - b.stage || a.partition - b.partition);
  const shown = conditions.filter(({ type }) => type === 'Ready' || type === 'Producing');
  const summary = shown.map(({ type, status, reason, message }) => `${type}: ${status} (${reason}). ${message}`);
  const copied =
    copiedAt === undefined
      ? []
      : [`You may not reach the pods, so the figures are the operator's copy, written ${ago(copiedAt, now)}.`];
  const sections = [
    lines([
      `Flow ${namespace ? `${namespace}/` : ''}${name}, ${count(workers.length, 'worker')}`,
      ...summary,
      ...copied,
    ]),
    tasks.length > 0 ? taskTable(tasks, now) : '',
    inputTable(tasks, now),
    tasks.length > 0 ? lines([deadLetterLine(tasks)]) : '',
    lines(problemLines(workers, tasks)),
    lines(gapLines(tasks, now)),
    lines(warningLines(tasks)),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

function lines(texts: readonly string[]): string {
  return texts.map((text) => printable(text, 2000)).join('\n');
}

function ago(time: number, now: number): string {
  const seconds = Math.max(0, Math.round((now - time) / 1000));
  return seconds === 0 ? 'just now' : `${formatDuration(seconds * 1000)} ago`;
}

function hasSeveralSources(tasks: readonly TaskReport[]): boolean {
  const names = tasks.flatMap(({ inputs }) => inputs.flatMap(({ source }) => source ?? []));
  return new Set(names).size > 1;
}

/** The tables that a task waits for, or else the sources that hold its watermark. */
function waitText({ awaitedTables = [], heldBy }: TaskReport): string {
  if (awaitedTables.length > 0) return `${awaitedTables.join(', ')} (loading)`;
  return heldBy ? `${heldBy.sources.join(', ')}${heldBy.owes ? ' (idle, with results due)' : ''}` : '-';
}

function taskTable(tasks: readonly PlacedTask[], now: number): string {
  const synced = tasks.some(({ sync }) => sync !== undefined);
  const isGraph = hasSeveralSources(tasks);
  const syncText = ({ sync }: TaskReport): string => {
    if (sync === undefined) return '-';
    return `${sync.lastSyncedAt === null ? 'never' : ago(sync.lastSyncedAt, now)}, ${sync.pendingRecords} behind`;
  };
  const rows = tasks.map((task) => [
    `${task.stage}-${task.partition}`,
    task.pod,
    task.phase === 'Restoring' ? `Restoring (${task.restoredEntries} entries)` : task.phase,
    task.inputs.reduce((lag, input) => lag + input.lag, 0),
    timeText(task.watermark),
    task.openWindows,
    task.counts.results,
    ...(synced ? [syncText(task)] : []),
    ...(isGraph ? [waitText(task)] : []),
  ]);
  return table(
    [
      'TASK',
      'WORKER',
      'PHASE',
      'LAG',
      'WATERMARK',
      'OPEN WINDOWS',
      'RESULTS',
      ...(synced ? ['STORE SYNCED'] : []),
      ...(isGraph ? ['WAITS FOR'] : []),
    ],
    rows,
  );
}

function inputTable(tasks: readonly TaskReport[], now: number): string {
  const isGraph = hasSeveralSources(tasks);
  const rows = tasks
    .flatMap(({ stage, inputs }) => inputs.filter(({ source }) => stage === 0 || source !== undefined))
    .map((input) => [
      ...(isGraph ? [input.source ?? '-'] : []),
      input.topic,
      input.partition,
      input.loading ? 'Loading' : input.state,
      input.lag,
      timeText(input.watermark),
      ago(input.watermarkSince, now),
    ]);
  return rows.length === 0
    ? ''
    : table(['SOURCE', ...(isGraph ? ['TOPIC'] : []), 'PARTITION', 'STATE', 'LAG', 'WATERMARK', 'MOVED'], rows);
}

function deadLetterLine(tasks: readonly TaskReport[]): string {
  const totals = new Map<string, number>();
  for (const [reason, letters] of tasks.flatMap(({ counts }) => Object.entries(counts.deadLetters))) {
    totals.set(reason, (totals.get(reason) ?? 0) + letters);
  }
  const parts = [...totals].sort(([, a], [, b]) => b - a).map(([reason, letters]) => `${letters} ${reason}`);
  return `Dead letters since each task was taken over: ${parts.join(', ') || 'none'}`;
}

function problemLines(workers: StatusView['workers'], tasks: readonly TaskReport[]): string[] {
  const problems = [
    ...workers.map((worker) => ('report' in worker ? worker.report.problem : undefined)),
    ...tasks.flatMap(({ problem, sync }) => [problem, sync?.problem]),
  ];
  const silent = workers.flatMap((worker) => ('error' in worker ? worker.error : []));
  return [
    ...new Set([...silent, ...problems.flatMap((problem) => (problem ? `${problem.reason}: ${problem.message}` : []))]),
  ];
}

function gapLines(tasks: readonly TaskReport[], now: number): string[] {
  return tasks
    .flatMap(({ inputs }) => inputs)
    .flatMap(({ topic, partition, gap }) =>
      gap ? `Skipped ${ago(gap.at, now)}: ${describeGap(topic, partition, gap)}` : [],
    );
}

/** Each warning once, with the tasks that give it. */
function warningLines(tasks: readonly TaskReport[]): string[] {
  return [...new Set(tasks.flatMap(({ warnings = [] }) => warnings))].map((warning) => {
    const ids = tasks
      .filter(({ warnings }) => warnings?.includes(warning))
      .map(({ stage, partition }) => `${stage}-${partition}`);
    return `Warning from ${ids.length > 3 ? count(ids.length, 'task') : ids.join(', ')}: ${warning}`;
  });
}
