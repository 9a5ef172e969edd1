// Rows as Ignite's binary objects: a header, the fields, and a footer of the fields' offsets.
import { createHash } from 'node:crypto';
import { showableTime } from '../schema.ts';
import type { Row, StoredRow, TaskAddress } from '../store.ts';
import { KEY, VALUE, type ObjectShape } from './schema.ts';
import { javaHash, TYPE, type Reader, type Writer } from './wire.ts';

const HEADER_BYTES = 24;
const FORMAT_VERSION = 1;
const FLAG = { userType: 0x01, hasSchema: 0x02, byteOffsets: 0x08, shortOffsets: 0x10, compactFooter: 0x20 };
const SCHEMA_ID_AT = 16;

const idOf = (name: string): number => javaHash(name.toLowerCase());

/** FNV-1 over the fields' ids. */
function schemaIdOf(fieldIds: readonly number[]): number {
  let hash = 0x811c9dc5 | 0;
  for (const id of fieldIds) {
    for (let shift = 0; shift < 32; shift += 8) hash = Math.imul(hash ^ ((id >> shift) & 0xff), 0x01000193);
  }
  return hash;
}

class BinaryType {
  private readonly shape: ObjectShape;
  private readonly typeId: number;
  private readonly fieldIds: number[];
  readonly schemaId: number;

  constructor(shape: ObjectShape) {
    this.shape = shape;
    this.typeId = idOf(shape.typeName);
    this.fieldIds = Object.keys(shape.fields).map(idOf);
    this.schemaId = schemaIdOf(this.fieldIds);
  }

  /** The body of the request that tells a cluster which field each offset of a footer belongs to. */
  describe(out: Writer): void {
    const affinityField = null;
    out.int(this.typeId).string(this.shape.typeName).string(affinityField).int(this.fieldIds.length);
    for (const [name, type] of Object.entries(this.shape.fields)) out.string(name).int(TYPE[type]).int(idOf(name));
    const isEnum = 0;
    const schemas = 1;
    out.byte(isEnum).int(schemas).int(this.schemaId).int(this.fieldIds.length);
    for (const id of this.fieldIds) out.int(id);
  }

  /** Completes the object that starts at `start`, given where each field starts. */
  seal(out: Writer, start: number, fields: readonly number[]): void {
    const footer = out.length;
    let hash = 1;
    const { buffer } = out;
    for (let at = start + HEADER_BYTES; at < footer; at++) {
      hash = (Math.imul(hash, 31) + (((buffer[at] as number) << 24) >> 24)) | 0;
    }
    const furthest = (fields.at(-1) ?? start) - start;
    const width = furthest < 0x100 ? 'byte' : furthest < 0x10000 ? 'short' : 'int';
    for (const field of fields) out[width](field - start);
    const end = out.length;
    const offsets = { byte: FLAG.byteOffsets, short: FLAG.shortOffsets, int: 0 }[width];
    out.length = start;
    out.byte(TYPE.OBJECT).byte(FORMAT_VERSION);
    out.short(FLAG.userType | FLAG.hasSchema | FLAG.compactFooter | offsets);
    out.int(this.typeId).int(hash);
    out.int(end - start).int(this.schemaId);
    out.int(footer - start);
    out.length = end;
  }
}

export const KEY_TYPE = new BinaryType(KEY);
export const VALUE_TYPE = new BinaryType(VALUE);

export function taskKeyOf({ job, task }: TaskAddress): bigint {
  return createHash('sha256').update(`${task}/${job}`).digest().readBigInt64BE();
}

export function writeKey(out: Writer, taskKey: bigint, id: number): void {
  const start = out.claim(HEADER_BYTES);
  const fields = [out.length, out.byte(TYPE.BIGINT).long(taskKey).length];
  out.byte(TYPE.BIGINT).long(id);
  KEY_TYPE.seal(out, start, fields);
}

export function writeValue(out: Writer, { job, task }: TaskAddress, row: Row): void {
  const start = out.claim(HEADER_BYTES);
  const time = showableTime(row.start);
  // Each field starts where the one before it ends.
  const fields = [
    out.length,
    out.byte(TYPE.BIGINT).long(row.version).length,
    out.byte(TYPE.BOOLEAN).byte(Number(row.closed)).length,
    out.byte(TYPE.VARBINARY).int(row.entry.length).raw(row.entry).length,
    out.string(job).length,
    out.byte(TYPE.INT).int(task).length,
    out.string(row.kind).length,
    out.string(row.step).length,
    out.string(row.key).length,
    (time === null ? out.byte(TYPE.NULL) : out.byte(TYPE.TIMESTAMP).long(time).int(0)).length,
  ];
  out.string(row.result);
  VALUE_TYPE.seal(out, start, fields);
}

/** Reads the leading fields of the next object, which a server sends wrapped in a byte array. */
function readObject<T>(reply: Reader, type: BinaryType, read: () => T): T | undefined {
  if (reply.byte() !== TYPE.WRAPPED) throw new RangeError('The reply holds something that is not a binary object.');
  const payload = reply.skip(reply.int());
  const start = payload + reply.int();
  const next = reply.at;
  if (reply.buffer.readInt32LE(start + SCHEMA_ID_AT) !== type.schemaId) return undefined;
  reply.at = start + HEADER_BYTES;
  const fields = read();
  reply.at = next;
  return fields;
}

function field(reply: Reader, type: number): Reader {
  if (reply.byte() !== type) throw new RangeError('A row has a field of the wrong type.');
  return reply;
}

/** A key and its value. Undefined for a row that someone else has rewritten, which so counts as lost. */
export function readRow(reply: Reader): StoredRow | undefined {
  const id = readObject(reply, KEY_TYPE, () => {
    field(reply, TYPE.BIGINT).skip(8);
    return field(reply, TYPE.BIGINT).long();
  });
  return readObject(reply, VALUE_TYPE, () => {
    if (id === undefined) return undefined;
    const version = field(reply, TYPE.BIGINT).long();
    const closed = field(reply, TYPE.BOOLEAN).byte() !== 0;
    return { id, version, closed, entry: field(reply, TYPE.VARBINARY).bytes() };
  });
}
