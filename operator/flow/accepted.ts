import type { FlowSpec } from '../../api/flow.ts';
import type { SecretReader, SecretRef } from '../../api/secrets.ts';
import type { StateRecord } from '../../api/status.ts';
import type { StoreSpec } from '../../api/store.ts';
import { definitionOf } from '../../generations/judge.ts';
import type { Definition } from '../../generations/record.ts';
import type { Flow, ResolvedFlow, Store } from '../context.ts';
import { secretRefsOf } from '../secrets.ts';
import { formerStoresOf } from './moves/former-stores.ts';

export interface NamedStore {
  readonly name: string;
  readonly spec: StoreSpec;
}

/**
 * A spec that passed every check, with its store. Workers are made from this and never from the live spec, so a
 * refused edit does not reach them.
 */
export interface Accepted {
  readonly spec: FlowSpec;
  readonly store?: NamedStore;
  /** A digest of the Secret values that the two refer to. */
  readonly secrets: string;
}

/** What only the operator acts on is pinned to its default, so that changing it restarts no worker. */
export function toAccepted(flow: ResolvedFlow, store: Store | undefined, secrets: string): Accepted {
  return {
    spec: { ...flow.spec, replicas: 1, autoscaling: undefined, suspend: false, deletionPolicy: 'Retain' },
    store: store && {
      name: store.metadata.name,
      spec: { ...store.spec, provisioning: 'Create', deletionPolicy: 'Retain' },
    },
    secrets,
  };
}

export function acceptedOf(record: StateRecord): Accepted {
  return JSON.parse(record.accepted) as Accepted;
}

export function targetOf({ target }: StateRecord): Accepted | undefined {
  return target === undefined ? undefined : (JSON.parse(target) as Accepted);
}

/** As the ledger has it. */
export function definitionFor({ spec, store }: Accepted, secrets: SecretReader | undefined): Promise<Definition> {
  return definitionOf({ spec }, store && { metadata: { name: store.name }, spec: store.spec }, secrets);
}

/** The Secret keys that the flow names, and those that a cleanup of any of its state versions may need. */
export function secretRefsOfFlow({ spec, status }: Flow): SecretRef[] {
  const records = status?.states ?? [];
  const accepted = records.flatMap((record) => [acceptedOf(record), targetOf(record) ?? []]).flat();
  return secretRefsOf([
    { ...spec, worker: undefined },
    accepted.map((old) => [old.spec.kafka, old.store]),
    records.map(formerStoresOf),
  ]);
}

export function wantedReplicas(flow: Flow): number {
  return flow.spec.suspend ? 0 : autoscaledReplicas(flow);
}

/** The autoscaler's last decision, within today's bounds. With no `autoscaling` it is `replicas`. */
export function autoscaledReplicas({ spec: { replicas, autoscaling }, status }: Flow): number {
  if (!autoscaling) return replicas;
  const { replicas: decided = replicas, tasks = Infinity } = status?.autoscaling ?? {};
  return Math.min(Math.max(decided, autoscaling.minReplicas), autoscaling.maxReplicas, tasks);
}
