import type { Inputs } from '../aggregates/columns.ts';
import { ANY_FIELD } from '../aggregates/unknown.ts';
import type { FlowEvent } from '../events/event.ts';
import type { TrailingPlan } from '../plan/compiled.ts';
import { handOn } from '../processors/pairing.ts';
import type { Budget, Processor, ProcessorHost, WindowListing, WindowSummary } from '../processors/processor.ts';
import { NO_DEADLINE, type StageTime } from '../processors/step-time.ts';
import { END_OF_INPUT, type Timers } from '../state/timers.ts';
import { type KeyId, textOfKey } from '../values/key-id.ts';
import { Trail, TrailingTable } from './trailing-table.ts';

const AT_ONCE = -Number.MAX_VALUE;

/**
 * Gives a result for every event, over its key's recent events. It runs inside `EventOrder`, which calls `advance`
 * before each event. That is where old events leave, so that it is done within the budget.
 */
export class TrailingWindows implements Processor, WindowListing {
  readonly earliestOwed = Infinity;
  readonly windows: WindowListing = this;
  private readonly plan: TrailingPlan;
  private readonly host: ProcessorHost;
  private readonly table: TrailingTable;
  private readonly upkeep: Timers<Trail>;
  private readonly inputs: Inputs;

  constructor(plan: TrailingPlan, host: ProcessorHost) {
    this.plan = plan;
    this.host = host;
    this.table = new TrailingTable(host);
    this.upkeep = this.table.trails.timers({ deadline: (trail) => (trail.isReady ? this.expiryOf(trail) : AT_ONCE) });
    this.inputs = host.step.columns.blank();
  }

  get outputWatermark(): number {
    return this.host.time.watermark;
  }

  process(event: FlowEvent): void {
    const { table, inputs } = this;
    const { step } = this.host;
    step.columns.read(event, inputs);
    const trail = table.trails.get(event.keyId) ?? new Trail(event.keyId);
    table.append(trail, event, inputs);
    if (trail.length > this.plan.count) table.dropOldest(trail);
    if (this.host.time.leavesOut(event.eventTime)) return;
    const states = table.totalOf(trail);
    event.result = step.columns.result(states);
    if (states.includes(undefined)) event.unknown = ANY_FIELD;
    this.show(event, trail);
    handOn(event, this.host);
  }

  advance(budget: Budget): boolean {
    const { watermark } = this.host.time;
    for (let trail; (trail = this.upkeep.due(watermark)) !== undefined; budget.left--) {
      if (budget.left <= 0) return false;
      if (this.expiryOf(trail) <= watermark) this.table.dropOldest(trail);
      else this.table.rebuild(trail);
    }
    return true;
  }

  nextDeadline(): StageTime {
    return { ...NO_DEADLINE, watermark: this.upkeep.next };
  }

  count(): number {
    return this.table.trails.size;
  }

  *list(keyId: KeyId | undefined): Iterable<WindowSummary> {
    const { table } = this;
    const { name, columns } = this.host.step;
    for (const trail of keyId === undefined ? table.trails.scan() : [table.trails.get(keyId) ?? []].flat()) {
      // Working out a result loads rows, which a look at every key must not do.
      const result = keyId !== undefined && trail.isReady ? columns.summary(table.totalOf(trail)) : null;
      yield { step: name, key: textOfKey(trail.keyId), start: trail.oldestTime, end: trail.newestTime + 1, result };
    }
  }

  /** A plot shows a result as a pane that spans its events. */
  private show(event: FlowEvent, { oldestTime: start }: Trail): void {
    const { observer, step } = this.host;
    if (observer === undefined) return;
    const { eventTime: time, result } = event;
    const seen = { step: step.name, key: event.key };
    observer.arrival?.(seen.step, seen.key);
    observer.event?.({ ...seen, time, input: this.inputs[0], late: false });
    observer.pane?.({
      ...seen,
      start,
      end: time + 1,
      index: 0,
      timing: 'onTime',
      final: true,
      retraction: false,
      result,
    });
  }

  /** When its oldest event leaves. */
  private expiryOf({ oldestTime }: Trail): number {
    return Math.min(oldestTime + this.plan.size, END_OF_INPUT);
  }
}
