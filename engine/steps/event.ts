import type { Order } from '../aggregates/aggregate.ts';
import type { Scope } from '../expressions/scope.ts';
import type { FieldTree, InputRecord, RecordDecoder } from '../record.ts';
import { setField, Timestamp, type Value } from '../values/value.ts';
import { type KeyId, NULL_KEY, valueOfKey } from './key.ts';

/** What events come from, and what a dead letter holds: a source record, or else a window's result. */
export class Origin {
  record: InputRecord | null = null;
  /** The record's decoded value, or the result. */
  value: Value = null;
  deadLettered = false;
  /** Changes whenever this object moves on to another origin. */
  serial = 0;
  private described: Value = null;
  private readonly decoder: RecordDecoder;
  private readonly recordFields: FieldTree;

  constructor(decoder: RecordDecoder, recordFields: FieldTree) {
    this.decoder = decoder;
    this.recordFields = recordFields;
  }

  moveTo(record: InputRecord | null, value: Value): void {
    this.record = record;
    this.value = value;
    this.deadLettered = false;
    this.described = null;
    this.serial++;
  }

  recordKey(): Value {
    return this.record === null ? null : this.decoder.key(this.record);
  }

  /** The `record` of expressions. Its key and headers are decoded only for a flow that reads them. */
  describe(): Value {
    const { record, recordFields } = this;
    if (record === null) return null;
    return (this.described ??= {
      key: recordFields === true || recordFields.has('key') ? this.recordKey() : null,
      topic: record.topic,
      partition: record.partition,
      offset: record.offset,
      timestamp: record.timestamp === null ? null : new Timestamp(record.timestamp),
      headers: recordFields === true || recordFields.has('headers') ? headersOf(record) : null,
    });
  }
}

function headersOf(record: InputRecord): Value {
  const headers = {};
  for (const { name, value } of record.headers()) setField(headers, name, value?.toString() ?? null);
  return headers;
}

/** An event on its way through the steps. It is the scope of their expressions, and is changed in place. */
export class FlowEvent implements Scope, Order {
  event: Value = null;
  parent: Value = null;
  eventTime = NaN;
  keyId: KeyId = NULL_KEY;
  topic = '';
  partition = 0;
  offset = 0;
  item = 0;
  window: Value = null;
  pane: Value = null;
  retraction: Value = false;
  result: Value = null;
  readonly origin: Origin;

  constructor(origin: Origin) {
    this.origin = origin;
  }

  get time(): number {
    return this.eventTime;
  }

  get key(): Value {
    return valueOfKey(this.keyId);
  }

  get record(): Value {
    return this.origin.describe();
  }

  /** One item of this event's `flatMap`. */
  child(item: Value): FlowEvent {
    const child = new FlowEvent(this.origin);
    child.event = item;
    child.parent = this.event;
    child.eventTime = this.eventTime;
    child.keyId = this.keyId;
    child.topic = this.topic;
    child.partition = this.partition;
    child.offset = this.offset;
    return child;
  }
}

/** Where a run of stateless work ends: a step with state, the shuffle or the sink. */
export interface Target {
  /** Throws the `Refusal` that the event's own contents would cause, and changes nothing. */
  check(event: FlowEvent): void;
  accept(event: FlowEvent): void;
}
