import type { CompiledStep, FoldableWindow } from '../plan/compiled.ts';
import type { Columns, Inputs } from '../state/columns.ts';
import { createWriter } from '../state/wire.ts';
import type { FlowEvent } from '../steps/event.ts';
import type { KeyId } from '../steps/key.ts';
import { PartialResult } from './partial.ts';

/** Past either of these, everything held is handed over. */
const MAX_PARTIALS = 50_000;
const MAX_HELD_WEIGHT = 32 * 1024 * 1024;
const MAX_PARTIAL_WEIGHT = 128 * 1024;
const NUMBER_WEIGHT = 16;
const ORDER_WEIGHT = 48;

/** The partial results of all keys for one slice. Sessions and global windows have a single one, for all time. */
interface Table {
  readonly start: number;
  readonly end: number;
  /** It lies between two sliding windows. */
  readonly isHole: boolean;
  readonly partials: Map<KeyId, PartialResult>;
}

const NO_TABLE: Table = { start: NaN, end: NaN, isHole: true, partials: new Map() };

/** The step's window, if its trigger and the rest of it give the same panes for partial results as for events. */
export function foldableWindow({ window, trigger, deduplicate }: CompiledStep): FoldableWindow | undefined {
  // A late count is no obstacle, since an event behind the watermark travels whole.
  const needsEachEvent = deduplicate ?? trigger.early?.count ?? trigger.early?.when ?? trigger.late.when;
  if (needsEachEvent !== undefined || trigger.early?.delay === 0) return undefined;
  return window?.kind === 'fixed' || window?.kind === 'session' || window?.kind === 'global' ? window : undefined;
}

/** Folds events into partial results, within bounded memory. */
export class Folder {
  private readonly window: FoldableWindow;
  private readonly columns: Columns;
  private readonly send: (partial: PartialResult) => void;
  private readonly maxWeight: number;
  private readonly inputs: Inputs;
  private readonly scratch = createWriter();
  private readonly tables = new Map<number, Table>();
  private table = NO_TABLE;
  private held = 0;
  private heldWeight = 0;

  constructor(
    window: FoldableWindow,
    columns: Columns,
    maxPacketBytes: number,
    send: (partial: PartialResult) => void,
  ) {
    this.window = window;
    this.columns = columns;
    this.send = send;
    this.maxWeight = Math.min(MAX_PARTIAL_WEIGHT, maxPacketBytes / 4);
    this.inputs = columns.blank();
  }

  /** False if the event is too large to fold, and must travel whole. Throws a `Refusal`. */
  add(event: FlowEvent): boolean {
    const { window, columns, inputs } = this;
    const time = event.eventTime;
    columns.read(event, inputs);
    const weight = this.weigh(event);
    if (weight > this.maxWeight) return false;
    const table = time >= this.table.start && time < this.table.end ? this.table : this.tableAt(time);
    if (table.isHole) return true;
    const end = window.kind === 'session' ? window.endOf(event) : time + 1;

    let partial = table.partials.get(event.keyId);
    if (partial !== undefined && !this.canTake(partial, event, end, weight)) {
      this.sendKey(table, partial);
      partial = undefined;
    }
    partial ??= this.open(table, event, end);
    if (window.kind !== 'fixed') {
      partial.start = Math.min(partial.start, time);
      partial.end = Math.max(partial.end, end);
    }
    partial.count++;
    partial.lastOffset = event.offset;
    partial.weight += weight;
    columns.add(partial.states, inputs, event);
    this.heldWeight += weight;
    if (this.held >= MAX_PARTIALS || this.heldWeight >= MAX_HELD_WEIGHT) this.flush();
    return true;
  }

  /** A whole event must not overtake its key's earlier events where they decide which window it joins. */
  flushKey(keyId: KeyId): void {
    const partial = this.window.kind === 'fixed' ? undefined : this.table.partials.get(keyId);
    if (partial !== undefined) this.sendKey(this.table, partial);
  }

  flush(): void {
    for (const { partials } of this.tables.values()) for (const partial of partials.values()) this.send(partial);
    this.tables.clear();
    this.table = NO_TABLE;
    this.held = this.heldWeight = 0;
  }

  private sendKey(table: Table, partial: PartialResult): void {
    table.partials.delete(partial.keyId);
    this.held--;
    this.send(partial);
  }

  private canTake(partial: PartialResult, event: FlowEvent, end: number, weight: number): boolean {
    const { window } = this;
    if (partial.weight + weight > this.maxWeight) return false;
    if (partial.topic !== '' && (partial.partition !== event.partition || partial.topic !== event.topic)) return false;
    if (window.kind !== 'session') return true;
    return event.eventTime < partial.end + window.reach && end > partial.start - window.reach;
  }

  private open(table: Table, event: FlowEvent, end: number): PartialResult {
    const partial = new PartialResult(event.keyId, this.columns.create());
    const { record } = event.origin;
    const isSlice = this.window.kind === 'fixed';
    partial.start = isSlice ? table.start : event.eventTime;
    partial.end = isSlice ? table.end : end;
    partial.firstOffset = event.offset;
    if (record !== null) {
      partial.topic = event.topic;
      partial.partition = event.partition;
      partial.timestamp = record.timestamp ?? NaN;
    }
    table.partials.set(event.keyId, partial);
    this.held++;
    return partial;
  }

  private tableAt(time: number): Table {
    const grid = this.window.kind === 'fixed' ? this.window.grid : undefined;
    const { start, end } = grid?.sliceOf(time) ?? { start: -Infinity, end: Infinity };
    let table = this.tables.get(start);
    if (table === undefined) {
      table = { start, end, isHole: grid?.isHole(time) ?? false, partials: new Map() };
      if (!table.isHole) this.tables.set(start, table);
    }
    return (this.table = table);
  }

  /** About the most that the event's inputs add to the states' bytes, so that a partial result fits in a packet. */
  private weigh(event: FlowEvent): number {
    const { inputs, scratch } = this;
    const { aggregates } = this.columns;
    let weight = 0;
    for (let i = 0; i < inputs.length; i++) {
      const input = inputs[i];
      if (input === undefined) continue;
      weight += aggregates[i]!.ordered ? NUMBER_WEIGHT + ORDER_WEIGHT + event.topic.length : NUMBER_WEIGHT;
      if (typeof input === 'string') weight += 3 * input.length;
      else if (typeof input === 'object' && input !== null) {
        aggregates[i]!.encodeInput(input, scratch.reset());
        weight += scratch.pos;
      }
    }
    return weight;
  }
}
