import type { SessionPlan } from '../plan/compiled.ts';
import type { PartialResult } from '../shuffle/partial.ts';
import type { Inputs } from '../state/columns.ts';
import type { StoredEntry } from '../state/entry-codec.ts';
import type { FlowEvent } from '../steps/event.ts';
import type { KeyId } from '../steps/key.ts';
import { OpenWindow } from './open-window.ts';
import { KeySpan, SpanTrees } from './span-tree.ts';
import { TimedWindows } from './timed.ts';
import type { Trigger } from './trigger.ts';
import { late, type WindowHost } from './windows.ts';

class Session extends KeySpan {
  /** The larger of two sessions takes in the smaller, so that no event is copied more than a few times. */
  events = 0;

  override describe(entry: StoredEntry): void {
    entry.seen = this.events;
  }
}

export class SessionWindows extends TimedWindows<Session> {
  private readonly plan: SessionPlan;
  private readonly sessions = new SpanTrees<Session>();

  constructor(plan: SessionPlan, trigger: Trigger, host: WindowHost) {
    super(trigger, host);
    this.plan = plan;
  }

  add(event: FlowEvent, inputs: Inputs): void {
    const { keyId, eventTime: start } = event;
    const end = this.plan.endOf(event);
    const found = this.find(keyId, start, end);
    let answer = 0;
    if (this.panes.asks) {
      const windows = found.map(({ window }) => window);
      answer = this.panes.ask(windows, Math.max(end, found.at(-1)?.end ?? end), event, inputs);
    }
    this.panes.add(this.merge(found, keyId, start, end, 1), event, inputs, answer);
  }

  addPartial(partial: PartialResult): void {
    const { keyId, start, end, count } = partial;
    this.panes.addPartial(this.merge(this.find(keyId, start, end), keyId, start, end, count), partial);
  }

  protected insert(stored: StoredEntry): OpenWindow {
    const session = new Session(this.host, stored.start!, stored.end!);
    session.events = stored.seen;
    session.window = OpenWindow.restore(stored, session);
    this.sessions.insert(session);
    return session.window;
  }

  protected release(session: Session): void {
    this.sessions.remove(session);
  }

  /** The sessions that [start, end) joins. One that joins any is not late, since they have not expired. */
  private find(keyId: KeyId, start: number, end: number): Session[] {
    const { reach } = this.plan;
    const found = this.sessions.overlapping(keyId, start - reach, end + reach);
    if (found.length === 0 && this.panes.hasExpired(end)) throw late(start, this.host.time);
    return found;
  }

  private merge(found: readonly Session[], keyId: KeyId, start: number, end: number, events: number): OpenWindow {
    const session = found.length === 0 ? this.open(keyId, start, end) : this.unite(found, start, end);
    session.events += events;
    this.watch(session);
    return session.window;
  }

  private open(keyId: KeyId, start: number, end: number): Session {
    const session = new Session(this.host, start, end);
    session.window = this.panes.open(keyId, session);
    this.sessions.insert(session);
    return session;
  }

  private unite(found: readonly Session[], from: number, to: number): Session {
    const start = Math.min(from, found[0]!.start);
    const end = Math.max(to, found[found.length - 1]!.end);
    let largest = found[0]!;
    for (const session of found) if (session.events > largest.events) largest = session;
    for (const session of found) if (session !== largest) this.absorb(largest, session);
    if (start !== largest.start || end !== largest.end) {
      largest.start = start;
      largest.end = end;
      this.panes.restart(largest.window);
    }
    return largest;
  }

  private absorb(into: Session, from: Session): void {
    into.events += from.events;
    this.sessions.remove(from);
    this.timers.cancel(from);
    this.panes.absorb(into.window, from.window);
  }
}
