import type { AggregationFlow } from './flow.ts';

/** The parts of a Kubernetes object's metadata that Mullion reads. */
export interface Metadata {
  name: string;
  /** A manifest in a file may have none. */
  namespace?: string;
  uid?: string;
  generation?: number;
  resourceVersion?: string;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
}

export function namespaceOf({ metadata }: { readonly metadata: Pick<Metadata, 'namespace'> }): string {
  return metadata.namespace ?? 'default';
}

export function flowIdOf(flow: AggregationFlow): string {
  return flow.spec.flowId ?? flow.metadata.name;
}
