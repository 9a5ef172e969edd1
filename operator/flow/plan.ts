// Decides what one reconcile of a flow does. It reads nothing and writes nothing.
import type { StateRecord } from '../../api/status.ts';
import type { WorkerReport } from '../../api/worker-report.ts';
import type { Flow } from '../context.ts';
import { canonicalJson } from '../digest.ts';
import type { Outcome } from '../outcome.ts';
import { acceptedOf, wantedReplicas, type Accepted } from './accepted.ts';
import type { Admitted } from './admission.ts';
import { recordUpdatesFrom } from './health/observer.ts';
import type { WantedMove } from './moves/mover.ts';

/** All that the plan may go by. */
export interface Observed {
  readonly flow: Flow;
  /** The record of the state version that the workers run on. */
  readonly active: StateRecord | undefined;
  /** The live spec if it passed every check, or else what stands in its way. A completed flow is not checked. */
  readonly examined: Admitted | Outcome | undefined;
  /** The last check of the topics was for the spec that can be run, and found them in order. */
  readonly hasTopics: boolean;
  /** Some worker, or their Deployment, is of another state version than the spec's. */
  readonly hasStrayWorkers: boolean;
  /** A move or a restore of the active state version is under way. */
  readonly isMoving: boolean;
  readonly reports: readonly WorkerReport[];
}

export type WorkersPlan =
  | { readonly kind: 'none' }
  | { readonly kind: 'run'; readonly accepted: Accepted; readonly generation: number }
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
  /** The live spec is new. Workers get it in a later reconcile, once the status holds it. */
  readonly isNewSpec: boolean;
  /** Absent if the ledger is left alone. With nothing `wanted`, a move that has yet to switch is given up. */
  readonly ledger?: { readonly wanted?: WantedMove };
  readonly workers: WorkersPlan;
  readonly warnings?: readonly string[];
}

export function planFlow(observed: Observed): FlowPlan {
  const { flow, active, examined, reports } = observed;
  const isRunning = wantedReplicas(flow) > 0 && active !== undefined && !active.completed;
  // The ledger may have switched to the target already, so the topics of `accepted` may be past.
  const hasTarget = active?.target !== undefined;
  const hasLeftovers = active?.formerTopics !== undefined || active?.formerStores !== undefined;
  const hasChores = hasTarget || observed.isMoving || (hasLeftovers && flow.spec.deletionPolicy === 'Delete');
  const steady: FlowPlan = {
    recordUpdates: active && !active.completed ? recordUpdatesFrom(reports, acceptedOf(active), active) : {},
    provision: isRunning && !hasTarget ? acceptedOf(active) : undefined,
    isNewSpec: false,
    ledger: active && (isRunning || hasChores) ? {} : undefined,
    workers: activeWorkers(observed),
  };
  if (!examined) return steady;
  if ('reason' in examined) return { ...steady, hindrance: examined };
  const { runnable, move } = examined;
  if (active?.version !== flow.spec.stateVersion) {
    const leaving = { ...steady, provision: undefined, ledger: hasTarget ? {} : undefined };
    if (!observed.hasTopics) return { ...leaving, provision: runnable, isNewSpec: true };
    return {
      ...leaving,
      workers: { kind: 'switchVersion', stopFirst: active !== undefined || observed.hasStrayWorkers },
    };
  }
  if (move) return isRunning ? { ...steady, ledger: { wanted: move } } : { ...steady, warnings: [heldMove(move)] };
  if (active.accepted === canonicalJson(runnable)) return steady;
  return { ...steady, provision: hasTarget ? undefined : runnable, isNewSpec: true };
}

function heldMove({ fields }: WantedMove): string {
  return `${fields.join(', ')}: The edit moves the state, which takes workers. It is carried out once the flow is resumed.`;
}

function activeWorkers({ flow, active }: Observed): WorkersPlan {
  if (!active) return { kind: 'none' };
  if (!active.completed) return { kind: 'run', accepted: acceptedOf(active), generation: active.generation ?? 0 };
  const stopAt = flow.spec.sources ? 'its stopAt' : 'source.stopAt';
  return { kind: 'complete', cause: `Every partition has reached ${stopAt}, and every result is committed.` };
}
