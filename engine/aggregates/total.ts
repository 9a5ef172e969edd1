import type { Reader } from 'protobufjs/minimal.js';
import type { ByteWriter } from '../bytes/writer.ts';
import { toDecimal, type Numeric } from '../values/order.ts';
import { Decimal, fromBigInt } from '../values/value.ts';
import { Expansion } from './expansion.ts';
import { DELIMITED, FIXED64, readEnd, tag, unknownField, VARINT } from './wire.ts';

const SMALL = tag(1, VARINT);
const WHOLE = tag(2, FIXED64);
const BIG = tag(3, DELIMITED);
const FRACTIONS = tag(4, DELIMITED);
const DECIMAL = tag(5, DELIMITED);
const NOT_FINITE = tag(6, FIXED64);

export type Fraction = readonly [numerator: bigint, denominator: bigint];

/** What most totals never need. */
class Rare {
  big = 0n;
  /** Present once any addend was a double other than a safe integer. The total is then rounded to a double. */
  fractions: Expansion | null = null;
  decimal: Decimal | null = null;
  /** The sum of the infinities and NaNs. */
  notFinite = 0;
}

/** A sum that is exact until it is read, and so does not depend on the order of its addends. */
export class Total {
  /** A safe integer. */
  private whole = 0;
  private rare: Rare | null = null;

  add(addend: Numeric): void {
    if (typeof addend === 'number' && Number.isSafeInteger(addend)) this.addWhole(addend);
    else this.addRare(addend);
  }

  /** Adds doubles that stand for a sum of fractions, even if they happen to be whole. */
  addFractions(high: number, low: number): void {
    const fractions = ((this.rare ??= new Rare()).fractions ??= new Expansion());
    fractions.add(low);
    fractions.add(high);
  }

  merge(from: Total): void {
    this.addWhole(from.whole);
    if (from.rare === null) return;
    const { big, fractions, decimal, notFinite } = from.rare;
    const rare = (this.rare ??= new Rare());
    if (big !== 0n) rare.big += big;
    rare.notFinite += notFinite;
    if (decimal !== null) this.addRare(decimal);
    if (fractions === null) return;
    if (rare.fractions === null) rare.fractions = fractions.copy();
    else for (const term of fractions.terms()) rare.fractions.add(term);
  }

  /** A decimal if any addend was one, an exact integer if all were integers, else the nearest double. */
  value(): Numeric {
    if (this.rare === null) return this.whole;
    const { big, fractions, decimal, notFinite } = this.rare;
    if (notFinite !== 0) return notFinite;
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

  encode(writer: ByteWriter): void {
    if ((this.whole | 0) !== this.whole) writer.uint32(WHOLE).double(this.whole);
    else if (this.whole !== 0) writer.uint32(SMALL).sint32(this.whole);
    if (this.rare === null) return;
    const { big, fractions, decimal, notFinite } = this.rare;
    if (big !== 0n) writer.uint32(BIG).string(big.toString());
    if (fractions !== null) {
      const terms = fractions.terms();
      // An empty packed field means the same as none, and this one must say that there were doubles.
      if (terms.length === 0) terms.push(0);
      writer.uint32(FRACTIONS).uint32(8 * terms.length);
      for (const term of terms) writer.double(term);
    }
    if (decimal !== null) writer.uint32(DECIMAL).string(decimal.toString());
    if (notFinite !== 0) writer.uint32(NOT_FINITE).double(notFinite);
  }

  /** Reads the field of a `TotalState` message whose tag was `found`. */
  decodeField(found: number, reader: Reader): void {
    if (found === SMALL) this.whole = reader.sint32();
    else if (found === WHOLE) this.whole = reader.double();
    else if (found === BIG) this.addRare(BigInt(reader.string()));
    else if (found === DECIMAL) this.addRare(new Decimal(reader.string()));
    else if (found === NOT_FINITE) this.addRare(reader.double());
    else if (found !== FRACTIONS) throw unknownField(found);
    else {
      const fractions = ((this.rare ??= new Rare()).fractions ??= new Expansion());
      for (const end = readEnd(reader); reader.pos < end;) fractions.add(reader.double());
    }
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

  private addRare(addend: Numeric): void {
    const rare = (this.rare ??= new Rare());
    if (typeof addend === 'bigint') rare.big += addend;
    else if (typeof addend === 'object') rare.decimal = rare.decimal?.plus(addend) ?? addend;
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
