import type { States } from '../aggregates/columns.ts';
import { BYTES_PER_RESULT, GROWTH, Row } from '../state/row.ts';
import type { KeyId } from '../values/key-id.ts';
import type { Value } from '../values/value.ts';

export type Timing = 'early' | 'onTime' | 'late';

/** An emitted pane that the next one replaces. */
export interface EmittedPane {
  readonly start: number | null;
  readonly end: number | null;
  readonly index: number;
  readonly timing: Timing;
  readonly result: Value;
  stored: boolean;
}

/** What only some windows need, kept apart so that the plain ones stay small. */
export class Extras {
  paneIndex = 0;
  /** The clock at the first unreported event, for a trigger that goes by the clock. */
  waitingSince: number | null = null;
  /** When an until window times out, or the watermark at which `early.eventTime` next comes. */
  deadline: number | null = null;
  /** See `Preview`. */
  trial: States | undefined = undefined;
  retractable: EmittedPane[] | undefined = undefined;
  /** Ties it to its parts. */
  id = 0;
  /** Set while its parts have not been read: its summary, which then cannot be worked out. */
  unread: { readonly summary: string | null } | undefined = undefined;
  partBytes = 0;
}

/** One key's window. */
export class Window extends Row {
  start: number;
  end: number;
  readonly states: States;
  unreported = 0;
  /** See `Entry.flags` in entry.proto. */
  flags = 0;
  extras: Extras | undefined = undefined;

  constructor(keyId: KeyId, order: number, start: number, end: number, states: States) {
    super(keyId, order);
    this.start = start;
    this.end = end;
    this.states = states;
  }

  /** Whether results and rows show the bounds. */
  get bounded(): boolean {
    return true;
  }

  /** The event time of its results. */
  resultTime(_finiteWatermark: number): number {
    return this.end - 1;
  }

  /** What its parts add to its aggregates counts too, as soon as they have been read. */
  override get cost(): number {
    return super.cost + Math.floor((GROWTH * (this.extras?.partBytes ?? 0)) / BYTES_PER_RESULT);
  }

  extend(): Extras {
    return (this.extras ??= new Extras());
  }

  /** Call it when the states change other than by an event that was previewed. */
  forgetTrial(): void {
    if (this.extras !== undefined) this.extras.trial = undefined;
  }
}
