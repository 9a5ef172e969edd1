import { createReadStream, createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { namespaceOf } from '../../api/metadata.ts';
import { Ledger } from '../../generations/ledger.ts';
import { abandonSnapshot, deleteSnapshot, describeSnapshot } from '../../generations/snapshots.ts';
import { SNAPSHOT_PATIENCE_MS, takeSnapshot } from '../../generations/snapshots.ts';
import { snapshotTopic } from '../../kafka/names.ts';
import { Failure } from '../failure.ts';
import { connect, type ConnectionFlags, type FlowConnection } from '../kafka/connection.ts';
import { fromFrames, toFrames } from './file.ts';
import { readSnapshot, writeSnapshot } from './transfer.ts';

const POLL_MS = 200;

export interface SnapshotFlags extends ConnectionFlags {
  /** `-` is standard input or output. */
  readonly file: string;
}

type Action = (connection: FlowConnection, topic: string, flags: SnapshotFlags) => Promise<void>;

const ACTIONS = { create, export: exportTo, import: importFrom, delete: remove } satisfies Record<string, Action>;

export type ActionName = keyof typeof ACTIONS;

export async function runAction(
  action: ActionName,
  name: string,
  files: string[],
  flags: SnapshotFlags,
): Promise<void> {
  const connection = await connect(files, flags);
  const { flow, cluster } = connection;
  const topic = snapshotTopic(flow.spec.kafka.resourcePrefix, namespaceOf(flow), name);
  try {
    await ACTIONS[action](connection, topic, flags);
    if (action === 'delete') return console.error(`The topic ${topic} is gone.`);
    const { time, watermark, bytes } = (await describeSnapshot(cluster, topic))!;
    const reach = watermark === null ? 'no watermark' : `the watermark ${new Date(watermark).toISOString()}`;
    console.error(`${topic} holds ${bytes} bytes of state, cut at ${new Date(time).toISOString()} with ${reach}.`);
  } finally {
    await connection.close();
  }
}

async function create({ cluster, flow }: FlowConnection, topic: string): Promise<void> {
  if ((await describeSnapshot(cluster, topic)) !== undefined)
    throw new Failure(`The topic ${topic} holds a snapshot already. Choose another name, or delete that one.`);
  const ledger = new Ledger(cluster, flow);
  if ((await ledger.read()) === undefined)
    throw new Failure(
      `The topic ${ledger.topic} records no flow. Check the manifest's namespace, and run the flow first.`,
    );
  let last = '';
  for (let movedAt = Date.now(); ; await sleep(POLL_MS)) {
    const standing = await takeSnapshot(ledger, topic);
    if (standing.phase === 'Complete') return;
    if (JSON.stringify(standing) !== last) [last, movedAt] = [JSON.stringify(standing), Date.now()];
    if (standing.phase !== 'Failed' && Date.now() - movedAt < SNAPSHOT_PATIENCE_MS) continue;
    if (standing.phase === 'Waiting')
      throw new Failure('A move or another snapshot of the flow has not ended. Try again later.');
    await abandonSnapshot(ledger, topic);
    throw new Failure(
      'The snapshot was given up, since some task did not write its share. See that the workers run, and that no task ' +
        'is stalled. Then run mullion snapshot delete, and try again.',
    );
  }
}

async function exportTo({ cluster }: FlowConnection, topic: string, { file }: SnapshotFlags): Promise<void> {
  const frames = toFrames(readSnapshot(cluster, topic));
  if (file === '-') return pipeline(frames, process.stdout, { end: false });
  // An export that fails must not spoil an earlier one.
  const partial = `${file}.partial`;
  try {
    await pipeline(frames, createWriteStream(partial, { mode: 0o600, flush: true }));
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
}

function importFrom(connection: FlowConnection, topic: string, { file }: SnapshotFlags): Promise<void> {
  const [chunks, name] = file === '-' ? [process.stdin, 'The input'] : [createReadStream(file), file];
  return writeSnapshot(connection, topic, fromFrames(chunks, name));
}

async function remove({ cluster, flow }: FlowConnection, topic: string): Promise<void> {
  await abandonSnapshot(new Ledger(cluster, flow), topic);
  await deleteSnapshot(cluster, topic);
}
