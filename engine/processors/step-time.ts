import type { Port } from '../plan/graph.ts';
import type { StepProgress } from '../state/progress.ts';

/** What all the steps of a stage share of its time. */
export interface Clocks {
  /** Stamps events, and runs a trigger's `delay` and `every`. */
  clock: number;
  /** Everything written to the input before this time has been pushed. Timeouts fire by it, never by `clock`. */
  settled: number;
}

/** Times are epoch milliseconds. A watermark starts at -Infinity, and is Infinity once the input has ended. */
export interface StageTime extends Readonly<Clocks> {
  readonly watermark: number;
}

export const NO_DEADLINE: StageTime = { watermark: Infinity, clock: Infinity, settled: Infinity };

export function earliestOf(a: StageTime, b: StageTime): StageTime {
  return {
    watermark: Math.min(a.watermark, b.watermark),
    clock: Math.min(a.clock, b.clock),
    settled: Math.min(a.settled, b.settled),
  };
}

/** Where one step stands in time. */
export class StepTime {
  watermark = -Infinity;
  /** The same, but it stays put when the input ends. */
  finiteWatermark = -Infinity;
  /** Everything that was due at this watermark and clock has fired. They trail only during a move. */
  doneWatermark = -Infinity;
  doneClock = -Infinity;
  /** Windows that end by this time have expired. It never goes back, so raising `allowedLateness` reopens none. */
  expired = -Infinity;
  /** How many results it has handed on. It orders those that have the same key and time. */
  results = 0;
  /** In a step that was added to a running flow, what starts by this time is not whole. */
  wholeAfter = -Infinity;
  /** Whether it has left out a result for that reason, since this task started. */
  hasLeftOut = false;
  /** Where two steps' panes meet, their serial numbers say nothing of which is first. This does. */
  paneRank: number | undefined = undefined;
  /** While one side's packets are held back, `watermark` is that side's, and this is the other's. */
  lead: { readonly port: Port; readonly watermark: number } | undefined = undefined;
  private readonly lateness: number;
  private readonly now: Clocks;

  constructor(lateness: number, now: Clocks) {
    this.lateness = lateness;
    this.now = now;
  }

  get clock(): number {
    return this.now.clock;
  }

  get settled(): number {
    return this.now.settled;
  }

  /** No event that is on time comes to this port with an earlier time. */
  watermarkAt(port: Port): number {
    return this.lead?.port === port ? Math.max(this.watermark, this.lead.watermark) : this.watermark;
  }

  /** Whether what starts at this time must give no result. */
  leavesOut(start: number): boolean {
    return start <= this.wholeAfter && (this.hasLeftOut = true);
  }

  beginMove(watermark: number): void {
    this.watermark = Math.max(this.watermark, watermark);
    this.expired = Math.max(this.expired, this.watermark - this.lateness);
    if (this.watermark !== Infinity) this.finiteWatermark = this.watermark;
  }

  endMove(): void {
    this.doneWatermark = this.watermark;
    this.doneClock = this.now.clock;
  }

  progress(name: string): StepProgress {
    const {
      doneWatermark: watermark,
      doneClock: clock,
      finiteWatermark,
      expired,
      results: panes,
      wholeAfter,
      paneRank,
    } = this;
    return { name, watermark, clock, finiteWatermark, expired, panes, wholeAfter, paneRank };
  }

  resume({ watermark, clock, finiteWatermark, expired, panes, wholeAfter, paneRank }: StepProgress): void {
    this.watermark = this.doneWatermark = watermark;
    this.doneClock = clock;
    this.finiteWatermark = finiteWatermark;
    this.expired = expired;
    this.results = panes;
    this.wholeAfter = wholeAfter;
    this.paneRank = paneRank ?? this.paneRank;
  }
}
