import { checkDecimal, divideDecimals, isPlainDecimal } from '../values/decimal.ts';
import { numberFromText, readNumeral } from '../values/number.ts';
import { toDecimal, type Numeric } from '../values/order.ts';
import { calculateShort } from '../values/short-decimal.ts';
import {
  Decimal,
  describeKind,
  Duration,
  fromBigInt,
  isAnyMap,
  isList,
  Timestamp,
  type Value,
} from '../values/value.ts';
import { mergeMaps } from './access.ts';
import { excerpt, refuse } from './errors.ts';
import { SLOW_PATH_STEPS, type Meter } from './meter.ts';
import { checkDuration, checkTimestamp } from './times.ts';

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%';

export function isNumeric(value: Value): value is Numeric {
  return typeof value === 'number' || typeof value === 'bigint' || value instanceof Decimal;
}

/** As an int or as a uint, since values do not tell the two apart. */
export function fitsIn64Bits(integer: bigint): boolean {
  return integer >= -(2n ** 63n) && integer < 2n ** 64n;
}

/** `value` as a number, if it is one or is a plain decimal string that stands beside one. */
export function numericBeside(value: Value, other: Value): Numeric | undefined {
  if (typeof value !== 'string') return isNumeric(value) ? value : undefined;
  if (!isNumeric(other) || !isPlainDecimal(value)) return undefined;
  return other instanceof Decimal ? new Decimal(value) : readNumeral(value);
}

/** What `sum` and the other aggregates of numbers make of a value that is not null. */
export function toAddend(value: Value, aggregate: string): Numeric {
  const number = typeof value === 'string' ? numberFromText(value) : isNumeric(value) ? value : undefined;
  return (
    number ?? refuse(`${aggregate} takes a number or a plain decimal such as "12.50", not ${describeOperand(value)}`)
  );
}

export function describeOperand(value: Value): string {
  return typeof value === 'string' ? `the string ${excerpt(value)}` : describeKind(value);
}

/** Every case of `+ - * / %`. The compiled operators handle small numbers themselves. */
export function calculate(operator: ArithmeticOperator, a: Value, b: Value, meter: Meter): Value {
  if (a === null || b === null) return null;
  meter.charge(SLOW_PATH_STEPS);
  const x = numericBeside(a, b);
  const y = numericBeside(b, a);
  if (x !== undefined && y !== undefined) {
    if (typeof x === 'object' || typeof y === 'object') return onDecimals(operator, toDecimal(x), toDecimal(y), meter);
    return onNumbers(operator, x, y);
  }
  const result =
    operator === '+' ? (join(a, b, meter) ?? addTimes(a, b)) : operator === '-' ? subtractTimes(a, b) : null;
  return result ?? refuse(`"${operator}" does not apply to ${describeOperand(a)} and ${describeOperand(b)}`);
}

function onNumbers(operator: ArithmeticOperator, a: number | bigint, b: number | bigint): Value {
  if ((operator === '/' || operator === '%') && b === 0) refuse('division by zero');
  const hasLong = typeof a === 'bigint' || typeof b === 'bigint';
  const isWhole = (n: number | bigint): boolean => typeof n === 'bigint' || Number.isInteger(n);
  if (operator === '%') {
    return isWhole(a) && isWhole(b) ? fromBigInt(BigInt(a) % BigInt(b)) : refuse('"%" needs whole numbers');
  }
  const isExact = (n: number | bigint): boolean => typeof n === 'bigint' || Number.isSafeInteger(n);
  const exact = isExact(a) && isExact(b) ? onIntegers(operator, BigInt(a), BigInt(b)) : undefined;
  if (exact !== undefined) {
    if (fitsIn64Bits(exact)) return fromBigInt(exact);
    // Two smaller numbers may have been meant as doubles, as in 1e10 * 1e10.
    if (hasLong) refuse('the result does not fit in a 64-bit integer; use decimal() or double()');
  }
  const [x, y] = [Number(a), Number(b)];
  return operator === '+' ? x + y : operator === '-' ? x - y : operator === '*' ? x * y : x / y;
}

function onIntegers(operator: ArithmeticOperator, a: bigint, b: bigint): bigint | undefined {
  if (operator === '/') return a % b === 0n ? a / b : undefined;
  return operator === '+' ? a + b : operator === '-' ? a - b : a * b;
}

function onDecimals(operator: ArithmeticOperator, a: Decimal, b: Decimal, meter: Meter): Decimal {
  meter.charge(50 + checkDecimal(a).precision(true) + checkDecimal(b).precision(true));
  if (operator === '+') return calculateShort(operator, a, b) ?? checkDecimal(a.plus(b));
  if (operator === '-') return calculateShort(operator, a, b) ?? checkDecimal(a.minus(b));
  if (operator === '*') return calculateShort(operator, a, b) ?? checkDecimal(a.times(b));
  if (b.isZero()) refuse('division by zero');
  return checkDecimal(operator === '/' ? divideDecimals(a, b) : a.modulo(b));
}

function join(a: Value, b: Value, meter: Meter): Value {
  if (typeof a === 'string' && typeof b === 'string') {
    meter.chargeText(a.length + b.length);
    return a + b;
  }
  if (isList(a) && isList(b)) {
    meter.charge(a.length + b.length);
    return a.concat(b);
  }
  if (isAnyMap(a) && isAnyMap(b)) return mergeMaps(a, b, meter);
  if (!(a instanceof Uint8Array && b instanceof Uint8Array)) return null;
  meter.chargeText(a.length + b.length);
  return Buffer.concat([a, b]);
}

function addTimes(a: Value, b: Value): Value {
  if (a instanceof Duration && b instanceof Timestamp) return addTimes(b, a);
  if (!(b instanceof Duration)) return null;
  if (a instanceof Timestamp) return checkTimestamp(Timestamp.fromNanos(a.toNanos() + b.toNanos()));
  return a instanceof Duration ? checkDuration(a.toNanos() + b.toNanos()) : null;
}

function subtractTimes(a: Value, b: Value): Value {
  if (b instanceof Duration) return addTimes(a, Duration.fromNanos(-b.toNanos()));
  return a instanceof Timestamp && b instanceof Timestamp ? checkDuration(a.toNanos() - b.toNanos()) : null;
}

export function negate(value: Value): Value {
  if (value === null) return null;
  if (typeof value === 'number') return -value;
  if (typeof value === 'bigint') return onNumbers('-', 0, value);
  if (value instanceof Duration) return checkDuration(-value.toNanos());
  return value instanceof Decimal ? value.negated() : refuse(`"-" does not apply to ${describeOperand(value)}`);
}
