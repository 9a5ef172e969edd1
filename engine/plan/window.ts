import { parseDuration } from '../../api/duration.ts';
import { LIMITS } from '../../api/limits.ts';
import type { CountWindow, EarlyFiring, SessionWindow, SlidingWindow, StepSpec } from '../../api/step.ts';
import type { TumblingWindow, UntilWindow, WindowSpec } from '../../api/step.ts';
import type { CompileOptions } from '../expressions/compile.ts';
import { Refusal } from '../refusal.ts';
import { blame } from '../steps/dead-letters.ts';
import { calendarBounds, tumblingBounds } from '../time/bounds.ts';
import { describeKind, type Value } from '../values/value.ts';
import { slidingGrid, tilingGrid } from '../windows/grid.ts';
import type { Firing, Trigger } from '../windows/trigger.ts';
import type { SessionPlan, UntilPlan, WindowPlan } from './compiled.ts';
import type { Site } from './site.ts';

/** What a step's expressions see: of each event, and of each event with the running result. */
export interface WindowScopes {
  readonly event: CompileOptions;
  readonly running: CompileOptions;
}

export function millis<T>(duration: string | undefined, otherwise: T): number | T {
  return duration === undefined ? otherwise : parseDuration(duration);
}

export function compileWindow(step: string, spec: WindowSpec, site: Site, scopes: WindowScopes): WindowPlan {
  const { tumbling, calendar, sliding, session, count, until } = spec;
  if (tumbling) return compileTumbling(tumbling, site.at('tumbling'));
  if (sliding) return compileSliding(sliding, site.at('sliding'));
  if (session) return compileSession(step, session, site.at('session'), scopes.event);
  if (count) return compileCount(count);
  if (until) return compileUntil(until, site.at('until'), scopes.running);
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
  if (gapFrom === undefined) return { kind: 'session', reach, endOf: (event) => event.eventTime + gap };
  const endOf: SessionPlan['endOf'] = (event) => {
    try {
      return event.eventTime + gapOf(gapFrom.evaluate(event));
    } catch (error) {
      throw blame(error, step, 'window.session.gapFrom');
    }
  };
  return { kind: 'session', reach, endOf };
}

function gapOf(value: Value): number {
  if (typeof value === 'number' && value > 0 && value <= LIMITS.durationMs) return Math.ceil(value);
  const given = typeof value === 'number' || typeof value === 'bigint' ? `${value}` : describeKind(value);
  throw new Refusal('Expression', `it gave ${given}, and must give milliseconds, above 0 and within a hundred years`);
}

function compileCount(spec: CountWindow): WindowPlan {
  const { size, every = size, fullOnly = false } = spec;
  const timeout = millis(spec.timeout, Infinity);
  if (every !== size) return { kind: 'count', size, every, fullOnly, timeout };
  // Each event is in one report, so there is no need to keep events apart.
  return { kind: 'until', condition: undefined, count: size, timeout, fromFirst: false, byWatermark: false };
}

function compileUntil(spec: UntilWindow, site: Site, scope: CompileOptions): UntilPlan {
  return {
    kind: 'until',
    condition: site.at('condition').condition(spec.condition, scope),
    count: spec.count ?? Infinity,
    timeout: millis(spec.timeout, Infinity),
    fromFirst: spec.timeoutFrom === 'First',
    byWatermark: spec.timeoutDomain === 'Event',
  };
}

/** Whether the window has an end that the watermark passes, after which events are late. */
export function canBeLate({ window }: StepSpec): boolean {
  return window !== undefined && (window.global ?? window.count ?? window.until) === undefined;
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
