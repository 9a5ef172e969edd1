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
  private readonly now: StageContext['now'];

  constructor(now: StageContext['now']) {
    this.now = now;
  }

  get clock(): number {
    return this.now.clock;
  }

  get settled(): number {
    return this.now.settled;
  }

  beginMove(watermark: number): void {
    if (watermark <= this.watermark) return;
    this.watermark = watermark;
    if (watermark !== Infinity) this.finiteWatermark = watermark;
  }

  endMove(): void {
    this.doneWatermark = this.watermark;
    this.doneClock = this.now.clock;
  }
}
