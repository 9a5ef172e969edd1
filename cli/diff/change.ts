import { definitionOf, judgeChange } from '../../generations/judge.ts';
import type { EditVerdict } from '../../engine/plan/edit.ts';
import { canonicalJson } from '../../operator/digest.ts';
import type { Accepted } from '../../operator/flow/accepted.ts';
import { judgeSpec } from '../../operator/flow/checks.ts';
import { secretRefsOf } from '../../operator/secrets.ts';
import { type Consequences, ofEdit, ofNewVersion } from './consequences.ts';
import type { OldSide, Pair, Side } from './side.ts';

export type Effect = 'None' | 'Restart' | 'Move' | 'Switch' | 'Refusal' | 'Create' | 'Delete';

/** A line of `mullion diff -o json`. */
export interface FlowChange extends Consequences {
  readonly namespace: string;
  readonly name: string;
  readonly effect: Effect;
  /** Those that move the state, or the one that is refused. */
  readonly fields: readonly string[];
}

/** Files do not say what an installation forbids. */
const ANY_INSTALLATION = { allowImageOverride: true, image: '', imagePullSecrets: [], installation: '' };

type Outlook = Pick<FlowChange, 'effect'> & Partial<FlowChange>;

/** It takes the operator's steps, with the operator's functions, but for those that ask a server. */
export async function judgeFlow(pair: Pair): Promise<FlowChange> {
  const { namespace, name } = pair.after ?? pair.before;
  const { effect, fields = [], openWindows = 'Kept', resultsRepeat = false, notes = [] } = await outlookOf(pair);
  return { namespace, name, effect, fields, openWindows, resultsRepeat, notes };
}

async function outlookOf(pair: Pair): Promise<Outlook> {
  if (pair.after === undefined) return { effect: 'Delete', openWindows: 'Dropped', notes: [fateOfState(pair.before)] };
  const { before, after, flow } = pair;
  const invalid = judgeSpec(flow, ANY_INSTALLATION).refusal;
  if (invalid) return refusal('spec', invalid.message);
  if (before === undefined) return { effect: 'Create' };
  if (before.flowId !== after.flowId) {
    return refusal(
      'spec.flowId',
      "It names the flow's state, so it cannot change. To start afresh, change stateVersion.",
    );
  }
  if (before.accepted.spec.stateVersion !== after.accepted.spec.stateVersion) return switchOf(before, after);
  const verdict = await verdictOf(before.accepted, after.accepted);
  if (verdict.kind === 'refusal') return refusal(verdict.field, verdict.why);
  if (isSame(before, after)) return { effect: 'None' };
  if (before.completed)
    return { effect: 'None', notes: ['The flow has completed. To run it again, set a new stateVersion.'] };
  const consequences = ofEdit(before.accepted.spec, after.accepted.spec);
  if (verdict.kind === 'compatible') return { effect: 'Restart', ...consequences };
  return { effect: 'Move', fields: verdict.fields, ...consequences };
}

async function switchOf(before: OldSide, after: Side): Promise<Outlook> {
  const { spec } = after.accepted;
  const verdict = before.retained && (await verdictOf(before.retained, after.accepted));
  if (verdict?.kind === 'refusal') return refusal(verdict.field, verdict.why);
  const { notes, ...rest } = ofNewVersion(before.accepted.spec, spec, verdict !== undefined);
  const fate = fateOfState({ ...before, deletionPolicy: after.deletionPolicy });
  return { effect: 'Switch', fields: ['spec.stateVersion'], ...rest, notes: [...notes, fate] };
}

async function verdictOf(...sides: [before: Accepted, after: Accepted]): Promise<EditVerdict> {
  const [before, after] = await Promise.all(
    sides.map(({ spec, store }) => definitionOf({ spec }, store && { metadata: store, spec: store.spec }, undefined)),
  );
  return judgeChange(before!, after!);
}

/** A Secret's value counts only where both sides hold it. */
function isSame(before: Side, after: Side): boolean {
  const { spec, store } = after.accepted;
  const keepsSecrets = secretRefsOf([{ ...spec, worker: undefined }, store?.spec]).every(({ name, key }) => {
    const [old, value] = [before, after].map(({ secrets }) => secrets?.get(name)?.get(key));
    return (old ?? value) === (value ?? old);
  });
  const textOf = ({ name, accepted }: Side): string => canonicalJson({ ...accepted, name, secrets: '' });
  return keepsSecrets && textOf(before) === textOf(after);
}

function fateOfState({ accepted, deletionPolicy }: Side): string {
  const fate = deletionPolicy === 'Delete' ? 'deleted' : 'retained';
  return `The state of stateVersion ${accepted.spec.stateVersion} is ${fate}, by deletionPolicy.`;
}

function refusal(field: string, why: string): Outlook {
  return { effect: 'Refusal', fields: [field], notes: [why] };
}
