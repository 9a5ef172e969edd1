import { Ajv, type AnySchema, type Options } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { RE2JS } from 're2js';
import { printJson } from '../../../engine/values/json.ts';
import type { SchemaLanguage } from '../format.ts';
import { schemaRefusal } from '../scalars.ts';
import { jsonReader } from './decode.ts';

export const JSON_SCHEMA: SchemaLanguage = {
  type: 'JSON',

  reader: (_, { fields }) => ({ decode: jsonReader(fields).decode, typeName: () => null }),

  encoder({ text, references }) {
    const ajv = validatorFor(text);
    for (const reference of references) ajv.addSchema(parseSchema(reference.text), reference.name);
    const validate = ajv.compile(parseSchema(text));
    return (value) => {
      const json = printJson(value);
      if (validate(JSON.parse(json))) return json;
      const [error] = validate.errors ?? [];
      const extra: unknown = error?.params.additionalProperty;
      const problem = `${error?.message}${typeof extra === 'string' ? ` (${extra})` : ''}`;
      throw schemaRefusal(error?.instancePath.slice(1).replaceAll('/', '.') ?? '', problem);
    };
  },
};

function validatorFor(schema: string): Ajv {
  const options: Options = {
    strict: false,
    validateFormats: false,
    logger: false,
    ownProperties: true,
    code: { regExp },
  };
  if (schema.includes('json-schema.org/draft/2020-12')) return new Ajv2020(options);
  return schema.includes('json-schema.org/draft/2019-09') ? new Ajv2019(options) : new Ajv(options);
}

/** Patterns meet data, so they are RE2 here as they are in expressions. */
function regExp(pattern: string): { test: (text: string) => boolean; toString: () => string } {
  const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
  return { test: (text) => compiled.test(text), toString: () => pattern };
}
regExp.code = 're2';

/** Older drafts are read as draft 7, which Ajv does only if the schema does not name one. */
function parseSchema(text: string): AnySchema {
  const schema = JSON.parse(text) as AnySchema;
  if (typeof schema !== 'object') return schema;
  if ('$async' in schema) throw new Error('$async is not part of JSON Schema');
  return Object.fromEntries(Object.entries(schema).filter(([name]) => name !== '$schema' && name !== 'id'));
}
