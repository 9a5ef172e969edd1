import type { KubeObject } from '../../kube/objects.ts';

export const FLOW_LABEL = 'mullion.dev/flow';
export const STATE_VERSION_LABEL = 'mullion.dev/state-version';
export const GENERATION_LABEL = 'mullion.dev/generation';
export const MANAGED_BY_LABEL = 'app.kubernetes.io/managed-by';
export const WORKER_PORT_NAME = 'http';

/** A pod on a dead node never ends by itself. Fencing makes it harmless, so it is not waited for beyond this. */
const OVERDUE_MS = 60_000;

interface WorkloadCondition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
}

export interface Pod extends KubeObject {
  readonly spec: {
    readonly containers: readonly {
      readonly ports?: readonly { readonly name?: string; readonly containerPort: number }[];
    }[];
  };
  readonly status?: {
    readonly phase?: string;
    readonly podIP?: string;
    readonly conditions?: readonly WorkloadCondition[];
    readonly containerStatuses?: readonly {
      readonly state?: { readonly waiting?: { readonly reason?: string } };
      readonly lastState?: { readonly terminated?: { readonly reason?: string } };
    }[];
  };
}

export interface Deployment extends KubeObject {
  readonly spec: {
    readonly replicas?: number;
    readonly strategy?: object;
    readonly template?: { readonly metadata?: Pick<KubeObject['metadata'], 'annotations'> };
  };
  readonly status?: {
    readonly observedGeneration?: number;
    readonly replicas?: number;
    readonly updatedReplicas?: number;
    readonly readyReplicas?: number;
    readonly availableReplicas?: number;
    readonly conditions?: readonly WorkloadCondition[];
  };
}

export function trimPod({ metadata, spec, status }: Pod): Pod {
  const containers = spec.containers.map(({ ports }) => ({ ports }));
  return { metadata: { ...metadata, managedFields: undefined }, spec: { containers }, status };
}

export function statusPortOf({ spec }: Pod): number | undefined {
  return spec.containers.flatMap(({ ports = [] }) => ports).find(({ name }) => name === WORKER_PORT_NAME)
    ?.containerPort;
}

export function mayBeRunning({ metadata, status }: Pod): boolean {
  if (status?.phase === 'Succeeded' || status?.phase === 'Failed') return false;
  return !metadata.deletionTimestamp || Date.now() < Date.parse(metadata.deletionTimestamp) + OVERDUE_MS;
}
