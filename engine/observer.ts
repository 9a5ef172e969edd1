import type { Value } from './values/value.ts';

/** Watches the steps that have a window, for a picture of a run. */
export interface Observer {
  /** An event is about to be added. The panes that it fires are reported between this and `event`. */
  arrival?(step: string, key: Value): void;
  /** An event reached the step's window. A late one was refused. */
  event?(event: ObservedEvent): void;
  /** A pane passed the step's `having`. */
  pane?(pane: ObservedPane): void;
}

export interface ObservedEvent {
  readonly step: string;
  readonly key: Value;
  readonly time: number;
  readonly late: boolean;
  /** What the step's first aggregate read from it. */
  readonly input: unknown;
}

export interface ObservedPane {
  readonly step: string;
  readonly key: Value;
  /** Both are null for a global window. */
  readonly start: number | null;
  readonly end: number | null;
  readonly index: number;
  readonly timing: 'early' | 'onTime' | 'late';
  readonly final: boolean;
  readonly retraction: boolean;
  readonly result: Value;
}
