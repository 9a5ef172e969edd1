// How a state version that has no ledger yet may begin. It writes nothing.
import { namespaceOf } from '../api/metadata.ts';
import { type EditVerdict, judgeEdit } from '../engine/plan/edit.ts';
import { incompatibleEdit, stateShape } from '../engine/plan/shape.ts';
import { namesOf } from '../kafka/layout.ts';
import { snapshotTopic } from '../kafka/names.ts';
import { readShape } from '../kafka/stored-state.ts';
import { CutMarks } from './cut-marks.ts';
import { mayCreateTopics } from './cuts.ts';
import { locationOf } from './judge.ts';
import type { Ledger } from './ledger.ts';
import type { Definition, SealedCut } from './record.ts';

export type Refusal = Extract<EditVerdict, { kind: 'refusal' }>;

/** With none of these, it begins from the state that is there, or from none. */
export interface Start {
  readonly refusal?: Refusal | undefined;
  readonly awaitedSnapshot?: string | undefined;
  readonly copyFrom?: SealedCut;
}

/** State that is already there must fit the definition, or a move could never be undone. */
export async function judgeStart(ledger: Ledger, { spec, store }: Definition): Promise<Start> {
  const { cluster, flow, topic } = ledger;
  const stored = await readShape(cluster, namesOf(flow).stateTopic(0));
  const field = stored && incompatibleEdit(stored, { ...stateShape(spec), storeRef: locationOf(store) });
  if (field !== undefined) {
    const first = mayCreateTopics(ledger) ? 'Run' : `Have the topic ${topic} created, run`;
    const why = `Nothing records the spec that wrote the state. ${first} the flow once as it was, and then edit it.`;
    return { refusal: { kind: 'refusal', field, why } };
  }
  if (stored !== undefined || spec.restoreFrom === undefined) return {};
  const awaitedSnapshot = snapshotTopic(spec.kafka.resourcePrefix, namespaceOf(flow), spec.restoreFrom.snapshot);
  const marks = await CutMarks.read(cluster, awaitedSnapshot);
  if (marks?.sealedAt === undefined) return { awaitedSnapshot };
  const verdict = judgeEdit(marks.spec, spec);
  return verdict.kind === 'refusal'
    ? { refusal: verdict }
    : { copyFrom: { topic: marks.topic, sealedAt: marks.sealedAt } };
}
