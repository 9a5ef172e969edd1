/**
 * Hot code: the usual cases of simple expressions, as JavaScript that reads a record's slots. Such code gives just what
 * the compiled expression gives, or else undefined, which sends the record the plain way. So it never refuses anything.
 */
import { type FieldSlots, Slot, SLOT_NUMBER } from '../field-slots.ts';
import { shortDecimalOf } from '../values/short-decimal.ts';
import type { Call, Syntax } from './syntax.ts';

/** In a record no larger than this, no such expression can reach the bound on cost. */
export const IN_PLACE_BYTES = 16 * 1024;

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
  /** What the code needs in its scope. */
  readonly names: Readonly<Record<string, unknown>>;
  /** Whether some part, if it is reached, is always unusual. */
  hasGaps = false;
  private readonly slots: FieldSlots;
  private readonly variables: string[] = [];

  constructor(slots: FieldSlots) {
    this.slots = slots;
    this.names = { slots, words: slots.words, doubles: slots.doubles, shortDecimalOf };
  }

  /** Goes before the code, once all of that has been written. */
  get declarations(): string {
    return this.variables.map((name) => `let ${name};`).join(' ');
  }

  /** The slot that the expression reads, if it does nothing else. */
  slotOf(syntax: Syntax): number | undefined {
    const path = pathOf(syntax);
    return path && this.slots.slotOf(path);
  }

  /** Gives true, false or undefined. */
  condition(syntax: Syntax): string {
    const value = this.newVariable();
    return `(${value} = ${this.value(syntax)}, typeof ${value} === 'boolean' ? ${value} : ${value} === null ? false : undefined)`;
  }

  value(syntax: Syntax): string {
    const slot = this.slotOf(syntax);
    if (slot !== undefined) {
      return `(words[${slot}] <= ${Slot.smallInteger} ? doubles[${(slot + SLOT_NUMBER) / 2}] : slots.scalar(${slot}))`;
    }
    const code = syntax.kind === 'call' ? this.call(syntax) : literalCode(syntax);
    if (code === undefined) this.hasGaps = true;
    return code ?? UNUSUAL;
  }

  /** The same for an aggregate's argument, which may also be a decimal. */
  argument(syntax: Syntax): string {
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
    if (name === '@in') return this.membership(first, second);
    if ((name === '_==_' || name === '_!=_') && literalCode(second) === 'null') {
      return this.apply(['A !== undefined', `A ${name === '_==_' ? '===' : '!=='} null`], first);
    }
    const operator = OPERATORS.get(name);
    return operator && this.apply(operator, first, second);
  }

  private logical(decisive: boolean, left: Syntax, right: Syntax): string {
    const value = this.newVariable();
    const second = this.apply(["typeof A === 'boolean'", 'A'], right);
    return `(${value} = ${this.value(left)}, ${value} === ${decisive} ? ${decisive} : ${value} === ${!decisive} ? ${second} : undefined)`;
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

  private newVariable(): string {
    const name = `value${this.variables.length}`;
    this.variables.push(name);
    return name;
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
