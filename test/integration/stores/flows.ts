import { readFileSync } from 'node:fs';
import { describe, expect, it, type TestContext } from 'vitest';
import type { WorkerReport } from '../../../api/worker-report.ts';
import { consume, waitFor } from '../../sandbox/index.ts';
import type { StoreServer } from '../../sandbox/stores/index.ts';
import { storeManifests } from '../../support/stores.ts';
import type { WorkerProcess } from '../../support/workers.ts';
import { event, hasOpen, hasRead, kafka, rig } from '../worker/rig.ts';
import { START, tableName, times } from './support.ts';

const GAP_MS = 10_000;
const ROUND_MS = 4_000;
const STEADY_KEYS = ['alice', 'a\0b', '😀', '\ud800', '\ud801', `'"; --`, ...times(10, (index) => `steady${index}`)];
const BURSTY_KEYS = times(30, (index) => `bursty${index}`);

/** Reads each open window of the flow with a client that is not ours, as `key total`. */
export type OutsideReader = (flow: { name: string; table: string }) => Promise<string[]>;

/** The statement under this comment in the store's page of the docs. */
export function documentedQuery(comment: string, flow: string): string {
  const [, after] = readFileSync('docs/stores.md', 'utf8').split(`-- ${comment}\n`);
  return after!.slice(0, after!.indexOf(';')).replace('default.visits', `default.${flow}`);
}

/** For clients that print key, start and result with `|` between them. */
export function fromLines(lines: string[]): string[] {
  return lines.map((line) => line.split('|')).map(([key, , result]) => `${key} ${JSON.parse(result!).total}`);
}

/** A session flow on the store, with a model of what it must give. Steady keys' sessions outlast the bursty ones'. */
async function sessions(context: TestContext, server: StoreServer, table = tableName()) {
  const step = { key: 'event.key', window: { session: { gap: '10s' } }, aggregates: { total: 'sum(event.value)' } };
  const flow = await rig(context, { steps: [step], storeRef: { name: 'test' } });
  const others = storeManifests(server, table, { syncInterval: '300ms', keepClosed: '0s' });
  const open = new Map<string, { start: number; end: number; total: number }>();
  const closed: string[] = [];
  let round = 0;

  async function sendRound(skipped = 0) {
    round += skipped;
    const time = START + round * ROUND_MS;
    for (const [key, { start, end, total }] of open) {
      if (end > time) continue;
      closed.push(`${JSON.stringify(key)} ${start} ${end} ${total}`);
      open.delete(key);
    }
    const keys = round % 4 === 0 ? [...STEADY_KEYS, ...BURSTY_KEYS] : STEADY_KEYS;
    for (const [index, key] of keys.entries()) {
      const { start, total } = open.get(key) ?? { start: time, total: 0 };
      open.set(key, { start, end: time + GAP_MS, total: total + index + round });
    }
    await flow.send(keys.map((key, index) => event(key, time, index + round)));
    round++;
  }

  const openWindows = () => [...open].map(([key, { total }]) => `${JSON.stringify(key)} ${total}`).sort();

  return {
    name: flow.name,
    table,
    start: () => flow.start({}, { flags: ['--session-timeout', '3s'] }, others),
    async sendRounds(count: number) {
      for (let done = 0; done < count; done++) await sendRound();
    },
    /** Late enough to close every session so far. */
    closeAll: () => sendRound(4),
    openWindows,
    closedSoFar: () => closed.length,
    async expectResults(count = closed.length) {
      const results = (await flow.results(count)).map(
        ({ key, window, result }) =>
          `${JSON.stringify(key)} ${Date.parse(window.start)} ${Date.parse(window.end)} ${result.total}`,
      );
      expect(results.sort()).toEqual(closed.slice(0, count).sort());
    },
    /** Waits until the worker holds what the model does, and the state log has been trimmed to its checkpoints. */
    async settle(worker: WorkerProcess) {
      await waitFor('the open windows', async () => {
        const { windows } = await worker.windows('?limit=1000');
        const held = windows.map(({ key, result }) => `${key} ${JSON.parse(result!).total}`);
        return held.sort().join() === openWindows().join();
      });
      // What is in memory may not be committed yet, and then the log would look trimmed too soon.
      const seenAt = Date.now();
      await worker.until('a later sync', ({ tasks }) =>
        tasks.every(({ sync }) => !sync || sync.lastSyncedAt! > seenAt + 1000),
      );
      await waitFor('the log to be trimmed', async () => {
        const log = await consume(kafka, `${flow.prefix}.v0.state-1`);
        return log.length > 0 && log.every(({ key }) => String(key) === 'checkpoint');
      });
    },
  };
}

const restoredFrom = (worker: WorkerProcess) =>
  worker
    .lines()
    .flatMap(({ message, task, from }) => (message === 'Took the task over' && /^1-/.test(`${task}`) ? from : []));

const syncProblems = ({ tasks }: WorkerReport) => tasks.flatMap(({ sync }) => sync?.problem ?? []);

/** Real workers on a real store. */
export function flowsOnStore(server: () => StoreServer, readOpenWindows: OutsideReader, documentedTable?: string) {
  const expectReadable = ({ expect }: TestContext, flow: Awaited<ReturnType<typeof sessions>>) =>
    expect
      .poll(async () => (await readOpenWindows(flow)).sort(), { timeout: 120_000, interval: 500 })
      .toEqual(flow.openWindows());

  describe('a flow', { timeout: 400_000 }, () => {
    it.concurrent(
      'stays exact through kills, restores from the store once the log is trimmed, and can be queried',
      async (context) => {
        const flow = await sessions(context, server(), documentedTable);
        let worker = flow.start();
        await flow.sendRounds(5);
        await flow.settle(worker);
        await expectReadable(context, flow);

        await worker.kill();
        worker = flow.start();
        await worker.until('its windows', hasOpen(flow.openWindows().length));
        expect(new Set(restoredFrom(worker))).toEqual(new Set(['store']));

        for (let kills = 0; kills < 2; kills++) {
          await flow.sendRounds(3);
          await worker.until('some of the records', hasRead(1));
          await worker.kill();
          worker = flow.start();
        }
        await flow.closeAll();
        await flow.settle(worker);
        await flow.expectResults();
        await expectReadable(context, flow);
      },
    );

    it.concurrent(
      'refills a store wiped under it, and stalls with no wrong result on one wiped while it was away',
      async (context) => {
        const flow = await sessions(context, server());
        let worker = flow.start();
        await flow.sendRounds(5);
        await flow.settle(worker);

        await server().wipe(flow.table);
        const noticing = () =>
          worker.lines().filter(({ message }) => String(message).startsWith('The store has lost rows'));
        await waitFor('both tasks to notice', () => new Set(noticing().map(({ task }) => task)).size === 2);
        await flow.settle(worker);
        await worker.stop();
        worker = flow.start();
        await flow.closeAll();
        await flow.settle(worker);
        expect(restoredFrom(worker)).toContain('store');
        await flow.expectResults();

        await worker.stop();
        await server().wipe(flow.table);
        const emitted = flow.closedSoFar();
        await flow.closeAll();
        worker = flow.start();
        const isLost = ({ problem }: WorkerReport['tasks'][0]) => problem?.reason === 'StateLost';
        await worker.until(
          'both tasks to stall',
          (report) => report.tasks.filter(isLost).length === 2 && hasRead(1)(report),
        );
        await worker.stop();
        await flow.expectResults(emitted);
      },
    );

    it('goes on while the store is down, says why it is behind, and catches up', async (context) => {
      const flow = await sessions(context, server());
      let worker = flow.start();
      await flow.sendRounds(2);
      await flow.settle(worker);

      await server().kill();
      await flow.sendRounds(7);
      await flow.expectResults();
      const report = await worker.until('a problem', (status) => syncProblems(status).length > 0);
      expect(syncProblems(report)[0]).toEqual({
        reason: 'StoreUnreachable',
        message: expect.stringContaining(`127.0.0.1:${server().port}`),
      });

      await server().restart();
      await worker.until('no problem', (status) => syncProblems(status).length === 0);
      await flow.settle(worker);
      await worker.stop();
      worker = flow.start();
      await flow.closeAll();
      await flow.expectResults();
      expect(restoredFrom(worker)).toContain('store');
    });
  });
}
