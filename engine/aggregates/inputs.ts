import { toAddend } from '../expressions/arithmetic.ts';
import type { Evaluate } from '../expressions/operators.ts';
import type { Scope } from '../expressions/scope.ts';
import type { Numeric } from '../values/order.ts';
import type { Value } from '../values/value.ts';
import type { Ranked } from './item.ts';

/** Gives what an event adds to an aggregate, or undefined to skip it. Each of these skips a null. */
export type Read<Input> = (scope: Scope) => Input | undefined;

export function readValue(x: Evaluate): Read<Value> {
  return (scope) => x(scope) ?? undefined;
}

export function readAs<Input>(x: Evaluate, convert: (value: Value) => Input): Read<Input> {
  return (scope) => {
    const value = x(scope);
    return value === null ? undefined : convert(value);
  };
}

export function readNumber(x: Evaluate, aggregate: string): Read<Numeric> {
  return (scope) => {
    const value = x(scope);
    if (typeof value === 'number') return value;
    return value === null ? undefined : toAddend(value, aggregate);
  };
}

/** NaN has no place in an order, so it is skipped too. */
export function readDouble(x: Evaluate, aggregate: string): Read<number> {
  const read = readNumber(x, aggregate);
  return (scope) => {
    const value = Number(read(scope));
    return Number.isNaN(value) ? undefined : value;
  };
}

export function readRanked(x: Evaluate, rank?: Evaluate): Read<Ranked> {
  if (rank === undefined) return readAs(x, (value) => ({ value, by: null }));
  return (scope) => {
    const value = x(scope);
    const by = rank(scope);
    return value === null || by === null ? undefined : { value, by };
  };
}
