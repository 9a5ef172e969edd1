import type { Aggregate } from '../aggregates/aggregate.ts';
import type { CompiledStep, FoldableWindow } from '../plan/compiled.ts';
import type { Columns, Inputs } from '../aggregates/columns.ts';
import type { FlowEvent } from '../events/event.ts';
import type { InputRecord } from '../record.ts';
import { gridForFolding } from '../time/empty-grid.ts';
import type { KeyId } from '../values/key-id.ts';
import { roughBytesOf } from '../values/size.ts';
import type { Value } from '../values/value.ts';
import { tagOf } from './key-index.ts';
import { PackedKey } from './packed-key.ts';
import { Addend, PartialTable, TableRules } from './partial-table.ts';
import type { PartialResult, Run, RunPartition } from './partial.ts';

/** Past any of these, everything held is handed over. */
const MAX_PARTIALS = 100_000;
/** So it is past this many, if hardly any key has come twice. Holding more would then only crowd the processor's cache. */
const MAX_LONE_PARTIALS = 16_000;
const LONE_SHARE = 0.97;
const MAX_TABLES = 10_000;
const MAX_HELD_WEIGHT = 16 * 1024 * 1024;
const MAX_PARTIAL_WEIGHT = 128 * 1024;
const NUMBER_WEIGHT = 16;
const ORDER_WEIGHT = 48;
/** Events are folded this many at a time, so that the processor waits for all their rows at once, and not for each. */
const QUEUE_LENGTH = 32;

type Place = Readonly<RunPartition>;

/** The step's window, if its trigger and the rest of it give the same panes for partial results as for events. */
export function foldableWindow({
  window,
  trigger,
  deduplicate,
  inEventOrder,
  emitEmptyFor,
}: CompiledStep): FoldableWindow | undefined {
  // A late count is no obstacle, since an event behind the watermark travels whole.
  const needsEachEvent = deduplicate ?? trigger.early?.count ?? trigger.early?.when ?? trigger.late.when;
  if (needsEachEvent !== undefined || inEventOrder || trigger.early?.delay === 0) return undefined;
  if (window?.kind === 'fixed') return { ...window, grid: gridForFolding(window.grid, emitEmptyFor) };
  return window?.kind === 'session' || window?.kind === 'global' ? window : undefined;
}

/**
 * Hot code: folds events into partial results, within bounded memory. Fixed windows have a table for each slice.
 * Sessions and global windows have a single one, since there a key's events must stay in order.
 */
export class Folder {
  private readonly window: FoldableWindow;
  /** How far past its time an event reaches, unless the event says that itself. */
  private readonly span: number;
  private readonly columns: Columns;
  private readonly rules: TableRules;
  private readonly scratchKey = new PackedKey();
  private readonly queue: readonly Addend[];
  /** The table of each addend in the queue. */
  private readonly targets: PartialTable[];
  private queued = 0;
  /** By the start of their slice. */
  private readonly tables = new Map<number, PartialTable>();
  private readonly noTable: PartialTable;
  /** Most events fall in the table of the last, or straddle one bound. */
  private table: PartialTable;
  private tableBefore: PartialTable;
  /** Keeps V8 from dropping loads that only warm the cache. */
  warmth = NaN;

  constructor(
    window: FoldableWindow,
    columns: Columns,
    maxPacketBytes: number,
    send: (partial: PartialResult) => void,
  ) {
    this.window = window;
    this.span = window.kind === 'session' ? (window.gap ?? NaN) : 1;
    this.columns = columns;
    const reach = window.kind === 'session' ? window.reach : window.kind === 'global' ? Infinity : undefined;
    this.rules = new TableRules(columns, reach, Math.min(MAX_PARTIAL_WEIGHT, maxPacketBytes / 4), send);
    this.table = this.tableBefore = this.noTable = new PartialTable(this.rules);
    this.queue = Array.from({ length: QUEUE_LENGTH }, () => new Addend(columns.blank()));
    this.targets = this.queue.map(() => this.noTable);
  }

  /** False if the event is too large to fold, and must travel whole. Throws a `Refusal`. */
  add(event: FlowEvent): boolean {
    const { window } = this;
    const { record } = event.origin;
    const addend = this.begin(event.eventTime, record);
    this.columns.read(event, addend.inputs);
    addend.key.setId(event.keyId);
    if (window.kind === 'session' && window.gap === undefined) addend.end = window.endOf(event);
    return this.finish(addend, event, event.item, record === null);
  }

  /** Gives an addend for an event of this time. Set its key and its inputs, and then call `finish`, or else nothing. */
  begin(time: number, record: InputRecord | null): Addend {
    const timestamp = record?.timestamp ?? NaN;
    if (!takes(this.table, time)) this.turnTo(time, timestamp);
    const addend = this.queue[this.queued]!;
    addend.time = time;
    addend.end = time + this.span;
    addend.timestamp = timestamp;
    return addend;
  }

  /** False if the event is too large to fold. `isResult` is for an earlier window's, which has no place in a topic. */
  finish(addend: Addend, { topic, partition, offset }: Place, item = 0, isResult = false): boolean {
    const { rules, table } = this;
    addend.weight = this.weigh(addend.inputs, topic);
    if (addend.weight > rules.maxWeight) return false;
    if (table.isHole) return true;
    addend.tag = tagOf(addend.key);
    addend.offset = offset;
    addend.place = isResult ? placeIn(table, '', 0, offset) : placeIn(table, topic, partition, offset);
    if (addend.weight > 0) {
      addend.topic = topic;
      addend.partition = partition;
      addend.item = item;
    }
    if (this.targets[this.queued] !== table) this.targets[this.queued] = table;
    if (++this.queued < QUEUE_LENGTH) return true;
    this.foldQueue();
    const mostRows = rules.rows > LONE_SHARE * rules.events ? MAX_LONE_PARTIALS : MAX_PARTIALS;
    if (rules.rows >= mostRows || rules.weight >= MAX_HELD_WEIGHT) this.flush();
    return true;
  }

  /** Whether decimals may go into cells, from now on. */
  allowDecimalCells(allowed: boolean): void {
    this.rules.inCells = allowed ? this.columns.inCells : this.columns.inNarrowCells;
  }

  /** A whole event must not overtake its key's earlier events where they decide which window it joins. */
  flushKey(keyId: KeyId): void {
    if (this.window.kind === 'fixed') return;
    this.foldQueue();
    const row = this.table.index.find(this.scratchKey.setId(keyId));
    if (row >= 0) this.table.sendRow(row);
  }

  /** Hands over the slices that end by this time, so that the next ones use their memory while it is in the cache. */
  flush(upTo = Infinity): void {
    const ended = [...this.tables.values()].filter(({ to }) => to <= upTo);
    if (ended.length === 0) return;
    this.foldQueue();
    for (const table of ended) table.sendAll();
    for (const table of ended) {
      this.tables.delete(table.from);
      table.release();
    }
    this.targets.fill((this.table = this.tableBefore = this.noTable));
  }

  private foldQueue(): void {
    const { queue, targets, queued } = this;
    let warmth = 0;
    for (let i = 0; i < queued; i++) warmth += targets[i]!.index.touch(queue[i]!.tag);
    for (let i = 0; i < queued; i++) warmth += targets[i]!.warmRow(queue[i]!);
    this.warmth = warmth;
    this.queued = 0;
    for (let i = 0; i < queued; i++) targets[i]!.add(queue[i]!);
  }

  private turnTo(time: number, timestamp: number): void {
    const table = takes(this.tableBefore, time) ? this.tableBefore : this.findTable(time, timestamp);
    this.tableBefore = this.table;
    this.table = table;
  }

  private findTable(time: number, timestamp: number): PartialTable {
    const grid = this.window.kind === 'fixed' ? this.window.grid : undefined;
    const { start, end } = grid?.sliceOf(time) ?? { start: -Infinity, end: Infinity };
    const known = this.tables.get(start);
    if (known !== undefined) return known;
    if (this.tables.size >= MAX_TABLES) this.flush();

    const table = new PartialTable(this.rules);
    table.from = start;
    table.to = end;
    table.isHole = grid?.isHole(time) ?? false;
    const { run } = table;
    run.start = grid === undefined ? time : start;
    run.end = grid === undefined ? time : end;
    run.timestamp = timestamp || 0;
    this.tables.set(start, table);
    return table;
  }

  /** About the most that the event's inputs add to the states' bytes, so that a partial result fits in a packet. */
  private weigh(inputs: Inputs, topic: string): number {
    const { columns } = this;
    let weight = 0;
    for (let i = 0; i < inputs.length; i++) {
      const input = inputs[i];
      // An aggregate that has cells does not grow with numbers.
      if (input === undefined || ((typeof input === 'number' || input === true) && columns.cells[i] !== undefined))
        continue;
      weight += this.weighInput(this.columns.aggregates[i]!, input, topic);
    }
    return weight;
  }

  private weighInput(aggregate: Aggregate, input: unknown, topic: string): number {
    const weight = aggregate.ordered ? NUMBER_WEIGHT + ORDER_WEIGHT + topic.length : NUMBER_WEIGHT;
    return weight + roughBytesOf(input as Value);
  }
}

function takes({ from, to }: PartialTable, time: number): boolean {
  return time >= from && time < to;
}

function placeIn(table: PartialTable, topic: string, partition: number, offset: number): number {
  const last = table.run.partitions[table.place];
  if (last?.partition !== partition || last.topic !== topic) {
    table.place = findPlace(table.run, { topic, partition, offset });
  }
  return table.place;
}

function findPlace({ partitions }: Run, wanted: RunPartition): number {
  const known = partitions.findIndex(
    ({ topic, partition }) => partition === wanted.partition && topic === wanted.topic,
  );
  return known >= 0 ? known : partitions.push(wanted) - 1;
}
