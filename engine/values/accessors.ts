/* eslint-disable @typescript-eslint/no-implied-eval */
/**
 * Functions that read or write one field. V8 tunes a property access to the name that it meets, and closures made
 * from one piece of source share that tuning, so `map[name]` there looks the name up for every event. Each of these
 * has source of its own. The name enters it only as a JSON string, which is never anything but a string literal.
 */
import { setField, type Value } from './value.ts';

export type FieldReader = (map: Value) => Value;
export type FieldWriter = (map: Record<string, Value>, value: Value) => void;

/** Reads the field of an ordinary map, as null if it is missing, and leaves any other value to `otherwise`. */
export function fieldReader(name: string, otherwise: FieldReader): FieldReader {
  if (name in Object.prototype) return otherwise;
  const source = `return (map) => map?.constructor === Object ? map[${JSON.stringify(name)}] ?? null : otherwise(map)`;
  return (new Function('otherwise', source) as (otherwise: FieldReader) => FieldReader)(otherwise);
}

export function fieldWriter(name: string): FieldWriter {
  if (name in Object.prototype) return (map, value) => setField(map, name, value);
  return new Function('map', 'value', `map[${JSON.stringify(name)}] = value`) as FieldWriter;
}
