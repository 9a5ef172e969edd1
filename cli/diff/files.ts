import type { AggregationFlow } from '../../api/flow.ts';
import { type Manifests, readManifests } from '../../api/manifests.ts';
import { flowIdOf, namespaceOf } from '../../api/metadata.ts';
import { formatDiagnostic } from '../../api/yaml-file.ts';
import { checkPlan } from '../../engine/plan/check.ts';
import { EXIT_USAGE, Failure } from '../failure.ts';
import { inNamespace, type Pair, requireValid, type Side, sideOf } from './side.ts';

/** Pairs the flows of two sets of files by name, and the rest by `flowId`, which is how a flow is renamed. */
export async function pairFiles(oldPath: string, newPath: string): Promise<Pair[]> {
  const [older, newer] = await Promise.all([readManifests([oldPath]), readManifests([newPath])]);
  await requireValid(newer);
  const unpaired = new Set(flowsThatRan(older));
  const take = (flow: AggregationFlow, idOf: (flow: AggregationFlow) => string): AggregationFlow | undefined => {
    const found = [...unpaired].find((old) => idOf(old) === idOf(flow) && mayShareNamespace(old, flow));
    return found && unpaired.delete(found) ? found : undefined;
  };
  const named = newer.flows.map((flow) => take(flow, ({ metadata }) => metadata.name));
  const pairs = newer.flows.map((written, index): Pair => {
    const old = named[index] ?? take(written, flowIdOf);
    const namespace = namespaceOf(old ?? written);
    const flow = inNamespace(written, namespace);
    // A store that neither side holds is kept elsewhere, and this edit does not touch it.
    const name = written.spec.storeRef?.name;
    const isGiven = [older, newer].some(({ stores }) => stores.some(({ metadata }) => metadata.name === name));
    const needsStores = old !== undefined && (isGiven || old.spec.storeRef?.name !== name);
    const before = old && sideOf(inNamespace(old, namespace), old, older, needsStores);
    return { before, after: sideOf(flow, written, newer, needsStores), flow };
  });
  const deleted = (old: AggregationFlow): Side => sideOf(inNamespace(old, namespaceOf(old)), old, older, false);
  return [...pairs, ...[...unpaired].map((old) => ({ before: deleted(old), after: undefined }))];
}

/** A commit that mends a faulty manifest must pass, so such a flow is taken never to have run. */
function flowsThatRan(manifests: Manifests): AggregationFlow[] {
  const unread = manifests.diagnostics.filter(({ warning, position }) => !warning && position === undefined);
  if (unread.length > 0) throw new Failure(unread.map(formatDiagnostic).join('\n'), EXIT_USAGE);
  const flows = manifests.flows.filter((flow) => {
    const errors = checkPlan(flow.spec, { finite: false }).filter(({ warning }) => !warning);
    manifests.report(flow, errors);
    return errors.length === 0;
  });
  if (!manifests.valid) {
    const errors = manifests.diagnostics.filter(({ warning }) => !warning).map(formatDiagnostic);
    console.error([...errors, 'These old manifests are left out. Use --cluster to compare with what runs.'].join('\n'));
  }
  return flows;
}

function mayShareNamespace({ metadata: a }: AggregationFlow, { metadata: b }: AggregationFlow): boolean {
  return (a.namespace ?? b.namespace) === (b.namespace ?? a.namespace);
}
