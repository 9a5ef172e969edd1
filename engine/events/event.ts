import type { Order } from '../aggregates/aggregate.ts';
import type { Unknown } from '../aggregates/unknown.ts';
import { sortableNumbers } from '../bytes/sortable.ts';
import type { Bytes } from '../bytes/writer.ts';
import type { Scope } from '../expressions/scope.ts';
import type { InputRecord } from '../record.ts';
import { type KeyId, NULL_KEY, valueOfKey } from '../values/key-id.ts';
import type { Value } from '../values/value.ts';
import type { Origin } from './origin.ts';

/** Sorts before any character of a topic's name or of a key's text. */
const TOPIC_END = '\x01';

/**
 * Why a row goes: a table's change, a table's `expireAfter`, the same where only the end of the input has brought it
 * about, or a window that replaces or forgets its pane. `absent` is a table's removal of a row that it does not have.
 */
export type RemovalCause = 'change' | 'expiry' | 'endOfInput' | 'pane' | 'absent';

/** A value, and where it lies as `writeValue` would write it. */
export interface EncodedValue extends Bytes {
  readonly value: Value | undefined;
  readonly start: number;
  readonly end: number;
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
  /** For a join's pair, what orders it among the other pairs of its event. It holds no NUL. */
  pair = '';
  /** Set if this is a row that goes: the time of the change that removes it. Its `eventTime` is the row's own. */
  removedAt: number | undefined = undefined;
  /** These two do not cross a shuffle. A row that goes has the origin of the change, but a `record` of its own. */
  removedBy: RemovalCause | undefined = undefined;
  ownRecord: Value | undefined = undefined;
  /** The next event of this key belongs to the same update. */
  continued = false;
  unknown: Unknown = undefined;
  window: Value = null;
  pane: Value = null;
  retraction: Value = false;
  result: Value = null;
  state: Value = null;
  previous: Value = null;
  /** Set while it comes straight from a packet or a shortcut. If `event` is still that value, it need not be encoded again. */
  encoded: EncodedValue | undefined = undefined;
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
    return this.ownRecord === undefined ? this.origin.describe() : this.ownRecord;
  }

  /** Text that sorts the events of one time in event order. */
  get orderText(): string {
    const { topic, partition, offset, origin, item, pair } = this;
    // A row keeps it, and joining gives one flat string where `+` gives a tree of them.
    return [topic, TOPIC_END, sortableNumbers(partition, offset, origin.rank, item), pair].join('');
  }

  /** Makes it a source record's event, with no value and no time as yet. */
  enter(record: InputRecord): void {
    this.origin.moveTo(record, null);
    this.eventTime = NaN;
    this.topic = record.topic;
    this.partition = record.partition;
    this.offset = record.offset;
  }

  /** For another branch. It shares the origin, unless it is given another. */
  copy(origin = this.origin): FlowEvent {
    const copy = this.derive(origin);
    copy.event = this.event;
    copy.parent = this.parent;
    copy.item = this.item;
    copy.continued = this.continued;
    copy.window = this.window;
    copy.pane = this.pane;
    copy.result = this.result;
    copy.state = this.state;
    copy.previous = this.previous;
    return copy;
  }

  /** One item of this event's `flatMap`. */
  child(item: Value): FlowEvent {
    const child = this.derive(this.origin);
    child.event = item;
    child.parent = this.event;
    return child;
  }

  /** What copies and items both take over. It is written out, since `Object.assign` costs many times as much. */
  private derive(origin: Origin): FlowEvent {
    const child = new FlowEvent(origin);
    child.eventTime = this.eventTime;
    child.keyId = this.keyId;
    child.topic = this.topic;
    child.partition = this.partition;
    child.offset = this.offset;
    child.pair = this.pair;
    child.removedAt = this.removedAt;
    child.removedBy = this.removedBy;
    child.ownRecord = this.ownRecord;
    child.retraction = this.retraction;
    child.unknown = this.unknown;
    return child;
  }
}

/** Where a run of stateless work ends: a step with state, a shuffle, a sink, or several branches. */
export interface Target {
  /** Throws the `Refusal` that the event's own contents would cause, and changes nothing. */
  check(event: FlowEvent): void;
  accept(event: FlowEvent): void;
  /** Takes all that came of one event together, in place of `check` and `accept`. */
  acceptAll?(events: readonly FlowEvent[]): void;
}
