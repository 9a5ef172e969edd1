import type { CompiledStep } from '../plan/compiled.ts';
import { Timestamp, type Value } from '../values/value.ts';
import type { Pane } from '../windows/windows.ts';
import type { StageContext } from './context.ts';
import { blame } from './dead-letters.ts';
import { FlowEvent } from './event.ts';
import type { Front } from './front.ts';
import { textOfKey, valueOfKey } from './key.ts';

/** Takes a step's panes through `having` and `output`, and hands them on as events. */
export class Reporter {
  /** How many panes it has handed on. */
  panes = 0;
  private readonly step: CompiledStep;
  private readonly next: Front;
  private readonly context: StageContext;
  private readonly event: FlowEvent;
  /** Windows of many keys fire together, and share their bounds and their pane. */
  private bounds = { start: new Timestamp(NaN), end: new Timestamp(NaN) };
  private pane = { index: -1, timing: '', final: false };

  constructor(step: CompiledStep, next: Front, context: StageContext) {
    this.step = step;
    this.next = next;
    this.context = context;
    this.event = new FlowEvent(context.createOrigin());
  }

  /** False if `having` held the pane back, or it was dead-lettered in this step. */
  report(pane: Pane): boolean {
    const { event, context } = this;
    this.enter(pane);
    try {
      if (!this.passes(pane)) return false;
      this.applyOutput();
    } catch (error) {
      context.deadLetters.refuse(error, event.origin);
      return false;
    }
    context.observer?.pane?.({ ...pane, step: this.step.name, key: event.key });
    event.offset = this.panes++;
    try {
      this.next.run(event);
    } catch (error) {
      context.deadLetters.refuse(error, event.origin);
    }
    return true;
  }

  private enter({ keyId, start, end, time, index, timing, final, closedBy, retraction, result }: Pane): void {
    const { event } = this;
    const key = valueOfKey(keyId);
    const window = start === null || end === null ? null : this.boundsOf(start, end);
    const pane: Value = closedBy === undefined ? this.paneOf(index, timing, final) : { index, timing, final, closedBy };
    event.event = window === null ? { key, pane, retraction, result } : { key, window, pane, retraction, result };
    event.origin.moveTo(null, event.event);
    event.eventTime = time;
    event.keyId = keyId;
    event.window = window;
    event.pane = pane;
    event.retraction = retraction;
    event.result = result;
    // A result has no place in a topic. Its key and serial number break ties, the same however tasks share the keys.
    if (this.step.feedsWindow) event.topic = textOfKey(keyId);
  }

  private boundsOf(start: number, end: number): Value {
    if (start !== this.bounds.start.millis || end !== this.bounds.end.millis) {
      this.bounds = { start: new Timestamp(start), end: new Timestamp(end) };
    }
    return this.bounds;
  }

  private paneOf(index: number, timing: string, final: boolean): Value {
    const { pane } = this;
    if (index !== pane.index || timing !== pane.timing || final !== pane.final) this.pane = { index, timing, final };
    return this.pane;
  }

  private passes({ retraction }: Pane): boolean {
    const { having, name } = this.step;
    // What was emitted must be retracted, even if `having` has been edited since.
    if (having === undefined || (retraction && !having.reads.variables.has('retraction'))) return true;
    try {
      return having.evaluate(this.event);
    } catch (error) {
      throw blame(error, name, 'having');
    }
  }

  private applyOutput(): void {
    const { event, step } = this;
    try {
      if (step.output !== undefined) event.event = event.origin.value = step.output.evaluate(event);
    } catch (error) {
      throw blame(error, step.name, 'output');
    }
  }
}
