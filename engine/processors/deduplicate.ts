import type { FlowEvent } from '../events/event.ts';
import { identityOf } from '../plan/check-event.ts';
import type { CompiledDeduplicate } from '../plan/compiled.ts';
import { MAIN_PORT } from '../plan/graph.ts';
import { Kind } from '../state/entry-codec.ts';
import { Row, type RowCodec } from '../state/row.ts';
import type { StateTable } from '../state/table.ts';
import type { Timers } from '../state/timers.ts';
import { type KeyId, keyIdOfText, textOfKey } from '../values/key-id.ts';
import type { Budget, Processor, ProcessorHost } from './processor.ts';
import { NO_DEADLINE, type StageTime } from './step-time.ts';
import { Wrapper } from './wrapper.ts';

/** Says that an event with this key and `by` value has passed. It lies under the pair, since one key may have millions. */
class Mark extends Row {
  readonly keyLength: number;
  readonly time: number;

  constructor(pair: KeyId, keyLength: number, time: number) {
    super(pair);
    this.keyLength = keyLength;
    this.time = time;
  }
}

function pairOf(key: string, by: string): KeyId {
  return keyIdOfText(`[${key},${by}]`);
}

const MARKS: RowCodec<Mark> = {
  kind: Kind.mark,
  keyOf: ({ keyId, keyLength }) => textOfKey(keyId).slice(1, 1 + keyLength),
  startOf: ({ time }) => time,
  describe: ({ keyId, keyLength }, entry) => (entry.text = textOfKey(keyId).slice(keyLength + 2, -1)),
  read: ({ key, text, start }) => new Mark(pairOf(key, text!), key.length, start ?? 0),
};

/** Drops repeats, and hands the rest to what else the step does. */
export class Deduplicator extends Wrapper {
  private readonly plan: CompiledDeduplicate;
  private readonly host: ProcessorHost;
  protected readonly inner: Processor;
  private readonly marks: StateTable<Mark>;
  protected readonly timers: Timers<Mark>;

  constructor(plan: CompiledDeduplicate, host: ProcessorHost, inner: Processor) {
    super();
    this.plan = plan;
    this.host = host;
    this.inner = inner;
    this.marks = host.state.table(MARKS);
    this.timers = this.marks.timers({ deadline: ({ time }) => time + plan.within });
  }

  protected take(event: FlowEvent): void {
    const { step, time, counts } = this.host;
    const { eventTime } = event;
    const key = textOfKey(event.keyId);
    const pair = pairOf(key, identityOf(step.name, this.plan, event));
    if (this.marks.get(pair) !== undefined) {
      counts.duplicates++;
      return;
    }
    this.inner.process(event, MAIN_PORT);
    if (eventTime + this.plan.within > time.watermark) this.marks.put(new Mark(pair, key.length, eventTime));
  }

  advance(budget: Budget): boolean {
    if (!this.inner.advance(budget)) return false;
    for (let mark; (mark = this.timers.due(this.host.time.watermark)) !== undefined; budget.left--) {
      if (budget.left <= 0) return false;
      this.marks.delete(mark);
    }
    return true;
  }
}

/** What follows `deduplicate` in a step that does nothing else. */
export class PassThrough implements Processor {
  readonly earliestOwed = Infinity;
  private readonly host: ProcessorHost;

  constructor(host: ProcessorHost) {
    this.host = host;
  }

  get outputWatermark(): number {
    return this.host.time.watermark;
  }

  process(event: FlowEvent): void {
    this.host.next.run(event);
  }

  advance(): boolean {
    return true;
  }

  nextDeadline(): StageTime {
    return NO_DEADLINE;
  }
}
