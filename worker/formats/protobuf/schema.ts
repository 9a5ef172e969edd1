import { createRequire } from 'node:module';
import protobuf, { type Field, type INamespace, type Namespace, type Root, type Type } from 'protobufjs';
import type { SchemaSource } from '../format.ts';

/** Files that a registry knows by itself, so that a schema imports them with no reference. By package and content. */
const BUILT_IN: Readonly<Record<string, string>> = {
  'confluent/type/decimal.proto': 'message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }',
  'google/type/date.proto': 'message Date { int32 year = 1; int32 month = 2; int32 day = 3; }',
  'google/type/dayofweek.proto': `enum DayOfWeek { DAY_OF_WEEK_UNSPECIFIED = 0; MONDAY = 1; TUESDAY = 2; WEDNESDAY = 3;
    THURSDAY = 4; FRIDAY = 5; SATURDAY = 6; SUNDAY = 7; }`,
  'google/type/decimal.proto': 'message Decimal { string value = 1; }',
  'google/type/latlng.proto': 'message LatLng { double latitude = 1; double longitude = 2; }',
  'google/type/money.proto': 'message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }',
  'google/type/timeofday.proto':
    'message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }',
};

/** Gives the file's own top-level messages, in order. */
export function parseSchema({ text, references }: SchemaSource): Type[] {
  const root = new protobuf.Root();
  const main = protobuf.parse(text, root, { keepCase: true });
  const messages = messagesIn(main.package ? root.define(main.package) : root);
  const imports = new Set(main.imports);
  const given = references.filter(({ name }) => !name.startsWith('google/protobuf/'));
  for (const reference of given) {
    for (const name of protobuf.parse(reference.text, root, { keepCase: true }).imports ?? []) imports.add(name);
  }
  for (const name of imports) if (!given.some((reference) => reference.name === name)) addBuiltIn(root, name);
  root.resolveAll();
  if (messages.length === 0) throw new Error('it defines no message');
  return messages;
}

/** An unknown import is no fault until one of its types is used: many hold only options. */
function addBuiltIn(root: Root, file: string): void {
  if (Object.hasOwn(BUILT_IN, file)) {
    const name = file.split('/').slice(0, -1).join('.');
    protobuf.parse(`syntax = "proto3"; package ${name}; ${BUILT_IN[file]}`, root, { keepCase: true });
  } else if (file === 'google/protobuf/descriptor.proto') {
    root.addJSON(
      (createRequire(import.meta.url)('protobufjs/google/protobuf/descriptor.json') as INamespace).nested ?? {},
    );
  } else if (file.startsWith('google/protobuf/')) {
    root.addJSON(protobuf.common.get(file)?.nested ?? {});
  }
}

export function messagesIn(namespace: Namespace): Type[] {
  return namespace.nestedArray.filter((nested) => nested instanceof protobuf.Type);
}

/** A message by its full or short name, and its indexes: its place among its siblings, from the outermost in. */
export function findMessage(messages: readonly Type[], name?: string): { type: Type; indexes: number[] } {
  const all = (types: readonly Type[], outer: number[]): { type: Type; indexes: number[] }[] =>
    types.flatMap((type, index) => [{ type, indexes: [...outer, index] }, ...all(messagesIn(type), [...outer, index])]);
  const candidates = all(messages, []).sort((a, b) => a.indexes.length - b.indexes.length);
  const found = candidates.find(({ type }) => name === undefined || `.${type.fullName}`.endsWith(`.${name}`));
  if (!found) throw new Error(`it has no message "${name}", only ${messages.map((type) => type.name).join(', ')}`);
  return found;
}

/** A registry prints a map as the repeated entry message that it is on the wire. */
export function entryType(field: Field): Type | undefined {
  const type = field.resolvedType;
  return field.repeated && type instanceof protobuf.Type && type.getOption('map_entry') === true ? type : undefined;
}
