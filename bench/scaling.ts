import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { LocalRun } from '../engine/local.ts';
import type { Value } from '../engine/values/value.ts';
import { flowSpec } from '../test/support/flows.ts';

// What ten times the events, or ten times the keys, costs the engine for each kind of window. Nothing is decoded,
// encoded or stored. Name kinds as arguments to run only those.

const KINDS: Record<string, object> = {
  tumbling: { window: { tumbling: { size: '10s' } } },
  'first-event': { window: { tumbling: { size: '10s', align: 'FirstEvent' } } },
  calendar: { window: { calendar: { unit: 'Month', timeZone: 'Europe/Paris' } } },
  sliding: { window: { sliding: { size: '10s', every: '2s' } } },
  session: { window: { session: { gap: '10s' } } },
  global: { window: { global: { expireAfter: '1h' } }, trigger: { early: { delay: '10s' } } },
  count: { window: { count: { size: 50, every: 1 } } },
  until: { window: { until: { condition: 'result.n >= 100', timeout: '1h' } } },
};

interface Load {
  events: number;
  keys: number;
  eventsPerMillisecond: number;
}

const SMALL = 100_000;
const moreEvents = (scale: number): Load => ({ events: 2 * SMALL * scale, keys: 1000, eventsPerMillisecond: 20 });
/** All within a second, so that every key's window is open at once. */
const moreKeys = (scale: number): Load => ({
  events: SMALL * scale,
  keys: (SMALL / 2) * scale,
  eventsPerMillisecond: (SMALL / 1000) * scale,
});

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc') as () => void;

function liveBytes(): number {
  collectGarbage();
  return getHeapStatistics().used_heap_size;
}

function cpuSeconds(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

function measure(step: object, { events, keys, eventsPerMillisecond }: Load) {
  const aggregates = { n: 'count()', total: 'sum(event.price)', top: 'max(event.price)' };
  const spec = flowSpec({ steps: [{ key: 'event.key', aggregates, ...step }] });
  const start = Date.UTC(2024, 0, 1);
  const record = {
    ...{ topic: 'in', partition: 0, offset: 0, timestamp: start, buffer: Buffer.alloc(0), valueStart: 0, valueEnd: 0 },
    key: () => null,
    headers: () => [],
  };
  let results = 0;
  const run = new LocalRun(spec, {
    decoder: { value: ({ offset }): Value => ({ key: (offset * 7919) % keys, price: offset % 997 }), key: () => null },
    result: () => results++,
    deadLetter: ({ message }) => {
      throw new Error(message);
    },
    checkFuture: false,
  });

  const bytesBefore = liveBytes();
  let seconds = cpuSeconds(() => {
    for (let i = 0; i < events; i++) {
      record.offset = i;
      record.timestamp = start + Math.floor(i / eventsPerMillisecond);
      if (i % 1000 === 0) {
        run.setClock(record.timestamp);
        run.setWatermark(record.timestamp - 5000);
      }
      run.push(record);
    }
  });
  const bytes = liveBytes() - bytesBefore;
  seconds += cpuSeconds(() => run.end());
  if (results < keys) throw new Error(`${keys} keys gave only ${results} results.`);
  return { seconds, bytes };
}

/** The quickest of a few rounds, since other work on the machine only ever adds time. */
function best(step: object, load: Load, rounds: number) {
  return Array.from({ length: rounds }, () => measure(step, load)).reduce((a, b) => (b.seconds < a.seconds ? b : a));
}

const times = (large: number, small: number): string => `${(large / small).toFixed(1)}x`;
const chosen = process.argv.slice(2);

console.log('| Window | ns an event | 10x events: CPU | memory | 10x keys: CPU | memory | Bytes a key |');
console.log('| --- | --: | --: | --: | --: | --: | --: |');
for (const [name, step] of Object.entries(KINDS)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const [few, many] = [best(step, moreEvents(1), 3), best(step, moreEvents(10), 1)];
  const [narrow, wide] = [best(step, moreKeys(1), 2), best(step, moreKeys(10), 1)];
  const cells = [
    name,
    Math.round((many.seconds * 1e9) / moreEvents(10).events),
    times(many.seconds, few.seconds),
    times(many.bytes, few.bytes),
    times(wide.seconds, narrow.seconds),
    times(wide.bytes, narrow.bytes),
    Math.round(wide.bytes / moreKeys(10).keys),
  ];
  console.log(`| ${cells.join(' | ')} |`);
}
