import { checkFlow, checkStore } from '../../api/check.ts';
import type { AggregationFlow, FlowSpec } from '../../api/flow.ts';
import { formatProblem } from '../../api/problem.ts';
import type { Problem } from '../../api/problem.ts';
import { resolveFlow } from '../../api/resolve-kafka.ts';
import type { StoreSpec, WindowStore } from '../../api/store.ts';

type Fields = Record<string, unknown>;
type PartialSpec = Fields & { kafka?: object; source?: object; sink?: object; steps?: readonly object[] };

/** A manifest as a user would write it, unchecked. It reads "in", writes "out", and names any step that has no name. */
export function flowManifest(spec: PartialSpec = {}, metadata: Fields = {}) {
  return {
    apiVersion: 'mullion.dev/v1alpha1',
    kind: 'AggregationFlow',
    metadata: { name: 'test', ...metadata },
    spec: {
      ...spec,
      kafka: { bootstrapServers: ['localhost:9092'], ...spec.kafka },
      ...(spec.sources === undefined && { source: { topics: ['in'], ...spec.source } }),
      steps: (spec.steps ?? [{}]).map((step, index) => ({ name: `step${index}`, ...step })),
      ...(spec.sinks === undefined && { sink: { topic: 'out', ...spec.sink } }),
    },
  };
}

export function storeManifest(spec: Fields, metadata: Fields = {}) {
  return { apiVersion: 'mullion.dev/v1alpha1', kind: 'WindowStore', metadata: { name: 'test', ...metadata }, spec };
}

export function connectionManifest(spec: Fields, metadata: Fields = {}) {
  return { apiVersion: 'mullion.dev/v1alpha1', kind: 'KafkaConnection', metadata: { name: 'main', ...metadata }, spec };
}

export function secretManifest(name: string, stringData: Record<string, string>) {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData };
}

function valid<T>(checked: T | Problem[]): T {
  if (Array.isArray(checked)) throw new Error(checked.map(formatProblem).join('\n'));
  return checked;
}

export const makeFlow = (spec?: PartialSpec, metadata?: Fields): AggregationFlow =>
  resolveFlow(valid(checkFlow(flowManifest(spec, metadata))), () => undefined);
export const makeStore = (spec: Fields, metadata?: Fields): WindowStore =>
  valid(checkStore(storeManifest(spec, metadata)));
export const flowSpec = (spec?: PartialSpec): FlowSpec => makeFlow(spec).spec;
export const storeSpec = (spec: Fields): StoreSpec => makeStore(spec).spec;
