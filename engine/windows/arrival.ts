import type { Inputs, States } from '../aggregates/columns.ts';
import type { FlowEvent } from '../events/event.ts';
import type { Budget, ProcessorHost } from '../processors/processor.ts';
import { NO_DEADLINE, type StageTime } from '../processors/step-time.ts';
import type { Row } from '../state/row.ts';
import type { StateTable } from '../state/table.ts';
import { END_OF_INPUT, type Timers } from '../state/timers.ts';
import type { ClosedBy } from './pane-emitter.ts';
import { late, Windows } from './windows.ts';

export interface Span {
  readonly start: number;
  readonly end: number;
  readonly states: States;
}

/** Count and until windows: one row for each key, ended by its events, a timeout or the end of the input. */
export abstract class ArrivalWindows<R extends Row> extends Windows {
  protected readonly byWatermark: boolean;
  private timeouts!: Timers<R>;

  constructor(byWatermark: boolean, host: ProcessorHost) {
    super(host);
    this.byWatermark = byWatermark;
  }

  protected abstract take(event: FlowEvent, inputs: Inputs): void;
  /** When the row times out, or Infinity. */
  protected abstract deadlineOf(row: R): number;
  /** Reports what is unreported, and deletes the row. */
  protected abstract close(row: R, closedBy: ClosedBy): void;

  get earliestOwed(): number {
    const { next } = this.timeouts;
    if (this.host.step.inEventOrder && next < END_OF_INPUT) return next - 1;
    return next < Infinity ? this.time.finiteWatermark : Infinity;
  }

  advance(budget: Budget): boolean {
    const { time } = this;
    // In event order every timeout comes before the end of the input, or `closedBy` would depend on the last watermark.
    const watermark = this.host.step.inEventOrder ? time.watermark : time.finiteWatermark;
    const now = this.byWatermark ? watermark : time.settled;
    const upTo = time.watermark === Infinity ? Infinity : now;
    for (let row; (row = this.timeouts.due(upTo)) !== undefined; budget.left -= row.cost) {
      if (budget.left <= 0) return false;
      const deadline = this.deadlineOf(row);
      this.close(row, deadline <= now && deadline < Infinity ? 'timeout' : 'end');
    }
    return true;
  }

  nextDeadline(): StageTime {
    const { next } = this.timeouts;
    return { ...NO_DEADLINE, [this.byWatermark ? 'watermark' : 'settled']: next < END_OF_INPUT ? next : Infinity };
  }

  /** A subclass calls it once, with its table. */
  protected watchTimeouts(table: StateTable<R>): void {
    this.timeouts = table.timers({ deadline: (row) => Math.min(this.deadlineOf(row), END_OF_INPUT) });
  }

  protected add(event: FlowEvent, inputs: Inputs): void {
    if (this.time.watermark === Infinity) throw late(event.eventTime, this.time);
    this.take(event, inputs);
  }

  protected report(row: R, { start, end, states }: Span, closedBy: ClosedBy): void {
    const timedOutInOrder = closedBy === 'timeout' && this.host.step.inEventOrder;
    this.emitter.emit({
      keyId: row.keyId,
      start,
      end,
      time: timedOutInOrder ? this.deadlineOf(row) - 1 : Math.max(end - 1, this.time.finiteWatermark),
      index: 0,
      timing: 'onTime',
      final: true,
      closedBy,
      retraction: false,
      result: this.columns.result(states),
      unknown: this.columns.missing(states),
    });
  }
}
