import type { NeverMatched } from '../../api/worker-report.ts';
import type { Chain } from '../events/chain.ts';
import type { DeadLetters } from '../events/dead-letters.ts';
import type { FlowEvent } from '../events/event.ts';
import type { Origin } from '../events/origin.ts';
import type { Observer } from '../observer.ts';
import type { CompiledStep } from '../plan/compiled.ts';
import type { Port } from '../plan/graph.ts';
import type { FieldTree } from '../record.ts';
import type { PartialResult } from '../shuffle/partial.ts';
import type { Permissions } from '../shuffle/sender.ts';
import type { StepState } from '../state/task-state.ts';
import type { KeyId } from '../values/key-id.ts';
import type { StageTime, StepTime } from './step-time.ts';

/**
 * What a step with state does with its events: `deduplicate`, a kind of window, a lookup, a join or a scan. It declares
 * its tables when it is made, and keeps nothing that matters outside them, so it needs no code to store or restore.
 */
export interface Processor {
  /** Throws a `Refusal` before anything has changed. */
  process(event: FlowEvent, port: Port): void;
  processPartial?(partial: PartialResult): void;
  /**
   * The step's time has moved: does what has fallen due. It gives false if the budget ran out, and is then called
   * again before any event, perhaps after a commit or a restart.
   */
  advance(budget: Budget): boolean;
  /** The earliest times at which `advance` may have work to do. */
  nextDeadline(): StageTime;
  /** Once a move is done, none of its later results has a time below this. */
  readonly outputWatermark: number;
  /** The earliest time of a result that it will give even if no event comes, or Infinity. It may err low. */
  readonly earliestOwed: number;
  /** For a person to look at. */
  readonly windows?: WindowListing | undefined;
  /** Of a lookup or a join. */
  readonly neverMatched?: NeverMatched | undefined;
}

export interface WindowListing {
  /** An estimate, where very many are packed. */
  count(): number;
  list(keyId: KeyId | undefined): Iterable<WindowSummary>;
}

export interface WindowSummary {
  readonly step: string;
  readonly key: string;
  readonly start: number | null;
  readonly end: number | null;
  /** Its scalar aggregates so far, as JSON. */
  readonly result: string | null;
}

/** How much more work one call of `advance` may do. A unit is about one result, or one row changed. */
export interface Budget {
  left: number;
}

export interface StageCounts {
  records: number;
  tombstones: number;
  filtered: number;
  duplicates: number;
}

/** What a processor is given by its step. */
export interface ProcessorHost {
  readonly step: CompiledStep;
  readonly state: StepState;
  readonly time: StepTime;
  /** Where its results go. `run` may throw a `Refusal` of a later step, which is for `deadLetters`. */
  readonly next: Chain;
  readonly deadLetters: DeadLetters;
  readonly counts: StageCounts;
  readonly may: Readonly<Permissions>;
  /** Whether the tables with no time that the step looks up have been read to their end. */
  readonly tables: { readonly loaded: boolean };
  /** What this step and later ones read of `parent`. */
  readonly parentFields: FieldTree;
  readonly observer: Observer | undefined;
  createOrigin(): Origin;
  /** A second time, for a processor that moves another's at its own pace. It is stored with the step's. */
  createTime(label: string): StepTime;
}
