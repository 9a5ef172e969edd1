import type { Inputs } from '../aggregates/columns.ts';
import type { FlowEvent } from '../events/event.ts';
import type { SessionPlan } from '../plan/compiled.ts';
import type { ProcessorHost } from '../processors/processor.ts';
import type { PartialResult } from '../shuffle/partial.ts';
import type { KeyId } from '../values/key-id.ts';
import { TimedWindows } from './timed.ts';
import type { WindowKind } from './window-table.ts';
import { Window } from './window.ts';
import { late } from './windows.ts';

class Session extends Window {
  /** The larger of two sessions takes in the smaller, so that no event is copied more than a few times. */
  events = 0;
}

const SESSIONS: WindowKind<Session> = {
  restore({ start, end, seen }, keyId, states) {
    const session = new Session(keyId, start!, start!, end!, states);
    session.events = seen;
    return session;
  },
  describe: ({ events }, entry) => (entry.seen = events),
};

export class SessionWindows extends TimedWindows<Session> {
  private readonly plan: SessionPlan;

  constructor(plan: SessionPlan, host: ProcessorHost) {
    super(SESSIONS, host);
    this.plan = plan;
  }

  processPartial(partial: PartialResult): void {
    const { keyId, start, end, count } = partial;
    this.panes.addPartial(this.merge(this.find(keyId, start, end), keyId, start, end, count), partial);
  }

  protected add(event: FlowEvent, inputs: Inputs): void {
    const { panes } = this;
    const { keyId, eventTime: start } = event;
    const end = this.plan.endOf(event);
    const found = this.find(keyId, start, end);
    const answer = panes.asks ? panes.ask(found, Math.max(end, found.at(-1)?.end ?? end), event, inputs) : 0;
    panes.add(this.merge(found, keyId, start, end, 1), event, inputs, answer);
  }

  /** The sessions that [start, end) joins, in order. One that joins any is not late, since they have not expired. */
  private find(keyId: KeyId, start: number, end: number): Session[] {
    const { table } = this;
    const { reach } = this.plan;
    const found: Session[] = [];
    let session = table.rows.last(keyId, end + reach);
    for (; session !== undefined && session.end > start - reach; session = table.rows.before(session)) {
      found.push(table.forAdding(session));
      if (session.start <= start - reach) break;
    }
    if (found.length === 0 && this.panes.hasExpired(end)) throw late(start, this.time);
    return found.reverse();
  }

  private merge(found: readonly Session[], keyId: KeyId, start: number, end: number, events: number): Session {
    const session =
      found.length === 0
        ? this.panes.begin(new Session(keyId, start, start, end, this.columns.create()))
        : this.unite(found, start, end);
    session.events += events;
    return session;
  }

  private unite(found: readonly Session[], from: number, to: number): Session {
    const start = Math.min(from, found[0]!.start);
    const end = Math.max(to, found[found.length - 1]!.end);
    let largest = found[0]!;
    for (const session of found) if (session.events > largest.events) largest = session;
    for (const session of found) {
      if (session === largest) continue;
      largest.events += session.events;
      this.panes.absorb(largest, session);
    }
    if (start === largest.start && end === largest.end) return largest;
    // With other bounds it is a new window.
    largest.start = start;
    largest.end = end;
    if (start !== largest.order) this.table.rows.move(largest, start);
    return this.panes.begin(largest);
  }
}
