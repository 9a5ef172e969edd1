import { GROUP, VERSION } from './fields.ts';
import { manifestSchema } from './kinds.ts';
import type { Kind } from './kinds.ts';
import { mapSchema, requiredFields } from './schema.ts';
import type { Schema } from './schema.ts';

const SCALE = {
  specReplicasPath: '.spec.replicas',
  statusReplicasPath: '.status.replicas',
  labelSelectorPath: '.status.selector',
};

export function crdName({ plural }: Kind): string {
  return `${plural}.${GROUP}`;
}

/** It holds nothing that the API server would drop or add, so GitOps tools see no drift. */
export function buildCrd(kind: Kind): object {
  const root: Schema = {
    description: kind.description,
    type: 'object',
    required: ['spec'],
    properties: {
      apiVersion: { type: 'string' },
      kind: { type: 'string' },
      metadata: { type: 'object' },
      spec: kind.spec,
      status: kind.status,
    },
    rules: kind.rules,
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: crdName(kind) },
    spec: {
      group: GROUP,
      scope: 'Namespaced',
      names: {
        kind: kind.kind,
        listKind: `${kind.kind}List`,
        plural: kind.plural,
        singular: kind.kind.toLowerCase(),
        shortNames: kind.shortNames,
        categories: ['mullion'],
      },
      versions: [
        {
          name: VERSION,
          served: true,
          storage: true,
          subresources: { status: {}, ...(kind.scalable && { scale: SCALE }) },
          additionalPrinterColumns: kind.columns,
          schema: { openAPIV3Schema: mapSchema(root, structural) },
        },
      ],
    },
  };
}

function structural(schema: Schema): Schema {
  const { description, type, additionalProperties, uniqueItems, minLength, properties } = schema;
  return withoutEmpty({
    description,
    type,
    ...standard(schema),
    minLength: minLength || undefined,
    // The server prunes unknown fields, and refuses a schema that forbids them.
    additionalProperties: additionalProperties || undefined,
    properties: Object.keys(properties ?? {}).length > 0 ? properties : undefined,
    uniqueItems: undefined,
    ...(uniqueItems === true && { 'x-kubernetes-list-type': 'set' }),
    'x-kubernetes-validations': schema.rules,
  });
}

/** For editors. It has every check but the CEL rules. */
export function buildJsonSchema(kinds: readonly Kind[]): object {
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Mullion manifests',
    allOf: kinds.map((kind) => ({
      if: { type: 'object', required: ['kind'], properties: { kind: { const: kind.kind } } },
      then: mapSchema(manifestSchema(kind), (schema) =>
        withoutEmpty({
          ...standard(schema),
          'x-kubernetes-preserve-unknown-fields': undefined,
          'x-kubernetes-int-or-string': undefined,
        }),
      ),
    })),
  };
}

function standard(schema: Schema): Schema {
  return { ...schema, required: requiredFields(schema), rules: undefined, expects: undefined, textKind: undefined };
}

function withoutEmpty(schema: Schema): Schema {
  const isEmpty = (value: unknown): boolean => value === undefined || (Array.isArray(value) && value.length === 0);
  return Object.fromEntries(Object.entries(schema).filter(([, value]) => !isEmpty(value)));
}
