import { fieldReader } from '../values/accessors.ts';
import { Timestamp, type Value } from '../values/value.ts';
import { withoutWrittenDigits } from '../values/written-number.ts';
import { findField } from './access.ts';
import type { Operand } from './operand.ts';
import type { Evaluate } from './operators.ts';
import type { Variable } from './scope.ts';

export const VARIABLES: Readonly<Record<Variable, Evaluate>> = {
  event: (scope) => scope.event,
  parent: (scope) => scope.parent,
  eventTime: ({ eventTime }) => (Number.isFinite(eventTime) ? new Timestamp(Math.floor(eventTime)) : null),
  record: (scope) => scope.record,
  key: (scope) => scope.key,
  window: (scope) => scope.window,
  pane: (scope) => scope.pane,
  retraction: (scope) => scope.retraction,
  result: (scope) => scope.result,
  state: (scope) => scope.state ?? null,
  previous: (scope) => scope.previous ?? null,
};

/** The variables whose fields do not come from data. */
export const KNOWN_FIELDS: Partial<Record<Variable, readonly string[]>> = {
  record: ['key', 'topic', 'partition', 'offset', 'timestamp', 'headers', 'type'],
  window: ['start', 'end'],
  pane: ['index', 'timing', 'final', 'closedBy'],
};

export function readField(target: Evaluate, name: string): Operand {
  const from = target === VARIABLES.event ? undefined : target;
  const otherwise = (value: Value): Value => findField(withoutWrittenDigits(value), name) ?? null;
  return {
    evaluate: fieldReader(name, from, otherwise, withoutWrittenDigits),
    asWritten: fieldReader(name, from, otherwise, (field) => field),
  };
}
