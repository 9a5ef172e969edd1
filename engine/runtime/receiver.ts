import type { EventReader } from '../events/event-reader.ts';
import { FlowEvent } from '../events/event.ts';
import type { Origin } from '../events/origin.ts';
import { PacketReader } from '../shuffle/packet-reader.ts';
import type { StageContext } from './context.ts';
import type { KeyedStep } from './keyed-step.ts';

/** Hands what is in packets to the step that they were shuffled for. */
export class Receiver {
  private readonly step: KeyedStep;
  private readonly context: StageContext;
  private readonly event: FlowEvent;
  /** For each source partition, the record that a packet ended with, if it was refused. Its items may go on in the next. */
  private readonly lastRefused = new Map<string, Pick<Origin, 'refusedBy'> & { readonly offset: number }>();

  constructor(step: KeyedStep, context: StageContext) {
    this.step = step;
    this.context = context;
    this.event = new FlowEvent(context.createOrigin());
  }

  push(packet: Buffer): void {
    const { event, step } = this;
    const { origin } = event;
    for (const item = new PacketReader(packet, step.plan.columns); item.next();) {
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
