import type { Value } from '../values/value.ts';

/** A parsed expression, or any part of one. Operators are calls, under CEL's names for them, such as `_+_`. */
export type Syntax = { readonly column: number } & (
  | { readonly kind: 'literal'; readonly value: Value }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'select'; readonly target: Syntax; readonly field: string }
  | { readonly kind: 'call'; readonly name: string; readonly target?: Syntax; readonly args: readonly Syntax[] }
  | { readonly kind: 'list'; readonly items: readonly Syntax[] }
  | { readonly kind: 'map'; readonly entries: readonly (readonly [key: Syntax, value: Syntax])[] }
);

/** Throws an `ExpressionError`. */
export declare function parseExpression(source: string): Syntax;
