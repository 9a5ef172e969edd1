import type { FlowEvent } from '../events/event.ts';
import type { Refusal } from '../refusal.ts';
import { extended } from '../values/map-shapes.ts';
import { MixedMap, type Value, type ValueMap } from '../values/value.ts';
import { lateRefusal } from './late.ts';
import type { ProcessorHost } from './processor.ts';

/** An event's value, which must be a map, with the other side's in the field `as`. */
export function withField(map: Value, as: string, value: Value): Value {
  if (map instanceof MixedMap) return new MixedMap(new Map(map.entries).set(as, value));
  return extended(map as ValueMap, as, value);
}

export function handOn(event: FlowEvent, { next, deadLetters }: ProcessorHost): void {
  try {
    next.run(event);
  } catch (error) {
    deadLetters.refuse(error, event.origin);
  }
}

/** For an event with no match: it goes on with null, or is dropped and counted. */
export function handOnUnmatched(
  event: FlowEvent,
  { as, keepsUnmatched }: { readonly as: string; readonly keepsUnmatched: boolean },
  host: ProcessorHost,
): void {
  if (!keepsUnmatched) return void host.counts.filtered++;
  event.event = withField(event.event, as, null);
  handOn(event, host);
}

/** The next in a rising series of numbers. These steps give no panes, so the counter that would order those is free. */
export function nextArrival({ time }: ProcessorHost): number {
  return ++time.results;
}

/** `settings` names what would have kept the event. */
export function behindWatermark(time: number, watermark: number, settings: string): Refusal {
  return lateRefusal(time, watermark, (at) => `is behind the watermark ${at}. Raise ${settings} to keep such events`);
}
