import { writeSync } from 'node:fs';
import { fileFault } from '../../api/text-file.ts';
import { Failure } from '../failure.ts';

const FLUSH_AT = 64 * 1024;
const FULL_PIPE_PAUSE_MS = 2;

/** The reader has gone, as `head` does once it has enough. */
export class ClosedPipe extends Error {}

/**
 * Writes lines and blocks while the reader is slow. One move of the watermark may fire millions of windows
 * in a single call, and a stream would queue them all in memory.
 */
export class LineWriter {
  private readonly descriptor: number;
  private readonly name: string;
  private readonly beforeWrite: (() => void) | undefined;
  private pending = '';

  constructor(descriptor: number, name: string, beforeWrite?: () => void) {
    this.descriptor = descriptor;
    this.name = name;
    this.beforeWrite = beforeWrite;
  }

  write(line: string): void {
    this.pending += `${line}\n`;
    if (this.pending.length >= FLUSH_AT) this.flush();
  }

  flush(): void {
    if (this.pending === '') return;
    const bytes = Buffer.from(this.pending);
    this.pending = '';
    this.beforeWrite?.();
    for (let written = 0; written < bytes.length;) written += this.writeSome(bytes, written);
  }

  private writeSome(bytes: Buffer, from: number): number {
    try {
      return writeSync(this.descriptor, bytes, from);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (this.descriptor === 1 && (code === 'EPIPE' || code === 'ECONNRESET')) throw new ClosedPipe();
      if (code !== 'EAGAIN') throw new Failure(`Cannot write to ${this.name}. ${fileFault(error)}`);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FULL_PIPE_PAUSE_MS);
      return 0;
    }
  }
}
