import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** Linux counts a process's time in hundredths of a second, whatever its own tick. */
const TICKS_PER_SECOND = 100;

/** User and system time of all of a process's threads. */
export function cpuSeconds(pid: number): number {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

/** The resident memory now (`VmRSS`), at its peak (`VmHWM`), or without mapped files (`RssAnon`). 0 while it is ending. */
export function memoryMib(pid: number, field: 'VmRSS' | 'VmHWM' | 'RssAnon'): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return Math.round(Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(status)?.[1] ?? 0) / 1024);
}

/** The size of the topics whose names start so. */
export function mibOnDisk(logDir: string, prefix: string): number {
  const segments = readdirSync(logDir, { recursive: true, encoding: 'utf8' }).filter(
    (file) => file.startsWith(prefix) && file.endsWith('.log'),
  );
  return (
    segments.reduce((bytes, file) => bytes + (statSync(join(logDir, file), { throwIfNoEntry: false })?.size ?? 0), 0) /
    2 ** 20
  );
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))]!;
}

export function median(values: readonly number[]): number {
  const [sorted, middle] = [values.toSorted((a, b) => a - b), (values.length - 1) / 2];
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Rows as a Markdown table, with a column for each field. */
export function table(rows: readonly Record<string, unknown>[]): string {
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const show = (value: unknown): string =>
    typeof value === 'number'
      ? value.toLocaleString('en', { maximumFractionDigits: value < 100 ? 2 : 0 })
      : String(value ?? '');
  const cells = [columns, columns.map(() => '---'), ...rows.map((row) => columns.map((column) => show(row[column])))];
  return cells.map((row) => `| ${row.join(' | ')} |`).join('\n');
}
