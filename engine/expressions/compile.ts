import type { Value } from '../values/value.ts';
import type { Reads } from './reads.ts';
import type { Scope, Variable } from './scope.ts';
import type { Syntax } from './syntax.ts';

export interface CompileOptions {
  readonly variables: readonly Variable[];
  /** The fields of `result`. Without it, any name passes. */
  readonly resultNames?: readonly string[];
}

export interface Expression<Result = Value> {
  /** Throws a `Refusal`. It needs no `this`. */
  readonly evaluate: (scope: Scope) => Result;
  readonly reads: Reads;
}

/** These throw an `ExpressionError`. A `Syntax` is a part of a parsed expression: see syntax.ts. */
export declare function compileExpression(source: string | Syntax, options: CompileOptions): Expression;
/** Null is false, and anything else but a boolean is refused. */
export declare function compileCondition(source: string | Syntax, options: CompileOptions): Expression<boolean>;
