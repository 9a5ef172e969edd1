const FIRST_BYTES = 256;
/** A writer that is used again keeps no more than this for the next time. */
const KEPT_BYTES = 1024 * 1024;
/** From these lengths, a call into C++ is quicker than a loop. */
const LONG_TEXT = 48;
const LONG_COPY = 256;
/** A short copy moves whole words, and so may reach this far past its end. */
const SLACK_BYTES = 4;
const BILLION = 1e9;
const DIGIT_ZERO = 0x30;
const MINUS = 0x2d;

/** Where a writer gets its buffers, and leaves those that it has outgrown. */
export interface BufferSource {
  borrow(bytes: number): Buffer;
  giveBack(buffer: Buffer): void;
}

const NEW_BUFFERS: BufferSource = { borrow: (bytes) => Buffer.allocUnsafe(bytes), giveBack() {} };

/**
 * Hot code: a growing buffer for Protobuf, JSON and record batches. Unlike the library's writer it is used again and
 * again, and copies from another with no Buffer in between, so writing a window or a result allocates nothing.
 */
export class ByteWriter {
  /** What has been written lies below `length`. Any write may replace both. */
  buffer: Buffer;
  view: DataView;
  length = 0;
  private capacity: number;
  private readonly source: BufferSource;

  constructor(capacity = FIRST_BYTES, source = NEW_BUFFERS) {
    this.source = source;
    this.buffer = source.borrow(capacity + SLACK_BYTES);
    this.view = viewOf(this.buffer);
    this.capacity = capacity;
  }

  reset(): this {
    this.length = 0;
    if (this.capacity > KEPT_BYTES) this.resize(FIRST_BYTES);
    return this;
  }

  /** Makes room for a caller that writes to `buffer` itself. */
  reserve(count: number): void {
    if (this.length + count > this.capacity) this.resize(Math.max(this.length + count, 2 * this.capacity));
  }

  /** Good until the next write. */
  contents(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  copy(): Buffer {
    return Buffer.from(this.contents());
  }

  toString(): string {
    return this.buffer.toString('utf8', 0, this.length);
  }

  byte(value: number): this {
    this.reserve(1);
    this.buffer[this.length++] = value;
    return this;
  }

  raw(bytes: Uint8Array): this {
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
    return this;
  }

  append(from: ByteWriter, start = 0, end = from.length): this {
    this.reserve(end - start);
    // `| 0` keeps the offsets small integers, which V8 needs in order to inline a DataView's calls.
    let to = this.length | 0;
    this.length = to + end - start;
    if (end - start >= LONG_COPY) {
      from.buffer.copy(this.buffer, to, start, end);
      return this;
    }
    const source = from.view;
    const target = this.view;
    for (let at = start | 0; at < end; at += 4, to += 4) target.setInt32(to, source.getInt32(at, true), true);
    return this;
  }

  /** As UTF-8, with no length. */
  text(value: string): this {
    const count = value.length;
    if (count >= LONG_TEXT) return this.longText(value);
    this.reserve(count);
    const { buffer, length } = this;
    for (let at = 0; at < count; at++) {
      const code = value.charCodeAt(at);
      if (code >= 0x80) return this.longText(value);
      buffer[length + at] = code;
    }
    this.length = length + count;
    return this;
  }

  /** As `${value}` spells it. */
  numeral(value: number): this {
    if (!Number.isSafeInteger(value)) return this.text(`${value}`);
    this.reserve(17);
    if (value < 0) this.buffer[this.length++] = MINUS;
    const size = Math.abs(value);
    if (size < BILLION) return this.digits(size | 0, digitCount(size | 0));
    // The quotient of a very large number may round up.
    const rough = (size / BILLION) | 0;
    const high = rough * BILLION > size ? rough - 1 : rough;
    return this.digits(high, digitCount(high)).digits((size - high * BILLION) | 0, 9);
  }

  // The rest are Protobuf's encodings, under Protobuf's names.

  uint32(value: number): this {
    this.reserve(5);
    const { buffer } = this;
    let at = this.length;
    let rest = value >>> 0;
    for (; rest >= 0x80; rest >>>= 7) buffer[at++] = rest | 0x80;
    buffer[at] = rest;
    this.length = at + 1;
    return this;
  }

  /** For a safe integer. */
  uint64(value: number): this {
    let rest = value;
    for (; rest > 0x7fffffff; rest = Math.floor(rest / 0x80)) this.byte((rest % 0x80) | 0x80);
    return this.uint32(rest);
  }

  sint32(value: number): this {
    return this.uint32((value << 1) ^ (value >> 31));
  }

  sfixed32(value: number): this {
    this.reserve(4);
    this.view.setInt32(this.length, value, true);
    this.length += 4;
    return this;
  }

  double(value: number): this {
    this.reserve(8);
    this.view.setFloat64(this.length, value, true);
    this.length += 8;
    return this;
  }

  bytes(value: Uint8Array): this {
    return this.uint32(value.length).raw(value);
  }

  string(value: string): this {
    const start = this.open();
    return this.text(value).close(start);
  }

  /** Starts something whose length goes in front of it. Give what this returns to `close`. */
  open(): number {
    return this.byte(0).length;
  }

  close(start: number): this {
    const count = this.length - start;
    if (count < 0x80) this.buffer[start - 1] = count;
    else this.closeLong(start, count);
    return this;
  }

  private closeLong(start: number, count: number): void {
    const more = varintBytes(count) - 1;
    this.reserve(more + 5);
    this.buffer.copyWithin(start + more, start, start + count);
    this.length = start - 1;
    this.uint32(count).length += count;
  }

  private digits(value: number, count: number): this {
    const { buffer, length } = this;
    for (let at = length + count - 1, rest = value; at >= length; at--) {
      const next = (rest / 10) | 0;
      buffer[at] = DIGIT_ZERO + rest - 10 * next;
      rest = next;
    }
    this.length = length + count;
    return this;
  }

  private longText(value: string): this {
    this.reserve(value.length < KEPT_BYTES ? 3 * value.length : Buffer.byteLength(value));
    this.length += this.buffer.write(value, this.length);
    return this;
  }

  private resize(capacity: number): void {
    const buffer = this.source.borrow(capacity + SLACK_BYTES);
    this.buffer.copy(buffer, 0, 0, this.length);
    this.source.giveBack(this.buffer);
    this.buffer = buffer;
    this.view = viewOf(buffer);
    this.capacity = capacity;
  }
}

/** How many bytes `uint32` takes. */
export function varintBytes(value: number): number {
  return ((38 - Math.clz32(value | 1)) / 7) | 0;
}

function digitCount(value: number): number {
  let count = 1;
  for (let rest = value; rest >= 10; rest = (rest / 10) | 0) count++;
  return count;
}

function viewOf(buffer: Buffer): DataView {
  return new DataView(buffer.buffer, buffer.byteOffset, buffer.length);
}
