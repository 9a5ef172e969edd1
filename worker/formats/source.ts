import type { FlowSpec } from '../../api/flow.ts';
import type { SourceFormatSpec } from '../../api/formats.ts';
import { LIMITS } from '../../api/limits.ts';
import type { SecretReader } from '../../api/secrets.ts';
import type { FieldTree, InputRecord, RecordDecoder } from '../../engine/record.ts';
import { Refusal } from '../../engine/refusal.ts';
import { loadLanguage, withValidSchema, type Decode } from './format.ts';
import { jsonDecoder } from './json/decode.ts';
import type { FramedDecoder } from './registry/framed.ts';
import { decodeText, decodeTextKey } from './text.ts';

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

/** It calls no registry, and throws a `FormatError` for a bad inline schema. Tasks may share the decoder. */
export async function openSource(
  { source }: FlowSpec,
  fields: FieldTree,
  secrets: SecretReader,
): Promise<SourceDecoder> {
  const values = await openFormat(source.format, 'format', fields, secrets);
  const keys = await openFormat(source.keyFormat, 'keyFormat', true, secrets);
  const decodeValue = values.decode;
  return {
    value({ buffer, valueStart, valueEnd }) {
      if (valueStart < 0) return null;
      checkSize(valueEnd - valueStart);
      return decodeValue(buffer, valueStart, valueEnd);
    },
    key(record) {
      const bytes = record.key();
      if (bytes === null) return null;
      checkSize(bytes.length);
      return keys.decode(bytes, 0, bytes.length);
    },
    schemas: (values.framed ?? keys.framed) && { batch: () => schemaBatch(values.framed, keys.framed) },
  };
}

function checkSize(size: number): void {
  if (size > LIMITS.recordBytes)
    throw new Refusal('TooLarge', `the record takes ${size} bytes, over the limit of 32 MiB`);
}

function schemaBatch(values: FramedDecoder | undefined, keys: FramedDecoder | undefined): SchemaBatch {
  const valueIds = new Set<number>();
  const keyIds = new Set<number>();
  return {
    note(record) {
      values?.note(valueIds, record.buffer, record.valueStart, record.valueEnd);
      const key = keys && record.key();
      if (key) keys.note(keyIds, key, 0, key.length);
    },
    async fetch() {
      await values?.fetch(valueIds);
      await keys?.fetch(keyIds);
    },
  };
}

async function openFormat(
  format: SourceFormatSpec,
  field: 'format' | 'keyFormat',
  fields: FieldTree,
  secrets: SecretReader,
): Promise<{ decode: Decode; framed?: FramedDecoder }> {
  const spec = format.avro ?? format.protobuf;
  if (format.text) return { decode: field === 'format' ? decodeText : decodeTextKey };
  if (!spec) return { decode: jsonDecoder(fields) };
  const language = await loadLanguage(format.avro ? 'avro' : 'protobuf');
  if (!spec.registry) {
    const schema = { text: spec.schema ?? '', references: [] };
    const options = { fields, framed: false, message: format.protobuf?.message };
    return { decode: withValidSchema(`The schema in source.${field}`, () => language.decoder(schema, options)) };
  }
  const { RegistryClient } = await import('./registry/client.ts');
  const { FramedDecoder } = await import('./registry/framed.ts');
  const framed = new FramedDecoder(new RegistryClient(spec.registry, secrets), language, fields);
  return { decode: framed.decode, framed };
}
