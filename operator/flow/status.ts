import { sinksOf } from '../../api/endpoints.ts';
import type { FlowStatus } from '../../api/status.ts';
import { namesOf } from '../../kafka/layout.ts';
import type { ResolvedFlow } from '../context.ts';
import { clip, conditionOf, stamp } from '../kube/conditions.ts';
import { findingsOf, steadied } from '../outcome.ts';
import { acceptedOf } from './accepted.ts';
import { NOT_RUNNING } from './health/observer.ts';
import type { StateVersions } from './state-versions.ts';
import type { Summary } from './summary.ts';
import { recordWarnings } from './warnings.ts';
import { selectorOf } from './workers/manifests.ts';
import type { Deployment } from './workers/pods.ts';

const MAX_WARNINGS = 16;

export interface StatusFacts {
  readonly versions: StateVersions;
  readonly deployment: Deployment | undefined;
  readonly installation: string;
  readonly specWarnings: readonly string[];
  readonly move: FlowStatus['move'];
  readonly supervised: Pick<FlowStatus, 'autoscaling' | 'upgrade'>;
}

export function flowStatus(flow: ResolvedFlow, summary: Summary, facts: StatusFacts): FlowStatus {
  const { generation } = flow.metadata;
  const { versions, deployment, installation } = facts;
  const before = flow.status?.conditions;
  const outcome = steadied(summary.outcome, conditionOf(before, 'Ready'), generation);
  const warnings = [
    ...recordWarnings(flow, versions.find(flow.spec.stateVersion)),
    ...facts.specWarnings,
    ...(summary.warnings ?? []),
  ].slice(0, MAX_WARNINGS);
  return {
    observedGeneration: generation,
    conditions: stamp({ ...findingsOf(outcome), Producing: summary.producing ?? NOT_RUNNING }, before, generation),
    replicas: deployment?.status?.replicas ?? 0,
    readyReplicas: deployment?.status?.readyReplicas ?? 0,
    selector: Object.entries(selectorOf(flow))
      .map((pair) => pair.join('='))
      .join(),
    sinks: clip([...new Set(sinksOf(flow.spec).map(({ topic }) => topic))].join(), 4096),
    consumerGroup: versions.active && namesOf({ ...flow, spec: acceptedOf(versions.active).spec }).group,
    ...facts.supervised,
    move: facts.move,
    installation,
    stateVersion: versions.active?.version,
    warnings: warnings.length > 0 ? warnings.map((warning) => clip(warning, 1024)) : undefined,
    states: versions.records.length > 0 ? [...versions.records] : undefined,
  };
}
