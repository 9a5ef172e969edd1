import { LIMITS } from '../../api/limits.ts';
import { suggest } from '../../api/suggest.ts';
import { compileCondition, compileExpression, type CompileOptions, type Expression } from '../expressions/compile.ts';
import { ExpressionError } from '../expressions/errors.ts';
import type { Evaluate } from '../expressions/operators.ts';
import type { Scope } from '../expressions/scope.ts';
import { syntaxText } from '../expressions/syntax-text.ts';
import { parseExpression, type Syntax } from '../expressions/syntax.ts';
import { generate } from '../values/accessors.ts';
import type { Value } from '../values/value.ts';
import type { Aggregate, Fold } from './aggregate.ts';
import { countFold } from './count.ts';
import { countDistinctFold, identityOf } from './distinct.ts';
import { maxFold, minFold } from './extremes.ts';
import { approxDistinctFold, hashOf } from './hyperloglog.ts';
import { addendOf, doubleOf, type InputOf, readAs, readRanked, type Read, unranked } from './inputs.ts';
import { earliestFirst, highestFirst, latestFirst, lowestFirst, type Ranked } from './item.ts';
import { allMaxByFold, collectFold, topKFold } from './lists.ts';
import { OrderCheck } from './order-check.ts';
import { pickFold } from './picks.ts';
import { quantileFold } from './quantile.ts';
import { rowFoldOf } from './rows/row-folds.ts';
import { avgFold, stddevFold, sumFold } from './sums.ts';

type Call = Extract<Syntax, { kind: 'call' }>;
type Reading = Fold & { readonly read: Read<unknown>; readonly inputOf?: InputOf<unknown>; readonly constant?: number };

/** A call's arguments, compiled on demand. */
interface Arguments {
  readonly count: number;
  expression(index: number): Evaluate;
  /** As `expression`, for an argument whose values are put in order. */
  ranked(index: number): Evaluate;
  readonly orderCheck: OrderCheck;
  constant(index: number, expected: string, isValid: (value: number) => boolean): number;
}

interface Kind {
  readonly parameters: readonly string[];
  build(args: Arguments): Reading;
}

function reading<State, Input>(fold: Fold<State, Input>, read: Read<Input>): Reading {
  return { ...fold, read };
}

function readingX<State, Input>(fold: Fold<State, Input>, args: Arguments, inputOf: InputOf<Input>): Reading {
  return { ...fold, read: readAs(args.expression(0), inputOf), inputOf };
}

function overX<State, Input>(fold: Fold<State, Input>, inputOf: InputOf<Input>): Kind {
  return { parameters: ['x'], build: (args) => readingX(fold, args, inputOf) };
}

function extreme<State>(fold: Fold<State, Value>): Kind {
  return { parameters: ['x'], build: (args) => readingX(fold, args, (value) => (args.orderCheck.see(value), value)) };
}

function overXBy<State>(fold: Fold<State, Ranked>): Kind {
  return {
    parameters: ['x', 'by'],
    build: (args) => reading(fold, readRanked(args.expression(0), args.ranked(1))),
  };
}

function count(args: Arguments): Reading {
  const counted = (): true => true;
  return args.count === 0 ? { ...reading(countFold, counted), inputOf: counted } : readingX(countFold, args, counted);
}

function topK(args: Arguments): Reading {
  const expected = `k must be a whole number from 1 to ${LIMITS.topK.toLocaleString('en-US')}`;
  const k = args.constant(2, expected, (value) => Number.isInteger(value) && value >= 1 && value <= LIMITS.topK);
  return { ...reading(topKFold(k), readRanked(args.expression(0), args.ranked(1))), constant: k };
}

function quantile(args: Arguments): Reading {
  const q = args.constant(1, 'q must be a number from 0 to 1, such as 0.95', (value) => value >= 0 && value <= 1);
  return { ...readingX(quantileFold(q), args, doubleOf('quantile')), constant: q };
}

const KINDS: ReadonlyMap<string, Kind> = new Map([
  ['count', { parameters: ['x'], build: count }],
  ['countDistinct', overX(countDistinctFold, identityOf)],
  ['approxDistinct', overX(approxDistinctFold, hashOf)],
  ['sum', overX(sumFold, addendOf('sum'))],
  ['avg', overX(avgFold, addendOf('avg'))],
  ['stddev', overX(stddevFold, addendOf('stddev'))],
  ['quantile', { parameters: ['x', 'q'], build: quantile }],
  ['min', extreme(minFold)],
  ['max', extreme(maxFold)],
  ['first', overX(pickFold(earliestFirst), unranked)],
  ['last', overX(pickFold(latestFirst), unranked)],
  ['minBy', overXBy(pickFold(lowestFirst))],
  ['maxBy', overXBy(pickFold(highestFirst))],
  ['collect', overX(collectFold, unranked)],
  ['topK', { parameters: ['x', 'by', 'k'], build: topK }],
  ['allMaxBy', overXBy(allMaxByFold)],
]);

/** What other systems call them. */
const OTHER_NAMES: ReadonlyMap<string, string> = new Map([
  ['average', 'avg'],
  ['mean', 'avg'],
  ['total', 'sum'],
  ['median', 'quantile(x, 0.5)'],
  ['percentile', 'quantile'],
  ['distinct', 'countDistinct'],
  ['uniq', 'approxDistinct'],
  ['approx_count_distinct', 'approxDistinct'],
  ['count_if', 'count().where(condition)'],
  ['array_agg', 'collect'],
  ['argMin', 'minBy'],
  ['argMax', 'maxBy'],
  ['earliest', 'first'],
  ['latest', 'last'],
]);

/** Compiles a call such as `sum(event.price).where(event.paid)`. Throws an `ExpressionError`. */
export function compileAggregate(source: string, options: CompileOptions): Aggregate {
  const star = /^(\s*count\s*\(\s*)\*/i.exec(source);
  if (star !== null) throw new ExpressionError('write count() to count every event', star[0].length);
  const tree = parseExpression(source);
  const { call, conditions } = splitWhere(tree);

  const expressions: Expression[] = [];
  const orderCheck = new OrderCheck(call.name);
  const aggregate = kindOf(call).build(argumentsOf(call, options, expressions, orderCheck));
  let { read } = aggregate;
  for (const syntax of conditions) {
    const condition = compileCondition(syntax, options);
    expressions.push(condition);
    read = onlyWhere(condition.evaluate, read);
  }
  const overRows = rowFoldOf(call.name, aggregate.constant);
  const definition = syntaxText(tree);
  const cells = (definition.includes('decimal(') ? aggregate.decimalCells : undefined) ?? aggregate.cells;
  const { inputOf } = aggregate;
  const simple = inputOf && { conditions: conditions.toReversed(), argument: call.args[0], inputOf };
  return { ...aggregate, cells, read, simple, overRows, expressions, definition, warning: () => orderCheck.warning };
}

/** The conditions come last first. */
function splitWhere(tree: Syntax): { call: Call; conditions: Syntax[] } {
  const conditions: Syntax[] = [];
  let call = tree;
  while (call.kind === 'call' && call.target !== undefined) {
    const [condition, extra] = call.args;
    if (call.name !== 'where') throw new ExpressionError(whyNotMethod(call.name), call.column);
    if (condition === undefined || extra !== undefined) {
      throw new ExpressionError('where takes one condition, as in count().where(event.paid)', call.column);
    }
    conditions.push(condition);
    call = call.target;
  }
  if (call.kind === 'call' && /^[a-z]/i.test(call.name)) return { call, conditions };
  throw new ExpressionError(
    "an aggregate is one call, such as sum(event.price) or last(event.name); combine results in the step's output",
    call.column,
  );
}

function whyNotMethod(name: string): string {
  if (KINDS.has(name)) return `${name} is not a method: write ${name}(x)`;
  return `only .where(condition) can follow an aggregate, not .${name}(); do the rest in the step's output`;
}

function kindOf({ name, args, column }: Call): Kind {
  const kind = KINDS.get(name);
  if (kind === undefined) {
    const near = suggest(name, [...KINDS.keys(), ...OTHER_NAMES.keys()]);
    const help = near ? `did you mean ${OTHER_NAMES.get(near) ?? near}?` : `use one of ${[...KINDS.keys()].join(', ')}`;
    throw new ExpressionError(`${name} is not an aggregate; ${help}`, column);
  }
  if (args.length === kind.parameters.length || (name === 'count' && args.length === 0)) return kind;
  const usage = `${name === 'count' ? 'count() or ' : ''}${name}(${kind.parameters.join(', ')})`;
  throw new ExpressionError(`write ${usage}; this has ${args.length} argument${args.length === 1 ? '' : 's'}`, column);
}

function argumentsOf(call: Call, options: CompileOptions, compiled: Expression[], orderCheck: OrderCheck): Arguments {
  const compile = (index: number): Evaluate => {
    const expression = compileExpression(call.args[index] as Syntax, options);
    compiled.push(expression);
    return expression.evaluate;
  };
  return {
    count: call.args.length,
    expression: compile,
    orderCheck,
    ranked(index) {
      const evaluate = compile(index);
      return (scope) => {
        const value = evaluate(scope);
        orderCheck.see(value);
        return value;
      };
    },
    constant(index, expected, isValid) {
      const syntax = call.args[index] as Syntax;
      if (syntax.kind === 'literal' && typeof syntax.value === 'number' && isValid(syntax.value)) return syntax.value;
      throw new ExpressionError(`in ${call.name}, ${expected}`, syntax.column);
    },
  };
}

function onlyWhere(holds: (scope: Scope) => boolean, read: Read<unknown>): Read<unknown> {
  return generate('return (scope) => (holds(scope) ? read(scope) : undefined)', { holds, read });
}
