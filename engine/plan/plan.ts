import type { FieldTree, InputRecord } from '../record.ts';
import type { EntrySummary, Stage, StageOptions } from '../stage.ts';

/** A flow, compiled. It holds no state: each task makes its own stage from it. */
export interface Plan {
  readonly stages: readonly StagePlan[];
  /** What the flow reads of a source record's value. */
  readonly fields: FieldTree;
  /** Whether the flow needs a source record's key: an expression reads it, or a step keeps it. */
  readonly readsKey: boolean;
  readonly time: TimeSettings;
  readonly stateShape: StateShape;
  createStage(index: number, options: StageOptions): Stage;
  /** Reads what `StateEntry.encode` gave. */
  summarize(entry: Buffer): EntrySummary;
  /** The source records inside a packet, so that their schemas can be fetched before it is pushed. */
  packetRecords(packet: Buffer): InputRecord[];
}

export interface StagePlan {
  readonly index: number;
  /** `source` is one task for each partition number of the source topics, up to `maxTasks`. */
  readonly tasks: 'source' | number;
  /** Source partition `p` belongs to task `p % maxTasks`, whatever is added later. Checkpoints depend on it. */
  readonly maxTasks: number;
  /** The steps whose state or output is in this stage. The first stage may have none. */
  readonly steps: readonly string[];
  readonly hasState: boolean;
  /** Whether something in it times out by `StageTime.settled`. */
  readonly hasClockTimeouts: boolean;
}

/** `source.time` with its defaults filled in, and its durations in milliseconds. */
export interface TimeSettings {
  readonly domain: 'Event' | 'Processing';
  readonly maxOutOfOrder: number;
  readonly idleAfter: number;
  readonly whenIdle: 'Hold' | 'Advance';
  readonly maxFuture: number;
  readonly maxDrift: number;
}

/** A digest of each part of a spec that stored state depends on, by field path. */
export type StateShape = Readonly<Record<string, string>>;
