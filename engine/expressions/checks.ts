import { suggest } from '../../api/suggest.ts';
import { ExpressionError } from './errors.ts';
import type { Builtin } from './functions/builtin.ts';
import { BUILTINS } from './functions/library.ts';
import { MACROS } from './macros.ts';
import type { Call, Name, Syntax } from './syntax.ts';
import { VARIABLES } from './variables.ts';

/** What other languages call our functions. */
const OTHER_NAMES = new Map(
  Object.entries({
    length: 'size',
    len: 'size',
    toLowerCase: 'lowerAscii',
    lower: 'lowerAscii',
    toUpperCase: 'upperAscii',
    upper: 'upperAscii',
    includes: 'contains',
    toString: 'string',
    str: 'string',
    float: 'double',
    max: 'math.greatest',
    min: 'math.least',
    some: 'exists',
    any: 'exists',
    every: 'all',
    orValue: 'coalesce',
  }),
);

/** `a.b.c` as text, if the syntax is no more than that. */
export function qualifiedName(syntax: Syntax, depth = 0): string | undefined {
  if (syntax.kind === 'name') return syntax.name;
  const target = syntax.kind === 'select' && depth < 2 ? qualifiedName(syntax.target, depth + 1) : undefined;
  return syntax.kind === 'select' && target ? `${target}.${syntax.field}` : undefined;
}

/** The end of a message about an unknown name: the nearest known one, or else all of them if they are few. */
export function nameAdvice(name: string, known: readonly string[]): string {
  const match = suggest(name, known);
  if (match !== undefined) return `; did you mean "${match}"?`;
  return known.length > 0 && known.length <= 12 ? `; known here: ${known.join(', ')}` : '';
}

export function unknownVariable(
  { name, column }: Name,
  known: readonly string[],
  { resultNames }: { readonly resultNames?: readonly string[] },
): ExpressionError {
  if (Object.hasOwn(VARIABLES, name)) {
    return new ExpressionError(`"${name}" is not available here; known here: ${known.join(', ')}`, column);
  }
  let advice = nameAdvice(name, known);
  if (known.includes('result') && resultNames?.includes(name)) advice = `; did you mean "result.${name}"?`;
  else if (known.includes('event') && !advice.endsWith('?')) {
    advice = `; did you mean "event.${name}", or the text '${name}' in quotes?`;
  }
  return new ExpressionError(`unknown variable "${name}"${advice}`, column);
}

export function unknownFunction({ name, target, column }: Call): ExpressionError {
  if (MACROS.has(name)) return new ExpressionError(`${name}() is a method: write items.${name}(item, ...)`, column);
  const written =
    target?.kind === 'name' && ['math', 'strings'].includes(target.name) ? `${target.name}.${name}` : name;
  const known = [...BUILTINS.keys(), ...MACROS.keys(), 'has', 'type', 'coalesce'];
  const meant = OTHER_NAMES.get(name) ?? known.find((candidate) => candidate.endsWith(`.${name}`));
  if (known.includes(name)) return new ExpressionError(`${name}() is not a method: write ${name}(value)`, column);
  const advice = meant ? `; did you mean "${meant}"?` : nameAdvice(written, known);
  return new ExpressionError(`unknown function "${written}"${advice}`, column);
}

export function checkCall(name: string, builtin: Builtin, isMethod: boolean, count: number, column: number): void {
  if (builtin.style === (isMethod ? 'function' : 'method')) {
    const advice = isMethod ? `is not a method: write ${name}(value)` : `is a method: write value.${name}(...)`;
    throw new ExpressionError(`${name}() ${advice}`, column);
  }
  const most = builtin.parameters.length - Number(isMethod);
  const least = most - (builtin.optional ?? 0);
  if (count >= least && (count <= most || builtin.variadic)) return;
  const wanted = builtin.variadic ? `at least ${least}` : least === most ? `${most}` : `${least} or ${most}`;
  throw new ExpressionError(`${name}() takes ${wanted} argument${most === 1 ? '' : 's'}, not ${count}`, column);
}
