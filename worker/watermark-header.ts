import { ByteWriter } from '../engine/bytes/writer.ts';
import type { Header } from '../engine/record.ts';
import { encodeHeaders } from '../kafka/batch-writer.ts';
import type { RecordCursor } from '../kafka/record-cursor.ts';
import type { FlowContext } from './context.ts';
import type { ResultsWatermark } from './group/results-watermark.ts';

/**
 * The first header of every result, as `<time>,<watermark>,<group>`: the result's event time, a watermark that all of
 * the flow's tasks have committed to that topic, and the flow's group. The times are epoch milliseconds, and empty if unknown.
 */
export const WATERMARK_HEADER = 'mullion.watermark';
const NAME = new ByteWriter().text(WATERMARK_HEADER);
const NAME_BYTES = NAME.copy();

const COMMA = 0x2c;
const MINUS = 0x2d;
const DIGIT_ZERO = 0x30;
const MOST_DIGITS = 16;
const GROUP_NAME = /^[\w.-]{1,249}$/;

/** Puts the header on a task's results for one topic. */
export class WatermarkHeaderWriter {
  private readonly committed: ResultsWatermark;
  private readonly group: string;
  /** Windows that fire together have one time, and the watermark moves only with a commit. So each part is kept. */
  private time = NaN;
  private watermark = NaN;
  private readonly afterTime = new ByteWriter();
  private readonly ours = { name: NAME, value: new ByteWriter() };
  private readonly alone = [this.ours];
  private readonly encodedAlone = new ByteWriter();
  private readonly encoded = new ByteWriter();

  constructor({ peers, names }: Pick<FlowContext, 'peers' | 'names'>, topic: string) {
    this.committed = peers.resultsWatermark(topic);
    this.group = names.group;
  }

  /** Gives the headers of a result with this event time, as a record has them. They are good until the next call. */
  before(headers: readonly Header[], time: number): ByteWriter {
    const watermark = this.committed.value;
    if (watermark !== this.watermark) writeTime(this.afterTime.reset(), watermark).text(this.group);
    if (time !== this.time || watermark !== this.watermark) {
      this.time = time;
      this.watermark = watermark;
      writeTime(this.ours.value.reset(), time).append(this.afterTime);
      encodeHeaders(this.encodedAlone, this.alone);
    }
    return headers.length === 0 ? this.encodedAlone : encodeHeaders(this.encoded, [this.ours, ...headers]);
  }
}

function writeTime(text: ByteWriter, time: number): ByteWriter {
  return (Number.isFinite(time) ? text.numeral(Math.floor(time)) : text).byte(COMMA);
}

/** Reads the header in place. Its fields are those of the last record for which `read` gave true. */
export class WatermarkHeaderReader {
  time = -Infinity;
  watermark = -Infinity;
  group = '';
  private at = 0;

  /** Hot code. Gives false if the record has no such header, or a malformed one. */
  read(cursor: RecordCursor): boolean {
    const start = cursor.findFirstHeader(NAME_BYTES);
    if (start < 0) return false;
    const { buffer, firstHeaderEnd: end } = cursor;
    this.at = start;
    this.time = this.readTime(buffer, end);
    this.watermark = this.readTime(buffer, end);
    return !Number.isNaN(this.time) && !Number.isNaN(this.watermark) && this.readGroup(buffer, end);
  }

  private readTime(buffer: Buffer, end: number): number {
    const sign = buffer[this.at] === MINUS ? -1 : 1;
    const start = sign < 0 ? this.at + 1 : this.at;
    let time = 0;
    for (let at = start; at < end && at <= start + MOST_DIGITS; at++) {
      if (buffer[at] === COMMA) {
        this.at = at + 1;
        return at === start ? -Infinity : sign * time;
      }
      const digit = buffer[at]! - DIGIT_ZERO;
      if (digit < 0 || digit > 9) break;
      time = time * 10 + digit;
    }
    return NaN;
  }

  private readGroup(buffer: Buffer, end: number): boolean {
    const { at, group } = this;
    let isSame = end - at === group.length && group !== '';
    for (let index = 0; isSame && index < group.length; index++)
      isSame = buffer[at + index] === group.charCodeAt(index);
    if (isSame) return true;
    const other = buffer.toString('latin1', at, end);
    if (!GROUP_NAME.test(other)) return false;
    this.group = other;
    return true;
  }
}
