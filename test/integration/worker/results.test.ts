import { describe, it } from 'vitest';
import { consume, produce, waitFor, withAdmin } from '../../sandbox/index.ts';
import { storeManifest } from '../../support/flows.ts';
import { event, hasOpen, hasRead, kafka, rig, SUM_BY_KEY, totalsOf } from './rig.ts';

describe.concurrent('a worker', () => {
  it('gives exact totals when it is killed on the way and another takes over', async (test) => {
    const flow = await rig(test, { partitions: [4], time: { idleAfter: '1h' } });
    const expected = new Map<string, number>();
    // The second half comes after the kill and starts inside a window, however fast the first worker is.
    const sendHalf = async (first: number) => {
      for (let partition = 0; partition < 4; partition++) {
        const events = Array.from({ length: 20_050 }, (_, index) => {
          const n = first + index;
          const [key, time, value] = [`k${(n * 7 + partition) % 50}`, n * 100, n % 13];
          const name = `${key}@${time - (time % 10_000)}`;
          expected.set(name, (expected.get(name) ?? 0) + value);
          return event(key, time, value);
        });
        await flow.send(events, partition);
      }
    };
    await sendHalf(0);
    const doomed = flow.start();
    await doomed.until('the first records', hasRead(1));
    await doomed.kill();
    await sendHalf(20_050);
    const survivor = flow.start();
    await survivor.until('every task', ({ tasks }) => tasks.filter(({ phase }) => phase === 'Running').length === 6);
    await survivor.stop();
    await flow.start({ source: { stopAt: 'Latest' } }).completion();
    test
      .expect(totalsOf(await flow.results()))
      .toEqual([...expected].map(([name, total]) => `${name}=${total}`).sort());
    test.expect(await flow.deadLetters()).toEqual([]);
  });

  it('dead-letters broken JSON, a missing time and a late event with their own bytes, and goes on', async (test) => {
    const flow = await rig(test);
    flow.start();
    const broken = Buffer.from([0x7b, 0x22, 0xff, 0x00]);
    const [timeless, late] = ['{ "key": "a", "value": 100 }', '{"key":"a",  "time":2000, "value":100}'];
    await flow.send([event('a', 1000, 5), broken, timeless, event('a', 11_000, 7)]);
    await flow.results(1);
    await produce(kafka, flow.topics[0], [{ key: 'own key', value: late }], { headers: { trace: 'abc' } });
    await flow.send([event('a', 21_000)]);
    const letters = (await flow.deadLetters(3)).sort(
      (a, b) => Number(a.headers['mullion.offset']) - Number(b.headers['mullion.offset']),
    );
    test
      .expect(letters.map(({ value, headers }) => [value, headers['mullion.reason'], headers['mullion.offset']]))
      .toEqual([
        [broken, 'Undecodable', '1'],
        [Buffer.from(timeless), 'BadTime', '2'],
        [Buffer.from(late), 'Late', '4'],
      ]);
    test
      .expect(letters[2])
      .toMatchObject({ key: Buffer.from('own key'), headers: { trace: 'abc', 'mullion.topic': flow.topics[0] } });
    test.expect(totalsOf(await flow.results(2))).toEqual(['a@0=5', 'a@10000=7']);
  });

  it('commits on SIGTERM, and a later worker goes on with an added aggregate null in open windows', async (test) => {
    const flow = await rig(test, { commitInterval: '1h', steps: [{ ...SUM_BY_KEY, prePartitioned: true }] });
    await flow.send([{ key: 'a', value: event('a', 1000, 5) }]);
    const first = flow.start();
    await first.until('the event', hasOpen(1));
    test.expect(await first.stop()).toBe(0);
    test
      .expect((await withAdmin(kafka, (admin) => admin.describeGroups([`${flow.prefix}.v0`]))).groups[0].members)
      .toEqual([]);

    await flow.send([event('a', 2000, 6), event('a', 11_000), event('a', 21_000)]);
    const second = flow.start({
      steps: [{ ...SUM_BY_KEY, prePartitioned: true, aggregates: { ...SUM_BY_KEY.aggregates, events: 'count()' } }],
    });
    test.expect((await flow.results(2)).map(({ result }) => result)).toEqual([
      { total: 11, events: null },
      { total: 1, events: 1 },
    ]);
    test
      .expect(second.lines().find(({ message }) => message === 'Took the task over'))
      .toMatchObject({ entries: 1, from: 'log' });
  });

  it('keeps the memory of tasks that stay when another worker joins, and takes over from a standby when it dies', async (test) => {
    const flow = await rig(test, { storeRef: { name: 'test' } });
    const store = storeManifest({ kafka: { standbyReplicas: 1 }, syncInterval: '200ms' });
    const keys = [...'abcdefgh'];
    await flow.send(keys.map((key) => event(key, 1000)));
    const first = flow.start({}, {}, [store]);
    await first.until('the windows', hasOpen(8));
    const second = flow.start({}, {}, [store]);
    const moved = (await second.running()).tasks.find(({ stage }) => stage === 1)!;
    const takeovers = () => first.lines().filter(({ message }) => message === 'Took the task over');
    test.expect(takeovers()).toHaveLength(3);
    await waitFor('the standby', async () =>
      /mullion_standby_entries\S* [1-9]/.test(await (await first.get('/metrics')).text()),
    );

    await second.kill();
    await flow.send([event('z', 20_000)]);
    test.expect(totalsOf(await flow.results(8))).toEqual(keys.map((key) => `${key}@0=1`));
    test
      .expect(
        takeovers()
          .filter(({ task }) => task === `1-${moved.partition}`)
          .at(-1),
      )
      .toMatchObject({ from: 'standby' });
  });

  it('writes the key, headers and tombstones that the sink asks for, and dead-letters a result too large for it', async (test) => {
    const steps = [{ ...SUM_BY_KEY, aggregates: { total: 'sum(event.value)', notes: 'collect(event.note)' } }];
    const flow = await rig(test, { steps, source: { stopAt: 'Latest' } });
    const notes = [...'xyz'].map((letter) => letter.repeat(600_000));
    await flow.send([
      event('a', 1, 5),
      event('b', 1, 0),
      ...notes.map((note) => JSON.stringify({ key: 'c', time: 1, value: 1, note })),
    ]);
    const sink = {
      topic: flow.sink,
      key: '"team-" + key',
      headers: { total: 'result.total' },
      tombstoneWhen: 'result.total == 0',
    };
    await flow.start({ sink }).completion();
    const records = (await consume(kafka, flow.sink)).map(({ key, value, headers }) => [
      String(key),
      value === null,
      headers.total,
    ]);
    test.expect(records.sort()).toEqual([
      ['team-a', false, '5'],
      ['team-b', true, '0'],
    ]);
    const parts = await flow.deadLetters();
    test.expect(parts[0].headers['mullion.reason']).toBe('TooLarge');
    test
      .expect(JSON.parse(String(Buffer.concat(parts.map(({ value }) => value!)))).result.notes.join() === notes.join())
      .toBe(true);
  });
});
