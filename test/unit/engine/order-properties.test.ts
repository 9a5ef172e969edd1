import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { byKey, Cluster, END, flow, type Json, type Line, Local, propertyRuns, run } from './harness.ts';
import { type Grid, inEventOrder, type Ordered, type Reading, withEmptyWindows } from './order-model.ts';

const runs = (numRuns: number) => propertyRuns(numRuns, 17);
const upTo = (max: number, min = 1) => fc.integer({ min, max });
const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 3 });
const ms = (millis: number | undefined) => (millis === undefined ? undefined : `${millis}ms`);

const ordered: fc.Arbitrary<Ordered> = fc
  .tuple(
    fc.oneof(
      fc
        .record({ kind: fc.constant('trailing' as const), size: maybe(upTo(60)), count: maybe(upTo(20)) })
        .filter(({ size, count }) => (size ?? count) !== undefined),
      fc.record({ kind: fc.constant('scan' as const), expireAfter: maybe(upTo(8)) }),
      fc.record({
        kind: fc.constant('until' as const),
        count: maybe(upTo(4)),
        timeout: upTo(10),
        fromFirst: fc.boolean(),
      }),
      fc
        .record({ kind: fc.constant('count' as const), size: upTo(5), every: upTo(3), timeout: upTo(10) })
        .filter(({ size, every }) => every <= size),
      fc.record({ kind: fc.constantFrom('firstEvent' as const, 'tumbling' as const), size: upTo(10) }),
      fc.record({ kind: fc.constant('deduplicate' as const), within: upTo(10) }),
    ),
    fc.constantFrom(undefined, undefined, undefined, 4),
  )
  .map(([step, within]) => ({ within, ...step }));

function partsOf(step: Ordered): object {
  const closed = { aggregates: { ids: 'collect(event.id)' }, output: '{"ids": result.ids, "by": pane.closedBy}' };
  switch (step.kind) {
    case 'deduplicate':
      return { output: 'event.id' };
    case 'trailing':
      return {
        window: { trailing: { size: ms(step.size), count: step.count } },
        aggregates: {
          total: 'sum(event.v)',
          top: 'max(event.v)',
          oldest: 'first(event.id)',
          kinds: 'countDistinct(event.v)',
          ids: 'collect(event.id)',
        },
        output: 'result',
      };
    case 'scan': {
      const next = 'event.v == 9 ? null : (state * 3 + (event.v == 7 ? int(event.k) : event.v)) % 1000';
      return {
        scan: { initial: '1', next, expireAfter: ms(step.expireAfter) },
        output: '{"id": event.id, "previous": previous, "state": state}',
      };
    }
    case 'firstEvent':
      return { ...closed, window: { tumbling: { size: ms(step.size), align: 'FirstEvent' } }, output: 'result' };
    case 'tumbling': {
      const aggregates = { n: 'count()', oldest: 'first(event.id)' };
      return { window: { tumbling: { size: ms(step.size) } }, aggregates, output: 'result' };
    }
    case 'until': {
      const { count, timeout, fromFirst } = step;
      const timeoutFrom = fromFirst ? 'First' : 'Last';
      return { ...closed, window: { until: { condition: 'event.v == 9', count, timeout: ms(timeout), timeoutFrom } } };
    }
    case 'count':
      return { ...closed, window: { count: { size: step.size, every: step.every, timeout: ms(step.timeout) } } };
  }
}

const withoutUnset = (step: object): object => JSON.parse(JSON.stringify(step));

function stepOf(step: Ordered): object {
  const deduplicate = step.within && { by: 'event.v % 3', within: ms(step.within) };
  return withoutUnset({ key: 'event.k', order: 'EventTime', deduplicate, ...partsOf(step) });
}

/** Time creeps forward, events scatter around it, and now and then the watermark overtakes some. */
const scriptOf = (maxLength: number): fc.Arbitrary<Line[]> =>
  fc
    .array(
      fc.record({
        pause: fc.constantFrom(0, 0, 0, 1, 1, 2, 9),
        scatter: upTo(8, -3),
        k: fc.constantFrom('a', 'a', 'a', 'b', 'c', undefined),
        v: upTo(9, 0),
      }),
      { maxLength, size: 'max' },
    )
    .map((moves) => {
      let now = 0;
      const lines = moves.map(({ pause, scatter, k, v }, id): Line => {
        now += pause;
        return k === undefined ? { watermark: now } : { event: { id, k, v, t: now + scatter } };
      });
      return [...lines, END];
    });

const cluster = fc.record({
  mayFold: fc.boolean(),
  eager: fc.boolean(),
  budget: fc.constantFrom(1, 3, Infinity),
  tableBacked: fc.constantFrom(false, false, true),
  keptShare: fc.constantFrom(undefined, 0, 0, 0.5),
  saveEvery: fc.constantFrom(1, 1, 4),
  afterEach: fc.constantFrom('nothing', 'save', 'restart'),
});

function resultsOf({ results, values }: Local | Cluster): Json[] {
  return byKey(results.map(({ key, time }, at) => ({ key, time, value: values[at] })));
}

function outcome(player: Local | Cluster) {
  const refused = player.letters.map(({ place, reason, value }) => `${place?.offset} ${reason} ${value?.toString()}`);
  return { results: resultsOf(player), refused: refused.sort() };
}

describe('in event order', { timeout: 600_000 }, () => {
  it('the engine gives what the naive model does, each result as soon as the watermark allows', async () => {
    await fc.assert(
      fc.property(ordered, scriptOf(80), (step, lines) => {
        const { results, late } = inEventOrder(step, lines);
        const local = new Local(flow([stepOf(step)]));
        for (const line of lines) {
          const given = local.play([line]).results.length;
          if ('watermark' in line) expect(given).toBe(results.filter(({ dueAt }) => dueAt <= line.watermark).length);
        }
        expect(resultsOf(local)).toEqual(byKey(results.map(({ key, time, value }) => ({ key, time, value }))));
        expect(local.letters.flatMap(({ reason, place }) => (reason === 'Late' ? place!.offset : []))).toEqual(late);
      }),
      runs(200),
    );
  });

  it('any arrival order within maxOutOfOrder gives the results of the sorted input', async () => {
    const MAX_OUT_OF_ORDER = 12;
    const readings = fc.array(
      fc.record({ k: fc.constantFrom('a', 'b'), v: upTo(9, 0), gap: upTo(4), delay: upTo(12, 0) }),
      {
        maxLength: 50,
        size: 'max',
      },
    );
    await fc.assert(
      fc.property(ordered, readings, (step, readings) => {
        let t = 0;
        const sorted = readings.map(({ gap, ...rest }, id) => ({ ...rest, id, t: (t += gap) }));
        const live = sorted
          .toSorted((a, b) => a.t + a.delay - (b.t + b.delay))
          .flatMap((event): Line[] => [{ event }, { watermark: event.t - MAX_OUT_OF_ORDER }]);
        const spec = flow([stepOf(step)]);
        const batch = run(spec, [...sorted.map((event: Reading) => ({ event })), END]);
        expect(resultsOf(run(spec, [...live, END]))).toEqual(resultsOf(batch));
      }),
      runs(200),
    );
  });

  it('shuffles, spilling and restarts change nothing, and no state is left', async () => {
    await fc.assert(
      fc.property(ordered, scriptOf(40), cluster, (step, lines, options) => {
        const spec = flow([stepOf(step)], { shufflePartitions: 2 });
        const spread = new Cluster(spec, options).play(lines);
        expect(outcome(spread)).toEqual(outcome(run(spec, lines)));
        expect(spread.save().entries).toEqual([]);
      }),
      runs(70),
    );
  });

  it('no result is late for a later step, which takes them in one order however they travel', async () => {
    const second = { key: '"all"', scan: { next: 'event' }, output: '[previous, state]' };
    await fc.assert(
      fc.property(ordered, scriptOf(30), cluster, (step, lines, options) => {
        const spec = flow([stepOf(step), second], { shufflePartitions: 2 });
        const local = run(spec, lines);
        expect(outcome(new Cluster(spec, options).play(lines))).toEqual(outcome(local));
        expect(local.results.length).toBe(inEventOrder(step, lines).results.length);
      }),
      runs(40),
    );
  });

  it('nothing comes before the deadline that a stage announces, or is earlier than what it says it owes', async () => {
    await fc.assert(
      fc.property(ordered, scriptOf(40), (step, lines) => {
        const running = new Cluster(flow([{ ...stepOf(step), prePartitioned: true }]));
        expectPromisesKept(running, lines);
      }),
      runs(70),
    );
  });
});

function expectPromisesKept(running: Cluster, lines: readonly Line[]) {
  for (const line of lines) {
    const { stage } = running.tasks[0]![0]!;
    const [deadline, owed, before] = [stage.nextDeadline().watermark, stage.earliestOwed, running.results.length];
    const times = running
      .play([line])
      .results.slice(before)
      .map(({ time }) => time);
    if (times.length === 0 || !('watermark' in line)) continue;
    expect(line.watermark).toBeGreaterThanOrEqual(deadline);
    expect(Math.min(...times)).toBeGreaterThanOrEqual(owed);
  }
}

describe('with emitEmptyFor', { timeout: 600_000 }, () => {
  const grid = fc
    .record({
      size: upTo(7),
      every: maybe(upTo(7)),
      offset: upTo(3, 0),
      span: upTo(20),
      lateness: fc.constantFrom(0, 0, 2, 9),
    })
    .map((each): Grid => ({ ...each, every: each.every ?? each.size }));

  /** A list among the aggregates keeps a step from using slices. */
  function emptyStep({ size, every, offset, span, lateness }: Grid, plain: boolean) {
    const aligned = { size: ms(size), offset: ms(offset) };
    return {
      key: 'event.k',
      window: size === every ? { tumbling: aligned } : { sliding: { ...aligned, every: ms(every) } },
      emitEmptyFor: ms(span),
      allowedLateness: ms(lateness),
      aggregates: { n: 'count()', ...(plain && { ids: 'collect(event.id)' }) },
    };
  }

  const panesOf = ({ values }: Local | Cluster) =>
    values.map(({ key, window, result, pane }) => ({
      key,
      start: Date.parse(window.start),
      n: result.n,
      index: pane.index,
    }));
  const byWindow = (panes: Json[]) => byKey(panes.toSorted((a, b) => a.start - b.start));

  it('the engine gives the panes of the naive model, and a key has its on-time ones in order', async () => {
    await fc.assert(
      fc.property(grid, fc.boolean(), scriptOf(40), (grid, plain, lines) => {
        const local = run(flow([emptyStep(grid, plain)]), lines);
        expect(byWindow(panesOf(local))).toEqual(byWindow(withEmptyWindows(grid, lines)));
        const onTime = panesOf(local).filter((_, at) => local.values[at].pane.timing === 'onTime');
        expect(byKey(onTime)).toEqual(byWindow(onTime));
      }),
      runs(200),
    );
  });

  it('folding, packing, spilling and restarts change nothing, and no state is left', async () => {
    const packing = fc.oneof(fc.constant([true]), fc.array(fc.boolean(), { minLength: 1 }));
    await fc.assert(
      fc.property(grid, fc.boolean(), scriptOf(25), cluster, packing, (grid, plain, lines, options, packing) => {
        const spec = flow([emptyStep(grid, plain)], { shufflePartitions: 2 });
        let asked = 0;
        const spread = new Cluster(spec, { ...options, mayPack: () => packing[asked++ % packing.length]! }).play(lines);
        expect(byWindow(panesOf(spread))).toEqual(byWindow(withEmptyWindows(grid, lines)));
        expect(spread.save().entries).toEqual([]);
      }),
      runs(80),
    );
  });

  it('no empty pane comes before the deadline that a stage announces, or is earlier than what it says it owes', async () => {
    await fc.assert(
      fc.property(grid, scriptOf(30), (grid, lines) => {
        expectPromisesKept(new Cluster(flow([{ ...emptyStep(grid, false), prePartitioned: true }])), lines);
      }),
      runs(60),
    );
  });
});
