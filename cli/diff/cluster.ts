import { type Manifests, readManifests } from '../../api/manifests.ts';
import { flowIdOf, type Metadata } from '../../api/metadata.ts';
import { connectionsOf } from '../../api/resolve-kafka.ts';
import type { Flow } from '../../operator/context.ts';
import { acceptedOf } from '../../operator/flow/accepted.ts';
import type { ClusterFlags } from '../../operator/inspect/inspector.ts';
import { type LiveObjects, readNamespaces } from '../../operator/inspect/namespace-reader.ts';
import { inNamespace, type OldSide, type Pair, requireValid, sideOf } from './side.ts';

/** Pairs each flow that the files hold or touch with what the operator last accepted for it. */
export async function pairWithCluster(paths: readonly string[], flags: ClusterFlags): Promise<Pair[]> {
  const manifests = await readManifests(paths);
  const given = [...manifests.flows, ...manifests.stores, ...manifests.connections];
  const live = await readNamespaces(
    given.map(({ metadata }) => metadata.namespace),
    flags,
  );
  fillIn(manifests, live);
  if (manifests.valid) manifests.requireConnections();
  await requireValid(manifests);
  return manifests.flows.map((written) => {
    const flow = inNamespace(written, live.namespace);
    const neighbours = live.flows.filter(({ metadata }) => metadata.namespace === flow.metadata.namespace);
    const old =
      neighbours.find(({ metadata }) => metadata.name === flow.metadata.name) ??
      neighbours.find((each) => flowIdOf(each) === flowIdOf(flow));
    return {
      before: old && oldSideOf(old, flow.spec.stateVersion),
      after: sideOf(flow, written, manifests, true),
      flow,
    };
  });
}

/** Adds what the files leave as it is: other stores and connections, and the flows that use the files' own. */
function fillIn(manifests: Manifests, live: LiveObjects): void {
  const holds = (objects: readonly { metadata: Metadata }[], name: string | undefined, namespace: string): boolean =>
    objects.some(({ metadata }) => metadata.name === name && (metadata.namespace ?? live.namespace) === namespace);
  const missing = <T extends Pick<Flow, 'metadata'>>(
    all: readonly T[],
    given: readonly { metadata: Metadata }[],
  ): T[] => all.filter(({ metadata }) => !holds(given, metadata.name, metadata.namespace));
  const isTouched = ({ metadata: { namespace }, spec }: Flow): boolean =>
    holds(manifests.stores, spec.storeRef?.name, namespace) ||
    connectionsOf(spec).some(({ name }) => holds(manifests.connections, name, namespace));
  const flows = missing(live.flows, manifests.flows).filter(isTouched);
  const others = [...missing(live.stores, manifests.stores), ...missing(live.connections, manifests.connections)];
  const objects = [...flows, ...others].map(({ apiVersion, kind, metadata: { name, namespace }, spec }) => {
    // With no namespace, a store also serves a manifest that has none.
    const servesAny = kind !== 'AggregationFlow' && namespace === live.namespace;
    return { apiVersion, kind, metadata: servesAny ? { name } : { name, namespace }, spec };
  });
  manifests.addText('(the cluster)', JSON.stringify(objects));
}

function oldSideOf(flow: Flow, stateVersion: number): OldSide | undefined {
  const { metadata, spec, status } = flow;
  const records = status?.states?.filter(({ phase }) => phase !== 'Deleting') ?? [];
  const wanted = records.find(({ version }) => version === stateVersion);
  const running = records.find(({ phase }) => phase === 'Active') ?? wanted;
  if (running === undefined) return undefined;
  return {
    namespace: metadata.namespace,
    name: metadata.name,
    flowId: flowIdOf(flow),
    deletionPolicy: spec.deletionPolicy,
    accepted: acceptedOf(running),
    completed: running.completed,
    retained: wanted && wanted !== running ? acceptedOf(wanted) : undefined,
  };
}
