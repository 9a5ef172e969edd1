import { ByteWriter } from '../bytes/writer.ts';
import type { CountPlan } from '../plan/compiled.ts';
import type { Inputs } from '../state/columns.ts';
import { blankEntry, encodeEntry, Kind, type StoredEntry, writeEntry } from '../state/entry-codec.ts';
import { Entry } from '../state/journal.ts';
import { Part } from '../state/parts.ts';
import type { FlowEvent } from '../steps/event.ts';
import { type KeyId, keyIdOfText, textOfKey } from '../steps/key.ts';
import { ArrivalWindows, type Holding } from './arrival.ts';
import { type Digest, Merger, RecentEvents } from './recent-events.ts';
import type { ClosedBy, WindowHost } from './windows.ts';

/** Up to this many reports for each event, merging them one by one is as quick and takes less memory. */
const FEW_OVERLAPS = 8;
const PART_BYTES = 256 * 1024;

/** What all the keys of a step share. */
interface Shared {
  readonly host: WindowHost;
  readonly plan: CountPlan;
  /** For a report or a summary: the aggregates that are merged ahead, and those that are merged one by one. */
  readonly ahead: Merger | undefined;
  readonly oneByOne: Merger;
  readonly scalarsOneByOne: Merger;
}

/** One key's events. The entry holds the counts, and its parts the events. */
class Tally extends Entry implements Holding {
  timerIndex = -1;
  deadline = Infinity;
  unreported = 0;
  id = 0;
  readonly keyId: KeyId;
  readonly events: RecentEvents;
  private readonly shared: Shared;
  /** Oldest first, each with the number of the event after its last. */
  private parts: { part: Part; end: number }[] = [];

  constructor(shared: Shared, keyId: KeyId, seen: number) {
    super();
    this.shared = shared;
    this.keyId = keyId;
    this.events = new RecentEvents(shared.plan.size, seen);
    shared.host.counts.openWindows++;
  }

  get step(): string {
    return this.shared.host.step;
  }

  get key(): string {
    return textOfKey(this.keyId);
  }

  get start(): null {
    return null;
  }

  /** What a report would hold now. Where reports leave holes, it never reaches back into the last one. */
  digest(oneByOne: Merger): Digest {
    const { events, shared } = this;
    const { ahead, plan, host } = shared;
    const digest = { start: Infinity, end: -Infinity, states: host.columns.create() };
    if (ahead !== undefined) events.mergeAll(ahead, digest);
    const from = Math.max(events.oldest, plan.every > plan.size ? events.seen - this.unreported : 0);
    if (ahead === undefined || !oneByOne.isIdle) events.mergeEach(oneByOne, digest, from);
    return digest;
  }

  close(): void {
    const { journal, counts } = this.shared.host;
    counts.openWindows--;
    journal.close(this);
    for (const { part } of this.parts) journal.close(part);
  }

  override beforeSave(): void {
    const { events, parts } = this;
    let next = Math.max(events.oldest, parts.at(-1)?.end ?? 0);
    while (parts.length > 0 && parts[0]!.end <= events.oldest) this.shared.host.journal.close(parts.shift()!.part);
    while (next < events.seen) next = this.writePart(next);
  }

  write(writer: ByteWriter): void {
    const { host, scalarsOneByOne } = this.shared;
    writeEntry(writer, {
      ...blankEntry(Kind.window, this.step, this.key),
      windowId: this.id,
      seen: this.events.seen,
      unreported: this.unreported,
      deadline: this.deadline < Infinity ? this.deadline : null,
      summary: host.columns.summary(this.digest(scalarsOneByOne).states),
    });
  }

  claimParts(): void {
    const { events } = this;
    const { columns, links } = this.shared.host;
    for (const part of links.claim(this.id)) {
      const { seen, times, columns: ids, states } = part.decode();
      for (let i = Math.max(0, events.oldest - seen); i < times.length; i++) {
        events.put(seen + i, {
          start: times[i]!,
          end: times[i]! + 1,
          states: columns.decode(ids, states, i * ids.length),
        });
      }
      this.parts.push({ part, end: seen + times.length });
    }
    this.parts.sort((a, b) => a.end - b.end);
  }

  /** Gives the number of the first event that did not fit. */
  private writePart(from: number): number {
    const { columns, links, journal } = this.shared.host;
    const entry = blankEntry(Kind.events, this.step, this.key);
    entry.windowId = this.id ||= links.newId();
    entry.columns = [...columns.ids];
    entry.seen = from;
    let end = from;
    for (let bytes = 0; end < this.events.seen && bytes < PART_BYTES; end++) {
      const { start, states } = this.events.at(end);
      entry.times.push(start);
      for (const [index, aggregate] of columns.aggregates.entries()) {
        const writer = new ByteWriter();
        aggregate.encode(states[index], writer);
        entry.states.push(writer.contents());
        bytes += writer.length + 4;
      }
    }
    const part = new Part(entry, encodeEntry(entry));
    journal.touch(part);
    this.parts.push({ part, end });
    return end;
  }
}

/** Count windows whose reports overlap or leave holes. */
export class CountWindows extends ArrivalWindows<Tally> {
  private readonly shared: Shared;

  constructor(plan: CountPlan, host: WindowHost) {
    super(false, host);
    const { columns } = host;
    const overlaps = plan.size > plan.every * FEW_OVERLAPS;
    // A suffix of a list or a sketch for each event would take far too much memory.
    const isAhead = (index: number): boolean => overlaps && columns.aggregates[index]!.small;
    this.shared = {
      host,
      plan,
      ahead: overlaps ? new Merger(columns, isAhead) : undefined,
      oneByOne: new Merger(columns, (index) => !isAhead(index)),
      scalarsOneByOne: new Merger(columns, (index) => !isAhead(index) && columns.aggregates[index]!.scalar),
    };
  }

  restore(stored: StoredEntry): Entry {
    const tally = this.open(keyIdOfText(stored.key), stored.seen);
    tally.id = stored.windowId;
    tally.unreported = stored.unreported;
    tally.deadline = stored.deadline ?? Infinity;
    this.watch(tally);
    return tally;
  }

  finishRestore(): void {
    for (const tally of this.holdings.values()) tally.claimParts();
  }

  protected take(event: FlowEvent, inputs: Inputs): void {
    const { columns, time, journal } = this.host;
    const { size, every, fullOnly, timeout } = this.shared.plan;
    const tally = this.holdings.get(event.keyId) ?? this.open(event.keyId, 0);
    const states = columns.create();
    columns.add(states, inputs, event);
    tally.events.push({ start: event.eventTime, end: event.eventTime + 1, states });
    tally.unreported++;
    tally.deadline = time.clock + timeout;
    this.watch(tally);
    journal.touch(tally);
    const pastFirstReport = tally.events.seen - (fullOnly ? size : every);
    if (pastFirstReport >= 0 && pastFirstReport % every === 0) this.reportTally(tally, 'count');
  }

  protected finish(tally: Tally, closedBy: ClosedBy): void {
    if (tally.unreported > 0) this.reportTally(tally, closedBy);
    tally.close();
  }

  private reportTally(tally: Tally, closedBy: ClosedBy): void {
    const { start, end, states } = tally.digest(this.shared.oneByOne);
    tally.unreported = 0;
    this.report(tally.keyId, start, end, states, closedBy);
  }

  private open(keyId: KeyId, seen: number): Tally {
    const tally = new Tally(this.shared, keyId, seen);
    this.holdings.set(keyId, tally);
    return tally;
  }
}
