import { gzipSync, zstdCompressSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { decompress } from '../../../kafka/records/compression.ts';
import { MAX_BATCH_BYTES } from '../../../kafka/records/output.ts';
import { makeBatch, marker, MAX_TIME, readBatches, TRANSACTIONAL } from '../../support/kafka/batches.ts';
import { fuzzBatchReader } from '../../support/kafka/fuzz-batches.ts';

const texts = (...values: string[]) => values.map((value) => ({ value: Buffer.from(value) }));
const values = ({ records }: ReturnType<typeof readBatches>) => records.map(({ value }) => String(value));
const inTransaction = (offset: number, producerId: bigint, value: string) =>
  makeBatch(offset, texts(value), { attributes: TRANSACTIONAL, producerId });

describe('aborted records stay hidden', () => {
  const log = [
    inTransaction(0, 1n, 'aborted'),
    inTransaction(1, 2n, 'aborted'),
    makeBatch(2, texts('plain')),
    inTransaction(3, 2n, 'aborted'),
    inTransaction(4, 1n, 'aborted'),
    marker(5, 2n, 'abort'),
    inTransaction(6, 2n, 'committed'),
    marker(7, 1n, 'abort'),
    marker(8, 2n, 'commit'),
  ];
  const aborted = [
    { producerId: 2n, firstOffset: 1 },
    { producerId: 1n, firstOffset: 0 },
  ];

  test('when the broker lists the aborts out of order', () => {
    expect(values(readBatches(log, 0, aborted))).toEqual(['plain', 'committed']);
  });

  test('when the fetch starts inside two aborted transactions', () => {
    expect(values(readBatches(log.slice(3), 3, aborted))).toEqual(['committed']);
  });

  test('when a key looks like an abort marker', () => {
    const lookalike = makeBatch(0, [{ key: Buffer.alloc(4), value: Buffer.from('aborted') }], {
      attributes: TRANSACTIONAL,
      producerId: 1n,
    });
    const read = readBatches([lookalike, inTransaction(1, 1n, 'aborted')], 0, [{ producerId: 1n, firstOffset: 0 }]);
    expect(read).toEqual({ records: [], nextOffset: 2 });
  });
});

test('a fetch of only empty batches advances', () => {
  expect(readBatches([makeBatch(0, [], { lastDelta: 9 }), makeBatch(10, [], { lastDelta: 4 })])).toEqual({
    records: [],
    nextOffset: 15,
  });
});

test('a compacted batch keeps its offsets, and records below the asked one are skipped', () => {
  const records = [1, 4, 7].map((delta) => ({ delta, value: Buffer.from(`at ${delta}`) }));
  const read = readBatches([makeBatch(100, records, { lastDelta: 9 })], 103);
  expect(read.records.map(({ offset }) => offset)).toEqual([104, 107]);
  expect(read.nextOffset).toBe(110);
});

test('a last batch that is cut short is left for the next fetch', () => {
  const second = makeBatch(1, texts('b'));
  for (const length of [1, 11, 12, 40, second.length - 1]) {
    const read = readBatches([makeBatch(0, texts('a')), second.subarray(0, length)]);
    expect([values(read), read.nextOffset]).toEqual([['a'], 1]);
  }
});

test("with LogAppendTime every record has the broker's time", () => {
  const batch = makeBatch(0, [{ value: null, timeDelta: 5 }], { attributes: 0x08 });
  expect(readBatches([batch]).records[0]).toMatchObject({ timestamp: MAX_TIME, value: null });
});

test.each([
  ['a value', 66, 0xff],
  ['the magic byte', 16, 0x03],
  ['the length', 9, 0x40],
])('damage to %s is a fault to retry, and is never skipped', (_where, at, bits) => {
  const damaged = makeBatch(1, texts('second'));
  damaged[at]! ^= bits;
  expect(readBatches([makeBatch(0, texts('first')), damaged]).nextOffset).toBe(1);
  expect(() => readBatches([damaged], 1)).toThrow(
    expect.objectContaining({ reason: 'CorruptBatch', details: { transient: true } }),
  );
});

test.each([
  ...(['gzip', 'snappy', 'lz4', 'zstd'] as const).map(
    (codec) =>
      [`is not ${codec}`, makeBatch(0, [], { codec, count: 3, payload: Buffer.from('not compressed') })] as const,
  ),
  ['has an unknown codec', makeBatch(0, texts('a', 'b', 'c'), { attributes: 7 })],
  ['has more records than it counts', makeBatch(0, texts('a', 'b', 'c'), { count: 1, lastDelta: 2 })],
  ['has records and counts none', makeBatch(0, texts('a', 'b', 'c'), { count: 0, lastDelta: 2 })],
])('a batch that %s is refused whole, and reading goes on', (_fault, batch) => {
  const [refused, next] = readBatches([batch, makeBatch(3, texts('next'))]).records;
  expect(refused).toMatchObject({ offset: 2, key: null, value: batch, refusal: { reason: 'Undecodable' } });
  expect(refused?.refusal?.message).toContain('offsets 0 to 2');
  expect(next).toMatchObject({ offset: 3, value: Buffer.from('next'), refusal: undefined });
});

describe('the cap on a decompressed batch', () => {
  const inMembers = (compress: (bytes: Buffer) => Buffer) => (size: number) => {
    const member = compress(Buffer.alloc(1 << 20));
    return Buffer.concat([...Array(size >> 20).fill(member), compress(Buffer.alloc(size % (1 << 20)))]);
  };
  const lz4 = (size: number) => {
    const rest = size - 1 - 19;
    const block = Buffer.concat([
      Buffer.from([0x1f, 0, 1, 0]),
      Buffer.alloc(Math.floor(rest / 255), 255),
      Buffer.from([rest % 255, 0]),
    ]);
    const header = Buffer.from([0x04, 0x22, 0x4d, 0x18, 0x60, 0x70, 0x73, 0, 0, 0, 0]);
    header.writeUInt32LE(block.length, 7);
    return Buffer.concat([header, block, Buffer.alloc(4)]);
  };
  const snappy = (size: number) => {
    const length = [0, 7, 14, 21, 28].map((shift) => ((size >>> shift) & 0x7f) | (shift < 28 ? 0x80 : 0));
    const literals = 64 + (size % 64);
    const repeats = Buffer.alloc(((size - literals) / 64) * 3, Buffer.from([0xfe, 64, 0]));
    return Buffer.concat([Buffer.from([...length, 60 << 2, literals - 1]), Buffer.alloc(literals), repeats]);
  };

  test.each([
    ['gzip', 1, inMembers(gzipSync)],
    ['snappy', 2, snappy],
    ['lz4', 3, lz4],
    ['zstd', 4, (size: number) => zstdCompressSync(Buffer.alloc(size))],
  ])('lets 256 MiB of %s through, and not a byte more', (_name, codec, zeros) => {
    expect(decompress(codec, zeros(MAX_BATCH_BYTES)).length).toBe(MAX_BATCH_BYTES);
    expect(() => decompress(codec, zeros(MAX_BATCH_BYTES + 1))).toThrow(
      expect.objectContaining({ reason: 'TooLarge', message: expect.stringContaining('256 MiB') }),
    );
  });
});

test('generated batches read back exactly, and damaged ones never crash the reader', async () => {
  await fuzzBatchReader({ seed: 1, numRuns: 600 });
});
