import type { SinkSpec } from '../../api/flow.ts';
import type { SinkFormatSpec } from '../../api/formats.ts';
import type { SecretReader } from '../../api/secrets.ts';
import type { ByteWriter } from '../../engine/bytes/writer.ts';
import { JsonWriter } from '../../engine/values/json-writer.ts';
import { printText } from '../../engine/values/json.ts';
import type { Value } from '../../engine/values/value.ts';
import { FormatError, FRAME_BYTES, loadLanguage, withValidSchema, type Encode, type Encoded } from './format.ts';

/** A writer that it gives is good until the next call. */
type Write = (value: Value) => Encoded | ByteWriter;

export interface SinkEncoder {
  /** A null key makes a record with no key. */
  readonly key: (key: Value) => Encoded | ByteWriter | null;
  readonly value: Write;
  /** Whether a value is its JSON and nothing else. */
  readonly isPlainJson: boolean;
}

/**
 * It may call a registry, and throws a `FormatError` that is worth retrying. Tasks may share the encoder.
 * `path` is where the sink is in the spec, for messages: `sink` or `sinks[1]`.
 */
export async function openSink(sink: SinkSpec, path: string, secrets: SecretReader): Promise<SinkEncoder> {
  const value = await openFormat(sink.format, `${path}.format`, `${sink.topic}-value`, secrets);
  const key = sink.keyFormat.text
    ? writeTextKey
    : await openFormat(sink.keyFormat, `${path}.keyFormat`, `${sink.topic}-key`, secrets);
  return { key: (given) => (given === null ? null : key(given)), value, isPlainJson: isPlainJson(sink.format) };
}

function isPlainJson({ json }: SinkFormatSpec): boolean {
  return json !== undefined && json.schema === undefined && !json.registry;
}

/** A key that is not UTF-8 was read as bytes, and goes back as the same bytes. */
function writeTextKey(key: Value): Encoded {
  return key instanceof Uint8Array ? Buffer.from(key) : printText(key);
}

async function openFormat(
  format: SinkFormatSpec,
  field: string,
  topicSubject: string,
  secrets: SecretReader,
): Promise<Write> {
  if (format.long ?? format.integer) return (await import('./integers.ts')).integerEncoder(format.long ? 64 : 32);
  const spec = format.avro ?? format.protobuf ?? format.json;
  if (!spec) return printText;
  if (isPlainJson(format)) {
    const json = new JsonWriter();
    return (value) => json.write(value);
  }
  const language = await loadLanguage(format.avro ? 'avro' : format.protobuf ? 'protobuf' : 'json');
  const options = { framed: spec.registry !== undefined, message: format.protobuf?.message };
  const inline = (): Encode =>
    withValidSchema(`The schema in ${field}`, () =>
      language.encoder({ text: spec.schema ?? '', references: [] }, options),
    );
  if (!spec.registry) return inline();

  const { RegistryClient } = await import('./registry/client.ts');
  const client = new RegistryClient(spec.registry, secrets);
  const subject = spec.subject ?? topicSubject;
  if (spec.schema !== undefined) return withFrame(inline(), await client.register(subject, spec.schema, language.type));
  const schema = await client.bySubject(subject, spec.version ?? 'latest');
  const origin = `The schema of the subject ${JSON.stringify(subject)}`;
  if (schema.type !== language.type)
    throw new FormatError('InvalidSchema', `${origin} is not ${language.type}, as ${field} says.`);
  return withFrame(
    withValidSchema(origin, () => language.encoder(schema, options)),
    schema.id,
  );
}

function withFrame(encode: Encode, schemaId: number): Encode {
  const frame = Buffer.alloc(FRAME_BYTES);
  frame.writeInt32BE(schemaId, 1);
  return (value) => {
    const payload = encode(value);
    return Buffer.concat([frame, typeof payload === 'string' ? Buffer.from(payload) : payload]);
  };
}
