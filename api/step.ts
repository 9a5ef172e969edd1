import type { Static } from '@sinclair/typebox';
import {
  atLeastOne,
  atMostOne,
  choice,
  duration,
  exactlyOne,
  expression,
  flag,
  integer,
  map,
  needs,
  object,
  offset,
  optional,
  positiveDuration,
  nodeName,
  nodeNames,
  timeZone,
} from './fields.ts';
import type { Rule } from './fields.ts';
import { JoinSpec, LookupSpec } from './join.ts';
import { LIMITS } from './limits.ts';

export const TumblingWindow = object(
  'Windows of one size, end to end.',
  {
    size: positiveDuration('How long each window lasts.'),
    offset: optional(offset('Shifts every bound by this much. It may be negative.')),
    timeZone: optional(timeZone('Aligns windows to wall time in this zone, so a day may last 23 or 25 hours.')),
    align: choice(
      'With `FirstEvent`, an event that falls in no open window of its key starts one at its own time.',
      ['Epoch', 'FirstEvent'],
      { default: 'Epoch' },
    ),
  },
  {
    rules: [
      {
        rule: "self.align != 'FirstEvent' || !(has(self.offset) || has(self.timeZone))",
        message: 'A window that starts at its first event takes no offset or timeZone.',
      },
    ],
  },
);
export type TumblingWindow = Static<typeof TumblingWindow>;

const CalendarWindow = object('Weeks, months, quarters or years.', {
  unit: choice('A week starts on Monday. For days, use `tumbling` with a `timeZone`.', [
    'Week',
    'Month',
    'Quarter',
    'Year',
  ]),
  timeZone: optional(timeZone('The zone whose midnight starts a window. UTC if left out.')),
});

export const SlidingWindow = object('Windows of one size that start at a steady pace.', {
  size: positiveDuration(`How long each window lasts: at most ${LIMITS.slidingOverlap} times \`every\`.`),
  every: positiveDuration('How far apart windows start. If it exceeds `size`, events between windows are in none.'),
  offset: optional(offset('Shifts every bound by this much. It may be negative.')),
});
export type SlidingWindow = Static<typeof SlidingWindow>;

export const SessionWindow = object(
  'Bursts of activity. Each event opens a window one gap long, and windows that overlap merge.',
  {
    gap: optional(positiveDuration('The silence that ends a session.')),
    gapFrom: optional(expression("Gives each event's own gap, in milliseconds.")),
    mergeTouching: optional(flag('Keeps events that are exactly a gap apart in one session.')),
  },
  { rules: [exactlyOne('gap', 'gapFrom')] },
);
export type SessionWindow = Static<typeof SessionWindow>;

const GlobalWindow = object('One window for each key. On an endless source it needs an early trigger.', {
  expireAfter: optional(positiveDuration('Forgets a key once the watermark is this far past its last event.')),
});

export const CountWindow = object("A key's last few events, in the step's `order`.", {
  size: integer('How many events a report covers.', { minimum: 1, maximum: LIMITS.countSize }),
  every: optional(integer('Reports after this many events. `size` if left out.', { minimum: 1 })),
  fullOnly: optional(flag('Makes the first report wait for `size` events.')),
  timeout: optional(positiveDuration("After this much silence, reports a key's unreported events and forgets it.")),
});
export type CountWindow = Static<typeof CountWindow>;

export const UntilWindow = object(
  "Gathers a key's events, in the step's `order`, until a condition, a count or a timeout.",
  {
    condition: optional(
      expression('Closes the window with the event that makes it true. Sees `event`, `key` and the running `result`.'),
    ),
    count: optional(integer('Closes the window with this many events.', { minimum: 1 })),
    timeout: optional(positiveDuration('Closes the window after this long.')),
    timeoutFrom: choice('The event that `timeout` runs from.', ['Last', 'First'], { default: 'Last' }),
    timeoutDomain: choice(
      'Whether `timeout` goes by the clock or by the watermark. With `order: EventTime` it is always the watermark.',
      ['Processing', 'Event'],
      {
        default: 'Processing',
      },
    ),
  },
  { rules: [atLeastOne('condition', 'count', 'timeout')] },
);
export type UntilWindow = Static<typeof UntilWindow>;

const TrailingWindow = object(
  "A result for every event, over itself and its key's events before it, in event order.",
  {
    size: optional(positiveDuration('Covers the events that are less than this much older.')),
    count: optional(integer('Covers this many events at most.', { minimum: 1, maximum: LIMITS.countSize })),
  },
  { rules: [atLeastOne('size', 'count')] },
);

export const ScanSpec = object("Carries a value from each of a key's events to the next, in event order.", {
  initial: optional(expression('Gives the value that a key starts with. Null, if left out.')),
  next: expression('Gives the new value. Sees `state`, `event`, `eventTime` and `key`. Null starts the key afresh.'),
  expireAfter: optional(positiveDuration('A key starts afresh when its next event is this much later, or more.')),
});
export type ScanSpec = Static<typeof ScanSpec>;

const windowKinds = {
  tumbling: optional(TumblingWindow),
  calendar: optional(CalendarWindow),
  sliding: optional(SlidingWindow),
  session: optional(SessionWindow),
  global: optional(GlobalWindow),
  count: optional(CountWindow),
  until: optional(UntilWindow),
  trailing: optional(TrailingWindow),
};

export const WindowSpec = object("How a key's events are grouped. Set exactly one kind.", windowKinds, {
  rules: [exactlyOne(...Object.keys(windowKinds))],
});
export type WindowSpec = Static<typeof WindowSpec>;

const firing = {
  count: optional(integer('Fires when this many events are unreported.', { minimum: 1 })),
  delay: optional(duration('Fires when the clock is this far past the first unreported event.')),
  every: optional(positiveDuration('Fires at the first multiple of this period after the first unreported event.')),
  when: optional(expression('Fires when it is true. Sees `event`, `key` and the running `result`.')),
};
const match = choice('Whether one of the conditions fires the window, or only all together.', ['Any', 'All'], {
  default: 'Any',
});

export const EarlyFiring = object(
  "When to report before the watermark reaches the window's end. Never, if left out.",
  {
    ...firing,
    eventTime: optional(
      positiveDuration("Fires as the watermark passes each multiple of this from the window's start."),
    ),
    match,
  },
  { rules: [atLeastOne(...Object.keys(firing), 'eventTime')] },
);
export type EarlyFiring = Static<typeof EarlyFiring>;

const LateFiring = object(
  'When to report late events, within `allowedLateness`. After each one, if left out.',
  { ...firing, match },
  { rules: [atLeastOne(...Object.keys(firing))] },
);

const TriggerSpec = object('When a window reports. Once, when the watermark reaches its end, if left out.', {
  early: optional(EarlyFiring),
  onTime: choice(
    "Whether to report when the watermark reaches the window's end. `IfNew` needs unreported events.",
    ['Always', 'IfNew', 'Never'],
    {
      default: 'Always',
    },
  ),
  late: optional(LateFiring),
});

const NO_TRIGGER_BY_ARRIVAL: Rule = {
  rule: '!has(self.trigger) || !has(self.window) || !(has(self.window.count) || has(self.window.until) || has(self.window.trailing))',
  message: 'A count, until or trailing window reports by itself, so it takes no trigger.',
  fieldPath: '.trigger',
};

export const StepSpec = object(
  'Its parts run in this order: flatMap, filter, key, deduplicate, one of window, lookup, join and scan, having, output.',
  {
    name: nodeName('Names the step in state, metrics and dead letters.'),
    from: optional(
      nodeNames(
        'A source or an earlier step, or a list of them to merge. The step before, or else the first source, if left out.',
      ),
    ),
    flatMap: optional(expression('Gives a list. Each item becomes an `event`, and the whole is `parent`.')),
    filter: optional(expression('Keeps the events for which it is true.')),
    key: optional(expression('Groups events. If left out, the step keeps the key that it was handed.')),
    prePartitioned: optional(flag('Promises that each key is in one source partition, which saves the shuffle.')),
    deduplicate: optional(
      object('Passes the first event of each key and `by` value, and drops repeats.', {
        by: expression('What makes two events the same.'),
        within: positiveDuration('Repeats are dropped until the watermark is this far past the first event.'),
      }),
    ),
    order: optional(
      choice(
        'The order in which `deduplicate` and count, until and FirstEvent windows take events. `Arrival`, if left out. With `EventTime`, each event waits until the watermark has passed it.',
        ['Arrival', 'EventTime'],
      ),
    ),
    window: optional(WindowSpec),
    lookup: optional(LookupSpec),
    join: optional(JoinSpec),
    scan: optional(ScanSpec),
    emitEmptyFor: optional(
      positiveDuration(
        "A window with no events reports too, if its key has an event this long before the window's start.",
      ),
    ),
    trigger: optional(TriggerSpec),
    allowedLateness: optional(
      duration(
        'How long after its end a window still takes events, or how far behind the watermark a lookup does. None, if left out.',
      ),
    ),
    accumulation: optional(
      choice(
        'What a pane holds: all so far (`Accumulating`, if left out), only what is new, or all so far after a retraction of what it replaces.',
        ['Accumulating', 'Discarding', 'Retracting'],
      ),
    ),
    aggregates: optional(
      map(
        'The fields of `result`, by name.',
        expression('An aggregate, such as `sum(event.price).where(event.paid)`.'),
        {
          minProperties: 1,
          maxProperties: LIMITS.aggregates,
        },
      ),
    ),
    having: optional(
      expression(
        'Keeps the results for which it is true. After a window it sees `key`, `window`, `pane`, `retraction` and `result`.',
      ),
    ),
    output: optional(
      expression('Replaces the result, seeing what `having` sees. In a step with no window it maps each `event`.'),
    ),
  },
  {
    rules: [
      needs('window', 'aggregates'),
      ...['aggregates', 'trigger', 'accumulation', 'emitEmptyFor'].map((field) => needs(field, 'window')),
      needs('having', 'window', 'lookup', 'join', 'scan'),
      needs('allowedLateness', 'window', 'lookup'),
      atMostOne('window', 'lookup', 'join', 'scan'),
      NO_TRIGGER_BY_ARRIVAL,
    ],
  },
);
export type StepSpec = Static<typeof StepSpec>;
