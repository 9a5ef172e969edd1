import { namesOf } from '../../kafka/layout.ts';
import type { ResolvedFlow } from '../context.ts';
import { acceptedOf } from '../flow/accepted.ts';

/**
 * Whether a flow names the state version with this group, or has it on record. A flow with no record yet, such as one
 * that waits to take over from another, claims every version of its flowId.
 */
export function claims(flow: ResolvedFlow, group: string, stateVersion: number): boolean {
  const records = flow.status?.states ?? [];
  if (!records.some(({ phase }) => phase === 'Active') && namesOf(flow, stateVersion).group === group) return true;
  const specs = [flow.spec, ...records.map((record) => acceptedOf(record).spec)];
  return specs.some((spec) => namesOf({ ...flow, spec }).group === group);
}
