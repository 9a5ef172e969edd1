import { borrowBuffer } from '../bytes/spare-buffers.ts';
import type { JoinPlan } from '../plan/compiled.ts';
import { MAIN_PORT, OTHER_PORT, type Port } from '../plan/graph.ts';
import { surveyPacket } from '../shuffle/packet-reader.ts';
import { NO_ID, Row, type RowCodec } from '../state/row.ts';
import type { StateTable } from '../state/table.ts';
import type { Deferred, StepState } from '../state/task-state.ts';
import { NULL_KEY } from '../values/key-id.ts';

/** One event far in the future must not keep all later packets waiting. */
const MOST_PACKETS = 256;
const NO_BYTES = Buffer.alloc(0);

interface Arrival {
  readonly port: Port;
  /** The stage's, when the packet came. Its events are on time or late by that. */
  readonly watermark: number;
  /** No later event of the opposite side can pair with any of its events. */
  readonly lastPartner: number;
}

/** Its `order` is its place in the queue. */
export class HeldPacket extends Row {
  readonly arrival: Arrival;
  bytes: Buffer;

  constructor(order: number, arrival: Arrival, bytes: Uint8Array) {
    super(NULL_KEY, order);
    this.arrival = arrival;
    this.bytes = borrowBuffer(bytes.length);
    this.bytes.set(bytes);
    this.weight = this.bytes.buffer.byteLength;
  }
}

/** `states` holds the packet, `flags` its port, `deadline` its watermark, and `end` the time of its last partner. */
const PACKETS: RowCodec<HeldPacket> = {
  kind: 'packet',
  raw: true,
  describe({ bytes, arrival }, entry) {
    entry.states = [bytes];
    entry.flags = arrival.port;
    entry.deadline = arrival.watermark;
    entry.end = arrival.lastPartner;
  },
  read: ({ order, states, flags, deadline, end }) =>
    new HeldPacket(order, { port: flags as Port, watermark: deadline!, lastPartner: end! }, states[0]!),
};

/**
 * While a flow catches up, the packets of a join's busier side wait here, unopened, until the watermark has passed their
 * events' ranges. All of their partners are then in the join's tables, so they pair at once and never become rows.
 */
export class HeldPackets implements Deferred {
  readonly changes = 0;
  private readonly plan: JoinPlan;
  private readonly table: StateTable<HeldPacket>;
  /** By port. */
  private readonly bytesSeen = [0, 0];
  private uncommittedBytes = 0;

  constructor(plan: JoinPlan, state: StepState) {
    this.plan = plan;
    this.table = state.table(PACKETS);
    state.defer(this);
  }

  get first(): HeldPacket | undefined {
    return this.table.size === 0 ? undefined : this.table.first(NULL_KEY);
  }

  /** Gives whether it has taken the packet. One side's packets never overtake each other. */
  offer(packet: Buffer, watermark: number, mayHold: boolean): boolean {
    const { plan, table, bytesSeen, first } = this;
    if (first === undefined && (!mayHold || plan.match !== 'All')) return false;
    const { port, latest } = surveyPacket(packet);
    bytesSeen[port]! += packet.length;
    const busier = bytesSeen[MAIN_PORT]! >= bytesSeen[OTHER_PORT]! ? MAIN_PORT : OTHER_PORT;
    if (port !== (first?.arrival.port ?? busier)) return false;
    const lastPartner = latest + (port === MAIN_PORT ? plan.after : plan.before);
    table.put(new HeldPacket((table.last(NULL_KEY)?.order ?? 0) + 1, { port, watermark, lastPartner }, packet));
    this.uncommittedBytes += packet.length;
    return true;
  }

  isDue({ arrival }: HeldPacket, watermark: number): boolean {
    return arrival.lastPartner < watermark || this.table.size > MOST_PACKETS;
  }

  /** Deletes the packet, and gives its bytes, which are borrowed. */
  take(packet: HeldPacket): Buffer {
    const { bytes } = packet;
    if (packet.id === NO_ID) this.uncommittedBytes -= bytes.length;
    this.table.delete(packet);
    packet.bytes = NO_BYTES;
    return bytes;
  }

  /** The usual estimate, from a few rows, would miss so few and large ones. */
  bytes(): number {
    return this.uncommittedBytes;
  }

  flush(): void {
    this.uncommittedBytes = 0;
  }
}
