// Arrays in PostgreSQL's binary format. The driver sends a Buffer as it is, but would escape a JavaScript array
// item by item, with bytes as hex.

const OID = { bool: 16, bytea: 17, int8: 20, text: 25, timestamptz: 1184 };
const HEADER_BYTES = 20;
const MILLENNIUM_MS = Date.UTC(2000, 0, 1);

interface Codec<T> {
  readonly oid: number;
  maxBytes(value: T): number;
  /** Gives the bytes written. */
  write(buffer: Buffer, at: number, value: T): number;
}

function arrayOf<T>(codec: Codec<T>): (values: readonly (T | null)[]) => Buffer {
  return (values) => {
    let size = HEADER_BYTES;
    for (const value of values) size += 4 + (value === null ? 0 : codec.maxBytes(value));
    const buffer = Buffer.allocUnsafe(size);
    const dimensions = 1;
    const lowerBound = 1;
    const header = [dimensions, Number(values.includes(null)), codec.oid, values.length, lowerBound];
    header.forEach((field, index) => buffer.writeInt32BE(field, 4 * index));
    let at = HEADER_BYTES;
    for (const value of values) {
      const length = value === null ? -1 : codec.write(buffer, at + 4, value);
      buffer.writeInt32BE(length, at);
      at += 4 + Math.max(length, 0);
    }
    return buffer.subarray(0, at);
  };
}

export const boolArray = arrayOf<boolean>({
  oid: OID.bool,
  maxBytes: () => 1,
  write: (buffer, at, value) => buffer.writeUInt8(Number(value), at) - at,
});

export const byteaArray = arrayOf<Buffer>({
  oid: OID.bytea,
  maxBytes: (value) => value.length,
  write(buffer, at, value) {
    buffer.set(value, at);
    return value.length;
  },
});

export const textArray = arrayOf<string>({
  oid: OID.text,
  maxBytes: (value) => 3 * value.length,
  write: (buffer, at, value) => buffer.write(value, at),
});

export const int8Array = arrayOf<number>({
  oid: OID.int8,
  maxBytes: () => 8,
  write(buffer, at, value) {
    buffer.writeInt32BE(Math.floor(value / 2 ** 32), at);
    buffer.writeUInt32BE(value >>> 0, at + 4);
    return 8;
  },
});

/** From epoch milliseconds. */
export const timestampArray = arrayOf<number>({
  oid: OID.timestamptz,
  maxBytes: () => 8,
  write: (buffer, at, value) => buffer.writeBigInt64BE(BigInt(value - MILLENNIUM_MS) * 1000n, at) - at,
});
