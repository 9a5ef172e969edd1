/**
 * The pieces that every schema is built from.
 * A field with a `default` is required in its TypeScript type, but a user may leave it out: the check fills it in.
 * TypeBox gives the types alone: its builders only make these same objects, and its 250 modules slow every command.
 */
import type {
  ArrayOptions,
  IntegerOptions,
  ObjectOptions,
  SchemaOptions,
  StringOptions,
  TArray,
  TBoolean,
  TInteger,
  TObject,
  TOptional,
  TProperties,
  TSchema,
  TString,
  TUnsafe,
  Static,
} from '@sinclair/typebox';
import { DURATION_PATTERN, OFFSET_PATTERN } from './duration.ts';
import { LIMITS } from './limits.ts';

export const GROUP = 'mullion.dev';
export const VERSION = 'v1alpha1';
export const API_VERSION = `${GROUP}/${VERSION}`;

/** A rule in CEL, as Kubernetes takes it. The API server and `check.ts` both evaluate this one text. */
export interface Rule {
  readonly rule: string;
  readonly message: string;
  /** The field to blame, such as `.trigger`. */
  readonly fieldPath?: string;
}

/** Our own keywords. None reaches a CRD under its name here. */
export interface Notes {
  readonly rules?: readonly Rule[];
  /** What a `pattern` asks for, to finish the sentence "It must be ...". */
  readonly expects?: string;
  /** Kinds of text that have checks and hints of their own. */
  readonly textKind?: 'expression' | 'duration' | 'time';
}

export const DNS_LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';

const OPTIONAL = Symbol('optional');

/** A TypeBox type has members that exist only for the compiler, so no object literal is one without a cast. */
function typed<T extends TSchema>(keywords: object): T {
  return keywords as T;
}

export function optional<T extends TSchema>(schema: T): TOptional<T> {
  return typed({ ...schema, [OPTIONAL]: true });
}

export function anything<T>(): TUnsafe<T> {
  return typed({});
}

export function object<P extends TProperties>(
  description: string,
  properties: P,
  options: ObjectOptions & Notes = {},
): TObject<P> {
  const required = Object.keys(properties).filter((name) => !(OPTIONAL in properties[name]!));
  const shape = { type: 'object', ...(required.length > 0 && { required }), properties };
  return typed({ description, additionalProperties: false, ...options, ...shape });
}

export function text(description: string, options: StringOptions & Notes = {}): TString {
  return typed({ description, minLength: 1, maxLength: 253, ...options, type: 'string' });
}

export function integer(description: string, options: IntegerOptions & Notes = {}): TInteger {
  return typed({ description, minimum: 0, maximum: 2 ** 31 - 1, ...options, type: 'integer' });
}

export function flag(description: string, options: SchemaOptions = {}): TBoolean {
  return typed({ description, ...options, type: 'boolean' });
}

export function choice<const V extends string>(
  description: string,
  values: readonly V[],
  options: { readonly default?: NoInfer<V> } & Notes = {},
): TUnsafe<V> {
  return typed({ description, type: 'string', enum: values, ...options });
}

export function list<T extends TSchema>(description: string, item: T, options: ArrayOptions & Notes = {}): TArray<T> {
  return typed({ description, maxItems: 64, ...options, type: 'array', items: item });
}

/** An object whose field names are the user's. */
export function map<T extends TSchema>(
  description: string,
  value: T,
  options: ObjectOptions & Notes = {},
): TUnsafe<Record<string, Static<T>>> {
  return typed({ description, type: 'object', additionalProperties: value, maxProperties: 64, ...options });
}

export function textMap(description: string, options: ObjectOptions & Notes = {}): TUnsafe<Record<string, string>> {
  return map(description, typed<TString>({ maxLength: 4096, type: 'string' }), options);
}

/** An object that is passed on as it is, such as a pod's affinity. */
export function opaque(description: string): TUnsafe<Record<string, unknown>> {
  return typed({ description, type: 'object', 'x-kubernetes-preserve-unknown-fields': true });
}

/** A Kubernetes quantity, such as `2`, `500m` or `1Gi`. */
export function quantity(description: string): TUnsafe<string | number> {
  return typed({
    description,
    anyOf: [{ type: 'integer' }, { type: 'string' }],
    pattern: '^([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$',
    expects: 'a quantity, such as 500m or 1Gi',
    'x-kubernetes-int-or-string': true,
  });
}

export function expression(description: string): TString {
  return text(description, { maxLength: LIMITS.expressionBytes, textKind: 'expression' });
}

/** Zero is allowed. */
export function duration(description: string, options: StringOptions & Notes = {}): TString {
  const expects = 'a duration of whole d, h, m, s and ms parts, such as 90s or 1h30m';
  return text(description, { maxLength: 32, pattern: DURATION_PATTERN, expects, textKind: 'duration', ...options });
}

export function positiveDuration(description: string, options: StringOptions = {}): TString {
  return duration(description, {
    rules: [{ rule: "self.matches('[1-9]')", message: 'It must be longer than zero.' }],
    ...options,
  });
}

/** A duration that may be negative. */
export function offset(description: string): TString {
  return duration(description, { pattern: OFFSET_PATTERN });
}

export function timeZone(description: string, options: StringOptions = {}): TString {
  const expects = 'an IANA time zone, such as Europe/Paris';
  return text(description, { maxLength: 64, pattern: '^[-+:/A-Za-z0-9_]+$', expects, ...options });
}

export function topicName(description: string): TString {
  return text(description, {
    maxLength: 249,
    pattern: '^([.]{3,}|[-A-Za-z0-9_.]*[-A-Za-z0-9_][-A-Za-z0-9_.]*)$',
    expects: 'a Kafka topic name: letters, digits, ".", "_" and "-"',
  });
}

export function objectName(description: string, options: StringOptions & Notes = {}): TString {
  const expects = 'a Kubernetes name: lower-case letters, digits, "-" and "."';
  return text(description, { pattern: `^${DNS_LABEL}([.]${DNS_LABEL})*$`, expects, ...options });
}

/** The name of a source or a step. */
export function nodeName(description: string): TString {
  const expects = 'letters, digits, "-" and "_"';
  return text(description, { maxLength: 63, pattern: '^[A-Za-z0-9][-A-Za-z0-9_]*$', expects });
}

/** A CRD cannot say "a name or a list of them", so the check of the flow's graph does. */
export function nodeNames(description: string): TUnsafe<string | string[]> {
  return typed({ description, 'x-kubernetes-preserve-unknown-fields': true });
}

export function hostPort(description: string): TString {
  return text(description, {
    maxLength: 261,
    pattern: '^([-A-Za-z0-9_.]+|\\[[0-9A-Fa-f:.]+\\]):[0-9]{1,5}$',
    expects: 'one host:port, with no scheme',
  });
}

export function httpUrl(description: string): TString {
  return text(description, {
    maxLength: 2048,
    pattern: '^https?://[^/@\\s]+(/\\S*)?$',
    expects: 'an http or https URL with no credentials in it',
  });
}

export function secretRef(description: string): TObject<{ name: TString; key: TString }> {
  return object(description, {
    name: objectName('The name of a Secret in the same namespace.'),
    key: text('A key of that Secret.', {
      pattern: '^[-._A-Za-z0-9]+$',
      expects: 'a Secret key: letters, digits, ".", "_" and "-"',
    }),
  });
}

function countSet(fields: readonly string[]): string {
  return fields.map((field) => `(has(self.${field}) ? 1 : 0)`).join(' + ');
}

export function exactlyOne(...fields: string[]): Rule {
  return { rule: `${countSet(fields)} == 1`, message: `Set exactly one of ${fields.join(', ')}.` };
}

export function atMostOne(...fields: string[]): Rule {
  return { rule: `${countSet(fields)} <= 1`, message: `Set at most one of ${fields.join(', ')}.` };
}

export function atLeastOne(...fields: string[]): Rule {
  const rule = fields.map((field) => `has(self.${field})`).join(' || ');
  return { rule, message: `Set at least one of ${fields.join(', ')}.` };
}

/** Any one of the others will do. */
export function needs(field: string, ...others: string[]): Rule {
  return {
    rule: [`!has(self.${field})`, ...others.map((other) => `has(self.${other})`)].join(' || '),
    message: `${field} needs ${others.join(' or ')}.`,
    fieldPath: `.${field}`,
  };
}
