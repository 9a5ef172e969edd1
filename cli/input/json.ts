import { LIMITS } from '../../api/limits.ts';
import { Refusal } from '../../engine/refusal.ts';
import { Unfinished, type Collector, type Splitter } from './batch.ts';

const [CR, SPACE, QUOTE, COMMA, COLON, BACKSLASH] = [0x0d, 0x20, 0x22, 0x2c, 0x3a, 0x5c];
const [OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = [0x5b, 0x5d, 0x7b, 0x7d];
const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf];

/**
 * Finds the events in JSON of any layout: the items of top-level arrays, and any other top-level values.
 * It only finds their bounds. The flow's decoder reads them, and refuses one that is not JSON.
 */
export class JsonSplitter implements Splitter {
  private readonly lineEnding: number;
  private readonly collector: Collector;
  private readonly unfinished = new Unfinished();
  /** The brackets that are open in the current event. Past the limit on nesting they are only counted. */
  private readonly brackets = new Uint8Array(LIMITS.nesting + 1);
  private depth = 0;
  private line = 1;
  private arrayLine: number | null = null;
  /** Where the current event starts, or null between events. */
  private eventLine: number | null = null;
  private inString = false;
  private escaped = false;
  /** The last byte that was neither space nor inside a string, and its line. */
  private previous = 0;
  private previousLine = 0;

  constructor(lineEnding: number, collector: Collector) {
    this.lineEnding = lineEnding;
    this.collector = collector;
  }

  push(chunk: Buffer): void {
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] ?? 0;
      if (this.eventLine !== null && !this.inString && this.endsBefore(byte)) this.emit(chunk, start, at);
      if (this.eventLine === null && this.startsEvent(byte)) {
        this.eventLine = this.line;
        start = at;
      }
      if (this.eventLine !== null && this.endsWith(byte)) this.emit(chunk, start, at + 1);
      if (byte === this.lineEnding) this.line++;
    }
    if (this.eventLine !== null) this.unfinished.append(chunk.subarray(start));
  }

  end(): void {
    if (this.eventLine !== null) this.emit(Buffer.alloc(0), 0, 0);
    if (this.arrayLine === null) return;
    const message = `the array that opens on line ${this.arrayLine} never closes: the file may be cut short`;
    this.collector.refuse(this.line, Buffer.alloc(0), new Refusal('Undecodable', message));
  }

  private startsEvent(byte: number): boolean {
    if (byte === OPEN_LIST && this.arrayLine === null) this.arrayLine = this.line;
    else if (byte === CLOSE_LIST && this.arrayLine !== null) this.arrayLine = null;
    else return byte > SPACE && byte !== COMMA && !BYTE_ORDER_MARK.includes(byte);
    return false;
  }

  private endsBefore(byte: number): boolean {
    if (this.depth === 0) {
      const endsItem = this.arrayLine !== null && (byte === COMMA || byte === CLOSE_LIST);
      return endsItem || byte === CR || byte === this.lineEnding;
    }
    // A line that starts a map where no value may stand: the event was cut short, and this is the next one.
    if (byte !== OPEN_MAP || this.line === this.previousLine) return false;
    if (this.previous === COMMA) return this.brackets[this.depth - 1] === OPEN_MAP;
    return this.previous !== COLON && this.previous !== OPEN_LIST;
  }

  private endsWith(byte: number): boolean {
    if (this.inString) {
      // No string runs over a line, so a missing quote spoils one event only.
      if (byte === this.lineEnding || (byte === QUOTE && !this.escaped)) this.inString = false;
      this.escaped = byte === BACKSLASH && !this.escaped;
      return false;
    }
    if (byte <= SPACE) return false;
    this.previous = byte;
    this.previousLine = this.line;
    if (byte === QUOTE) this.inString = true;
    else if (byte === OPEN_MAP || byte === OPEN_LIST) this.brackets[this.depth++] = byte;
    else if ((byte === CLOSE_MAP || byte === CLOSE_LIST) && this.depth > 0) return --this.depth === 0;
    return false;
  }

  private emit(chunk: Buffer, start: number, end: number): void {
    const line = this.eventLine ?? this.line;
    this.eventLine = null;
    this.depth = 0;
    if (this.unfinished.isEmpty) return this.collector.add(line, chunk, start, end);
    this.unfinished.append(chunk.subarray(start, end));
    const whole = this.unfinished.finish(line, this.collector);
    if (whole !== null) this.collector.add(line, whole);
  }
}
