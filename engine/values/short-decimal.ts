/**
 * Hot code for amounts of money: decimals of up to 14 digits before the point and 7 after it. Such a one is whole
 * `units` plus `ticks` of 10^-7, which doubles add exactly. decimal.js keeps digits in `d`, in groups of seven that are
 * aligned on the point, so those two convert to and from a `Decimal` with no text in between.
 */
import { Decimal } from './decimal.ts';

const GROUP_DIGITS = 7;
const TICKS = 10 ** GROUP_DIGITS;
/** Two totals below this add up exactly. */
const MOST = 2 ** 51;
/** Below this, seven places make 15 digits, and no two such decimals are the same double. */
const EXACT_BELOW = 1e8;
const [MINUS, POINT, DIGIT_ZERO] = [0x2d, 0x2e, 0x30];

const scratch = new Float64Array(2);

/** The digits that a number prints as. Undefined for zero, which has a sign, and for any that is not short. */
export function shortDecimalOf(number: number): Decimal | undefined {
  if (number === 0) return undefined;
  if (Number.isSafeInteger(number)) return decimalOfParts(number, 0);
  const ticks = Math.round(number * TICKS);
  return Math.abs(number) < EXACT_BELOW && ticks / TICKS === number ? decimalOfParts(0, ticks) : undefined;
}

/** Undefined for zero, and for any text but short, plain digits. */
export function parseShortDecimal(text: string): Decimal | undefined {
  const first = text.charCodeAt(0) === MINUS ? 1 : 0;
  let units = 0;
  let ticks = 0;
  /** What the next digit is worth in ticks, once the point has come. */
  let worth = -1;
  for (let at = first; at < text.length; at++) {
    const digit = text.charCodeAt(at) - DIGIT_ZERO;
    if (digit === POINT - DIGIT_ZERO && worth < 0) worth = TICKS / 10;
    else if (digit < 0 || digit > 9 || worth === 0 || at > 3 * GROUP_DIGITS + 1) return undefined;
    else if (worth < 0) units = units * 10 + digit;
    else {
      ticks += digit * worth;
      worth = (worth / 10) | 0;
    }
  }
  if (units + ticks === 0 || units >= TICKS * TICKS) return undefined;
  return first === 0 ? decimalOfParts(units, ticks) : decimalOfParts(-units, -ticks);
}

/** As `new Decimal(text)`. */
export function parseDecimal(text: string): Decimal {
  return parseShortDecimal(text) ?? new Decimal(text);
}

/** Puts a short decimal's units and ticks in `parts`. False for any other. */
export function splitDecimal({ s: sign, e: exponent, d: groups }: Decimal, parts: Float64Array): boolean {
  const wholeGroups = exponent < 0 ? 0 : exponent < GROUP_DIGITS ? 1 : 2;
  if (!(exponent >= -GROUP_DIGITS && exponent < 2 * GROUP_DIGITS) || groups.length > wholeGroups + 1) return false;
  let units = 0;
  for (let at = 0; at < wholeGroups; at++) units = units * TICKS + (at < groups.length ? groups[at]! : 0);
  parts[0] = sign * units;
  parts[1] = groups.length > wholeGroups ? sign * groups[wholeGroups]! : 0;
  return true;
}

/** All of a decimal in ticks. NaN where a double cannot hold that, and for the zero with a minus sign. */
export function ticksOf(decimal: Decimal): number {
  const ticks = splitDecimal(decimal, scratch) ? scratch[0]! * TICKS + scratch[1]! : NaN;
  return Math.abs(ticks) < MOST && (ticks !== 0 || decimal.s > 0) ? ticks : NaN;
}

/** The double that prints as the decimal does, or NaN if there may be none. Below a millionth, one has an exponent. */
export function doubleWithDigitsOf(decimal: Decimal): number {
  const double = ticksOf(decimal) / TICKS;
  return Math.abs(double) >= 1e-6 && Math.abs(double) < EXACT_BELOW ? double : NaN;
}

/** Undefined for a zero, which has a sign, and wherever doubles could not work the result out exactly. */
export function calculateShort(operator: '+' | '-' | '*', a: Decimal, b: Decimal): Decimal | undefined {
  if (!splitDecimal(a, scratch)) return undefined;
  const aUnits = scratch[0]!;
  const aTicks = scratch[1]!;
  if (!splitDecimal(b, scratch)) return undefined;
  const bUnits = operator === '-' ? -scratch[0]! : scratch[0]!;
  const bTicks = operator === '-' ? -scratch[1]! : scratch[1]!;
  if (operator === '*' && (aTicks * bTicks) % TICKS !== 0) return undefined;
  const units = operator === '*' ? aUnits * bUnits : aUnits + bUnits;
  const ticks = operator === '*' ? aUnits * bTicks + aTicks * bUnits + (aTicks * bTicks) / TICKS : aTicks + bTicks;
  if (Math.abs(units) >= MOST || Math.abs(ticks) >= MOST) return undefined;
  const result = decimalOfParts(units, ticks);
  return result.d[0] === 0 ? undefined : result;
}

/** Adds to the units, which may be NaN for none, and the ticks at `at`. False, with nothing changed, if they are full. */
export function addToParts(parts: Float64Array, at: number, units: number, ticks: number): boolean {
  const allUnits = (parts[at] || 0) + units;
  const allTicks = parts[at + 1]! + ticks;
  if (Math.abs(allUnits) >= MOST || Math.abs(allTicks) >= MOST) return false;
  parts[at] = allUnits;
  parts[at + 1] = allTicks;
  return true;
}

/** A sum of decimals. The short ones are added up apart, and join the rest only when it is read. */
export class DecimalSum {
  private rest: Decimal | null = null;
  /** NaN while there is no short one. */
  private units = NaN;
  private ticks = 0;

  /** Null until something is added. */
  get decimal(): Decimal | null {
    if (Number.isNaN(this.units)) return this.rest;
    const short = decimalOfParts(this.units, this.ticks);
    return this.rest?.plus(short) ?? short;
  }

  set decimal(decimal: Decimal | null) {
    this.rest = decimal;
    this.units = NaN;
    this.ticks = 0;
  }

  addDecimal(addend: Decimal): void {
    if (splitDecimal(addend, scratch)) this.addParts(scratch[0]!, scratch[1]!);
    else this.rest = this.rest?.plus(addend) ?? addend;
  }

  mergeDecimals({ rest, units, ticks }: DecimalSum): void {
    if (rest !== null) this.addDecimal(rest);
    if (!Number.isNaN(units)) this.addParts(units, ticks);
  }

  private addParts(units: number, ticks: number): void {
    this.units = (this.units || 0) + units;
    this.ticks += ticks;
    if (Math.abs(this.units) < MOST && Math.abs(this.ticks) < MOST) return;
    const { decimal } = this;
    this.decimal = decimal;
  }
}

/** The two may have any signs, and `allTicks` may come to many units. */
export function decimalOfParts(someUnits: number, allTicks: number): Decimal {
  let carried = Math.floor(allTicks / TICKS);
  if (carried * TICKS > allTicks) carried--;
  let units = someUnits + carried;
  let ticks = allTicks - carried * TICKS;
  if (units === 0 && ticks === 0) return new Decimal(0);
  const sign = units < 0 ? -1 : 1;
  if (sign < 0) [units, ticks] = ticks === 0 ? [-units, 0] : [-units - 1, TICKS - ticks];
  const groups = groupsOf(units, ticks | 0);
  const wholeGroups = units === 0 ? 0 : units < TICKS ? 1 : units < TICKS * TICKS ? 2 : 3;
  let exponent = GROUP_DIGITS * (wholeGroups - 1) - 1;
  for (let rest = groups[0]!; rest > 0; rest = (rest / 10) | 0) exponent++;
  return new DecimalOfGroups(sign, exponent, groups);
}

/** Sets what the library's constructor does. That one is shared by all of its clones, so V8 cannot specialise it. */
const DecimalOfGroups = function (this: Record<string, unknown>, s: number, e: number, d: number[]): void {
  this.constructor = Decimal;
  this.s = s;
  this.e = e;
  this.d = d;
} as unknown as new (sign: number, exponent: number, groups: number[]) => Decimal;
DecimalOfGroups.prototype = Decimal.prototype;

/** With no group of zeros at either end. */
function groupsOf(units: number, ticks: number): number[] {
  if (units === 0) return [ticks];
  if (units < TICKS) return ticks === 0 ? [units | 0] : [units | 0, ticks];
  const groups = [ticks];
  for (let rest = units; rest > 0; rest = (rest - (rest % TICKS)) / TICKS) groups.unshift((rest % TICKS) | 0);
  while (groups.at(-1) === 0) groups.pop();
  return groups;
}
