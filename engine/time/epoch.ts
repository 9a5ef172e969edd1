export type EpochUnit = 'Seconds' | 'Millis' | 'Micros' | 'Nanos';

const NANOS_IN = { Seconds: 1_000_000_000n, Millis: 1_000_000n, Micros: 1000n, Nanos: 1n };
const PLAIN_NUMBER = /^([+-]?\d{1,30})(?:\.(\d*))?$/;
const SCIENTIFIC = /^[+-]?\d(?:\.(\d+))?e([+-]?\d{1,2})$/i;

/** 1980 and 2200, in seconds. So narrow a span keeps 20240131 and 202401311200 from passing for epoch times. */
const PLAUSIBLE_FROM = 315_532_800;
const PLAUSIBLE_TO = 7_258_118_400;

export function arePlausibleMillis(count: number): boolean {
  return count >= PLAUSIBLE_FROM * 1e3 && count < PLAUSIBLE_TO * 1e3;
}

/** The one unit in which a number is a time from 1980 to 2199, if there is one. */
export function plausibleUnit(count: number): EpochUnit | undefined {
  if (arePlausibleMillis(count)) return 'Millis';
  if (count >= PLAUSIBLE_FROM && count < PLAUSIBLE_TO) return 'Seconds';
  if (count >= PLAUSIBLE_FROM * 1e6 && count < PLAUSIBLE_TO * 1e6) return 'Micros';
  if (count >= PLAUSIBLE_FROM * 1e9 && count < PLAUSIBLE_TO * 1e9) return 'Nanos';
  return undefined;
}

/** Rounds down to a millisecond, but first to a microsecond: as a double, 1700000000.123 is a little less than that. */
export function numberToMillis(count: number, unit: EpochUnit): number {
  if (unit === 'Millis') return Math.floor(count);
  if (unit === 'Micros') return Math.floor(count / 1000);
  if (unit === 'Nanos') return Math.floor(Number.isSafeInteger(count) ? count / 1e6 : Math.round(count / 1000) / 1000);
  const whole = Math.floor(count);
  return whole * 1000 + Math.floor(Math.round((count - whole) * 1e6) / 1000);
}

export function bigintToMillis(count: bigint, unit: EpochUnit): number {
  return floorDivide(count * NANOS_IN[unit], NANOS_IN.Millis);
}

/** The value of 1 to 15 digits, or -1 for any other text. It is several times quicker than the general way. */
export function shortInteger(text: string): number {
  if (text.length === 0 || text.length > 15) return -1;
  let count = 0;
  for (let at = 0; at < text.length; at++) {
    const digit = text.charCodeAt(at) - 48;
    if (digit < 0 || digit > 9) return -1;
    count = count * 10 + digit;
  }
  return count;
}

export function isNumberText(text: string): boolean {
  return PLAIN_NUMBER.test(text) || SCIENTIFIC.test(text);
}

/** Whether a number such as 1.70407E+12, as a spreadsheet shows it, has lost digits that a time in `unit` needs. */
export function hasLostDigits(text: string, unit: EpochUnit): boolean {
  const match = SCIENTIFIC.exec(text);
  return match !== null && 10 ** (Number(match[2]) - (match[1]?.length ?? 0)) * Number(NANOS_IN[unit]) > 1e9;
}

/** Exact, however many digits the text has. It must pass `isNumberText`. */
export function textToMillis(text: string, unit: EpochUnit): number {
  const match = text.length > 15 ? PLAIN_NUMBER.exec(text) : null;
  if (match === null) return numberToMillis(Number(text), unit);
  const [, whole = '', fraction = ''] = match;
  return floorDivide(BigInt(whole + fraction) * NANOS_IN[unit], NANOS_IN.Millis * 10n ** BigInt(fraction.length));
}

function floorDivide(dividend: bigint, divisor: bigint): number {
  return Number(dividend / divisor - (dividend % divisor < 0n ? 1n : 0n));
}
