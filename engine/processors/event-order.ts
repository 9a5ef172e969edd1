import type { FlowEvent } from '../events/event.ts';
import { MAIN_PORT } from '../plan/graph.ts';
import { blame, type Refusal } from '../refusal.ts';
import type { Timers } from '../state/timers.ts';
import { type HeldEvent, HeldEvents } from './held-events.ts';
import { lateRefusal } from './late.ts';
import type { Budget, Processor, ProcessorHost } from './processor.ts';
import type { StepTime } from './step-time.ts';
import { Wrapper } from './wrapper.ts';

/**
 * Holds each event until the watermark has passed it, and then hands them to the rest of the step in event order.
 * The rest has a watermark of its own, which is moved to each event's time just before that event. So whatever falls
 * due between two events happens between them, however far the step's watermark jumps.
 */
export class EventOrder extends Wrapper {
  private readonly host: ProcessorHost;
  private readonly held: HeldEvents;
  protected readonly timers: Timers<HeldEvent>;
  private readonly innerTime: StepTime;
  protected readonly inner: Processor;

  constructor(host: ProcessorHost, createInner: (host: ProcessorHost) => Processor) {
    super();
    this.host = host;
    this.held = new HeldEvents('unordered', host);
    this.timers = this.held.table.timers({ deadline: ({ order }) => order + 1, byName: true });
    this.innerTime = host.createTime('ordered');
    this.inner = createInner({ ...host, time: this.innerTime });
  }

  override get earliestOwed(): number {
    return Math.min(this.timers.next - 1, this.inner.earliestOwed);
  }

  protected take(event: FlowEvent): void {
    const { time, step, observer } = this.host;
    const { eventTime } = event;
    if (eventTime >= time.watermark) return this.held.table.put(this.held.rowFor(event));
    observer?.event?.({ step: step.name, key: event.key, time: eventTime, input: undefined, late: true });
    throw tooLateToOrder(eventTime, time.watermark);
  }

  advance(budget: Budget): boolean {
    const { watermark } = this.host.time;
    for (let row; (row = this.timers.due(watermark)) !== undefined; budget.left--) {
      if (budget.left <= 0 || !this.moveInner(row.order, budget)) return false;
      this.release(row);
    }
    // The last event's time depends on which keys share the task, so what closes at the end must not go by it.
    if (watermark === Infinity) this.innerTime.finiteWatermark = this.host.time.finiteWatermark;
    return this.moveInner(watermark, budget);
  }

  private moveInner(watermark: number, budget: Budget): boolean {
    this.innerTime.beginMove(watermark);
    if (!this.inner.advance(budget)) return false;
    this.innerTime.endMove();
    return true;
  }

  private release(row: HeldEvent): void {
    const event = this.held.eventOf(row);
    this.held.table.delete(row);
    if (event === undefined) return;
    try {
      this.inner.process(event, MAIN_PORT);
    } catch (error) {
      this.host.deadLetters.refuse(blame(error, this.host.step.name), event.origin);
    }
  }
}

function tooLateToOrder(time: number, watermark: number): Refusal {
  const advice = 'Raise source.time.maxOutOfOrder to keep such events';
  return lateRefusal(
    time,
    watermark,
    (at) => `is behind the watermark ${at}, and the step takes events in order of time. ${advice}`,
  );
}
