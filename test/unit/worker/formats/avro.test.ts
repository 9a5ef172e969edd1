import avsc from 'avsc';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Refusal } from '../../../../engine/refusal.ts';
import { printJson } from '../../../../engine/values/json.ts';
import { Decimal, Duration, Timestamp } from '../../../../engine/values/value.ts';
import { frame, recordOf, refusalOf, sinkOf, sourceOf } from './support.ts';

async function codec(schema, fields = true) {
  const format = { avro: { schema: JSON.stringify(schema) } };
  const [source, sink] = [await sourceOf({ format }, fields), await sinkOf({ format })];
  return { read: (bytes) => source.value(recordOf(bytes)), write: sink.value };
}

const record = (name, fields) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
});

const TREE = {
  ...record('Tree', {
    id: 'long',
    name: ['null', 'string', 'int'],
    weight: 'double',
    kind: { type: 'enum', name: 'Kind', symbols: ['A', 'B'] },
    flags: { type: 'map', values: 'boolean' },
    children: { type: 'array', items: 'shop.Tree' },
    other: ['null', 'Kind'],
  }),
  namespace: 'shop',
};
const { tree } = fc.letrec((tie) => ({
  tree: fc.record({
    id: fc.integer({ min: -(2 ** 51), max: 2 ** 51 }),
    name: fc.oneof(fc.constant(null), fc.string({ unit: 'binary' }), fc.integer()),
    weight: fc.double({ noNaN: true }),
    kind: fc.constantFrom('A', 'B'),
    flags: fc.dictionary(fc.stringMatching(/^[a-z]{1,3}$/), fc.boolean()),
    children: fc.oneof({ maxDepth: 2 }, fc.constant([]), fc.array(tie('tree'), { maxLength: 2 })),
    other: fc.constantFrom(null, 'B'),
  }),
}));
const seeded = { seed: 1, numRuns: 300 };

describe('Avro', () => {
  const oracle = avsc.Type.forSchema(TREE);

  it('is read and written as avsc does it, whole or in part', async () => {
    const [whole, part] = [await codec(TREE), await codec(TREE, new Map([['other', true]]))];
    const agrees = (value) => {
      const bytes = oracle.toBuffer(value);
      expect(whole.write(value)).toEqual(bytes);
      expect(whole.read(bytes)).toEqual(value);
      expect(part.read(bytes)).toEqual({ other: value.other });
    };
    await fc.assert(fc.property(tree, agrees), seeded);
  });

  it('gives a value or a refusal, and no other error, for damaged bytes', async () => {
    const { read } = await codec(TREE);
    const copes = (value, at, junk) => {
      const bytes = oracle.toBuffer(value);
      bytes.set(junk.subarray(0, bytes.length - (at % bytes.length)), at % bytes.length);
      try {
        return read(bytes) !== undefined;
      } catch (error) {
        return error instanceof Refusal;
      }
    };
    await fc.assert(fc.property(tree, fc.nat(), fc.uint8Array(), copes), seeded);
  });

  it.each([
    ['long', -(2n ** 63n), 'ffffffffffffffffff01'],
    ['long', 2 ** 53 - 1, 'feffffffffffff1f'],
    ['float', 0.1, 'cdcccc3d'],
    [['float', 'double', 'long'], 2n ** 53n + 1n, '048280808080808020'],
    [['string', { type: 'long', logicalType: 'timestamp-millis' }], new Timestamp(1), '0202'],
    [{ type: 'long', logicalType: 'timestamp-micros' }, new Timestamp(-1, 999_000), '01'],
    [{ type: 'long', logicalType: 'local-timestamp-micros' }, '1970-01-01T00:00:00.000001', '02'],
    [{ type: 'int', logicalType: 'date' }, new Timestamp(86_400_000), '02'],
    [{ type: 'int', logicalType: 'time-millis' }, new Duration(3), '06'],
    [{ type: 'int', logicalType: 'unheard-of' }, 3, '06'],
    [{ type: 'bytes', logicalType: 'decimal', precision: 4, scale: 2 }, new Decimal('1.28'), '040080'],
    [
      { type: 'fixed', name: 'F', size: 3, logicalType: 'decimal', precision: 4, scale: 2 },
      new Decimal('-0.01'),
      'ffffff',
    ],
    [
      { type: 'fixed', name: 'F', size: 16, logicalType: 'uuid' },
      '00000000-0000-0000-0000-0000000000ff',
      `${'00'.repeat(15)}ff`,
    ],
    [[record('A', { a: 'int' }), record('B', { b: 'int' })], { b: 1 }, '0202'],
    [{ type: 'map', values: 'int' }, JSON.parse('{"__proto__": 1}'), '02125f5f70726f746f5f5f0200'],
  ])('%j holds %s', async (schema, value, hex) => {
    const { read, write } = await codec(schema);
    expect(write(value).toString('hex')).toBe(hex);
    expect(read(Buffer.from(hex, 'hex'))).toEqual(value);
  });

  it('reads an array in blocks that carry their size', async () => {
    expect((await codec({ type: 'array', items: 'int' })).read([3, 4, 2, 4, 2, 6, 0])).toEqual([1, 2, 3]);
  });

  it.each([
    ['billions of nulls', { type: 'array', items: 'null' }, [0xfe, 0xff, 0xff, 0xff, 0x0f, 0], /^TooLarge/],
    ['endless nesting', record('Loop', { next: 'Loop' }), [], /^TooLarge.*128/],
    ['a string that runs into the next record', 'string', [6, 0x61], /^Undecodable.*ends too soon/],
    ['bad UTF-8', 'string', [2, 0xff], /^Undecodable.*not UTF-8/],
    ['framing where none is expected', 'int', frame(1, [2]), /^Undecodable.*left over.*set registry/],
  ])('refuses %s', async (_, schema, bytes, refusal) => {
    const { read } = await codec(schema);
    expect(refusalOf(() => read(bytes))).toMatch(refusal);
  });

  it('fills in defaults, and takes a time that a key has made a string', async () => {
    const fields = [
      { name: 'at', type: { type: 'long', logicalType: 'timestamp-millis' } },
      { name: 'raw', type: 'bytes', default: '\u00ff' },
      { name: 'note', type: ['null', 'string'] },
    ];
    const { read, write } = await codec({ type: 'record', name: 'R', fields });
    expect(printJson(read(write({ at: '2024-01-01T00:00:00Z' })))).toBe(
      '{"at":"2024-01-01T00:00:00.000Z","raw":"/w==","note":null}',
    );
  });

  it.each([
    [{ items: [{ n: 2 ** 31, cost: 1 }] }, 'items[0].n must be a whole number of 32 bits, not 2147483648'],
    [{ items: [{ cost: 1 }] }, 'items[0].n must be a whole number of 32 bits, not null'],
    [
      { items: [{ n: 1, cost: new Decimal('0.001') }] },
      'items[0].cost must be a decimal of at most 4 digits, 2 of them',
    ],
    [{ items: [{ n: 1, cost: 100 }] }, 'items[0].cost must be a decimal of at most 4 digits'],
    [{ items: null, pane: {} }, 'pane is not in the schema'],
    ['text', 'it must be a map, not the string "text"'],
  ])('refuses to write %o', async (value, message) => {
    const item = record('Item', { n: 'int', cost: { type: 'bytes', logicalType: 'decimal', precision: 4, scale: 2 } });
    const { write } = await codec(record('R', { items: ['null', { type: 'array', items: item }] }));
    expect(refusalOf(() => write(value))).toContain(
      `Expression: the result does not fit the sink's schema: ${message}`,
    );
  });
});
