import { flowManifest, storeManifest } from '../../support/flows.ts';

const aggregates = { total: 'count()' };
const step = (fields: object) => flowManifest({ steps: [fields] });
const window = (kind: object, fields = {}) => step({ window: kind, aggregates, ...fields });
const time = (fields: object) => flowManifest({ source: { time: fields } });
const minute = { tumbling: { size: '1m' } };
const many = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`a${index}`, 'count()']));
const steps = (count: number) => flowManifest({ steps: Array.from({ length: count }, () => ({})) });

/** What both our check and the API server must refuse: the situation, the manifest, the field and our message. */
export const INVALID: [string, { kind: string }, string, string][] = [
  ['no kind of window', window({}), 'spec.steps[0].window', 'exactly one of tumbling'],
  ['two kinds of window', window({ ...minute, global: {} }), 'spec.steps[0].window', 'exactly one of tumbling'],
  [
    'a window of no length',
    window({ tumbling: { size: '0m0s' } }),
    'spec.steps[0].window.tumbling.size',
    'longer than zero',
  ],
  ['a duration in words', window({ tumbling: { size: '5 min' } }), 'spec.steps[0].window.tumbling.size', 'such as 90s'],
  [
    'a duration with no unit',
    window({ tumbling: { size: 60 } }),
    'spec.steps[0].window.tumbling.size',
    'not the number 60',
  ],
  ['a negative size', window({ tumbling: { size: '-1m' } }), 'spec.steps[0].window.tumbling.size', 'a duration'],
  [
    'an offset from the first event',
    window({ tumbling: { size: '1m', offset: '1s', align: 'FirstEvent' } }),
    'spec.steps[0].window.tumbling',
    'takes no offset',
  ],
  [
    'a session with two gaps',
    window({ session: { gap: '1m', gapFrom: 'event.gap' } }),
    'spec.steps[0].window.session',
    'exactly one of gap',
  ],
  [
    'an until window that never closes',
    window({ until: {} }),
    'spec.steps[0].window.until',
    'at least one of condition',
  ],
  [
    'a count window over the limit',
    window({ count: { size: 100_001 } }),
    'spec.steps[0].window.count.size',
    'at most 100000',
  ],
  [
    'a trigger on a count window',
    window({ count: { size: 2 } }, { trigger: {} }),
    'spec.steps[0].trigger',
    'takes no trigger',
  ],
  [
    'an early trigger with no condition',
    window(minute, { trigger: { early: {} } }),
    'spec.steps[0].trigger.early',
    'at least one of count',
  ],
  [
    'a choice in the wrong case',
    window(minute, { accumulation: 'discarding' }),
    'spec.steps[0].accumulation',
    'Did you mean "Discarding"?',
  ],
  ['a window with no aggregates', step({ window: minute }), 'spec.steps[0].window', 'needs aggregates'],
  ['aggregates with no window', step({ aggregates }), 'spec.steps[0].aggregates', 'needs window'],
  ['129 aggregates', window(minute, { aggregates: many(129) }), 'spec.steps[0].aggregates', 'at most 128'],
  ['an expression over 8 KiB', step({ filter: 'x'.repeat(8193) }), 'spec.steps[0].filter', 'at most 8192'],
  ['an expression that YAML read as a list', step({ key: ['event.a'] }), 'spec.steps[0].key', 'single quotes'],
  ['a misspelt field', step({ fliter: 'true' }), 'spec.steps[0].fliter', 'Did you mean "filter"?'],
  [
    'a field one level too high',
    window({ size: '1m' }),
    'spec.steps[0].window.size',
    'belongs under tumbling or sliding',
  ],
  ['33 steps', steps(33), 'spec.steps', 'at most 32'],
  ['no steps', steps(0), 'spec.steps', 'at least 1 step'],
  ['two steps of one name', flowManifest({ steps: [{ name: 'a' }, { name: 'a' }] }), 'spec.steps', 'a name of its own'],
  ['a topic listed twice', flowManifest({ source: { topics: ['a', 'a'] } }), 'spec.source.topics', '"a" twice'],
  ['one topic with no list', flowManifest({ source: { topics: 'a' } }), 'spec.source.topics', '[brackets]'],
  ['a sink that is a source', flowManifest({ sink: { topic: 'in' } }), 'spec.sink.topic', 'its own results'],
  [
    'dead letters sent to the source',
    flowManifest({ deadLetter: { topic: 'in' } }),
    'spec.deadLetter.topic',
    'a topic of their own',
  ],
  [
    'a start that is no time',
    flowManifest({ source: { startFrom: 'yesterday' } }),
    'spec.source.startFrom',
    'Earliest, Latest or a time',
  ],
  [
    'a pattern beside a format',
    time({ from: 'event.t', format: 'Millis', pattern: '%Y' }),
    'spec.source.time.pattern',
    'the place of format',
  ],
  [
    'a time field in processing time',
    time({ domain: 'Processing', from: 'event.t' }),
    'spec.source.time.from',
    'from the clock',
  ],
  ['a number in quotes', flowManifest({ replicas: '2' }), 'spec.replicas', 'Remove the quotes'],
  ['a name too long for a label', flowManifest({}, { name: 'a'.repeat(64) }), '', 'at most 63'],
  ['a store with no backend', storeManifest({}), 'spec', 'exactly one of kafka'],
];

export const AT_THE_LIMITS: [string, object][] = [
  ['32 steps', steps(32)],
  ['128 aggregates', window(minute, { aggregates: many(128) })],
  ['a count window of 100,000', window({ count: { size: 100_000 } })],
  ['an expression of 8 KiB', step({ filter: 'true'.padEnd(8192) })],
  ['a name of 63 characters', flowManifest({}, { name: 'a'.repeat(63) })],
];
