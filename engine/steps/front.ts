import { LIMITS } from '../../api/limits.ts';
import type { CompiledStep } from '../plan/compiled.ts';
import type { FieldTree } from '../record.ts';
import { Refusal } from '../refusal.ts';
import { describeKind, isList, type Value } from '../values/value.ts';
import type { StageContext } from './context.ts';
import { blame } from './dead-letters.ts';
import type { FlowEvent, Target } from './event.ts';
import { FieldWatch } from './field-watch.ts';
import { keyIdOf } from './key.ts';

/** Bounds what several `flatMap`s in a row may make of one event, since all of it is held at once. */
export const MAX_EVENTS_FROM_ONE = 1_000_000;

/** One stateless part of a step. */
export interface Operation {
  readonly step: string;
  readonly field: string;
  /** Changes the event in place. False drops it. */
  readonly apply: (event: FlowEvent) => boolean;
  /** Gives the items that take the event's place, after `apply`. */
  readonly expand: ((event: FlowEvent) => Value) | undefined;
}

/** The stateless work that leads up to a target. It may span several steps. */
export class Front {
  private readonly operations: readonly Operation[];
  private readonly target: Target;
  private readonly context: StageContext;
  private readonly fansOut: boolean;

  constructor(operations: readonly Operation[], target: Target, context: StageContext) {
    this.operations = operations;
    this.target = target;
    this.context = context;
    this.fansOut = operations.some(({ expand }) => expand !== undefined);
  }

  /** Throws a `Refusal` before anything has reached the target. */
  run(event: FlowEvent): void {
    if (this.fansOut) this.runMany(event);
    else if (this.passes(event)) this.target.accept(event);
    else this.countFiltered(event);
  }

  private passes(event: FlowEvent): boolean {
    const { operations } = this;
    let i = 0;
    try {
      for (; i < operations.length; i++) if (!operations[i]!.apply(event)) return false;
      return true;
    } catch (error) {
      throw blame(error, operations[i]!.step, operations[i]!.field);
    }
  }

  /** One bad item refuses the whole record, so that sending its dead letter again counts nothing twice. */
  private runMany(root: FlowEvent): void {
    let events = [root];
    for (const { step, field, apply, expand } of this.operations) {
      try {
        events = events.filter(apply);
        if (expand !== undefined) events = expandAll(events, expand);
      } catch (error) {
        throw blame(error, step, field);
      }
    }
    if (events.length === 0) this.countFiltered(root);
    if (events.length > 1) for (const event of events) this.target.check(event);
    let item = root.item * MAX_EVENTS_FROM_ONE;
    for (const event of events) {
      event.item = item++;
      this.target.accept(event);
    }
  }

  private countFiltered({ origin }: FlowEvent): void {
    if (origin.record !== null) this.context.counts.filtered++;
  }
}

function expandAll(events: readonly FlowEvent[], expand: (event: FlowEvent) => Value): FlowEvent[] {
  const children: FlowEvent[] = [];
  for (const event of events) {
    const items = expand(event) ?? [];
    if (!isList(items)) throw new Refusal('Expression', `it gave ${describeKind(items)}, and must give a list`);
    if (items.length > LIMITS.flatMapItems) {
      throw new Refusal('TooLarge', `it gave ${items.length} items, over the limit of ${LIMITS.flatMapItems}`);
    }
    if (children.length + items.length > MAX_EVENTS_FROM_ONE) {
      throw new Refusal('TooLarge', `the steps make more of one event than the limit of ${MAX_EVENTS_FROM_ONE} items`);
    }
    for (const item of items) children.push(event.child(item));
  }
  return children;
}

/** A step's `flatMap`, `filter` and `key`: what runs before the shuffle. */
export function leadingOperations(step: CompiledStep, context: StageContext): Operation[] {
  const operations: Operation[] = [];
  const add = (field: string, apply: Operation['apply'], expand?: Operation['expand']): void => {
    operations.push({ step: step.name, field, apply, expand });
  };
  const watch = (variable: 'event' | 'parent', fields: FieldTree): void => {
    if (fields === true || fields.size === 0) return;
    const fieldWatch = new FieldWatch(variable, fields);
    context.watches.push(fieldWatch);
    add(variable, ({ event }) => {
      fieldWatch.see(event);
      return true;
    });
  };

  const { flatMap, filter, key } = step;
  if (flatMap !== undefined) {
    watch('event', flatMap.reads.event);
    watch('parent', step.reads.parent);
    add('flatMap', () => true, flatMap.evaluate);
  }
  watch('event', step.reads.event);
  if (filter !== undefined) add('filter', filter.evaluate);
  if (key !== undefined) add('key', (event) => setKey(event, key.evaluate(event) ?? refuseNullKey()));
  if (step.takesRecordKey) add("the record's key", (event) => setKey(event, event.origin.recordKey()));
  return operations;
}

/** The `output` of a step with no window. */
export function mapOperations({ name, output }: CompiledStep): Operation[] {
  if (output === undefined) return [];
  const apply = (event: FlowEvent): boolean => {
    event.event = output.evaluate(event);
    return true;
  };
  return [{ step: name, field: 'output', apply, expand: undefined }];
}

function setKey(event: FlowEvent, key: Value): true {
  event.keyId = keyIdOf(key);
  return true;
}

function refuseNullKey(): never {
  throw new Refusal('Expression', 'it gave null. Filter such events out, or give them a key with coalesce()');
}
