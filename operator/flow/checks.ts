import { checkFlow } from '../../api/check.ts';
import { flowIdOf } from '../../api/metadata.ts';
import { formatProblem, type Problem } from '../../api/problem.ts';
import type { SecretReader } from '../../api/secrets.ts';
import type { StateRecord } from '../../api/status.ts';
import { checkPlan } from '../../engine/plan/check.ts';
import { judgeChange } from '../../generations/judge.ts';
import type { Flow, ResolvedFlow, WorkerDefaults } from '../context.ts';
import { stalled, waiting, type Outcome } from '../outcome.ts';
import { acceptedOf, definitionFor, type Accepted } from './accepted.ts';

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

/** Gives the fields whose edit moves the recorded state, or else why the state cannot follow the edit. */
export async function judgeEdit(
  record: StateRecord,
  wanted: Accepted,
  secrets: SecretReader | undefined,
): Promise<string[] | Outcome> {
  const verdict = judgeChange(await definitionFor(acceptedOf(record), secrets), await definitionFor(wanted, secrets));
  if (verdict.kind !== 'refusal') return verdict.kind === 'move' ? verdict.fields : [];
  return stalled(
    'IncompatibleEdit',
    `${verdict.field} has changed, and the state of stateVersion ${record.version} depends on it. ${verdict.why} Until the edit is undone or spec.stateVersion changes, the workers keep the last accepted spec.`,
  );
}
