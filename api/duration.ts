const UNIT_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const;
const PARTS = '([0-9]+(ms|s|m|h|d))+';

export const DURATION_PATTERN = `^${PARTS}$`;
export const OFFSET_PATTERN = `^-?${PARTS}$`;

/** The milliseconds in a duration such as `90s`, `1h30m` or `-2h`. */
export function parseDuration(text: string): number {
  if (!new RegExp(OFFSET_PATTERN).test(text)) {
    throw new Error(`${JSON.stringify(text)} is not a duration. Write whole d, h, m, s and ms parts, such as 1h30m.`);
  }
  let total = 0;
  for (const [, amount, unit] of text.matchAll(/(\d+)(ms|s|m|h|d)/g)) {
    total += Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
  }
  return text.startsWith('-') ? 0 - total : total;
}

/** The shortest text that `parseDuration` reads as these milliseconds, rounded to a whole number. */
export function formatDuration(ms: number): string {
  let left = Math.round(Math.abs(ms));
  let text = '';
  for (const [unit, size] of Object.entries(UNIT_MS)) {
    if (left >= size) text += `${Math.floor(left / size)}${unit}`;
    left %= size;
  }
  return text === '' ? '0s' : `${ms < 0 ? '-' : ''}${text}`;
}
