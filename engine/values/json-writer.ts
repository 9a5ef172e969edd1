import { ByteWriter } from '../bytes/writer.ts';
import { printJson } from './json.ts';
import { doubleWithDigitsOf } from './short-decimal.ts';
import { Decimal, isMap, Timestamp, type Value, type ValueMap } from './value.ts';
import { WrittenNumber } from './written-number.ts';

const QUOTE = 0x22;
const OPEN_MAP = 0x7b;
const CLOSE_MAP = 0x7d;
/** A map with names that come from data must not fill the memory. */
const REMEMBERED_FIELDS = 64;
const REMEMBERED_DEPTH = 3;

/** Writes the UTF-8 of `printJson`, with no string in between for the usual scalars. */
export function writeJson(out: ByteWriter, value: Value): void {
  if (typeof value === 'number' && Number.isFinite(value)) out.numeral(value);
  else if (typeof value === 'string') out.quoted(value);
  else if (value instanceof Timestamp) out.quoted(value.toString());
  else if (!(value instanceof Decimal) || !writeShortDecimal(out, value)) out.text(printJson(value));
}

function writeShortDecimal(out: ByteWriter, decimal: Decimal): boolean {
  const digits = decimal instanceof WrittenNumber ? NaN : doubleWithDigitsOf(decimal);
  if (!Number.isNaN(digits)) out.byte(QUOTE).numeral(digits).byte(QUOTE);
  return !Number.isNaN(digits);
}

/** What stood at one place of the last value. */
class Field {
  readonly name: string;
  /** From the brace or comma to the colon. */
  readonly label: ByteWriter;
  value: Value | undefined = undefined;
  /** The label and the value, once the value has come twice running. */
  readonly whole = new ByteWriter();
  readonly fields: Field[] = [];

  constructor(name: string, isFirst: boolean) {
    this.name = name;
    this.label = new ByteWriter().text(`${isFirst ? '{' : ','}${printJson(name)}:`);
  }
}

/**
 * Hot code: gives the UTF-8 of `printJson`, mostly with no string in between. Results come in long runs with the same
 * names, window and pane, so it keeps the bytes of what repeats. Values never change, so identity tells what does.
 */
export class JsonWriter {
  private readonly out = new ByteWriter();
  private readonly fields: Field[] = [];

  /** What it gives is good until the next call. */
  write(value: Value): ByteWriter {
    this.out.reset();
    this.writeValue(value, this.fields, 0);
    return this.out;
  }

  private writeValue(value: Value, fields: Field[], depth: number): void {
    if (depth < REMEMBERED_DEPTH && isMap(value)) this.writeMap(value, fields, depth);
    else writeJson(this.out, value);
  }

  private writeMap(map: ValueMap, fields: Field[], depth: number): void {
    const { out } = this;
    const start = out.length;
    let place = 0;
    for (const name in map) {
      let field = fields[place];
      if (field === undefined && place < REMEMBERED_FIELDS) field = fields[place] = new Field(name, place === 0);
      if (field?.name !== name) return this.writeUnusualMap(map, start);
      this.writeField(field, map[name] ?? null, depth);
      place++;
    }
    if (place === 0) out.byte(OPEN_MAP);
    out.byte(CLOSE_MAP);
  }

  private writeField(field: Field, value: Value, depth: number): void {
    const { out } = this;
    if (typeof value !== 'object') return writeJson(out.append(field.label), value);
    const repeats = value === field.value;
    if (repeats && field.whole.length > 0) {
      out.append(field.whole);
      return;
    }
    const start = out.length;
    out.append(field.label);
    this.writeValue(value, field.fields, depth + 1);
    field.value = value;
    field.whole.reset();
    if (repeats) field.whole.append(out, start);
  }

  private writeUnusualMap(map: ValueMap, start: number): void {
    this.out.length = start;
    this.out.text(printJson(map));
  }
}
