import { formatDuration } from '../../api/duration.ts';
import { LIMITS } from '../../api/limits.ts';
import type { CompiledSource } from '../plan/compiled.ts';
import type { InputRecord, RecordDecoder } from '../record.ts';
import { Refusal } from '../refusal.ts';
import { Timestamp } from '../values/value.ts';
import type { StageContext } from './context.ts';
import { blame } from './dead-letters.ts';
import { FlowEvent } from './event.ts';
import { FieldWatch } from './field-watch.ts';
import type { Front } from './front.ts';

/** Turns records into events: decodes, filters and reads the time. */
export class Source {
  private readonly plan: CompiledSource;
  private readonly decoder: RecordDecoder;
  private readonly next: Front;
  private readonly context: StageContext;
  private readonly event: FlowEvent;
  private readonly watch: FieldWatch;

  constructor(plan: CompiledSource, decoder: RecordDecoder, next: Front, context: StageContext) {
    this.plan = plan;
    this.decoder = decoder;
    this.next = next;
    this.context = context;
    this.event = new FlowEvent(context.createOrigin());
    this.watch = new FieldWatch('event', plan.reads.event);
    context.watches.push(this.watch);
  }

  /** Gives the event's time, or NaN if it must not move a watermark. */
  push(record: InputRecord): number {
    const { event, context } = this;
    context.counts.records++;
    if (record.valueStart < 0) {
      context.counts.tombstones++;
      return NaN;
    }
    event.origin.moveTo(record, null);
    event.eventTime = NaN;
    try {
      if (this.admit(record)) this.next.run(event);
      else context.counts.filtered++;
    } catch (error) {
      context.deadLetters.refuse(error, event.origin);
    }
    return event.eventTime;
  }

  private admit(record: InputRecord): boolean {
    const { event } = this;
    const bytes = record.valueEnd - record.valueStart;
    if (bytes > LIMITS.recordBytes) {
      throw new Refusal('TooLarge', `the record takes ${bytes} bytes, over the limit of 32 MiB`);
    }
    event.event = event.origin.value = this.decoder.value(record);
    event.topic = record.topic;
    event.partition = record.partition;
    event.offset = record.offset;
    this.watch.see(event.event);
    if (!this.passesFilter()) return false;
    event.eventTime = this.timeOf(record);
    return true;
  }

  private passesFilter(): boolean {
    try {
      return this.plan.filter?.evaluate(this.event) ?? true;
    } catch (error) {
      throw blame(error, undefined, 'source.filter');
    }
  }

  private timeOf(record: InputRecord): number {
    const { clock } = this.context.now;
    const { domain, maxFuture } = this.plan.time;
    if (domain === 'Processing') return clock;
    const time = this.readTime(record);
    if (time - clock <= maxFuture) return time;
    const lead = `more than source.time.maxFuture (${formatDuration(maxFuture)}) ahead of the clock`;
    throw new Refusal('FutureTime', `its time, ${new Timestamp(time).toString()}, is ${lead}`);
  }

  private readTime({ timestamp }: InputRecord): number {
    const { from, readTime } = this.plan;
    if (from === undefined) {
      if (timestamp !== null && timestamp >= 0) return timestamp;
      throw new Refusal('BadTime', "the record has no timestamp. Set source.time.from to the event's own time");
    }
    try {
      return readTime(from.evaluate(this.event));
    } catch (error) {
      const badTime = error instanceof Refusal && error.reason === 'Expression';
      throw blame(badTime ? new Refusal('BadTime', error.message) : error, undefined, 'source.time.from');
    }
  }
}
