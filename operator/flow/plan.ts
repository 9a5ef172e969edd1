// Decides what one reconcile of a flow does. It reads nothing and writes nothing.
import type { StateRecord } from '../../api/status.ts';
import type { WorkerReport } from '../../api/worker-report.ts';
import type { Flow } from '../context.ts';
import { canonicalJson } from '../digest.ts';
import type { Outcome } from '../outcome.ts';
import { acceptedOf, wantedReplicas, type Accepted } from './accepted.ts';
import { recordUpdatesFrom } from './health/observer.ts';

/** All that the plan may go by. */
export interface Observed {
  readonly flow: Flow;
  /** The record of the state version that the workers run on. */
  readonly active: StateRecord | undefined;
  /** The live spec if it passed every check, or else what stands in its way. A completed flow is not checked. */
  readonly examined: Accepted | Outcome | undefined;
  /** The last check of the topics was for the examined spec, and found them in order. */
  readonly hasTopics: boolean;
  /** Some worker, or their Deployment, is of another state version than the spec's. */
  readonly hasStrayWorkers: boolean;
  readonly reports: readonly WorkerReport[];
}

export type WorkersPlan =
  | { readonly kind: 'none' }
  | { readonly kind: 'run'; readonly accepted: Accepted }
  | { readonly kind: 'complete'; readonly cause: string }
  /** Makes the spec's state version the active one. Its workers start in a later reconcile. */
  | { readonly kind: 'switchVersion'; readonly stopFirst: boolean };

export interface FlowPlan {
  /** Why the live spec is not accepted. The workers keep the last one that was. */
  readonly hindrance?: Outcome;
  /** What the workers' reports prove about the active state version. */
  readonly recordUpdates: Partial<StateRecord>;
  /** The spec whose topics are made or checked, and which is then recorded as accepted. */
  readonly provision?: Accepted;
  /** `provision` is a new spec. Workers get it in a later reconcile, once the status holds it. */
  readonly isNewSpec: boolean;
  readonly workers: WorkersPlan;
}

export function planFlow(observed: Observed): FlowPlan {
  const { flow, active, examined, reports } = observed;
  const isRunning = wantedReplicas(flow) > 0 && active !== undefined && !active.completed;
  const steady: FlowPlan = {
    recordUpdates: active && !active.completed ? recordUpdatesFrom(reports, acceptedOf(active), active) : {},
    provision: isRunning ? acceptedOf(active) : undefined,
    isNewSpec: false,
    workers: activeWorkers(observed),
  };
  if (!examined) return steady;
  if ('reason' in examined) return { ...steady, hindrance: examined };
  if (active?.accepted === canonicalJson(examined)) return steady;
  if (active?.version === flow.spec.stateVersion || !observed.hasTopics)
    return { ...steady, provision: examined, isNewSpec: true };
  const stopFirst = active !== undefined || observed.hasStrayWorkers;
  return { ...steady, provision: undefined, workers: { kind: 'switchVersion', stopFirst } };
}

function activeWorkers({ flow, active }: Observed): WorkersPlan {
  if (!active) return { kind: 'none' };
  if (!active.completed) return { kind: 'run', accepted: acceptedOf(active) };
  const stopAt = flow.spec.sources ? 'its stopAt' : 'source.stopAt';
  return { kind: 'complete', cause: `Every partition has reached ${stopAt}, and every result is committed.` };
}
