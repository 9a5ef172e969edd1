import { kindOf, type Kind, type Value } from '../../values/value.ts';
import { describeOperand, isNumeric } from '../arithmetic.ts';
import { refuse } from '../errors.ts';
import type { Meter } from '../meter.ts';

/** `int` is a whole number, and `numeric` a number or a decimal. */
export type Parameter = Kind | 'int' | 'numeric' | 'any';

/** Called only with arguments that fit the parameters, and never with a null. */
export type Implementation = (meter: Meter, ...args: never[]) => Value;

export interface Builtin {
  /** A method's receiver is its first parameter. */
  readonly style: 'function' | 'method' | 'either';
  readonly parameters: readonly Parameter[];
  /** How many of the last parameters may be left out. */
  readonly optional?: number;
  /** The last parameter repeats. */
  readonly variadic?: boolean;
  /** Called once for each place in an expression, with the arguments that are constant. It may refuse them. */
  readonly bind: (constants: readonly (Value | undefined)[]) => Implementation;
}

export type Builtins = Readonly<Record<string, Builtin>>;

export function func(parameters: readonly Parameter[], run: Implementation, optional = 0): Builtin {
  return { style: 'function', parameters, optional, bind: () => run };
}

export function method(parameters: readonly Parameter[], run: Implementation, optional = 0): Builtin {
  return { style: 'method', parameters, optional, bind: () => run };
}

export function fits(value: Value, parameter: Parameter): boolean {
  if (parameter === 'int') return typeof value === 'bigint' || Number.isInteger(value);
  if (parameter === 'numeric') return isNumeric(value);
  return parameter === 'any' || kindOf(value) === parameter;
}

export function wrongArgument(name: string, wanted: string, value: Value): never {
  const noun = wanted === 'int' ? 'whole number' : wanted === 'numeric' ? 'number' : wanted;
  return refuse(`${name}() needs a ${noun}, not ${describeOperand(value)}`);
}

/** Keeps what was made from the last few texts, such as compiled patterns. */
export function remember<Made>(make: (text: string) => Made): (text: string) => Made {
  const made = new Map<string, Made>();
  return (text) => {
    const known = made.get(text);
    if (known !== undefined) return known;
    if (made.size >= 64) made.clear();
    const fresh = make(text);
    made.set(text, fresh);
    return fresh;
  };
}
