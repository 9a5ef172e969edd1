import { createRequire } from 'node:module';
import type * as Cel from '@bufbuild/cel';
import { LIMITS } from '../../api/limits.ts';
import { fromBigInt, type Value } from '../values/value.ts';
import { fitsIn64Bits } from './arithmetic.ts';
import { ExpressionError } from './errors.ts';
import { explainSyntaxError, STRING_OR_COMMENT } from './syntax-errors.ts';

/** A parsed expression, or any part of one. Operators are calls, under CEL's names for them, such as `_+_`. */
export type Syntax = Literal | Name | Select | Call | ListSyntax | MapSyntax;

interface Placed {
  /** From 1. A field or a method stands at its name. */
  readonly column: number;
}
export interface Literal extends Placed {
  readonly kind: 'literal';
  readonly value: Value;
  /** Written with a point or an exponent. */
  readonly isDouble?: boolean;
}
export interface Name extends Placed {
  readonly kind: 'name';
  readonly name: string;
}
export interface Select extends Placed {
  readonly kind: 'select';
  readonly target: Syntax;
  readonly field: string;
}
export interface Call extends Placed {
  readonly kind: 'call';
  readonly name: string;
  readonly target?: Syntax;
  readonly args: readonly Syntax[];
}
export interface ListSyntax extends Placed {
  readonly kind: 'list';
  readonly items: readonly Syntax[];
}
export interface MapSyntax extends Placed {
  readonly kind: 'map';
  readonly entries: readonly (readonly [key: Syntax, value: Syntax])[];
}

/** Undefined unless each of its keys is a string literal. */
export function namesOf({ entries }: MapSyntax): string[] | undefined {
  const names = entries.map(([key]) => (key.kind === 'literal' ? key.value : null));
  return names.every((name) => typeof name === 'string') ? names : undefined;
}

type Parsed = ReturnType<typeof Cel.parse>;
type Expr = NonNullable<Parsed['expr']>;
type ExprOf<Case> = Extract<Expr['exprKind'], { case: Case }>['value'];

// The package's index also loads its interpreter and Protobuf runtime, which would cost every worker 20 MiB.
const { parse } = createRequire(createRequire(import.meta.url).resolve('@bufbuild/cel'))('./parse.js') as typeof Cel;

/** Throws an `ExpressionError`. */
export function parseExpression(source: string): Syntax {
  const size = Buffer.byteLength(source);
  if (size > LIMITS.expressionBytes) {
    throw new ExpressionError(`the expression takes ${size} bytes, over the limit of 8 KiB`, 1);
  }
  const plain = simplify(source);
  return withinStack(() => {
    let parsed: Parsed;
    try {
      parsed = parse(plain);
    } catch (error) {
      throw explainSyntaxError(plain, error as Error);
    }
    return new Converter(source, parsed).convert(parsed.expr);
  });
}

const QUOTED_FIELD = new RegExp(`(?<=\\.)\`[\\w./ -]+\`|${STRING_OR_COMMENT.source}`, 'g');

/** The parser knows neither CEL's event.`content-type` nor a comment on the last line. Stand-ins keep the columns. */
function simplify(source: string): string {
  return source.replace(QUOTED_FIELD, (text) => {
    if (text.startsWith('//')) return ' '.repeat(text.length);
    return text.startsWith('`') ? '_'.repeat(text.length) : text;
  });
}

export function withinStack<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof RangeError ? new ExpressionError('the expression is nested too deeply', 1) : error;
  }
}

/** Turns the library's tree into ours, and its expanded macros back into the calls that were written. */
class Converter {
  private readonly source: string;
  private readonly info: Parsed['sourceInfo'];

  constructor(source: string, parsed: Parsed) {
    this.source = source;
    this.info = parsed.sourceInfo;
  }

  convert(expr: Expr | undefined): Syntax {
    const id = String(expr?.id);
    const column = this.column(id);
    const node = (this.info?.macroCalls[id] ?? expr)?.exprKind;
    switch (node?.case) {
      case 'constExpr':
        return literal(node.value, column);
      case 'identExpr':
        return { kind: 'name', name: node.value.name, column };
      case 'selectExpr': {
        const { operand, field } = node.value;
        const name = this.source[column - 1] === '`' ? this.source.slice(column, column + field.length - 2) : field;
        return { kind: 'select', target: this.convert(operand), field: name, column };
      }
      case 'listExpr':
        return { kind: 'list', items: node.value.elements.map((item) => this.convert(item)), column };
      case 'structExpr':
        return this.map(node.value, column);
      case 'callExpr': {
        const args: Syntax[] = [];
        for (const arg of node.value.args) args.push(this.convert(arg));
        const call: Call = { kind: 'call', name: node.value.function, args, column };
        return node.value.target ? { ...call, target: this.convert(node.value.target) } : call;
      }
      default:
        throw new ExpressionError('this syntax is not supported', column);
    }
  }

  private map({ messageName, entries }: ExprOf<'structExpr'>, column: number): Syntax {
    if (messageName) throw new ExpressionError(`there are no message types; write a map: {"field": value}`, column);
    const pairs = entries.map(
      ({ keyKind, value }) => [this.convert(keyKind.value as Expr), this.convert(value)] as const,
    );
    return { kind: 'map', entries: pairs, column };
  }

  private column(id: string): number {
    const skipped = /\s*(?:\.\s*(?=[A-Za-z_`]))?/y;
    skipped.lastIndex = this.info?.positions[id] ?? 0;
    skipped.test(this.source);
    return skipped.lastIndex + 1;
  }
}

function literal({ constantKind: constant }: ExprOf<'constExpr'>, column: number): Literal {
  switch (constant.case) {
    case 'int64Value':
    case 'uint64Value':
      if (fitsIn64Bits(constant.value)) {
        return { kind: 'literal', value: fromBigInt(constant.value), column };
      }
      throw new ExpressionError(
        `${constant.value} does not fit in 64 bits; write decimal("${constant.value}")`,
        column,
      );
    case 'doubleValue':
      return { kind: 'literal', value: constant.value, isDouble: true, column };
    case 'boolValue':
    case 'stringValue':
    case 'bytesValue':
      return { kind: 'literal', value: constant.value, column };
    default:
      return { kind: 'literal', value: null, column };
  }
}
