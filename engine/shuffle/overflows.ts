import type { Order } from '../aggregates/aggregate.ts';
import type { Columns, Inputs, States } from '../aggregates/columns.ts';

/** What a row's states take in memory while they hold nothing. */
const STATES_WEIGHT = 512;
const WORD_BYTES = 8;
/** A row with more events than this gets states at once, since those may drop or merge its inputs. */
const MOST_WAITING = 12;
const NO_ORDER: Order = { time: NaN, topic: '', partition: 0, offset: 0, item: 0 };

/** A row has so many numbers. */
const NOTE = 3;
const [WEIGHT, WAITING, LAST] = [0, 1, 2];

/**
 * Hot code: what the cells of a table's rows could not take. A row's first few inputs wait in one list for all rows, and
 * become states only as it is sent. So most states die young, and cost the garbage collector nothing.
 */
export class Overflows {
  private readonly columns: Columns;
  private readonly mostWaiting: number;
  private readonly scratch: Inputs;
  private readonly notes: number[] = [];
  /** For each event: where its row's event before it starts, and its inputs. */
  private readonly waiting: unknown[] = [];
  private readonly states = new Map<number, States>();

  constructor(columns: Columns) {
    this.columns = columns;
    this.mostWaiting = columns.aggregates.some(({ ordered }) => ordered) ? 0 : MOST_WAITING;
    this.scratch = columns.blank();
  }

  /** The sum of the weights that the row's events came with. */
  weightOf(row: number): number {
    return NOTE * row < this.notes.length ? this.notes[NOTE * row + WEIGHT]! : 0;
  }

  /** It uses the inputs up, and gives about the memory that it now takes more. */
  add(row: number, inputs: Inputs, weight: number, order: Order): number {
    const { notes, waiting } = this;
    const at = NOTE * row;
    while (notes.length <= at) notes.push(0, 0, -1);
    notes[at + WEIGHT]! += weight;
    let more = 0;
    if (notes[at + WAITING]! < this.mostWaiting) {
      notes[at + WAITING]!++;
      notes[at + LAST] = waiting.push(notes[at + LAST]) - 1;
      for (let i = 0; i < inputs.length; i++) waiting.push(inputs[i]);
      more = WORD_BYTES * (1 + inputs.length);
    } else {
      let states = this.states.get(row);
      if (states === undefined) {
        this.states.set(row, (states = this.columns.create()));
        more = STATES_WEIGHT;
      }
      this.columns.add(states, inputs, order);
    }
    for (let i = 0; i < inputs.length; i++) inputs[i] = undefined;
    return weight + more;
  }

  /** Gives the row's states, if it has any, and forgets them. */
  take(row: number): States | undefined {
    const { notes, waiting, columns, scratch } = this;
    const at = NOTE * row;
    if (at >= notes.length) return undefined;
    let states = notes[at + WAITING] === this.mostWaiting ? this.states.get(row) : undefined;
    if (states !== undefined) this.states.delete(row);
    for (let event = notes[at + LAST]!; event >= 0; event = waiting[event] as number) {
      for (let i = 0; i < scratch.length; i++) scratch[i] = waiting[event + 1 + i];
      columns.add((states ??= columns.create()), scratch, NO_ORDER);
    }
    notes[at + WEIGHT] = notes[at + WAITING] = 0;
    notes[at + LAST] = -1;
    return states;
  }
}
