import { describe, expect, it } from 'vitest';
import { checkFormats } from '../../../../worker/formats/check.ts';
import { SCANNER_WASM } from '../../../../worker/formats/json/scanner-wasm.ts';
import { fuzzJson } from '../../../fuzz/json.ts';
import { compileScanner } from '../../../../scripts/build-scanner.ts';
import { flowSpec } from '../../../support/flows.ts';
import { frame, recordOf, refusalOf, sinkOf, sourceOf } from './support.ts';

describe('JSON', () => {
  it('is scanned exactly as it is parsed, in generated and damaged documents', () => {
    const { scanned, refused } = fuzzJson(1, 10_000);
    expect(Math.min(scanned, refused)).toBeGreaterThan(2000);
  });

  it('is scanned by what scanner.as compiles to; if not, run make scanner', async () => {
    expect(SCANNER_WASM.replaceAll('\n', '')).toBe(await compileScanner());
  });

  it("is read rightly at the scanner's own limits", async () => {
    const decoder = await sourceOf(
      {},
      new Map([
        ['n', true],
        ['\ud800', true],
      ]),
    );
    const read = (text) => decoder.value(recordOf(text));
    for (const repeats of [4095, 4096]) expect(read(`{${'"n":1,'.repeat(repeats)}"n":2}`)).toEqual({ n: 2 });
    expect([read('{"\ufffd":1}'), read('{"\\ud800":1}')]).toEqual([{}, { '\ud800': 1 }]);
  });

  it('gives only the fields that the plan reads', async () => {
    const decoder = await sourceOf({}, new Map([['user', new Map([['id', true]])]]));
    expect(decoder.value(recordOf('{"a": [1], "user": {"id": 9007199254740993, "b": 2}}'))).toEqual({
      user: { id: 9007199254740993n },
    });
  });

  it('gives the right string when many share a place in the table of recent ones', async () => {
    const decoder = await sourceOf({}, new Map([['k', true]]));
    const keys = Array.from({ length: 60_000 }, (_, index) => `k${index % (index < 30_000 ? 9000 : 1e9)}`);
    expect(keys.filter((k) => decoder.value(recordOf(`{"k":"${k}"}`)).k !== k)).toEqual([]);
  });

  it("is read behind a byte order mark or a registry's framing, with no registry", async () => {
    const decoder = await sourceOf({});
    expect([decoder.value(recordOf('\ufeff[1]')), decoder.value(recordOf(frame(7, '[2]')))]).toEqual([[1], [2]]);
    expect(decoder.schemas).toBeUndefined();
    expect(refusalOf(() => decoder.value(recordOf(frame(7, [2, 0xff]))))).toMatch(/^Undecodable.*Avro or Protobuf/);
  });

  it('is read up to 32 MiB, and refused past that', async () => {
    const decoder = await sourceOf({}, new Map([['n', true]]));
    const sized = (size) => recordOf(`{"n":1,"pad":"${'x'.repeat(size - 16)}"}`);
    expect(decoder.value(sized(2 ** 25))).toEqual({ n: 1 });
    expect(refusalOf(() => decoder.value(sized(2 ** 25 + 1)))).toMatch(/^TooLarge.*32 MiB/);
  });

  it("is checked against the sink's JSON Schema", async () => {
    const properties = { n: { type: 'integer' }, code: { pattern: '^(a+)+$' } };
    const schema = JSON.stringify({
      $schema: 'http://json-schema.org/draft-04/schema#',
      properties,
      additionalProperties: false,
    });
    const sink = await sinkOf({ format: { json: { schema } } });
    expect(sink.value({ n: 2n ** 60n, code: 'aa' })).toBe('{"n":1152921504606846976,"code":"aa"}');
    expect(refusalOf(() => sink.value({ n: 0.5 }))).toMatch(/^Expression.*n must be integer/);
    expect(refusalOf(() => sink.value({ m: 1 }))).toContain('additional properties (m)');
    expect(refusalOf(() => sink.value({ code: `${'a'.repeat(100)}!` }))).toContain('code must match');
  });
});

describe('text', () => {
  it('refuses a value that is not UTF-8, and keeps such a key as bytes', async () => {
    const decoder = await sourceOf({ format: { text: {} } });
    expect(decoder.value(recordOf('é\ufffd'))).toBe('é\ufffd');
    expect(refusalOf(() => decoder.value(recordOf([0xc3])))).toMatch(/^Undecodable.*not UTF-8/);
    const keys = [null, Buffer.from('k'), Buffer.from([0xff])].map((key) => decoder.key(recordOf('', key)));
    expect(keys).toEqual([null, 'k', new Uint8Array([0xff])]);
  });

  it("is how a sink's key is written, unless it says otherwise", async () => {
    expect(['a', 1, ['a', 1], null].map((await sinkOf({})).key)).toEqual(['a', '1', '["a",1]', null]);
    expect(String((await sinkOf({ keyFormat: { json: {} } })).key('a'))).toBe('"a"');
  });
});

it('a bad inline schema is named before the flow runs', async () => {
  const source = {
    format: { avro: { schema: '{"type": "strng"}' } },
    keyFormat: { protobuf: { schema: 'message A { B b = 1; }' } },
  };
  const sink = {
    format: { json: { schema: '{"type": 5}' } },
    keyFormat: { protobuf: { schema: 'message A {}', message: 'C' } },
  };
  const problems = await checkFormats(flowSpec({ source, sink }));
  expect(problems.map(({ path, message }) => `${path.join('.')} ${message}`)).toEqual([
    expect.stringMatching(/^spec.source.format.avro.schema .*"strng" is not defined/),
    expect.stringMatching(/^spec.source.keyFormat.protobuf.schema .*B/),
    expect.stringMatching(/^spec.sink.format.json.schema .*type/),
    expect.stringMatching(/^spec.sink.keyFormat.protobuf.schema .*no message "C", only A/),
  ]);
  await expect(sourceOf(source)).rejects.toMatchObject({ reason: 'InvalidSchema' });
});

it.each([
  ['text', { text: {} }, [0xff, 0xfe]],
  ['Avro', { avro: { schema: '"bytes"' } }, [4, 0xff, 0xfe]],
  ['Protobuf', { protobuf: { schema: 'syntax = "proto3"; message A { bytes b = 1; }' } }, [10, 2, 0xff, 0xfe]],
])('bytes read from %s outlive the fetch, whose buffer is used again', async (_, keyFormat, encoded) => {
  const bytes = Buffer.from(encoded);
  const key = (await sourceOf({ keyFormat })).key(recordOf('', bytes));
  bytes.fill(0);
  expect([...(key.b ?? key)]).toEqual([0xff, 0xfe]);
});
