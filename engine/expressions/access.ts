import { printJson } from '../values/json.ts';
import { merged } from '../values/map-shapes.ts';
import {
  describeKind,
  fromBigInt,
  getField,
  isAnyMap,
  isList,
  mapEntries,
  MixedMap,
  setField,
} from '../values/value.ts';
import type { MapKey, Value, ValueMap } from '../values/value.ts';
import { refuse } from './errors.ts';
import type { Meter } from './meter.ts';

const MAP_ENTRY_STEPS = 30;
/** V8 hashes a string of this length or more by its length alone, so each such key may be compared with every other. */
const LONG_KEY = 16_384;

/** Undefined where the map has no such key. */
export function lookUp(map: ValueMap | MixedMap, key: Value): Value | undefined {
  if (map instanceof MixedMap) return map.entries.get(toMapKey(key) ?? NaN);
  return typeof key === 'string' ? getField(map, key) : undefined;
}

/** Undefined where the field is missing, as it is in null. */
export function findField(target: Value, name: string): Value | undefined {
  if (target === null) return undefined;
  if (isAnyMap(target)) return lookUp(target, name);
  return refuse(`cannot read the field ${printJson(name)} of ${describeKind(target)}`);
}

export function index(target: Value, key: Value): Value {
  if (target === null || key === null) return null;
  if (isAnyMap(target)) return lookUp(target, key) ?? null;
  if (!isList(target)) refuse(`cannot index ${describeKind(target)}`);
  if (typeof key !== 'bigint' && !Number.isInteger(key)) refuse(`a list's index must be a whole number`);
  const item = target[Number(key)];
  return item === undefined ? refuse(`index ${printJson(key)} is outside a list of ${target.length}`) : item;
}

function toMapKey(key: Value): MapKey | undefined {
  if (typeof key === 'number') return Number.isInteger(key) ? fromBigInt(BigInt(key)) : undefined;
  return typeof key === 'object' ? undefined : key;
}

/** Pays for making a map of them. */
export function chargeEntries(pairs: readonly (readonly [Value, Value])[], meter: Meter): void {
  chargeKeys(
    pairs.map(([key]) => key),
    meter,
  );
}

function chargeKeys(keys: readonly Value[], meter: Meter): void {
  meter.charge(MAP_ENTRY_STEPS * keys.length);
  let longKeys = 0;
  for (const key of keys) {
    if (typeof key === 'string') meter.chargeText(key.length < LONG_KEY ? key.length : key.length * ++longKeys);
  }
}

/** Where both have a key, `b` wins. */
export function mergeMaps(a: ValueMap | MixedMap, b: ValueMap | MixedMap, meter: Meter): Value {
  if (a instanceof MixedMap || b instanceof MixedMap) {
    const entries = [...mapEntries(a), ...mapEntries(b)];
    chargeEntries(entries, meter);
    return buildMap([...new Map(entries)]);
  }
  chargeKeys(Object.keys(a).concat(Object.keys(b)), meter);
  return merged(a, b);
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
