import { Unfinished, type Collector, type Splitter } from './batch.ts';

const [TAB, LF, CR, END_OF_FILE, RECORD_SEPARATOR, SPACE] = [0x09, 0x0a, 0x0d, 0x1a, 0x1e, 0x20];

/** Is given each line without its ending. Lines count from 1. */
export type LineHandler = (line: number, buffer: Buffer, start: number, end: number) => void;

/** LF, which covers CRLF, unless the file has only the CR of old Mac programs. */
export function lineEndingOf(head: Buffer): number {
  return head.includes(CR) && !head.includes(LF) && head.indexOf(CR) < head.length - 1 ? CR : LF;
}

export function isBlank(buffer: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++) {
    const byte = buffer[at];
    if (byte !== SPACE && byte !== TAB && byte !== CR && byte !== END_OF_FILE) return false;
  }
  return true;
}

export class LineSplitter implements Splitter {
  private readonly ending: number;
  private readonly collector: Collector;
  private readonly handle: LineHandler;
  private readonly unfinished = new Unfinished();
  private line = 1;

  constructor(ending: number, collector: Collector, handle: LineHandler) {
    this.ending = ending;
    this.collector = collector;
    this.handle = handle;
  }

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(this.ending); end >= 0; end = chunk.indexOf(this.ending, start)) {
      if (this.unfinished.isEmpty) {
        this.emit(chunk, start, end);
      } else {
        this.unfinished.append(chunk.subarray(start, end));
        this.end();
      }
      this.line++;
      start = end + 1;
    }
    this.unfinished.append(chunk.subarray(start));
  }

  end(): void {
    if (this.unfinished.isEmpty) return;
    const whole = this.unfinished.finish(this.line, this.collector);
    if (whole !== null) this.emit(whole, 0, whole.length);
  }

  private emit(buffer: Buffer, start: number, end: number): void {
    // Files joined with `cat` keep their byte order marks, and `jq --seq` starts each line with a separator.
    const hasMark = buffer[start] === 0xef && buffer[start + 1] === 0xbb && buffer[start + 2] === 0xbf;
    const from = start + (hasMark ? 3 : buffer[start] === RECORD_SEPARATOR ? 1 : 0);
    this.handle(this.line, buffer, from, end > from && buffer[end - 1] === CR ? end - 1 : end);
  }
}

/** JSON Lines, or text: each line that is not blank is a record. */
export function recordPerLine(ending: number, collector: Collector): Splitter {
  return new LineSplitter(ending, collector, (line, buffer, start, end) => {
    if (!isBlank(buffer, start, end)) collector.add(line, buffer, start, end);
  });
}
