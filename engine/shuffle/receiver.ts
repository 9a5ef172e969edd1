import type { RecordDecoder } from '../record.ts';
import type { StageContext } from '../steps/context.ts';
import { FlowEvent } from '../steps/event.ts';
import type { KeyedStep } from '../steps/keyed-step.ts';
import { PacketReader } from './packet-reader.ts';

/** Hands what is in packets to the step that they were shuffled for. */
export class Receiver {
  private readonly step: KeyedStep;
  private readonly decoder: RecordDecoder;
  private readonly context: StageContext;
  private readonly event: FlowEvent;
  private sourceIsReadable = true;

  constructor(step: KeyedStep, decoder: RecordDecoder, context: StageContext) {
    this.step = step;
    this.decoder = decoder;
    this.context = context;
    this.event = new FlowEvent(context.createOrigin());
  }

  push(packet: Buffer): void {
    for (const item = new PacketReader(packet, this.step.plan.columns); item.next();) {
      if (item.partial !== undefined) this.step.acceptPartial(item.partial);
      else this.takeEvent(item);
    }
  }

  private takeEvent(item: PacketReader): void {
    const { event } = this;
    if (item.record !== undefined || item.result !== undefined) this.enterSource(item);
    if (!this.sourceIsReadable) return;
    if (item.parent !== undefined) event.parent = item.parent;
    event.event = item.event === undefined ? event.origin.value : item.event;
    event.keyId = item.keyId;
    event.eventTime = item.time;
    event.topic = item.topic;
    event.partition = item.partition;
    event.offset = item.offset;
    event.item = item.item;
    this.step.accept(event);
  }

  /** The sender could decode the record, but the flow's format may have been edited since. */
  private enterSource({ record, result }: PacketReader): void {
    const { origin } = this.event;
    origin.moveTo(record ?? null, result ?? null);
    try {
      if (record !== undefined) origin.value = this.decoder.value(record);
      this.event.parent = origin.value;
      this.sourceIsReadable = true;
    } catch (error) {
      this.context.deadLetters.refuse(error, origin);
      this.sourceIsReadable = false;
    }
  }
}
