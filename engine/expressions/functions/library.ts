import { Refusal } from '../../refusal.ts';
import { generate } from '../../values/accessors.ts';
import type { Value } from '../../values/value.ts';
import type { Meter } from '../meter.ts';
import { keepingDigits, type Operand } from '../operand.ts';
import type { Evaluate } from '../operators.ts';
import { fits, wrongArgument, type Builtin, type Constants } from './builtin.ts';
import { CALENDAR } from './calendar.ts';
import { CONVERSIONS } from './conversions.ts';
import { ENCODINGS } from './encodings.ts';
import { FORMAT } from './format.ts';
import { LISTS } from './lists.ts';
import { MATH } from './math.ts';
import { PATTERNS } from './patterns.ts';
import { SETS } from './sets.ts';
import { STRINGS } from './strings.ts';
import { TIMESTAMPS } from './timestamps.ts';

export const BUILTINS: ReadonlyMap<string, Builtin> = new Map(
  [CONVERSIONS, STRINGS, FORMAT, PATTERNS, MATH, TIMESTAMPS, CALENDAR, LISTS, SETS, ENCODINGS].flatMap((group) =>
    Object.entries(group),
  ),
);

/** A call gives null if any argument is null, and pays for reading its strings. */
export function bindBuiltin(name: string, builtin: Builtin, operands: readonly Operand[], meter: Meter): Evaluate {
  const constants = operands.map((operand) => operand.constant);
  const check = (value: Value | undefined, position: number): void => {
    const parameter = builtin.parameters[position] ?? 'any';
    if (value !== undefined && value !== null && !fits(value, parameter)) wrongArgument(name, parameter, value);
  };
  constants.forEach(check);
  const run = builtin.bind(constants, operands) as (meter: Meter, ...args: Value[]) => Value;
  const readers = operands.map((operand, position) =>
    position === 0 && builtin.takesWrittenDigits ? keepingDigits(operand) : operand.evaluate,
  );
  const admit = (value: Value, position: number): void => {
    check(value, position);
    if (typeof value === 'string' || value instanceof Uint8Array) meter.chargeText(value.length);
  };
  // It has source of its own, for the reason that accessors.ts gives.
  const args = readers.map((_, position) => `arg${position}`);
  const source = `return (scope) => {
    ${args.map((arg, position) => `const ${arg} = readers[${position}](scope);`).join(' ')}
    ${args.map((arg) => `if (${arg} === null) return null;`).join(' ')}
    meter.charge(10);
    ${args.map((arg, position) => `admit(${arg}, ${position});`).join(' ')}
    return run(${['meter', ...args].join(', ')});
  }`;
  return generate(source, { readers, meter, admit, run });
}

/** Why a call that `bindBuiltin` accepts will fail. That includes the literal in `coalesce(event.zone, "Europe/Pariss")`. */
export function doubtsAbout(builtin: Builtin, operands: readonly Operand[]): Set<string> {
  const constants = operands.map((operand) => operand.constant ?? undefined);
  const doubts = new Set<string>();
  const attempt = (args: Constants): void => {
    try {
      if (args !== constants) builtin.bind(args, operands);
      builtin.review?.(args, operands);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      doubts.add(error.message);
    }
  };
  attempt(constants);
  for (const [position, { choices = [] }] of operands.entries()) {
    for (const value of choices) if (typeof value === 'string') attempt(constants.with(position, value));
  }
  return doubts;
}
