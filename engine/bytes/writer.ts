const FIRST_BYTES = 256;
/** A writer that is used again keeps no more than this for the next time. */
const KEPT_BYTES = 1024 * 1024;
/** From these lengths, a call into C++ is quicker than a loop. */
const LONG_TEXT = 24;
const LONG_COPY = 640;
const MILLION = 1e6;
const BILLION = 1e9;
const DIGIT_ZERO = 0x30;
const MINUS = 0x2d;
const POINT = 0x2e;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const EACH_BYTE = 0x01010101;

/** Bytes that can be read one by one, or a word at a time. */
export interface Bytes {
  readonly buffer: Buffer;
  readonly view: DataView;
}

export function bytesOf(bytes: Uint8Array): Bytes {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return { buffer, view: viewOf(buffer) };
}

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
    this.buffer = source.borrow(capacity);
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
    return this.range(from, start, end);
  }

  range(from: Bytes, start: number, end: number): this {
    const count = (end - start) | 0;
    this.reserve(count);
    const to = this.length | 0;
    this.length = to + count;
    if (count >= LONG_COPY) from.buffer.copy(this.buffer, to, start, end);
    else if (count >= 8) copyWords(from.view, start | 0, this.view, to, count);
    else for (let at = 0; at < count; at++) this.buffer[to + at] = from.buffer[start + at]!;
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

  /** A byte for each character, with no length. */
  latin1(value: string): this {
    this.reserve(value.length);
    this.length += this.buffer.write(value, this.length, 'latin1');
    return this;
  }

  /** As `JSON.stringify` writes a string. */
  quoted(value: string): this {
    const start = this.byte(QUOTE).length;
    this.text(value);
    if (this.length - start === value.length && !needsEscapes(this.view, start, this.length)) return this.byte(QUOTE);
    this.length = start - 1;
    return this.text(JSON.stringify(value));
  }

  /** As `${value}` spells it. */
  numeral(value: number): this {
    if (!Number.isSafeInteger(value)) return this.fraction(value);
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
    const start = this.open(value.length);
    return this.text(value).close(start);
  }

  /** Starts something whose length goes in front of it. Give what this returns to `close`. A good guess saves a copy. */
  open(guess = 0): number {
    const width = guess < 0x80 ? 1 : varintBytes(guess);
    this.reserve(width);
    this.buffer[(this.length += width) - 1] = width;
    return this.length;
  }

  close(start: number): this {
    const count = this.length - start;
    if (count < 0x80 && this.buffer[start - 1] === 1) this.buffer[start - 1] = count;
    else this.closeLong(start, count);
    return this;
  }

  private closeLong(start: number, count: number): void {
    const width = this.buffer[start - 1]!;
    const more = varintBytes(count) - width;
    this.reserve(more + 5);
    if (more !== 0) this.buffer.copyWithin(start + more, start, start + count);
    this.length = start - width;
    this.uint32(count).length += count;
  }

  /** Within these bounds, digits that give the value back are the shortest that do, since they are at most 15. */
  private fraction(value: number): this {
    const size = Math.abs(value);
    const millionths = Math.round(size * MILLION);
    if (!(size < BILLION && millionths / MILLION === size)) return this.text(`${value}`);
    const whole = size | 0;
    this.reserve(17);
    if (value < 0) this.buffer[this.length++] = MINUS;
    this.digits(whole, digitCount(whole))
      .byte(POINT)
      .digits((millionths - whole * MILLION) | 0, 6);
    while (this.buffer[this.length - 1] === DIGIT_ZERO) this.length--;
    return this;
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
    const buffer = this.source.borrow(capacity);
    this.buffer.copy(buffer, 0, 0, this.length);
    this.source.giveBack(this.buffer);
    this.buffer = buffer;
    this.view = viewOf(buffer);
    this.capacity = capacity;
  }
}

/** Whether the bytes at `start`, up to `end` at most, begin with all that `prefix` holds. */
export function startsWith(bytes: Uint8Array, start: number, end: number, prefix: ByteWriter): boolean {
  const { buffer, length } = prefix;
  if (length > end - start) return false;
  for (let at = 0; at < length; at++) if (bytes[start + at] !== buffer[at]) return false;
  return true;
}

/** How many bytes `uint32` takes. */
export function varintBytes(value: number): number {
  return ((38 - Math.clz32(value | 1)) / 7) | 0;
}

/**
 * At least eight bytes. The last word may overlap the one before. With `setInt32`, V8's middle compiler fails a bounds
 * check that it should pass, and from then on never inlines the call.
 */
function copyWords(source: DataView, from: number, target: DataView, to: number, count: number): void {
  const last = count - 8;
  for (let at = 0; at < last; at += 8) target.setBigInt64(to + at, source.getBigInt64(from + at, true), true);
  target.setBigInt64(to + last, source.getBigInt64(from + last, true), true);
}

/** For ASCII. Subtracting from each byte of a word sets the top bit of one that is too low: a control character, or a match. */
function needsEscapes(view: DataView, start: number, end: number): boolean {
  let borrows = 0;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    const word = view.getInt32(at, true);
    borrows |= word - 0x20 * EACH_BYTE;
    borrows |= ((word ^ (QUOTE * EACH_BYTE)) - EACH_BYTE) | ((word ^ (BACKSLASH * EACH_BYTE)) - EACH_BYTE);
  }
  for (; at < end; at++) {
    const byte = view.getUint8(at);
    borrows |= (byte - 0x20) | ((byte ^ QUOTE) - 1) | ((byte ^ BACKSLASH) - 1);
  }
  return (borrows & 0x80808080) !== 0;
}

function digitCount(value: number): number {
  let count = 1;
  for (let rest = value; rest >= 10; rest = (rest / 10) | 0) count++;
  return count;
}

export function viewOf(buffer: Uint8Array): DataView {
  return new DataView(buffer.buffer, buffer.byteOffset, buffer.length);
}
