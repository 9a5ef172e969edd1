import { Decimal as Library } from 'decimal.js';
import { Refusal } from '../refusal.ts';

/** The most digits on either side of the point. It bounds the cost of arithmetic. */
const MAX_DECIMAL_DIGITS = 200;

/** Wide enough that sums and products of checked decimals are never rounded. Divide with `divideDecimals`. */
export const Decimal = Library.clone({
  precision: 5 * MAX_DECIMAL_DIGITS,
  rounding: Library.ROUND_HALF_EVEN,
  toExpNeg: -9e15,
  toExpPos: 9e15,
});
export type Decimal = Library;

const Quotient = Decimal.clone({ precision: 34 });

/** Exact up to 34 significant digits, as IEEE decimal128 is; then rounded half to even. */
export function divideDecimals(dividend: Decimal, divisor: Decimal | number): Decimal {
  return new Decimal(Quotient.div(dividend, divisor));
}

function tooManyDigits(): Refusal {
  return new Refusal('TooLarge', `a decimal may have ${MAX_DECIMAL_DIGITS} digits on each side of its point`);
}

export function checkDecimal(decimal: Decimal): Decimal {
  if (!decimal.isFinite()) throw new Refusal('Expression', `${decimal.toString()} is not a decimal`);
  if (decimal.e < MAX_DECIMAL_DIGITS && decimal.decimalPlaces() <= MAX_DECIMAL_DIGITS) return decimal;
  throw tooManyDigits();
}

/** Big-endian two's complement over 10^scale, as Avro and Debezium write a decimal. */
export function decimalFromBytes(bytes: Uint8Array, scale: number): Decimal {
  if (bytes.length > MAX_DECIMAL_DIGITS || Math.abs(scale) > MAX_DECIMAL_DIGITS) {
    throw tooManyDigits();
  }
  const unscaled = BigInt.asIntN(bytes.length * 8, BigInt(`0x0${Buffer.from(bytes).toString('hex')}`));
  return checkDecimal(new Decimal(`${unscaled}e${-scale}`));
}

const PLAIN_DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)$/;

/** Whether a string such as "12.50" counts as a number. */
export function isPlainDecimal(text: string): boolean {
  return text.length <= 2 * MAX_DECIMAL_DIGITS + 2 && PLAIN_DECIMAL.test(text);
}
