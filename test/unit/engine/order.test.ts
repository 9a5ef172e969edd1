import { describe, expect, it } from 'vitest';
import { formatProblem } from '../../../api/problem.ts';
import { checkPlan } from '../../../engine/plan/check.ts';
import { Cluster, END, events, flow, type Json, run } from './harness.ts';

const readings = (length: number, from = 0) =>
  events(...Array.from({ length }, (_, at) => ({ k: 'a', t: from + at, v: ((from + at) * 7919) % 1009 })));
const single = (step: object) => flow([{ key: 'event.k', prePartitioned: true, ...step }]);

describe('a trailing window', () => {
  const trailing = (count: number, aggregates: object = { total: 'sum(event.v)', top: 'max(event.v)' }) => ({
    window: { trailing: { count } },
    aggregates,
  });

  it("gives the key, the event and the result, at the event's time", () => {
    const { values, results } = run(single(trailing(2)), [
      ...events({ k: 'a', t: 5, v: 1 }, { k: 'a', t: 3, v: 2 }),
      END,
    ]);
    expect(values).toEqual([
      { key: 'a', event: { k: 'a', t: 3, v: 2 }, result: { total: 2, top: 2 } },
      { key: 'a', event: { k: 'a', t: 5, v: 1 }, result: { total: 3, top: 2 } },
    ]);
    expect(results.map(({ time }) => time)).toEqual([3, 5]);
  });

  it('leaves out an event that an aggregate refuses, and dead-letters its own bytes', () => {
    const lines = events({ k: 'a', t: 1, v: 1 }, { k: 'a', t: 2, v: true }, { k: 'a', t: 3, v: 4 });
    const { values, letters } = run(single({ ...trailing(2), output: 'result.total' }), [...lines, END]);
    expect(values).toEqual([1, 5]);
    expect(letters.map(({ step, value }) => [step, value?.toString()])).toEqual([
      ['step0', '{"k":"a","t":2,"v":true}'],
    ]);
  });

  it('gives exact lists and distinct counts from blocks of several sizes', () => {
    const aggregates = { kinds: 'countDistinct(event.v % 400)', best: 'topK(event.v, event.v, 2)' };
    const lines = readings(1100);
    const spread = new Cluster(single({ ...trailing(600, aggregates), output: 'result' }), { keptShare: 0 });
    spread
      .play([...lines, { watermark: 800 }])
      .restart()
      .play([END]);
    const all: number[] = lines.map((line: Json) => line.event.v);
    const expected = all
      .map((_, at) => all.slice(Math.max(0, at - 599), at + 1))
      .map((recent) => ({
        kinds: new Set(recent.map((v) => v % 400)).size,
        best: recent.sort((a, b) => b - a).slice(0, 2),
      }));
    expect(spread.values).toEqual(expected);
    expect(spread.save().entries).toEqual([]);
  });

  it('writes no more for each event, and loads no more, when it is ten times as long', () => {
    const costOf = (count: number) => {
      const spread = new Cluster(single(trailing(count)), { keptShare: 0 });
      const { state } = spread.tasks[0]![0]!.stage;
      let loaded = 0;
      spread.play([...readings(600), { watermark: 600 }]).save().bytesWritten = 0;
      for (let t = 600; t < 1200; t += 10) {
        const before = state.cachedBytes;
        spread.play([...readings(10, t), { watermark: t + 10 }]);
        loaded += state.cachedBytes - before;
        spread.save();
      }
      return { written: spread.bytesWritten, loaded };
    };
    const [short, long] = [costOf(60), costOf(600)];
    expect(long.written).toBeLessThan(1.2 * short.written);
    expect(long.loaded).toBeLessThan(1.5 * short.loaded);
  });

  it('gives null for an added aggregate until the events from before the edit have left', () => {
    const spread = new Cluster(single({ ...trailing(3, { n: 'count()' }), output: 'result' }));
    spread.play([...readings(4), { watermark: 4 }]);
    spread.restart(single({ ...trailing(3, { n: 'count()', from: 'min(event.t)' }), output: 'result' }));
    expect(spread.play([...readings(4, 4), END]).values.slice(4)).toEqual(
      [null, null, 4, 5].map((from) => ({ n: 3, from })),
    );
  });

  it('is listed with its span, and for one key with its result', () => {
    const { stage } = new Cluster(single(trailing(2, { n: 'count()' }))).play([...readings(3), { watermark: 9 }])
      .tasks[0]![0]!;
    expect([...stage.listWindows({ keys: ['"a"'] })]).toEqual([
      { step: 'step0', key: '"a"', start: 1, end: 3, result: '{"n":2}' },
    ]);
  });
});

describe('a scan', () => {
  it('gives the key, the event and the state, and starts at null', () => {
    const { values } = run(single({ scan: { next: '[state, event.v]' } }), [...events({ k: 'a', t: 1, v: 2 }), END]);
    expect(values).toEqual([{ key: 'a', event: { k: 'a', t: 1, v: 2 }, state: [null, 2] }]);
  });

  it('refuses an event that makes the state too large, and keeps the state', () => {
    const spec = single({ scan: { initial: '""', next: 'state + event.s' }, output: 'size(state)' });
    const texts = ['x'.repeat(600_000), 'x'.repeat(600_000), 'x'];
    const { values, letters } = run(spec, [...events(...texts.map((s, t) => ({ k: 'a', t, s }))), END]);
    expect(values).toEqual([600_000, 600_001]);
    expect(letters).toMatchObject([{ reason: 'TooLarge', message: expect.stringMatching(/^scan.next: .*1 MiB/) }]);
  });

  it('refuses a state that nests without end', () => {
    const { values, letters } = run(single({ scan: { next: '{"before": state}' }, output: '1' }), [
      ...readings(130),
      END,
    ]);
    expect(values).toHaveLength(128);
    expect(letters.map(({ reason }) => reason)).toEqual(['TooLarge', 'TooLarge']);
  });

  it('keeps the new state when only output fails', () => {
    const spec = single({ scan: { initial: '0', next: 'state + 1' }, output: 'state == 2 ? int(event.k) : state' });
    const { values, letters } = run(spec, [...readings(3), END]);
    expect([values, letters.length]).toEqual([[1, 3], 1]);
  });
});

describe('event order', () => {
  it('goes by time, then by topic, offset and item', () => {
    const spec = flow(
      [{ from: ['y', 'x'], flatMap: 'event.ids', key: '1', scan: { next: 'event' }, output: 'state' }],
      {
        sources: [{ name: 'y' }, { name: 'x' }],
      },
    );
    const lines = [
      { event: { t: 2, ids: [5, 6] }, source: 0 },
      { event: { t: 2, ids: [2, 3] }, source: 1 },
      { event: { t: 2, ids: [4] }, source: 1 },
      { event: { t: 1, ids: [1] }, source: 0 },
    ];
    expect(run(spec, [...lines, END]).values).toEqual([1, 2, 3, 4, 5, 6]);
  });

  it('takes the merged panes of one time by key and then by step, whichever fired first', () => {
    const counting = (name: string, from: string) => ({
      ...{ name, from, key: 'event.k', window: { tumbling: { size: '10ms' } } },
      ...{ aggregates: { n: 'count()' }, output: `key + "${name}"` },
    });
    const merged = { from: ['q', 'p'], key: '1', scan: { next: 'event' }, output: 'state' };
    const spec = flow([counting('p', 'x'), counting('q', 'y'), merged], { sources: [{ name: 'x' }, { name: 'y' }] });
    const keys = (source: number, ...all: string[]) => all.map((k) => ({ event: { k, t: 1 }, source }));
    for (const source of [0, 1]) {
      const lines = [...keys(0, 'c', 'd', 'b'), ...keys(1, 'b', 'a', 'd'), { watermark: 20, source }, END];
      for (const player of [run(spec, []), new Cluster(spec), new Cluster(spec, { afterEach: 'restart' })])
        expect(player.play(lines).values).toEqual(['aq', 'bp', 'bq', 'cp', 'dp', 'dq']);
    }
  });

  it('drains a large release over several calls', () => {
    const spread = new Cluster(single({ scan: { next: 'event.t' } })).play(readings(100));
    const { stage } = spread.tasks[0]![0]!;
    expect(stage.advance({ watermark: 100, clock: 0, settled: 0 }, 10)).toBe(false);
    expect([spread.results.length, stage.outputWatermark]).toEqual([10, -Infinity]);
  });

  it("closes a window with no timeout at the end, at a time that other keys' events do not change", () => {
    const spec = single({ order: 'EventTime', window: { count: { size: 5 } }, aggregates: { n: 'count()' } });
    const { results, values } = run(spec, [...events({ k: 'a', t: 1 }, { k: 'b', t: 9 }), END]);
    expect(results.map(({ time }, at) => [time, values[at].pane.closedBy])).toEqual([
      [1, 'end'],
      [9, 'end'],
    ]);
  });
});

describe('empty windows', () => {
  const seconds = (emitEmptyFor: string | undefined, more = {}) =>
    single({
      window: { tumbling: { size: '1s' } },
      aggregates: { n: 'count()' },
      ...(emitEmptyFor && { emitEmptyFor }),
      ...more,
    });

  it('take one row for a key, however many are to come', () => {
    const spread = new Cluster(seconds('10000s')).play([...events({ k: 'a', t: 1 }), { watermark: 5000 }]).save();
    expect([spread.values.length, spread.entries.length]).toEqual([5, 1]);
    expect(spread.play([END]).values).toHaveLength(10_001);
  });

  it('are retracted when a late event fills them', () => {
    const spec = seconds('1s', { allowedLateness: '5s', accumulation: 'Retracting', output: '[result.n, retraction]' });
    const lines = [...events({ k: 'a', t: 1 }), { watermark: 2000 }, ...events({ k: 'a', t: 1500 })];
    expect(run(spec, lines).values).toEqual([
      [1, false],
      [0, false],
      [0, true],
      [1, false],
    ]);
  });

  it('follow the months of a time zone', () => {
    const spec = seconds('32d', {
      window: { calendar: { unit: 'Month', timeZone: 'Europe/Paris' } },
      output: '[window.start, result.n]',
    });
    const lines = [...events({ k: 'a', t: Date.parse('2024-02-28T22:00:00Z') }), END];
    const panes = [
      ['2024-01-31T23:00:00.000Z', 1],
      ['2024-02-29T23:00:00.000Z', 0],
      ['2024-03-31T22:00:00.000Z', 0],
    ];
    expect(run(spec, lines).values).toEqual(panes);
  });

  it('stop when an edit removes emitEmptyFor, and never double a window when one adds it', () => {
    const spread = new Cluster(seconds(undefined)).play(events({ k: 'a', t: 1500 })).restart(seconds('9s'));
    spread
      .play([...events({ k: 'a', t: 1 }), { watermark: 3000 }])
      .restart(seconds(undefined))
      .play([END]);
    expect(spread.values.map(({ result }) => result.n)).toEqual([1, 1, 0]);
    expect(spread.save().entries).toEqual([]);
  });
});

describe('the plan', () => {
  const n = { aggregates: { n: 'count()' } };
  const tumbling = { ...n, window: { tumbling: { size: '1s' } } };
  const firstEvent = { ...n, window: { tumbling: { size: '1s', align: 'FirstEvent' } } };
  const lastTwo = { window: { count: { size: 2, every: 1 } }, aggregates: { before: 'first(event.v)' } };
  const problemsOf = (steps: object[], rest?: object) =>
    checkPlan(flow(steps, rest), { finite: false }).map(
      (each) => `${each.warning ? 'warns' : 'refuses'} ${formatProblem(each)}`,
    );

  it.each<[object, RegExp]>([
    [{ order: 'EventTime' }, /^refuses .*order: A step with no state/],
    [{ order: 'Arrival', scan: { next: '1' } }, /^refuses .*order: A scan always/],
    [{ ...tumbling, order: 'EventTime' }, /^warns .*order: .*in any order/],
    [{ ...firstEvent, order: 'EventTime', allowedLateness: '1s' }, /^warns .*allowedLateness: .*lets none in/],
    [{ ...firstEvent, order: 'Arrival', emitEmptyFor: '1s' }, /^refuses .*emitEmptyFor: Only aligned/],
    [{ ...tumbling, emitEmptyFor: '10001s' }, /^refuses .*10001 windows, over the limit of 10000/],
    [{ ...n, window: { sliding: { size: '1h', every: '1s' } }, emitEmptyFor: '3h' }, /^refuses .*10800 windows/],
    [{ ...tumbling, emitEmptyFor: '1s', trigger: { onTime: 'IfNew' } }, /^refuses .*onTime: IfNew holds back/],
    [firstEvent, /^warns .*cuts windows short.*order: EventTime/],
    [lastTwo, /^warns .*A count window.*order: EventTime/],
    [
      { ...n, window: { until: { timeout: '1s', timeoutDomain: 'Event' } } },
      /^warns .*An until window.*order: EventTime/,
    ],
    [{ deduplicate: { by: 'key', within: '1d' } }, /^warns .*deduplicate: .*order: EventTime/],
  ])('objects to %j', (step, problem) => {
    expect(problemsOf([step])).toEqual([expect.stringMatching(problem)]);
  });

  it('does not warn where the order is chosen, or disorder cannot matter', () => {
    expect([
      ...problemsOf([{ ...lastTwo, order: 'Arrival' }]),
      ...problemsOf([{ ...lastTwo, order: 'EventTime' }]),
      ...problemsOf([tumbling, lastTwo]),
      ...problemsOf([lastTwo], { source: { time: { domain: 'Processing' } } }),
      ...problemsOf([{ ...n, window: { count: { size: 100 } } }]),
      ...problemsOf([{ deduplicate: { by: 'event.id', within: '1d' } }]),
    ]).toEqual([]);
  });
});
