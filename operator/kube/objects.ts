import { API_VERSION } from '../../api/fields.ts';

/** A kind, as the API server's paths name it. */
export interface Resource {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
}

export const FLOWS: Resource = { apiVersion: API_VERSION, kind: 'AggregationFlow', plural: 'aggregationflows' };
export const STORES: Resource = { apiVersion: API_VERSION, kind: 'WindowStore', plural: 'windowstores' };
export const CONNECTIONS: Resource = { apiVersion: API_VERSION, kind: 'KafkaConnection', plural: 'kafkaconnections' };
export const SNAPSHOTS: Resource = { apiVersion: API_VERSION, kind: 'FlowSnapshot', plural: 'flowsnapshots' };
export const CONFIG_MAPS: Resource = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' };
export const EVENTS: Resource = { apiVersion: 'v1', kind: 'Event', plural: 'events' };
export const NAMESPACES: Resource = { apiVersion: 'v1', kind: 'Namespace', plural: 'namespaces' };
export const PODS: Resource = { apiVersion: 'v1', kind: 'Pod', plural: 'pods' };
export const SECRETS: Resource = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets' };
export const DEPLOYMENTS: Resource = { apiVersion: 'apps/v1', kind: 'Deployment', plural: 'deployments' };
export const BUDGETS: Resource = {
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  plural: 'poddisruptionbudgets',
};
export const LEASES: Resource = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', plural: 'leases' };

export interface ObjectName {
  readonly namespace: string;
  readonly name: string;
}

export interface OwnerReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
  readonly controller?: boolean;
  readonly blockOwnerDeletion?: boolean;
}

export interface FieldSet {
  readonly [field: string]: FieldSet | undefined;
}

export interface ObjectMeta extends ObjectName {
  readonly uid: string;
  readonly resourceVersion: string;
  readonly generation?: number;
  readonly creationTimestamp?: string;
  readonly deletionTimestamp?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  readonly finalizers?: string[];
  readonly ownerReferences?: readonly OwnerReference[];
  readonly managedFields?: readonly { readonly manager?: string; readonly fieldsV1?: FieldSet }[];
}

/** An object as the API server holds it. */
export interface KubeObject {
  readonly metadata: ObjectMeta;
}

/** An object to be written, less its `apiVersion` and `kind`. */
export interface Draft {
  readonly metadata: ObjectName & Partial<ObjectMeta>;
  readonly [field: string]: unknown;
}

export function keyOf({ namespace, name }: ObjectName): string {
  return `${namespace}/${name}`;
}

export function nameOf(key: string): ObjectName {
  const [namespace = '', name = ''] = key.split('/');
  return { namespace, name };
}

export function controlledBy({ apiVersion, kind }: Resource, { metadata }: KubeObject): OwnerReference {
  return { apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true, blockOwnerDeletion: true };
}
