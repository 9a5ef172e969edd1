import type { FlowSpec } from '../../api/flow.ts';
import { compileFlow } from '../../engine/plan/compile.ts';
import type { RecordDecoder } from '../../engine/record.ts';
import type { Result } from '../../engine/stage.ts';
import { openSink } from '../../worker/formats/sink.ts';
import { openSource } from '../../worker/formats/source.ts';

export interface OfflineFormats {
  readonly decoder: RecordDecoder;
  /** Throws the `Refusal` that a worker would meet in writing the result. */
  checkResult(result: Result): void;
}

const JSON_FORMAT = { json: {} };

/** A file holds Avro and Protobuf events as JSON, and no registry is called: only a sink's inline schema is applied. */
export async function offlineFormats(spec: FlowSpec): Promise<OfflineFormats> {
  const { source, sink } = spec;
  const offline: FlowSpec = {
    ...spec,
    source: { ...source, format: textOrJson(source.format), keyFormat: textOrJson(source.keyFormat) },
    sink: {
      ...sink,
      format: inlineOnly(sink.format) ?? JSON_FORMAT,
      keyFormat: inlineOnly(sink.keyFormat) ?? JSON_FORMAT,
    },
  };
  const decoder = await openSource(offline, compileFlow(spec).fields, noSecrets);
  if (!inlineOnly(sink.format) && !inlineOnly(sink.keyFormat)) return { decoder, checkResult: () => {} };
  const encoder = await openSink(offline, noSecrets);
  return {
    decoder,
    checkResult({ key, value, tombstone }) {
      encoder.key(key);
      if (!tombstone) encoder.value(value);
    },
  };
}

function textOrJson(format: FlowSpec['source']['format']): FlowSpec['source']['format'] {
  return format.text ? format : JSON_FORMAT;
}

/** Undefined for a format with no schema of its own. */
function inlineOnly({ json, avro, protobuf }: FlowSpec['sink']['format']): FlowSpec['sink']['format'] | undefined {
  if (json?.schema) return { json: { schema: json.schema } };
  if (avro?.schema) return { avro: { schema: avro.schema } };
  return protobuf?.schema ? { protobuf: { schema: protobuf.schema, message: protobuf.message } } : undefined;
}

function noSecrets(): Promise<string> {
  return Promise.reject(new Error('A run over a file reads no Secrets.'));
}
