import { Counter, Gauge, processRegistry } from '../../system/process-metrics.ts';
import type { InputReport, TaskReport } from '../../api/worker-report.ts';
import { REFUSAL_REASONS } from '../../engine/refusal.ts';
import { sourceOf } from '../context.ts';
import type { Supervisor } from '../supervisor.ts';
import type { Worker } from '../worker.ts';

type Labels = Record<string, string | number>;
type Sample = readonly [labels: Labels, value: number | null | undefined];

interface Metric {
  readonly help: string;
  readonly labels: readonly string[];
  samples(tasks: readonly TaskReport[], worker: Worker): Sample[];
}

const PHASES: readonly TaskReport['phase'][] = ['Restoring', 'Running', 'Retrying', 'Stalled', 'Completed'];

function seconds(ms: number | null | undefined): number | undefined {
  return ms === null || ms === undefined ? undefined : ms / 1000;
}

function labelsOf({ stage, partition }: TaskReport): Labels {
  return { stage, task: partition };
}

function perTask(help: string, value: (task: TaskReport, worker: Worker) => Sample[1]): Metric {
  return {
    help,
    labels: ['stage', 'task'],
    samples: (tasks, worker) => tasks.map((task) => [labelsOf(task), value(task, worker)]),
  };
}

/** 1 for each source that a task names. */
function perTaskSource(
  help: string,
  sources: (task: TaskReport, worker: Worker) => readonly string[] | undefined,
): Metric {
  return {
    help,
    labels: ['stage', 'task', 'source'],
    samples: (tasks, worker) =>
      tasks.flatMap((task) =>
        (sources(task, worker) ?? []).map((source): Sample => [{ ...labelsOf(task), source }, 1]),
      ),
  };
}

function perTaskBy<T extends string>(
  help: string,
  label: string,
  kinds: readonly T[],
  value: (task: TaskReport, kind: T) => number,
): Metric {
  return {
    help,
    labels: ['stage', 'task', label],
    samples: (tasks) =>
      tasks.flatMap((task) => kinds.map((kind): Sample => [{ ...labelsOf(task), [label]: kind }, value(task, kind)])),
  };
}

function perInput(help: string, value: (input: InputReport) => Sample[1]): Metric {
  return {
    help,
    labels: ['stage', 'topic', 'partition'],
    samples: (tasks) =>
      tasks.flatMap(({ stage, inputs }) =>
        inputs.map((input): Sample => [{ stage, topic: input.topic, partition: input.partition }, value(input)]),
      ),
  };
}

function perWorker(help: string, value: (worker: Worker) => number): Metric {
  return { help, labels: [], samples: (_, worker) => [[{}, value(worker)]] };
}

/** Names ending in `_total` are counters. They start again whenever a task is taken over. */
const WORKER_METRICS: Readonly<Record<string, Metric>> = {
  mullion_records_total: perTask(
    'Source records read.',
    (task, { context }) => sourceOf(context, task.stage) && task.counts.records,
  ),
  mullion_task_source_info: perTaskSource('1 for the source that the task reads.', (task, { context }) => {
    const source = sourceOf(context, task.stage);
    return source && [source.spec.name];
  }),
  mullion_watermark_held: perTaskSource(
    "1 for the sources behind the input that holds the task's watermark.",
    (task) => task.heldBy?.sources,
  ),
  mullion_table_awaited: perTaskSource('1 while a lookup waits for the table to load.', (task) => task.awaitedTables),
  mullion_tombstones_total: perTask('Source tombstones skipped.', (task) => task.counts.tombstones),
  mullion_filtered_total: perTask('Events that a filter dropped.', (task) => task.counts.filtered),
  mullion_duplicates_total: perTask('Repeats that deduplicate dropped.', (task) => task.counts.duplicates),
  mullion_results_total: perTask('Results committed to sinks.', (task) => task.counts.results),
  mullion_commits_total: perTask('Transactions committed.', (task) => task.counts.commits),
  mullion_dead_letters_total: perTaskBy(
    'Dead letters committed.',
    'reason',
    REFUSAL_REASONS,
    (task, reason) => task.counts.deadLetters[reason] ?? 0,
  ),
  mullion_task_phase: perTaskBy('1 for the phase that the task is in.', 'phase', PHASES, (task, phase) =>
    Number(task.phase === phase),
  ),
  mullion_open_windows: perTask('Open windows, in memory or on the local disk.', (task) => task.openWindows),
  mullion_restored_entries: perTask('Entries restored at the last takeover, so far.', (task) => task.restoredEntries),
  mullion_watermark_timestamp_seconds: perTask("The task's watermark.", (task) => seconds(task.watermark)),
  mullion_input_lag_records: perInput('Records waiting to be read.', (input) => input.lag),
  mullion_input_idle: perInput('1 while the partition is idle.', (input) => Number(input.state === 'Idle')),
  mullion_input_watermark_timestamp_seconds: perInput("The partition's watermark.", (input) =>
    seconds(input.watermark),
  ),
  mullion_input_gap_timestamp_seconds: perInput('When lost records were last skipped.', (input) =>
    seconds(input.gap?.at),
  ),
  mullion_store_pending_records: perTask(
    'State log records that the table does not hold yet.',
    (task) => task.sync?.pendingRecords,
  ),
  mullion_store_sync_timestamp_seconds: perTask('When the table last caught up.', (task) =>
    seconds(task.sync?.lastSyncedAt),
  ),
  mullion_store_sync_failing: perTask('1 while syncs fail.', ({ sync }) => sync && Number(sync.problem !== undefined)),
  mullion_standby_entries: perWorker('Entries in standby caches.', ({ standbys }) =>
    standbys.reduce((sum, { entries }) => sum + entries, 0),
  ),
  mullion_heap_limit_bytes: perWorker(
    'The heap that long-lived objects may take.',
    ({ context }) => context.memory.heapLimit,
  ),
  mullion_state_room_bytes: perWorker(
    'The heap that state may take before it goes to disk.',
    ({ context }) => context.memory.room,
  ),
};

/** Gives the text of one scrape. Nothing is measured between scrapes: the values are the worker's report. */
export function metricsOf(supervisor: Supervisor, flowLabels: Labels): () => Promise<string> {
  const registry = processRegistry();
  registry.setDefaultLabels(flowLabels);
  const instruments = Object.entries(WORKER_METRICS).map(([name, metric]) => {
    const options = { name, help: metric.help, labelNames: metric.labels, registers: [registry] };
    return { metric, instrument: name.endsWith('_total') ? new Counter(options) : new Gauge(options) };
  });
  return () => {
    const { worker } = supervisor;
    const { tasks } = worker.report;
    for (const { metric, instrument } of instruments) {
      instrument.reset();
      for (const [labels, value] of metric.samples(tasks, worker))
        if (typeof value === 'number') instrument.inc(labels, value);
    }
    return registry.metrics();
  };
}
