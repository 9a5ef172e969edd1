import { Refusal } from '../refusal.ts';
import type { Value } from '../values/value.ts';
import { Compiler, type CompileOptions } from './compiler.ts';
import { MAX_STEPS } from './meter.ts';
import { truth } from './operators.ts';
import type { Reads } from './reads.ts';
import type { Scope } from './scope.ts';
import { syntaxText } from './syntax-text.ts';
import { parseExpression, withinStack, type Syntax } from './syntax.ts';

export type { CompileOptions };

export interface Expression<Result = Value> {
  /** Throws a `Refusal`. It needs no `this`. */
  readonly evaluate: (scope: Scope) => Result;
  readonly reads: Reads;
  readonly syntax: Syntax;
}

/** Throws an `ExpressionError`. A `Syntax` is a parsed expression, or a part of one. */
export function compileExpression(source: string | Syntax, options: CompileOptions): Expression {
  const { compiler, evaluate, text, syntax } = prepare(source, options);
  const { meter, builds, reads } = compiler;
  if (!compiler.computes) return { evaluate, reads, syntax };
  const evaluateMetered = (scope: Scope): Value => {
    meter.left = MAX_STEPS;
    try {
      const value = evaluate(scope);
      if (builds) meter.weigh(value);
      return value;
    } catch (error) {
      throw naming(text, error);
    }
  };
  return { evaluate: evaluateMetered, reads, syntax };
}

/** Null is false, and anything else but a boolean is refused. */
export function compileCondition(source: string | Syntax, options: CompileOptions): Expression<boolean> {
  const { compiler, evaluate, text, syntax } = prepare(source, options);
  const { meter, reads } = compiler;
  const holds = (scope: Scope): boolean => {
    meter.left = MAX_STEPS;
    try {
      return truth(evaluate(scope)) === true;
    } catch (error) {
      throw naming(text, error);
    }
  };
  return { evaluate: holds, reads, syntax };
}

interface Prepared {
  readonly compiler: Compiler;
  readonly evaluate: Expression['evaluate'];
  readonly text: string;
  readonly syntax: Syntax;
}

function prepare(source: string | Syntax, options: CompileOptions): Prepared {
  const syntax = typeof source === 'string' ? parseExpression(source) : source;
  return withinStack(() => {
    const compiler = new Compiler(options);
    const { evaluate } = compiler.compile(syntax);
    const text = typeof source === 'string' ? source.trim().replace(/\s+/g, ' ') : syntaxText(source);
    return { compiler, evaluate, syntax, text: text.length > 80 ? `${text.slice(0, 80)}...` : text };
  });
}

function naming(text: string, error: unknown): unknown {
  return error instanceof Refusal ? new Refusal(error.reason, `${error.message}, in: ${text}`) : error;
}
