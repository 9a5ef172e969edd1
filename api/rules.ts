import { createRequire } from 'node:module';
import type * as Cel from '@bufbuild/cel';
import type { CelInput } from '@bufbuild/cel';
import { formatDuration, parseDuration } from './duration.ts';
import type { Rule } from './fields.ts';
import { LIMITS } from './limits.ts';
import type { FieldPath, Problem } from './problem.ts';
import { isRfc3339 } from './rfc3339.ts';
import { childSchema, isObject } from './schema.ts';
import type { Schema } from './schema.ts';

type Program = (bindings: { self: CelInput }) => unknown;

/** Evaluates a schema's CEL rules as the API server does, on a value that already has the schema's shape. */
export class RuleChecker {
  private readonly programs = new Map<string, Program>();
  private environment: ReturnType<typeof Cel.celEnv> | undefined;

  check(value: unknown, schema: Schema, path: FieldPath = []): Problem[] {
    const problems = (schema.rules ?? [])
      .filter((rule) => !rule.rule.includes('oldSelf') && !this.holds(rule, value, schema))
      .map(({ message, fieldPath = '' }): Problem => ({ path: [...path, ...fieldPath.split('.').slice(1)], message }));
    const fault = typeof value === 'string' ? textFault(value, schema) : undefined;
    if (fault !== undefined) problems.push({ path, message: fault });
    for (const [name, child] of children(value)) {
      const inner = childSchema(schema, name);
      if (inner) problems.push(...this.check(child, inner, [...path, name]));
    }
    return problems;
  }

  private holds({ rule }: Rule, value: unknown, schema: Schema): boolean {
    let program = this.programs.get(rule);
    if (program === undefined) {
      // Slow to load, and a worker under the operator checks no rule.
      const { celEnv, parse, plan } = createRequire(import.meta.url)('@bufbuild/cel') as typeof Cel;
      program = plan((this.environment ??= celEnv()), parse(rule));
      this.programs.set(rule, program);
    }
    return program({ self: toCel(value, schema) }) === true;
  }
}

function children(value: unknown): [string | number, unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isObject(value) ? Object.entries(value) : [];
}

/** As on the server, a rule sees only the fields that the schema names. */
function toCel(value: unknown, schema: Schema): CelInput {
  if (typeof value === 'number' && Number.isInteger(value)) return BigInt(value);
  if (typeof value !== 'object' || value === null) return value as CelInput;
  const known = children(value).flatMap(([name, child]) => {
    const inner = childSchema(schema, name);
    return inner ? [[String(name), toCel(child, inner)] as const] : [];
  });
  return Array.isArray(value) ? known.map(([, item]) => item) : new Map(known);
}

/** What neither a pattern nor the server's CEL can tell. In a cluster, the operator reports these. */
function textFault(text: string, { textKind }: Schema): string | undefined {
  if (textKind === 'duration' && Math.abs(parseDuration(text)) > LIMITS.durationMs) {
    return `A duration may be at most ${formatDuration(LIMITS.durationMs)}.`;
  }
  if (textKind === 'time' && /^\d/.test(text) && !isRfc3339(text)) return `There is no such time as ${text}.`;
  return undefined;
}
