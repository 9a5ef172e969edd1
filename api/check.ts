import { Ajv } from 'ajv';
import type { ValidateFunction } from 'ajv';
import { explainErrors } from './explain.ts';
import type { WrittenFlow } from './flow.ts';
import type { KafkaConnection } from './kafka.ts';
import { CONNECTION_KIND, FLOW_KIND, manifestSchema, SNAPSHOT_KIND, STORE_KIND } from './kinds.ts';
import type { Problem } from './problem.ts';
import { RuleChecker } from './rules.ts';
import { childSchema, isObject } from './schema.ts';
import type { Schema } from './schema.ts';
import type { FlowSnapshot } from './snapshot.ts';
import type { WindowStore } from './store.ts';

/** Gives a copy of its input with the defaults filled in, or else at least one problem. */
export type Check<T> = (input: unknown, options?: CheckOptions) => T | Problem[];

export interface CheckOptions {
  /** An API server has admitted it, and so has checked its CEL rules. */
  readonly admitted?: boolean;
}

/** What the API server checks. Expressions and how steps fit together are the engine's to check. */
export const checkFlow = checker<WrittenFlow>(manifestSchema(FLOW_KIND));
export const checkStore = checker<WindowStore>(manifestSchema(STORE_KIND));
export const checkConnection = checker<KafkaConnection>(manifestSchema(CONNECTION_KIND));
export const checkSnapshot = checker<FlowSnapshot>(manifestSchema(SNAPSHOT_KIND));

export function checker<T>(schema: Schema): Check<T> {
  const rules = new RuleChecker();
  let validate: ValidateFunction | undefined;
  let calls = 0;
  return (input, { admitted = false } = {}) => {
    const value = copyWithoutNulls(input, schema);
    // Most commands check one valid manifest, which uses little of a schema that is slow to compile.
    const passedQuickly = calls++ === 0 && compile(partReachedBy([value], schema))(value);
    if (!passedQuickly) {
      validate ??= compile(schema);
      if (!validate(value)) return explainErrors(validate.errors ?? [], input);
    }
    const problems = admitted ? [] : rules.check(value, schema);
    return problems.length > 0 ? problems : (value as T);
  };
}

function compile(schema: Schema): ValidateFunction {
  // A command checks a few manifests and ends, so compiling fast matters more than checking fast.
  const quick = { meta: false, validateSchema: false, messages: false, code: { optimize: false } };
  const lenient = { strict: false, validateFormats: false };
  return new Ajv({ allErrors: true, useDefaults: true, verbose: true, ...quick, ...lenient }).compile(schema);
}

/** The schema without the fields that none of the values has, or gets by default. It judges those values the same. */
function partReachedBy(values: readonly unknown[], schema: Schema): Schema {
  if (schema.items) return { ...schema, items: partReachedBy(values.flat(), schema.items) };
  if (!schema.properties) return schema;
  const objects = values.filter(isObject);
  const fields = Object.entries(schema.properties).flatMap(([name, field]) => {
    const found = objects.map((object) => object[name] ?? field.default).filter((each) => each !== undefined);
    return found.length > 0 ? [[name, partReachedBy(found, field)] as const] : [];
  });
  return { ...schema, properties: Object.fromEntries(fields) };
}

/** The API server takes a known field that is null as left out. */
function copyWithoutNulls(value: unknown, schema: Schema | undefined): unknown {
  if (schema === undefined) return value;
  if (Array.isArray(value)) return value.map((item) => copyWithoutNulls(item, schema.items));
  if (!isObject(value)) return value;
  const fields = Object.entries(value)
    .filter(([name, field]) => field !== undefined && (field !== null || !schema.properties?.[name]))
    .map(([name, field]) => [name, copyWithoutNulls(field, childSchema(schema, name))]);
  return Object.fromEntries(fields);
}
