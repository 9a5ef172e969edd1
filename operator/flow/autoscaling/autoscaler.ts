import type { AutoscalingStatus } from '../../../api/status.ts';
import type { WorkerReport } from '../../../api/worker-report.ts';
import type { Flow } from '../../context.ts';
import type { Outcome } from '../../outcome.ts';
import { autoscaledReplicas } from '../accepted.ts';
import { flowTasksOf, tasksOf } from '../health/reports.ts';
import { LoadMeter } from './load-meter.ts';
import { decide, NO_HISTORY, totalBusy, type Load } from './policy.ts';

export interface Scaling {
  /** To be recorded. The workers follow the status, so a decision outlives the operator that made it. */
  readonly status?: AutoscalingStatus;
  /** The change and the figures behind it, if there is one. */
  readonly change?: string;
  readonly warnings: readonly string[];
}

/** Chooses one flow's number of workers. */
export class Autoscaler {
  private readonly windowMs: number;
  private readonly meter: LoadMeter;
  private history = NO_HISTORY;

  constructor(windowMs: number) {
    this.windowMs = windowMs;
    this.meter = new LoadMeter(windowMs);
  }

  /** Unless the flow is `Running`, its figures say nothing of its load, and the number stays as it is. */
  review(flow: Flow, outcome: Outcome, reports: readonly WorkerReport[], now = performance.now()): Scaling {
    const { autoscaling } = flow.spec;
    const replicas = autoscaledReplicas(flow);
    const isSteady = outcome.reason === 'Running' && reports.length >= replicas;
    if (!autoscaling || !isSteady) {
      this.meter.reset();
      this.history = { ...this.history, surplus: undefined };
    }
    if (!autoscaling) return { warnings: [] };
    const warnings = warningsOf(flow, reports);
    const tasks = (isSteady && flowTasksOf(reports)) || flow.status?.autoscaling?.tasks;
    if (!isSteady || tasks === undefined) return { status: { replicas, tasks }, warnings };
    if (replicas > tasks) {
      const change = `From ${replicas} workers to ${tasks}, since the flow has only that many tasks.`;
      return { status: { replicas: tasks, tasks }, change, warnings };
    }

    const load = this.meter.measure(reports);
    if (!load) return { status: { replicas, tasks }, warnings };
    const situation = {
      replicas,
      minReplicas: Math.min(autoscaling.minReplicas, tasks),
      maxReplicas: Math.min(autoscaling.maxReplicas, tasks),
      widestStage: 1 + Math.max(...tasksOf(reports).map(({ partition }) => partition)),
      load,
      windowMs: this.windowMs,
      now,
    };
    const decision = decide(situation, this.history);
    this.history = decision.history;
    const change = decision.replicas === replicas ? undefined : explain(replicas, decision.replicas, load);
    return { status: { replicas: decision.replicas, tasks }, change, warnings };
  }
}

function explain(from: number, to: number, load: Load): string {
  const whole = (value: number): string => Math.round(value).toLocaleString('en-US');
  const [average, busiest] = [totalBusy(load) / load.busy.length, Math.max(...load.busy)];
  return (
    `From ${from} ${from === 1 ? 'worker' : 'workers'} to ${to}. ${whole(load.inputRate)} records a second come in and ` +
    `${whole(load.readRate)} are read, with a backlog of ${whole(load.backlog)}. ` +
    `The workers are busy ${whole(100 * average)}% of the time, and the busiest ${whole(100 * busiest)}%.`
  );
}

function warningsOf({ spec }: Flow, reports: readonly WorkerReport[]): string[] {
  const ignored =
    'spec.replicas: With autoscaling it only says how many workers start, so kubectl scale and an HPA have no effect. Remove replicas, or autoscaling.';
  const unmeasured =
    "spec.autoscaling: The workers' image is too old to report how busy they are, so their number stays as it is. Upgrade it.";
  return [
    ...(spec.replicas === 1 ? [] : [ignored]),
    ...(reports.some(({ time }) => time === undefined) ? [unmeasured] : []),
  ];
}
