import type { Aggregate, Cells } from './aggregate.ts';
import { ByteWriter } from '../bytes/writer.ts';
import type { Scope } from '../expressions/scope.ts';
import { blame } from '../refusal.ts';
import { printJson } from '../values/json.ts';
import { setField, type Value } from '../values/value.ts';
import { shortDigest } from '../bytes/digest.ts';
import { COLUMN, STATE } from '../state/entry-codec.ts';
import { createReader } from '../bytes/wire.ts';
import { readsUnknown, type Unknown } from './unknown.ts';
import { type CellLoops, type Inputs, type StateLoops, type States, UNKNOWN } from './unrolled.ts';
import { unrollCells, unrollStates } from './unrolled.ts';

export { type Inputs, type States, UNKNOWN };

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
  readonly create: StateLoops['create'];
  readonly add: StateLoops['add'];
  readonly merge: StateLoops['merge'];
  readonly result: StateLoops['result'];
  readonly inCells: CellLoops;
  /** The same, but it puts no decimal in cells. The first release has none. */
  readonly inNarrowCells: CellLoops;
  private readonly readAll: StateLoops['read'];
  private readonly step: string;
  private readonly indexes: ReadonlyMap<string, number>;
  /** Each one's `COLUMN` field, and the tag of its `STATE`. */
  private readonly idFields: readonly ByteWriter[];
  private readonly blankRow: readonly unknown[];

  constructor(step: string, aggregates: ReadonlyMap<string, Aggregate>) {
    this.step = step;
    this.names = [...aggregates.keys()];
    this.aggregates = [...aggregates.values()];
    this.cells = this.aggregates.map(({ cells }) => cells);
    this.ids = [...aggregates].map(([name, { definition }]) => `${name}#${shortDigest(definition)}`);
    this.indexes = new Map(this.ids.map((id, index) => [id, index]));
    this.idFields = this.ids.map((id) => new ByteWriter().uint32(COLUMN).string(id).uint32(STATE));
    const loops = unrollStates(aggregates, (error, index) => blame(error, step, `aggregates.${this.names[index]}`));
    ({ create: this.create, read: this.readAll, add: this.add, merge: this.merge, result: this.result } = loops);
    this.inCells = unrollCells(this.cells);
    this.inNarrowCells = unrollCells(
      this.cells,
      this.cells.map((cells) => cells?.narrow ?? cells),
    );
    this.blankRow = this.names.map(() => undefined);
    this.grows = this.aggregates.some((aggregate) => aggregate.parts !== undefined);
    this.appends = this.aggregates.every(({ parts }) => parts?.appends ?? true);
  }

  /** -1 for an aggregate that the flow no longer has. */
  indexOf(id: string): number {
    return this.indexes.get(id) ?? -1;
  }

  /** A row with nothing in it, for states or inputs. */
  blank(): unknown[] {
    return this.blankRow.slice();
  }

  /** Throws a `Refusal` before any state has changed. */
  read(scope: Scope & { readonly unknown?: Unknown }, into: Inputs): void {
    this.readAll(scope, into);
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

  /** As `merge`, for one of them. */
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
