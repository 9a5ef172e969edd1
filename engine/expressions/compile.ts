import { Refusal } from '../refusal.ts';
import { generate } from '../values/accessors.ts';
import type { Value } from '../values/value.ts';
import { Compiler, type CompileOptions } from './compiler.ts';
import { MAX_STEPS, textSteps } from './meter.ts';
import { truth } from './operators.ts';
import type { Reads } from './reads.ts';
import type { Scope } from './scope.ts';
import { syntaxText } from './syntax-text.ts';
import { namesOf, parseExpression, withinStack, type Syntax } from './syntax.ts';

export type { CompileOptions };

export interface Expression<Result = Value> {
  /** Throws a `Refusal`. It needs no `this`. */
  readonly evaluate: (scope: Scope) => Result;
  readonly reads: Reads;
  readonly syntax: Syntax;
}

/** Throws an `ExpressionError`. A `Syntax` is a parsed expression, or a part of one. */
export function compileExpression(source: string | Syntax, options: CompileOptions): Expression {
  const prepared = prepare(source, options);
  const { compiler, evaluate, syntax } = prepared;
  const { builds, reads } = compiler;
  if (!compiler.computes) return { evaluate, reads, syntax };
  const finish = `${builds ? weighingCode(syntax) : ''} return value;`;
  return { evaluate: metered(prepared, finish, options), reads, syntax };
}

/** Null is false, and anything else but a boolean is refused. */
export function compileCondition(source: string | Syntax, options: CompileOptions): Expression<boolean> {
  const prepared = prepare(source, options);
  const evaluate = metered<boolean>(prepared, 'return truth(value) === true;', options);
  return { evaluate, reads: prepared.compiler.reads, syntax: prepared.syntax };
}

/** It has source of its own, for the reason that accessors.ts gives. `finish` is the code that returns. */
function metered<Result>(
  { compiler: { meter }, evaluate, text }: Prepared,
  finish: string,
  { steps = MAX_STEPS }: CompileOptions,
): (scope: Scope) => Result {
  const source = `return (scope) => {
    meter.left = ${steps};
    try { const value = evaluate(scope); ${finish} } catch (error) { throw naming(text, error); }
  }`;
  return generate(source, { meter, evaluate, truth, naming, text });
}

/** As `meter.weigh(value)`, which need not find out the names of a map literal. */
function weighingCode(syntax: Syntax): string {
  const names = syntax.kind === 'map' ? namesOf(syntax) : undefined;
  if (names === undefined) return 'meter.weigh(value);';
  const steps = names.reduce((sum, { length }) => sum + textSteps(length), 1);
  return `meter.charge(${steps}); ${names.map((name) => `meter.weigh(value[${JSON.stringify(name)}], 1);`).join(' ')}`;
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
