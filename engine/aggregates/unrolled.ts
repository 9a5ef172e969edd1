/**
 * Hot code: the loops over a step's aggregates, written out for that step. In a loop, one call meets every aggregate,
 * and V8 must look each up. Here each has a call of its own, which V8 inlines.
 */
import type { Scope } from '../expressions/scope.ts';
import { generate, literalKey } from '../values/accessors.ts';
import type { ValueMap } from '../values/value.ts';
import type { Aggregate, Cells, Order } from './aggregate.ts';

/** A state for each aggregate. It is undefined for one that was added after the window opened, whose result is null. */
export type States = unknown[];
/** What one event gives to each aggregate, or undefined where it is skipped. */
export type Inputs = unknown[];

/** The input of an aggregate that reads a result which an earlier window could not work out. Its own becomes null. */
export const UNKNOWN = Symbol('unknown');

export interface StateLoops {
  readonly create: () => States;
  readonly read: (scope: Scope, into: Inputs) => void;
  readonly add: (states: States, inputs: Inputs, order: Order) => void;
  /** A total that lacks some of its events would be wrong, so a missing state spreads. */
  readonly merge: (into: States, from: States) => void;
  readonly result: (states: States) => ValueMap;
}

/** Over a row in which the aggregates' cells follow each other from `at` on. */
export interface CellLoops {
  /** Takes the inputs that the cells can hold out of `inputs`. Gives whether that was all of them. */
  readonly add: (cells: Float64Array, at: number, inputs: Inputs) => boolean;
  /** Gives the index of the first aggregate whose cells could not take the others, or else how many there are. */
  readonly merge: (cells: Float64Array, at: number, from: Float64Array, fromAt: number) => number;
  readonly mergeInto: (states: States, cells: Float64Array, at: number) => void;
}

/** `blame` is given an error of `read`, with its aggregate's index. */
export function unrollStates(
  aggregates: ReadonlyMap<string, Aggregate>,
  blame: (error: unknown, index: number) => unknown,
): StateLoops {
  const names = [...aggregates.keys()];
  const each = (code: (i: number) => string): string => names.map((_, i) => code(i)).join('\n');
  const source = `${each((i) => `const { create: create${i}, read: read${i}, add: add${i}, merge: merge${i}, result: result${i} } = aggregates[${i}];`)}
  return {
    create: () => [${each((i) => `create${i}(),`)}],
    read(scope, into) {
      let index = 0;
      try { ${each((i) => `into[${i}] = read${i}(scope); index++;`)} } catch (error) { throw blame(error, index); }
    },
    add(states, inputs, order) {
      ${each(
        (i) => `if (inputs[${i}] === UNKNOWN) states[${i}] = undefined;
        else if (inputs[${i}] !== undefined && states[${i}] !== undefined) add${i}(states[${i}], inputs[${i}], order);`,
      )}
    },
    merge(into, from) {
      ${each(
        (i) => `if (from[${i}] === undefined) into[${i}] = undefined;
        else if (into[${i}] !== undefined) merge${i}(into[${i}], from[${i}]);`,
      )}
    },
    result: (states) => ({
      ${each((i) => `${literalKey(names[i]!)}: states[${i}] === undefined ? null : result${i}(states[${i}]),`)}
    }),
  }`;
  return generate(source, { aggregates: [...aggregates.values()], blame, UNKNOWN });
}

/** `takers` add to the cells, and may be narrower than those that lay them out. */
export function unrollCells(
  layout: readonly (Cells<unknown> | undefined)[],
  takers: readonly (Cells<unknown> | undefined)[] = layout,
): CellLoops {
  const startOf = (index: number): number =>
    layout.slice(0, index).reduce((sum, cells) => sum + (cells?.empty.length ?? 0), 0);
  const each = (code: (i: number, start: number) => string, otherwise = (_: number): string => ''): string =>
    layout.map((cells, i) => (cells === undefined ? otherwise(i) : code(i, startOf(i)))).join('\n');
  const source = `${each((i) => `const { add: add${i} } = takers[${i}], { merge: merge${i}, mergeInto: mergeInto${i} } = layout[${i}];`)}
  return {
    add(cells, at, inputs) {
      let tookAll = true;
      ${each(
        (i, start) => `if (inputs[${i}] !== undefined) {
          if (inputs[${i}] !== UNKNOWN && add${i}(cells, at + ${start}, inputs[${i}])) inputs[${i}] = undefined;
          else tookAll = false;
        }`,
        (i) => `if (inputs[${i}] !== undefined) tookAll = false;`,
      )}
      return tookAll;
    },
    merge(cells, at, from, fromAt) {
      ${each((i, start) => `if (!merge${i}(cells, at + ${start}, from, fromAt + ${start})) return ${i};`)}
      return ${layout.length};
    },
    mergeInto(states, cells, at) {
      ${each((i, start) => `if (states[${i}] !== undefined) mergeInto${i}(states[${i}], cells, at + ${start});`)}
    },
  }`;
  return generate(source, { layout, takers, UNKNOWN });
}
