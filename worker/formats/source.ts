import type { FlowSpec } from '../../api/flow.ts';
import type { SourceFormatSpec } from '../../api/formats.ts';
import { LIMITS } from '../../api/limits.ts';
import type { SecretReader } from '../../api/secrets.ts';
import type { FieldTree, InputRecord, RecordDecoder } from '../../engine/record.ts';
import { Refusal } from '../../engine/refusal.ts';
import type { Decode } from './format.ts';
import { jsonDecoder } from './json/decode.ts';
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
export async function openSource(spec: FlowSpec, fields: FieldTree, _secrets: SecretReader): Promise<SourceDecoder> {
  const value = await openFormat(spec.source.format, fields, decodeText);
  const key = await openFormat(spec.source.keyFormat, true, decodeTextKey);
  return {
    value({ buffer, valueStart, valueEnd }) {
      if (valueStart < 0) return null;
      checkSize(valueEnd - valueStart);
      return value(buffer, valueStart, valueEnd);
    },
    key(record) {
      const bytes = record.key();
      if (bytes === null) return null;
      checkSize(bytes.length);
      return key(bytes, 0, bytes.length);
    },
  };
}

function checkSize(size: number): void {
  if (size > LIMITS.recordBytes)
    throw new Refusal('TooLarge', `the record takes ${size} bytes, over the limit of 32 MiB`);
}

function openFormat(format: SourceFormatSpec, fields: FieldTree, text: Decode): Promise<Decode> {
  return Promise.resolve(format.text ? text : jsonDecoder(fields));
}
