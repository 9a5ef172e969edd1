import type { Json, Line } from './harness.ts';
import { CONDITIONS, type Firing, type Step } from './scenarios.ts';

// The rules of docs/windows.md and docs/steps.md with no thought for speed: windows keep their events in lists,
// and every move of time looks at every window. It shares no code with the engine.

interface Window {
  key: string;
  start: number;
  end: number;
  events: Json[];
  /** The clock at each unreported event. */
  waiting: number[];
  lastEvent: Json;
  passedMultiple: boolean;
  index: number;
  emitted: Json[];
}

interface Held {
  events: Json[];
  unreported: number;
  clocks: number[];
}

class Refused extends Error {}

function aggregate(events: readonly Json[]) {
  const ordered = events.toSorted((a, b) => a.t - b.t || a.offset - b.offset);
  return {
    n: events.length,
    total: events.reduce((sum, { v }) => sum + v, 0),
    last: ordered.at(-1)?.id ?? null,
    distinct: new Set(events.map(({ note }) => note)).size,
    notes: ordered.map(({ note }) => note),
  };
}

function holds(name: keyof typeof CONDITIONS, event: Json, events: readonly Json[]): boolean {
  const answer = CONDITIONS[name][1](event, aggregate(events));
  if (answer === 'fails') throw new Refused('Expression');
  return answer;
}

const iso = (time: number) => new Date(time).toISOString();

export class Model {
  readonly values: Json[] = [];
  readonly refused: [offset: number, reason: string][] = [];
  private readonly step: Step;
  private readonly lateness: number;
  private windows: Window[] = [];
  private readonly held = new Map<string, Held>();
  private marks: { name: string; time: number }[] = [];
  private watermark = -Infinity;
  private clock = 0;
  private offset = 0;

  constructor(step: Step) {
    this.step = step;
    this.lateness = step.window.global ? 0 : (step.lateness ?? 0);
  }

  play(lines: readonly Line[]) {
    for (const line of lines) {
      if ('event' in line) this.push({ ...line.event, offset: this.offset++ });
      else if ('clock' in line) this.moveClock(line.clock);
      else this.moveWatermark(line.watermark);
    }
    return this;
  }

  private push(event: Json) {
    const { within, window } = this.step;
    const key = JSON.stringify(event.k);
    const name = `${key} ${event.id}`;
    this.marks = this.marks.filter(({ time }) => time + (within ?? -Infinity) > this.watermark);
    if (this.marks.some((mark) => mark.name === name)) return;
    try {
      if (typeof event.v !== 'number') throw new Refused('Expression');
      if (window.count) this.addToCount(key, event);
      else if (window.until) this.addToUntil(key, event);
      else this.addByTime(key, event);
      this.marks.push({ name, time: event.t });
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      this.refused.push([event.offset, error.message]);
    }
  }

  /** The bounds of each window that the event is in, and the open windows that make it up. */
  private assign(key: string, { t, v }: Json): { start: number; end: number; parts: Window[] }[] {
    const { tumbling, sliding, session, global } = this.step.window;
    const own = this.windows.filter((window) => window.key === key);
    const joined = (parts: Window[], start: number, end: number) => ({
      start: Math.min(start, ...parts.map((part) => part.start)),
      end: Math.max(end, ...parts.map((part) => part.end)),
      parts,
    });
    if (global) return [joined(own, t, t + (global.expireAfter ?? Infinity))];
    if (session) {
      const end = t + (session.gap ?? v * 3);
      const meets = (w: Window) => (session.mergeTouching ? w.start <= end && t <= w.end : w.start < end && t < w.end);
      return [joined(own.filter(meets), t, end)];
    }
    if (tumbling?.align) {
      const around = own.filter(({ start, end }) => start <= t && t < end);
      const laterStarts = own.map(({ start }) => start).filter((start) => start > t);
      return [joined(around, t, around.length > 0 ? t : Math.min(t + tumbling.size, ...laterStarts))];
    }
    const { size, every = size, offset } = tumbling ?? sliding;
    const starts = Array.from({ length: size }, (_, i) => t - size + 1 + i).filter((s) => (s - offset) % every === 0);
    return starts.map((start) => ({ start, end: start + size, parts: own.filter((w) => w.start === start) }));
  }

  private addByTime(key: string, event: Json) {
    const { early, late, onTime, window: kind } = this.step;
    const all = this.assign(key, event);
    const live = all.filter(({ end }) => end + this.lateness > this.watermark);
    if (all.length > 0 && live.length === 0) throw new Refused('Late');
    for (const { end, parts } of live) {
      const isEarly = end > this.watermark;
      const asked = [isEarly && early?.when, (!isEarly || onTime === 'Never') && late?.when];
      for (const name of asked) if (name) holds(name, event, [...parts.flatMap((part) => part.events), event]);
    }
    for (const { start, end, parts } of live) {
      const same = parts.find((part) => kind.global || (part.start === start && part.end === end));
      const window: Window = {
        key,
        start,
        end,
        events: [...parts.flatMap((part) => part.events), event],
        waiting: [...parts.flatMap((part) => part.waiting), this.clock],
        lastEvent: event,
        passedMultiple: parts.some((part) => part.passedMultiple),
        index: same?.index ?? 0,
        emitted: parts.toSorted((a, b) => a.end - b.end).flatMap((part) => part.emitted),
      };
      this.windows = [...this.windows.filter((other) => !parts.includes(other)), window];
      this.check(window);
    }
  }

  private check(window: Window) {
    const isEarly = this.watermark < window.end;
    const firing: Firing | undefined = isEarly ? this.step.early : (this.step.late ?? { count: 1, match: 'Any' });
    if (firing === undefined || window.waiting.length === 0) return;
    const { count, delay, every, eventTime, when, match } = firing;
    const since = Math.min(...window.waiting);
    const met = [
      count === undefined ? undefined : window.waiting.length >= count,
      delay === undefined ? undefined : this.clock - since >= delay,
      every === undefined ? undefined : Math.floor(this.clock / every) > Math.floor(since / every),
      eventTime === undefined ? undefined : window.passedMultiple,
      when === undefined ? undefined : holds(when, window.lastEvent, window.events),
    ].filter((answer) => answer !== undefined);
    if (match === 'All' ? met.every(Boolean) : met.some(Boolean)) this.fire(window, isEarly ? 'early' : 'late', false);
  }

  private fire(window: Window, timing: string, final: boolean) {
    const { accumulation, window: kind } = this.step;
    this.values.push(...window.emitted.map((value) => ({ ...value, retraction: true })));
    const bounds = kind.global ? undefined : [window.start, window.end];
    const value = this.emit(window.key, bounds, { index: window.index, timing, final }, window.events);
    if (value) window.index++;
    window.emitted = value && accumulation === 'Retracting' ? [value] : [];
    window.waiting = [];
    window.passedMultiple = false;
    if (accumulation === 'Discarding') window.events = [];
  }

  private emit(key: string, bounds: number[] | undefined, pane: Json, events: readonly Json[]) {
    const result = aggregate(events);
    if (this.step.having && result.total % 3 === 0) return undefined;
    const window = bounds && { window: { start: iso(bounds[0]!), end: iso(bounds[1]!) } };
    const value = { key: JSON.parse(key), ...window, pane, retraction: false, result };
    this.values.push(value);
    return value;
  }

  private moveClock(clock: number) {
    this.clock = clock;
    for (const window of this.windows.toSorted((a, b) => a.end - b.end)) this.check(window);
    for (const key of this.held.keys()) this.timeOut(key);
  }

  private moveWatermark(watermark: number) {
    const before = this.watermark;
    this.watermark = watermark;
    for (const window of this.windows.toSorted((a, b) => a.end - b.end)) {
      const crossed = before < window.end && window.end <= watermark;
      const expired = window.end + this.lateness <= watermark;
      const hasNews = window.waiting.length > 0;
      const onTime = crossed && (this.step.onTime === 'Always' || (this.step.onTime === 'IfNew' && hasNews));
      if (onTime || (expired && hasNews)) this.fire(window, crossed ? 'onTime' : 'late', expired);
      else if (hasNews && watermark < window.end && this.passesMultiple(window, before)) {
        window.passedMultiple = true;
        this.check(window);
      }
    }
    this.windows = this.windows.filter(({ end }) => end + this.lateness > watermark);
    for (const key of this.held.keys()) {
      if (watermark === Infinity) this.release(key, 'end');
      else this.timeOut(key);
    }
  }

  private passesMultiple({ start }: Window, before: number) {
    const period = this.step.early?.eventTime;
    const origin = this.step.window.global ? 0 : start;
    for (let time = Math.max(before, start) + 1; period !== undefined && time <= this.watermark; time++) {
      if ((time - origin) % period === 0) return true;
    }
    return false;
  }

  private hold(key: string, event: Json) {
    const held = this.held.get(key) ?? { events: [], unreported: 0, clocks: [] };
    this.held.set(key, held);
    held.events.push(event);
    held.clocks.push(this.clock);
    held.unreported++;
    return held;
  }

  private addToCount(key: string, event: Json) {
    const { size, every = size, fullOnly } = this.step.window.count;
    const held = this.hold(key, event);
    const isFirstReport = held.unreported === held.events.length;
    if (held.unreported === (fullOnly && isFirstReport ? size : every)) this.report(key, held, 'count');
  }

  private addToUntil(key: string, event: Json) {
    const { condition, count, timeoutDomain } = this.step.window.until;
    const timedOut = timeoutDomain === 'Event' && this.held.has(key) && event.t >= this.deadlineOf(key);
    const complete =
      condition && holds(condition, event, [...((!timedOut && this.held.get(key)?.events) || []), event]);
    if (timedOut) this.release(key, 'timeout');
    const held = this.hold(key, event);
    if (complete) this.release(key, 'condition');
    else if (held.events.length === count) this.release(key, 'count');
    else this.timeOut(key);
  }

  private deadlineOf(key: string) {
    const { timeout = Infinity, timeoutFrom, timeoutDomain } = this.step.window.count ?? this.step.window.until;
    const { events, clocks } = this.held.get(key)!;
    const times = timeoutDomain === 'Event' ? events.map(({ t }) => t) : clocks;
    return (timeoutFrom === 'First' ? times[0] : Math.max(...times)) + timeout;
  }

  private timeOut(key: string) {
    const now = this.step.window.until?.timeoutDomain === 'Event' ? this.watermark : this.clock;
    if (now >= this.deadlineOf(key)) this.release(key, 'timeout');
  }

  private release(key: string, closedBy: string) {
    const held = this.held.get(key)!;
    if (held.unreported > 0) this.report(key, held, closedBy);
    this.held.delete(key);
  }

  private report(key: string, held: Held, closedBy: string) {
    const { size = Infinity, every = size } = this.step.window.count ?? {};
    const events = held.events.slice(-(every < size ? size : Math.min(size, held.unreported)));
    const times = events.map(({ t }) => t);
    const pane = { index: 0, timing: 'onTime', final: true, closedBy };
    this.emit(key, [Math.min(...times), Math.max(...times) + 1], pane, events);
    held.unreported = 0;
  }
}
