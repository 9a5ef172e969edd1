/* eslint-disable @typescript-eslint/no-implied-eval */
/**
 * Functions that read or write one field. V8 tunes a property access to the name that it meets, and closures made
 * from one piece of source share that tuning, so `map[name]` there looks the name up for every event. Each of these
 * has source of its own. The name enters it only as a JSON string, which is never anything but a string literal.
 */
import { setField, type Value } from './value.ts';

export type FieldWriter = (map: Record<string, Value>, value: Value) => void;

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
  return (new Function(...Object.keys(names), source) as (...values: unknown[]) => Made)(...Object.values(names));
}

export function fieldWriter(name: string): FieldWriter {
  if (name in Object.prototype) return (map, value) => setField(map, name, value);
  return new Function('map', 'value', `map[${JSON.stringify(name)}] = value`) as FieldWriter;
}
