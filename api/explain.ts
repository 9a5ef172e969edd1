import type { ErrorObject } from 'ajv';
import type { FieldPath, Problem } from './problem.ts';
import { isObject } from './schema.ts';
import type { Schema } from './schema.ts';
import { didYouMean, suggest } from './suggest.ts';

const TYPE_NAMES: Readonly<Record<string, string>> = {
  object: 'a map of fields',
  array: 'a list',
  string: 'text',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
};

/** Puts ajv's errors in a user's words, one for each field. */
export function explainErrors(errors: readonly ErrorObject[], input: unknown): Problem[] {
  const problems = new Map<string, Problem>();
  for (const error of errors) {
    if (error.schemaPath.includes('/anyOf/') || isMisspelt(error)) continue;
    const problem = explain(error, pathOf(error.instancePath, input));
    const id = JSON.stringify([problem.path, error.keyword === 'required' && problem.message]);
    if (!problems.has(id)) problems.set(id, problem);
  }
  return [...problems.values()];
}

function pathOf(pointer: string, input: unknown): FieldPath {
  let value = input;
  return pointer
    .split('/')
    .slice(1)
    .map((part) => {
      const name = Array.isArray(value) ? Number(part) : part.replaceAll('~1', '/').replaceAll('~0', '~');
      value = (value as Record<string, unknown> | undefined)?.[name];
      return name;
    });
}

/** A required field that is there under a wrong spelling is one mistake, not two. */
function isMisspelt({ keyword, params, data, parentSchema }: ErrorObject): boolean {
  if (keyword !== 'required' || !isObject(data)) return false;
  const known = Object.keys((parentSchema as Schema).properties ?? {});
  return Object.keys(data).some((name) => !known.includes(name) && suggest(name, known) === params.missingProperty);
}

function explain(error: ErrorObject, path: FieldPath): Problem {
  const schema = error.parentSchema as Schema;
  if (error.keyword === 'additionalProperties') {
    const name = String(error.params.additionalProperty);
    return { path: [...path, name], message: `Unknown field.${unknownFieldHint(name, schema)}` };
  }
  if (error.keyword === 'required') {
    const name = String(error.params.missingProperty);
    return {
      path: [...path, name],
      message: `This field is required. ${schema.properties?.[name]?.description ?? ''}`.trim(),
    };
  }
  return { path, message: valueFault(error, schema) };
}

function unknownFieldHint(name: string, schema: Schema): string {
  const fields = Object.entries(schema.properties ?? {});
  const known = fields.map(([field]) => field);
  if (known.length === 0) return ' This takes no fields: write {}.';
  const parents = fields.filter(([, field]) => Object.hasOwn(field.properties ?? {}, name)).map(([field]) => field);
  const misplaced = parents.length > 0 ? ` It belongs under ${parents.join(' or ')}.` : '';
  return didYouMean(name, known) || misplaced || ` The fields here are ${known.join(', ')}.`;
}

function valueFault({ keyword, params, data }: ErrorObject, schema: Schema): string {
  const limit = Number(params.limit);
  switch (keyword) {
    case 'type':
      return typeFault(data, schema);
    case 'enum':
      return `It must be ${alternatives(schema.enum ?? [])}, not ${show(data)}.${didYouMean(String(data), schema.enum ?? [])}`;
    case 'pattern':
      // The text is not repeated, since a URL or an address may hold a password.
      return `It must be ${schema.expects ?? `text that matches ${String(params.pattern)}`}.`;
    case 'anyOf':
      return `It must be ${schema.expects ?? 'of another type'}. Put a fraction in quotes.`;
    case 'minimum':
      return `It must be at least ${limit}.`;
    case 'maximum':
      return `It may be at most ${limit}.`;
    case 'minLength':
    case 'minItems':
    case 'minProperties':
      return limit === 1 ? 'It must not be empty.' : `It is too short: the least is ${limit}.`;
    case 'maxLength':
      return `It may have at most ${limit} characters.`;
    case 'maxItems':
    case 'maxProperties':
      return `It may have at most ${limit} entries.`;
    case 'uniqueItems':
      return `It lists ${show((data as unknown[])[Number(params.i)])} twice.`;
    default:
      return `It breaks the schema's "${keyword}" rule.`;
  }
}

function typeFault(value: unknown, schema: Schema): string {
  if (schema.textKind === 'expression' && value !== null) {
    return `It must be an expression, but YAML read it as ${kindOf(value)}. Put the whole expression in single quotes.`;
  }
  const wanted = schema.enum ? alternatives(schema.enum) : (schema.expects ?? TYPE_NAMES[schema.type ?? '']);
  const scalar = typeof value !== 'object';
  let hint = '';
  if (scalar && schema.type === 'array') hint = ' Put it in [brackets].';
  if (scalar && schema.type === 'string' && !schema.enum && !schema.textKind) hint = ' Put it in quotes.';
  if (typeof value === 'string' && /^(\d+|true|false)$/.test(value) && schema.type !== 'array')
    hint = ' Remove the quotes.';
  return `It must be ${wanted}, not ${kindOf(value)}.${hint}`;
}

function kindOf(value: unknown): string {
  if (value === null) return 'empty';
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'string') return 'text';
  return typeof value === 'object' ? 'a map' : `the ${typeof value} ${show(value)}`;
}

function alternatives(values: readonly string[]): string {
  return values.length < 2 ? values.join('') : `${values.slice(0, -1).join(', ')} or ${values.at(-1)}`;
}

function show(value: unknown): string {
  const text = typeof value === 'number' ? String(value) : JSON.stringify(value);
  return text.length > 60 ? `${text.slice(0, 60)}...` : text;
}
