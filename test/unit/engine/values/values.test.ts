import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import protobuf from 'protobufjs';
import { describe, expect, it } from 'vitest';
import { packagePath } from '../../../../api/package-root.ts';
import { readValue, writeValue } from '../../../../engine/values/codec.ts';
import { parseJson, printJson } from '../../../../engine/values/json.ts';
import { keyText, keyValue } from '../../../../engine/values/key.ts';
import { compareValues } from '../../../../engine/values/order.ts';
import { Decimal, Duration, fromBigInt, MixedMap, Timestamp, TypeValue } from '../../../../engine/values/value.ts';
import { bytesOf } from '../aggregates/support.ts';

const seeded = { seed: 1, numRuns: 500 };
const text = fc.string({
  unit: fc.constantFrom('a', 'b', '"', '\\', '\0', 'é', '\ud83d', '\ude00', '\ue000', '\ufeff'),
});
const name = fc.oneof(text, fc.constantFrom('__proto__', 'constructor', '1'));
const nestedOf = (leaf) =>
  fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.array(tie('value'), { maxLength: 3 }),
      fc.array(fc.tuple(name, tie('value')), { maxLength: 3 }).map(Object.fromEntries),
    ),
  })).value;
const jsonLeaf = fc.oneof(
  fc.constantFrom(null, true, false),
  fc.integer(),
  fc.double({ min: -1e15, max: 1e15, noNaN: true }).map((number) => number + 0),
  fc.bigInt(-(2n ** 64n), 2n ** 64n).map(fromBigInt),
  text,
);
const anyValue = nestedOf(
  fc.oneof(
    jsonLeaf,
    fc.double(),
    fc.uint8Array(),
    fc.tuple(fc.integer(), fc.nat(999_999)).map((parts) => new Timestamp(...parts)),
    fc.tuple(fc.integer(), fc.nat(999_999)).map((parts) => new Duration(...parts)),
    fc.integer().map((cents) => new Decimal(`${cents}e-2`)),
  ),
);

const encode = (value) => bytesOf((writer) => writeValue(writer, value));
const decode = (bytes) => readValue(protobuf.Reader.create(bytes));

describe('JSON', () => {
  it('reads back what it prints', async () => {
    await fc.assert(
      fc.property(nestedOf(jsonLeaf), (value) => compareValues(parseJson(printJson(value)), value) === 0),
      seeded,
    );
  });

  it('keeps long integers exact, and leaves fractions and strings alone', () => {
    const parsed = parseJson(
      '[9007199254740991, -9007199254740993,18446744073709551615, 1234567890123456789.5, " 12345678901234567890"]',
    );
    expect(parsed).toEqual([
      9007199254740991,
      -9007199254740993n,
      18446744073709551615n,
      1234567890123456800,
      ' 12345678901234567890',
    ]);
  });

  it('takes 128 levels of nesting and refuses 129', () => {
    const nest = (depth) => `${'['.repeat(depth)}"[[["${']'.repeat(depth)}`;
    expect(printJson(parseJson(nest(128)))).toBe(nest(128));
    expect(() => parseJson(nest(129))).toThrow('limit of 128');
  });

  it('prints a time as Date does', async () => {
    const agrees = (millis) => printJson(new Timestamp(millis)) === JSON.stringify(new Date(millis));
    const dayEnds = Array.from({ length: 160_000 }, (_, day) => day * 86_400_000 - 1);
    expect(dayEnds.filter((millis) => !agrees(millis))).toEqual([]);
    await fc.assert(fc.property(fc.integer({ min: -1e14, max: 3e14 }), agrees), seeded);
  });

  it('prints what JSON has no type for as strings', () => {
    const values = [
      new Timestamp(1, 5),
      new Duration(-1500),
      new Decimal('1e-8'),
      new Uint8Array([255]),
      NaN,
      -Infinity,
    ];
    expect(printJson(values)).toBe('["1970-01-01T00:00:00.001Z","-1.5s","0.00000001","/w==","NaN","-Infinity"]');
  });
});

describe("a key's text", () => {
  it.each([
    [1, '1'],
    ['1', '"1"'],
    [-0, '0'],
    [1.5e-7, '1.5e-7'],
    [2 ** 70, '1180591620717411303424'],
    [2n ** 70n, '1180591620717411303424'],
    ['\0\ud800é😀', '"\\u0000\\ud800é😀"'],
    [{ b: [null, true], a: { d: 1, c: 2 }, 10: 0, 9: 0 }, '{"10":0,"9":0,"a":{"c":2,"d":1},"b":[null,true]}'],
    [new Timestamp(0), '"1970-01-01T00:00:00.000Z"'],
  ])('is frozen: %o', (key, expected) => expect(keyText(key)).toBe(expected));

  it('gives the key back', async () => {
    await fc.assert(
      fc.property(nestedOf(jsonLeaf), (key) => compareValues(keyValue(keyText(key)), key) === 0),
      seeded,
    );
  });

  it('may take 16 KiB and no more', () => {
    expect(Buffer.byteLength(keyText('é'.repeat(8191)))).toBe(16_384);
    expect(() => keyText(`${'é'.repeat(8191)}a`)).toThrow('limit of 16 KiB');
  });
});

describe('the order of values', () => {
  it('goes by kind, then by value, with numbers of every form together', () => {
    const sorted = [
      null,
      false,
      -Infinity,
      new Decimal('0.1'),
      0.2,
      2 ** 53,
      2n ** 53n + 1n,
      NaN,
      '\ue000',
      '😀',
      new Timestamp(0),
      [],
      {},
    ];
    expect(sorted.toReversed().sort(compareValues)).toEqual(sorted);
  });

  it('is total', async () => {
    const consistent = (values) => {
      const sorted = values.toSorted(compareValues);
      return sorted.every((a, at) =>
        sorted.slice(at).every((b) => compareValues(a, b) <= 0 && compareValues(b, a) >= 0),
      );
    };
    await fc.assert(fc.property(fc.array(anyValue), consistent), seeded);
  });
});

describe('stored values', () => {
  const EVERY_KIND = [
    ...[
      null,
      true,
      -5,
      0.5,
      -0,
      2n ** 63n,
      'é',
      '\ud800',
      new Uint8Array([1, 2]),
      new Timestamp(1e12, 7),
      new Duration(-1),
    ],
    ...[new Decimal('12.34'), { a: [] }, new MixedMap(new Map([[1, 'x']])), new TypeValue('string')],
  ];
  const fixture = readFileSync(packagePath('test/fixtures/values/every-kind.v1.bin'));

  it('lose nothing', async () => {
    const survives = (value) =>
      compareValues(decode(encode(value)), value) === 0 && encode(decode(encode(value))).equals(encode(value));
    await fc.assert(fc.property(anyValue, survives), seeded);
  });

  it('open as the first release wrote them', () => expect(decode(fixture)).toEqual(EVERY_KIND));

  it('are what value.proto describes', () => {
    const type = protobuf.loadSync(packagePath('proto/mullion/v1/value.proto')).lookupType('Value');
    const { items } = type.decodeDelimited(encode(EVERY_KIND)).list;
    expect(new Set(items.map((item) => item.kind)).size).toBe(type.fieldsArray.length);
    expect(decode(type.encodeDelimited(type.fromObject({ list: { items } })).finish())).toEqual(EVERY_KIND);
  });
});
