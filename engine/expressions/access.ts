import { printJson } from '../values/json.ts';
import { describeKind, fromBigInt, getField, isList, isMap, MixedMap, setField } from '../values/value.ts';
import type { MapKey, Value, ValueMap } from '../values/value.ts';
import { refuse } from './errors.ts';

/** Undefined where the map has no such key. */
export function lookUp(map: ValueMap | MixedMap, key: Value): Value | undefined {
  if (map instanceof MixedMap) return map.entries.get(toMapKey(key) ?? NaN);
  return typeof key === 'string' ? getField(map, key) : undefined;
}

/** Undefined where the field is missing, as it is in null. */
export function findField(target: Value, name: string): Value | undefined {
  if (target === null) return undefined;
  if (isMap(target) || target instanceof MixedMap) return lookUp(target, name);
  return refuse(`cannot read the field ${printJson(name)} of ${describeKind(target)}`);
}

export function index(target: Value, key: Value): Value {
  if (target === null || key === null) return null;
  if (isMap(target) || target instanceof MixedMap) return lookUp(target, key) ?? null;
  if (!isList(target)) refuse(`cannot index ${describeKind(target)}`);
  if (typeof key !== 'bigint' && !Number.isInteger(key)) refuse(`a list's index must be a whole number`);
  const item = target[Number(key)];
  return item === undefined ? refuse(`index ${printJson(key)} is outside a list of ${target.length}`) : item;
}

function toMapKey(key: Value): MapKey | undefined {
  if (typeof key === 'number') return Number.isInteger(key) ? fromBigInt(BigInt(key)) : undefined;
  return typeof key === 'object' ? undefined : key;
}

export function buildMap(pairs: readonly (readonly [Value, Value])[]): Value {
  const entries = new Map<MapKey, Value>();
  for (const [key, value] of pairs) {
    const mapKey = toMapKey(key) ?? refuse(`a map's key must be a string, a whole number or a bool`);
    if (entries.has(mapKey)) refuse(`the map has the key ${printJson(key)} twice`);
    entries.set(mapKey, value);
  }
  if (pairs.some(([key]) => typeof key !== 'string')) return new MixedMap(entries);
  const map: Record<string, Value> = {};
  for (const [key, value] of entries) setField(map, key as string, value);
  return map;
}
