import type { Value } from '../../values/value.ts';
import type { Meter } from '../meter.ts';
import type { Evaluate } from '../operators.ts';
import { fits, wrongArgument, type Builtin } from './builtin.ts';
import { CALENDAR } from './calendar.ts';
import { CONVERSIONS } from './conversions.ts';
import { MATH } from './math.ts';
import { PATTERNS } from './patterns.ts';
import { STRINGS } from './strings.ts';

export const BUILTINS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries({ ...CONVERSIONS, ...STRINGS, ...PATTERNS, ...MATH, ...CALENDAR }),
);

export interface Operand {
  readonly evaluate: Evaluate;
  /** Its value, if that is the same for every event. */
  readonly constant?: Value;
}

/** A call gives null if any argument is null, and pays for reading its strings. */
export function bindBuiltin(name: string, builtin: Builtin, operands: readonly Operand[], meter: Meter): Evaluate {
  const constants = operands.map((operand) => operand.constant);
  const run = builtin.bind(constants) as (meter: Meter, ...args: Value[]) => Value;
  const check = (value: Value | undefined, position: number): void => {
    const parameter = builtin.parameters[position] ?? 'any';
    if (value !== undefined && value !== null && !fits(value, parameter)) wrongArgument(name, parameter, value);
  };
  constants.forEach(check);
  return (scope) => {
    const args = operands.map((operand) => operand.evaluate(scope));
    if (args.includes(null)) return null;
    meter.charge(10);
    for (const [position, value] of args.entries()) {
      check(value, position);
      if (typeof value === 'string' || value instanceof Uint8Array) meter.chargeText(value.length);
    }
    return run(meter, ...args);
  };
}
