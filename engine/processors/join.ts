import type { NeverMatched } from '../../api/worker-report.ts';
import { sortableNumber } from '../bytes/sortable.ts';
import type { FlowEvent } from '../events/event.ts';
import { checkPairable } from '../plan/check-joins.ts';
import type { JoinPlan } from '../plan/compiled.ts';
import { MAIN_PORT, OTHER_PORT, type Port } from '../plan/graph.ts';
import { blame } from '../refusal.ts';
import type { Row } from '../state/row.ts';
import type { StateTable } from '../state/table.ts';
import type { Timers } from '../state/timers.ts';
import { NULL_KEY } from '../values/key-id.ts';
import { freeNameFor, type HeldEvent, HeldEvents } from './held-events.ts';
import { OTHER_EVENTS, OtherEvent, type Place, Search, SEARCHES } from './join-rows.ts';
import { MatchWatch } from './match-watch.ts';
import { behindWatermark, handOn, handOnUnmatched, nextArrival, withField } from './pairing.ts';
import type { Budget, Processor, ProcessorHost } from './processor.ts';
import { NO_DEADLINE, type StageTime } from './step-time.ts';

/** A held event's flag: it has had a pair, or `where` has refused it. Either way it is not given with null. */
const PAIRED = 1;

/**
 * How many partners arriving events may try between two moves, and how many each may try even past that. The rest of a
 * search waits for `advance`, so that a million pairs of one event take several commits.
 */
const TRIES_BETWEEN_MOVES = 10_000;
const TRIES_PER_EVENT = 32;

/**
 * An interval join. Each side's rows lie in event order under their key, so an event's partners are one range.
 * - `All`: of two partners, the one that arrives later finds the other.
 * - `First`: as the watermark passes each of the other side's events, that one goes to the events that still wait.
 * - `Last`: an event searches backwards once the watermark has passed its whole range.
 */
export class Join implements Processor {
  private readonly plan: JoinPlan;
  private readonly host: ProcessorHost;
  private readonly events: HeldEvents;
  private readonly others: StateTable<OtherEvent>;
  private readonly searches: StateTable<Search>;
  private readonly eventTimers: Timers<HeldEvent>;
  private readonly otherTimers: Timers<OtherEvent>;
  private readonly unfinished: Timers<Search>;
  /** The events that may give a result with no further input, earliest first. */
  private readonly owing: Timers<HeldEvent> | undefined;
  private readonly watch: MatchWatch;
  private readonly tries: Budget = { left: TRIES_BETWEEN_MOVES };

  constructor(plan: JoinPlan, host: ProcessorHost) {
    this.plan = plan;
    this.host = host;
    this.events = new HeldEvents('event', host);
    this.others = host.state.table(OTHER_EVENTS);
    this.searches = host.state.table(SEARCHES);
    this.watch = new MatchWatch(host);
    this.eventTimers = this.events.table.timers({ deadline: ({ order }) => order + plan.after + 1, byName: true });
    this.otherTimers = this.others.timers({
      deadline: ({ uncertain, order, expiresAt }) => (uncertain ? order + 1 : expiresAt),
      byName: plan.match === 'First',
    });
    this.unfinished = this.searches.timers({ deadline: ({ order }) => order });
    if (plan.match !== 'All') this.owing = this.eventTimers;
    else if (plan.keepsUnmatched) {
      this.owing = this.events.table.timers({ deadline: ({ flags, order }) => (flags === PAIRED ? Infinity : order) });
    }
  }

  get outputWatermark(): number {
    return this.host.time.watermark - this.plan.after;
  }

  get earliestOwed(): number {
    return Math.min(this.owing?.due(Infinity)?.order ?? Infinity, this.unfinished.next - this.plan.after);
  }

  get neverMatched(): NeverMatched | undefined {
    return this.watch.neverMatched;
  }

  process(event: FlowEvent, port: Port): void {
    const { step, time } = this.host;
    const watermark = time.watermarkAt(port);
    if (event.eventTime < watermark)
      throw behindWatermark(event.eventTime, watermark, "its source's time.maxOutOfOrder");
    if (port === MAIN_PORT) checkPairable(step, event);
    this.watch.sawKey(event.keyId, port);
    this.tries.left = Math.max(this.tries.left, TRIES_PER_EVENT);
    if (port === MAIN_PORT) this.addEvent(event);
    else if (event.keyId !== NULL_KEY) this.addOther(event);
  }

  advance(budget: Budget): boolean {
    this.tries.left = TRIES_BETWEEN_MOVES;
    // `Last` still needs the other side's rows as it closes an event. `First` must offer them before it does.
    const done =
      this.resumeSearches(budget) &&
      (this.plan.match === 'Last'
        ? this.closeEvents(budget) && this.passOthers(budget)
        : this.passOthers(budget) && this.closeEvents(budget));
    if (done) this.watch.endMove();
    return done;
  }

  nextDeadline(): StageTime {
    const watermark = this.searches.size > 0 ? -Infinity : Math.min(this.eventTimers.next, this.otherTimers.next);
    return { ...NO_DEADLINE, watermark };
  }

  private addEvent(event: FlowEvent): void {
    const { plan, host, events } = this;
    if (event.keyId === NULL_KEY && !plan.keepsUnmatched) return this.giveUnmatched(event);
    if (this.hasAllPartners(event.eventTime + plan.after, OTHER_PORT) && this.pairAtOnce(event)) return;
    const row = events.rowFor(event);
    row.arrival = nextArrival(host);
    events.table.put(row);
    if (plan.match !== 'Last') this.searchOthers(row, event, this.tries);
  }

  private addOther(event: FlowEvent): void {
    const { plan, others } = this;
    const arrival = nextArrival(this.host);
    const needsRow = !this.hasAllPartners(event.eventTime + plan.before, MAIN_PORT);
    const name = needsRow || plan.ordersPairs ? freeNameFor(event, others) : sortableNumber(arrival);
    const other = new OtherEvent(event.keyId, event.eventTime, name, event.event);
    other.arrival = arrival;
    other.uncertain = plan.match === 'First';
    other.expiresAt = other.order + plan.before + 1;
    const isSearched = plan.match === 'All' && this.searchEvents(other, this.tries);
    if (needsRow || !isSearched) others.put(other);
  }

  /** Whether every partner that an event will ever have is here, so that it needs no row. Only one that was held back has. */
  private hasAllPartners(lastPartner: number, from: Port): boolean {
    return lastPartner < this.host.time.watermarkAt(from) && this.plan.match === 'All';
  }

  /** False, with nothing done, if it has so many partners that the search may have to wait. */
  private pairAtOnce(event: FlowEvent): boolean {
    const { others, plan } = this;
    const partners: OtherEvent[] = [];
    let other = others.first(event.keyId, event.eventTime - plan.before);
    for (; other !== undefined && other.order <= event.eventTime + plan.after; other = others.after(other)) {
      if (partners.push(other) > TRIES_PER_EVENT) return false;
    }
    let isPaired = false;
    for (const partner of partners) isPaired = this.pair(event, partner) || isPaired;
    if (!isPaired) this.giveUnmatched(event);
    return true;
  }

  private resumeSearches(budget: Budget): boolean {
    for (let search; (search = this.unfinished.due(Infinity)) !== undefined;) {
      if (budget.left <= 0) return false;
      const { keyId, order, next } = search;
      const name = search.name.slice(1);
      this.searches.delete(search);
      if (search.name.startsWith(`${OTHER_PORT}`)) {
        this.searchEvents(this.others.get(keyId, order, name)!, budget, next);
        continue;
      }
      const row = this.events.table.get(keyId, order, name);
      const event = row && this.eventOf(row);
      if (event !== undefined) this.searchOthers(row!, event, budget, next);
    }
    return true;
  }

  /** Ends the events whose whole range the watermark has passed. */
  private closeEvents(budget: Budget): boolean {
    for (let row; (row = this.eventTimers.due(this.host.time.watermark)) !== undefined; budget.left--) {
      if (budget.left <= 0) return false;
      if (row.flags !== PAIRED && this.plan.match !== 'Last' && !this.plan.keepsUnmatched) {
        this.dropUnmatched(row);
        continue;
      }
      const event = row.flags === PAIRED ? undefined : this.eventOf(row);
      if (event === undefined || this.plan.match !== 'Last') this.close(row, event);
      else if (!this.searchOthers(row, event, budget)) return false;
    }
    return true;
  }

  /** Offers the other side's events that have become certain, and drops those that nothing can match any more. */
  private passOthers(budget: Budget): boolean {
    const { others, events } = this;
    const { match, before, after } = this.plan;
    for (let other; (other = this.otherTimers.due(this.host.time.watermark)) !== undefined; budget.left--) {
      if (budget.left <= 0) return false;
      const waiting = match === 'Last' ? events.table.last(other.keyId, other.order + before + 1) : undefined;
      if (other.uncertain) {
        other.uncertain = false;
        others.put(other);
        if (!this.searchEvents(other, budget)) return false;
      } else if (waiting !== undefined) {
        other.expiresAt = waiting.order + after + 1;
        others.put(other);
      } else others.delete(other);
    }
    return true;
  }

  /** Tries the event with the other side's. False if the rest of the search has been left for later. */
  private searchOthers(row: HeldEvent, event: FlowEvent, budget: Budget, from?: Place): boolean {
    const { others } = this;
    const { match, before, after } = this.plan;
    const [earliest, latest] = [row.order - before, row.order + after];
    const backwards = match === 'Last';
    let other = backwards
      ? others.last(row.keyId, from?.order ?? latest + 1, from && `${from.name}\0`)
      : others.first(row.keyId, from?.order ?? earliest, from?.name);
    while (other !== undefined && other.order >= earliest && other.order <= latest && !other.uncertain) {
      if (budget.left-- <= 0) return this.postpone(row, MAIN_PORT, other);
      if (match !== 'All' || other.arrival < row.arrival) this.tryPair(row, event, other);
      if (row.deleted) return true;
      other = backwards ? others.before(other) : others.after(other);
    }
    if (backwards) this.close(row, event);
    return true;
  }

  /** The same for one of the other side's events. */
  private searchEvents(other: OtherEvent, budget: Budget, from?: Place): boolean {
    const { table } = this.events;
    const { match, before, after } = this.plan;
    let row = table.first(other.keyId, from?.order ?? other.order - after, from?.name);
    for (; row !== undefined && row.order <= other.order + before; row = table.after(row)) {
      if (budget.left-- <= 0) return this.postpone(other, OTHER_PORT, row);
      const event = match !== 'All' || row.arrival < other.arrival ? this.eventOf(row, true) : undefined;
      if (event !== undefined) this.tryPair(row, event, other);
    }
    return true;
  }

  private postpone({ keyId, order, name }: Row, port: Port, next: Place): false {
    this.searches.put(new Search(keyId, order, `${port}${name}`, next));
    return false;
  }

  private tryPair(row: HeldEvent, event: FlowEvent, other: OtherEvent): void {
    if (!this.pair(event, other)) return;
    if (this.plan.match !== 'All') return this.events.table.delete(row);
    const { refusedBy } = event.origin;
    if (row.flags === PAIRED && refusedBy?.length === row.refusedBy?.length) return;
    row.flags = PAIRED;
    row.refusedBy = refusedBy?.slice();
    this.events.table.put(row);
  }

  /** False if `where` says that the two are no pair. */
  private pair(event: FlowEvent, other: OtherEvent): boolean {
    const pair = event.copy();
    pair.event = withField(event.event, this.plan.as, other.value);
    if (this.plan.ordersPairs) pair.pair += sortableNumber(other.order) + other.name;
    const verdict = this.judge(pair);
    if (verdict !== true) return verdict === 'refused';
    this.watch.sawMatch();
    handOn(pair, this.host);
    return true;
  }

  /** Whether `where` keeps the pair. If it fails, the event is dead-lettered. */
  private judge(pair: FlowEvent): boolean | 'refused' {
    try {
      return this.plan.where?.evaluate(pair) ?? true;
    } catch (error) {
      this.host.deadLetters.refuse(blame(error, this.host.step.name, 'join.where'), pair.origin);
      return 'refused';
    }
  }

  /** An event that can no longer be read has been dead-lettered, and its row goes. */
  private eventOf(row: HeldEvent, onlyToCopy = false): FlowEvent | undefined {
    const event = onlyToCopy ? this.events.sharedEventOf(row) : this.events.eventOf(row);
    if (event === undefined) this.events.table.delete(row);
    return event;
  }

  private close(row: HeldEvent, unmatched: FlowEvent | undefined): void {
    if (!row.deleted) this.events.table.delete(row);
    if (unmatched !== undefined) this.giveUnmatched(unmatched);
  }

  /** Nothing will see the event, so it is not read. */
  private dropUnmatched(row: HeldEvent): void {
    this.events.table.delete(row);
    this.watch.sawMiss();
    this.host.counts.filtered++;
  }

  private giveUnmatched(event: FlowEvent): void {
    this.watch.sawMiss();
    handOnUnmatched(event, this.plan, this.host);
  }
}
