/** Properties that hold the engine's hot code to the plain way of doing the same thing. */
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { murmurOf, partitionFor } from '../../engine/bytes/murmur.ts';
import { sortableNumber, sortableNumbers } from '../../engine/bytes/sortable.ts';
import { ByteWriter } from '../../engine/bytes/writer.ts';
import { taskOf } from '../../engine/shuffle/hash.ts';
import { calculate } from '../../engine/expressions/arithmetic.ts';
import { Meter } from '../../engine/expressions/meter.ts';
import { JsonWriter } from '../../engine/values/json-writer.ts';
import { KeyIndex } from '../../engine/shuffle/key-index.ts';
import { PackedKey } from '../../engine/shuffle/packed-key.ts';
import { KeyBuffer } from '../../engine/storage/stored-key.ts';
import { type KeyId, keyIdOf, textOfKey, withoutBytesMark } from '../../engine/values/key-id.ts';
import { compareValues, toDecimal } from '../../engine/values/order.ts';
import { DecimalSum, parseDecimal } from '../../engine/values/short-decimal.ts';
import { Decimal, type Value } from '../../engine/values/value.ts';

export interface Runs {
  readonly seed: number;
  readonly numRuns: number;
}

const awkwardText = fc.string({
  unit: fc.oneof(
    { weight: 30, arbitrary: fc.constantFrom(...'ab-0 !#[]\x7f') },
    fc.constantFrom(...'"\\\0\n\x1fé€😀\ufeff', '\ud83d', '\ude00'),
  ),
  maxLength: 60,
  size: 'max',
});

const keyId = fc
  .oneof(
    fc.integer({ min: -40, max: 40 }),
    fc.integer({ min: -4, max: 4 }).map((high) => high * 2 ** 32),
    fc.maxSafeInteger(),
    fc.constantFrom('', '0', 'a', 0.5, null, true, 2n ** 60n),
    awkwardText,
    awkwardText.map((text) => text.padStart(700, 'x')),
    fc.uint8Array({ maxLength: 4 }),
    fc.array(awkwardText, { maxLength: 2 }),
  )
  .map((key) => keyIdOf(key as Value));

export async function fuzzKeys(runs: Runs): Promise<void> {
  await fc.assert(
    fc.property(awkwardText, (text) => assert.equal(new ByteWriter(1).quoted(text).toString(), JSON.stringify(text))),
    runs,
  );
  await fc.assert(
    fc.property(keyId, (id) => {
      const text = Buffer.from(textOfKey(id));
      assert.equal(new PackedKey().setId(id).id, id);
      assert.deepEqual(new KeyBuffer().addKey(id).copy(), new KeyBuffer().set(textOfKey(id)).copy());
      assert.equal(new PackedKey().setId(id).murmur(7), murmurOf(text, 7));
      assert.equal(taskOf(id, 1024), partitionFor(Buffer.from(textOfKey(withoutBytesMark(id))), 1024));
    }),
    runs,
  );
  await fc.assert(
    fc.property(fc.double({ noNaN: true }), (number) => {
      assert.equal(new KeyBuffer().addNumber(number).toString(), sortableNumber(number));
      assert.equal(sortableNumbers(number, 1, -1, number), [number, 1, -1, number].map(sortableNumber).join(''));
    }),
    runs,
  );
  const rounds = fc.array(fc.array(keyId, { maxLength: 150, size: 'max' }), { maxLength: 3 });
  await fc.assert(fc.property(rounds, numbersKeysAsAMapDoes), { ...runs, numRuns: Math.ceil(runs.numRuns / 50) });
}

function numbersKeysAsAMapDoes(rounds: readonly KeyId[][]): void {
  const [index, clashing, key] = [new KeyIndex(), new KeyIndex(), new PackedKey()];
  for (const ids of rounds) {
    const model = new Map<KeyId, number>();
    for (const id of [...ids, ...ids]) {
      assert.equal(index.find(key.setId(id)), model.get(id) ?? -1);
      if (!model.has(id)) model.set(id, model.size);
      assert.equal(index.findOrAdd(key), model.get(id));
      // As if every hash were the same, and that of the integer 1.
      assert.equal(clashing.findOrAdd(key, (key.number | 0) === key.number ? key.number : 1), model.get(id));
    }
    for (const [id, number] of model) {
      index.keyAt(number, key);
      assert.equal(key.id, id);
    }
    index.clear();
    clashing.clear();
  }
}

const digits = (maxLength: number): fc.Arbitrary<string> =>
  fc.string({ unit: fc.constantFrom(...'0000019957'), minLength: 1, maxLength, size: 'max' });
const decimalText = fc
  .tuple(fc.constantFrom('', '', '-', '+'), digits(16), fc.option(digits(9)), fc.constantFrom('', '', '', '', 'e-3'))
  .map(([sign, whole, fraction, exponent]) => sign + whole + (fraction === null ? '' : `.${fraction}`) + exponent);

function assertSame(ours: Decimal | null, library: Decimal): void {
  assert.deepEqual([ours?.s, ours?.e, ours?.d], [library.s, library.e, library.d]);
}

export async function fuzzDecimals(runs: Runs): Promise<void> {
  await fc.assert(
    fc.property(decimalText, decimalText, (text, other) => {
      const number = Number(text);
      assertSame(parseDecimal(text), new Decimal(text));
      assertSame(toDecimal(number), new Decimal(Number.isInteger(number) ? `${BigInt(number)}` : `${number}`));
      assert.equal(compareValues(parseDecimal(text), parseDecimal(other)), new Decimal(text).comparedTo(other));
      const [a, b] = [parseDecimal(text), parseDecimal(other)];
      assertSame(calculate('+', a, b, new Meter()) as Decimal, a.plus(b));
      assertSame(calculate('-', a, b, new Meter()) as Decimal, a.minus(b));
      assertSame(calculate('*', a, b, new Meter()) as Decimal, a.times(b));
      assert.equal(new JsonWriter().write(a).toString(), `"${new Decimal(text).toString()}"`);
    }),
    runs,
  );
  const repeated = fc.tuple(decimalText, fc.constantFrom(1, 1, 2, 200));
  await fc.assert(
    fc.property(fc.array(fc.array(repeated, { minLength: 1 }), { minLength: 1, maxLength: 3 }), (parts) => {
      const all = new DecimalSum();
      let expected = new Decimal(0);
      for (const addends of parts) {
        const part = new DecimalSum();
        for (const [text, times] of addends) {
          for (let done = 0; done < times; done++) part.addDecimal(new Decimal(text));
          expected = expected.plus(new Decimal(text).times(times));
        }
        all.mergeDecimals(part);
      }
      if (expected.isZero()) assert.ok(all.decimal?.isZero());
      else assertSame(all.decimal, expected);
    }),
    { ...runs, numRuns: Math.ceil(runs.numRuns / 10) },
  );
}
