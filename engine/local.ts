import type { FlowSpec } from '../api/flow.ts';
import { compileOrThrow, sourcePlans } from './compile.ts';
import type { Observer } from './observer.ts';
import type { SourcePlan } from './plan.ts';
import type { InputRecord, RecordDecoder } from './record.ts';
import { Runner } from './runtime/runner.ts';
import type { DeadLetter, Result, StageCounts } from './stage.ts';
import type { BlockStore } from './storage/block-store.ts';

/** How much work is done between two looks at the memory that state takes. */
const RECORDS_PER_LOOK = 16;
const RESULTS_PER_LOOK = 5000;
const KEPT_SHARE = 0.5;

export interface LocalOptions {
  /** One for each source. */
  readonly decoders: readonly RecordDecoder[];
  /** It may throw a `Refusal`, which makes the result a dead letter. */
  result(result: Result): void;
  deadLetter(letter: DeadLetter): void;
  /** Whether `source.time.maxFuture` applies. */
  readonly checkFuture: boolean;
  readonly observer?: Observer | undefined;
  /** State past this many bytes goes to a disk, which is opened only then. With none, all stays in memory. */
  readonly spill?: { readonly cacheBytes: number; openDisk(): BlockStore } | undefined;
}

/** A whole flow in one place, with no shuffle and no log. Time moves only when it is told to. */
export class LocalRun {
  readonly sources: readonly SourcePlan[];
  private readonly runner: Runner;
  private readonly spill: LocalOptions['spill'];
  private readonly watermarks: number[];
  private clock = 0;
  private hasDisk = false;
  /** Input since the last commit. Only a commit measures rows, and until then wide ones are taken for narrow. */
  private unmeasuredBytes = 0;

  /** Throws a `PlanError`. */
  constructor(spec: FlowSpec, options: LocalOptions) {
    const { decoders, observer, checkFuture } = options;
    const flow = compileOrThrow(spec);
    const sources = flow.sources.map((source) =>
      checkFuture ? source : { ...source, time: { ...source.time, maxFuture: Infinity } },
    );
    const output = {
      result: (result: Result) => options.result(result),
      deadLetter: (letter: DeadLetter) => options.deadLetter(letter),
      packet: () => undefined,
      maxPacketBytes: () => Infinity,
    };
    this.sources = sourcePlans(flow);
    this.spill = options.spill;
    this.watermarks = sources.map(() => -Infinity);
    this.runner = new Runner(
      { ...flow, sources },
      { stage: undefined, decoders, output, observer, tableBacked: false },
    );
    if (this.spill !== undefined) this.runner.state.expectDisk();
    this.setClock(0);
  }

  get counts(): Readonly<StageCounts> {
    return this.runner.counts;
  }

  /** Gives the record's highest event time, or NaN if it must not move a watermark. */
  push(record: InputRecord, source = 0): number {
    this.unmeasuredBytes += record.valueEnd - record.valueStart;
    if (this.counts.records % RECORDS_PER_LOOK === 0) this.keepWithinMemory();
    return this.runner.pushRecord(record, source);
  }

  /** Moves one source, or all of them. In processing time the watermark is the clock, so there only Infinity has an effect. */
  setWatermark(watermark: number, source?: number): void {
    const moves = (index: number): boolean =>
      (source ?? index) === index && (this.sources[index]!.time.domain === 'Event' || watermark === Infinity);
    if (this.raise(watermark, moves)) this.advance();
  }

  setClock(clock: number): void {
    this.clock = Math.max(this.clock, clock);
    this.raise(this.clock, (index) => this.sources[index]!.time.domain === 'Processing');
    this.advance();
  }

  /** The input has ended, so every window fires. */
  end(): void {
    this.setWatermark(Infinity);
  }

  openWindows(): number {
    return this.runner.openWindows();
  }

  fieldsNeverSeen(): string[] {
    return this.runner.fieldsNeverSeen();
  }

  warnings(): string[] {
    return this.runner.warnings();
  }

  private raise(watermark: number, moves: (source: number) => boolean): boolean {
    let moved = false;
    for (const [index, old] of this.watermarks.entries()) {
      if (watermark <= old || !moves(index)) continue;
      this.watermarks[index] = watermark;
      moved = true;
    }
    return moved;
  }

  private advance(): void {
    const { clock, watermarks: sources } = this;
    const time = { watermark: Math.min(...sources), sources, clock, settled: clock };
    while (!this.runner.advance(time, RESULTS_PER_LOOK)) this.keepWithinMemory();
  }

  private keepWithinMemory(): void {
    const { spill } = this;
    const { state } = this.runner;
    if (spill === undefined || state.cachedBytes + state.pendingBytes + this.unmeasuredBytes <= spill.cacheBytes)
      return;
    this.unmeasuredBytes = 0;
    state.commit(() => undefined);
    if (state.cachedBytes <= spill.cacheBytes * KEPT_SHARE) return;
    if (!this.hasDisk) state.openDisk(spill.openDisk(), '', () => false);
    this.hasDisk = true;
    state.save('');
    state.shrinkTo(spill.cacheBytes * KEPT_SHARE);
  }
}
