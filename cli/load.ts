import type { CheckOptions } from '../api/check.ts';
import type { AggregationFlow, FlowSpec } from '../api/flow.ts';
import { readManifests } from '../api/manifests.ts';
import type { Manifests } from '../api/manifests.ts';
import { flowIdOf, namespaceOf, servesNamespace } from '../api/metadata.ts';
import type { Problem } from '../api/problem.ts';
import type { WindowStore } from '../api/store.ts';
import { didYouMean } from '../api/suggest.ts';
import { formatDiagnostic } from '../api/yaml-file.ts';
import { checkFormats } from '../worker/formats/check.ts';
import { EXIT_USAGE, Failure } from './failure.ts';

export type PlanCheck = (spec: FlowSpec) => Promise<Problem[]>;

export interface LoadOptions extends CheckOptions {
  /** The input is a file or a script, so it ends. */
  readonly finite?: boolean;
  /** The command needs nothing of Kafka's settings, so a flow's KafkaConnection may be missing. */
  readonly offline?: boolean;
  /** Warnings count as errors. */
  readonly strict?: boolean;
  /** For a thread that leaves the engine to another. */
  readonly checkPlan?: PlanCheck;
  /** Gets the warnings, in place of standard error. */
  readonly warn?: (report: string) => void;
}

/** Reads and fully checks manifests. Any error ends the command. */
export async function loadManifests(paths: readonly string[], options: LoadOptions = {}): Promise<Manifests> {
  const { finite, strict = false, admitted, checkPlan = planCheck(finite), warn = console.error } = options;
  const manifests = await readManifests(paths, { admitted });
  if (!options.offline && manifests.valid) manifests.requireConnections();
  await checkManifests(manifests, checkPlan);
  const report = manifests.diagnostics.map(formatDiagnostic).join('\n');
  if (!manifests.valid || (strict && report !== '')) throw new Failure(report, EXIT_USAGE);
  const { flows, stores, connections, snapshots } = manifests;
  if ([flows, stores, connections, snapshots].every(({ length }) => length === 0)) {
    throw new Failure(`There is no AggregationFlow or WindowStore in ${paths.join(', ')}.`, EXIT_USAGE);
  }
  if (report !== '') warn(report);
  return manifests;
}

/** Adds to `diagnostics` what the schema cannot find. */
export async function checkManifests(manifests: Manifests, checkPlan = planCheck()): Promise<void> {
  for (const flow of manifests.flows) {
    const formats = await checkFormats(flow.spec);
    manifests.report(flow, [...(await checkPlan(flow.spec)), ...formats, ...sharedIdentity(flow, manifests)]);
  }
}

function planCheck(finite = false): PlanCheck {
  return async (spec) => (await import('../engine/plan/check.ts')).checkPlan(spec, { finite });
}

function sharedIdentity(flow: AggregationFlow, { flows }: Manifests): Problem[] {
  const first = flows.find((other) => flowIdOf(other) === flowIdOf(flow) && namespaceOf(other) === namespaceOf(flow));
  if (first === undefined || first.metadata.name === flow.metadata.name) return [];
  const message = `The flow "${first.metadata.name}" has the same flowId, and two flows cannot share their state.`;
  return [{ path: ['spec', 'flowId'], message, warning: true }];
}

/** The only flow, or the one that `--flow` names, as `name` or `namespace/name`. */
export function oneFlow({ flows }: Manifests, name?: string): AggregationFlow {
  const fullName = (flow: AggregationFlow): string => `${namespaceOf(flow)}/${flow.metadata.name}`;
  const [flow, ...others] = flows.filter(
    (each) => name === undefined || [each.metadata.name, fullName(each)].includes(name),
  );
  if (flow && others.length === 0) return flow;
  if (flows.length === 0) throw new Failure('The files hold no AggregationFlow.', EXIT_USAGE);
  const names = flows.map((each) => (each.metadata.namespace ? fullName(each) : each.metadata.name));
  const fault = flow
    ? 'There is more than one flow. Choose one with --flow.'
    : `No flow is named "${name}".${didYouMean(name ?? '', names)}`;
  throw new Failure(`${fault} The files hold ${names.join(', ')}.`, EXIT_USAGE);
}

/** The store that a flow refers to, or undefined if it refers to none. */
export function storeOf({ stores }: Manifests, flow: AggregationFlow): WindowStore | undefined {
  const name = flow.spec.storeRef?.name;
  if (name === undefined) return undefined;
  const namespace = namespaceOf(flow);
  const store = stores.findLast((each) => each.metadata.name === name && servesNamespace(each, namespace));
  if (store) return store;
  const fault = `The flow uses the WindowStore "${name}" of namespace "${namespace}", which is in none of the files.`;
  throw new Failure(`${fault} Add its manifest to the call.`, EXIT_USAGE);
}
