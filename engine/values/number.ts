import { isPlainDecimal } from './decimal.ts';
import { fromBigInt } from './value.ts';

const LONG_INTEGER = /^[+-]?\d{16,309}$/;

/** The value of a numeral that is known to be well formed. An integer stays exact. */
export function readNumeral(text: string): number | bigint {
  return text.length > 15 && LONG_INTEGER.test(text) ? fromBigInt(BigInt(text)) : Number(text);
}

/** The number in a plain decimal string such as "12.50", or undefined for any other string. */
export function numberFromText(text: string): number | bigint | undefined {
  return isPlainDecimal(text) ? readNumeral(text) : undefined;
}
