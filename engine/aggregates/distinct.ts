import type { Reader } from 'protobufjs/minimal.js';
import { bytesTag, createReader, varintTag } from '../bytes/wire.ts';
import type { ByteWriter } from '../bytes/writer.ts';
import { readValue, writeValue } from '../values/codec.ts';
import { canonicalText } from '../values/key.ts';
import type { Value } from '../values/value.ts';
import type { Fold } from './aggregate.ts';
import { encodeParts } from './parts.ts';
import { decodeValueInput, encodeValueInput, readCount, unknownField } from './wire.ts';

const MEMBER = bytesTag(1);
const IN_PARTS = varintTag(2);

/** A JavaScript set throws beyond 2^24 members. */
const MAX_SET_SIZE = 2 ** 23;

/** Stands for a value in a set. It is stored and hashed, so it never changes. */
export type Identity = string | number;

export function identityOf(value: Value): Identity {
  if (typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  if (typeof value === 'string' && !value.startsWith('\0')) return value;
  return `\0${canonicalText(value)}`;
}

class Distinct {
  members = new Set<Identity>();
  /** Earlier sets that had no more room. */
  full: Set<Identity>[] | null = null;
  unsaved: Identity[] = [];
  /** Members in parts that are yet to be restored. With it, a window's own entry is enough to tell the count. */
  absent = 0;

  get size(): number {
    return this.members.size + (this.full?.length ?? 0) * MAX_SET_SIZE + this.absent;
  }

  /** Whether it was new. */
  insert(member: Identity): boolean {
    if (this.members.has(member) || this.full?.some((set) => set.has(member))) return false;
    if (this.members.add(member).size === MAX_SET_SIZE) {
      (this.full ??= []).push(this.members);
      this.members = new Set();
    }
    return true;
  }

  forEach(visit: (member: Identity) => void): void {
    this.full?.forEach((set) => set.forEach(visit));
    this.members.forEach(visit);
  }
}

function add(state: Distinct, member: Identity): void {
  if (state.insert(member)) state.unsaved.push(member);
}

function writeMember(member: Identity, writer: ByteWriter): void {
  writeValue(writer.uint32(MEMBER), member);
}

function decode(reader: Reader, end: number): Distinct {
  const state = new Distinct();
  while (reader.pos < end) {
    const found = reader.uint32();
    if (found === MEMBER) add(state, readValue(reader) as Identity);
    else if (found === IN_PARTS) state.absent = readCount(reader);
    else throw unknownField(found);
  }
  return state;
}

export const countDistinctFold: Fold<Distinct, Identity> = {
  scalar: true,
  small: false,
  ordered: false,
  create: () => new Distinct(),
  add,
  merge(into, from) {
    from.forEach((member) => add(into, member));
    into.absent += from.absent;
  },
  result: (state) => state.size,
  encode: (state, writer) => state.forEach((member) => writeMember(member, writer)),
  decode,
  encodeInput: encodeValueInput,
  decodeInput: decodeValueInput,
  parts: {
    cut(state) {
      const parts = encodeParts(state.unsaved, writeMember);
      if (parts.length === 0) return null;
      state.unsaved = [];
      return { replaces: false, parts };
    },
    encodeRest(state, writer) {
      for (const member of state.unsaved) writeMember(member, writer);
      const inParts = state.size - state.unsaved.length;
      if (inParts > 0) writer.uint32(IN_PARTS).uint64(inParts);
    },
    restore(state, part) {
      const { unsaved: members } = decode(createReader(part), part.length);
      for (const member of members) state.insert(member);
      state.absent -= members.length;
    },
  },
};
