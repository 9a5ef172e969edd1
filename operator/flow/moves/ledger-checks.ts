// Compares the operator's record of a state version with the ledger, before anything is written to either.
import type { StateRecord } from '../../../api/status.ts';
import { judgeChange } from '../../../generations/judge.ts';
import type { Ledger } from '../../../generations/ledger.ts';
import type { Definition } from '../../../generations/record.ts';
import type { Start } from '../../../generations/start.ts';
import { namesOf } from '../../../kafka/layout.ts';
import { readProvenance } from '../../../kafka/stored-state.ts';
import { stalled, waiting, type Outcome } from '../../outcome.ts';

export function generationIn(ledger: Ledger): number {
  return ledger.record?.current.number ?? 0;
}

/** Going back to generation 0 would start the flow from empty state in silence. */
export function lostLedger(ledger: Ledger, record: StateRecord | undefined): Outcome | undefined {
  if (generationIn(ledger) >= (record?.generation ?? 0)) return undefined;
  return stalled(
    'StateLost',
    `The topic ${ledger.topic}, which says where the flow's state is, is gone or was emptied. Check that kafka.bootstrapServers names the same cluster as before, or raise stateVersion to start from empty state.`,
  );
}

/** A move needs workers that run the old spec, and the operator takes no spec from Kafka. */
export function misfitWith({ record, flow }: Ledger, definition: Definition): Outcome | undefined {
  const verdict = record && judgeChange(record.current, definition);
  if (!verdict || verdict.kind === 'compatible') return undefined;
  const [fields, then] =
    verdict.kind === 'move' ? [verdict.fields, ', and edit it once it runs'] : [[verdict.field], ''];
  return stalled(
    'IncompatibleEdit',
    `The stored state of stateVersion ${flow.spec.stateVersion} was written with another ${fields.join(', ')}. Apply the flow as it was${then}, or set a new spec.stateVersion to start from empty state.`,
  );
}

/** What keeps a state version that has no ledger yet from starting. */
export function startHindrance({ refusal, awaitedSnapshot }: Start, { spec }: Definition): Outcome | undefined {
  const snapshot = spec.restoreFrom?.snapshot;
  if (awaitedSnapshot !== undefined) {
    return waiting(
      'SnapshotNotReady',
      `The flow starts once the topic ${awaitedSnapshot} holds a whole snapshot. Create a FlowSnapshot named ${snapshot}, import one with \`mullion snapshot import\`, or correct spec.restoreFrom.`,
    );
  }
  if (!refusal) return undefined;
  const state = snapshot === undefined ? 'the stored state' : `the stored state or the snapshot ${snapshot}`;
  return stalled('IncompatibleEdit', `${refusal.field} does not fit ${state}. ${refusal.why}`);
}

/** Another installation with the same flowId has the same ledger, and a write to it would move or stop its flow. */
export async function foreignOwner(
  ledger: Ledger,
  installation: string,
  adoptFrom: string | undefined,
): Promise<string | undefined> {
  const { cluster, flow } = ledger;
  const name = namesOf(flow, flow.spec.stateVersion, generationIn(ledger)).stateTopic(0);
  const found = (await cluster.topics([name])).get(name);
  if (!found) return undefined;
  const { installations } = await readProvenance(cluster, [{ name, id: found.id, stateOfStage: 0 }]);
  return installations.find((other) => other !== installation && other !== adoptFrom);
}
