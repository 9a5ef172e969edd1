import type { FlowSpec } from '../api/flow.ts';
import type { Observer } from './observer.ts';
import { compileOrThrow } from './plan/compile.ts';
import type { TimeSettings } from './plan/plan.ts';
import type { FieldTree, InputRecord, RecordDecoder } from './record.ts';
import type { DeadLetter, Result, StageCounts } from './stage.ts';
import { Runner } from './steps/runner.ts';

export interface LocalOptions {
  readonly decoder: RecordDecoder;
  /** It may throw a `Refusal`, which makes the result a dead letter. */
  result(result: Result): void;
  deadLetter(letter: DeadLetter): void;
  /** Whether `source.time.maxFuture` applies. */
  readonly checkFuture: boolean;
  readonly observer?: Observer | undefined;
}

/** A whole flow in one place, with no shuffle and no stored state. Time moves only when it is told to. */
export class LocalRun {
  readonly time: TimeSettings;
  /** What the flow reads of a record's value. */
  readonly fields: FieldTree;
  private readonly runner: Runner;
  private watermark = -Infinity;
  private clock = 0;

  /** Throws a `PlanError`. */
  constructor(spec: FlowSpec, options: LocalOptions) {
    const flow = compileOrThrow(spec);
    this.time = flow.source.time;
    this.fields = flow.fields;
    const time = options.checkFuture ? this.time : { ...this.time, maxFuture: Infinity };
    const output = {
      result: (result: Result) => options.result(result),
      deadLetter: (letter: DeadLetter) => options.deadLetter(letter),
      packet: () => undefined,
      maxPacketBytes: Infinity,
    };
    const { decoder, observer } = options;
    this.runner = new Runner(
      { ...flow, source: { ...flow.source, time } },
      { decoder, output, observer, from: 0, to: flow.steps.length, readsSource: true, storesState: false },
    );
    this.setClock(0);
  }

  get counts(): Readonly<StageCounts> {
    return this.runner.counts;
  }

  /** Gives the event's time, or NaN if the record must not move a watermark. */
  push(record: InputRecord): number {
    return this.runner.pushRecord(record);
  }

  /** In processing time the watermark is the clock, so there only Infinity has an effect. */
  setWatermark(watermark: number): void {
    if (watermark <= this.watermark || (this.time.domain === 'Processing' && watermark !== Infinity)) return;
    this.watermark = watermark;
    this.advance();
  }

  setClock(clock: number): void {
    this.clock = Math.max(this.clock, clock);
    if (this.time.domain === 'Processing') this.watermark = Math.max(this.watermark, this.clock);
    this.advance();
  }

  /** The input has ended, so every window fires. */
  end(): void {
    this.setWatermark(Infinity);
  }

  fieldsNeverSeen(): string[] {
    return this.runner.fieldsNeverSeen();
  }

  private advance(): void {
    this.runner.advance({ watermark: this.watermark, clock: this.clock, settled: this.clock }, Infinity);
  }
}
