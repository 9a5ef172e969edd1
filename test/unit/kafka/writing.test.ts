import * as library from '@platformatic/kafka';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { maxValueBytes, Writes } from '../../../kafka/batch-writer.ts';
import { partitionFor } from '../../../engine/bytes/murmur.ts';
import { sequenceAfter } from '../../../kafka/transactions.ts';

const STAMP = { producerId: 7n, epoch: 1, sequence: 0, timestamp: 1000 };
const bytes = fc.uint8Array({ maxLength: 300, size: 'max' }).map((array) => Buffer.from(array));
const headers = fc.array(fc.record({ name: fc.string({ unit: 'grapheme' }), value: bytes }), { maxLength: 2 });

test("records come back from the library's decoder in order, in batches that fit the limit", async () => {
  const record = fc.record({
    key: fc.option(bytes),
    value: fc.option(fc.oneof(bytes, fc.string({ unit: 'binary' }))),
    headers,
  });
  const property = fc.property(
    fc.array(record, { maxLength: 150, size: 'max' }),
    fc.integer({ min: 2000, max: 90_000 }),
    (records, limit) => {
      const writes = new Writes(() => limit);
      for (const { key, value, headers } of records) writes.add('t', 3, key, value, headers);
      const batches = writes.partitions().flatMap((partition) => partition.batches.map((batch) => batch.seal(STAMP)));

      expect(batches.every((batch) => batch.length <= limit)).toBe(true);
      expect([writes.bytes, writes.count('t', 3)]).toEqual([Buffer.concat(batches).length, records.length]);
      const hex = (field: Buffer | string | null) => (field === null ? null : Buffer.from(field).toString('hex'));
      const decoded = batches.flatMap((batch) => library.readRecordsBatch(library.Reader.from(batch)).records);
      expect(decoded.map(({ key, value, headers }) => [key, value, ...headers.flat()].map(hex))).toEqual(
        records.map(({ key, value, headers }) =>
          [key, value, ...headers.flatMap((each) => [each.name, each.value])].map(hex),
        ),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('a value of maxValueBytes fits, and a record that cannot is refused with nothing added', async () => {
  const property = fc.property(bytes, headers, fc.integer({ min: 2000, max: 3_000_000 }), (key, headers, limit) => {
    const writes = new Writes(() => limit);
    const room = maxValueBytes(limit, key, headers);
    expect(() => writes.add('t', 0, key, Buffer.allocUnsafe(room + 10), headers)).toThrow(
      `max.message.bytes of topic t is ${limit}`,
    );
    expect([writes.empty, writes.partitions()]).toEqual([true, []]);
    writes.add('t', 0, key, Buffer.allocUnsafe(room), headers);
    expect(writes.bytes).toBeLessThanOrEqual(limit);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("keys go where the library's port of the Java partitioner puts them", async () => {
  const property = fc.property(bytes, fc.integer({ min: 1, max: 1000 }), (key, partitions) => {
    expect(partitionFor(key, partitions)).toBe((library.murmur2(key) & 0x7fffffff) % partitions);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a sequence wraps as the broker expects', () => {
  expect([sequenceAfter(2147483640, 100), sequenceAfter(2147483646, 1), sequenceAfter(2147483647, 1)]).toEqual([
    92, 2147483647, 0,
  ]);
});
