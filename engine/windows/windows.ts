import type { Columns, Inputs } from '../aggregates/columns.ts';
import type { FlowEvent } from '../events/event.ts';
import { lateRefusal } from '../processors/late.ts';
import type { Budget, Processor, ProcessorHost, WindowListing } from '../processors/processor.ts';
import type { StageTime, StepTime } from '../processors/step-time.ts';
import { Refusal } from '../refusal.ts';
import { PaneEmitter } from './pane-emitter.ts';

/** What every kind of window shares: it reads an event's aggregates before anything changes, and gives panes. */
export abstract class Windows implements Processor {
  protected readonly host: ProcessorHost;
  protected readonly columns: Columns;
  protected readonly time: StepTime;
  protected readonly emitter: PaneEmitter;
  private readonly inputs: Inputs;

  constructor(host: ProcessorHost) {
    this.host = host;
    this.columns = host.step.columns;
    this.time = host.time;
    this.emitter = new PaneEmitter(host);
    this.inputs = this.columns.blank();
  }

  abstract readonly earliestOwed: number;
  abstract readonly windows: WindowListing;
  abstract advance(budget: Budget): boolean;
  abstract nextDeadline(): StageTime;
  /** Throws a `Refusal` before anything has changed. */
  protected abstract add(event: FlowEvent, inputs: Inputs): void;

  get outputWatermark(): number {
    return Math.min(this.time.expired, this.emitter.earliestReplaceable);
  }

  process(event: FlowEvent): void {
    const { inputs } = this;
    const { observer, step } = this.host;
    this.columns.read(event, inputs);
    if (observer === undefined) return this.add(event, inputs);
    const seen = { step: step.name, key: event.key, time: event.eventTime, input: inputs[0] };
    observer.arrival?.(step.name, seen.key);
    try {
      this.add(event, inputs);
    } catch (error) {
      if (error instanceof Refusal && error.reason === 'Late') observer.event?.({ ...seen, late: true });
      throw error;
    }
    observer.event?.({ ...seen, late: false });
  }
}

export function late(time: number, { watermark }: StepTime): Refusal {
  const advice = 'Raise source.time.maxOutOfOrder or allowedLateness to keep such events';
  return lateRefusal(time, watermark, (at) => `is in a window that had expired at the watermark ${at}. ${advice}`);
}
