import type { Cluster } from '../kafka/cluster.ts';
import { deleteTopics } from './cleanup.ts';
import { CutMarks } from './cut-marks.ts';
import { beginCut, mustBeMade, sealIfWhole } from './cuts.ts';
import type { Ledger } from './ledger.ts';
import type { PendingCut, TaskCount } from './record.ts';

/** A snapshot stops its flow, so one in which no task has written for this long is given up. */
export const SNAPSHOT_PATIENCE_MS = 120_000;

export interface SnapshotFacts {
  /** Epoch milliseconds. */
  readonly time: number;
  /** The lowest of the tasks that have one. */
  readonly watermark: number | null;
  readonly bytes: number;
}

export type SnapshotStanding =
  /** For a move, a restore or another snapshot to end. */
  | { readonly phase: 'Waiting' }
  | ({ readonly phase: 'Cutting'; readonly bytes: number } & TaskCount)
  | ({ readonly phase: 'Complete' } & SnapshotFacts)
  /** It was given up. Its topic must be deleted before another can have its name. */
  | { readonly phase: 'Failed' };

/** Undefined unless the topic holds a whole snapshot. It needs no flow. */
export async function describeSnapshot(cluster: Cluster, topic: string): Promise<SnapshotFacts | undefined> {
  return factsOf(await CutMarks.read(cluster, topic));
}

function factsOf(marks: CutMarks | undefined): SnapshotFacts | undefined {
  if (marks?.sealedAt === undefined) return undefined;
  const watermarks = marks.shares.map(({ watermark }) => watermark).filter(Number.isFinite);
  const watermark = watermarks.length > 0 ? watermarks.reduce((a, b) => Math.min(a, b)) : null;
  return { time: marks.sealedAt, watermark, bytes: marks.bytes };
}

/** Takes every step that needs no waiting. The workers do the rest, so a flow never waits for whoever asked. */
export async function takeSnapshot(ledger: Ledger, topic: string): Promise<SnapshotStanding> {
  for (;;) {
    const record = await ledger.read();
    const marks = await CutMarks.read(ledger.cluster, topic);
    const facts = factsOf(marks);
    if (facts !== undefined) return { phase: 'Complete', ...facts };
    if (record === undefined && !ledger.exists && ledger.flow.spec.kafka.topics.provisioning === 'Verify')
      throw mustBeMade(ledger.topic, 1);
    if (record?.cut?.topic === topic) {
      if (record.cut.phase === 'Cutting')
        return { phase: 'Cutting', done: 0, total: 1, ...marks?.tasks, bytes: marks?.bytes ?? 0 };
      // A snapshot that cannot begin must not keep a move waiting.
      await beginCut(ledger, record, record.cut).catch(async (error: unknown) => {
        await endCut(ledger, record.cut!);
        throw error;
      });
      continue;
    }
    if ((await ledger.read()) !== record) continue;
    if (marks?.header !== undefined) return { phase: 'Failed' };
    if (record === undefined || record.cut !== undefined || record.copyFrom !== undefined) return { phase: 'Waiting' };
    const id = record.lastCut + 1;
    const cut = { id, topic, width: record.current.spec.shufflePartitions, phase: 'Preparing' } as const;
    await ledger.replace(record, { ...record, lastCut: id, cut });
  }
}

/** Every worker runs this while a snapshot is cut. It gives false if it gave the snapshot up. */
export async function finishSnapshot(
  ledger: Ledger,
  cut: PendingCut,
  marks: CutMarks,
  signal: AbortSignal,
): Promise<boolean> {
  const isWhole = (): boolean => marks.cut === cut.id && marks.isWhole;
  if ((await ledger.cluster.topics([cut.topic])).has(cut.topic))
    await marks.until(() => isWhole() || Date.now() - marks.heardAt > SNAPSHOT_PATIENCE_MS, signal);
  await sealIfWhole(ledger, cut, marks);
  // A snapshot that has ended with no seal in sight would pass for one that was given up.
  if (isWhole()) await marks.until(() => marks.sealedAt !== undefined || ledger.record?.cut?.id !== cut.id, signal);
  await endCut(ledger, cut);
  return isWhole();
}

/** Lets the flow go on, if that snapshot is being cut. Call it before the topic is deleted. */
export async function abandonSnapshot(ledger: Ledger, topic: string): Promise<void> {
  const cut = (await ledger.read())?.cut;
  if (cut?.topic === topic) await endCut(ledger, cut);
}

export function deleteSnapshot(cluster: Cluster, topic: string): Promise<void> {
  return deleteTopics(cluster, [topic]);
}

async function endCut(ledger: Ledger, { id }: PendingCut): Promise<void> {
  for (let record = await ledger.read(); record?.cut?.id === id; record = ledger.record)
    await ledger.replace(record, { ...record, cut: undefined });
}
