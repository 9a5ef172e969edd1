import protobuf from 'protobufjs';
import type { InputGap } from '../../api/input-gap.ts';
import { packagePath } from '../../api/package-root.ts';
import { checkFormatVersion } from '../../engine/format-version.ts';
import type { LogTotals } from '../../engine/state/changelog-writer.ts';
import type { Progress } from '../../engine/time/watermarks.ts';

/** The newest version of each format. Raise one only for a change that an older reader would misread. */
const CHECKPOINT_VERSION = 2;
const PROGRESS_VERSION = 1;

export const PROGRESS_KEY = Buffer.from('progress');

/** The messages of `proto/mullion/v1/log.proto`, which says what each field means. */
export interface InputPosition {
  readonly topic: string;
  readonly topicId: string;
  readonly partition: number;
  readonly offset: number;
  readonly watermark: number;
  readonly stopOffset: number;
  readonly epoch?: number | undefined;
  readonly truncated?: boolean | undefined;
  readonly hold?: StoredHold | undefined;
  readonly latestTime?: number | undefined;
  readonly gap?: InputGap | undefined;
  readonly rewoundFrom?: number | undefined;
}

export interface StoredHold {
  readonly eventWatermark: number;
  readonly writers: readonly StoredWriter[];
}

export interface StoredWriter {
  readonly group: string;
  readonly watermark: number;
  readonly timeOffset: number;
  readonly activeAt: number;
}

export interface LinkProgress {
  readonly stage: number;
  readonly port: number;
  readonly tasks: readonly Progress[];
}

export interface InputCheckpoint {
  readonly inputs: readonly InputPosition[];
  readonly upstream: readonly Progress[];
  readonly links?: readonly LinkProgress[];
  readonly firstPartitions: Readonly<Record<string, number>>;
  readonly stopAt: string;
}

export interface Checkpoint extends InputCheckpoint, LogTotals {
  readonly installation: string;
  readonly shape: Readonly<Record<string, string>>;
  readonly watermark: number;
  readonly clock: number;
  readonly settled: number;
  readonly stageProgress: Buffer;
  readonly idle: boolean;
  readonly cut?: number | undefined;
  readonly copy?: CopyPosition | undefined;
}

export interface CopyPosition {
  readonly slot: number;
  readonly offset: number;
  readonly pieces: number;
}

export interface ShuffleProgress {
  readonly task: number;
  readonly tasks: number;
  readonly progress: Progress;
  readonly stage?: number;
  readonly port?: number;
}

const root = protobuf.loadSync(packagePath('proto/mullion/v1/log.proto'));
const versionedType = root.lookupType('mullion.v1.Versioned');
const checkpointType = root.lookupType('mullion.v1.Checkpoint');
const progressType = root.lookupType('mullion.v1.ShuffleProgress');

const NO_BYTES = Buffer.alloc(0);

/** The highest event time that was read from a partition. The first release kept only the watermark. */
export function latestTimeOf({ latestTime, hold, watermark }: InputPosition, maxOutOfOrder: number): number {
  return latestTime ?? (hold?.eventWatermark ?? watermark) + maxOutOfOrder;
}

export function encodeCheckpoint(checkpoint: Checkpoint): Buffer {
  const formatVersion = (checkpoint.cut ?? checkpoint.copy) === undefined ? 1 : CHECKPOINT_VERSION;
  return checkpointType.encode({ ...checkpoint, formatVersion }).finish() as Buffer;
}

export function decodeCheckpoint(bytes: Buffer): Checkpoint {
  checkFormatVersion('a checkpoint', versionOf(bytes), CHECKPOINT_VERSION);
  const checkpoint = fieldsOf<Checkpoint>(checkpointType, bytes);
  return { ...checkpoint, stageProgress: Buffer.from(checkpoint.stageProgress ?? NO_BYTES) };
}

export function encodeShuffleProgress(report: ShuffleProgress): Buffer {
  return progressType.encode({ ...report, formatVersion: PROGRESS_VERSION }).finish() as Buffer;
}

export function decodeShuffleProgress(bytes: Buffer): ShuffleProgress {
  checkFormatVersion('a progress record of the shuffle', versionOf(bytes), PROGRESS_VERSION);
  return fieldsOf<ShuffleProgress>(progressType, bytes);
}

/** Read on its own, since a newer version's other fields may not parse as ours. */
function versionOf(bytes: Buffer): number {
  return (versionedType.decode(bytes) as unknown as { formatVersion: number }).formatVersion;
}

function fieldsOf<T>(type: protobuf.Type, bytes: Buffer): T {
  const fields = type.toObject(type.decode(bytes), { longs: Number, defaults: true });
  delete fields.formatVersion;
  return fields as T;
}
