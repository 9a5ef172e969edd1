import type { Static, TObject } from '@sinclair/typebox';
import { exactlyOne, httpUrl, object, optional, secretRef, text } from './fields.ts';
import { TlsSpec } from './tls.ts';

export const RegistrySpec = object('A Confluent-compatible schema registry.', {
  url: httpUrl("The registry's address."),
  username: optional(text('The user, for basic authentication.')),
  passwordSecretRef: optional(secretRef("The user's password.")),
  tls: optional(TlsSpec),
});
export type RegistrySpec = Static<typeof RegistrySpec>;

const schemaFields = {
  schema: optional(text('The schema, inline.', { maxLength: 262_144 })),
  registry: optional(RegistrySpec),
};

const formats = {
  json: optional(object('JSON.', {})),
  text: optional(object('UTF-8 text.', {})),
  avro: optional(object('Avro.', schemaFields)),
  protobuf: optional(object('Protobuf.', { ...schemaFields, message: optional(text("The message's full name.")) })),
};

function format(description: string, byDefault: keyof typeof formats): TObject<typeof formats> {
  return object(description, formats, { default: { [byDefault]: {} }, rules: [exactlyOne(...Object.keys(formats))] });
}

export const SourceFormat = format("How a record's value is read.", 'json');
export const SourceKeyFormat = format("How a record's key is read.", 'text');
export const SinkFormat = format('How a result is written.', 'json');
export const SinkKeyFormat = format("How a result's key is written.", 'text');
export type FormatSpec = Static<typeof SourceFormat>;
