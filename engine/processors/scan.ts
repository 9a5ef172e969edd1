import { LIMITS } from '../../api/limits.ts';
import { ByteWriter } from '../bytes/writer.ts';
import type { FlowEvent } from '../events/event.ts';
import type { ScanPlan } from '../plan/compiled.ts';
import { blame, Refusal } from '../refusal.ts';
import type { StateTable } from '../state/table.ts';
import { END_OF_INPUT, type Timers } from '../state/timers.ts';
import { ValueRow, valueRows } from '../state/value-row.ts';
import { writeValue } from '../values/codec.ts';
import { isList, isMap, MixedMap, type Value } from '../values/value.ts';
import { handOn } from './pairing.ts';
import type { Budget, Processor, ProcessorHost } from './processor.ts';
import { NO_DEADLINE, type StageTime } from './step-time.ts';

/** Carries a value from each of a key's events to the next. It runs inside `EventOrder`. */
export class Scan implements Processor {
  readonly earliestOwed = Infinity;
  private readonly plan: ScanPlan;
  private readonly host: ProcessorHost;
  /** A row for each key that is not at `initial`: its state, and the time of the event that gave it. */
  private readonly states: StateTable<ValueRow>;
  private readonly expiries: Timers<ValueRow>;
  private readonly scratch = new ByteWriter();

  constructor(plan: ScanPlan, host: ProcessorHost) {
    this.plan = plan;
    this.host = host;
    this.states = host.state.table(valueRows('scan'));
    this.expiries = this.states.timers({ deadline: ({ time }) => Math.min(time + plan.expireAfter, END_OF_INPUT) });
  }

  get outputWatermark(): number {
    return this.host.time.watermark;
  }

  process(event: FlowEvent): void {
    const { keyId, eventTime } = event;
    const row = this.states.get(keyId);
    event.state = event.previous = row === undefined ? this.initialState(event) : row.value;
    const state = (event.state = this.nextState(event));
    if (row === undefined) {
      if (state !== null) this.states.put(new ValueRow(keyId, 0, '', state, eventTime));
    } else if (state === null) {
      this.states.delete(row);
    } else {
      row.value = state;
      row.time = eventTime;
      this.states.put(row);
    }
    handOn(event, this.host);
  }

  advance(budget: Budget): boolean {
    for (let row; (row = this.expiries.due(this.host.time.watermark)) !== undefined; budget.left--) {
      if (budget.left <= 0) return false;
      this.states.delete(row);
    }
    return true;
  }

  nextDeadline(): StageTime {
    return { ...NO_DEADLINE, watermark: this.expiries.next };
  }

  private initialState(event: FlowEvent): Value {
    try {
      return this.plan.initial?.evaluate(event) ?? null;
    } catch (error) {
      throw blame(error, this.host.step.name, 'scan.initial');
    }
  }

  private nextState(event: FlowEvent): Value {
    try {
      const state = this.plan.next.evaluate(event);
      if (isDeeperThan(LIMITS.nesting, state)) {
        throw new Refusal('TooLarge', `its value is nested over ${LIMITS.nesting} deep. Keep history in a flat list`);
      }
      writeValue(this.scratch.reset(), state);
      const { length } = this.scratch;
      if (length <= LIMITS.scanBytes) return state;
      throw new Refusal('TooLarge', `its value takes ${length} bytes, over the limit of 1 MiB. Keep less in the state`);
    } catch (error) {
      throw blame(error, this.host.step.name, 'scan.next');
    }
  }
}

/** A state that wraps the one before it grows a level with each event, and would in the end overflow the stack. */
function isDeeperThan(levels: number, value: Value): boolean {
  if (typeof value !== 'object' || value === null) return false;
  const items = value instanceof MixedMap ? [...value.entries.values()] : isMap(value) ? Object.values(value) : value;
  return isList(items) && (levels === 0 || items.some((item) => isDeeperThan(levels - 1, item)));
}
