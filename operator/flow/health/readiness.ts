import { isReadyReason, READY_REASONS } from '../../../api/reasons.ts';
import { STALL_REASONS, type WorkerProblem, type WorkerReport } from '../../../api/worker-report.ts';
import type { Flow } from '../../context.ts';
import { done, stalled, waiting, type Outcome } from '../../outcome.ts';
import { wantedReplicas } from '../accepted.ts';
import type { Deployment, Pod } from '../workers/pods.ts';
import { flowTasksOf, problemsOf, tasksOf } from './reports.ts';

const CONTAINER_TROUBLES: Readonly<Record<string, string>> = {
  ErrImagePull: "Its image cannot be pulled. Check the image's name and the pull secrets.",
  ImagePullBackOff: "Its image cannot be pulled. Check the image's name and the pull secrets.",
  ErrImageNeverPull: "Its image is not on the node. Check the image's name and pull policy.",
  InvalidImageName: "Its image's name is not valid.",
  CreateContainerConfigError: 'Its container cannot be made. `kubectl describe pod` says why.',
  CrashLoopBackOff: 'It keeps exiting. `kubectl logs --previous` says why.',
};

export interface Sighting {
  readonly deployment: Deployment;
  readonly pods: readonly Pod[];
  readonly reports: readonly WorkerReport[];
}

export function readinessOf(flow: Flow, sighting: Sighting): Outcome {
  const { deployment, pods, reports } = sighting;
  const replicas = wantedReplicas(flow);
  if (replicas === 0) {
    const cause = flow.spec.suspend ? 'The flow is suspended.' : 'The flow is scaled to 0.';
    const stopping = pods.length > 0 || (deployment.status?.replicas ?? 0) > 0;
    return stopping
      ? waiting('WorkersStopping', `${cause} The workers are stopping.`)
      : done('Suspended', `${cause} Its state is kept.`);
  }
  const hindrance = problemOutcome(problemsOf(reports)) ?? rolloutOutcome(sighting, replicas);
  if (hindrance) return hindrance;
  const tasks = tasksOf(reports);
  const unowned = reports.length >= replicas && tasks.length < flowTasksOf(reports);
  if (unowned || tasks.some(({ phase }) => phase === 'Restoring')) {
    return waiting('Restoring', 'The workers are taking their tasks over and loading their state.');
  }
  return done('Running', replicas === 1 ? 'The worker is running.' : `All ${replicas} workers are running.`);
}

function problemOutcome(problems: readonly WorkerProblem[]): Outcome | undefined {
  for (const reason of STALL_REASONS) {
    const stall = problems.find((problem) => problem.reason === reason);
    if (stall) return { ...stalled(reason, stall.message), quoted: true };
  }
  const [first] = problems;
  if (!first) return undefined;
  const { reason, message } = first;
  const isFault = isReadyReason(reason) && ['retry', 'stall'].includes(READY_REASONS[reason]);
  return { ...waiting(isFault ? reason : 'WorkerRetrying', message), quoted: true };
}

function rolloutOutcome(
  { deployment: { metadata, status = {} }, pods }: Sighting,
  wanted: number,
): Outcome | undefined {
  const { observedGeneration, replicas = 0, updatedReplicas = 0, availableReplicas = 0, conditions = [] } = status;
  const current = observedGeneration === metadata.generation;
  if (current && [replicas, updatedReplicas, availableReplicas].every((count) => count === wanted)) return undefined;
  const refusal = conditions.find(({ type, status }) => type === 'ReplicaFailure' && status === 'True');
  if (current && refusal) {
    // Each try is for a pod of another name.
    const cause = refusal.message?.replace(/^pods "[^"]*" is /, '') ?? '';
    return stalled(
      'WorkersRejected',
      `Kubernetes refuses the workers' pods. Check spec.worker and the namespace's quota and policies: ${cause}`,
    );
  }
  const trouble = pods.map(troubleOf).find((text) => text !== undefined);
  if (current && conditions.some(({ reason }) => reason === 'ProgressDeadlineExceeded')) {
    return stalled(
      'WorkersFailing',
      `The workers have not become ready. ${trouble ?? '`kubectl describe pod` says why.'}`,
    );
  }
  return waiting(
    'WorkersStarting',
    trouble ?? `Waiting for ${wanted === 1 ? 'the worker' : `${wanted} workers`} to be up to date and ready.`,
  );
}

function troubleOf({ metadata, status }: Pod): string | undefined {
  const unscheduled = status?.conditions?.some(({ reason }) => reason === 'Unschedulable');
  if (unscheduled)
    return `No node can take the pod ${metadata.name}. Check the resources and scheduling in spec.worker.`;
  const { state, lastState } = status?.containerStatuses?.[0] ?? {};
  const reason = state?.waiting?.reason ?? '';
  if (!Object.hasOwn(CONTAINER_TROUBLES, reason)) return undefined;
  const outOfMemory = lastState?.terminated?.reason === 'OOMKilled';
  return `The pod ${metadata.name} does not run. ${outOfMemory ? 'It ran out of memory. Raise spec.worker.resources.limits.memory.' : CONTAINER_TROUBLES[reason]}`;
}
