// The steps that a move's cut and a snapshot's have in common.
import { planStages } from '../engine/plan/stages.ts';
import { KafkaFault } from '../kafka/faults.ts';
import { recordTopic } from '../kafka/layout.ts';
import { provisionTopic } from '../kafka/provision.ts';
import { rowsPartition } from './cut-format.ts';
import { CutMarks } from './cut-marks.ts';
import type { Ledger } from './ledger.ts';
import type { LedgerRecord, PendingCut } from './record.ts';

export function mayCreateTopics({ flow }: Ledger): boolean {
  return flow.spec.kafka.topics.provisioning === 'Create';
}

export function mustBeMade(topic: string, partitions: number): KafkaFault {
  return new KafkaFault(
    'TopicMissing',
    `Provisioning is Verify, and the topic ${topic} is missing. Have an administrator create it with ${partitions} ` +
      'partitions, cleanup.policy=delete, retention.ms=-1, retention.bytes=-1 and unclean.leader.election.enable=false.',
  );
}

/** Makes the cut's topic, and has the workers begin. */
export async function beginCut(ledger: Ledger, record: LedgerRecord, cut: PendingCut): Promise<void> {
  const { cluster, flow } = ledger;
  const { id, topic, width } = cut;
  const { spec } = record.current;
  const wanted = recordTopic(flow.spec.kafka, topic, 'cut', rowsPartition(width));
  if (!(await provisionTopic(cluster, wanted, mayCreateTopics(ledger)))) throw mustBeMade(topic, rowsPartition(width));
  const header = { spec: JSON.stringify(spec), width, stages: planStages(spec).length };
  await new CutMarks(cluster, topic).add({ cut: id, header });
  await ledger.replace(record, { ...record, cut: { ...cut, phase: 'Cutting' } });
}

/**
 * Gives the record in force if the cut is whole, and is now sealed. Tasks go on once a cut is given up, and what they
 * write after that is worthless, so the ledger is read after the marks. A seal counts only once it has been read back:
 * a task that is writing its share again hides it for as long as its transaction is open.
 */
export async function sealIfWhole(
  ledger: Ledger,
  { id }: PendingCut,
  marks: CutMarks,
): Promise<LedgerRecord | undefined> {
  if (marks.cut !== id || !marks.isWhole) return undefined;
  const record = await ledger.read();
  if (record?.cut?.id !== id) return undefined;
  if (marks.sealedAt === undefined) await marks.add({ cut: id, seal: { time: Date.now() } });
  return marks.sealedAt === undefined ? undefined : record;
}
