import { ANY_FIELD, readsUnknown } from '../aggregates/unknown.ts';
import type { Form, Operation } from '../events/chain.ts';
import type { FlowEvent } from '../events/event.ts';
import { FieldWatch } from '../events/field-watch.ts';
import type { Expression } from '../expressions/compile.ts';
import type { Scope } from '../expressions/scope.ts';
import type { CompiledStep } from '../plan/compiled.ts';
import type { Edge } from '../plan/graph.ts';
import { givenBy, takenAt } from '../plan/updates.ts';
import type { FieldTree } from '../record.ts';
import { Refusal } from '../refusal.ts';
import { keyIdOf } from '../values/key-id.ts';
import type { Value } from '../values/value.ts';

function operation(
  step: string | undefined,
  field: string,
  apply: Operation['apply'],
  form?: Form,
  expand?: Operation['expand'],
): Operation {
  return { step, field, apply, expand, form };
}

export function filterOperation(step: string | undefined, field: string, expression: Expression<boolean>): Operation {
  return operation(step, field, expression.evaluate, { kind: 'filter', expression });
}

function keyOperation(step: string, field: string, expression: Expression, keyOf = expression.evaluate): Operation {
  return operation(step, field, (event) => setKey(event, keyOf(event)), { kind: 'key', expression });
}

/** A step's `flatMap`, `filter` and `key`: what runs before the shuffle. */
export function leadingOperations(step: CompiledStep, watches: FieldWatch[]): Operation[] {
  const { name, flatMap, filter, key, reads } = step;
  const otherSide = step.lookup ?? step.join;
  const operations: Operation[] = [];
  const watch = (variable: 'event' | 'parent', fields: FieldTree): void => {
    if (fields === true || fields.size === 0) return;
    const fieldWatch = new FieldWatch(variable, fields);
    watches.push(fieldWatch);
    const form = { kind: 'watch', watch: fieldWatch } as const;
    operations.push(operation(name, variable, ({ event }) => (fieldWatch.see(event), true), form));
  };

  if (flatMap !== undefined) {
    watch('event', flatMap.reads.event);
    watch('parent', reads.parent);
    operations.push(operation(name, 'flatMap', (event) => noteReads(event, flatMap), undefined, flatMap.evaluate));
  }
  watch('event', reads.event === true ? true : new Map([...reads.event].filter(([field]) => field !== otherSide?.as)));
  if (filter !== undefined) operations.push(filterOperation(name, 'filter', filter));
  if (key === undefined) return operations;
  // A null key matches nothing in a lookup or a join, but it is no fault there.
  const keyOf = otherSide ? undefined : (scope: Scope): Value => key.evaluate(scope) ?? refuseNullKey();
  return [...operations, keyOperation(name, 'key', key, keyOf)];
}

/** What the other side of a lookup or a join passes through before the shuffle. */
export function otherSideOperations({ name, lookup, join }: CompiledStep, { marksChanges }: Edge): Operation[] {
  if (marksChanges) return [operation(name, 'lookup.with', turnIntoRemoval)];
  const key = (lookup ?? join)?.key;
  return key === undefined ? [] : [keyOperation(name, lookup ? 'lookup.key' : 'join.key', key)];
}

/** Drops the removals and retractions that nothing past an edge has a use for. */
export function undoingOperations(edge: Edge): Operation[] {
  const taken = takenAt(edge);
  if (givenBy(edge.from).every((undoing) => taken.includes(undoing))) return [];
  const takesRetractions = taken.includes('retraction');
  const isTaken = ({ removedBy, retraction }: FlowEvent): boolean =>
    removedBy === undefined ? takesRetractions || retraction !== true : taken.includes(removedBy);
  return [operation(undefined, 'from', isTaken)];
}

export function recordKeyOperation(step: string | undefined): Operation {
  return operation(step, "the record's key", (event) => setKey(event, event.origin.recordKey()), { kind: 'recordKey' });
}

/** These two are for a step that gives no panes. A pane has been through both already. */
export function havingOperations({ name, having }: CompiledStep): Operation[] {
  return having === undefined ? [] : [filterOperation(name, 'having', having)];
}

export function outputOperations({ name, output }: CompiledStep): Operation[] {
  if (output === undefined) return [];
  const apply = (event: FlowEvent): boolean => {
    event.event = output.evaluate(event);
    return noteReads(event, output);
  };
  return [operation(name, 'output', apply, { kind: 'output', expression: output })];
}

/** The event's value is replaced by one that an expression makes of it. */
function noteReads(event: FlowEvent, { reads }: Expression): true {
  event.unknown &&= readsUnknown(reads.event, event.unknown) ? ANY_FIELD : undefined;
  return true;
}

function turnIntoRemoval(event: FlowEvent): true {
  event.removedAt ??= event.eventTime;
  event.event = null;
  return true;
}

function setKey(event: FlowEvent, key: Value): true {
  event.keyId = keyIdOf(key);
  return true;
}

function refuseNullKey(): never {
  throw new Refusal('Expression', 'it gave null. Filter such events out, or give them a key with coalesce()');
}
