import { sortableNumber } from '../bytes/sortable.ts';
import { createReader } from '../bytes/wire.ts';
import { ByteWriter } from '../bytes/writer.ts';
import { EventReader } from '../events/event-reader.ts';
import { EventWriter } from '../events/event-writer.ts';
import { FlowEvent } from '../events/event.ts';
import type { Origin } from '../events/origin.ts';
import type { FieldTree, InputRecord } from '../record.ts';
import { blame } from '../refusal.ts';
import { STATE } from '../state/entry-codec.ts';
import { Row, type RowCodec } from '../state/row.ts';
import type { StateTable } from '../state/table.ts';
import type { KeyId } from '../values/key-id.ts';
import { isMap, type Value } from '../values/value.ts';
import type { ProcessorHost } from './processor.ts';

/** An item of a record that is larger than this is stored without it, or a thousand items would store it a thousand times. */
const SMALL_RECORD_BYTES = 1024;
/** About the memory of the events that a table keeps decoded, and what each takes beside its bytes. */
const SHARED_BYTES = 384 * 1024;
const DECODED_BYTES = 1024;

/** A whole event in a state table. Its `order` is its time, and its `name` gives the rest of event order. */
export class HeldEvent extends Row {
  /** In Latin-1, since a Buffer each would take several times the memory. */
  readonly bytes: string;
  /** For its processor to use. They are stored. */
  flags = 0;
  arrival = 0;
  /** The steps that have dead-lettered it, for an event that is handed on more than once. */
  refusedBy: Origin['refusedBy'] = undefined;

  constructor(keyId: KeyId, time: number, name: string, bytes: string) {
    super(keyId, time, name);
    this.bytes = bytes;
  }
}

/** `states` holds the event as a packet would, `seen` its arrival, and `columns` the steps that have refused it. */
function heldEventCodec(kind: string): RowCodec<HeldEvent> {
  return {
    kind,
    raw: true,
    startOf: ({ order }) => order,
    describe({ flags, arrival, refusedBy }, entry) {
      entry.flags = flags;
      entry.seen = arrival;
      if (refusedBy !== undefined) entry.columns = refusedBy.map((step) => step ?? '');
    },
    writeRest: ({ bytes }, writer) => writer.uint32(STATE).uint32(bytes.length).latin1(bytes),
    read({ order, name, states, flags, seen, columns }, keyId) {
      const row = new HeldEvent(keyId, order, name, (states[0] as Buffer).toString('latin1'));
      row.flags = flags;
      row.arrival = seen;
      if (columns.length > 0) row.refusedBy = columns.map((step) => step || undefined);
      return row;
    },
  };
}

/** A table of events that wait. Each keeps its record's bytes, so that it can still be dead-lettered with them. */
export class HeldEvents {
  /** Declare timers with `byName`, and they come due in event order. */
  readonly table: StateTable<HeldEvent>;
  private readonly host: ProcessorHost;
  private readonly writer = new ByteWriter();
  private readonly events: EventWriter;
  private readonly withParent: boolean;
  private readonly itemOrigin: Origin;
  private readonly shared = new Map<HeldEvent, FlowEvent>();
  private sharedBytes = 0;

  /** `kind` names the table. */
  constructor(kind: string, host: ProcessorHost, withParent = host.step.seesParent) {
    this.host = host;
    this.table = host.state.table(heldEventCodec(kind));
    this.events = new EventWriter(withParent);
    this.withParent = withParent;
    this.itemOrigin = host.createOrigin();
  }

  /** Makes a row for the event, at a free place. The caller puts it. */
  rowFor(event: FlowEvent): HeldEvent {
    const { keyId, eventTime } = event;
    const name = freeNameFor(event, this.table);
    this.events.forget();
    this.events.write(this.writer.reset(), isItemOfLargeRecord(event) ? this.apartFromRecord(event) : event);
    return new HeldEvent(keyId, eventTime, name, this.writer.buffer.toString('latin1', 0, this.writer.length));
  }

  /** A new event for each call. It is undefined, and dead-lettered, if the source's format has been edited to one that cannot read it. */
  eventOf(row: HeldEvent): FlowEvent | undefined {
    const { host } = this;
    const bytes = Buffer.from(row.bytes, 'latin1');
    const reader = new EventReader(bytes, createReader(bytes));
    const event = new FlowEvent(host.createOrigin());
    reader.read();
    reader.enterOrigin(event);
    try {
      reader.fill(event, this.withParent);
    } catch (error) {
      host.deadLetters.refuse(blame(error, host.step.name), event.origin);
      return undefined;
    }
    event.origin.refusedBy = row.refusedBy?.slice();
    return event;
  }

  /** The same for a caller that changes nothing of it but who has refused it. A row that is often asked for is read once. */
  sharedEventOf(row: HeldEvent): FlowEvent | undefined {
    const known = this.shared.get(row);
    if (known !== undefined) {
      known.origin.refusedBy = row.refusedBy?.slice();
      return known;
    }
    const event = this.eventOf(row);
    if ((this.sharedBytes += DECODED_BYTES + row.bytes.length) > SHARED_BYTES) {
      this.shared.clear();
      this.sharedBytes = 0;
    } else if (event !== undefined) this.shared.set(row, event);
    return event;
  }

  private apartFromRecord(event: FlowEvent): FlowEvent {
    const origin = this.itemOrigin;
    origin.source = event.origin.source;
    origin.moveTo(withoutValue(event.origin.record!), event.event);
    const parent = projectFields(event.parent, this.host.parentFields);
    return Object.assign(event.copy(), { origin, parent });
  }
}

/** A name that puts the event in event order among its key's rows. Branches that merge again can bring one event twice. */
export function freeNameFor<R extends Row>({ keyId, eventTime, orderText }: FlowEvent, table: StateTable<R>): string {
  let name = orderText;
  for (let copy = 1; table.get(keyId, eventTime, name); copy++) name = orderText + sortableNumber(copy);
  return name;
}

function isItemOfLargeRecord({ origin: { record, value }, event, item }: FlowEvent): boolean {
  return item > 0 && event !== value && record !== null && record.valueEnd - record.valueStart > SMALL_RECORD_BYTES;
}

function withoutValue(record: InputRecord): InputRecord {
  const { topic, partition, offset, timestamp, buffer } = record;
  const [key, headers] = [() => record.key(), () => record.headers()];
  return { topic, partition, offset, timestamp, buffer, valueStart: -1, valueEnd: -1, key, headers };
}

function projectFields(value: Value, fields: FieldTree): Value {
  if (fields === true || !isMap(value)) return value;
  const read = Object.entries(value).filter(([name]) => fields.has(name));
  return Object.fromEntries(read.map(([name, field]) => [name, projectFields(field, fields.get(name)!)]));
}
