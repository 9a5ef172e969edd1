import type { Finding } from '../kube/conditions.ts';
import { waiting, type Outcome } from '../outcome.ts';
import type { FlowPlan } from './plan.ts';

/** How a reconcile ended. */
export interface Summary {
  readonly outcome: Outcome;
  readonly producing?: Finding;
  readonly warnings?: readonly string[];
  /** The next step need only wait for this status to be written. */
  readonly continues?: boolean;
}

export const PROVISIONING: Summary = {
  outcome: waiting('Provisioning', 'The flow is being checked and its topics made.'),
  continues: true,
};

/** What each step of a plan gave. */
export interface Applied {
  readonly topicFault: Outcome | undefined;
  readonly moveFault: Outcome | undefined;
  readonly running: Summary;
  readonly sweeping: Outcome | undefined;
}

/** Old state that cannot be removed is only a warning, since the flow runs well without that. */
export function summarize(plan: FlowPlan, { topicFault, moveFault, running, sweeping }: Applied): Summary {
  const clearing = moveFault?.reason === 'CleanupBlocked' ? moveFault : undefined;
  const blocked = [clearing, sweeping].flatMap((outcome) => outcome?.message ?? []);
  const warnings = [...(plan.warnings ?? []), ...(running.warnings ?? []), ...blocked];
  // A state version is often left because its cluster is gone.
  const moveMatters = !clearing && plan.workers.kind !== 'switchVersion';
  const hindrance = plan.hindrance ?? topicFault ?? (moveMatters ? moveFault : undefined);
  if (!hindrance) return { ...running, ...(plan.isNewSpec && PROVISIONING), warnings };
  const isWorse = running.outcome.kind === 'stalled' && hindrance.kind !== 'stalled';
  return { producing: running.producing, outcome: isWorse ? running.outcome : hindrance, warnings };
}
