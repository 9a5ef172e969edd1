import type { Reader } from 'protobufjs/minimal.js';
import { bytesTag, createReader, varintTag } from '../bytes/wire.ts';
import type { ByteWriter } from '../bytes/writer.ts';
import { readValue, writeValue } from '../values/codec.ts';
import { canonicalText } from '../values/key.ts';
import type { Value } from '../values/value.ts';
import type { Fold } from './aggregate.ts';
import { encodeParts } from './parts.ts';
import { readCount, unknownField } from './wire.ts';

const MEMBER = bytesTag(1);
const IN_PARTS = varintTag(2);

/** A JavaScript set throws beyond 2^24 members. */
const MAX_SET_SIZE = 2 ** 23;
/** So many are searched faster than a set is made. */
const FEW_MEMBERS = 32;

/** Stands for a value in a set. It is stored and hashed, so it never changes. */
export type Identity = string | number;

export function identityOf(value: Value): Identity {
  if (typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  if (typeof value === 'string' && !value.startsWith('\0')) return value;
  return `\0${canonicalText(value)}`;
}

class Distinct {
  unsaved: Identity[] = [];
  /** Members in parts that are yet to be restored. With it, a window's own entry is enough to tell the count. */
  absent = 0;
  /** All but the last are full. There are none while the members are few, and all in `unsaved`. */
  private sets: Set<Identity>[] | null = null;

  get size(): number {
    const { sets } = this;
    return this.absent + (sets === null ? this.unsaved.length : (sets.length - 1) * MAX_SET_SIZE + sets.at(-1)!.size);
  }

  add(member: Identity): void {
    const { unsaved } = this;
    if (this.sets === null && unsaved.length < FEW_MEMBERS) {
      for (let at = 0; at < unsaved.length; at++) if (unsaved[at] === member) return;
    } else if (!this.insert(member)) return;
    unsaved.push(member);
  }

  /** For a member that is in a part. Gives whether it was new. */
  insert(member: Identity): boolean {
    const sets = this.ownSets();
    for (let at = 0; at < sets.length - 1; at++) if (sets[at]!.has(member)) return false;
    const last = sets[sets.length - 1]!;
    const { size } = last;
    if (last.add(member).size === MAX_SET_SIZE) sets.push(new Set());
    return last.size > size;
  }

  markSaved(): void {
    this.ownSets();
    this.unsaved = [];
  }

  forEach(visit: (member: Identity) => void): void {
    if (this.sets === null) for (const member of this.unsaved) visit(member);
    else for (const set of this.sets) set.forEach(visit);
  }

  private ownSets(): Set<Identity>[] {
    return (this.sets ??= [new Set(this.unsaved)]);
  }
}

function writeMember(member: Identity, writer: ByteWriter): void {
  writeValue(writer.uint32(MEMBER), member);
}

function decode(reader: Reader, end: number): Distinct {
  const state = new Distinct();
  while (reader.pos < end) {
    const found = reader.uint32();
    if (found === MEMBER) state.add(readValue(reader) as Identity);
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
  add: (state, member) => state.add(member),
  merge(into, from) {
    from.forEach((member) => into.add(member));
    into.absent += from.absent;
  },
  result: (state) => state.size,
  encode: (state, writer) => state.forEach((member) => writeMember(member, writer)),
  decode,
  parts: {
    appends: false,
    cut(state) {
      const parts = encodeParts(state.unsaved, writeMember);
      if (parts.length === 0) return null;
      state.markSaved();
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
