// The messages of `proto/mullion/v1/cut.proto`, which says what each field means.
import protobuf from 'protobufjs';
import { packagePath } from '../api/package-root.ts';
import { checkFormatVersion } from '../engine/format-version.ts';
import type { StageTime } from '../engine/stage.ts';

const CUT_VERSION = 1;

export const MARKS_PARTITION = 0;

export interface Header {
  readonly spec: string;
  readonly width: number;
  readonly stages: number;
}

export interface Arrival extends StageTime {
  readonly stage: number;
  readonly task: number;
}

export interface Share {
  readonly stage: number;
  readonly task: number;
  readonly tasks: number;
  readonly attempt: number;
  readonly pieces: readonly number[];
  readonly bytes: number;
  readonly watermark: number;
  readonly checkpoint: Buffer;
}

export interface Mark {
  readonly cut: number;
  readonly header?: Header;
  readonly arrival?: Arrival;
  readonly progress?: Share;
  readonly share?: Share;
  readonly seal?: { readonly time: number };
}

export interface PieceKey {
  readonly stage: number;
  readonly task: number;
  readonly attempt: number;
  readonly continued: boolean;
}

export interface FileRecord {
  readonly partition: number;
  readonly key?: Buffer;
  readonly value: Buffer;
  readonly end?: boolean;
}

const root = protobuf.loadSync(packagePath('proto/mullion/v1/cut.proto'));
const markType = root.lookupType('mullion.v1.Mark');
const pieceKeyType = root.lookupType('mullion.v1.PieceKey');
const fileRecordType = root.lookupType('mullion.v1.FileRecord');

export function rowsPartition(slot: number): number {
  return 1 + slot;
}

export function encodeMark(mark: Mark): Buffer {
  return markType.encode({ ...mark, formatVersion: CUT_VERSION }).finish() as Buffer;
}

export function decodeMark(bytes: Buffer): Mark {
  const { formatVersion, ...mark } = fieldsOf<Mark & { formatVersion: number }>(markType, Buffer.from(bytes));
  checkFormatVersion('a snapshot or a cut', formatVersion, CUT_VERSION);
  return mark;
}

export function encodePieceKey(key: PieceKey): Buffer {
  return pieceKeyType.encode(key).finish() as Buffer;
}

export function decodePieceKey(bytes: Buffer): PieceKey {
  return fieldsOf(pieceKeyType, bytes);
}

export function encodeFileRecord(record: Partial<FileRecord>): Buffer {
  return fileRecordType.encode(record).finish() as Buffer;
}

export function decodeFileRecord(bytes: Buffer): FileRecord {
  return fieldsOf(fileRecordType, bytes);
}

function fieldsOf<T>(type: protobuf.Type, bytes: Buffer): T {
  return type.toObject(type.decode(bytes), { defaults: true }) as T;
}
