const QUIET_START_MS = 500;
const REDRAW_MS = 100;
const BAR_WIDTH = 24;
const CLEAR_LINE = '\r\x1b[K';

export interface Terminal {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

export interface Progress {
  readonly records: number;
  readonly bytesRead: number;
  readonly totalBytes: number | null;
}

/** Shows only on a terminal, and only once a run has proved long. */
export class ProgressBar {
  private readonly terminal: Terminal;
  private readonly now: () => number;
  private nextDraw: number;
  private shown = false;

  constructor(terminal: Terminal, now: () => number = Date.now) {
    this.terminal = terminal;
    this.now = now;
    this.nextDraw = terminal.isTTY ? now() + QUIET_START_MS : Infinity;
  }

  update({ records, bytesRead, totalBytes }: Progress): void {
    if (this.now() < this.nextDraw) return;
    this.nextDraw = this.now() + REDRAW_MS;
    const line = `${totalBytes ? bar(Math.min(1, bytesRead / totalBytes)) : ''}${records.toLocaleString('en')} records`;
    // A line that wraps cannot be cleared.
    this.terminal.write(CLEAR_LINE + line.slice(0, (this.terminal.columns || 80) - 1));
    this.shown = true;
  }

  clear(): void {
    if (this.shown) this.terminal.write(CLEAR_LINE);
    this.shown = false;
  }
}

function bar(share: number): string {
  const filled = '#'.repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '.');
  return `[${filled}] ${String(Math.floor(share * 100)).padStart(3)}%  `;
}
