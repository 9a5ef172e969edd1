import { Ajv } from 'ajv';
import type { ValidateFunction } from 'ajv';
import { explainErrors } from './explain.ts';
import type { AggregationFlow } from './flow.ts';
import { FLOW_KIND, manifestSchema, STORE_KIND } from './kinds.ts';
import type { Problem } from './problem.ts';
import { RuleChecker } from './rules.ts';
import { childSchema, isObject } from './schema.ts';
import type { Schema } from './schema.ts';
import type { WindowStore } from './store.ts';

/** Gives a copy of its input with the defaults filled in, or else at least one problem. */
export type Check<T> = (input: unknown, options?: CheckOptions) => T | Problem[];

export interface CheckOptions {
  /** An API server has admitted it, and so has checked its CEL rules. */
  readonly admitted?: boolean;
}

/** What the API server checks. Expressions and how steps fit together are the engine's to check. */
export const checkFlow = checker<AggregationFlow>(manifestSchema(FLOW_KIND));
export const checkStore = checker<WindowStore>(manifestSchema(STORE_KIND));

export function checker<T>(schema: Schema): Check<T> {
  const rules = new RuleChecker();
  let validate: ValidateFunction | undefined;
  return (input, { admitted = false } = {}) => {
    validate ??= compile(schema);
    const value = copyWithoutNulls(input, schema);
    if (!validate(value)) return explainErrors(validate.errors ?? [], input);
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
