import { stringify } from 'yaml';
import { API_VERSION } from '../../../api/fields.ts';
import { GENERATION_ANNOTATION } from '../../../api/metadata.ts';
import type { WorkerSpec } from '../../../api/pod.ts';
import type { SecretRef } from '../../../api/secrets.ts';
import type { Flow, WorkerDefaults } from '../../context.ts';
import { canonicalJson, digestOf } from '../../digest.ts';
import { controlledBy, FLOWS, type Draft, type ObjectName } from '../../kube/objects.ts';
import { secretRefsOf } from '../../secrets.ts';
import { wantedReplicas, type Accepted } from '../accepted.ts';
import { FLOW_LABEL, GENERATION_LABEL, MANAGED_BY_LABEL, STATE_VERSION_LABEL, WORKER_PORT_NAME } from './pods.ts';
import { localDisk } from './storage.ts';

const CONFIG_DIR = '/etc/mullion/flow';
const SECRETS_DIR = '/etc/mullion/secrets';
const MANIFESTS = 'manifests.yaml';
export const SPEC_ANNOTATION = 'mullion.dev/spec';
export const SECRETS_ANNOTATION = 'mullion.dev/secrets';
const PORT = 8080;
const DEFAULT_RESOURCES = { requests: { cpu: '100m', memory: '256Mi' } };

interface PodTemplate {
  readonly metadata: { readonly annotations: Readonly<Record<string, string>> };
  readonly spec: object;
}

export interface WorkerObjects {
  readonly configMap: Draft & { readonly data: object };
  readonly deployment: Draft & { readonly spec: { readonly replicas: number; readonly template: PodTemplate } };
  readonly budget: Draft & { readonly spec: object };
}

export interface Rollout {
  readonly generation: number;
  /** Some pods are of a generation that the state has left. They do no work, so all are replaced at once. */
  readonly hasIdlePods: boolean;
}

const FIRST_GENERATION: Rollout = { generation: 0, hasIdlePods: false };

export function childName({ metadata: { namespace, name } }: Flow): ObjectName {
  return { namespace, name: `${name}-worker` };
}

export function selectorOf({ metadata }: Flow): Record<string, string> {
  return { 'app.kubernetes.io/name': 'mullion-worker', [FLOW_LABEL]: metadata.name };
}

/** None of the flow's own labels or annotations is copied: Argo CD would take the copy for its own, and prune it. */
export function workerObjects(
  flow: Flow,
  accepted: Accepted,
  defaults: WorkerDefaults,
  { generation, hasIdlePods }: Rollout = FIRST_GENERATION,
): WorkerObjects {
  const selector = { matchLabels: selectorOf(flow) };
  const labels = {
    ...selector.matchLabels,
    [MANAGED_BY_LABEL]: 'mullion',
    [STATE_VERSION_LABEL]: `${accepted.spec.stateVersion}`,
  };
  const metadata = { ...childName(flow), labels, ownerReferences: [controlledBy(FLOWS, flow)] };
  const documents = workerDocuments(flow, accepted, generation);
  const { podLabels, podAnnotations } = accepted.spec.worker ?? {};
  const annotations = {
    ...podAnnotations,
    [SPEC_ANNOTATION]: digestOf(documents),
    [SECRETS_ANNOTATION]: accepted.secrets,
  };
  const template = {
    metadata: {
      labels: { ...podLabels, ...labels, [GENERATION_LABEL]: generation > 0 ? `${generation}` : undefined },
      annotations,
    },
    spec: podSpec(metadata.name, accepted, secretRefsOf(documents), defaults),
  };
  const rollingUpdate = hasIdlePods ? { maxSurge: '100%', maxUnavailable: '100%' } : { maxSurge: 1, maxUnavailable: 0 };
  const strategy = { type: 'RollingUpdate', rollingUpdate };
  const deploymentSpec = { replicas: wantedReplicas(flow), revisionHistoryLimit: 2, strategy, selector, template };
  const text = documents
    .map((document) => stringify(JSON.parse(canonicalJson(document)), { lineWidth: 0 }))
    .join('---\n');
  return {
    configMap: { metadata, data: { [MANIFESTS]: text } },
    deployment: { metadata, spec: deploymentSpec },
    budget: { metadata, spec: { selector, maxUnavailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow' } },
  };
}

function workerDocuments(
  { metadata: { namespace, name } }: Flow,
  { spec, store }: Accepted,
  generation: number,
): object[] {
  const flow = {
    apiVersion: API_VERSION,
    kind: 'AggregationFlow',
    metadata: { namespace, name, ...(generation > 0 && { annotations: { [GENERATION_ANNOTATION]: `${generation}` } }) },
    spec: { ...spec, worker: undefined },
  };
  if (!store) return [flow];
  return [
    flow,
    { apiVersion: API_VERSION, kind: 'WindowStore', metadata: { namespace, name: store.name }, spec: store.spec },
  ];
}

function podSpec(
  configMap: string,
  { spec }: Accepted,
  secrets: readonly SecretRef[],
  defaults: WorkerDefaults,
): object {
  const worker = { ...defaults.pod, ...spec.worker, storage: { ...defaults.pod?.storage, ...spec.worker?.storage } };
  const { nodeSelector, affinity, tolerations, topologySpreadConstraints, priorityClassName } = worker;
  const sources = [...new Set(secrets.map(({ name }) => name))].map((name) => ({
    secret: {
      name,
      items: secrets.filter((ref) => ref.name === name).map(({ key }) => ({ key, path: `${name}/${key}` })),
    },
  }));
  const hasSecrets = sources.length > 0;
  const { volume, fsGroup } = localDisk(worker.storage);
  return {
    serviceAccountName: worker.serviceAccountName,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: 30,
    securityContext: { runAsNonRoot: true, fsGroup, seccompProfile: { type: 'RuntimeDefault' } },
    imagePullSecrets:
      defaults.imagePullSecrets.length > 0 ? defaults.imagePullSecrets.map((name) => ({ name })) : undefined,
    containers: [container(worker, hasSecrets, defaults)],
    volumes: [
      { name: 'flow', configMap: { name: configMap } },
      ...(hasSecrets ? [{ name: 'secrets', projected: { sources } }] : []),
      volume,
    ],
    nodeSelector,
    affinity,
    tolerations,
    topologySpreadConstraints,
    priorityClassName,
  };
}

function container(worker: WorkerSpec, hasSecrets: boolean, defaults: WorkerDefaults): object {
  const { image, resources } = worker;
  const disk = localDisk(worker.storage);
  const probe = (path: string, periodSeconds: number, failureThreshold: number): object => ({
    httpGet: { path, port: WORKER_PORT_NAME },
    periodSeconds,
    timeoutSeconds: 5,
    failureThreshold,
  });
  const memoryLimit = {
    name: 'MULLION_MEMORY_LIMIT',
    valueFrom: { resourceFieldRef: { resource: 'limits.memory', divisor: '1' } },
  };
  return {
    name: 'worker',
    image: (defaults.allowImageOverride ? image : undefined) ?? defaults.image,
    imagePullPolicy: defaults.imagePullPolicy,
    args: [
      ...['worker', `${CONFIG_DIR}/${MANIFESTS}`, '--secrets-dir', SECRETS_DIR],
      ...['--installation', defaults.installation, '--managed', '--host', '0.0.0.0', '--port', `${PORT}`],
    ],
    env: [...disk.env, ...(resources?.limits?.memory === undefined ? [] : [memoryLimit])],
    ports: [{ name: WORKER_PORT_NAME, containerPort: PORT }],
    resources: resources ?? DEFAULT_RESOURCES,
    startupProbe: probe('/healthz', 1, 180),
    livenessProbe: probe('/healthz', 10, 6),
    readinessProbe: probe('/readyz', 2, 5),
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    volumeMounts: [
      { name: 'flow', mountPath: CONFIG_DIR, readOnly: true },
      ...(hasSecrets ? [{ name: 'secrets', mountPath: SECRETS_DIR, readOnly: true }] : []),
      disk.mount,
    ],
  };
}
