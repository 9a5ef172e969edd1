import { inColumns, printable } from '../words.ts';

const LONGEST_CELL = 400;

/** Every cell may hold a user's text. */
export function table(header: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  const lines = [header, ...rows].map((row) => row.map((cell) => printable(String(cell), LONGEST_CELL)));
  return inColumns(lines).join('\n');
}

export function timeText(time: number | null): string {
  return time === null ? '-' : new Date(time).toISOString();
}
