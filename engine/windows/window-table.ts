import { hash } from 'node:crypto';
import type { Columns, States } from '../aggregates/columns.ts';
import type { Unknown } from '../aggregates/unknown.ts';
import type { ProcessorHost, WindowListing, WindowSummary } from '../processors/processor.ts';
import { blankEntry, Kind, type StoredEntry } from '../state/entry-codec.ts';
import type { RowCodec } from '../state/row.ts';
import type { StateTable } from '../state/table.ts';
import { type KeyId, textOfKey } from '../values/key-id.ts';
import type { Value } from '../values/value.ts';
import { Part, partCodec, type PartPlace } from './part.ts';
import { type EmittedPane, type Timing, Window } from './window.ts';

/** What a kind of window adds to the stored form that all share. */
export interface WindowKind<W extends Window> {
  restore(entry: StoredEntry, keyId: KeyId, states: States): W;
  describe?(window: W, entry: StoredEntry): void;
  /** For a kind whose aggregates are not in its windows' `states`. */
  readonly aggregates?: {
    /** Undefined if the window is to give no pane. */
    report(window: W): Report | undefined;
    /** It is called before the window is stored, since it may read other tables and `describe` may not. */
    summarize(window: W): string;
    /** The window is deleted. */
    release(window: W): void;
  };
}

/** What a pane says of its window. */
export interface Report {
  readonly result: Value;
  /** The aggregates that are null because they were added after the window opened. */
  readonly unknown: Unknown;
}

/** For windows that are found by their start. */
export const BY_START: WindowKind<Window> = {
  restore: ({ start, end }, keyId, states) => new Window(keyId, start!, start!, end!, states),
};

/** The first release gave parts no serial number, and no two of its parts are alike. */
function placeOfPart({ windowId, columns, states, seen }: StoredEntry): PartPlace {
  return [windowId, `${columns[0]}/${seen === 0 ? hash('sha1', states[0]!, 'base64') : seen}`];
}

function placeOfPane({ windowId, start, end, paneIndex }: StoredEntry): PartPlace {
  return [windowId, `${start}/${end}/${paneIndex}`];
}

/**
 * How windows are stored. A window is one row, written again whenever it changes. What grows lies in parts, which are
 * written once and are read only when the window is next used.
 */
export class WindowTable<W extends Window> implements WindowListing {
  /** A window that comes from here must pass through `whole` or `forAdding` before its aggregates are used. */
  readonly rows: StateTable<W>;
  private readonly parts: StateTable<Part>;
  private readonly panes: StateTable<Part>;
  private readonly host: ProcessorHost;
  private readonly columns: Columns;
  private readonly aggregates: WindowKind<W>['aggregates'];
  private readonly appends: boolean;

  constructor(kind: WindowKind<W>, host: ProcessorHost) {
    this.host = host;
    this.columns = host.step.columns;
    this.aggregates = kind.aggregates;
    const { early, late } = host.step.trigger;
    this.appends = this.columns.appends && (early?.when ?? late.when) === undefined;
    this.rows = host.state.table(this.codecOf(kind));
    this.parts = host.state.table(partCodec(Kind.part, placeOfPart));
    this.panes = host.state.table(partCodec(Kind.retraction, placeOfPane));
  }

  get(keyId: KeyId, order = 0): W | undefined {
    const window = this.rows.get(keyId, order);
    return window && this.whole(window);
  }

  whole(window: W): W {
    const { extras } = window;
    if (extras?.unread === undefined) return window;
    extras.unread = undefined;
    for (const part of partsIn(this.parts, window)) this.readPart(window, part);
    for (const part of partsIn(this.panes, window)) {
      const { start, end, paneIndex: index, text, result } = part.decode();
      (extras.retractable ??= []).push({ start, end, index, timing: text as Timing, result, stored: true });
    }
    return window;
  }

  /** Enough of the window to add to. Reading a long `collect` back for each event would take quadratic time. */
  forAdding(window: W): W {
    return this.appends ? window : this.whole(window);
  }

  report(window: W): Report | undefined {
    const { columns, aggregates } = this;
    if (aggregates !== undefined) return aggregates.report(window);
    return { result: columns.result(window.states), unknown: columns.missing(window.states) };
  }

  /** Empties its aggregates. */
  clear(window: W): void {
    this.columns.empty(window.states);
    this.deleteParts(window);
  }

  delete(window: W): void {
    // A table store shows a closed window's totals too.
    this.aggregates?.summarize(window);
    this.aggregates?.release(window);
    this.rows.delete(window);
    this.deleteParts(window);
    this.takeRetractable(window);
  }

  /** Hands over the panes to retract, which are then no longer stored. */
  takeRetractable(window: W): EmittedPane[] {
    const { extras } = window;
    if (extras?.retractable === undefined) return [];
    const { retractable } = extras;
    extras.retractable = undefined;
    for (const part of partsIn(this.panes, window)) this.panes.delete(part);
    for (const pane of retractable) pane.stored = false;
    return retractable;
  }

  count(): number {
    return this.rows.size;
  }

  *list(keyId: KeyId | undefined): Iterable<WindowSummary> {
    for (const window of keyId === undefined ? this.rows.scan() : rowsOf(this.rows, keyId)) {
      const result = this.aggregates?.summarize(window) ?? this.summaryOf(window);
      const [start, end] = window.bounded ? [window.start, window.end] : [null, null];
      yield { step: this.host.step.name, key: textOfKey(window.keyId), start, end, result };
    }
  }

  private summaryOf({ extras, states }: W): string {
    return (this.appends ? undefined : extras?.unread?.summary) ?? this.columns.summary(states);
  }

  private codecOf(kind: WindowKind<W>): RowCodec<W> {
    const { columns } = this;
    return {
      kind: Kind.window,
      startOf: ({ bounded, start }) => (bounded ? start : null),
      describe: (window, entry) => {
        const { extras } = window;
        entry.end = window.bounded ? window.end : null;
        entry.unreported = window.unreported;
        entry.flags = window.flags;
        kind.describe?.(window, entry);
        if (extras === undefined) return;
        entry.windowId = extras.id;
        entry.paneIndex = extras.paneIndex;
        entry.waitingSince = extras.waitingSince;
        entry.deadline = extras.deadline;
        if (extras.id !== 0 && columns.grows && !kind.aggregates) entry.summary = this.summaryOf(window);
      },
      writeRest: ({ states }, writer) => columns.write(states, writer),
      read(entry, keyId) {
        const { windowId: id, paneIndex, waitingSince, deadline, summary } = entry;
        const window = kind.restore(entry, keyId, columns.decode(entry.columns, entry.states));
        window.unreported = entry.unreported;
        window.flags = entry.flags;
        if (id === 0 && paneIndex === 0 && waitingSince === null && deadline === null) return window;
        Object.assign(window.extend(), { id, paneIndex, waitingSince, deadline, unread: id ? { summary } : undefined });
        return window;
      },
      beforeCommit: (window) => this.cutParts(window),
      borrowedBytes: ({ extras }) => extras?.partBytes ?? 0,
    };
  }

  private readPart(window: W, part: Part): void {
    const { columns } = this;
    const stored = part.decode();
    const index = columns.indexOf(stored.columns[0]!);
    if (window.states[index] === undefined) {
      // Its aggregate was removed. The window must forget it in the same commit, in case it comes back.
      this.parts.delete(part);
      this.rows.put(window);
      return;
    }
    columns.aggregates[index]!.parts!.restore(window.states[index], stored.states[0]!);
    window.extend().partBytes += part.bytes.length;
  }

  private cutParts(window: W): void {
    this.aggregates?.summarize(window);
    if (this.columns.grows) window.states.forEach((_, index) => this.cutColumn(window, index));
    if (window.extras?.retractable === undefined) return;
    for (const pane of window.extras.retractable) {
      if (pane.stored) continue;
      const { start, end, index: paneIndex, timing: text, result } = pane;
      const entry = this.partEntry(window, Kind.retraction, { start, end, paneIndex, text, result });
      this.panes.put(new Part(window.keyId, placeOfPane(entry), entry));
      pane.stored = true;
    }
  }

  private cutColumn(window: W, index: number): void {
    const { ids, aggregates } = this.columns;
    const state = window.states[index];
    const cut = state === undefined ? null : aggregates[index]!.parts?.cut(state);
    if (state === undefined || cut?.replaces === true) this.deleteParts(window, `${ids[index]}/`);
    for (const bytes of cut?.parts ?? []) {
      const seen = this.host.state.newSerial();
      const entry = this.partEntry(window, Kind.part, { columns: [ids[index]!], states: [bytes], seen }, seen);
      this.parts.put(new Part(window.keyId, placeOfPart(entry), entry));
      // What is in parts comes back when they are read, so it must not also stay.
      if (window.extras!.unread === undefined) window.extras!.partBytes += bytes.length;
      else window.states[index] = aggregates[index]!.create();
    }
  }

  private partEntry(window: W, kind: number, fields: Partial<StoredEntry>, serial?: number): StoredEntry {
    const { step, state } = this.host;
    const windowId = (window.extend().id ||= serial ?? state.newSerial());
    const [start, end] = window.bounded ? [window.start, window.end] : [null, null];
    return { ...blankEntry(kind, step.name, textOfKey(window.keyId)), start, end, windowId, ...fields };
  }

  private deleteParts(window: W, namePrefix = ''): void {
    if (window.extras === undefined) return;
    window.forgetTrial();
    for (const part of partsIn(this.parts, window, namePrefix)) {
      if (!window.deleted) window.extras.partBytes = Math.max(0, window.extras.partBytes - part.bytes.length);
      this.parts.delete(part);
    }
  }
}

function partsIn(table: StateTable<Part>, { keyId, extras }: Window, namePrefix = ''): Part[] {
  const id = extras?.id ?? 0;
  const parts: Part[] = [];
  let part = id === 0 ? undefined : table.first(keyId, id, namePrefix);
  for (; part?.order === id && part.name.startsWith(namePrefix); part = table.after(part)) parts.push(part);
  return parts;
}

function* rowsOf<W extends Window>(table: StateTable<W>, keyId: KeyId): Iterable<W> {
  for (let window = table.first(keyId); window !== undefined; window = table.after(window)) yield window;
}
