import { isUtf8 } from 'node:buffer';
import { LIMITS } from '../../api/limits.ts';
import type { FieldTree, InputRecord, RecordDecoder } from '../record.ts';
import { setField, Timestamp, type Value } from '../values/value.ts';

/** In place of a source's index, for a pane that may be taken back. Its place in event order then outlasts any edit. */
export const NO_SOURCE = LIMITS.sources;

/** How a flow reads its records. */
export interface Decoding {
  /** One for each source. */
  readonly decoders: readonly RecordDecoder[];
  /** What its expressions read of `record`. */
  readonly recordFields: FieldTree;
  /** Empty until an edit has moved state. See `Origin.rank`. */
  sourceRanks: readonly number[];
}

/** What events come from, and what a dead letter holds: a source record, or else a window's result. */
export class Origin {
  record: InputRecord | null = null;
  /** The index of the record's source. */
  source = 0;
  /** The record's decoded value, or the result. */
  value: Value = null;
  /** The steps that have dead-lettered it. */
  refusedBy: (string | undefined)[] | undefined = undefined;
  /** Changes whenever this object moves on to another origin. */
  serial = 0;
  private described: Value = null;
  private readonly decoding: Decoding;

  constructor(decoding: Decoding) {
    this.decoding = decoding;
  }

  get decoder(): RecordDecoder {
    return this.decoding.decoders[this.source]!;
  }

  /** What stands for its source in event order. Rows are named by that, so it stays when the source's index changes. */
  get rank(): number {
    return this.decoding.sourceRanks[this.source] ?? this.source;
  }

  /** Whether any expression of the flow reads `record`. */
  get isRead(): boolean {
    const { recordFields } = this.decoding;
    return recordFields === true || recordFields.size > 0;
  }

  /** Another origin of the same source. */
  with(record: InputRecord | null, value: Value): Origin {
    const origin = new Origin(this.decoding);
    origin.source = this.source;
    origin.moveTo(record, value);
    return origin;
  }

  moveTo(record: InputRecord | null, value: Value): void {
    this.record = record;
    this.value = value;
    this.refusedBy = undefined;
    this.described = null;
    this.serial++;
  }

  recordKey(): Value {
    return this.record === null ? null : this.decoder.key(this.record);
  }

  /** The `record` of expressions. Its key and headers are decoded only for a flow that reads them. */
  describe(): Value {
    const { record } = this;
    const { recordFields: fields } = this.decoding;
    if (record === null) return null;
    return (this.described ??= {
      key: fields === true || fields.has('key') ? this.recordKey() : null,
      topic: record.topic,
      partition: record.partition,
      offset: record.offset,
      timestamp: record.timestamp === null ? null : new Timestamp(record.timestamp),
      headers: fields === true || fields.has('headers') ? headersOf(record) : null,
      // Only by name, so that a flow which writes all of `record` keeps its format.
      ...(fields !== true && fields.has('type') && { type: this.typeOf(record) }),
    });
  }

  private typeOf(record: InputRecord): Value {
    return record.valueStart < 0 ? null : (this.decoder.type?.(record) ?? null);
  }
}

/** A header that is not text stays bytes, since as text different ones would become the same. */
function headersOf(record: InputRecord): Value {
  const headers = {};
  for (const { name, value } of record.headers()) {
    setField(headers, name, value && (isUtf8(value) ? value.toString() : new Uint8Array(value)));
  }
  return headers;
}
