import protobuf, { type Field, type Long, type Type } from 'protobufjs';
import { buildMap } from '../../../engine/expressions/access.ts';
import type { FieldTree } from '../../../engine/record.ts';
import { fromBigInt, setField, type Value, type ValueMap } from '../../../engine/values/value.ts';
import { shortenFloat } from '../scalars.ts';
import { entryType } from './schema.ts';
import { WELL_KNOWN } from './well-known.ts';

type Message = Readonly<Record<string, unknown>>;

/** From what protobufjs decoded to a value. */
export type Convert = (decoded: unknown) => Value;

export class ReaderCompiler {
  /** A message may hold itself, so its converter is known here before its fields' are made. */
  private readonly whole = new Map<Type, Convert>();

  message(type: Type, tree: FieldTree): Convert {
    const wellKnown = WELL_KNOWN.get(type.fullName);
    const wanted = wellKnown ? true : tree;
    const known = wanted === true && this.whole.get(type);
    if (known) return known;
    const fields: { name: string; convert: Convert; isAlwaysThere: boolean }[] = [];
    const toMap = (decoded: unknown): ValueMap => {
      const map: Record<string, Value> = {};
      const message = decoded as Message;
      for (const { name, convert, isAlwaysThere } of fields) {
        if (isAlwaysThere || Object.hasOwn(message, name)) setField(map, name, convert(message[name]));
      }
      return map;
    };
    const convert: Convert = wellKnown ? (decoded) => wellKnown.read(toMap(decoded)) : toMap;
    if (wanted === true) this.whole.set(type, convert);
    for (const field of type.fieldsArray) {
      const below = wanted === true || wanted.get(field.name);
      if (below) fields.push({ name: field.name, convert: this.field(field, below), isAlwaysThere: hasDefault(field) });
    }
    return convert;
  }

  private field(field: Field, tree: FieldTree): Convert {
    if (field instanceof protobuf.MapField) {
      const convert = this.single(field, true);
      const readKey = keyReader(field.keyType);
      return (decoded) =>
        buildMap(Object.entries(decoded as Message).map(([key, item]) => [readKey(key), convert(item)]));
    }
    if (!field.repeated) return this.single(field, tree);
    const convert = this.single(field, true);
    if (!entryType(field)) return (decoded) => (decoded as unknown[]).map(convert);
    return (decoded) => {
      const entries = (decoded as unknown[]).map(convert) as ValueMap[];
      return buildMap([...new Map(entries.map(({ key = null, value = null }) => [key, value]))]);
    };
  }

  private single({ type, resolvedType }: Field, tree: FieldTree): Convert {
    if (resolvedType instanceof protobuf.Type) {
      const convert = this.message(resolvedType, tree);
      return (decoded) => (decoded === null ? null : convert(decoded));
    }
    // A number that the schema does not name, from a newer producer, stays a number.
    if (resolvedType) return (decoded) => resolvedType.valuesById[decoded as number] ?? (decoded as number);
    if (type.endsWith('64')) return (decoded) => readLong(decoded as Long | number, type);
    if (type === 'float') return (decoded) => shortenFloat(decoded as number);
    return type === 'bytes' ? (decoded) => new Uint8Array(decoded as Uint8Array) : (decoded) => decoded as Value;
  }
}

/** Whether a field that is not on the wire still has a value, as a plain proto3 scalar has. */
function hasDefault(field: Field): boolean {
  if (field.repeated || field.map) return true;
  if (field.partOf || field.resolvedType instanceof protobuf.Type) return false;
  const isEntry = field.parent?.getOption('map_entry') === true;
  return !field.hasPresence || isEntry || field.getOption('default') !== undefined;
}

function readLong(long: Long | number, type: string): Value {
  if (typeof long === 'number') return long;
  const isUnsigned = type === 'uint64' || type === 'fixed64';
  const high = isUnsigned ? long.high >>> 0 : long.high | 0;
  const near = high * 2 ** 32 + (long.low >>> 0);
  return Number.isSafeInteger(near) ? near : fromBigInt((BigInt(high) << 32n) + BigInt(long.low >>> 0));
}

function keyReader(type: string): (key: string) => Value {
  if (type === 'string') return (key) => key;
  if (type === 'bool') return (key) => key === 'true';
  return type.endsWith('64') ? (key) => readLong(protobuf.util.longFromHash(key), type) : Number;
}
