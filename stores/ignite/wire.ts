// The values of Ignite's binary format. Everything is little-endian.

export const TYPE = {
  INT: 3,
  BIGINT: 4,
  BOOLEAN: 8,
  VARCHAR: 9,
  VARBINARY: 12,
  WRAPPED: 27,
  TIMESTAMP: 33,
  NULL: 101,
  OBJECT: 103,
} as const;

export type SqlValue = string | number | bigint | boolean | null;

/** Java's `String.hashCode`, from which Ignite derives the ids of caches, types and fields. */
export function javaHash(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return hash;
}

export class Writer {
  buffer = Buffer.allocUnsafe(1024);
  length = 0;

  /** Makes room, and gives its place. It may replace `buffer`. */
  claim(bytes: number): number {
    const at = this.length;
    if (at + bytes > this.buffer.length) {
      const larger = Buffer.allocUnsafe(2 * (at + bytes));
      this.buffer.copy(larger, 0, 0, at);
      this.buffer = larger;
    }
    this.length += bytes;
    return at;
  }

  byte(value: number): this {
    const at = this.claim(1);
    this.buffer[at] = value;
    return this;
  }

  short(value: number): this {
    const at = this.claim(2);
    this.buffer.writeUInt16LE(value, at);
    return this;
  }

  int(value: number): this {
    const at = this.claim(4);
    this.buffer.writeInt32LE(value, at);
    return this;
  }

  long(value: number | bigint): this {
    if (typeof value === 'number') return this.int(value | 0).int(Math.floor(value / 2 ** 32));
    const at = this.claim(8);
    this.buffer.writeBigInt64LE(value, at);
    return this;
  }

  raw(bytes: Buffer): this {
    const at = this.claim(bytes.length);
    this.buffer.set(bytes, at);
    return this;
  }

  /** With its type code, as strings always travel. */
  string(value: string | null): this {
    if (value === null) return this.byte(TYPE.NULL);
    this.byte(TYPE.VARCHAR);
    const at = this.claim(4 + 3 * value.length);
    const size = this.buffer.write(value, at + 4);
    this.buffer.writeInt32LE(size, at);
    this.length = at + 4 + size;
    return this;
  }

  finish(): Buffer {
    return this.buffer.subarray(0, this.length);
  }
}

export class Reader {
  readonly buffer: Buffer;
  at = 0;

  constructor(buffer: Buffer) {
    this.buffer = buffer;
  }

  /** Steps over some bytes, and gives their place. */
  skip(bytes: number): number {
    if (bytes < 0 || this.at + bytes > this.buffer.length) throw new RangeError('The reply is cut short.');
    this.at += bytes;
    return this.at - bytes;
  }

  byte(): number {
    return this.buffer.readUInt8(this.skip(1));
  }

  short(): number {
    return this.buffer.readUInt16LE(this.skip(2));
  }

  int(): number {
    return this.buffer.readInt32LE(this.skip(4));
  }

  /** Exact up to 2^53. */
  long(): number {
    return (this.int() >>> 0) + this.int() * 2 ** 32;
  }

  bytes(): Buffer {
    return this.buffer.subarray(this.skip(this.int()), this.at);
  }

  /** A value with its type code, of the types that our queries give. */
  value(): SqlValue {
    const type = this.byte();
    if (type === TYPE.NULL) return null;
    if (type === TYPE.VARCHAR) return this.bytes().toString();
    if (type === TYPE.INT) return this.int();
    if (type === TYPE.BIGINT) return this.buffer.readBigInt64LE(this.skip(8));
    if (type === TYPE.BOOLEAN) return this.byte() !== 0;
    throw new RangeError(`The reply holds a value of type ${type}.`);
  }
}
