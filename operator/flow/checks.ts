import { checkFlow } from '../../api/check.ts';
import { flowIdOf } from '../../api/metadata.ts';
import { formatProblem, type Problem } from '../../api/problem.ts';
import type { SecretReader } from '../../api/secrets.ts';
import type { StateRecord } from '../../api/status.ts';
import { checkPlan } from '../../engine/plan/check.ts';
import { incompatibleEdit, stateShape } from '../../engine/plan/shape.ts';
import { storeLocation } from '../../stores/open.ts';
import type { Flow, ResolvedFlow, WorkerDefaults } from '../context.ts';
import { faultOf } from '../faults.ts';
import { stalled, waiting, type Outcome } from '../outcome.ts';
import { placeOf } from '../store/backend.ts';
import { acceptedOf, type Accepted } from './accepted.ts';

/** The spec is repeated in the status and in a ConfigMap, and Kubernetes bounds both. */
const MAX_SPEC_BYTES = 256 * 1024;

export interface Verdict {
  readonly refusal?: Outcome;
  readonly warnings: readonly string[];
}

/** Every check that needs nothing but the spec. */
export function judgeSpec(flow: ResolvedFlow, { allowImageOverride }: WorkerDefaults): Verdict {
  const { apiVersion, kind, metadata, spec } = flow;
  const checked = checkFlow({ apiVersion, kind, metadata: { name: metadata.name }, spec });
  const problems: Problem[] = Array.isArray(checked) ? checked : [...checkPlan(spec, { finite: false })];
  if (spec.worker?.image !== undefined && !allowImageOverride) {
    problems.push({
      path: ['spec', 'worker', 'image'],
      message:
        'This installation lets no flow choose its image. Remove the field, or install with worker.allowImageOverride.',
    });
  }
  if (Buffer.byteLength(JSON.stringify(spec)) > MAX_SPEC_BYTES) {
    problems.push({
      path: ['spec'],
      message: `On a cluster a spec may have at most ${MAX_SPEC_BYTES / 1024} KiB. Split the flow.`,
    });
  }
  const errors = problems.filter(({ warning }) => !warning).map(formatProblem);
  return {
    refusal: errors.length > 0 ? stalled('InvalidSpec', errors.slice(0, 5).join(' ')) : undefined,
    warnings: problems.filter(({ warning }) => warning).map(formatProblem),
  };
}

/** Of two flows with one id, the one that has state keeps it, or else the older. */
export function judgeFlowId(flow: Flow, hasState: boolean, neighbours: readonly Flow[]): Outcome | undefined {
  if (hasState) return undefined;
  const seniority = ({ metadata }: Flow): string => `${metadata.creationTimestamp} ${metadata.name}`;
  const rival = neighbours.find(
    (other) =>
      other.metadata.uid !== flow.metadata.uid &&
      flowIdOf(other) === flowIdOf(flow) &&
      (other.status?.states !== undefined || seniority(other) < seniority(flow)),
  );
  if (!rival) return undefined;
  if (rival.metadata.deletionTimestamp)
    return waiting(
      'Provisioning',
      `The flow ${rival.metadata.name} is being deleted, and this one then takes over its flowId.`,
    );
  return stalled(
    'FlowIdInUse',
    `The flow ${rival.metadata.name} has the flowId ${flowIdOf(flow)} already. Delete one of the two, or create this one again with another flowId.`,
  );
}

/** The first field that the recorded state depends on and that `wanted` changes. */
export function changedField(record: StateRecord, wanted: Omit<Accepted, 'secrets'>): string | undefined {
  const old = acceptedOf(record);
  if (old.spec.kafka.resourcePrefix !== wanted.spec.kafka.resourcePrefix) return 'spec.kafka.resourcePrefix';
  // A store may be renamed, as long as it names the same tables.
  const [before, after] = [old, wanted].map(({ store }) => store && storeLocation(store.spec));
  if (before !== after) {
    return old.store?.name === wanted.store?.name
      ? `The backend or table of the WindowStore ${old.store?.name}`
      : 'spec.storeRef';
  }
  const field = incompatibleEdit(stateShape(old.spec), stateShape(wanted.spec));
  return wanted.spec.sources ? field?.replace(/^spec\.source\./, 'spec.sources[].') : field;
}

/** Stores on different servers often have the same table's name, so a new `storeRef` must lead to the same server. */
async function isOnAnotherServer(record: StateRecord, { store }: Accepted, secrets: SecretReader): Promise<boolean> {
  const old = acceptedOf(record).store;
  if (!old || !store || old.name === store.name) return false;
  const places = await Promise.all([old, store].map(({ spec }) => placeOf(spec, secrets)));
  return places[0] !== places[1];
}

export async function judgeEdit(
  record: StateRecord | undefined,
  wanted: Accepted,
  secrets: SecretReader,
): Promise<Outcome | undefined> {
  if (!record || record.disputed) return undefined;
  let field = changedField(record, wanted);
  const fault = await faultOf(async () => {
    field ??= (await isOnAnotherServer(record, wanted, secrets)) ? 'spec.storeRef' : undefined;
  });
  if (field === undefined) return fault;
  return stalled(
    'IncompatibleEdit',
    `${field} has changed, and the state of stateVersion ${record.version} depends on it. Undo the edit, or set a new spec.stateVersion to start from empty state. Until then the workers keep the last accepted spec.`,
  );
}
