// Between a snapshot's topic and the records of its file.
import { decodeMark, decodePieceKey, encodeMark, type FileRecord } from '../../generations/cut-format.ts';
import { type Mark, MARKS_PARTITION, rowsPartition, type Share } from '../../generations/cut-format.ts';
import { CutMarks } from '../../generations/cut-marks.ts';
import { mustBeMade } from '../../generations/cuts.ts';
import { deleteSnapshot } from '../../generations/snapshots.ts';
import { Writes } from '../../kafka/batch-writer.ts';
import type { Cluster } from '../../kafka/cluster.ts';
import { publish } from '../../kafka/delivery.ts';
import { recordTopic } from '../../kafka/layout.ts';
import { provisionTopic } from '../../kafka/provision.ts';
import { Failure } from '../failure.ts';
import type { FlowConnection } from '../kafka/connection.ts';
import { committedRange, readRange, valueOf } from '../kafka/read.ts';

const BYTES_PER_WRITE = 4 << 20;

/** Only what counts: the pieces of tasks that were taken over halfway are left out. */
export async function* readSnapshot(cluster: Cluster, topic: string): AsyncGenerator<FileRecord> {
  const marks = await CutMarks.read(cluster, topic);
  if (marks?.sealedAt === undefined || !marks.isWhole)
    throw new Failure(`The topic ${topic} holds no whole snapshot. Check its name, and the namespace in the manifest.`);
  const { cut, header, shares, sealedAt: time } = marks;
  for (const mark of [{ header }, ...shares.map((share) => ({ share })), { seal: { time } }])
    yield { partition: MARKS_PARTITION, value: encodeMark({ cut, ...mark }) };
  for (let slot = 0; slot < header!.width; slot++) {
    const partition = rowsPartition(slot);
    let pieces = 0;
    for await (const records of readRange(cluster, await committedRange(cluster, topic, partition))) {
      for (const record of records) {
        if (record.refusal !== undefined) throw record.refusal;
        const { stage, task, attempt } = decodePieceKey(record.key()!);
        if (marks.shareOf(stage, task)?.attempt !== attempt) continue;
        pieces++;
        yield { partition, key: record.key()!, value: valueOf(record)! };
      }
    }
    if (pieces !== piecesIn(shares, slot))
      throw new Failure(`Partition ${partition} of ${topic} has lost records, so the snapshot is of no use.`);
  }
}

/** The marks go last, so a snapshot that is half imported cannot be used. */
export async function writeSnapshot(
  { cluster, flow }: FlowConnection,
  topic: string,
  records: AsyncIterable<FileRecord>,
): Promise<void> {
  const mayCreate = flow.spec.kafka.topics.provisioning === 'Create';
  const marks: Mark[] = [];
  let made = false;
  let limit = 0;
  let writes = new Writes(() => limit);
  const send = async (): Promise<void> => {
    await publish(cluster, writes);
    writes = new Writes(() => limit);
  };
  try {
    for await (const { partition, key, value } of records) {
      if (partition !== MARKS_PARTITION) writes.add(topic, partition, key!, value);
      else marks.push(decodeMark(value));
      if (limit === 0) {
        const partitions = rowsPartition(marks[0]!.header!.width);
        await checkUnused(cluster, topic);
        if (!(await provisionTopic(cluster, recordTopic(flow.spec.kafka, topic, 'cut', partitions), mayCreate)))
          throw mustBeMade(topic, partitions);
        made = mayCreate;
        limit = await cluster.maxMessageBytes(topic);
      }
      if (writes.bytes >= BYTES_PER_WRITE) await send();
    }
    await send();
    await checkCounts(cluster, topic, marks);
    for (const mark of marks) writes.add(topic, MARKS_PARTITION, null, encodeMark(mark));
    await send();
  } catch (error) {
    if (made) await deleteSnapshot(cluster, topic).catch(() => undefined);
    throw error;
  }
}

async function checkUnused(cluster: Cluster, topic: string): Promise<void> {
  const partitions = (await cluster.topics([topic])).get(topic)?.partitions ?? 0;
  for (let partition = 0; partition < partitions; partition++) {
    if ((await cluster.offset(topic, partition, 'highWatermark')) === 0) continue;
    throw new Failure(`The topic ${topic} is in use. Choose another name, or run mullion snapshot delete first.`);
  }
}

/** A batch may land twice when its leader changes. */
async function checkCounts(cluster: Cluster, topic: string, marks: readonly Mark[]): Promise<void> {
  const shares = marks.flatMap(({ share }) => share ?? []);
  for (let slot = 0; slot < marks[0]!.header!.width; slot++) {
    if ((await cluster.offset(topic, rowsPartition(slot), 'highWatermark')) === piecesIn(shares, slot)) continue;
    throw new Failure(`Some records reached ${topic} twice, as they may when a broker restarts. Import it again.`);
  }
}

function piecesIn(shares: readonly Share[], slot: number): number {
  return shares.reduce((sum, { pieces }) => sum + pieces[slot]!, 0);
}
