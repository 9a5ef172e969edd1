import { toAddend } from '../expressions/arithmetic.ts';
import type { Evaluate } from '../expressions/operators.ts';
import type { Scope } from '../expressions/scope.ts';
import { generate } from '../values/accessors.ts';
import type { Numeric } from '../values/order.ts';
import type { Value } from '../values/value.ts';
import type { Ranked } from './item.ts';

/** Gives what an event adds to an aggregate, or undefined to skip it. Each of these skips a null. */
export type Read<Input> = (scope: Scope) => Input | undefined;

/** The same, given the value of the aggregate's one argument, which is not null. */
export type InputOf<Input> = (value: Value) => Input | undefined;

/** Each has source of its own, for the reason that accessors.ts gives. */
export function readAs<Input>(x: Evaluate, inputOf: InputOf<Input>): Read<Input> {
  return generate('return (scope) => { const value = x(scope); return value === null ? undefined : inputOf(value); }', {
    x,
    inputOf,
  });
}

export function addendOf(aggregate: string): InputOf<Numeric> {
  return (value) => (typeof value === 'number' ? value : toAddend(value, aggregate));
}

/** NaN has no place in an order, so it is skipped too. */
export function doubleOf(aggregate: string): InputOf<number> {
  return (value) => {
    const double = typeof value === 'number' ? value : Number(toAddend(value, aggregate));
    return Number.isNaN(double) ? undefined : double;
  };
}

export function unranked(value: Value): Ranked {
  return { value, by: null };
}

export function readRanked(x: Evaluate, rank: Evaluate): Read<Ranked> {
  return (scope) => {
    const value = x(scope);
    const by = rank(scope);
    return value === null || by === null ? undefined : { value, by };
  };
}
