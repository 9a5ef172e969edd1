import { parseDuration } from '../../api/duration.ts';
import { LIMITS } from '../../api/limits.ts';
import type { CountWindow, EarlyFiring, SessionWindow, SlidingWindow, StepSpec } from '../../api/step.ts';
import type { TumblingWindow, UntilWindow, WindowSpec } from '../../api/step.ts';
import type { CompileOptions } from '../expressions/compile.ts';
import { blame, Refusal } from '../refusal.ts';
import { calendarBounds, tumblingBounds } from '../time/bounds.ts';
import { describeKind, type Value } from '../values/value.ts';
import { slidingGrid, tilingGrid } from '../time/grid.ts';
import type { CompiledStep, Firing, SessionPlan, Trigger, UntilPlan, WindowPlan } from './compiled.ts';
import type { Site } from './site.ts';

/** What a step's expressions see: of each event, and of each event with the running result. */
export interface WindowScopes {
  readonly event: CompileOptions;
  readonly running: CompileOptions;
}

export function millis<T>(duration: string | undefined, otherwise: T): number | T {
  return duration === undefined ? otherwise : parseDuration(duration);
}

export function compileWindow(
  { name, order }: StepSpec,
  spec: WindowSpec,
  site: Site,
  scopes: WindowScopes,
): WindowPlan {
  const { tumbling, calendar, sliding, session, count, until, trailing } = spec;
  const inEventOrder = order === 'EventTime';
  if (trailing) return { kind: 'trailing', size: millis(trailing.size, Infinity), count: trailing.count ?? Infinity };
  if (tumbling) return compileTumbling(tumbling, site.at('tumbling'));
  if (sliding) return compileSliding(sliding, site.at('sliding'));
  if (session) return compileSession(name, session, site.at('session'), scopes.event);
  if (count) return compileCount(count, inEventOrder);
  if (until) return compileUntil(until, inEventOrder, site.at('until'), scopes.running);
  if (calendar) {
    const zone = site.at('calendar', 'timeZone').timeZone(calendar.timeZone);
    return { kind: 'fixed', grid: tilingGrid(calendarBounds(calendar.unit, zone)) };
  }
  return { kind: 'global', expireAfter: millis(spec.global?.expireAfter, Infinity) };
}

function compileTumbling(spec: TumblingWindow, site: Site): WindowPlan {
  const size = parseDuration(spec.size);
  if (spec.align === 'FirstEvent') return { kind: 'firstEvent', size };
  const zone = site.at('timeZone').timeZone(spec.timeZone);
  return { kind: 'fixed', grid: tilingGrid(tumblingBounds(size, millis(spec.offset, 0), zone)) };
}

function compileSliding(spec: SlidingWindow, site: Site): WindowPlan {
  const size = parseDuration(spec.size);
  const every = parseDuration(spec.every);
  if (size > every * LIMITS.slidingOverlap) {
    const overlap = `Each event would be in ${Math.ceil(size / every)} windows`;
    site.at('every').refuse(`${overlap}, over the limit of ${LIMITS.slidingOverlap}. Raise every, or lower size.`);
  }
  return { kind: 'fixed', grid: slidingGrid(size, every, millis(spec.offset, 0)) };
}

function compileSession(step: string, spec: SessionWindow, site: Site, scope: CompileOptions): SessionPlan {
  const reach = spec.mergeTouching === true ? 1 : 0;
  const gapFrom = site.at('gapFrom').expression(spec.gapFrom, scope);
  const gap = millis(spec.gap, 0);
  if (gapFrom === undefined) return { kind: 'session', reach, gap, endOf: (event) => event.eventTime + gap };
  const endOf: SessionPlan['endOf'] = (event) => {
    try {
      return event.eventTime + gapOf(gapFrom.evaluate(event));
    } catch (error) {
      throw blame(error, step, 'window.session.gapFrom');
    }
  };
  return { kind: 'session', reach, gap: undefined, endOf };
}

function gapOf(value: Value): number {
  if (typeof value === 'number' && value > 0 && value <= LIMITS.durationMs) return Math.ceil(value);
  const given = typeof value === 'number' || typeof value === 'bigint' ? `${value}` : describeKind(value);
  throw new Refusal('Expression', `it gave ${given}, and must give milliseconds, above 0 and within a hundred years`);
}

function compileCount(spec: CountWindow, byWatermark: boolean): WindowPlan {
  const { size, every = size, fullOnly = false } = spec;
  const timeout = millis(spec.timeout, Infinity);
  if (every !== size) return { kind: 'count', size, every, fullOnly, timeout, byWatermark };
  // Each event is in one report, so there is no need to keep events apart.
  return { kind: 'until', condition: undefined, count: size, timeout, fromFirst: false, byWatermark };
}

function compileUntil(spec: UntilWindow, inEventOrder: boolean, site: Site, scope: CompileOptions): UntilPlan {
  return {
    kind: 'until',
    condition: site.at('condition').condition(spec.condition, scope),
    count: spec.count ?? Infinity,
    timeout: millis(spec.timeout, Infinity),
    fromFirst: spec.timeoutFrom === 'First',
    byWatermark: inEventOrder || spec.timeoutDomain === 'Event',
  };
}

/** Whether the window has an end that the watermark passes, after which events are late. */
export function canBeLate({ window }: StepSpec): boolean {
  return window !== undefined && (window.global ?? window.count ?? window.until ?? window.trailing) === undefined;
}

export function compileTrigger(step: StepSpec, site: Site, scope: CompileOptions): Trigger {
  const { early, onTime = 'Always', late = { count: 1, match: 'Any' } } = step.trigger ?? {};
  return {
    early: early && compileFiring(early, site.at('early'), scope),
    onTime,
    late: compileFiring(late, site.at('late'), scope),
    lateness: canBeLate(step) ? millis(step.allowedLateness, 0) : 0,
    accumulation: step.accumulation ?? 'Accumulating',
  };
}

function compileFiring(spec: EarlyFiring, site: Site, scope: CompileOptions): Firing {
  return {
    count: spec.count,
    delay: millis(spec.delay, undefined),
    every: millis(spec.every, undefined),
    eventTime: millis(spec.eventTime, undefined),
    when: site.at('when').condition(spec.when, scope),
    all: spec.match === 'All',
  };
}

export function goesByClock(firing: Firing | undefined): boolean {
  return firing?.delay !== undefined || firing?.every !== undefined;
}

/**
 * Whether a step keeps a total for each slice of time, and makes windows of those only as they end. That needs
 * aggregates of a fixed size, and a trigger that does not look at a window before its end.
 */
export function keepsSlices({ window, trigger: { early, late }, columns, overUpdates }: CompiledStep): boolean {
  const onlyEndFires = early === undefined && late.when === undefined && !goesByClock(late);
  return window?.kind === 'fixed' && onlyEndFires && !overUpdates && columns.aggregates.every(({ small }) => small);
}

/** Whether moving the watermark forward from `from` to `to` may give a result, whatever the step's state. */
export function firesBetween(step: CompiledStep, from: number, to: number): boolean {
  const { window, trigger, inEventOrder, lookup, join } = step;
  const { early, lateness } = trigger;
  if (inEventOrder || (lookup ?? join) !== undefined) return true;
  if (window === undefined) return (step.table?.expireAfter ?? Infinity) < Infinity;
  if (to === Infinity || early?.eventTime !== undefined) return true;
  if (window.kind === 'global') return window.expireAfter < Infinity;
  if (window.kind === 'count' || window.kind === 'until') return window.byWatermark && window.timeout < Infinity;
  if (window.kind !== 'fixed' || from === -Infinity) return true;
  return window.grid.endAfter(from) <= to || window.grid.endAfter(from - lateness) <= to - lateness;
}
