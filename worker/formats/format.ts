import type { WorkerProblem } from '../../api/worker-report.ts';
import type { FieldSlots } from '../../engine/field-slots.ts';
import type { FieldTree, InputRecord } from '../../engine/record.ts';
import type { Value } from '../../engine/values/value.ts';

/** Reads the bytes from `start` up to `end`, or throws a `Refusal`. The value keeps no reference to them. */
export type Decode = (buffer: Buffer, start: number, end: number) => Value;

export interface SchemaReader {
  readonly decode: Decode;
  /** The full name of the type that the bytes hold, if it has one. */
  readonly typeName: (buffer: Buffer, start: number, end: number) => string | null;
}

/** Reads a record's key or its value. It is also given the record, whose headers may name the schema. */
export interface RecordReader {
  readonly decode: (buffer: Buffer, start: number, end: number, record: InputRecord) => Value;
  readonly typeName?: (buffer: Buffer, start: number, end: number, record: InputRecord) => string | null;
  readonly slots?: FieldSlots;
}

/** A string stands for its UTF-8 bytes, which a batch's writer can make without a copy. */
export type Encoded = string | Buffer;

/** Throws a `Refusal` for a value that does not fit the schema. */
export type Encode = (value: Value) => Encoded;

export const FORMAT_REASONS = [
  'RegistryUnavailable',
  'RegistryUnauthorized',
  'SchemaNotFound',
  'SchemaRejected',
  'InvalidSchema',
] as const;
export type FormatReason = (typeof FORMAT_REASONS)[number];

/** No record is at fault, so the flow waits and tries again. The message holds no secret and no server's words. */
export class FormatError extends Error implements WorkerProblem {
  readonly reason: FormatReason;

  constructor(reason: FormatReason, message: string, options?: ErrorOptions) {
    super(message, options);
    this.reason = reason;
  }
}

/** A schema's text, with the schemas that it refers to, each after those that it needs. */
export interface SchemaSource {
  readonly text: string;
  readonly references: readonly { readonly name: string; readonly text: string }[];
}

/** A registry's framing is a zero byte and the schema's id. */
export const FRAME_BYTES = 5;

export function isFramed(buffer: Buffer, start: number, end: number): boolean {
  return end - start >= FRAME_BYTES && buffer[start] === 0;
}

/** What Avro, Protobuf and JSON Schema each provide. Both throw a plain `Error` for a schema that is not valid. */
export interface SchemaLanguage {
  /** As a registry names it. */
  readonly type: 'AVRO' | 'PROTOBUF' | 'JSON';
  /** When `framed`, the bytes are those after the schema's id. */
  reader(schema: SchemaSource, options: SchemaOptions & { readonly fields: FieldTree }): SchemaReader;
  encoder(schema: SchemaSource, options: SchemaOptions): Encode;
}

export interface SchemaOptions {
  readonly framed: boolean;
  /** Protobuf only. */
  readonly message?: string;
}

/** Loads a language's code, which most flows never need. */
export async function loadLanguage(name: 'avro' | 'protobuf' | 'json'): Promise<SchemaLanguage> {
  if (name === 'avro') return (await import('./avro/language.ts')).AVRO;
  return name === 'json'
    ? (await import('./json/language.ts')).JSON_SCHEMA
    : (await import('./protobuf/language.ts')).PROTOBUF;
}

/** Words a schema's fault for a status, given where the schema came from. */
export function withValidSchema<Made>(origin: string, make: () => Made): Made {
  try {
    return make();
  } catch (cause) {
    throw new FormatError('InvalidSchema', `${origin} cannot be used: ${(cause as Error).message.slice(0, 300)}`, {
      cause,
    });
  }
}
