import { Refusal } from '../refusal.ts';
import { describeKind, type Value } from '../values/value.ts';
import { index } from './access.ts';
import { calculate } from './arithmetic.ts';
import { contains, equal, order } from './comparison.ts';
import { refuse } from './errors.ts';
import type { Meter } from './meter.ts';
import type { Scope } from './scope.ts';

export type Evaluate = (scope: Scope) => Value;
type Binary = (left: Evaluate, right: Evaluate, meter: Meter) => Evaluate;

/** Past this size a double may have rounded an integer. */
function isSafe(result: number): boolean {
  return Math.abs(result) <= Number.MAX_SAFE_INTEGER;
}

function compare(a: Value, b: Value, meter: Meter, holds: (order: number) => boolean): Value {
  return a === null || b === null ? null : holds(order(a, b, meter));
}

function equality(wanted: boolean): Binary {
  return (left, right, meter) => (scope) => {
    const a = left(scope);
    const b = right(scope);
    if (typeof a === 'number' && typeof b === 'number') return (a === b) === wanted;
    return a === null || b === null ? null : equal(a, b, meter) === wanted;
  };
}

/** `&&` and `||`: the side that decides wins over a null or an error on the other. */
function logical(decisive: boolean): Binary {
  return (left, right) => (scope) => {
    const a = attempt(left, scope);
    if (a === decisive) return decisive;
    const b = attempt(right, scope);
    if (b === decisive) return decisive;
    if (a instanceof Refusal) throw a;
    if (b instanceof Refusal) throw b;
    return a === null ? null : b;
  };
}

/** Gives an error as a value, for those who may be able to do without the answer. */
export function attempt(condition: Evaluate, scope: Scope): boolean | null | Refusal {
  try {
    return truth(condition(scope));
  } catch (error) {
    if (error instanceof Refusal && error.reason === 'Expression') return error;
    throw error;
  }
}

export function truth(value: Value): boolean | null {
  if (typeof value === 'boolean' || value === null) return value;
  return refuse(`a condition must be true or false, not ${describeKind(value)}`);
}

/** Each is written out in full, so that V8 compiles each one's case of two numbers on its own. */
export const BINARY_OPERATORS: ReadonlyMap<string, Binary> = new Map(
  Object.entries<Binary>({
    '_+_': (left, right, meter) => (scope) => {
      const a = left(scope);
      const b = right(scope);
      return typeof a === 'number' && typeof b === 'number' && isSafe(a + b) ? a + b : calculate('+', a, b, meter);
    },
    '_-_': (left, right, meter) => (scope) => {
      const a = left(scope);
      const b = right(scope);
      return typeof a === 'number' && typeof b === 'number' && isSafe(a - b) ? a - b : calculate('-', a, b, meter);
    },
    '_*_': (left, right, meter) => (scope) => {
      const a = left(scope);
      const b = right(scope);
      return typeof a === 'number' && typeof b === 'number' && isSafe(a * b) ? a * b : calculate('*', a, b, meter);
    },
    '_/_': (left, right, meter) => (scope) => {
      const a = left(scope);
      const b = right(scope);
      return typeof a === 'number' && typeof b === 'number' && b !== 0 ? a / b : calculate('/', a, b, meter);
    },
    '_%_': (left, right, meter) => (scope) => {
      const a = left(scope);
      const b = right(scope);
      const isPlain = Number.isSafeInteger(a) && Number.isSafeInteger(b) && b !== 0;
      return isPlain ? ((a as number) % (b as number)) + 0 : calculate('%', a, b, meter);
    },
    '_<_': (left, right, meter) => (scope) => {
      const a = left(scope);
      const b = right(scope);
      return typeof a === 'number' && typeof b === 'number' ? a < b : compare(a, b, meter, (sign) => sign < 0);
    },
    '_<=_': (left, right, meter) => (scope) => {
      const a = left(scope);
      const b = right(scope);
      return typeof a === 'number' && typeof b === 'number' ? a <= b : compare(a, b, meter, (sign) => sign <= 0);
    },
    '_>_': (left, right, meter) => (scope) => {
      const a = left(scope);
      const b = right(scope);
      return typeof a === 'number' && typeof b === 'number' ? a > b : compare(a, b, meter, (sign) => sign > 0);
    },
    '_>=_': (left, right, meter) => (scope) => {
      const a = left(scope);
      const b = right(scope);
      return typeof a === 'number' && typeof b === 'number' ? a >= b : compare(a, b, meter, (sign) => sign >= 0);
    },
    '_==_': equality(true),
    '_!=_': equality(false),
    '_&&_': logical(false),
    '_||_': logical(true),
    '_[_]': (left, right) => (scope) => index(left(scope), right(scope)),
    '@in': (left, right, meter) => (scope) => {
      const item = left(scope);
      return contains(right(scope), item, meter);
    },
  }),
);
