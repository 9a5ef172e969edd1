/** Code that writes a map which was never built, from its fields, just as it would be written once built. */
import { ByteWriter } from '../../bytes/writer.ts';
import type { InPlaceCode } from '../../expressions/in-place.ts';
import { namesOf, type Syntax } from '../../expressions/syntax.ts';
import { Slot, SLOT_END, SLOT_IS_CANONICAL, SLOT_START } from '../../field-slots.ts';
import { writeAscii, writeName, writeValue } from '../../values/codec.ts';
import { writeJson } from '../../values/json-writer.ts';
import { quote } from '../../values/json.ts';

export interface MapLiteral {
  readonly entries: readonly (readonly [name: string, value: Syntax])[];
  /** Puts an expression where the literal stands, inside any `cel.bind`. */
  inScope(body: Syntax): Syntax;
}

export function mapLiteralOf(syntax: Syntax): MapLiteral | undefined {
  if (syntax.kind === 'map') {
    const entries = namesOf(syntax)?.map((name, index) => [name, syntax.entries[index]![1]] as const);
    return entries?.length ? { entries, inScope: (body) => body } : undefined;
  }
  if (syntax.kind !== 'call' || syntax.name !== 'bind' || syntax.args.length !== 3) return undefined;
  const [name, value, body] = syntax.args as [Syntax, Syntax, Syntax];
  const inner = name.kind === 'name' && name.name !== 'event' ? mapLiteralOf(body) : undefined;
  return inner && { ...inner, inScope: (other) => ({ ...syntax, args: [name, value, inner.inScope(other)] }) };
}

/** Leaves the JSON of `event` in the writer that is named `out`. */
export function jsonCode(code: InPlaceCode, out: string): string {
  const members = [...code.fields!].map(([name, field], index) => {
    const label = new ByteWriter().text(`${index === 0 ? '{' : ','}${quote(name)}:`);
    const write = `${code.nameOf(writeJson)}(${out}, ${code.asWritten(field)});`;
    if (typeof field === 'string') return constantCode(label, out) + write;
    const isCanonical = `words[${field}] <= ${Slot.smallInteger} && words[${field + SLOT_IS_CANONICAL}] === 1`;
    const copy = `${out}.range(slots, words[${field + SLOT_START}], words[${field + SLOT_END}]);`;
    return `${constantCode(label, out)} if (${isPlainString(field)} || (${isCanonical})) ${copy} else ${write}`;
  });
  return `${out}.reset(); ${members.join('\n')} ${out}.byte(${'}'.charCodeAt(0)});`;
}

/** The same for the fields of its stored form. */
export function storedFieldsCode(code: InPlaceCode, out: string): string {
  const members = [...code.fields!].map(([name, field]) => {
    const label = constantCode(writeName(new ByteWriter(), name), out);
    const write = `${code.nameOf(writeValue)}(${out}, ${code.asWritten(field)});`;
    if (typeof field === 'string') return label + write;
    const text = `words[${field + SLOT_START}] + 1, words[${field + SLOT_END}] - 1`;
    return `${label} if (${isPlainString(field)}) ${code.nameOf(writeAscii)}(${out}, slots, ${text}); else ${write}`;
  });
  return `${out}.reset(); ${members.join('\n')}`;
}

export function isPlainString(slot: number): string {
  return `words[${slot}] === ${Slot.plainString}`;
}

/** Writes these bytes as whole words. What passes their end is written over next. */
function constantCode(bytes: ByteWriter, out: string): string {
  const { length } = bytes;
  const { view } = bytes.sfixed32(0);
  const stores = Array.from(
    { length: Math.ceil(length / 4) },
    (_, word) => `view.setInt32(at + ${4 * word}, ${view.getInt32(4 * word, true)}, true);`,
  );
  return `{
    ${out}.reserve(${length + 4});
    const { view, length: at } = ${out};
    ${stores.join(' ')}
    ${out}.length = at + ${length};
  }`;
}
