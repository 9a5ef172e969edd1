import type { NeverMatched } from '../../api/worker-report.ts';
import type { FlowEvent } from '../events/event.ts';
import { checkPairable } from '../plan/check-joins.ts';
import type { LookupPlan } from '../plan/compiled.ts';
import { looksUpByOtherKey, MAIN_PORT, type Port } from '../plan/graph.ts';
import type { StateTable } from '../state/table.ts';
import type { Timers } from '../state/timers.ts';
import { ValueRow, valueRows } from '../state/value-row.ts';
import { NULL_KEY } from '../values/key-id.ts';
import type { Value } from '../values/value.ts';
import { type HeldEvent, HeldEvents } from './held-events.ts';
import { LookupHistory } from './lookup-history.ts';
import { MatchWatch } from './match-watch.ts';
import { behindWatermark, handOn, handOnUnmatched, nextArrival, withField } from './pairing.ts';
import type { Budget, Processor, ProcessorHost } from './processor.ts';
import { NO_DEADLINE, type StageTime, type StepTime } from './step-time.ts';

export function createLookup(plan: LookupPlan, host: ProcessorHost): Processor {
  return plan.side === 'untimedTable' ? new CurrentRowLookup(plan, host) : new AsOfLookup(plan, host);
}

/** What both kinds share: events wait in state until their value is known, and then go on with it. */
abstract class Lookup implements Processor {
  abstract readonly outputWatermark: number;
  protected readonly plan: LookupPlan;
  protected readonly host: ProcessorHost;
  protected readonly waiting: HeldEvents;
  /** In event order. Each is due once the watermark has passed it. */
  protected readonly byTime: Timers<HeldEvent>;
  protected readonly watch: MatchWatch;

  constructor(plan: LookupPlan, host: ProcessorHost) {
    this.plan = plan;
    this.host = host;
    this.waiting = new HeldEvents('event', host);
    this.byTime = this.waiting.table.timers({ deadline: ({ order }) => order + 1, byName: true });
    this.watch = new MatchWatch(host);
  }

  get earliestOwed(): number {
    return this.byTime.due(Infinity)?.order ?? Infinity;
  }

  get neverMatched(): NeverMatched | undefined {
    return this.watch.neverMatched;
  }

  process(event: FlowEvent, port: Port): void {
    if (port === MAIN_PORT) {
      checkPairable(this.host.step, event);
      return this.take(event);
    }
    if (event.removedAt === undefined) this.watch.sawKey(event.keyId, port);
    if (event.keyId !== NULL_KEY) this.apply(event);
  }

  abstract advance(budget: Budget): boolean;
  abstract nextDeadline(): StageTime;
  /** An event of the step's own input, and one of the other side. */
  protected abstract take(event: FlowEvent): void;
  protected abstract apply(change: FlowEvent): void;
  protected abstract valueFor(event: FlowEvent): Value | undefined;

  protected lookUp(event: FlowEvent): void {
    const { plan, host, watch } = this;
    const value = this.valueFor(event);
    watch.sawKey(event.keyId, MAIN_PORT);
    if (value === undefined) {
      watch.sawMiss();
      return handOnUnmatched(event, plan, host);
    }
    watch.sawMatch();
    event.event = withField(event.event, plan.as, value);
    handOn(event, host);
  }

  /** Looks up the waiting events that are due by `time`. False if the budget ran out. */
  protected release(timers: Timers<HeldEvent>, time: number, budget: Budget): boolean {
    for (let row; (row = timers.due(time)) !== undefined; budget.left--) {
      if (budget.left <= 0) return false;
      const event = this.waiting.eventOf(row);
      this.waiting.table.delete(row);
      if (event !== undefined) this.lookUp(event);
    }
    return true;
  }
}

/** In a table with no time: the row as it stands. Events wait only while the table loads, and keep their order. */
class CurrentRowLookup extends Lookup {
  /** The value of each row. Where several may share a key, they lie in event order, and the last counts. */
  private readonly rows: StateTable<ValueRow>;
  private readonly rowsShareKeys: boolean;
  private readonly byArrival: Timers<HeldEvent>;

  constructor(plan: LookupPlan, host: ProcessorHost) {
    super(plan, host);
    this.rows = host.state.table(valueRows('row'));
    this.rowsShareKeys = looksUpByOtherKey(host.step.node);
    this.byArrival = this.waiting.table.timers({ deadline: ({ arrival }) => arrival });
  }

  get outputWatermark(): number {
    return Math.min(this.host.time.watermark, this.earliestOwed);
  }

  advance(budget: Budget): boolean {
    if (this.host.tables.loaded && !this.release(this.byArrival, Infinity, budget)) return false;
    this.watch.endMove();
    return true;
  }

  nextDeadline(): StageTime {
    const isDue = this.host.tables.loaded && this.waiting.table.size > 0;
    return isDue ? { ...NO_DEADLINE, watermark: -Infinity } : NO_DEADLINE;
  }

  protected take(event: FlowEvent): void {
    const { waiting, host } = this;
    if (host.tables.loaded && waiting.table.size === 0) return this.lookUp(event);
    const row = waiting.rowFor(event);
    row.arrival = nextArrival(host);
    waiting.table.put(row);
  }

  protected apply(change: FlowEvent): void {
    const { rows } = this;
    const [order, name] = this.rowsShareKeys ? [change.eventTime, change.orderText] : [0, ''];
    const row = rows.get(change.keyId, order, name);
    if (change.removedAt !== undefined) return row && rows.delete(row);
    if (row !== undefined) row.value = change.event;
    rows.put(row ?? new ValueRow(change.keyId, order, name, change.event));
  }

  protected valueFor({ keyId }: FlowEvent): Value | undefined {
    return this.rows.last(keyId)?.value;
  }
}

/** In anything with a time: the value as of the event's time, once the watermark has passed that. */
class AsOfLookup extends Lookup {
  private readonly history: LookupHistory;
  /** It trails by `allowedLateness`. Its `expired` never goes back, so raising that asks for no history that has gone. */
  private readonly horizon: StepTime;

  constructor(plan: LookupPlan, host: ProcessorHost) {
    super(plan, host);
    this.history = new LookupHistory(plan, host);
    this.horizon = host.createTime('horizon');
  }

  get outputWatermark(): number {
    return this.horizon.expired;
  }

  advance(budget: Budget): boolean {
    const { watermark } = this.host.time;
    this.horizon.beginMove(watermark - this.plan.lateness);
    const done =
      this.release(this.byTime, watermark, budget) && this.history.forgetBefore(this.horizon.expired, budget);
    if (done) this.watch.endMove();
    return done;
  }

  nextDeadline(): StageTime {
    return { ...NO_DEADLINE, watermark: Math.min(this.byTime.next, this.history.nextExpiry + this.plan.lateness) };
  }

  protected take(event: FlowEvent): void {
    const { eventTime } = event;
    const { watermark } = this.host.time;
    if (eventTime < this.horizon.expired) {
      throw behindWatermark(eventTime, watermark, "its source's time.maxOutOfOrder or the step's allowedLateness");
    }
    if (eventTime < watermark) this.lookUp(event);
    else this.waiting.table.put(this.waiting.rowFor(event));
  }

  protected apply(change: FlowEvent): void {
    this.history.apply(change);
  }

  protected valueFor({ keyId, eventTime }: FlowEvent): Value | undefined {
    return this.history.valueAt(keyId, eventTime);
  }
}
