import type { AggregationFlow } from '../../api/flow.ts';
import type { Manifests } from '../../api/manifests.ts';
import { flowIdOf } from '../../api/metadata.ts';
import type { SecretValues } from '../../api/secret-manifests.ts';
import { formatDiagnostic } from '../../api/yaml-file.ts';
import type { Flow, ResolvedFlow, Store } from '../../operator/context.ts';
import { type Accepted, toAccepted } from '../../operator/flow/accepted.ts';
import { EXIT_USAGE, Failure } from '../failure.ts';
import { checkManifests, storeOf } from '../load.ts';

/** A flow before or after an edit. */
export interface Side {
  readonly namespace: string;
  readonly name: string;
  readonly flowId: string;
  readonly deletionPolicy: Flow['spec']['deletionPolicy'];
  /** As the operator would record it. */
  readonly accepted: Accepted;
  /** Those that the files hold. */
  readonly secrets?: SecretValues;
}

/** Only a cluster knows these. */
export interface OldSide extends Side {
  readonly completed?: boolean;
  /** Set if the new `stateVersion` is not the one that runs, but was retained. */
  readonly retained?: Accepted;
}

export type Pair =
  | { readonly before: OldSide; readonly after: undefined }
  | { readonly before: OldSide | undefined; readonly after: Side; readonly flow: ResolvedFlow };

/** Without `needsStore`, a store that the files lack is left out. */
export function sideOf(flow: ResolvedFlow, written: AggregationFlow, manifests: Manifests, needsStore: boolean): Side {
  const { metadata, spec } = flow;
  const store = needsStore ? (storeOf(manifests, written) as Store | undefined) : undefined;
  return {
    namespace: metadata.namespace,
    name: metadata.name,
    flowId: flowIdOf(flow),
    deletionPolicy: spec.deletionPolicy,
    accepted: toAccepted(flow, store, ''),
    secrets: manifests.secretsIn(metadata.namespace),
  };
}

export function inNamespace(flow: AggregationFlow, namespace: string): ResolvedFlow {
  return { ...flow, metadata: { namespace, ...flow.metadata } } as ResolvedFlow;
}

/** Any error ends the command. Warnings are for `validate` to give. */
export async function requireValid(manifests: Manifests): Promise<void> {
  await checkManifests(manifests);
  const errors = manifests.diagnostics.filter(({ warning }) => !warning);
  if (errors.length > 0) throw new Failure(errors.map(formatDiagnostic).join('\n'), EXIT_USAGE);
}
