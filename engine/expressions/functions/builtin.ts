import { remember } from '../../values/remember.ts';
import { kindOf, type Kind, type Value } from '../../values/value.ts';
import { describeOperand, isNumeric } from '../arithmetic.ts';
import { refuse } from '../errors.ts';
import type { Meter } from '../meter.ts';
import type { Operand } from '../operand.ts';

/** `int` is a whole number, and `numeric` a number or a decimal. */
export type Parameter = Kind | 'int' | 'numeric' | 'any';

/** Called only with arguments that fit the parameters, and never with a null. */
export type Implementation = (meter: Meter, ...args: never[]) => Value;

/** A call's arguments, with undefined for each that depends on the event. */
export type Constants = readonly (Value | undefined)[];

export interface Builtin {
  /** A method's receiver is its first parameter. */
  readonly style: 'function' | 'method' | 'either';
  readonly parameters: readonly Parameter[];
  /** How many of the last parameters may be left out. */
  readonly optional?: number;
  /** The last parameter repeats. */
  readonly variadic?: boolean;
  /** Its first argument may be a `WrittenNumber`. */
  readonly takesWrittenDigits?: boolean;
  /** Called for each place in an expression, with the arguments that are constant. It may refuse them. */
  readonly bind: (constants: Constants, operands: readonly Operand[]) => Implementation;
  /** It may refuse constant arguments too, but that is only a warning. */
  readonly review?: (constants: Constants, operands: readonly Operand[]) => void;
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

/** Either end may be unknown. */
export function checkSpan(name: string, start: Value | undefined, end: Value | undefined): void {
  const [from, to] = [Number(start), Number(end)];
  if (from < 0 || to < 0) refuse(`${name}() counts from 0, and takes no negative index`);
  if (to < from) refuse(`${name}() cannot start at ${from} and end at ${to}`);
}

/** The builtin, with a `check` that may refuse its constant arguments before the flow runs. */
export function checkingConstants(builtin: Builtin, check: (constants: Constants) => void): Builtin {
  return {
    ...builtin,
    bind: (constants, operands) => {
      check(constants.map((value) => value ?? undefined));
      return builtin.bind(constants, operands);
    },
  };
}

export type Prepared<Made> = (meter: Meter, text: string) => Made;

/**
 * For an argument that must be compiled, such as a pattern. A constant is compiled now, so that a bad one is refused
 * before the flow runs. Any other pays for compiling every time: the cost must not depend on earlier events.
 */
export function prepared<Made>(
  constant: Value | undefined,
  make: (text: string) => Made,
  cost: (made: Made, text: string) => number,
): Prepared<Made> {
  if (typeof constant === 'string') {
    const made = make(constant);
    return () => made;
  }
  const remembered = remember(make);
  return (meter, text) => {
    const made = remembered(text);
    meter.charge(cost(made, text));
    return made;
  };
}
