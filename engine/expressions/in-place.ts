/**
 * Hot code: the usual cases of simple expressions, as JavaScript that reads a record's slots. Such code gives just what
 * the compiled expression gives, or else undefined, which sends the record the plain way. So it never refuses anything.
 */
import { type FieldSlots, Slot, SLOT_END, SLOT_NUMBER, SLOT_START } from '../field-slots.ts';
import type { FieldTree } from '../record.ts';
import { literalKey } from '../values/accessors.ts';
import { shortDecimalOf } from '../values/short-decimal.ts';
import { Timestamp } from '../values/value.ts';
import type { Call, Syntax } from './syntax.ts';

/** In a record no larger than this, no such expression can reach the bound on cost. */
export const IN_PLACE_BYTES = 16 * 1024;

/** The statement that gives a record up. */
export const PLAIN_WAY = 'return NaN;';

/** A field of a map that is not built: its slot, or else the code of its value. */
export type Field = number | string;

/** A text that is written in JSON just as it is, and is short enough to compare byte by byte. */
const SHORT_AND_PLAIN = /^[ !#-[\]-~]{0,40}$/;
const UNUSUAL = 'undefined';
const NUMBERS = "typeof A === 'number' && typeof B === 'number'";
const STRINGS = "typeof A === 'string' && typeof B === 'string'";
const ALIKE = "A !== undefined && typeof A !== 'object' && typeof A === typeof B";

type Rule = readonly [usual: string, gives: string];

const arithmetic = (operator: string): Rule => [
  `${NUMBERS} && Math.abs(A ${operator} B) <= ${Number.MAX_SAFE_INTEGER}`,
  `A ${operator} B`,
];

/** When two operands are a usual case, and what they then give. */
const OPERATORS: ReadonlyMap<string, Rule> = new Map([
  ['_==_', [ALIKE, 'A === B']],
  ['_!=_', [ALIKE, 'A !== B']],
  ...['<', '<=', '>', '>='].map((operator): [string, Rule] => [`_${operator}_`, [NUMBERS, `A ${operator} B`]]),
  ...['+', '-', '*'].map((operator): [string, Rule] => [`_${operator}_`, arithmetic(operator)]),
  ['_%_', ['Number.isSafeInteger(A) && Number.isSafeInteger(B) && B !== 0', '(A % B) + 0']],
]);
const METHODS: ReadonlyMap<string, Rule> = new Map([
  ['contains', [STRINGS, 'A.includes(B)']],
  ['startsWith', [STRINGS, 'A.startsWith(B)']],
  ['endsWith', [STRINGS, 'A.endsWith(B)']],
]);

/** Writes the code of one function's expressions. */
export class InPlaceCode {
  readonly slots: FieldSlots;
  /** What the code needs in its scope. It also has `record`, and once that is known, its `time`. */
  readonly names: Record<string, unknown>;
  /** The fields of `event`, once an `output` has put a map in the record's place. Those in slots are scalars. */
  fields: ReadonlyMap<string, Field> | undefined = undefined;
  /** How many parts so far are always unusual. */
  private gaps = 0;
  private readonly variables: string[] = [];

  constructor(slots: FieldSlots) {
    this.slots = slots;
    this.names = { slots, words: slots.words, doubles: slots.doubles, shortDecimalOf, Timestamp };
  }

  /** Goes before the code, once all of that has been written. */
  get declarations(): string {
    return this.variables.map((name) => `let ${name};`).join(' ');
  }

  /** Puts something in the code's scope. */
  nameOf(thing: unknown): string {
    const known = Object.keys(this.names);
    const name = known.find((each) => this.names[each] === thing) ?? `given${known.length}`;
    this.names[name] = thing;
    return name;
  }

  newVariable(): string {
    const name = `value${this.variables.length}`;
    this.variables.push(name);
    return name;
  }

  /** Undefined if some part of what it writes is always unusual. */
  withoutGaps(write: () => string): string | undefined {
    const { gaps } = this;
    const code = write();
    return this.gaps === gaps ? code : undefined;
  }

  /** The field that the expression reads, if it does nothing else. */
  fieldOf(syntax: Syntax): Field | undefined {
    const path = pathOf(syntax);
    if (path === undefined || this.fields === undefined) return path && this.slots.slotOf(path);
    return path.length === 1 ? this.fields.get(path[0]!) : undefined;
  }

  /** Gives the record up unless the slot holds a scalar. */
  scalarCheck(slot: number): string {
    return `if (words[${slot}] > ${Slot.string} && slots.scalar(${slot}) === undefined) ${PLAIN_WAY}`;
  }

  /** A field's value, for whatever only hands it on. */
  asWritten(field: Field): string {
    if (typeof field === 'string') return field;
    return `(words[${field}] <= ${Slot.smallInteger} ? doubles[${(field + SLOT_NUMBER) / 2}] : slots.scalar(${field}))`;
  }

  /** Builds as much of `event` as a compiled expression reads. */
  event(reads: FieldTree): string {
    if (reads !== true && reads.size === 0) return 'null';
    if (this.fields === undefined) return `${this.nameOf(this.slots.builderOf(reads))}()`;
    const read = [...this.fields].filter(([name]) => reads === true || reads.has(name));
    return `{ ${read.map(([name, field]) => `${literalKey(name)}: ${this.asWritten(field)}`).join(', ')} }`;
  }

  /** Gives true, false or undefined. */
  condition(syntax: Syntax): string {
    const value = this.newVariable();
    return `(${value} = ${this.value(syntax)}, typeof ${value} === 'boolean' ? ${value} : ${value} === null ? false : undefined)`;
  }

  value(syntax: Syntax): string {
    const field = this.fieldOf(syntax);
    if (typeof field === 'number') return this.asWritten(field);
    if (field !== undefined) return `(typeof ${field} !== 'object' || ${field} === null ? ${field} : undefined)`;
    const code = syntax.kind === 'call' ? this.call(syntax) : literalCode(syntax);
    if (code === undefined) this.gaps++;
    return code ?? UNUSUAL;
  }

  /** The same for an aggregate's argument, which may also be a decimal or `eventTime`. */
  argument(syntax: Syntax): string {
    if (syntax.kind === 'name' && syntax.name === 'eventTime') return 'new Timestamp(Math.floor(time))';
    const isDecimal = syntax.kind === 'call' && syntax.name === 'decimal' && syntax.target === undefined;
    if (!isDecimal || syntax.args.length !== 1) return this.value(syntax);
    return this.apply(["typeof A === 'number'", 'shortDecimalOf(A)'], syntax.args[0]!);
  }

  private call({ name, target, args }: Call): string | undefined {
    const [first, second] = args;
    if (first === undefined) return undefined;
    if (target !== undefined) {
      const method = METHODS.get(name);
      return method && second === undefined ? this.apply(method, target, first) : undefined;
    }
    if (name === '!_') return this.apply(["typeof A === 'boolean'", '!A'], first);
    if (second === undefined) return undefined;
    if (name === '_&&_' || name === '_||_') return this.logical(name === '_||_', first, second);
    if (name === 'coalesce') return this.firstPresent(args);
    if (name === '@in') return this.membership(first, second);
    if ((name === '_==_' || name === '_!=_') && literalCode(second) === 'null') {
      return this.apply(['A !== undefined', `A ${name === '_==_' ? '===' : '!=='} null`], first);
    }
    const operator = OPERATORS.get(name);
    const code = operator && this.apply(operator, first, second);
    return name === '_==_' || name === '_!=_' ? this.textEquality(name === '_==_', first, second, code!) : code;
  }

  /** Compares a plain string with a literal where it lies. */
  private textEquality(wanted: boolean, left: Syntax, right: Syntax, otherwise: string): string {
    const slot = this.fieldOf(left);
    const text = right.kind === 'literal' ? right.value : null;
    if (typeof slot !== 'number' || typeof text !== 'string' || !SHORT_AND_PLAIN.test(text)) return otherwise;
    const [start, bytes] = [this.newVariable(), this.nameOf(this.slots.buffer)];
    const tests = [
      `words[${slot + SLOT_END}] - (${start} = words[${slot + SLOT_START}]) === ${text.length + 2}`,
      ...Array.from(text, (letter, at) => `${bytes}[${start} + ${at + 1}] === ${letter.charCodeAt(0)}`),
    ];
    return `(words[${slot}] === ${Slot.plainString} ? (${tests.join(' && ')}) === ${wanted} : ${otherwise})`;
  }

  private logical(decisive: boolean, left: Syntax, right: Syntax): string {
    const value = this.newVariable();
    const second = this.apply(["typeof A === 'boolean'", 'A'], right);
    return `(${value} = ${this.value(left)}, ${value} === ${decisive} ? ${decisive} : ${value} === ${!decisive} ? ${second} : undefined)`;
  }

  private firstPresent([first, ...others]: readonly Syntax[]): string {
    if (first === undefined) return 'null';
    const value = this.newVariable();
    return `((${value} = ${this.value(first)}) === null ? ${this.firstPresent(others)} : ${value})`;
  }

  private membership(item: Syntax, list: Syntax): string | undefined {
    const codes = list.kind === 'list' ? list.items.map(literalCode) : [undefined];
    if (codes.includes(undefined)) return undefined;
    const value = this.newVariable();
    const tests = ['false', ...codes.map((code) => `${value} === ${code}`)].join(' || ');
    return `(${value} = ${this.value(item)}, typeof ${value} === 'string' || typeof ${value} === 'number' ? ${tests} : undefined)`;
  }

  private apply([usual, gives]: Rule, ...operands: readonly Syntax[]): string {
    const variables = operands.map(() => this.newVariable());
    const assignments = operands.map((operand, at) => `${variables[at]} = ${this.value(operand)}`);
    const rule = `${usual} ? ${gives} : undefined`.replace(/\b[AB]\b/g, (name) => variables[name === 'A' ? 0 : 1]!);
    return `(${assignments.join(', ')}, ${rule})`;
  }
}

/** A user's text enters the code only as a JSON string, which is never anything but a string literal. */
function literalCode(syntax: Syntax): string | undefined {
  if (syntax.kind !== 'literal') return undefined;
  const { value } = syntax;
  const isPlain = value === null || typeof value === 'string' || typeof value === 'boolean';
  return isPlain || (Number.isFinite(value) && !Object.is(value, -0)) ? JSON.stringify(value) : undefined;
}

function pathOf(syntax: Syntax): string[] | undefined {
  if (syntax.kind === 'name') return syntax.name === 'event' ? [] : undefined;
  const above = syntax.kind === 'select' ? pathOf(syntax.target) : undefined;
  return above && [...above, (syntax as { field: string }).field];
}
