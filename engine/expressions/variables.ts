import { isMap, Timestamp } from '../values/value.ts';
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
  // Only a name that every object inherits needs the slower test for a field of the map's own.
  if (name in Object.prototype) return (scope) => findField(target(scope), name) ?? null;
  // V8 finds a property faster by a string that has already served as a property's name.
  const [field = name] = Object.keys({ [name]: null });
  if (target === VARIABLES.event) return ({ event }) => (isMap(event) ? event[field] : findField(event, field)) ?? null;
  return (scope) => {
    const value = target(scope);
    return (isMap(value) ? value[field] : findField(value, field)) ?? null;
  };
}
