import type { ByteWriter } from '../bytes/writer.ts';
import type { PartialResult } from '../shuffle/partial.ts';
import type { States } from '../state/columns.ts';
import { blankEntry, encodeEntry, Kind, type StoredEntry, writeEntry } from '../state/entry-codec.ts';
import { Entry } from '../state/journal.ts';
import { Part } from '../state/parts.ts';
import { type KeyId, keyIdOfText, textOfKey } from '../steps/key.ts';
import type { Value } from '../values/value.ts';
import type { Timed } from './timers.ts';
import type { Timing, WindowHost } from './windows.ts';

/** The bounds of a window, and its timer. Where all keys have the same bounds, their windows share one. */
export abstract class Span implements Timed {
  timerIndex = -1;
  start = NaN;
  end = NaN;
  readonly host: WindowHost;

  constructor(host: WindowHost, start: number, end: number) {
    this.host = host;
    this.start = start;
    this.end = end;
  }

  /** Whether results and rows show the bounds. */
  get bounded(): boolean {
    return true;
  }

  /** The event time of its results. */
  get resultTime(): number {
    return this.end - 1;
  }

  abstract collect(into: OpenWindow[]): void;

  /** Adds what else it takes to restore the span. */
  describe(_entry: StoredEntry): void {}
}

/** An emitted pane that the next one replaces. */
export interface Retractable {
  readonly start: number | null;
  readonly end: number | null;
  readonly index: number;
  readonly timing: Timing;
  readonly result: Value;
  /** Set once it is stored. */
  part: Part | undefined;
}

export interface Alarm extends Timed {
  readonly window: OpenWindow;
}

/** What only some windows need, kept apart so that the plain ones stay small. */
export class Extras {
  paneIndex = 0;
  /** The clock at the first unreported event, for a trigger that goes by the clock. */
  waitingSince: number | null = null;
  clockAlarm: Alarm | undefined = undefined;
  watermarkAlarm: Alarm | undefined = undefined;
  /** See `Preview`. */
  trial: States | undefined = undefined;
  retractable: Retractable[] | undefined = undefined;
  /** Ties it to its parts. */
  id = 0;
  /** By the index of their aggregate. */
  parts: Map<number, Part[]> | undefined = undefined;
}

/** One key's window, and its stored form. */
export class OpenWindow extends Entry {
  readonly keyId: KeyId;
  readonly span: Span;
  readonly states: States;
  unreported = 0;
  /** See `Entry.flags` in entry.proto. */
  flags = 0;
  extras: Extras | undefined = undefined;

  constructor(keyId: KeyId, span: Span, states: States = span.host.columns.create()) {
    super();
    this.keyId = keyId;
    this.span = span;
    this.states = states;
    span.host.counts.openWindows++;
  }

  /** `claimParts` completes it, once every entry is in. */
  static restore(stored: StoredEntry, span: Span): OpenWindow {
    const window = new OpenWindow(
      keyIdOfText(stored.key),
      span,
      span.host.columns.decode(stored.columns, stored.states),
    );
    window.unreported = stored.unreported;
    window.flags = stored.flags;
    if (stored.paneIndex !== 0) window.extend().paneIndex = stored.paneIndex;
    if (stored.waitingSince !== null) window.extend().waitingSince = stored.waitingSince;
    if (stored.windowId !== 0) window.extend().id = stored.windowId;
    return window;
  }

  get step(): string {
    return this.span.host.step;
  }

  get key(): string {
    return textOfKey(this.keyId);
  }

  get start(): number | null {
    return this.span.bounded ? this.span.start : null;
  }

  get end(): number | null {
    return this.span.bounded ? this.span.end : null;
  }

  extend(): Extras {
    return (this.extras ??= new Extras());
  }

  merge(from: States): void {
    this.span.host.columns.merge(this.states, from);
    if (this.extras !== undefined) this.extras.trial = undefined;
  }

  mergePartial(partial: PartialResult): void {
    partial.mergeInto(this.states);
    if (this.extras !== undefined) this.extras.trial = undefined;
  }

  empty(): void {
    this.span.host.columns.empty(this.states);
    this.closeParts();
  }

  close(): void {
    const { journal, counts } = this.span.host;
    counts.openWindows--;
    journal.close(this);
    this.closeParts();
    this.takeRetractable();
  }

  /** Hands over the panes to retract, which are then no longer stored. */
  takeRetractable(): Retractable[] {
    const { extras } = this;
    if (extras?.retractable === undefined) return [];
    const { retractable } = extras;
    extras.retractable = undefined;
    for (const pane of retractable) {
      if (pane.part !== undefined) this.span.host.journal.close(pane.part);
      pane.part = undefined;
    }
    return retractable;
  }

  override beforeSave(): void {
    if (this.span.host.columns.grows) this.states.forEach((_, index) => this.cutParts(index));
    if (this.extras?.retractable === undefined) return;
    for (const pane of this.extras.retractable) {
      const { start, end, index: paneIndex, timing: text, result } = pane;
      pane.part ??= this.writePart(Kind.retraction, { start, end, paneIndex, text, result });
    }
  }

  write(writer: ByteWriter): void {
    const { span, states, extras } = this;
    const { columns } = span.host;
    const entry = blankEntry(Kind.window, this.step, this.key);
    entry.start = this.start;
    entry.end = this.end;
    entry.unreported = this.unreported;
    entry.flags = this.flags;
    if (extras !== undefined) {
      entry.windowId = extras.id;
      entry.paneIndex = extras.paneIndex;
      entry.waitingSince = extras.waitingSince;
      if (extras.id !== 0 && columns.grows) entry.summary = columns.summary(states);
    }
    span.describe(entry);
    writeEntry(writer, entry);
    columns.write(states, writer);
  }

  claimParts(): void {
    const { extras } = this;
    if (extras === undefined || extras.id === 0) return;
    for (const part of this.span.host.links.claim(extras.id)) {
      const stored = part.decode();
      const { start, end, paneIndex: index, text, result } = stored;
      if (stored.kind === Kind.part) this.restorePart(part, stored);
      else (extras.retractable ??= []).push({ start, end, index, timing: text as Timing, result, part });
    }
  }

  private restorePart(part: Part, { columns: [id], states: [bytes] }: StoredEntry): void {
    const { columns, journal } = this.span.host;
    const index = columns.indexOf(id!);
    if (this.states[index] !== undefined) {
      columns.aggregates[index]!.parts!.restore(this.states[index], bytes!);
      this.partsOf(index).push(part);
      return;
    }
    // Its aggregate was removed. The window must forget it in the same commit, in case it comes back.
    journal.close(part);
    journal.touch(this);
  }

  private cutParts(index: number): void {
    const { columns } = this.span.host;
    const state = this.states[index];
    const cut = state === undefined ? null : columns.aggregates[index]!.parts?.cut(state);
    if (state === undefined || cut?.replaces === true) this.closePartsOf(index);
    for (const bytes of cut?.parts ?? []) {
      this.partsOf(index).push(this.writePart(Kind.part, { columns: [columns.ids[index]!], states: [bytes] }));
    }
  }

  private writePart(kind: number, fields: Partial<StoredEntry>): Part {
    const { links, journal } = this.span.host;
    const windowId = (this.extend().id ||= links.newId());
    const entry = { ...blankEntry(kind, this.step, this.key), start: this.start, end: this.end, windowId, ...fields };
    const part = new Part(entry, encodeEntry(entry));
    journal.touch(part);
    return part;
  }

  private partsOf(index: number): Part[] {
    const parts = (this.extend().parts ??= new Map<number, Part[]>());
    if (!parts.has(index)) parts.set(index, []);
    return parts.get(index)!;
  }

  private closeParts(): void {
    const { extras } = this;
    if (extras === undefined) return;
    extras.trial = undefined;
    for (const index of extras.parts?.keys() ?? []) this.closePartsOf(index);
  }

  private closePartsOf(index: number): void {
    for (const part of this.extras?.parts?.get(index) ?? []) this.span.host.journal.close(part);
    this.extras?.parts?.delete(index);
  }
}
