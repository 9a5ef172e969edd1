import { isDeepStrictEqual } from 'node:util';
import { Decimal, isMap } from '../../engine/values/value.ts';
import { toDecimal } from '../../engine/values/order.ts';
import { WrittenNumber } from '../../engine/values/written-number.ts';
import { decodeJson, jsonReader } from '../../worker/formats/json/decode.ts';
import { Scanner } from '../../worker/formats/json/scanner.ts';

const NAMES = [
  'a',
  'b',
  'ab',
  'abc',
  'price',
  'prize',
  'a-long-field-name',
  'a-long-field-namE',
  'a-long-field-nam',
  '',
  'é',
  '😀',
  'a"b',
  'a\\n',
  '__proto__',
  'constructor',
  '0',
];
const NUMBERS = [
  '0',
  '-0',
  '0.0',
  '-0.0',
  '1e400',
  '1E-400',
  '9007199254740992',
  '-9223372036854775809',
  '0.1e+2',
  '5e-324',
  '1e23',
  '0.99999999999999999',
  'NaN',
  '-Infinity',
];
const PIECES = [
  'x',
  'word ',
  '#',
  '!',
  ']',
  '\\"',
  '\\\\',
  '\\/',
  '\\n',
  '\\u0000',
  '\\ud83d',
  '\\uDE00',
  'é',
  '€',
  '😀',
  '\x7f',
  '\ufeff',
  '\ufffd',
];
const SPLINTERS = [
  ...[...'{}[]",:\\.-+eE01 \n\tu\0\x1f\v', 'true', 'null', '\ufeff', '\u00a0'].map((text) => Buffer.from(text)),
  ...['80', 'c0af', 'c2', 'e09fbf', 'eda080', 'ed9fbf', 'e282', 'f08fbfbf', 'f4908080', 'f48fbfbf', 'ff'].map((hex) =>
    Buffer.from(hex, 'hex'),
  ),
];

const DOCUMENTS_PER_PLAN = 250;

class Generator {
  state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed, 0x9e3779b1) | 1;
  }

  below(limit: number): number {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 0) % limit;
  }

  pick = (items) => items[this.below(items.length)];
  some = (limit, make) => Array.from({ length: this.below(limit) }, make);
  space = () => (this.below(8) === 0 ? this.pick([' ', '\n', '\r\n\t ']) : '');
  digits = (limit) => `${this.below(10)}${this.some(limit, () => this.below(10)).join('')}`;

  name(name: string): string {
    if (this.below(30) > 0) return JSON.stringify(name);
    return `"${name.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)}"`;
  }

  number(): string {
    if (this.below(8) === 0) return this.pick(NUMBERS);
    const whole = this.digits(this.pick([3, 12, 22])).replace(/^0+(?=\d)/, '');
    return this.pick(['', '', '-']) + whole + this.pick(['', '', `.${this.digits(16)}`, `e${this.digits(2)}`]);
  }

  map(depth: number): string {
    const names = this.some(7, () => this.pick(NAMES));
    const member = (name) => this.space() + this.name(name) + this.space() + ':' + this.value(depth + 1);
    return `{${names.map(member).join(',') || this.space()}}`;
  }

  value(depth: number): string {
    const kind = this.below(depth > 3 ? 6 : 9);
    let text: string;
    if (kind < 2) text = this.number();
    else if (kind < 4) text = `"${this.some(12, () => this.pick(kind === 2 ? PIECES : PIECES.slice(0, 2))).join('')}"`;
    else if (kind < 6) text = this.below(200) === 0 ? this.deep() : this.pick(['true', 'false', 'null']);
    else text = kind === 6 ? `[${this.some(4, () => this.value(depth + 1)).join(',')}]` : this.map(depth);
    return this.space() + text + this.space();
  }

  deep(): string {
    const [open, close] = this.pick([
      ['[', ']'],
      ['{"a":', '}'],
    ]);
    const depth = 124 + this.below(6);
    return `${open.repeat(depth)}1${close.repeat(depth)}`;
  }

  tree(depth = 0) {
    return new Map(
      this.some(8, () => [this.pick(NAMES), depth < 2 && this.below(3) === 0 ? this.tree(depth + 1) : true]),
    );
  }

  mutate(bytes: Buffer): Buffer {
    const at = this.below(bytes.length + 1);
    const inserted = this.below(3) > 0 ? this.pick(SPLINTERS) : Buffer.from(this.some(2, () => this.below(256)));
    return Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + this.below(3))]);
  }
}

/** What a plan that reads `tree` can see of a value. */
function project(value, tree) {
  if (tree === true || !isMap(value)) return value;
  const names = [...tree.keys()].filter((name) => Object.hasOwn(value, name));
  return names.map((name) => ({ name, value: project(value[name], tree.get(name)) }));
}

function outcome(work) {
  try {
    return { value: work() };
  } catch (error) {
    if (!error.reason) throw error;
    return { reason: error.reason, message: error.message };
  }
}

/** Numerals that the generator never makes, to stand for the words that `JSON.parse` lacks. */
const STAND_INS = { NaN: '7e-77777', Infinity: '7e77777', '-Infinity': '-7e77777' };
const STRING_OR_WORD = /"(?:[^"\\]|\\.)*"|NaN|-?Infinity/g;

/** What `JSON.parse` makes of the bytes, or undefined. Numbers that a double would change are read from their digits. */
function reference(bytes: Buffer, keepsDigits: boolean) {
  const exact = (_, value, { source }) => {
    if (typeof value !== 'number') return value;
    if (source === STAND_INS.NaN) return NaN;
    if (/^-?\d+$/.test(source)) return Number.isSafeInteger(value) ? value : BigInt(source);
    const isChanged = keepsDigits && Number.isFinite(value) && !new Decimal(source).equals(toDecimal(value));
    return isChanged ? new WrittenNumber(source) : value;
  };
  try {
    const payload = bytes.length >= 5 && bytes[0] === 0 ? bytes.subarray(5) : bytes;
    const text = new TextDecoder('utf-8', { fatal: true }).decode(payload);
    return JSON.parse(
      text.replace(STRING_OR_WORD, (token) => (token.startsWith('"') ? token : ` ${STAND_INS[token]} `)),
      exact,
    );
  } catch {
    return undefined;
  }
}

/** Throws at the first document on which the scanner, the plain path and `JSON.parse` do not all agree. */
export function fuzzJson(seed: number, documents: number) {
  const random = new Generator(seed);
  const counts = { scanned: 0, refused: 0 };
  for (let done = 0; done < documents; done += DOCUMENTS_PER_PLAN) {
    const tree = random.below(5) === 0 ? true : random.tree();
    const keepsDigits = random.below(3) === 0;
    const [decode, scanner] = [jsonReader(tree, keepsDigits).decode, new Scanner(tree, keepsDigits)];
    for (let round = 0; round < DOCUMENTS_PER_PLAN; round++) {
      const text = random.below(20) === 0 ? random.value(0) : random.map(0);
      let bytes = Buffer.from(random.pick([...Array(30).fill(''), '\ufeff', '\0\0\0\0\x07', ' ']) + text);
      for (let edits = random.pick([0, 0, 0, 1, 1, 2]); edits > 0; edits--) bytes = random.mutate(bytes);
      // A record that is cut short is followed by its own rest, to tempt the scanner past the end.
      const end = 3 + (random.below(8) === 0 ? random.below(bytes.length + 1) : bytes.length);
      const batch = Buffer.concat([
        Buffer.from('{"a'),
        bytes,
        random.below(2) ? random.pick(SPLINTERS) : Buffer.alloc(0),
      ]);
      const check = (holds, what) => {
        if (!holds)
          throw new Error(
            `${what}, with seed ${seed}, on ${batch.toString('hex', 3, end)}: ${batch.toString('utf8', 3, end)}`,
          );
      };
      const plain = outcome(() => decodeJson(batch, 3, end, keepsDigits));
      const fast = outcome(() => project(decode(batch, 3, end), tree));
      check(
        isDeepStrictEqual(fast, plain.reason ? plain : { value: project(plain.value, tree) }),
        'The scanner differs',
      );
      check(
        plain.reason === 'TooLarge' || isDeepStrictEqual(plain.value, reference(batch.subarray(3, end), keepsDigits)),
        'JSON.parse differs',
      );
      const scanned = scanner.scan(batch, 3, end) !== undefined;
      check(
        scanned || plain.reason || batch[3] !== 0x7b || /\\|NaN|Infinity/.test(bytes.toString()),
        'The scanner gave up on a good object',
      );
      counts.scanned += Number(scanned);
      counts.refused += Number(plain.reason !== undefined);
    }
  }
  return counts;
}
