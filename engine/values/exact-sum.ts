import { Expansion } from './expansion.ts';
import { toDecimal, type Numeric } from './order.ts';
import { DecimalSum } from './short-decimal.ts';
import { fromBigInt, type Decimal } from './value.ts';

export type Fraction = readonly [numerator: bigint, denominator: bigint];

/** What most totals never need. */
class Rare extends DecimalSum {
  big = 0n;
  /** Present once any addend was a double other than a safe integer. The total is then rounded to a double. */
  fractions: Expansion | null = null;
  /** The sum of the infinities and NaNs. */
  notFinite = 0;
}

/** A sum that is exact until it is read, and so does not depend on the order of its addends. */
export class ExactSum {
  /** A safe integer. */
  protected whole = 0;
  protected rare: Rare | null = null;

  add(addend: Numeric): void {
    if (typeof addend === 'number' && Number.isSafeInteger(addend)) this.addWhole(addend);
    else this.addRare(addend);
  }

  /** Adds doubles that stand for a sum of fractions, even if they happen to be whole. */
  addFractions(high: number, low: number): void {
    const fractions = this.fractions();
    fractions.add(low);
    fractions.add(high);
  }

  merge(from: ExactSum): void {
    this.addWhole(from.whole);
    if (from.rare === null) return;
    const { big, fractions, notFinite } = from.rare;
    const rare = (this.rare ??= new Rare());
    if (big !== 0n) rare.big += big;
    rare.notFinite += notFinite;
    rare.mergeDecimals(from.rare);
    if (fractions === null) return;
    if (rare.fractions === null) rare.fractions = fractions.copy();
    else for (const term of fractions.terms()) rare.fractions.add(term);
  }

  /** A decimal if any addend was one, an exact integer if all were integers, else the nearest double. */
  value(): Numeric {
    if (this.rare === null) return this.whole;
    const { big, fractions, decimal, notFinite } = this.rare;
    if (notFinite !== 0) return notFinite;
    if (decimal?.isZero() === false && this.whole === 0 && big === 0n && fractions === null) return decimal;
    if (decimal !== null) return decimal.plus(toDecimal(this.integer())).plus(toDecimal(fractions?.rounded() ?? 0));
    if (fractions === null) return fromBigInt(this.integer());

    const all = fractions.copy();
    all.add(this.whole);
    for (let left = big; left !== 0n; left -= BigInt(Number(left))) {
      if (!Number.isFinite(Number(left))) return Number(left);
      all.add(Number(left));
    }
    return all.rounded();
  }

  /** The total with no rounding at all, or null if it is infinite or NaN. */
  exactly(): Fraction | null {
    if (this.rare !== null && this.rare.notFinite !== 0) return null;
    const addends = this.rare?.fractions?.terms().map(fractionOfDouble) ?? [];
    if (this.rare?.decimal) addends.push(fractionOfDecimal(this.rare.decimal));
    return addends.reduce(([a, b], [c, d]) => [a * d + c * b, b * d], [this.integer(), 1n]);
  }

  private integer(): bigint {
    return BigInt(this.whole) + (this.rare?.big ?? 0n);
  }

  private addWhole(addend: number): void {
    const sum = this.whole + addend;
    if (sum <= Number.MAX_SAFE_INTEGER && sum >= Number.MIN_SAFE_INTEGER) {
      this.whole = sum;
    } else {
      this.addRare(BigInt(this.whole));
      this.whole = addend;
    }
  }

  protected fractions(): Expansion {
    return ((this.rare ??= new Rare()).fractions ??= new Expansion());
  }

  protected addRare(addend: Numeric): void {
    const rare = (this.rare ??= new Rare());
    if (typeof addend === 'bigint') rare.big += addend;
    else if (typeof addend === 'object') rare.addDecimal(addend);
    else if (!Number.isFinite(addend)) rare.notFinite += addend;
    else {
      rare.fractions ??= new Expansion();
      // Doubles from 2^53 up are whole. Kept apart, they cannot make the expansion overflow.
      if (Number.isInteger(addend)) rare.big += BigInt(addend);
      else rare.fractions.add(addend);
    }
  }
}

function fractionOfDouble(double: number): Fraction {
  let scaled = double;
  let shift = 0n;
  for (; !Number.isInteger(scaled); shift += 32n) scaled *= 2 ** 32;
  return [BigInt(scaled), 1n << shift];
}

function fractionOfDecimal(decimal: Decimal): Fraction {
  const [whole = '', fraction = ''] = decimal.toFixed().split('.');
  return [BigInt(whole + fraction), 10n ** BigInt(fraction.length)];
}
