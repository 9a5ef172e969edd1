import type { Inputs, States } from '../aggregates/columns.ts';
import type { FlowEvent } from '../events/event.ts';
import type { ProcessorHost } from '../processors/processor.ts';
import type { PartialResult } from '../shuffle/partial.ts';
import type { KeyId } from '../values/key-id.ts';
import { TimedWindows } from './timed.ts';
import type { WindowKind } from './window-table.ts';
import { Window } from './window.ts';
import { late } from './windows.ts';

/** It starts at its earliest event, and ends `expireAfter` past its latest, or with the input. */
export class GlobalWindow extends Window {
  latest = -Infinity;

  constructor(keyId: KeyId, states: States) {
    super(keyId, 0, Infinity, Infinity, states);
  }

  override get bounded(): boolean {
    return false;
  }

  override resultTime(finiteWatermark: number): number {
    return Math.max(this.latest, finiteWatermark);
  }

  cover(earliest: number, latest: number, expireAfter: number): this {
    this.start = Math.min(this.start, earliest);
    this.latest = Math.max(this.latest, latest);
    this.end = this.latest + expireAfter;
    return this;
  }
}

export function globalKind(expireAfter: number): WindowKind<GlobalWindow> {
  return {
    restore: ({ times }, keyId, states) => new GlobalWindow(keyId, states).cover(times[0]!, times[1]!, expireAfter),
    describe: ({ start, latest }, entry) => (entry.times = [start, latest]),
  };
}

export class GlobalWindows extends TimedWindows<GlobalWindow> {
  private readonly expireAfter: number;

  constructor(expireAfter: number, host: ProcessorHost) {
    super(globalKind(expireAfter), host);
    this.expireAfter = expireAfter;
  }

  processPartial(partial: PartialResult): void {
    const { keyId, start, end } = partial;
    const window = this.find(keyId, end - 1) ?? new GlobalWindow(keyId, this.columns.create());
    this.panes.addPartial(window.cover(start, end - 1, this.expireAfter), partial);
  }

  protected add(event: FlowEvent, inputs: Inputs): void {
    const { panes } = this;
    const { keyId, eventTime: time } = event;
    const found = this.find(keyId, time);
    const answer = panes.asks ? panes.ask(found ? [found] : [], Infinity, event, inputs) : 0;
    const window = found ?? new GlobalWindow(keyId, this.columns.create());
    panes.add(window.cover(time, time, this.expireAfter), event, inputs, answer);
  }

  private find(keyId: KeyId, time: number): GlobalWindow | undefined {
    const found = this.table.rows.get(keyId);
    if (found === undefined && this.panes.hasExpired(time + this.expireAfter)) throw late(time, this.time);
    return found && this.table.forAdding(found);
  }
}
