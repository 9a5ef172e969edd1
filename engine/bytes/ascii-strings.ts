const SLOTS = 1 << 14;
/** Finding a longer one takes more time than making it. */
const MAX_LENGTH = 16;
const MAX_CREDIT = SLOTS;
/** How many strings are made afresh before the table gets another trial. */
const REST = 1 << 19;

/**
 * Makes the ASCII strings of one field. Making a string costs a call into C++, and keys repeat, so recent ones are
 * kept in a table. For a field that seldom repeats, such as an id, the table is set aside.
 */
export class AsciiStrings {
  private table: string[] | undefined;
  private credit = MAX_CREDIT;
  private resting = 0;

  read(bytes: Buffer, start: number, end: number): string {
    const length = end - start;
    if (length > MAX_LENGTH || (this.resting > 0 && this.resting-- > 0)) return bytes.toString('latin1', start, end);
    let hash = length;
    for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + bytes[at]!) | 0;
    const slot = (hash ^ (hash >>> 14)) & (SLOTS - 1);
    const table = (this.table ??= new Array<string>(SLOTS).fill(''));
    const known = table[slot]!;
    if (known.length === length && spells(known, bytes, start)) {
      if (this.credit < MAX_CREDIT) this.credit++;
      return known;
    }
    if (--this.credit === 0) [this.credit, this.resting] = [MAX_CREDIT, REST];
    return (table[slot] = bytes.toString('latin1', start, end));
  }
}

function spells(text: string, bytes: Buffer, start: number): boolean {
  for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) !== bytes[start + at]) return false;
  return true;
}
