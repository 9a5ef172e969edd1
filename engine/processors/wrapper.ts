import type { NeverMatched } from '../../api/worker-report.ts';
import type { FlowEvent } from '../events/event.ts';
import { MAIN_PORT, type Port } from '../plan/graph.ts';
import type { Timers } from '../state/timers.ts';
import type { Budget, Processor, WindowListing } from './processor.ts';
import { earliestOf, NO_DEADLINE, type StageTime } from './step-time.ts';

/** A processor that sees a step's own events before the rest of the step does. The other side's pass straight through. */
export abstract class Wrapper implements Processor {
  protected abstract readonly inner: Processor;
  /** Its own, which go by the watermark. */
  protected abstract readonly timers: Pick<Timers<never>, 'next'>;

  get outputWatermark(): number {
    return this.inner.outputWatermark;
  }

  get earliestOwed(): number {
    return this.inner.earliestOwed;
  }

  get windows(): WindowListing | undefined {
    return this.inner.windows;
  }

  get neverMatched(): NeverMatched | undefined {
    return this.inner.neverMatched;
  }

  process(event: FlowEvent, port: Port): void {
    if (port === MAIN_PORT) this.take(event);
    else this.inner.process(event, port);
  }

  nextDeadline(): StageTime {
    return earliestOf(this.inner.nextDeadline(), { ...NO_DEADLINE, watermark: this.timers.next });
  }

  abstract advance(budget: Budget): boolean;
  protected abstract take(event: FlowEvent): void;
}
