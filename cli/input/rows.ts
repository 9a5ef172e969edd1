import { parse } from 'csv-parse/sync';
import { LIMITS } from '../../api/limits.ts';

/** A quote that is still open after this many lines is taken for a stray one. */
const MAX_ROW_LINES = 10_000;

export interface Line {
  readonly line: number;
  readonly text: string;
}

export interface Row extends Line {
  /** Null if a quote in it is never closed. */
  readonly cells: string[] | null;
}

/**
 * Reads lines as rows. A quoted cell may run over lines, so the bounds of each row are found here, before csv-parse
 * sees it: given the whole file, it would lose every row after a stray quote.
 */
export class RowReader {
  private readonly delimiter: string;
  /** The lines of a row whose quote is still open. */
  private open: Line[] = [];
  private openLength = 0;

  constructor(delimiter: string) {
    this.delimiter = delimiter;
  }

  read(lines: readonly Line[], isLast: boolean): Row[] {
    const rows: Row[] = [];
    const quoted: { index: number; row: Line }[] = [];
    const waiting = lines.toReversed();
    while (waiting.length > 0 || (isLast && this.open.length > 0)) {
      const next = waiting.pop();
      const state = next === undefined ? 'stray' : this.take(next);
      if (state === 'open') continue;
      const [first, ...others] = this.open as [Line, ...Line[]];
      this.open = [];
      this.openLength = 0;
      if (state === 'stray') {
        rows.push({ ...first, cells: null });
        waiting.push(...others.reverse());
      } else if (first.text.includes('"')) {
        const row = { line: first.line, text: [first, ...others].map(({ text }) => text).join('\n') };
        quoted.push({ index: rows.push({ ...row, cells: null }) - 1, row });
      } else {
        rows.push({ line: first.line, text: first.text, cells: first.text.split(this.delimiter).map(trim) });
      }
    }
    const cells = this.parse(quoted.map(({ row }) => row.text));
    quoted.forEach(({ index, row }, at) => (rows[index] = { ...row, cells: cells[at] ?? null }));
    return rows;
  }

  private take(line: Line): 'whole' | 'open' | 'stray' {
    const state = scanQuotes(line.text, this.delimiter, this.open.length > 0);
    this.open.push(line);
    this.openLength += line.text.length;
    return this.open.length > MAX_ROW_LINES || this.openLength > LIMITS.recordBytes ? 'stray' : state;
  }

  /** One call for many rows costs far less than one each. */
  private parse(texts: readonly string[]): (string[] | null)[] {
    if (texts.length === 0) return [];
    const options = { delimiter: this.delimiter, record_delimiter: '\n', relax_column_count: true };
    try {
      const rows = parse(`${texts.join('\n')}\n`, { ...options, relax_quotes: true, trim: true });
      if (rows.length === texts.length) return rows;
    } catch {
      // Which row is at fault shows when they are read one by one.
    }
    return texts.length === 1 ? [null] : texts.flatMap((text) => this.parse([text]));
  }
}

function trim(cell: string): string {
  return cell.trim();
}

/** A quote opens a cell only at its start, and must close it at its end. */
function scanQuotes(text: string, delimiter: string, startsInside: boolean): 'whole' | 'open' | 'stray' {
  let inside = startsInside;
  for (let at = text.indexOf('"'); at >= 0; at = text.indexOf('"', at + 1)) {
    if (!inside) inside = isAtCellEdge(text, delimiter, at, -1);
    else if (text[at + 1] === '"') at++;
    else if (isAtCellEdge(text, delimiter, at, 1)) inside = false;
    else return 'stray';
  }
  return inside ? 'open' : 'whole';
}

function isAtCellEdge(text: string, delimiter: string, quote: number, step: 1 | -1): boolean {
  let at = quote + step;
  while (text[at] !== delimiter && (text[at] === ' ' || text[at] === '\t')) at += step;
  return text[at] === delimiter || text[at] === undefined;
}
