import { ByteWriter } from '../bytes/writer.ts';

/** Less than this stays in the window's own entry, so that a small window is a single entry. */
const REST_BYTES = 2 * 1024;
const PART_BYTES = 256 * 1024;

const writer = new ByteWriter();

/**
 * Encodes members into parts, or gives none if they are too few to be worth one.
 * `write` is also given the member before, within the same part.
 */
export function encodeParts<Member>(
  members: readonly Member[],
  write: (member: Member, writer: ByteWriter, previous: Member | undefined) => void,
): Buffer[] {
  const parts: Buffer[] = [];
  if (members.length === 0) return parts;
  writer.reset();
  let previous: Member | undefined;
  for (const member of members) {
    write(member, writer, previous);
    previous = member;
    if (writer.length < PART_BYTES) continue;
    parts.push(writer.copy());
    writer.reset();
    previous = undefined;
  }
  if (writer.length >= (parts.length === 0 ? REST_BYTES : 1)) parts.push(writer.copy());
  return parts;
}
