import { LIMITS } from '../../api/limits.ts';
import { type Header, type InputRecord, NO_HEADERS } from '../../engine/record.ts';
import { Refusal } from '../../engine/refusal.ts';
import type { SchemaReader } from '../../worker/formats/format.ts';
import { Failure } from '../failure.ts';

/** The input as a whole cannot be read, or cannot be read without guessing. */
export class InputError extends Failure {}

/** A record of a file or a script. */
export interface FileRecord extends InputRecord {
  /** Where it starts in its file. */
  readonly line: number;
  /** Left out, its key and value are JSON, or text for a flow that reads text. */
  readonly form?: RecordForm | undefined;
}

export interface RecordForm {
  /** The key or the value is Kafka's own bytes, in the source's format. */
  readonly rawKey?: boolean;
  readonly rawValue?: boolean;
  /** Reads the value, where the file has a schema of its own. */
  readonly reader?: SchemaReader;
  /** Which of the schema's types the value has. */
  readonly typeName?: string | undefined;
}

/** A line that never reaches the flow, with its own bytes. */
export interface BrokenRecord {
  readonly record: FileRecord;
  readonly refusal: Refusal;
}

/** Turns a file's bytes into records, a chunk at a time. */
export interface Splitter {
  push(chunk: Buffer): void;
  end(): void;
}

/** How much of a line over the limit goes in its dead letter. */
const OVERSIZE_SAMPLE_BYTES = 1024;

class KeylessRecord implements FileRecord {
  readonly line: number;
  readonly form: RecordForm | undefined;
  readonly topic: string;
  readonly partition = 0;
  readonly offset: number;
  readonly timestamp = null;
  readonly buffer: Buffer;
  readonly valueStart: number;
  readonly valueEnd: number;

  constructor(
    { topic, baseOffset }: Collector,
    line: number,
    buffer: Buffer,
    start: number,
    end: number,
    form?: RecordForm,
  ) {
    this.line = line;
    this.form = form;
    this.topic = topic;
    this.offset = baseOffset + line;
    this.buffer = buffer;
    this.valueStart = start;
    this.valueEnd = end;
  }

  key(): null {
    return null;
  }

  headers(): readonly Header[] {
    return NO_HEADERS;
  }
}

/** Where a splitter puts what it finds. */
export class Collector {
  readonly topic: string;
  /** A record's offset is its line's number plus this. */
  readonly baseOffset: number;
  private records: FileRecord[] = [];
  private broken: BrokenRecord[] = [];

  constructor(topic: string, baseOffset = 0) {
    this.topic = topic;
    this.baseOffset = baseOffset;
  }

  add(line: number, buffer: Buffer, start = 0, end = buffer.length, form?: RecordForm): void {
    this.records.push(new KeylessRecord(this, line, buffer, start, end, form));
  }

  addRecord(record: FileRecord): void {
    this.records.push(record);
  }

  refuse(line: number, bytes: Buffer, refusal: Refusal): void {
    this.broken.push({ record: new KeylessRecord(this, line, bytes, 0, bytes.length), refusal });
  }

  take(): { records: FileRecord[]; broken: BrokenRecord[] } {
    const taken = { records: this.records, broken: this.broken };
    this.records = [];
    this.broken = [];
    return taken;
  }
}

/** The start of a record that goes on in the next chunk. Past the limit, it only counts. */
export class Unfinished {
  private pieces: Buffer[] = [];
  private size = 0;

  get isEmpty(): boolean {
    return this.size === 0;
  }

  append(piece: Buffer): void {
    if (piece.length === 0) return;
    // One more byte than the limit leaves room for the CR of a CRLF.
    if (this.size <= LIMITS.recordBytes + 1) this.pieces.push(piece);
    else if (this.pieces.length > 1) this.pieces = [Buffer.concat(this.pieces, OVERSIZE_SAMPLE_BYTES)];
    this.size += piece.length;
  }

  /** Gives the whole record, or refuses it as too large and gives null. */
  finish(line: number, collector: Collector): Buffer | null {
    const pieces = this.pieces;
    const size = this.size - (pieces.at(-1)?.at(-1) === 0x0d ? 1 : 0);
    this.pieces = [];
    this.size = 0;
    if (size <= LIMITS.recordBytes) return Buffer.concat(pieces);
    const message = `the record takes ${size} bytes, over the limit of 32 MiB; only its first KiB is kept here`;
    collector.refuse(line, Buffer.concat(pieces, OVERSIZE_SAMPLE_BYTES), new Refusal('TooLarge', message));
    return null;
  }
}
