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

/** A manifest with no namespace serves any, as it would if it were applied there. */
export function servesNamespace({ metadata }: { readonly metadata: Metadata }, namespace: string): boolean {
  return (metadata.namespace ?? namespace) === namespace;
}

export function flowIdOf(flow: { readonly metadata: Metadata; readonly spec: { readonly flowId?: string } }): string {
  return flow.spec.flowId ?? flow.metadata.name;
}

export const GENERATION_ANNOTATION = 'mullion.dev/generation';

/** The generation of topics and rows that a worker's manifest names. It is not `metadata.generation`. */
export function generationOf({ metadata }: { readonly metadata: Pick<Metadata, 'annotations'> }): number {
  return Number(metadata.annotations?.[GENERATION_ANNOTATION] ?? 0);
}
