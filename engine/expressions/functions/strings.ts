/// <reference lib="es2024.string" />
import { isList, isMap, MixedMap, type Value, type ValueList } from '../../values/value.ts';
import { refuse } from '../errors.ts';
import type { Meter } from '../meter.ts';
import { checkSpan, func, method, wrongArgument, type Builtins } from './builtin.ts';

// CEL counts code points where JavaScript counts UTF-16 units.
const SURROGATE = /[\ud800-\udfff]/;
const BEYOND_ASCII = /[\u0080-\uffff]/;
const SPACE = /\p{White_Space}/u;

function codePoints(text: string): number {
  if (!SURROGATE.test(text)) return text.length;
  let count = 0;
  for (let at = 0; at < text.length; at += text.codePointAt(at)! > 0xffff ? 2 : 1) count++;
  return count;
}

/** Where the code point at `position` starts. The end of the string is a position too. */
function unitAt(text: string, position: number): number {
  if (position < 0 || position > codePoints(text)) refuse(`index ${position} is outside the string`);
  if (!SURROGATE.test(text)) return position;
  let at = 0;
  for (let count = 0; count < position; count++) at += text.codePointAt(at)! > 0xffff ? 2 : 1;
  return at;
}

function positionOf(text: string, unit: number): number {
  return unit < 0 ? -1 : codePoints(text.slice(0, unit));
}

function size(meter: Meter, value: Value): Value {
  if (typeof value === 'string') return codePoints(value);
  if (isList(value) || value instanceof Uint8Array) return value.length;
  if (value instanceof MixedMap) return value.entries.size;
  if (!isMap(value)) wrongArgument('size', 'string, bytes, list or map', value);
  const count = Object.keys(value).length;
  meter.charge(4 * count);
  return count;
}

function characters(meter: Meter, text: string): string[] {
  meter.charge(2 * text.length);
  return Array.from(text);
}

/** As `text.split(separator, most)`, but with no call into V8's runtime, which is most of the cost for a short text. */
function partsOf(text: string, separator: string, most: number): string[] {
  const parts: string[] = [];
  for (let start = 0, end = 0; end >= 0 && parts.length < most; start = end + separator.length) {
    end = text.indexOf(separator, start);
    parts.push(text.slice(start, end < 0 ? text.length : end));
  }
  return parts;
}

/** A positive `limit` is the most parts, with the rest of the text in the last. */
function split(meter: Meter, text: string, separator: string, limit = -1): string[] {
  if (limit === 0) return [];
  const parts = separator === '' ? characters(meter, text) : partsOf(text, separator, meter.left + 1);
  meter.charge(parts.length);
  if (limit < 0 || parts.length <= limit) return parts;
  return [...parts.slice(0, limit - 1), parts.slice(limit - 1).join(separator)];
}

function replace(meter: Meter, text: string, old: string, replacement: string, limit = -1): string {
  const parts = old === '' ? ['', ...characters(meter, text), ''] : split(meter, text, old);
  if (text === '') parts.length = old === '' ? 2 : 1;
  const count = limit < 0 || limit >= parts.length ? parts.length - 1 : limit;
  meter.chargeText(count * replacement.length);
  if (count === parts.length - 1) return parts.join(replacement);
  return [...parts.slice(0, count), parts.slice(count).join(old)].join(replacement);
}

function join(meter: Meter, items: ValueList, separator = ''): Value {
  meter.weigh(items);
  meter.chargeText(items.length * separator.length);
  if (items.includes(null)) return null;
  return items.map((item) => (typeof item === 'string' ? item : wrongArgument('join', 'string', item))).join(separator);
}

function substring(_: Meter, text: string, start: number, end?: number): string {
  checkSpan('substring', start, end);
  return text.slice(unitAt(text, start), end === undefined ? undefined : unitAt(text, end));
}

function lastIndexOf(meter: Meter, text: string, part: string, from?: number): number {
  // V8 searches backwards naively.
  meter.chargeText(text.length * part.length);
  return positionOf(text, text.lastIndexOf(part, from === undefined ? undefined : unitAt(text, from)));
}

function trim(_: Meter, text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && SPACE.test(text.charAt(start))) start++;
  while (start < end && SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

function reverse(meter: Meter, value: Value): Value {
  if (typeof value === 'string') return characters(meter, value).reverse().join('');
  if (!isList(value)) wrongArgument('reverse', 'string or list', value);
  meter.charge(value.length);
  return value.toReversed();
}

const ESCAPED = '\x07\b\f\n\r\t\v\\"';

function quote(meter: Meter, text: string): string {
  const escape = (character: string): string => {
    const at = ESCAPED.indexOf(character);
    return at < 0 ? character : `\\${'abfnrtv\\"'.charAt(at)}`;
  };
  return `"${characters(meter, text.toWellFormed()).map(escape).join('')}"`;
}

export const STRINGS: Builtins = {
  size: { ...func(['any'], size), style: 'either' },
  contains: method(['string', 'string'], (_, text: string, part: string) => text.includes(part)),
  startsWith: method(['string', 'string'], (_, text: string, part: string) => text.startsWith(part)),
  endsWith: method(['string', 'string'], (_, text: string, part: string) => text.endsWith(part)),
  charAt: method(['string', 'int'], (_, text: string, position: number) => {
    const code = text.codePointAt(unitAt(text, position));
    return code === undefined ? '' : String.fromCodePoint(code);
  }),
  indexOf: method(
    ['string', 'string', 'int'],
    (_, text: string, part: string, from: number = 0) => positionOf(text, text.indexOf(part, unitAt(text, from))),
    1,
  ),
  lastIndexOf: method(['string', 'string', 'int'], lastIndexOf, 1),
  lowerAscii: method(['string'], (_, text: string) =>
    BEYOND_ASCII.test(text) ? text.replace(/[A-Z]+/g, (run) => run.toLowerCase()) : text.toLowerCase(),
  ),
  upperAscii: method(['string'], (_, text: string) =>
    BEYOND_ASCII.test(text) ? text.replace(/[a-z]+/g, (run) => run.toUpperCase()) : text.toUpperCase(),
  ),
  replace: method(['string', 'string', 'string', 'int'], replace, 1),
  split: method(['string', 'string', 'int'], split, 1),
  substring: {
    ...method(['string', 'int', 'int'], substring, 1),
    review: ([, start, end]) => checkSpan('substring', start, end),
  },
  trim: method(['string'], trim),
  reverse: method(['any'], reverse),
  join: method(['list', 'string'], join, 1),
  'strings.quote': func(['string'], quote),
};
