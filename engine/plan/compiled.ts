import type { Columns } from '../aggregates/columns.ts';
import type { Expression } from '../expressions/compile.ts';
import type { Reads } from '../expressions/reads.ts';
import type { Scope } from '../expressions/scope.ts';
import type { FieldTree } from '../record.ts';
import type { Grid } from '../time/grid.ts';
import type { Value } from '../values/value.ts';
import type { Edge, FlowGraph, SinkNode, SourceNode, StepNode } from './graph.ts';

/** A flow's spec with its expressions compiled and its durations in milliseconds. One that is not set is Infinity. */
export interface CompiledFlow {
  readonly graph: FlowGraph;
  /** Each is at the index of its node. */
  readonly sources: readonly CompiledSource[];
  readonly steps: readonly CompiledStep[];
  readonly sinks: readonly CompiledSink[];
  /** The edges at whose end an event that has no key yet takes its record's. */
  readonly takesRecordKey: ReadonlySet<Edge>;
  /** What it reads of each source's values, and of any `record`. */
  readonly fields: readonly FieldTree[];
  readonly recordFields: FieldTree;
  readonly shufflePartitions: number;
}

/** `source.time` with its defaults filled in. */
export interface TimeSettings {
  readonly domain: 'Event' | 'Processing';
  readonly maxOutOfOrder: number;
  readonly idleAfter: number;
  readonly whenIdle: 'Hold' | 'Advance';
  readonly maxFuture: number;
  readonly maxDrift: number;
}

export interface CompiledSource {
  readonly node: SourceNode;
  readonly filter: Expression<boolean> | undefined;
  readonly flatMap: Expression | undefined;
  readonly from: Expression | undefined;
  readonly readTime: (value: Value) => number;
  readonly time: TimeSettings;
  readonly table: TablePlan | undefined;
  /** What it reads of a record, and what it reads of an event. Those are the same thing unless it has a `flatMap`. */
  readonly recordReads: Reads;
  readonly reads: Reads;
}

export interface TablePlan {
  readonly key: Expression | undefined;
  readonly deleteWhen: Expression<boolean> | undefined;
  readonly version: Expression | undefined;
  readonly expireAfter: number;
}

export interface CompiledStep {
  readonly node: StepNode;
  readonly name: string;
  readonly flatMap: Expression | undefined;
  readonly filter: Expression<boolean> | undefined;
  readonly key: Expression | undefined;
  readonly deduplicate: CompiledDeduplicate | undefined;
  /** Whether it holds each event until the watermark has passed it, and then takes them in event order. */
  readonly inEventOrder: boolean;
  /** It has one of these five at most. */
  readonly window: WindowPlan | undefined;
  readonly lookup: LookupPlan | undefined;
  readonly join: JoinPlan | undefined;
  readonly scan: ScanPlan | undefined;
  readonly table: TablePlan | undefined;
  /** Whether its window holds the current rows of a table, or of an earlier step's repeated panes. */
  readonly overUpdates: boolean;
  /** Whether a later step must be told of each pane that another replaces. */
  readonly replacesPanes: boolean;
  readonly trigger: Trigger;
  /** 0 if it is not set. */
  readonly emitEmptyFor: number;
  readonly columns: Columns;
  readonly having: Expression<boolean> | undefined;
  /** After a trailing window or a scan there always is one, since their default is not the event. */
  readonly output: Expression | undefined;
  readonly hasState: boolean;
  /** Whether its events have a `parent`, from its own `flatMap` or from its source's. */
  readonly seesParent: boolean;
  /** A later step has state, and so may put its results in order. */
  readonly feedsState: boolean;
  /** What its expressions and those of its sinks read, but for `flatMap` and the other side's key. */
  readonly reads: Reads;
}

export interface CompiledDeduplicate {
  readonly by: Expression;
  readonly within: number;
}

interface OtherSide {
  readonly as: string;
  /** The other side's key, unless that is the one that it carries. */
  readonly key: Expression | undefined;
  /** Whether an event that matches nothing goes on, with null. */
  readonly keepsUnmatched: boolean;
}

export interface LookupPlan extends OtherSide {
  readonly side: 'events' | 'timedTable' | 'untimedTable';
  readonly within: number;
  readonly lateness: number;
}

export interface JoinPlan extends OtherSide {
  readonly before: number;
  readonly after: number;
  readonly where: Expression<boolean> | undefined;
  readonly match: 'All' | 'First' | 'Last';
  /** Whether a later step puts one event's pairs in order. */
  readonly ordersPairs: boolean;
}

export interface ScanPlan {
  readonly initial: Expression | undefined;
  readonly next: Expression;
  readonly expireAfter: number;
}

export interface CompiledSink {
  readonly node: SinkNode;
  readonly filter: Expression<boolean> | undefined;
  readonly key: Expression | undefined;
  readonly headers: readonly (readonly [name: string, value: Expression])[];
  readonly tombstoneWhen: Expression<boolean> | undefined;
  readonly reads: Reads;
}

export interface Trigger {
  readonly early: Firing | undefined;
  readonly onTime: 'Always' | 'IfNew' | 'Never';
  readonly late: Firing;
  readonly lateness: number;
  readonly accumulation: 'Accumulating' | 'Discarding' | 'Retracting';
}

/** `early` or `late`. */
export interface Firing {
  readonly count: number | undefined;
  readonly delay: number | undefined;
  readonly every: number | undefined;
  readonly eventTime: number | undefined;
  readonly when: Expression<boolean> | undefined;
  readonly all: boolean;
}

export interface TrailingPlan {
  readonly kind: 'trailing';
  readonly size: number;
  readonly count: number;
}

export type WindowPlan =
  FoldableWindow | CountPlan | UntilPlan | TrailingPlan | { readonly kind: 'firstEvent'; readonly size: number };

export type FoldableWindow =
  | SessionPlan
  | { readonly kind: 'fixed'; readonly grid: Grid }
  | { readonly kind: 'global'; readonly expireAfter: number };

export interface SessionPlan {
  readonly kind: 'session';
  /** Undefined where each event gives its own. */
  readonly gap: number | undefined;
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
  readonly byWatermark: boolean;
}

export interface UntilPlan {
  readonly kind: 'until';
  readonly condition: Expression<boolean> | undefined;
  readonly count: number;
  readonly timeout: number;
  readonly fromFirst: boolean;
  readonly byWatermark: boolean;
}
