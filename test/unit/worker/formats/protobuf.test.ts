import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Refusal } from '../../../../engine/refusal.ts';
import { Decimal, Duration, MixedMap, Timestamp } from '../../../../engine/values/value.ts';
import { frame, recordOf, refusalOf, sinkOf, sourceOf } from './support.ts';

const SCHEMA = `syntax = "proto3"; package shop;
  import "google/protobuf/timestamp.proto"; import "google/protobuf/duration.proto"; import "google/protobuf/struct.proto";
  import "google/protobuf/wrappers.proto"; import "confluent/type/decimal.proto"; import "confluent/meta.proto";
  message Order {
    message Line { string item_id = 1; }
    message TagsEntry { option map_entry = true; string key = 1; int32 value = 2; }
    enum State { NEW = 0; PAID = 1; }
    uint64 id = 1; optional int32 rank = 2; State state = 3; repeated Line lines = 4; map<sint64, string> names = 5;
    repeated .shop.Order.TagsEntry tags = 6;
    oneof payer { string card = 7; int32 account = 8; }
    google.protobuf.Timestamp at = 9; google.protobuf.Duration took = 10; google.protobuf.Struct extra = 11;
    google.protobuf.Int64Value count = 12; confluent.type.Decimal cost = 13 [(confluent.field_meta) = { doc: "x" }];
    Order next = 14; float ratio = 15; bytes raw = 16;
  }
  message Other { int32 n = 1; }`;

async function codec(protobuf = {}, fields = true) {
  const format = { protobuf: { schema: SCHEMA, ...protobuf } };
  const [source, sink] = [await sourceOf({ format }, fields), await sinkOf({ format })];
  return { read: (bytes) => source.value(recordOf(bytes)), write: sink.value };
}

const EMPTY = { id: 0, state: 'NEW', lines: [], names: {}, tags: {}, ratio: 0, raw: new Uint8Array() };
const FULL = {
  id: 2n ** 64n - 1n,
  rank: 0,
  state: 'PAID',
  lines: [{ item_id: 'é' }],
  names: new MixedMap(
    new Map([
      [-12345678, 'a'],
      [0x3131313131313131n, 'b'],
      [12345678, ''],
    ]),
  ),
  tags: { a: 0, b: 2 },
  account: 0,
  at: new Timestamp(-1, 5),
  took: new Duration(-1500),
  extra: { a: [1.5, null, { b: false }], c: '', d: 0, e: null },
  count: 0,
  cost: new Decimal('-12.34'),
  next: EMPTY,
  ratio: 0.1,
  raw: new Uint8Array([1]),
};

describe('Protobuf', () => {
  it('keeps every kind of field through writing and reading', async () => {
    const { read, write } = await codec();
    expect(read(write(FULL))).toEqual(FULL);
  });

  it('gives a plain field its default, and leaves out one that can be absent', async () => {
    const { read, write } = await codec();
    expect(read([])).toEqual(EMPTY);
    expect(write({ ...EMPTY, rank: null })).toHaveLength(0);
  });

  it('follows proto2 on defaults and required fields', async () => {
    const schema =
      'syntax = "proto2"; message A { required int32 a = 1; optional int64 b = 2 [default = -5]; optional string c = 3; }';
    const { read, write } = await codec({ schema });
    expect(read([8, 0])).toEqual({ a: 0, b: -5 });
    expect(refusalOf(() => read([]))).toMatch(/^Undecodable.*required/);
    expect(refusalOf(() => write({}))).toContain('lacks the required field a');
  });

  it('passes over unknown fields, and keeps an unknown enum as its number', async () => {
    expect((await codec({}, new Map([['state', true]]))).read([0xa0, 0x06, 1, 24, 9])).toEqual({ state: 9 });
  });

  it("finds the message by its name, or by a frame's indexes", async () => {
    expect((await codec({ message: 'shop.Other' })).read([8, 5])).toEqual({ n: 5 });
    const { read } = await codec();
    expect(read(frame(1, [2, 2, 8, 5]))).toEqual({ n: 5 });
    expect(read(frame(1, [4, 0, 0, 10, 1, 0x61]))).toEqual({ item_id: 'a' });
    expect(refusalOf(() => read(frame(1, [2, 8])))).toContain('no message at the indexes 4');
  });

  it('refuses bad UTF-8, and nesting past the limit', async () => {
    const { read, write } = await codec();
    const nest = (depth) => (depth === 0 ? {} : { next: nest(depth - 1) });
    expect(refusalOf(() => read([58, 1, 0xff]))).toMatch(/^Undecodable/);
    expect(refusalOf(() => write(nest(110)))).toMatch(/^TooLarge/);
    let bytes = [];
    for (let depth = 0; depth < 110; depth++) bytes = [114, (bytes.length & 127) | 128, bytes.length >> 7, ...bytes];
    expect(refusalOf(() => read(bytes))).toMatch(/^TooLarge/);
  });

  it('does not take a missing field named depth for deep nesting', async () => {
    const { read } = await codec({ schema: 'syntax = "proto2"; message Dive { required int32 depth = 1; }' });
    expect(refusalOf(() => read([]))).toMatch(/^Undecodable: .*missing required 'depth'/);
  });

  it('gives a value or a refusal, and no other error, for damaged bytes', async () => {
    const { read, write } = await codec();
    const copes = (at, junk) => {
      const bytes = Buffer.from(write(FULL));
      bytes.set(junk, at % (bytes.length - 4));
      try {
        return read(bytes) !== undefined;
      } catch (error) {
        return error instanceof Refusal;
      }
    };
    await fc.assert(fc.property(fc.nat(), fc.uint8Array({ maxLength: 4 }), copes), { seed: 1, numRuns: 500 });
  });

  it.each([
    [{ id: -1 }, 'id must be a whole number of 64 bits, not negative'],
    [{ lines: [{ item_id: 5 }] }, 'lines[0].item_id must be a string, not 5'],
    [{ state: 'LOST' }, 'state must be one of NEW, PAID'],
    [{ card: 'a', account: 1 }, 'may set only one of card and account'],
    [{ names: { x: 'a' } }, 'names.x must be a whole number'],
    [{ constructor: 1 }, 'constructor is not in the schema'],
  ])('refuses to write %j', async (value, message) => {
    const { write } = await codec();
    expect(refusalOf(() => write(value))).toContain(message);
  });
});
