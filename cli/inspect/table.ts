import { printable } from '../words.ts';

const LONGEST_CELL = 400;

/** Columns as kubectl lays them out. Every cell may hold a user's text. */
export function table(header: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  const lines = [header, ...rows].map((row) => row.map((cell) => printable(String(cell), LONGEST_CELL)));
  const widths = header.map((_, column) => lines.reduce((widest, line) => Math.max(widest, line[column]!.length), 0));
  return lines
    .map((line) =>
      line
        .map((cell, column) => cell.padEnd(widths[column]!))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

export function timeText(time: number | null): string {
  return time === null ? '-' : new Date(time).toISOString();
}
