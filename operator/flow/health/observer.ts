import { flowIdOf } from '../../../api/metadata.ts';
import type { Condition, StateRecord } from '../../../api/status.ts';
import type { TaskReport, WorkerReport } from '../../../api/worker-report.ts';
import { namesOf } from '../../../kafka/layout.ts';
import type { Flow } from '../../context.ts';
import type { Finding } from '../../kube/conditions.ts';
import type { Outcome } from '../../outcome.ts';
import { wantedReplicas, type Accepted } from '../accepted.ts';
import { startsOf } from '../warnings.ts';
import type { Pod } from '../workers/pods.ts';
import { type Production, QUIET_MS } from './evidence.ts';
import { ReportPoller } from './poller.ts';
import { diagnose } from './producing.ts';
import { readinessOf, type Sighting } from './readiness.ts';
import { flowTasksOf, problemsOf, tasksOf } from './reports.ts';
import { ResultTracker } from './tally.ts';

export const NOT_RUNNING: Production = {
  status: 'Unknown',
  reason: 'NotRunning',
  message: 'Not every task is running. The Ready condition says why.',
};

const UNREACHABLE: Production = {
  status: 'Unknown',
  reason: 'WorkersUnreachable',
  message: "Not every worker answers the operator. Let the operator's pods reach port 8080 of the workers' pods.",
};

export interface Health {
  readonly outcome: Outcome;
  readonly producing: Finding;
  readonly warnings: readonly string[];
}

/** What the workers' reports prove about the state that they run on. */
export function recordUpdatesFrom(
  reports: readonly WorkerReport[],
  { spec }: Accepted,
  record: StateRecord,
): Partial<StateRecord> {
  const reasons = problemsOf(reports).map(({ reason }) => reason);
  const working = tasksOf(reports).filter(({ phase }) => phase === 'Running' || phase === 'Completed');
  const completed = reports.some((report) => report.completed);
  const allWork = completed || (working.length > 0 && working.length >= flowTasksOf(reports));
  if (reasons.includes('FlowIdInUse')) return { owned: false };
  if (reasons.includes('IncompatibleEdit')) return { disputed: true };
  if (!allWork) return {};
  return {
    disputed: undefined,
    ...(record.startedFrom === undefined && startsOf(spec)),
    ...(completed && { completed }),
    ...(spec.kafka.topics.provisioning === 'Create' && { owned: true }),
  };
}

/** Follows one flow's workers from report to report. */
export class Observer {
  private readonly poller = new ReportPoller();
  private readonly tracker = new ResultTracker();
  private readonly createdAt = Date.now();
  /** What an earlier leader had found. Counts alone cannot tell a new one when the last result was written. */
  private inherited: Condition | undefined;

  constructor(inherited: Condition | undefined) {
    this.inherited = inherited?.status === 'False' ? inherited : undefined;
  }

  get byPod(): ReportPoller['byPod'] {
    return this.poller.byPod;
  }

  poll(flow: Flow, record: StateRecord, pods: readonly Pod[]): Promise<WorkerReport[]> {
    const staying = pods.filter(({ metadata }) => !metadata.deletionTimestamp);
    return this.poller.poll(staying, flowIdOf(flow), record);
  }

  assess(flow: Flow, accepted: Accepted, sighting: Sighting): Health {
    const { reports } = sighting;
    const outcome = readinessOf(flow, sighting);
    const [replicas, flowTasks, tasks] = [wantedReplicas(flow), flowTasksOf(reports), tasksOf(reports)];
    const surplus = `spec.replicas: The flow has ${flowTasks} tasks, so only ${flowTasks} of its ${replicas} workers have work. Lower replicas.`;
    const warnings = flowTasks > 0 && replicas > flowTasks && !flow.spec.autoscaling ? [surplus] : [];
    const allRun =
      replicas > 0 &&
      tasks.length >= Math.max(flowTasks, 1) &&
      tasks.every(({ phase }) => phase === 'Running' || phase === 'Completed');
    const unheard = outcome.reason === 'Running' && reports.length < replicas;
    const producing = allRun ? this.production(flow, accepted, tasks) : unheard ? UNREACHABLE : NOT_RUNNING;
    return { outcome, producing, warnings };
  }

  private production(flow: Flow, accepted: Accepted, tasks: readonly TaskReport[]): Finding {
    const { spec } = accepted;
    const now = Date.now();
    const { lastResultAt, stages, firstSeen } = this.tracker.observe(tasks, now);
    const stillHolds =
      firstSeen && now - this.createdAt < QUIET_MS && this.inherited?.observedGeneration === flow.metadata.generation;
    if (!stillHolds) this.inherited = undefined;
    const deadLetterTopic = spec.deadLetter?.topic ?? namesOf({ ...flow, spec }).defaultDeadLetterTopic;
    return this.inherited ?? diagnose({ spec, deadLetterTopic, tasks, stages, lastResultAt, now });
  }
}
