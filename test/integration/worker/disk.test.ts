import { cpSync, globSync, mkdtempSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, it, type TestContext } from 'vitest';
import { waitFor } from '../../sandbox/index.ts';
import type { WorkerProcess } from '../../support/workers.ts';
import { event, hasRead, rig, SUM_BY_KEY, totalsOf } from './rig.ts';

const MIB = 1024 * 1024;
const CRAMPED = { MULLION_MEMORY_LIMIT: String(256 * MIB) };
/** Only a key that came twice has a result, so a window that is lost or counted twice shows. */
const REPEATED = { ...SUM_BY_KEY, having: 'result.total > 1' };

const keysOf = (count: number, padding = 150) =>
  Array.from({ length: count }, (_, n) => `key-${n}-${'x'.repeat(padding)}`);
const sampleOf = (keys: string[]) => keys.filter((_, n) => n % 997 === 0);
const eventsOf = (keys: string[]) => keys.map((key) => event(key, 1000));
const totals = (keys: string[], total: number) => keys.map((key) => `${key}@0=${total}`).sort();

function folder({ onTestFinished }: TestContext) {
  const path = mkdtempSync(join(tmpdir(), 'mullion-disk-'));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

const filesIn = (dir: string) => globSync(join(dir, '**/data.mdb'));
const takeovers = (worker: WorkerProcess) =>
  worker.lines().filter(({ message, task }) => message === 'Took the task over' && task.startsWith('1-'));
const sources = (worker: WorkerProcess) => takeovers(worker).map(({ from }) => from);
const hasAggregated = (records: number) => (report) =>
  hasRead(records)(report) &&
  report.tasks.every(({ phase, inputs }) => phase === 'Running' && inputs.every(({ lag }) => lag === 0));

/** The count of so many windows is an estimate. */
const holdsMost = (windows: number) => (report) =>
  report.tasks.reduce((sum, { openWindows }) => sum + openWindows, 0) > 0.8 * windows;

/** Samples the worker's anonymous memory until it exits, and gives the most. */
function peakMemory({ process: child }: WorkerProcess) {
  let peak = 0;
  const sample = () => {
    const status = readFileSync(`/proc/${child.pid}/status`, 'utf8');
    peak = Math.max(peak, 1024 * Number(/RssAnon:\s+(\d+)/.exec(status)?.[1] ?? 0));
  };
  const timer = setInterval(() => child.running && sample(), 50);
  return child.exited.then(() => (clearInterval(timer), peak));
}

describe('state beyond memory', () => {
  it('gives exact windows and drops every repeat, within the memory limit and through a kill', async (test) => {
    const steps = [{ deduplicate: { by: 'event.id', within: '1h' } }, REPEATED];
    const flow = await rig(test, { source: { stopAt: 'Latest' }, steps });
    const keys = keysOf(250_000, 20);
    const withId = (prefix: string) => (key) => JSON.stringify({ key, id: prefix + key, time: 1000, value: 1 });
    await flow.send([...keys, ...sampleOf(keys.slice(1))].map(withId('')));
    await flow.send(sampleOf(keys).map(withId('again')));
    const dir = folder(test);
    const options = { flags: ['--state-dir', dir], env: CRAMPED };
    const first = flow.start({}, options);
    const firstPeak = peakMemory(first);
    await waitFor('state on the disk', () => filesIn(dir).length > 0, { timeoutMs: 120_000 });
    await first.kill();
    const second = flow.start({}, options);
    const secondPeak = peakMemory(second);
    await second.completion();
    test.expect(totalsOf(await flow.results())).toEqual(totals(sampleOf(keys), 2));
    test.expect(Math.max(await firstPeak, await secondPeak)).toBeLessThan(256 * MIB);
  });

  it('holds 500 keys of a day that slides by the minute, and 3,000 sketches, through a restart', async (test) => {
    const sliding = {
      key: 'event.day',
      window: { sliding: { size: '24h', every: '1m' } },
      aggregates: { n: 'count()' },
    };
    const sketches = { ...SUM_BY_KEY, aggregates: { users: 'approxDistinct(event.value)' } };
    for (const [step, events] of [
      [sliding, Array.from({ length: 500 }, (_, day) => JSON.stringify({ day, time: 1000 }))],
      [sketches, Array.from({ length: 600_000 }, (_, n) => event(`k${n % 3000}`, 1000, n))],
    ] as const) {
      const flow = await rig(test, { steps: [step] });
      await flow.send(events);
      for (let run = 0; run < 2; run++) {
        const worker = flow.start({}, { env: CRAMPED });
        const peak = peakMemory(worker);
        await worker.running();
        await worker.until('every event', (report) =>
          run === 0 ? hasAggregated(events.length)(report) : report.tasks.some(({ openWindows }) => openWindows > 0),
        );
        test.expect(await worker.stop()).toBe(0);
        test.expect(await peak).toBeLessThan(256 * MIB);
      }
    }
  });

  it('stalls with StateTooLarge when one window fills the heap, and finishes with a larger one', async (test) => {
    const steps = [{ ...SUM_BY_KEY, aggregates: { total: 'countDistinct(event.value)' } }];
    const flow = await rig(test, { source: { stopAt: 'Latest' }, steps });
    await flow.send(keysOf(10_000, 8000).map((value) => JSON.stringify({ key: 'a', time: 1000, value })));
    const small = flow.start({}, { env: CRAMPED });
    test.expect(await small.problem('StateTooLarge')).toMatch(/fills the worker's heap.*Raise the memory limit/);
    test.expect(await small.stop()).toBe(0);
    await flow.start({}, { env: { MULLION_MEMORY_LIMIT: String(1024 * MIB) } }).completion();
    test.expect(totalsOf(await flow.results())).toEqual(['a@0=10000']);
  });

  it('stalls with StateTooLarge when the disk is full, and finishes with a larger one', async (test) => {
    const flow = await rig(test, { source: { stopAt: 'Latest' }, steps: [REPEATED] });
    const keys = keysOf(300_000);
    await flow.send(eventsOf([...keys, ...sampleOf(keys)]));
    const small = flow.start({}, { env: { ...CRAMPED, MULLION_STATE_LIMIT: String(4 * MIB) } });
    test.expect(await small.problem('StateTooLarge')).toMatch(/Raise spec.worker.storage.size/);
    test.expect(await small.stop()).toBe(0);
    await flow.start({}, { env: CRAMPED }).completion();
    test.expect(totalsOf(await flow.results())).toEqual(totals(sampleOf(keys), 2));
  });
});

describe('a restart', () => {
  const overwriteMiddle = (file: string) => {
    const bytes = readFileSync(file);
    // Within the values, which are most of the file.
    for (let at = bytes.indexOf('key-'); at >= 0; at = bytes.indexOf('key-', at + 20_000)) bytes[at] ^= 1;
    writeFileSync(file, bytes);
  };
  const disks: Record<string, [(dir: string, older: string) => void, string | undefined]> = {
    'as it was left': [() => undefined, 'disk'],
    'as it was some commits ago': [
      (dir, older) => (rmSync(dir, { recursive: true }), cpSync(older, dir, { recursive: true })),
      'disk',
    ],
    wiped: [(dir) => rmSync(dir, { recursive: true }), 'log'],
    'cut short': [(dir) => filesIn(dir).forEach((file) => truncateSync(file, statSync(file).size >> 1)), 'log'],
    'with damaged bytes': [(dir) => filesIn(dir).forEach(overwriteMiddle), undefined],
  };

  it.for(Object.keys(disks))('gives the same results on a disk %s', async (name, test) => {
    const [change, from] = disks[name];
    const flow = await rig(test, { steps: [REPEATED], shufflePartitions: 1 });
    const keys = keysOf(30_000);
    const [dir, older] = [folder(test), folder(test)];
    const options = { flags: ['--state-dir', dir] };
    for (const batch of [keys, sampleOf(keys)]) {
      cpSync(dir, older, { recursive: true });
      await flow.send(eventsOf(batch));
      const worker = flow.start({}, options);
      await worker.until('the windows', holdsMost(keys.length));
      await worker.until('every event', hasAggregated(batch.length));
      await worker.stop();
    }
    test.expect(filesIn(older)).toHaveLength(1);
    change(dir, older);
    await flow.send([...eventsOf(sampleOf(keys)), event('end', 20_000)]);
    const last = flow.start({}, options);
    test.expect(totalsOf(await flow.results(sampleOf(keys).length))).toEqual(totals(sampleOf(keys), 3));
    if (from === undefined) test.expect(sources(last).at(-1)).toBe('log');
    else test.expect(sources(last)).toEqual([from]);
  });
});

describe('a move', () => {
  it('waits until the new worker holds the state', async (test) => {
    const flow = await rig(test, { steps: [REPEATED] });
    const keys = keysOf(60_000);
    await flow.send(eventsOf(keys));
    const first = flow.start();
    await first.until('the windows', holdsMost(keys.length));
    await first.until('every event', hasAggregated(keys.length));
    const second = flow.start();
    await second.until('a task with state', () => takeovers(second).length === 1);
    await first.stop();
    await second.until('both tasks with state', () => takeovers(second).length === 2);
    await flow.send([...eventsOf(sampleOf(keys)), event('end', 20_000)]);
    test.expect(totalsOf(await flow.results(sampleOf(keys).length))).toEqual(totals(sampleOf(keys), 2));
    test.expect(sources(second)).toEqual(['standby', 'standby']);
  });
});
