import { it } from 'vitest';
import { attempt, tool, waitFor } from '../../sandbox/index.ts';
import { event, rig } from './rig.ts';

it('a worker serves its probes, metrics that promtool accepts, and open windows on loopback only', async (test) => {
  const flow = await rig(test);
  await flow.send([event('a', 1000, 5), event('b', 1000, 6)]);
  const worker = flow.start();
  const shown = await waitFor('the window', async () => (await worker.windows('?key="b"')).windows[0]);
  test.expect(shown).toMatchObject({ key: '"b"', start: 0, end: 10_000, result: '{"total":6}' });
  test.expect([(await worker.get('/healthz')).status, (await worker.get('/readyz')).status]).toEqual([200, 200]);
  const { port } = worker.lines().find(({ message }) => message === 'Started')!;
  test.expect((await fetch(`http://127.0.0.1:${port}/windows`)).status).toBe(404);
  const metrics = await (await worker.get('/metrics')).text();
  test.expect(metrics).toMatch(/^mullion_records_total\{stage="0",task="0",.*\} 2$/m);
  test
    .expect(await attempt(await tool('promtool'), ['check', 'metrics'], { input: metrics }))
    .toMatchObject({ code: 0 });
});
