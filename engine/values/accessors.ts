/* eslint-disable @typescript-eslint/no-implied-eval */
/**
 * Functions that read one field. V8 tunes a property access to the name that it meets, and closures made
 * from one piece of source share that tuning, so `map[name]` there looks the name up for every event. Each of these
 * has source of its own. The name enters it only as a JSON string, which is never anything but a string literal.
 */
import type { Value } from './value.ts';

let generated = 0;

/**
 * Reads a field of what `target` gives, or of the argument's `event` if there is no target. A missing field of an
 * ordinary map is null, and any other value is left to `otherwise`. A field that is an object passes through `finish`.
 */
export function fieldReader<From extends { readonly event: Value }>(
  name: string,
  target: ((from: From) => Value) | undefined,
  otherwise: (map: Value) => Value,
  finish: (field: Value) => Value,
): (from: From) => Value {
  const isOrdinary = name in Object.prototype ? 'false' : 'map?.constructor === Object';
  const source = `return (from) => {
    const map = ${target ? 'target(from)' : 'from.event'};
    const field = ${isOrdinary} ? map[${JSON.stringify(name)}] ?? null : otherwise(map);
    return typeof field === 'object' ? finish(field) : field;
  }`;
  return generate(source, { target, otherwise, finish });
}

/** A name as the key of an object literal. There, a `__proto__` that is not computed would set the prototype. */
export function literalKey(name: string): string {
  return name === '__proto__' ? '["__proto__"]' : JSON.stringify(name);
}

/** Runs source that returns a function, with these names in its scope. */
export function generate<Made>(source: string, names: Readonly<Record<string, unknown>>): Made {
  // V8 would give source that it has met before the same tuning.
  const unique = `'use strict'; ${source} // ${generated++}`;
  return (new Function(...Object.keys(names), unique) as (...values: unknown[]) => Made)(...Object.values(names));
}
