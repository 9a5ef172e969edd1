import { formatDuration } from '../../api/duration.ts';
import { LIMITS } from '../../api/limits.ts';
import { type Chain, expandAll, type Path } from '../events/chain.ts';
import { FlowEvent } from '../events/event.ts';
import { FieldWatch } from '../events/field-watch.ts';
import { mergeFields } from '../expressions/reads.ts';
import type { CompiledSource, TablePlan } from '../plan/compiled.ts';
import type { InputRecord } from '../record.ts';
import { blame, Refusal } from '../refusal.ts';
import { Timestamp } from '../values/value.ts';
import type { StageContext } from './context.ts';
import { compileShortcut, type Shortcut } from './shortcut/shortcut.ts';
import { readChange, readTombstone } from './table-changes.ts';

/** Turns records into events: decodes, filters and reads the time. */
export class Source {
  private readonly plan: CompiledSource;
  private readonly next: Chain;
  private readonly context: StageContext;
  private readonly event: FlowEvent;
  private readonly watch: FieldWatch;
  private readonly shortcut: Shortcut | undefined;
  /** The highest time that the current record has given. */
  private highest = NaN;
  /** The highest time of a table's changes so far. A tombstone in a file, which has no timestamp, takes it. */
  private latestChange = -Infinity;

  /** `next` takes an event to all of the `branches`. */
  constructor(plan: CompiledSource, next: Chain, branches: readonly Path[], context: StageContext) {
    const { recordReads, reads, flatMap } = plan;
    this.plan = plan;
    this.next = next;
    this.context = context;
    this.event = new FlowEvent(context.createOrigin());
    this.event.origin.source = plan.node.index;
    this.watch = new FieldWatch('event', mergeFields(recordReads.event, flatMap ? reads.parent : reads.event));
    context.watches.push(this.watch);
    const { origin } = this.event;
    const { slots } = origin.decoder;
    this.shortcut = slots && compileShortcut({ plan, branches, watch: this.watch, origin }, slots, context);
  }

  /** Gives the highest time of the record's events, or NaN if it must not move a watermark. */
  push(record: InputRecord): number {
    this.context.counts.records++;
    const time = this.shortcut !== undefined ? this.shortcut(record) : NaN;
    if (Number.isNaN(time)) return this.pushEvent(record);
    return time === -Infinity ? NaN : time;
  }

  private pushEvent(record: InputRecord): number {
    const { event, context } = this;
    const { flatMap, table } = this.plan;
    if (record.valueStart < 0) {
      context.counts.tombstones++;
      if (table === undefined) return NaN;
    }
    event.enter(record);
    this.highest = NaN;
    try {
      if (record.valueStart < 0) this.pushTombstone(table!, record);
      else if (!this.admit(record)) context.counts.filtered++;
      else if (flatMap !== undefined) this.pushItems(flatMap);
      else {
        this.highest = event.eventTime = this.timeOf(event);
        if (table !== undefined) this.enterChange(table, event);
        this.next.run(event);
      }
    } catch (error) {
      context.deadLetters.refuse(error, event.origin);
    }
    return this.highest;
  }

  private admit(record: InputRecord): boolean {
    const { event } = this;
    const { origin } = event;
    const bytes = record.valueEnd - record.valueStart;
    if (bytes > LIMITS.recordBytes) {
      throw new Refusal('TooLarge', `the record takes ${bytes} bytes, over the limit of 32 MiB`);
    }
    event.event = origin.value = origin.decoder.value(record);
    this.watch.see(event.event);
    try {
      return this.plan.filter?.evaluate(event) ?? true;
    } catch (error) {
      throw blame(error, undefined, 'source.filter');
    }
  }

  private pushItems(flatMap: NonNullable<CompiledSource['flatMap']>): void {
    let items: FlowEvent[];
    try {
      items = expandAll([this.event], flatMap.evaluate);
    } catch (error) {
      throw blame(error, undefined, 'source.flatMap');
    }
    if (items.length === 0) {
      this.context.counts.filtered++;
      return;
    }
    let highest = -Infinity;
    for (const [index, item] of items.entries()) {
      item.item = index;
      highest = Math.max(highest, (item.eventTime = this.timeOf(item)));
    }
    this.highest = highest;
    const { table } = this.plan;
    if (table !== undefined) for (const item of items) this.enterChange(table, item);
    this.next.runAll(items);
  }

  private enterChange(table: TablePlan, event: FlowEvent): void {
    this.latestChange = Math.max(this.latestChange, event.eventTime);
    readChange(table, event);
  }

  private pushTombstone(table: TablePlan, { timestamp }: InputRecord): void {
    const { event, latestChange } = this;
    const { from, time } = this.plan;
    const { clock } = this.context.now;
    const stamped = timestamp !== null && timestamp >= 0;
    event.event = null;
    if (time.domain === 'Processing') event.eventTime = clock;
    else event.eventTime = stamped ? timestamp : latestChange > -Infinity ? latestChange : clock;
    // Beside times that records carry, a timestamp may be far ahead, and would make them late.
    if (from === undefined && event.eventTime - clock <= time.maxFuture) this.highest = event.eventTime;
    if (readTombstone(table, event)) this.next.run(event);
  }

  private timeOf(event: FlowEvent): number {
    const { clock } = this.context.now;
    const { domain, maxFuture } = this.plan.time;
    if (domain === 'Processing') return clock;
    const time = this.readTime(event);
    if (time - clock <= maxFuture) return time;
    const lead = `more than source.time.maxFuture (${formatDuration(maxFuture)}) ahead of the clock`;
    throw new Refusal('FutureTime', `its time, ${new Timestamp(time).toString()}, is ${lead}`);
  }

  private readTime(event: FlowEvent): number {
    const { timestamp } = event.origin.record!;
    const { from, readTime, table } = this.plan;
    if (from === undefined) {
      if (timestamp !== null && timestamp >= 0) return timestamp;
      if (table !== undefined) return this.context.now.clock;
      throw new Refusal('BadTime', "the record has no timestamp. Set source.time.from to the event's own time");
    }
    try {
      return readTime(from.evaluate(event));
    } catch (error) {
      const badTime = error instanceof Refusal && error.reason === 'Expression';
      throw blame(badTime ? new Refusal('BadTime', error.message) : error, undefined, 'source.time.from');
    }
  }
}
