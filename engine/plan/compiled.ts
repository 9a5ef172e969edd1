import type { Expression } from '../expressions/compile.ts';
import type { Reads } from '../expressions/reads.ts';
import type { Scope } from '../expressions/scope.ts';
import type { FieldTree } from '../record.ts';
import type { Columns } from '../state/columns.ts';
import type { Value } from '../values/value.ts';
import type { Grid } from '../windows/grid.ts';
import type { Trigger } from '../windows/trigger.ts';
import type { TimeSettings } from './plan.ts';

/** A flow's spec with its expressions compiled and its durations in milliseconds. One that is not set is Infinity. */
export interface CompiledFlow {
  readonly source: CompiledSource;
  readonly steps: readonly CompiledStep[];
  readonly sink: CompiledSink;
  readonly shufflePartitions: number;
  /** What it reads of a source record's value, and of `record`. */
  readonly fields: FieldTree;
  readonly recordFields: FieldTree;
}

export interface CompiledSource {
  readonly filter: Expression<boolean> | undefined;
  readonly from: Expression | undefined;
  readonly readTime: (value: Value) => number;
  readonly time: TimeSettings;
  readonly reads: Reads;
}

export interface CompiledStep {
  readonly name: string;
  readonly flatMap: Expression | undefined;
  readonly filter: Expression<boolean> | undefined;
  readonly key: Expression | undefined;
  /** It is the first step that needs a key, and none has set one. */
  readonly takesRecordKey: boolean;
  readonly deduplicate: CompiledDeduplicate | undefined;
  readonly window: WindowPlan | undefined;
  readonly trigger: Trigger;
  readonly columns: Columns;
  readonly having: Expression<boolean> | undefined;
  readonly output: Expression | undefined;
  readonly hasState: boolean;
  /** A later step has a window. */
  readonly feedsWindow: boolean;
  /** What its expressions read, but for `flatMap`. The last step's include the sink's. */
  readonly reads: Reads;
}

export interface CompiledDeduplicate {
  readonly by: Expression;
  readonly within: number;
}

export interface CompiledSink {
  readonly key: Expression | undefined;
  readonly headers: readonly (readonly [name: string, value: Expression])[];
  readonly tombstoneWhen: Expression<boolean> | undefined;
}

export type WindowPlan =
  FoldableWindow | CountPlan | UntilPlan | { readonly kind: 'firstEvent'; readonly size: number };

export type FoldableWindow =
  | SessionPlan
  | { readonly kind: 'fixed'; readonly grid: Grid }
  | { readonly kind: 'global'; readonly expireAfter: number };

export interface SessionPlan {
  readonly kind: 'session';
  /** The end of the window that an event opens. Throws a `Refusal`. */
  readonly endOf: (event: Scope) => number;
  /** How far past its bounds a window merges: 1 with `mergeTouching`, else 0. */
  readonly reach: number;
}

export interface CountPlan {
  readonly kind: 'count';
  readonly size: number;
  readonly every: number;
  readonly fullOnly: boolean;
  readonly timeout: number;
}

export interface UntilPlan {
  readonly kind: 'until';
  readonly condition: Expression<boolean> | undefined;
  readonly count: number;
  readonly timeout: number;
  readonly fromFirst: boolean;
  readonly byWatermark: boolean;
}
