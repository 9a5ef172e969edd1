import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { KafkaFault } from '../../../kafka/faults.ts';
import { BASE_TIME, CODECS, makeBatch, readBatches, withChecksum } from './batches.ts';

const BASE_OFFSET = 2 ** 40;

const noise = fc.uint8Array({ maxLength: 200 }).map((bytes) => Buffer.from(bytes));
const repeats = fc
  .tuple(fc.uint8Array({ minLength: 1, maxLength: 12 }), fc.oneof(fc.nat(300), fc.nat(9000)))
  .map(([pattern, length]) => Buffer.alloc(length, pattern));
const field = fc.option(fc.oneof(noise, repeats));
const record = fc.record({
  key: field,
  value: field,
  timeDelta: fc.oneof(fc.integer({ min: -200, max: 200 }), fc.integer({ min: -1e12, max: 1e12 })),
  headers: fc.array(fc.record({ name: fc.string({ unit: 'grapheme' }), value: field }, { noNullPrototype: true }), {
    maxLength: 2,
  }),
});
const batches = fc.record({
  records: fc.array(record, { minLength: 1, maxLength: 12 }),
  codec: fc.constantFrom(...CODECS),
  edits: fc.array(fc.tuple(fc.nat(), fc.integer({ min: 1, max: 255 })), { minLength: 1, maxLength: 3 }),
});

/**
 * Generated batches must read back exactly. Damaged ones must fail their checksum or, with the checksum
 * made good, be read or refused whole: never a crash, a loop, or an offset outside the batch.
 */
export async function fuzzBatchReader(options: { seed: number; numRuns: number }): Promise<void> {
  const property = fc.property(batches, ({ records, codec, edits }) => {
    const batch = makeBatch(BASE_OFFSET, records, { codec });
    const expected = records.map(({ key, value, headers, timeDelta }, index) => {
      return { offset: BASE_OFFSET + index, timestamp: BASE_TIME + timeDelta, key, value, headers, refusal: undefined };
    });
    assert.deepEqual(readBatches([batch]).records, expected);

    const damaged = Buffer.from(batch);
    for (const [at, bits] of edits) damaged[21 + (at % (batch.length - 21))]! ^= bits;
    if (damaged.equals(batch)) return;
    assert.throws(() => readBatches([damaged]), KafkaFault);

    const { records: read, nextOffset } = readBatches([withChecksum(damaged)]);
    read.forEach(({ offset, refusal, value }, index) => {
      assert.ok(offset > (read[index - 1]?.offset ?? -1) && offset < nextOffset);
      if (refusal) assert.ok(index === read.length - 1 && value?.equals(damaged));
    });
  });
  await fc.assert(property, options);
}
