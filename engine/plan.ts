import type { TimeSettings } from './plan/compiled.ts';
import type { StateShape } from './plan/shape.ts';
import type { StageLink, StagePlan } from './plan/stages.ts';
import type { FieldTree } from './record.ts';
import type { CutTask, Inheritance, TaskStart } from './runtime/moves/inherit.ts';
import type { EntrySummary } from './runtime/summary.ts';
import type { PacketRecord } from './shuffle/packet-reader.ts';
import type { Stage, StageOptions } from './stage.ts';

export type { CutTask, EntrySummary, Inheritance, StageLink, StagePlan, StateShape, TaskStart, TimeSettings };

/** A flow, compiled. It holds no state: each task makes its own stage from it. */
export interface Plan {
  readonly sources: readonly SourcePlan[];
  readonly stages: readonly StagePlan[];
  readonly stateShape: StateShape;
  /** It changes with any edit that could change an index on a local disk. */
  readonly digest: string;
  createStage(index: number, options: StageOptions): Stage;
  /** What a task starts from, when it takes over an old generation's state. `judgeEdit` must not refuse that. */
  inherit(stage: number, task: number, from: Inheritance): TaskStart;
  /** Reads the body of a state log's entry. */
  summarize(entry: Buffer): EntrySummary;
  /** The source records inside a packet, so that their schemas can be fetched before it is pushed. */
  packetRecords(packet: Buffer): PacketRecord[];
}

export interface SourcePlan {
  readonly name: string;
  /** What the flow reads of a record's value. */
  readonly fields: FieldTree;
  readonly time: TimeSettings;
}
