import type { FlowSpec } from '../../api/flow.ts';
import type { SecretReader } from '../../api/secrets.ts';
import { printJson, printText } from '../../engine/values/json.ts';
import type { Value } from '../../engine/values/value.ts';
import type { Encode, Encoded } from './format.ts';

export interface SinkEncoder {
  /** A null key makes a record with no key. */
  readonly key: (key: Value) => Encoded | null;
  readonly value: Encode;
}

/** It may call a registry, and throws a `FormatError` that is worth retrying. Tasks may share the encoder. */
export function openSink({ sink }: FlowSpec, _secrets: SecretReader): Promise<SinkEncoder> {
  const key = sink.keyFormat.text ? printText : printJson;
  return Promise.resolve({
    key: (value) => (value === null ? null : key(value)),
    value: sink.format.text ? printText : printJson,
  });
}
