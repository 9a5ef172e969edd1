import type { FieldTree } from '../../../engine/record.ts';
import { parseJson } from '../../../engine/values/json.ts';
import { readNumeral } from '../../../engine/values/number.ts';
import { MAX_NESTING, setField, type Value } from '../../../engine/values/value.ts';
import { CLOSE_MAP, COLON, COMMA, FAILED, MINUS, OPEN_MAP, POINT, QUOTE, ZERO } from './skip.ts';
import { isDigit, skipNumber, skipPlain, skipSpace, skipString, skipValue } from './skip.ts';
import { AsciiStrings } from './strings.ts';

interface Field {
  readonly name: string;
  /** The name in UTF-8. */
  readonly bytes: Uint8Array;
  /** Undefined where all of the value is wanted. */
  readonly fields: readonly Field[] | undefined;
  readonly strings: AsciiStrings;
}

function planFields(tree: ReadonlyMap<string, FieldTree>): Field[] {
  return Array.from(tree, ([name, below]) => ({
    // V8 stores a property faster by a string that has already served as a property's name.
    name: Object.keys({ [name]: null })[0]!,
    bytes: new TextEncoder().encode(name),
    fields: below === true ? undefined : planFields(below),
    strings: new AsciiStrings(),
  }));
}

/** With no more digits than this, the digits and the power of ten are exact, and so their quotient is rightly rounded. */
const EXACT_DIGITS = 15;

/**
 * Hot code: it checks all of a JSON object, in place, and builds only the wanted fields.
 * It never refuses. What it does not accept goes to the plain path, so the two cannot differ on a refusal.
 */
export class Scanner {
  private readonly fields: readonly Field[];
  private bytes: Buffer = Buffer.alloc(0);
  private view = new DataView(this.bytes.buffer);
  /** The position after the value that was last read, or FAILED. */
  private next = FAILED;

  constructor(tree: ReadonlyMap<string, FieldTree>) {
    this.fields = planFields(tree);
  }

  /** Undefined for anything but a well-formed object. */
  scan(bytes: Buffer, start: number, end: number): Value | undefined {
    if (bytes !== this.bytes) {
      this.bytes = bytes;
      this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    }
    const at = skipSpace(bytes, start, end);
    if (bytes[at] !== OPEN_MAP) return undefined;
    const map = this.readMap(this.fields, at, end, 1);
    return this.next !== FAILED && skipSpace(bytes, this.next, end) === end ? map : undefined;
  }

  private readMap(fields: readonly Field[], at: number, end: number, depth: number): Value {
    const { bytes, view } = this;
    const map: Record<string, Value> = {};
    at = skipSpace(bytes, at + 1, end);
    if (bytes[at] === CLOSE_MAP) return this.found(map, at + 1);
    while (bytes[at] === QUOTE) {
      const name = at + 1;
      let field: Field | undefined;
      at = skipPlain(bytes, view, name, end);
      if (bytes[at] === QUOTE) {
        field = findField(fields, bytes, name, at++);
      } else {
        at = skipString(bytes, view, at, end);
        if (at === FAILED) break;
        const text = this.unusualString(name - 1, at);
        field = findNamed(fields, text);
      }
      at = skipSpace(bytes, at, end);
      if (bytes[at] !== COLON) break;
      at = skipSpace(bytes, at + 1, end);
      if (field === undefined) {
        at = skipValue(bytes, view, at, end, depth);
      } else {
        setField(map, field.name, this.readValue(field, at, end, depth));
        at = this.next;
      }
      if (at === FAILED) break;
      at = skipSpace(bytes, at, end);
      if (bytes[at] !== COMMA) return this.found(map, bytes[at] === CLOSE_MAP ? at + 1 : FAILED);
      at = skipSpace(bytes, at + 1, end);
    }
    return this.found(null, FAILED);
  }

  private readValue(field: Field, start: number, end: number, depth: number): Value {
    const { bytes, view } = this;
    const first = bytes[start]!;
    if (first === QUOTE) {
      const plainEnd = skipPlain(bytes, view, start + 1, end);
      if (plainEnd < end && bytes[plainEnd] === QUOTE) {
        return this.found(field.strings.read(bytes, start + 1, plainEnd), plainEnd + 1);
      }
      const next = skipString(bytes, view, plainEnd, end);
      return this.found(next === FAILED ? null : this.unusualString(start, next), next);
    }
    if (first <= 0x39) return this.readNumber(start, end);
    if (first === OPEN_MAP && field.fields && depth < MAX_NESTING)
      return this.readMap(field.fields, start, end, depth + 1);
    const next = skipValue(bytes, view, start, end, depth);
    if (next === FAILED || first === 0x6e) return this.found(null, next);
    if (first === 0x74 || first === 0x66) return this.found(first === 0x74, next);
    return this.found(parseJson(bytes.toString('utf8', start, next)), next);
  }

  /** A checked string, quotes included, that has an escape or is not ASCII. */
  private unusualString(start: number, end: number): string {
    const text = this.bytes.toString('utf8', start + 1, end - 1);
    return text.includes('\\') ? (JSON.parse(`"${text}"`) as string) : text;
  }

  private readNumber(start: number, end: number): Value {
    const { bytes } = this;
    const first = bytes[start] === MINUS ? start + 1 : start;
    let at = first;
    let digits = 0;
    for (; at < end && isDigit(bytes[at]!); at++) digits = digits * 10 + (bytes[at]! - ZERO);
    let isPlain = at === first + 1 || (at > first && bytes[first] !== ZERO);
    if (bytes[at] === POINT) {
      let scale = 1;
      for (at++; at < end && isDigit(bytes[at]!); at++, scale *= 10) digits = digits * 10 + (bytes[at]! - ZERO);
      isPlain &&= scale > 1;
      digits /= scale;
    }
    if (isPlain && at - first <= EXACT_DIGITS && (bytes[at]! | 0x20) !== 0x65) {
      return this.found(first === start ? digits : -digits, at);
    }
    const next = skipNumber(bytes, start, end);
    return this.found(next === FAILED ? null : readNumeral(bytes.toString('latin1', start, next)), next);
  }

  private found(value: Value, next: number): Value {
    this.next = next;
    return value;
  }
}

function findField(fields: readonly Field[], bytes: Buffer, start: number, end: number): Field | undefined {
  const length = end - start;
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index]!;
    const name = field.bytes;
    if (name.length !== length) continue;
    let at = 0;
    while (at < length && name[at] === bytes[start + at]) at++;
    if (at === length) return field;
  }
  return undefined;
}

function findNamed(fields: readonly Field[], name: string): Field | undefined {
  return fields.find((field) => field.name === name);
}
