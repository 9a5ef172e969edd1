import { LIMITS } from '../../api/limits.ts';
import type { Expression } from '../expressions/compile.ts';
import { blame, Refusal } from '../refusal.ts';
import { describeKind, isList, type Value } from '../values/value.ts';
import type { DeadLetters } from './dead-letters.ts';
import type { FlowEvent, Target } from './event.ts';
import type { FieldWatch } from './field-watch.ts';
import type { UpdateGatherer } from './updates.ts';

/** Bounds what several `flatMap`s in a row may make of one event, since all of it is held at once. */
const MAX_EVENTS_FROM_ONE = 1_000_000;

/** One stateless part of a step. */
export interface Operation {
  readonly step: string | undefined;
  readonly field: string;
  /** Changes the event in place. False drops it. */
  readonly apply: (event: FlowEvent) => boolean;
  /** Gives the items that take the event's place, after `apply`. */
  readonly expand: ((event: FlowEvent) => Value) | undefined;
  /** What `apply` does, if a source's shortcut can do the same. */
  readonly form: Form | undefined;
}

export type Form =
  | { readonly kind: 'filter' | 'key' | 'output'; readonly expression: Expression }
  | { readonly kind: 'watch'; readonly watch: FieldWatch }
  | { readonly kind: 'recordKey' };

/** Stateless work, and where it ends. Paths that follow each other are joined, so a line of steps is one chain. */
export interface Path {
  readonly operations: readonly Operation[];
  readonly target: Target;
}

/** What all the chains of a stage share. */
export interface ChainContext {
  readonly counts: { filtered: number };
  readonly deadLetters: DeadLetters;
  readonly updates: UpdateGatherer;
}

/** The stateless work that leads up to a target. It may span several steps. */
export class Chain {
  private readonly operations: readonly Operation[];
  private readonly target: Target;
  private readonly context: ChainContext;
  private readonly fansOut: boolean;

  constructor({ operations, target }: Path, context: ChainContext) {
    this.operations = operations;
    this.target = target;
    this.context = context;
    this.fansOut = operations.some(({ expand }) => expand !== undefined);
  }

  /** Throws a `Refusal` before anything has reached the target. */
  run(event: FlowEvent): void {
    if (this.fansOut) this.runAll([event]);
    else if (this.passes(event)) this.target.accept(event);
    else this.countFiltered(event);
  }

  /** One bad item refuses the whole record, so that sending its dead letter again counts nothing twice. */
  runAll(items: readonly FlowEvent[]): void {
    const { target } = this;
    const events = this.transform(items);
    if (events.length === 0) return this.countFiltered(items[0]!);
    if (target.acceptAll !== undefined) return target.acceptAll(events);
    if (events.length > 1) for (const event of events) target.check(event);
    for (const event of events) target.accept(event);
  }

  /** Runs an update's old rows and then its new ones. It makes its own dead letters, since the rest of it still applies. */
  runUpdate(rows: readonly FlowEvent[]): void {
    const { updates, deadLetters } = this.context;
    updates.gather(() => {
      for (const row of rows) {
        try {
          this.run(row);
        } catch (error) {
          deadLetters.refuseUnlessRemoved(error, row);
        }
      }
    });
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

  private transform(items: readonly FlowEvent[]): readonly FlowEvent[] {
    let events = items;
    for (const { step, field, apply, expand } of this.operations) {
      try {
        events = events.filter(apply);
        if (expand !== undefined) events = expandAll(events, expand);
      } catch (error) {
        throw blame(error, step, field);
      }
    }
    if (this.fansOut) events.forEach((event, index) => (event.item = items[0]!.item * MAX_EVENTS_FROM_ONE + index));
    return events;
  }

  private countFiltered({ origin, removedAt }: FlowEvent): void {
    if (origin.record !== null && removedAt === undefined) this.context.counts.filtered++;
  }
}

/** Gives each branch a copy of each event. What one branch refuses, the others still take. */
export class Branches implements Target {
  private readonly chains: readonly Chain[];
  private readonly deadLetters: DeadLetters;

  constructor(chains: readonly Chain[], deadLetters: DeadLetters) {
    this.chains = chains;
    this.deadLetters = deadLetters;
  }

  check(): void {}

  accept(event: FlowEvent): void {
    for (const chain of this.chains) {
      try {
        chain.run(event.copy());
      } catch (error) {
        this.deadLetters.refuseUnlessRemoved(error, event);
      }
    }
  }

  acceptAll(events: readonly FlowEvent[]): void {
    for (const chain of this.chains) {
      try {
        chain.runAll(events.map((event) => event.copy()));
      } catch (error) {
        this.deadLetters.refuseUnlessRemoved(error, events[0]!);
      }
    }
  }
}

/** Throws a `Refusal`. */
export function expandAll(events: readonly FlowEvent[], expand: (event: FlowEvent) => Value): FlowEvent[] {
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
