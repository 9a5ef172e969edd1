import { parseArgs } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { sourcesOf } from '../api/endpoints.ts';
import { LocalRun } from '../engine/local.ts';
import type { Value } from '../engine/values/value.ts';
import { flowSpec } from '../test/support/flows.ts';
import { STATE_SIZE_CASES, type StateSizeCase } from './state-size.ts';

// What ten times the events, or ten times the keys, costs the engine for each kind of window, and what ten times the
// state costs an event. Nothing is decoded or committed. Name cases as arguments to run only those. `--small` only
// shows that they run.

const { values: flags, positionals: chosen } = parseArgs({
  options: { small: { type: 'boolean' } },
  allowPositionals: true,
});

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

const SMALL = flags.small ? 1000 : 100_000;
const moreEvents = (scale: number): Load => ({ events: 2 * SMALL * scale, keys: 1000, eventsPerMillisecond: 20 });
/** All within a second, so that every key's window is open at once. */
const moreKeys = (scale: number): Load => ({
  events: SMALL * scale,
  keys: (SMALL / 2) * scale,
  eventsPerMillisecond: (SMALL / 1000) * scale,
});

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc') as () => void;

function cpuSeconds(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

/** Push `record` again and again: its offset says which event it holds. */
function startRun(manifest: Record<string, unknown>, eventAt: (offset: number) => Value) {
  const spec = flowSpec(manifest);
  const record = {
    ...{ topic: 'in', partition: 0, offset: 0, timestamp: 0, buffer: Buffer.alloc(0), valueStart: 0, valueEnd: 0 },
    key: () => null,
    headers: () => [],
  };
  const counts = { results: 0 };
  const run = new LocalRun(spec, {
    decoders: sourcesOf(spec).map(() => ({ value: ({ offset }) => eventAt(offset), key: () => null })),
    result: () => counts.results++,
    deadLetter: ({ message }) => {
      throw new Error(message);
    },
    checkFuture: false,
  });
  return { run, record, counts };
}

function measure(step: object, { events, keys, eventsPerMillisecond }: Load) {
  const aggregates = { n: 'count()', total: 'sum(event.price)', top: 'max(event.price)' };
  const start = Date.UTC(2024, 0, 1);
  const { run, record, counts } = startRun({ steps: [{ key: 'event.key', aggregates, ...step }] }, (i) => ({
    key: (i * 7919) % keys,
    price: i % 997,
  }));

  collectGarbage();
  const seconds = cpuSeconds(() => {
    for (let i = 0; i < events; i++) {
      record.offset = i;
      record.timestamp = start + Math.floor(i / eventsPerMillisecond);
      if (i % 1000 === 0) {
        run.setClock(record.timestamp);
        run.setWatermark(record.timestamp - 5000);
      }
      run.push(record);
    }
    run.end();
  });
  if (counts.results < keys) throw new Error(`${keys} keys gave only ${counts.results} results.`);
  return seconds;
}

/** The quickest of a few rounds, since other work on the machine only ever adds time. */
function best(step: object, load: Load, rounds: number) {
  return Math.min(...Array.from({ length: rounds }, () => measure(step, load)));
}

/** The CPU time of an event, once the state has this size. */
function nanosAtSize(sized: StateSizeCase, size: number): number {
  const { run, record, counts } = startRun(sized.spec(size), (i) => sized.event(i, size));
  const push = (from: number, to: number): void => {
    for (let i = from; i < to; i++) {
      record.offset = record.timestamp = i;
      run.push(record);
      if (!sized.asBatch && i % 100 === 99) run.setWatermark(i + 1);
    }
  };
  // Several times the larger size, so that work which comes once in a window's length is counted in full.
  const [filling, events] = sized.asBatch ? [0, size] : [size, 4 * SMALL];
  push(0, filling);
  counts.results = 0;
  collectGarbage();
  const seconds = cpuSeconds(() => {
    push(filling, filling + events);
    if (sized.asBatch) run.end();
  });
  if (counts.results === 0) throw new Error('The measured events gave no result.');
  return (seconds * 1e9) / events;
}

const times = (large: number, small: number): string => `${(large / small).toFixed(1)}x`;

function windowCells(step: object): unknown[] {
  const [few, many] = [best(step, moreEvents(1), 3), best(step, moreEvents(10), 1)];
  const [narrow, wide] = [best(step, moreKeys(1), 2), best(step, moreKeys(10), 1)];
  return [Math.round((many * 1e9) / moreEvents(10).events), times(many, few), times(wide, narrow)];
}

function stateSizeCells(sized: StateSizeCase): unknown[] {
  const quickest = (size: number): number => Math.min(nanosAtSize(sized, size), nanosAtSize(sized, size));
  const [small, large] = [quickest(SMALL / 10), quickest(SMALL)];
  return [sized.of, Math.round(small), Math.round(large), times(large, small)];
}

function printTable<Case>(heads: string[], cases: Record<string, Case>, cellsOf: (each: Case) => unknown[]): void {
  const picked = Object.entries(cases).filter(([name]) => chosen.length === 0 || chosen.includes(name));
  if (picked.length === 0) return;
  console.log(`| ${heads.join(' | ')} |\n| --- |${' --: |'.repeat(heads.length - 1)}`);
  for (const [name, each] of picked) console.log(`| ${[name, ...cellsOf(each)].join(' | ')} |`);
  console.log();
}

const names = Object.keys({ ...KINDS, ...STATE_SIZE_CASES });
const unknown = chosen.find((name) => !names.includes(name));
if (unknown !== undefined) throw new Error(`There is no case ${unknown}. There are: ${names.join(', ')}.`);
printTable(['Window', 'ns an event', '10x events: CPU', '10x keys: CPU'], KINDS, windowCells);
printTable(
  ['Case', 'State', `ns an event at ${SMALL / 10}`, `at ${SMALL}`, '10x state: CPU'],
  STATE_SIZE_CASES,
  stateSizeCells,
);
