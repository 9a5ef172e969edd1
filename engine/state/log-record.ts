import { murmurOf } from '../bytes/murmur.ts';
import type { ByteWriter } from '../bytes/writer.ts';
import { checkFormatVersion } from '../format-version.ts';
import { bytesTag, createReader, varintTag } from '../bytes/wire.ts';

export const Fate = { open: 0, closed: 1, moved: 2 } as const;

/** `LogEntry` in proto/mullion/v1/log.proto, which says what each field means. */
export interface LogEntry {
  readonly body: Buffer;
  readonly piece: number;
  readonly pieces: number;
  readonly fate: number;
}

/** What a log record's key says. */
export interface EntryLabel {
  readonly id: number;
  readonly step: string;
  readonly start: number | null;
  readonly key: string;
}

const LOG_ENTRY_VERSION = 1;

export const BODY = bytesTag(1);
const PIECE = varintTag(2);
const PIECES = varintTag(3);
const FATE = varintTag(4);
const FORMAT_VERSION = varintTag(5);

const NO_BYTES: Buffer = Buffer.alloc(0);
const SLASH = 0x2f;
const DIGIT_ZERO = 0x30;
const MODULUS = 2 ** 52;

export function writeLogEntry(writer: ByteWriter, { body, piece, pieces, fate }: Partial<LogEntry>): ByteWriter {
  if (body !== undefined) writer.uint32(BODY).bytes(body);
  if (piece) writer.uint32(PIECE).uint32(piece);
  if (pieces) writer.uint32(PIECES).uint32(pieces);
  if (fate) writer.uint32(FATE).uint32(fate);
  return writer;
}

/** The body is a view of `bytes`. */
export function decodeLogEntry(bytes: Buffer): LogEntry {
  const entry = { body: NO_BYTES, piece: 0, pieces: 0, fate: 0 };
  for (const reader = createReader(bytes); reader.pos < reader.len;) {
    const tag = reader.uint32();
    if (tag === BODY) entry.body = reader.bytes() as Buffer;
    else if (tag === PIECE) entry.piece = reader.uint32();
    else if (tag === PIECES) entry.pieces = reader.uint32();
    else if (tag === FATE) entry.fate = reader.uint32();
    else if (tag === FORMAT_VERSION)
      checkFormatVersion('an entry of the state log', reader.uint32(), LOG_ENTRY_VERSION);
    else reader.skipType(tag & 7);
  }
  return entry;
}

export function writeEntryKey(writer: ByteWriter, { id, step, start, key }: EntryLabel): ByteWriter {
  writer.numeral(id).byte(SLASH).text(step).byte(SLASH);
  if (start !== null) writer.numeral(start);
  return writer.byte(SLASH).text(key);
}

export function decodeEntryKey(bytes: Buffer): EntryLabel {
  const [id = '', step = '', start = '', ...key] = bytes.toString().split('/');
  return { id: Number(id), step, start: start === '' ? null : Number(start), key: key.join('/') };
}

/** The id in a state log record's key, or -1 if the record is no entry, but a checkpoint. */
export function entryIdOf(key: Buffer): number {
  if (key[0]! > DIGIT_ZERO + 9) return -1;
  let id = 0;
  for (let at = 0; at < key.length && key[at] !== SLASH; at++) id = id * 10 + key[at]! - DIGIT_ZERO;
  return id;
}

/** One live entry's share of the checksum. A stored format. */
export function entryDigest(id: number, value: Buffer | ByteWriter): number {
  // Spread out, so that a change of id and a change of length cannot cancel.
  return murmurOf(value, Math.imul(id, 0x9e3779b1)) >>> 0;
}

/** A negative digest takes its entry out again. */
export function addDigest(checksum: number, digest: number): number {
  const sum = checksum + digest;
  return sum < 0 ? sum + MODULUS : sum >= MODULUS ? sum - MODULUS : sum;
}
