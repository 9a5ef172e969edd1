import type { Observer } from '../observer.ts';
import type { StageCounts } from '../stage.ts';
import type { Journal } from '../state/journal.ts';
import type { DeadLetters } from './dead-letters.ts';
import type { Origin } from './event.ts';
import type { FieldWatch } from './field-watch.ts';

/** What all the parts of one running stage share. */
export interface StageContext {
  readonly counts: StageCounts;
  readonly journal: Journal;
  readonly deadLetters: DeadLetters;
  readonly now: { clock: number; settled: number };
  readonly watches: FieldWatch[];
  readonly observer: Observer | undefined;
  createOrigin(): Origin;
}

/** How much more work one call of `advance` may do. */
export interface Budget {
  left: number;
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
  private readonly lateness: number;
  private readonly now: StageContext['now'];

  constructor(lateness: number, now: StageContext['now']) {
    this.lateness = lateness;
    this.now = now;
  }

  get clock(): number {
    return this.now.clock;
  }

  get settled(): number {
    return this.now.settled;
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
}
