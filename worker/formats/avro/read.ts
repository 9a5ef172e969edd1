import type { FieldTree } from '../../../engine/record.ts';
import { generate, literalKey } from '../../../engine/values/accessors.ts';
import { tooDeep } from '../../../engine/values/json.ts';
import { MAX_NESTING, setField, type Value } from '../../../engine/values/value.ts';
import { HEAP_COST } from '../memory.ts';
import { shortenFloat } from '../scalars.ts';
import { readUtf8 } from '../text.ts';
import { malformed, type Cursor } from './cursor.ts';
import { logicalOf } from './logical.ts';
import type { AvroType, RecordType, ScalarType } from './schema.ts';

export type Read = (cursor: Cursor) => Value;

/** `false` for a value that is only passed over. */
type Wanted = FieldTree | false;

export class ReaderCompiler {
  /** A record may hold itself, so its reader is known here before its fields' are made. */
  private readonly records = new Map<Wanted, Map<RecordType, Read>>();

  compile(type: AvroType, wanted: Wanted): Read {
    switch (type.kind) {
      case 'record':
        return this.records.get(wanted)?.get(type) ?? this.record(type, wanted);
      case 'enum':
        return (cursor) => type.symbols[cursor.int()] ?? malformed('an enum has no such symbol');
      case 'union': {
        const branches = type.branches.map((branch) => this.compile(branch, wanted));
        return (cursor) => (branches[cursor.int()] ?? malformed('a union has no such branch'))(cursor);
      }
      case 'array':
        return nested(readArray(this.item(type.items, wanted !== false, 0), wanted !== false));
      case 'map':
        return nested(readMap(this.item(type.items, wanted !== false, HEAP_COST.name), wanted !== false));
      default:
        return wanted === false ? skipScalar(type) : readLogical(type);
    }
  }

  private item(type: AvroType, keep: boolean, extraCost: number): Read {
    const read = this.compile(type, keep);
    if (!keep) return read;
    const cost = heapCost(type) + extraCost;
    return (cursor) => {
      cursor.budget.charge(cost);
      return read(cursor);
    };
  }

  /** Each record has source of its own, so that V8 can inline its fields' readers and make its map in one step. */
  private record(type: RecordType, wanted: Wanted): Read {
    const known = this.records.get(wanted) ?? new Map<RecordType, Read>();
    this.records.set(
      wanted,
      known.set(type, (cursor) => read(cursor)),
    );
    const readers: Read[] = [];
    const [statements, kept]: [string[], string[]] = [[], []];
    let cost = wanted === false ? 0 : HEAP_COST.container;
    for (const [index, { name, type: fieldType }] of type.fields.entries()) {
      const below = typeof wanted === 'boolean' ? wanted : (wanted.get(name) ?? false);
      readers.push(this.compile(fieldType, below));
      statements.push(`const value${index} = readers[${index}](cursor);`);
      if (below === false) continue;
      kept.push(`${literalKey(name)}: value${index}`);
      cost += heapCost(fieldType);
    }
    const source = `return (cursor) => {
      cursor.countItem();
      cursor.budget.charge(${cost});
      ${statements.join('\n')}
      return { ${kept.join(', ')} };
    }`;
    const read: Read = nested(generate(source, { readers }));
    known.set(type, read);
    return read;
  }
}

/** What a value takes in its list or record. A record, a list's items and a string's text are charged as they are read. */
function heapCost(type: AvroType): number {
  if (type.kind === 'union') return Math.max(0, ...type.branches.map(heapCost));
  if (type.kind === 'array' || type.kind === 'map') return HEAP_COST.container;
  if (type.kind === 'bytes' || type.kind === 'fixed') return HEAP_COST.object;
  return 'attributes' in type && logicalOf(type) ? HEAP_COST.container : HEAP_COST.item;
}

function nested(read: Read): Read {
  return (cursor) => {
    if (++cursor.depth > MAX_NESTING) throw tooDeep();
    const value = read(cursor);
    cursor.depth--;
    return value;
  };
}

function eachItem(cursor: Cursor, visit: () => void): void {
  for (let count = cursor.block(); count > 0; count = count === 1 ? cursor.block() : count - 1) {
    cursor.countItem();
    visit();
  }
}

function readArray(item: Read, keep: boolean): Read {
  return (cursor) => {
    const list: Value[] = [];
    eachItem(cursor, () => (keep ? list.push(item(cursor)) : item(cursor)));
    return list;
  };
}

function readMap(item: Read, keep: boolean): Read {
  return (cursor) => {
    const map: Record<string, Value> = {};
    eachItem(cursor, () =>
      keep ? setField(map, readString(cursor), item(cursor)) : (skipBytes(cursor) ?? item(cursor)),
    );
    return map;
  };
}

function readString(cursor: Cursor): string {
  const start = cursor.take(cursor.int());
  cursor.budget.charge((cursor.at - start) * HEAP_COST.character);
  return readUtf8(cursor.bytes, start, cursor.at) ?? malformed('a string is not UTF-8');
}

function copyBytes(cursor: Cursor, count: number): Uint8Array {
  return new Uint8Array(cursor.bytes.subarray(cursor.take(count), cursor.at));
}

function skipBytes(cursor: Cursor, count = cursor.int()): Value {
  cursor.take(count);
  return null;
}

function skipScalar(type: ScalarType): Read {
  if (type.kind === 'float') return (cursor) => skipBytes(cursor, 4);
  return type.kind === 'string' || type.kind === 'bytes' ? skipBytes : readScalar(type);
}

function readLogical(type: ScalarType): Read {
  const read = readScalar(type);
  const logical = logicalOf(type);
  return logical ? (cursor) => logical.read(read(cursor)) : read;
}

function readScalar({ kind, attributes }: ScalarType): Read {
  switch (kind) {
    case 'null':
      return () => null;
    case 'boolean':
      return (cursor) => [false, true][cursor.bytes[cursor.take(1)]!] ?? malformed('a boolean is neither 0 nor 1');
    case 'int':
      return (cursor) => cursor.int();
    case 'long':
      return (cursor) => cursor.long();
    case 'float':
      return (cursor) => shortenFloat(cursor.bytes.readFloatLE(cursor.take(4)));
    case 'double':
      return (cursor) => cursor.bytes.readDoubleLE(cursor.take(8));
    case 'string':
      return readString;
    case 'bytes':
      return (cursor) => copyBytes(cursor, cursor.int());
    case 'fixed':
      return (cursor) => copyBytes(cursor, Number(attributes.size));
  }
}
