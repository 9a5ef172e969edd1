import { fieldReader } from '../values/accessors.ts';
import { Timestamp } from '../values/value.ts';
import { findField } from './access.ts';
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
};

/** The variables whose fields do not come from data. */
export const KNOWN_FIELDS: Partial<Record<Variable, readonly string[]>> = {
  record: ['key', 'topic', 'partition', 'offset', 'timestamp', 'headers'],
  window: ['start', 'end'],
  pane: ['index', 'timing', 'final', 'closedBy'],
};

export function readField(target: Evaluate, name: string): Evaluate {
  const read = fieldReader(name, (value) => findField(value, name) ?? null);
  return target === VARIABLES.event ? (scope) => read(scope.event) : (scope) => read(target(scope));
}
