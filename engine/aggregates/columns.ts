import type { Aggregate, Cells, Order } from './aggregate.ts';
import { ByteWriter } from '../bytes/writer.ts';
import type { Scope } from '../expressions/scope.ts';
import { blame } from '../refusal.ts';
import { fieldWriter, type FieldWriter } from '../values/accessors.ts';
import { printJson } from '../values/json.ts';
import { setField, type Value, type ValueMap } from '../values/value.ts';
import { shortDigest } from '../bytes/digest.ts';
import { COLUMN, STATE } from '../state/entry-codec.ts';
import { createReader } from '../bytes/wire.ts';
import { readsUnknown, type Unknown } from './unknown.ts';

/** A state for each aggregate. It is undefined for one that was added after the window opened, whose result is null. */
export type States = unknown[];
/** What one event gives to each aggregate, or undefined where it is skipped. */
export type Inputs = unknown[];

/** The input of an aggregate that reads a result which an earlier window could not work out. Its own becomes null. */
export const UNKNOWN = Symbol('unknown');

/** A step's aggregates, worked as one. */
export class Columns {
  readonly names: readonly string[];
  readonly aggregates: readonly Aggregate[];
  readonly cells: readonly (Cells<unknown> | undefined)[];
  /** Name and definition, so that bytes are never decoded by another aggregate than wrote them. */
  readonly ids: readonly string[];
  /** Whether any of them is stored in parts. */
  readonly grows: boolean;
  /** Whether they can take an event, and give their summary, while their parts are unread. */
  readonly appends: boolean;
  private readonly step: string;
  private readonly indexes: ReadonlyMap<string, number>;
  /** Each one's `COLUMN` field, and the tag of its `STATE`. */
  private readonly idFields: readonly ByteWriter[];
  private readonly resultWriters: readonly FieldWriter[];
  private readonly blankRow: readonly unknown[];

  constructor(step: string, aggregates: ReadonlyMap<string, Aggregate>) {
    this.step = step;
    this.names = [...aggregates.keys()];
    this.aggregates = [...aggregates.values()];
    this.cells = this.aggregates.map(({ cells }) => cells);
    this.ids = [...aggregates].map(([name, { definition }]) => `${name}#${shortDigest(definition)}`);
    this.indexes = new Map(this.ids.map((id, index) => [id, index]));
    this.idFields = this.ids.map((id) => new ByteWriter().uint32(COLUMN).string(id).uint32(STATE));
    this.resultWriters = this.names.map(fieldWriter);
    this.blankRow = this.names.map(() => undefined);
    this.grows = this.aggregates.some((aggregate) => aggregate.parts !== undefined);
    this.appends = this.aggregates.every(({ parts }) => parts?.appends ?? true);
  }

  /** -1 for an aggregate that the flow no longer has. */
  indexOf(id: string): number {
    return this.indexes.get(id) ?? -1;
  }

  create(): States {
    const { aggregates } = this;
    const states = new Array<unknown>(aggregates.length);
    for (let i = 0; i < aggregates.length; i++) states[i] = aggregates[i]!.create();
    return states;
  }

  /** A row with nothing in it, for states or inputs. */
  blank(): unknown[] {
    return this.blankRow.slice();
  }

  /** Throws a `Refusal` before any state has changed. */
  read(scope: Scope & { readonly unknown?: Unknown }, into: Inputs): void {
    const { aggregates } = this;
    let i = 0;
    try {
      for (; i < aggregates.length; i++) into[i] = aggregates[i]!.read(scope);
    } catch (error) {
      throw blame(error, this.step, `aggregates.${this.names[i]}`);
    }
    if (scope.unknown !== undefined) this.markUnknown(scope.unknown, into);
  }

  /** The names of those that have no state, if any. */
  missing(states: States): Unknown {
    return states.includes(undefined) ? this.names.filter((_, index) => states[index] === undefined) : undefined;
  }

  warnings(): string[] {
    return this.aggregates.flatMap((aggregate, index) => {
      const warning = aggregate.warning();
      return warning === undefined ? [] : `steps[${this.step}].aggregates.${this.names[index]}: ${warning}`;
    });
  }

  add(states: States, inputs: Inputs, order: Order): void {
    const { aggregates } = this;
    for (let i = 0; i < aggregates.length; i++) {
      const input = inputs[i];
      const state = states[i];
      if (input === UNKNOWN) states[i] = undefined;
      else if (input !== undefined && state !== undefined) aggregates[i]!.add(state, input, order);
    }
  }

  merge(into: States, from: States): void {
    for (let i = 0; i < into.length; i++) this.mergeColumn(i, into, from);
  }

  /** A total that lacks some of its events would be wrong, so a missing state spreads. */
  mergeColumn(index: number, into: States, from: States): void {
    if (from[index] === undefined) into[index] = undefined;
    else if (into[index] !== undefined) this.aggregates[index]!.merge(into[index], from[index]);
  }

  empty(states: States): void {
    for (let i = 0; i < states.length; i++) if (states[i] !== undefined) states[i] = this.aggregates[i]!.create();
  }

  resultOf(index: number, state: unknown): Value {
    return state === undefined ? null : this.aggregates[index]!.result(state);
  }

  result(states: States): ValueMap {
    const result = {};
    for (let i = 0; i < states.length; i++) this.resultWriters[i]!(result, this.resultOf(i, states[i]));
    return result;
  }

  /** The scalar aggregates, as JSON. */
  summary(states: States): string {
    const result = {};
    for (const [i, { scalar }] of this.aggregates.entries()) {
      if (scalar) setField(result, this.names[i]!, this.resultOf(i, states[i]));
    }
    return printJson(result);
  }

  /** Writes a window's `COLUMN` and `STATE` fields. What is in parts is left out. */
  write(states: States, writer: ByteWriter): void {
    const { aggregates, idFields } = this;
    for (let i = 0; i < aggregates.length; i++) {
      const aggregate = aggregates[i]!;
      const state = states[i];
      if (state === undefined) continue;
      const start = writer.append(idFields[i]!).open();
      if (aggregate.parts === undefined) aggregate.encode(state, writer);
      else aggregate.parts.encodeRest(state, writer);
      writer.close(start);
    }
  }

  /** Decodes one row of stored states, which starts at `from` in `encoded`. */
  decode(ids: readonly string[], encoded: readonly Uint8Array[], from = 0): States {
    const states = this.blank();
    for (const [position, id] of ids.entries()) {
      const index = this.indexOf(id);
      const bytes = encoded[from + position]!;
      if (index >= 0) states[index] = this.aggregates[index]!.decode(createReader(bytes), bytes.length);
    }
    return states;
  }

  /** Skipping such an event, as any other null is skipped, would give a total of only some of them. */
  private markUnknown(unknown: NonNullable<Unknown>, inputs: Inputs): void {
    for (const [index, { expressions }] of this.aggregates.entries()) {
      if (inputs[index] === undefined && expressions.some(({ reads }) => readsUnknown(reads.event, unknown))) {
        inputs[index] = UNKNOWN;
      }
    }
  }
}
