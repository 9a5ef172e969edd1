import type { StageTime } from '../stage.ts';
import type { Inputs, States } from '../state/columns.ts';
import type { StoredEntry } from '../state/entry-codec.ts';
import type { Entry } from '../state/journal.ts';
import type { Budget } from '../steps/context.ts';
import type { FlowEvent } from '../steps/event.ts';
import type { KeyId } from '../steps/key.ts';
import { type Timed, TimerQueue } from './timers.ts';
import { type ClosedBy, late, NO_DEADLINE, type WindowHost, type Windows } from './windows.ts';

/** What a key holds in a window that goes by arrival. */
export interface Holding extends Timed {
  readonly keyId: KeyId;
  /** Infinity if it has no timeout. */
  deadline: number;
}

/** Count and until windows: one for each key, ended by its events, a timeout or the end of the input. */
export abstract class ArrivalWindows<H extends Holding> implements Windows {
  protected readonly host: WindowHost;
  protected readonly holdings = new Map<KeyId, H>();
  private readonly timeouts = new TimerQueue<H>();
  private readonly byWatermark: boolean;
  private ending: Iterator<H, undefined> | undefined;

  constructor(byWatermark: boolean, host: WindowHost) {
    this.byWatermark = byWatermark;
    this.host = host;
  }

  abstract restore(stored: StoredEntry): Entry;
  abstract finishRestore(): void;
  protected abstract take(event: FlowEvent, inputs: Inputs): void;
  /** Reports what is unreported, and closes the entries. */
  protected abstract finish(holding: H, closedBy: ClosedBy): void;

  add(event: FlowEvent, inputs: Inputs): void {
    if (this.host.time.watermark === Infinity) throw late(event.eventTime, this.host.time);
    this.take(event, inputs);
  }

  beginMove(): void {
    // One iterator for the whole move: a new one would step over every entry that has been deleted.
    if (this.host.time.watermark === Infinity) this.ending = this.holdings.values();
  }

  continueMove(budget: Budget): boolean {
    const { timeouts, host } = this;
    const now = this.byWatermark ? host.time.finiteWatermark : host.time.settled;
    for (; timeouts.isDue(now); budget.left--) {
      if (budget.left <= 0) return false;
      const holding = timeouts.pop();
      if (holding.deadline <= now) this.close(holding, 'timeout');
      else this.watch(holding);
    }
    for (; this.ending !== undefined && this.holdings.size > 0; budget.left--) {
      if (budget.left <= 0) return false;
      this.close(this.ending.next().value!, 'end');
    }
    return true;
  }

  nextDeadline(): StageTime {
    return { ...NO_DEADLINE, [this.byWatermark ? 'watermark' : 'settled']: this.timeouts.next };
  }

  protected watch(holding: H): void {
    if (holding.deadline < Infinity) this.timeouts.noLaterThan(holding, holding.deadline);
  }

  protected close(holding: H, closedBy: ClosedBy): void {
    this.holdings.delete(holding.keyId);
    this.timeouts.cancel(holding);
    this.finish(holding, closedBy);
  }

  protected report(keyId: KeyId, start: number, end: number, states: States, closedBy: ClosedBy): void {
    const { columns, reporter } = this.host;
    const time = Math.max(end - 1, this.host.time.finiteWatermark);
    const result = columns.result(states);
    reporter.report({
      keyId,
      start,
      end,
      time,
      index: 0,
      timing: 'onTime',
      final: true,
      closedBy,
      retraction: false,
      result,
    });
  }
}
