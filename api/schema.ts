import type { Notes } from './fields.ts';

/** The JSON Schema keywords that `fields.ts` produces, for code that walks a schema. */
export interface Schema extends Notes {
  readonly type?: string;
  readonly description?: string;
  readonly default?: unknown;
  readonly enum?: readonly string[];
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly required?: readonly string[];
  readonly additionalProperties?: Schema | boolean;
  readonly items?: Schema;
  readonly [keyword: string]: unknown;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The schema of a field or an item, if the parent has one for it. */
export function childSchema(schema: Schema, name: string | number): Schema | undefined {
  if (typeof name === 'number') return schema.items;
  if (schema.properties && Object.hasOwn(schema.properties, name)) return schema.properties[name];
  return typeof schema.additionalProperties === 'object' ? schema.additionalProperties : undefined;
}

/** The fields that a user must write. */
export function requiredFields(schema: Schema): string[] {
  return (schema.required ?? []).filter((name) => schema.properties?.[name]?.default === undefined);
}

/** Rebuilds a schema from its leaves up. */
export function mapSchema(schema: Schema, change: (schema: Schema) => Schema): Schema {
  const { properties, items, additionalProperties } = schema;
  const fields = Object.entries(properties ?? {}).map(([name, field]) => [name, mapSchema(field, change)] as const);
  return change({
    ...schema,
    ...(properties && { properties: Object.fromEntries(fields) }),
    ...(items && { items: mapSchema(items, change) }),
    ...(typeof additionalProperties === 'object' && { additionalProperties: mapSchema(additionalProperties, change) }),
  });
}
