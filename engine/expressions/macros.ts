import { Refusal } from '../refusal.ts';
import { describeKind, isList, isMap, MixedMap, type Value, type ValueList } from '../values/value.ts';
import { refuse } from './errors.ts';
import type { Meter } from './meter.ts';
import { attempt, truth, type Evaluate } from './operators.ts';
import type { Scope } from './scope.ts';

/** Where a macro puts each item for its body to read. */
export interface Local {
  value: Value;
}

export interface Macro {
  /** How many expressions may follow the variable's name. */
  readonly bodies: readonly number[];
  readonly run: (items: ValueList, local: Local, scope: Scope, first: Evaluate, second?: Evaluate) => Value;
}

function quantifier(decisive: boolean): Macro {
  return {
    bodies: [1],
    run: (items, local, scope, condition) => {
      let outcome: boolean | null | Refusal = !decisive;
      for (local.value of items) {
        const answer = attempt(condition, scope);
        if (answer === decisive) return decisive;
        if (answer !== !decisive && !(outcome instanceof Refusal)) outcome = answer;
      }
      if (outcome instanceof Refusal) throw outcome;
      return outcome;
    },
  };
}

function select(items: ValueList, local: Local, scope: Scope, condition?: Evaluate, transform?: Evaluate): ValueList {
  const selected: Value[] = [];
  for (local.value of items) {
    if (!condition || truth(condition(scope))) selected.push(transform ? transform(scope) : local.value);
  }
  return selected;
}

const existsOne: Macro = { bodies: [1], run: (...parts) => select(...parts).length === 1 };

export const MACROS: ReadonlyMap<string, Macro> = new Map(
  Object.entries<Macro>({
    all: quantifier(false),
    exists: quantifier(true),
    exists_one: existsOne,
    existsOne,
    filter: { bodies: [1], run: select },
    map: {
      bodies: [1, 2],
      run: (items, local, scope, first, second) => select(items, local, scope, second && first, second ?? first),
    },
  }),
);

/** A list's items, or a map's keys. */
export function itemsOf(range: Value, macro: string, meter: Meter): ValueList {
  if (isList(range)) return range;
  const keys = range instanceof MixedMap ? [...range.entries.keys()] : isMap(range) ? Object.keys(range) : undefined;
  if (!keys) refuse(`${macro}() needs a list or a map, not ${describeKind(range)}`);
  meter.charge(4 * keys.length);
  return keys;
}
