import { expect, it } from 'vitest';
import { event, rig, SUM_BY_KEY, totalsOf } from './rig.ts';

const T = 'timestamp("1970-01-01T00:00:30Z")';

it('a second flow that takes over the sink at a time gives, with the live flow, every window once', async (test) => {
  const sliding = { ...SUM_BY_KEY, window: { sliding: { size: '20s', every: '10s' } } };
  const [live, second] = await Promise.all([rig(test, { steps: [sliding] }), rig(test)]);
  const events = (from: number, to: number) =>
    Array.from({ length: to - from }, (_, n) => ['a', 'b'].map((key) => event(key, (from + n) * 1000))).flat();
  const first = live.start();
  await live.send(events(0, 15));
  await live.results(2);
  await first.stop();

  const old = live.start({ sink: { topic: live.sink, filter: `window.end <= ${T}` } });
  await live.send(events(15, 60));
  // The new definition counts each event tenfold, which shows whose result a window is.
  await second
    .start({
      source: { topics: live.topics, stopAt: 'Latest' },
      steps: [{ ...sliding, aggregates: { total: 'sum(event.value * 10)' } }],
      sink: { topic: live.sink, filter: `window.end > ${T}` },
    })
    .completion();
  await old.until(
    'the live flow to pass T',
    ({ tasks }) => tasks.some(({ stage }) => stage === 1) && tasks.every(({ watermark }) => (watermark ?? 0) >= 59_000),
  );
  await old.stop();

  const totals = ['-10000=10', '0=20', '10000=20', '20000=200', '30000=200', '40000=200', '50000=100'];
  expect(totalsOf(await live.results())).toEqual(
    ['a', 'b'].flatMap((key) => totals.map((each) => `${key}@${each}`)).sort(),
  );
});
