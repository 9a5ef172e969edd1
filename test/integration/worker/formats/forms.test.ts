import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { packagePath } from '../../../../api/package-root.ts';
import { fromBigInt } from '../../../../engine/values/value.ts';
import { TestRegistry } from '../../../support/registry.ts';
import { runInProcess } from '../../../unit/cli/in-process.ts';
import { prepare, recordOf, refusalOf, sinkOf, sourceOf } from '../../../unit/worker/formats/support.ts';
import { python } from './python.ts';

const schemaText = (name) => readFileSync(join(import.meta.dirname, 'schemas', name), 'utf8');
const [READING, EVENT] = [schemaText('reading.avsc'), schemaText('event.proto')];
const JAVA = JSON.parse(readFileSync(packagePath('test/fixtures/forms/java.json'), 'utf8'));
const reading = {
  station: 's1',
  sky: 'CLEAR',
  id: new Uint8Array([97, 98]),
  temps: [1],
  notes: { a: null },
  next: null,
};
const event = {
  ...{ id: 'e1', event_time: 2n ** 60n, raw: new Uint8Array([255]) },
  details: [
    { '@type': 'type.googleapis.com/shop.Refund', amount: 5, value: 'v', partial: false },
    { '@type': 'type.googleapis.com/google.protobuf.Int64Value', value: 7 },
  ],
};

const registry = new TestRegistry();
const hex = (text) => Buffer.from(text, 'hex');
const headed = ({ payload, name, header }) => ({
  ...recordOf(hex(payload), hex(payload)),
  headers: () => [{ name, value: hex(header) }],
});
let theirs;

beforeAll(async () => {
  await registry.start();
  registry.descriptors.push([EVENT, hex(await python('forms.py', [])).toString('base64')]);
  theirs = await python('forms.py', [registry.url]);
}, 900_000);
afterAll(() => registry.stop());

it("a key is read and written as Java's Integer and Long", async () => {
  const cases = ['long', 'integer'].flatMap((type) =>
    Object.entries(JAVA[type].bytes).map(([key, bytes]) => [{ [type]: {} }, hex(bytes), fromBigInt(BigInt(key))]),
  );
  for (const [keyFormat, bytes, key] of cases) {
    const [source, sink] = [await sourceOf({ keyFormat }), await sinkOf({ keyFormat })];
    expect([source.key(recordOf('', bytes)), sink.key(key)]).toEqual([key, bytes]);
    expect(refusalOf(() => source.key(recordOf('', Buffer.from('12345'))))).toMatch(/^Undecodable.*keyFormat.*has 5/);
    expect(refusalOf(() => sink.key(2n ** 63n))).toMatch(/^Expression.*whole number/);
  }
});

describe('a Protobuf Any', () => {
  const format = { protobuf: { schema: EVENT } };

  it('is unpacked if the schema has its message, and a sink packs it again', async () => {
    expect((await sourceOf({ format })).value(recordOf(hex(theirs.event)))).toEqual(event);
    expect((await sinkOf({ format })).value(event).toString('hex')).toBe(theirs.event);
  });

  it('keeps its bytes if the schema lacks its message', async () => {
    const value = (await sourceOf({ format })).value(recordOf(hex(theirs.foreign)));
    expect(value.details).toMatchObject([{ type_url: 'example.com/other.Thing', value: new Uint8Array([8, 1]) }]);
    expect((await sinkOf({ format })).value(value).toString('hex')).toBe(theirs.foreign);
  });
});

it("Avro's single-object framing is read, and another schema's fingerprint is named", async () => {
  const decoder = await sourceOf({ format: { avro: { schema: READING } } });
  const record = recordOf(hex(theirs.singleObject));
  expect([decoder.value(record), decoder.type(record)]).toEqual([reading, 'weather.Reading']);
  expect(refusalOf(() => decoder.value(recordOf(hex(theirs.otherSingleObject))))).toMatch(
    new RegExp(`^Undecodable.*single-object.*${theirs.otherSingleObject.slice(4)}`),
  );
});

describe("a schema's GUID in a header", () => {
  it('is fetched for an Avro value and key', async () => {
    const format = { avro: { registry: { url: registry.url } } };
    const [values, keys] = [await sourceOf({ format }), await sourceOf({ keyFormat: format })];
    const [value, key] = [headed(theirs.avroHeader), headed(theirs.keyHeader)];
    await Promise.all([prepare(values, [value]), prepare(keys, [key])]);
    expect([values.value(value), values.type(value), keys.key(key)]).toEqual([reading, 'weather.Reading', 'k']);
  });

  it("picks Protobuf's message, with a registry or without", async () => {
    const record = headed(theirs.protobufHeader);
    for (const protobuf of [{ registry: { url: registry.url } }, { schema: EVENT }]) {
      const decoder = await sourceOf({ format: { protobuf } });
      if (decoder.schemas) await prepare(decoder, [record]);
      expect([decoder.value(record), decoder.type(record)]).toEqual([
        { amount: 1, value: 'x', partial: false },
        'shop.Refund',
      ]);
    }
  });
});

describe('an unsupported form is named, and never read as an event of defaults', () => {
  it('length-prefixed Protobuf, at every length', async () => {
    const decoder = await sourceOf({ format: { protobuf: { schema: EVENT, message: 'Refund' } } });
    const bare = hex(theirs.delimited[20]).subarray(1);
    const grpc = Buffer.concat([Buffer.alloc(4), Buffer.from([bare.length]), bare]);
    const records = [
      ...theirs.delimited,
      theirs.delimited.slice(0, 3).join(''),
      ...JAVA.lengthPrefixed.bytes,
      grpc,
    ].map(hex);
    const outcomes = records.map((bytes) => refusalOf(() => decoder.value(recordOf(bytes))));
    expect(outcomes.filter((outcome) => !/^Undecodable.*length-prefixed/.test(outcome))).toEqual([]);
    // With no prefix, the same messages are all read.
    const sizes = theirs.delimited.map(hex).map((bytes) => bytes.subarray(bytes[0] < 0x80 ? 1 : 2));
    expect(sizes.map((bytes) => decoder.value(recordOf(bytes)).value.length)).toEqual(sizes.map((_, size) => size));
  });

  it("a gzipped value and Glue's framing, in every format", async () => {
    const inRegistry = { registry: { url: registry.url } };
    const formats = [{ json: {} }, { text: {} }, { avro: { schema: READING } }, { protobuf: { schema: EVENT } }];
    for (const format of [...formats, { avro: inRegistry }, { protobuf: inRegistry }]) {
      const decoder = await sourceOf({ format });
      const outcome = (bytes) => refusalOf(() => decoder.value(recordOf(bytes)));
      expect(outcome(hex(theirs.gzipped))).toMatch(/^Undecodable.*gzip/);
      for (const bytes of JAVA.glue.bytes) expect(outcome(hex(bytes))).toMatch(/^Undecodable.*Glue/);
    }
  });
});

describe('mullion run', () => {
  const whole = (format) => ({ source: { format, time: { domain: 'Processing' } }, steps: [{ output: 'event' }] });
  const totals = {
    source: { time: { from: 'event.temps[0]', format: 'Millis' } },
    steps: [
      {
        key: 'event.sky',
        window: { global: {} },
        aggregates: { total: 'sum(event.temps[0])', station: 'last(event.station)' },
        output: '[key, result.total, result.station]',
      },
    ],
  };

  it.each(['null', 'deflate', 'snappy', 'zstandard'])(
    'reads an Avro container file with the codec %s',
    async (codec) => {
      const file = hex(theirs.containers[codec]);
      const { results } = await runInProcess(totals, [file, gzipSync(file)]);
      expect(results).toEqual([['CLEAR', 2999 * 3000, 's2999']]);
    },
  );

  it('stops at a container file that is cut short, is damaged or has another codec', async () => {
    const file = hex(theirs.containers.snappy);
    await expect(runInProcess(totals, [file.subarray(0, -1)])).rejects.toThrow(/after record \d+ \(it is cut short/);
    await expect(runInProcess(totals, [Buffer.from(file).fill(7, 2000, 2004)])).rejects.toThrow('is damaged');
    await expect(runInProcess(totals, [hex(theirs.containers.bzip2)])).rejects.toThrow('"bzip2", is not supported');
  });

  it("sees in Protobuf's and Avro's own JSON what a worker sees in the bytes", async () => {
    expect((await runInProcess(whole({ protobuf: { schema: EVENT } }), [theirs.eventJson])).results).toEqual([event]);
    expect((await runInProcess(whole({ avro: { schema: READING } }), [theirs.readingJson])).results).toEqual([
      { ...reading, notes: { a: 0.5 } },
    ]);
  });
});
