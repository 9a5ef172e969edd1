import type { Order } from '../aggregates/aggregate.ts';
import type { Columns, Inputs, States } from '../aggregates/columns.ts';
import { giveBack, lengthened } from '../bytes/spare-buffers.ts';

/** What a row's states take in memory while they hold nothing. */
const STATES_WEIGHT = 512;
/** A row with more events than this gets states at once, since those may drop or merge its inputs. */
const MOST_WAITING = 12;
const NO_ORDER: Order = { time: NaN, topic: '', partition: 0, offset: 0, item: 0 };
const FIRST_CELLS = 48;

/** A row has three numbers, and so has each input that waits. The column of an input that is no number is inverted. */
const CELLS = 3;
const [WEIGHT, WAITING, LAST] = [0, 1, 2];
const [BEFORE, COLUMN, INPUT] = [0, 1, 2];

/**
 * Hot code: what the cells of a table's rows could not take. A row's first few inputs wait in one list for all rows, and
 * become states only as it is sent. So most states die young, and cost the garbage collector nothing.
 */
export class Overflows {
  private readonly columns: Columns;
  private readonly mostWaiting: number;
  private readonly scratch: Inputs;
  private notes = new Float64Array(FIRST_CELLS);
  private notesEnd = 0;
  private waiting = new Float64Array(FIRST_CELLS);
  private waitingEnd = 0;
  /** The waiting inputs that are not numbers. */
  private readonly others: unknown[] = [];
  private readonly states = new Map<number, States>();

  constructor(columns: Columns) {
    this.columns = columns;
    this.mostWaiting = columns.aggregates.some(({ ordered }) => ordered) ? 0 : MOST_WAITING;
    this.scratch = columns.blank();
  }

  /** Gives its memory to others. It must not be used again. */
  release(): void {
    giveBack(this.notes);
    giveBack(this.waiting);
  }

  /** The sum of the weights that the row's events came with. */
  weightOf(row: number): number {
    return CELLS * row < this.notesEnd ? this.notes[CELLS * row + WEIGHT]! : 0;
  }

  /** It uses the inputs up, and gives about the memory that it now takes more. */
  add(row: number, inputs: Inputs, weight: number, order: Order): number {
    const at = CELLS * row;
    for (; this.notesEnd <= at; this.notesEnd += CELLS) {
      if (this.notesEnd === this.notes.length) this.notes = lengthened(this.notes, 2 * this.notesEnd);
      this.clearNote(this.notesEnd);
    }
    const { notes, waitingEnd } = this;
    notes[at + WEIGHT]! += weight;
    let more = 0;
    if (notes[at + WAITING]! < this.mostWaiting) {
      notes[at + WAITING]!++;
      for (let i = 0; i < inputs.length; i++) if (inputs[i] !== undefined) this.keep(at, i, inputs[i]);
      more = Float64Array.BYTES_PER_ELEMENT * (this.waitingEnd - waitingEnd);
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
    const at = CELLS * row;
    if (at >= this.notesEnd) return undefined;
    let states = notes[at + WAITING] === this.mostWaiting ? this.states.get(row) : undefined;
    if (states !== undefined) this.states.delete(row);
    for (let kept = notes[at + LAST]! | 0; kept >= 0; kept = waiting[kept + BEFORE]! | 0) {
      const column = waiting[kept + COLUMN]! | 0;
      const input = waiting[kept + INPUT]!;
      const index = column < 0 ? ~column : column;
      scratch[index] = column < 0 ? this.others[input] : input;
      columns.add((states ??= columns.create()), scratch, NO_ORDER);
      scratch[index] = undefined;
    }
    this.clearNote(at);
    return states;
  }

  private keep(note: number, column: number, input: unknown): void {
    const at = this.waitingEnd;
    if (at === this.waiting.length) this.waiting = lengthened(this.waiting, 2 * at);
    const { notes, waiting } = this;
    waiting[at + BEFORE] = notes[note + LAST]!;
    waiting[at + COLUMN] = typeof input === 'number' ? column : ~column;
    waiting[at + INPUT] = typeof input === 'number' ? input : this.others.push(input) - 1;
    notes[note + LAST] = at;
    this.waitingEnd += CELLS;
  }

  private clearNote(at: number): void {
    this.notes[at + WEIGHT] = this.notes[at + WAITING] = 0;
    this.notes[at + LAST] = -1;
  }
}
