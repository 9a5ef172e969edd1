import { giveBack } from '../bytes/spare-buffers.ts';
import type { EventReader } from '../events/event-reader.ts';
import { FlowEvent } from '../events/event.ts';
import type { Origin } from '../events/origin.ts';
import { MAIN_PORT, OTHER_PORT } from '../plan/graph.ts';
import type { Budget } from '../processors/processor.ts';
import { PacketReader } from '../shuffle/packet-reader.ts';
import type { StageContext } from './context.ts';
import { HeldPackets } from './held-packets.ts';
import type { KeyedStep } from './keyed-step.ts';

/** Hands what is in packets to the step that they were shuffled for. */
export class Receiver {
  private readonly step: KeyedStep;
  private readonly context: StageContext;
  private readonly event: FlowEvent;
  /** For each source partition, the record that a packet ended with, if it was refused. Its items may go on in the next. */
  private readonly lastRefused = new Map<string, Pick<Origin, 'refusedBy'> & { readonly offset: number }>();
  private readonly held: HeldPackets | undefined;
  private watermark = -Infinity;

  constructor(step: KeyedStep, context: StageContext) {
    const { join, name } = step.plan;
    this.held = join && new HeldPackets(join, context.state.forStep(name));
    this.step = step;
    this.context = context;
    this.event = new FlowEvent(context.createOrigin());
  }

  /** Whether some packets wait. */
  get holds(): boolean {
    return this.held?.first !== undefined;
  }

  push(packet: Buffer): void {
    if (this.held?.offer(packet, this.watermark, this.context.may.hold) !== true) this.open(packet);
  }

  /**
   * Opens the packets that need wait no longer. `move` takes the stage's steps to a watermark, which stays at that of the
   * first packet that still waits. Each gives false if the budget ran out.
   */
  advance(watermark: number, budget: Budget, move: (watermark: number) => boolean): boolean {
    const { held, step, context } = this;
    this.watermark = watermark;
    for (let packet; (packet = held?.first) !== undefined;) {
      const { port, watermark: onArrival } = packet.arrival;
      step.time.lead = { port: port === MAIN_PORT ? OTHER_PORT : MAIN_PORT, watermark };
      if (!move(onArrival)) return false;
      if (context.may.hold && !held!.isDue(packet, watermark)) return true;
      if (budget.left <= 0) return false;
      const bytes = held!.take(packet);
      budget.left -= this.open(bytes);
      giveBack(bytes);
    }
    return move(watermark);
  }

  /** Gives how many items it had. */
  private open(packet: Buffer): number {
    const { event, step } = this;
    const { origin } = event;
    const item = new PacketReader(packet, step.plan.columns);
    event.encoded = item.event.encoded;
    let items = 0;
    for (; item.next(); items++) {
      if (item.partial !== undefined) {
        step.acceptPartial(item.partial);
        continue;
      }
      if (item.event.bringsOrigin) this.enterOrigin(item.event);
      if (this.fill(item.event)) step.accept(event, item.port);
    }
    const { record, refusedBy } = origin;
    if (record !== null && refusedBy !== undefined)
      this.lastRefused.set(partitionOf(origin), { offset: record.offset, refusedBy });
    origin.moveTo(null, null);
    event.encoded = undefined;
    return items;
  }

  private fill(reader: EventReader): boolean {
    try {
      reader.fill(this.event, this.step.plan.seesParent);
      return true;
    } catch (error) {
      this.context.deadLetters.refuse(error, this.event.origin);
      return false;
    }
  }

  private enterOrigin(reader: EventReader): void {
    const { event, lastRefused } = this;
    const { origin } = event;
    reader.enterOrigin(event);
    const last = lastRefused.size > 0 && origin.record !== null ? lastRefused.get(partitionOf(origin)) : undefined;
    if (last === undefined) return;
    if (last.offset === origin.record!.offset) origin.refusedBy = last.refusedBy;
    lastRefused.delete(partitionOf(origin));
  }
}

function partitionOf({ source, record }: Origin): string {
  return `${source} ${record!.partition} ${record!.topic}`;
}
