import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { byKey, Cluster, END, flow, type Json, type Line, Local, propertyRuns, run } from './harness.ts';
import { Model } from './model.ts';
import { script, specOf, type Step, step, stepOf, timeStep, timeWindow, windowOf } from './scenarios.ts';

/** As text, which is much quicker to compare than long notes in nested objects. */
const panesOf = (values: Json[]) => byKey(values).map((value) => JSON.stringify(value).replace(/(\d)\1{1099}/g, '$1…'));

function outcome({ values, letters }: Local | Cluster) {
  const refused = letters.map(({ place, reason, value }) => `${place?.offset} ${reason} ${value?.length}`);
  return { panes: panesOf(values), refused: refused.sort() };
}

const cluster = fc.record({
  mayFold: fc.boolean(),
  eager: fc.boolean(),
  budget: fc.constantFrom(1, 3, Infinity),
  maxPacketBytes: fc.constantFrom(5000, 1_000_000),
  tableBacked: fc.constantFrom(false, false, true),
  keptShare: fc.constantFrom(undefined, 0, 0, 0.5),
  saveEvery: fc.constantFrom(1, 1, 4),
});

/** A first step that may feed a second, which goes by event time and so does not depend on when packets arrive. */
const chain = fc
  .tuple(step, timeWindow, fc.constantFrom(undefined, '"all"', 'event.result.n % 2'))
  .filter(([, window]) => !('tumbling' in window && 'align' in window.tumbling))
  .map(([first, window, key]) => {
    const feeds: Step = first.onTime ? { ...first, accumulation: 'Discarding' } : first;
    const second = {
      key,
      window: windowOf('session' in window ? { session: { gap: 4 } } : window),
      aggregates: { n: 'sum(event.result.n)', panes: 'count()', totals: 'collect(event.result.total)' },
    };
    return flow([stepOf(feeds), second]);
  });

describe('for random flows and scripts', { timeout: 600_000 }, () => {
  it('the engine agrees with the naive model after every line', async () => {
    await fc.assert(
      fc.property(step, script, (only, lines) => {
        const local = new Local(specOf(only));
        const model = new Model(only);
        const counts = lines.map((line) => [local.play([line]).results.length, model.play([line]).values.length]);
        expect(panesOf(local.values)).toEqual(panesOf(model.values));
        expect(counts.filter(([ours, theirs]) => ours !== theirs)).toEqual([]);
        expect(local.letters.map(({ place, reason }) => [place?.offset, reason])).toEqual(model.refused);
        expect(local.run.openWindows()).toBe(0);
      }),
      propertyRuns(800),
    );
  });

  it('stages joined by packets equal a local run, however they fold, batch and budget', async () => {
    await fc.assert(
      fc.property(step, script, cluster, (only, lines, options) => {
        const spec = specOf(only);
        const shuffled = new Cluster(spec, { ...options, afterEach: 'save' }).play(lines);
        expect(outcome(shuffled)).toEqual(outcome(run(spec, lines)));
        expect(shuffled.entries).toEqual([]);
      }),
      propertyRuns(250),
    );
  });

  it('slices equal plain windows, packed or not, also where a cell cannot stay exact', async () => {
    const edge = fc.constantFrom<Json>(2 ** 53 - 1, 2 ** 52, -(2 ** 52), 0.1, 1e15 + 0.5, 1e-30, 1e300, -0, null);
    const numbers = fc.array(fc.oneof(fc.integer(), fc.double({ noNaN: true, min: -1e6, max: 1e6 }), edge), {
      minLength: 1,
    });
    const aggregates = Object.fromEntries(
      ['count', 'max', 'sum', 'avg', 'min', 'last'].map((f) => [f, `${f}(event.x)`]),
    );
    const plain = timeStep.map((only) => ({ ...only, early: undefined, late: undefined, within: undefined }));
    const afterEach = fc.constantFrom('nothing', 'save', 'save', 'restart');
    const packing = fc.oneof(
      fc.constant([true]),
      fc.array(fc.constantFrom(true, true, true, false), { minLength: 1, maxLength: 40, size: 'max' }),
    );
    await fc.assert(
      fc.property(
        plain,
        script,
        numbers,
        cluster,
        afterEach,
        packing,
        (only, moves, xs, options, afterEach, packing) => {
          const spec = flow([{ ...stepOf({ ...only, having: false }), aggregates }]);
          let asked = 0;
          const mayPack = () => packing[asked++ % packing.length]!;
          const lines = moves.map((line, at) =>
            'event' in line ? { event: { ...line.event, x: xs[at % xs.length] } } : line,
          );
          const shuffled = new Cluster(spec, { ...options, mayPack, afterEach }).play(lines);
          expect(outcome(shuffled)).toEqual(
            outcome(new Cluster(spec, { mayFold: false, mayPack: false, eager: true, afterEach: 'save' }).play(lines)),
          );
          expect(outcome(shuffled)).toEqual(outcome(run(spec, lines)));
          expect(shuffled.save().entries).toEqual([]);
        },
      ),
      propertyRuns(400),
    );
  });

  it('a restart after every line, and in the middle of every move, changes nothing', async () => {
    await fc.assert(
      fc.property(step, script, cluster, fc.boolean(), (only, lines, options, prePartitioned) => {
        const spec = flow([{ ...stepOf(only), prePartitioned }], { shufflePartitions: 1 });
        const restarted = new Cluster(spec, { ...options, afterEach: 'restart' }).play(lines);
        expect(outcome(restarted)).toEqual(outcome(run(spec, lines)));
        expect(restarted.entries).toEqual([]);
      }),
      propertyRuns(200),
    );
  });

  it('a chain gives the same across shuffles and restarts, and no result is late for the next step', async () => {
    const afterEach = fc.constantFrom('nothing', 'restart');
    await fc.assert(
      fc.property(chain, script, cluster, afterEach, (spec, lines, options, afterEach) => {
        const local = run(spec, lines);
        expect(outcome(new Cluster(spec, { ...options, afterEach, maxPacketBytes: 1_000_000 }).play(lines))).toEqual(
          outcome(local),
        );
        expect(local.letters.filter(({ step }) => step === 'step1')).toEqual([]);
      }),
      propertyRuns(80),
    );
  });

  it('nothing fires before the deadline that a stage announces', async () => {
    await fc.assert(
      fc.property(step, script, (only, lines) => {
        const running = new Cluster(flow([{ ...stepOf(only), prePartitioned: true }]));
        for (const line of lines) {
          const { watermark, clock, settled } = running.tasks[0]![0]!.stage.nextDeadline();
          const isDue =
            'clock' in line
              ? line.clock >= Math.min(clock, settled)
              : !('watermark' in line) || line.watermark >= watermark;
          const before = running.results.length;
          if (running.play([line]).results.length > before) expect(isDue).toBe(true);
        }
      }),
      propertyRuns(200),
    );
  });

  it('retracting panes net out to the batch answer', async () => {
    const net = (values: Json[]) => {
      const standing: string[] = [];
      for (const { key, window, result, retraction } of values) {
        const row = JSON.stringify({ key, window, result });
        if (!retraction) standing.push(row);
        else expect(standing.includes(row) && standing.splice(standing.indexOf(row), 1)).toBeTruthy();
      }
      return standing.sort();
    };
    const neverRefuses = ({ early, late, window }: Step) =>
      early?.when !== 'fragile' && late?.when !== 'fragile' && window.global?.expireAfter === undefined;
    await fc.assert(
      fc.property(timeStep.filter(neverRefuses), script, (streaming, lines) => {
        const { window, having } = streaming;
        const batch: Line[] = [...lines.filter((line) => 'event' in line), END];
        const spec = specOf({ ...streaming, within: undefined, lateness: 10_000, accumulation: 'Retracting' });
        expect(net(run(spec, lines).values)).toEqual(net(run(specOf({ window, having }), batch).values));
      }),
      propertyRuns(300),
    );
  });
});
