import { sinksOf, sourcesOf } from '../../api/endpoints.ts';
import type { FlowSpec, SourceSpec } from '../../api/flow.ts';
import type { SourceFormatSpec } from '../../api/formats.ts';
import { LIMITS } from '../../api/limits.ts';
import { sourcePath } from '../../api/paths.ts';
import type { SecretReader } from '../../api/secrets.ts';
import type { FieldTree, InputRecord, RecordDecoder } from '../../engine/record.ts';
import { Refusal } from '../../engine/refusal.ts';
import { FRAME_BYTES, loadLanguage, withValidSchema, type RecordReader, type SchemaReader } from './format.ts';
import { jsonReader } from './json/decode.ts';
import type { FramedDecoder, NeededSchemas } from './registry/framed.ts';
import { decodeText, decodeTextKey } from './text.ts';
import { namingUnsupported } from './unsupported.ts';

export interface SourceDecoder extends RecordDecoder {
  /** Present only if a format uses a registry. Then a batch's schemas must be fetched before it is decoded. */
  readonly schemas?: { batch(): SchemaBatch };
}

export interface SchemaBatch {
  /** Looks at which schemas a record needs. */
  note(record: InputRecord): void;
  /** Gets those that are not known yet. It throws a `FormatError`, and may then be called again. */
  fetch(): Promise<void>;
}

export interface SourceOptions {
  /** Where the source is in the spec, for messages: `source` or `sources[1]`. */
  readonly path: string;
  readonly fields: FieldTree;
  /** Whether numbers keep their written digits. See `mayCallDecimal`. */
  readonly keepsDigits: boolean;
  readonly secrets: SecretReader;
}

/** A decoder for each of the flow's sources, given their plans. */
export function openSources(
  spec: FlowSpec,
  plans: readonly { readonly fields: FieldTree }[],
  secrets: SecretReader,
): Promise<SourceDecoder[]> {
  const keepsDigits = mayCallDecimal(spec);
  return Promise.all(
    sourcesOf(spec).map((source, index) =>
      openSource(source, { path: sourcePath(spec, index), fields: plans[index]!.fields, keepsDigits, secrets }),
    ),
  );
}

/** It calls no registry, and throws a `FormatError` for a bad inline schema. Tasks may share the decoder. */
export async function openSource({ format, keyFormat }: SourceSpec, options: SourceOptions): Promise<SourceDecoder> {
  const values = await openFormat(format, { ...options, part: 'value' });
  const keys = await openFormat(keyFormat, { ...options, part: 'key', fields: true });
  const decodeValue = values.decode;
  return {
    value(record) {
      const { buffer, valueStart, valueEnd } = record;
      if (valueStart < 0) return null;
      checkSize(valueEnd - valueStart);
      try {
        return decodeValue(buffer, valueStart, valueEnd, record);
      } catch (error) {
        throw namingUnsupported(error, record, 'value', buffer.subarray(valueStart, valueEnd));
      }
    },
    key(record) {
      const bytes = record.key();
      if (bytes === null) return null;
      checkSize(bytes.length);
      try {
        return keys.decode(bytes, 0, bytes.length, record);
      } catch (error) {
        throw namingUnsupported(error, record, 'key', bytes);
      }
    },
    type(record) {
      const { buffer, valueStart, valueEnd } = record;
      return valueStart < 0 ? null : (values.typeName?.(buffer, valueStart, valueEnd, record) ?? null);
    },
    slots: values.slots,
    schemas: (values.framed ?? keys.framed) && { batch: () => schemaBatch(values.framed, keys.framed) },
  };
}

/** Only `decimal()` can tell whether a number's written digits were kept, so a false alarm costs a little time and no more. */
export function mayCallDecimal(spec: FlowSpec): boolean {
  return JSON.stringify([sourcesOf(spec), spec.steps, sinksOf(spec)]).includes('decimal');
}

function checkSize(size: number): void {
  if (size > LIMITS.recordBytes)
    throw new Refusal('TooLarge', `the record takes ${size} bytes, over the limit of 32 MiB`);
}

function schemaBatch(values: FramedDecoder | undefined, keys: FramedDecoder | undefined): SchemaBatch {
  const forValues: NeededSchemas = new Map();
  const forKeys: NeededSchemas = new Map();
  return {
    note(record) {
      if (record.valueStart >= 0) values?.note(forValues, record, record.buffer, record.valueStart, record.valueEnd);
      const key = keys && record.key();
      if (key) keys.note(forKeys, record, key, 0, key.length);
    },
    async fetch() {
      await values?.fetch(forValues);
      await keys?.fetch(forKeys);
    },
  };
}

interface FormatOptions extends SourceOptions {
  readonly part: 'key' | 'value';
}

async function openFormat(
  format: SourceFormatSpec,
  { path: source, part, fields, keepsDigits, secrets }: FormatOptions,
): Promise<RecordReader & { framed?: FramedDecoder }> {
  const path = `${source}.${part === 'value' ? 'format' : 'keyFormat'}`;
  if (format.text) return { decode: part === 'value' ? decodeText : decodeTextKey };
  if (format.long ?? format.integer) {
    return { decode: (await import('./integers.ts')).integerDecoder(format.long ? 64 : 32, path) };
  }
  const spec = format.avro ?? format.protobuf;
  if (!spec) return jsonReader(fields, keepsDigits);
  const name = format.avro ? 'avro' : 'protobuf';
  const language = await loadLanguage(name);
  const headerName = `__${part}_schema_id`;
  if (!spec.registry) {
    const schema = { text: spec.schema ?? '', references: [] };
    const options = { fields, framed: false, message: format.protobuf?.message };
    const reader = withValidSchema(`The schema in ${path}`, () => language.reader(schema, options));
    return format.protobuf ? withIndexesFromHeader(reader, headerName) : reader;
  }
  const { RegistryClient } = await import('./registry/client.ts');
  const { FramedDecoder } = await import('./registry/framed.ts');
  const guids = spec.deadLetterSchemaGuids?.map((guid) => guid.toLowerCase()) ?? [];
  const framed = new FramedDecoder(new RegistryClient(spec.registry, secrets), language, {
    fields,
    path: `${path}.${name}`,
    headerName,
    deadLetterIds: [...(spec.deadLetterSchemaIds ?? []), ...guids],
  });
  return { decode: framed.decode, typeName: framed.typeName, framed };
}

/** A header that names a Protobuf record's schema also says which of its messages the record holds, as a frame would. */
async function withIndexesFromHeader({ decode, typeName }: SchemaReader, headerName: string): Promise<RecordReader> {
  const { schemaHeader } = await import('./registry/schema-id.ts');
  const reframing =
    <Result>(read: (buffer: Buffer, start: number, end: number) => Result) =>
    (buffer: Buffer, start: number, end: number, record: InputRecord): Result => {
      const indexes = schemaHeader(record, headerName)?.indexes;
      if (!indexes?.length) return read(buffer, start, end);
      const framed = Buffer.concat([Buffer.alloc(FRAME_BYTES), indexes, buffer.subarray(start, end)]);
      return read(framed, 0, framed.length);
    };
  return { decode: reframing(decode), typeName: reframing(typeName) };
}
