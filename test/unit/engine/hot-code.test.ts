import * as fc from 'fast-check';
import protobuf from 'protobufjs';
import { describe, expect, it } from 'vitest';
import { ByteWriter } from '../../../engine/bytes/writer.ts';
import { FlowEvent } from '../../../engine/events/event.ts';
import { Origin } from '../../../engine/events/origin.ts';
import { compileExpression } from '../../../engine/expressions/compile.ts';
import { readCells, writeCells } from '../../../engine/shuffle/cell-codec.ts';
import { readValue, writeValue } from '../../../engine/values/codec.ts';
import { JsonWriter } from '../../../engine/values/json-writer.ts';
import { printJson } from '../../../engine/values/json.ts';
import { extended, merged } from '../../../engine/values/map-shapes.ts';
import { fuzzDecimals, fuzzKeys } from '../../fuzz/packing.ts';
import { fuzzPatterns } from '../../fuzz/patterns.ts';
import { fuzzShortcut } from '../../fuzz/shortcut.ts';

const SEEDED = { seed: 8, numRuns: 500 };
const text = fc.string({ unit: 'grapheme', maxLength: 200, size: 'max' });
const nearBillions = fc
  .tuple(fc.integer({ min: -9_007_199, max: 9_007_199 }), fc.integer({ min: -1, max: 1 }))
  .map(([billions, off]) => billions * 1e9 + off);
const fraction = fc
  .tuple(fc.oneof(fc.integer(), fc.maxSafeInteger()), fc.nat(9))
  .map(([digits, places]) => digits / 10 ** places);
const number = fc.oneof(fc.integer(), fc.maxSafeInteger(), nearBillions, fraction, fc.double());

describe('ByteWriter', () => {
  it("writes what Protobuf's own writer does", async () => {
    const write = fc.oneof(
      fc.tuple(fc.constant('uint32'), fc.nat(2 ** 32 - 1)),
      fc.tuple(fc.constant('uint64'), fc.maxSafeNat()),
      fc.tuple(fc.constantFrom('sint32', 'sfixed32'), fc.integer()),
      fc.tuple(fc.constant('double'), fc.double({ noNaN: true })),
      fc.tuple(fc.constant('string'), text),
      fc.tuple(fc.constant('bytes'), fc.uint8Array({ maxLength: 600, size: 'max' })),
    );
    await fc.assert(
      fc.property(fc.array(write), fc.constantFrom(0, 200, 20_000), (writes, guess) => {
        const [ours, theirs] = [new ByteWriter(1), protobuf.Writer.create().fork()];
        const start = ours.open(guess);
        for (const [method, value] of writes) for (const writer of [ours, theirs]) writer[method](value);
        const copied = new ByteWriter(1).append(ours.close(start));
        expect(copied.copy()).toEqual(Buffer.from(theirs.ldelim().finish()));
      }),
      SEEDED,
    );
  });

  it('spells a number as JavaScript does', async () => {
    await fc.assert(
      fc.property(number, (value) => new ByteWriter(1).numeral(value).toString() === `${value}`),
      { ...SEEDED, numRuns: 20_000 },
    );
  });
});

it('JsonWriter gives what printJson gives, whatever it remembers of earlier values', async () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ depthSize: 'small' }, number, text, fc.jsonValue({ maxDepth: 1 }), tie('map')),
    map: fc.dictionary(fc.constantFrom('a', 'b', '1', 'é"', '__proto__'), tie('value'), { maxKeys: 3 }),
  }));
  await fc.assert(
    fc.property(fc.array(value, { minLength: 1 }), fc.array(fc.tuple(fc.nat(), fc.nat())), (parts, picks) => {
      const writer = new JsonWriter();
      for (const [first, second] of picks) {
        const result = { key: parts[first % parts.length], window: parts[0], result: parts[second % parts.length] };
        expect(writer.write(result).toString()).toBe(printJson(result));
      }
    }),
    SEEDED,
  );
});

it("an event's copy has every one of its fields, but for the view of its packet", () => {
  const event = new FlowEvent(new Origin({ decoders: [], recordFields: true }));
  for (const name of Object.keys(event)) if (name !== 'encoded') event[name] = name;
  expect(event.copy()).toStrictEqual(event);
});

it('cells come back bit for bit', async () => {
  const edge = fc.constantFrom(-0, 2 ** 28, -(2 ** 28), 2 ** 28 - 1, 1 - 2 ** 28, 2 ** 31, NaN);
  await fc.assert(
    fc.property(fc.array(fc.oneof(number, edge)), (values) => {
      const writer = new ByteWriter();
      writeCells(writer, Float64Array.from(values), 0, values.length);
      const reader = protobuf.Reader.create(writer.copy());
      const cells = new Float64Array(values.length);
      readCells(reader, cells);
      expect([[...cells], reader.pos]).toEqual([values, writer.length]);
    }),
    SEEDED,
  );
});

it('a key in bytes has the text, the hashes and the number that it has as a string', async () => {
  await expect(fuzzKeys({ ...SEEDED, numRuns: 2000 })).resolves.toBeUndefined();
});

it('short decimals are read, compared and added as decimal.js does it', async () => {
  await expect(fuzzDecimals({ ...SEEDED, numRuns: 3000 })).resolves.toBeUndefined();
});

it('V8 matches and extracts as RE2 does, for each pattern that it is given', async () => {
  expect(await fuzzPatterns({ ...SEEDED, numRuns: 2000 })).toBeGreaterThan(500);
});

it('a pattern that is too long for V8, or may backtrack for ever there, still matches', () => {
  const matches = (pattern, event) =>
    compileExpression(`event.matches("${pattern}")`, { variables: ['event'] }).evaluate({ event });
  expect(matches('.'.repeat(8000), 'a€')).toBe(false);
  expect(matches(`${'a*'.repeat(40)}b`, 'a'.repeat(100))).toBe(false);
  expect(matches(`${'(?:a|a)'.repeat(35)}b`, `${'a'.repeat(40)}b`)).toBe(true);
});

it('a source gives the same results, times, letters and counts by its shortcut as the plain way', async () => {
  expect(await fuzzShortcut({ ...SEEDED, numRuns: 250 })).toBeGreaterThan(1000);
});

it('maps are stored and merged alike, whether their shapes are new, warm or too many to remember', async () => {
  const common = fc.constantFrom('a', 'b', '1', 'é"', '__proto__', '\ud83d');
  const { map } = fc.letrec((tie) => ({
    map: fc.dictionary(
      fc.oneof({ weight: 6, arbitrary: common }, fc.string({ maxLength: 70, size: 'max' })),
      fc.oneof({ maxDepth: 2 }, fc.integer(), text, tie('map')),
      { maxKeys: 4, noNullPrototype: true },
    ),
  }));
  await fc.assert(
    fc.property(map, map, common, (first, second, name) => {
      const writer = new ByteWriter();
      writeValue(writer, first);
      expect(printJson(readValue(protobuf.Reader.create(writer.copy())))).toBe(printJson(first));
      expect(printJson(merged(first, second))).toBe(printJson({ ...first, ...second }));
      expect(printJson(extended(first, name, second))).toBe(printJson({ ...first, [name]: second }));
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});
