import { describe, expect, it } from 'vitest';
import { frame, prepare, recordOf, sinkOf, sourceOf, startRegistry } from './support.ts';

async function read(format, bytes) {
  const decoder = await sourceOf({ format });
  await prepare(decoder, [recordOf(bytes)]);
  return decoder.value(recordOf(bytes));
}

const proto = (body) => ({ schemaType: 'PROTOBUF', schema: `syntax = "proto3"; ${body}` });

describe("as Confluent's registry and serializers have it,", () => {
  it.each([0, 3, 64, 9000])('framed Avro that is only %i bytes has no length before them', async (length) => {
    const registry = await startRegistry();
    const id = registry.register('out-value', { schema: '"bytes"' });
    const format = { avro: { registry: { url: registry.url } } };
    const bytes = Buffer.alloc(length, 0xfe);
    expect(Buffer.from(await read(format, frame(id, bytes)))).toEqual(bytes);
    expect((await sinkOf({ format })).value(bytes)).toEqual(frame(id, bytes));
  });

  it('bare Avro that is only bytes keeps its length', async () => {
    const sink = await sinkOf({ format: { avro: { schema: '"bytes"' } } });
    expect([...sink.value(Buffer.from([7]))]).toEqual([2, 7]);
  });

  it("a reference is looked up in its parent's context, unless it names one", async () => {
    const registry = await startRegistry();
    const named = (name, ...symbols) => ({ schema: JSON.stringify({ type: 'enum', name, symbols }) });
    registry.register('a', named('A', 'X', 'Y'));
    registry.register(':.team:a', named('A', 'Y', 'X'));
    registry.register(':.other:b', named('B', 'Z'));
    const fields = ['A', 'B'].map((type) => ({ name: type, type }));
    const id = registry.register(':.team:out', {
      schema: JSON.stringify({ type: 'record', name: 'R', fields }),
      references: [
        { name: 'A', subject: 'a', version: 1 },
        { name: 'B', subject: ':.other:b', version: 1 },
      ],
    });
    const sink = await sinkOf({ format: { avro: { registry: { url: registry.url }, subject: ':.team:out' } } });
    expect(sink.value({ A: 'X', B: 'Z' })).toEqual(frame(id, [2, 0]));
  });

  it('every google.type file and confluent.type.Variant are imported with no reference', async () => {
    const registry = await startRegistry();
    const types = [
      ...['Fraction', 'CalendarPeriod', 'Color', 'Date', 'DateTime', 'DayOfWeek', 'Decimal', 'Expr', 'Interval'],
      ...['LatLng', 'Money', 'Month', 'PhoneNumber', 'PostalAddress', 'Quaternion', 'TimeOfDay'],
    ];
    const fileOf = (type) => type.replace(/(?=Period|Number|Address)/, '_').toLowerCase();
    const imports = types.map((type) => `import "google/type/${fileOf(type)}.proto";`).join('');
    const fields = types.map((type, index) => `google.type.${type} f${index} = ${index + 1};`).join('');
    const id = registry.register(
      'in-value',
      proto(`${imports} import "confluent/type/variant.proto"; message M { ${fields} confluent.type.Variant v = 99; }`),
    );
    const value = await read({ protobuf: { registry: { url: registry.url } } }, frame(id, [0, 10, 4, 8, 1, 16, 3]));
    expect(value.f0).toEqual({ numerator: 1, denominator: 3 });
  });

  it('a Protobuf file that is only a public import has the messages of that file', async () => {
    const registry = await startRegistry();
    registry.register('real', proto('package p; message A { int32 a = 1; } message B { int32 b = 1; }'));
    const references = [{ name: 'real.proto', subject: 'real', version: 1 }];
    const id = registry.register('in-value', { ...proto('import public "real.proto";'), references });
    expect(await read({ protobuf: { registry: { url: registry.url } } }, frame(id, [2, 2, 8, 5]))).toEqual({ b: 5 });
  });
});
