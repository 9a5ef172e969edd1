import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeEntry } from '../../../engine/state/entry-codec.ts';
import { GraphModel } from './graph-model.ts';
import { type Graph, graph, graphSpec, linesOf, moves } from './graph-scenarios.ts';
import { Cluster, END, type Json, type Line, Local, propertyRuns } from './harness.ts';

const sorted = (values: Json[]) => values.map(({ id, k, v }) => JSON.stringify([id, k, v])).sort();

function outcome({ sinks }: Graph, player: Local | Cluster) {
  const late = new Set(player.letters.map(({ step, reason, place }) => `${step} ${place?.offset} ${reason}`));
  return { values: sinks.map((_, sink) => sorted(player.valuesOf(sink))), late: [...late].sort() };
}

function expected({ values, late }: GraphModel) {
  return { values: values.map(sorted), late: [...late].map((letter) => `${letter} Late`).sort() };
}

/** The same lines in another order, but each source's in its own. */
function interleave<L extends { source: number }>(lines: readonly L[], turns: readonly number[]): L[] {
  const queues = [...Map.groupBy(lines, ({ source }) => source).values()];
  return lines.map((_, at) => {
    const left = queues.filter((queue) => queue.length > 0);
    return left[turns[at % turns.length]! % left.length]!.shift()!;
  });
}

const storage = fc.record({
  mayFold: fc.boolean(),
  budget: fc.constantFrom(1, 3, Infinity),
  tableBacked: fc.boolean(),
  keptShare: fc.constantFrom(undefined, 0, 0, 0.5),
  saveEvery: fc.constantFrom(1, 1, 4),
});
const partitions = fc.integer({ min: 1, max: 3 });

describe('for random graphs of lookups, joins, windows, merges and branches', { timeout: 600_000 }, () => {
  it('the engine agrees with the naive model after every line', async () => {
    await fc.assert(
      fc.property(graph, moves, fc.constantFrom(undefined, 0), (shape, script, cacheBytes) => {
        const local = new Local(graphSpec(shape), false, cacheBytes);
        const model = new GraphModel(shape);
        const counts = [...linesOf(shape, script), END].map((line) => [
          local.play([line]).results.length,
          model.play([line]).values.flat().length,
        ]);
        expect(outcome(shape, local)).toEqual(expected(model));
        expect(counts.filter(([ours, theirs]) => ours !== theirs)).toEqual([]);
      }),
      propertyRuns(400),
    );
  });

  it('partitions, spilling and a restart after every line change nothing, and only tables outlast the input', async () => {
    const afterEach = fc.constantFrom('save', 'restart');
    await fc.assert(
      fc.property(graph, moves, partitions, storage, afterEach, (shape, script, width, options, afterEach) => {
        const lines = [...linesOf(shape, script), END];
        const model = new GraphModel(shape).play(lines);
        const cluster = new Cluster(graphSpec(shape, width), { ...options, afterEach, eager: true }).play(lines);
        expect(outcome(shape, cluster)).toEqual(expected(model));
        expect(cluster.entries.map((entry) => decodeEntry(entry).table).filter((kind) => kind !== 'row')).toEqual([]);
      }),
      propertyRuns(80),
    );
  });

  it('where nothing is late, neither does the interleaving of sources, or how long a table takes to load', async () => {
    const turns = fc.array(fc.nat(5), { minLength: 1, maxLength: 12 });
    await fc.assert(
      fc.property(graph, moves, turns, partitions, storage, (shape, script, order, width, options) => {
        const lines = linesOf(shape, script, true);
        const loads = ({ source }: { source: number }) => shape.sources[source] === 'untimedTable';
        const model = new GraphModel(shape).play([
          ...lines.filter(loads),
          ...lines.filter((line) => !loads(line)),
          END,
        ]);
        const mixed = interleave(lines, order);
        const loadedAt = mixed.findLastIndex(loads) + 1;
        const cluster = new Cluster(graphSpec(shape, width), { ...options, afterEach: 'save' });
        cluster.setTablesLoaded(false).play(mixed.slice(0, loadedAt)).restart().setTablesLoaded(true);
        cluster.play([...mixed.slice(loadedAt), END]);
        expect(outcome(shape, cluster)).toEqual({ ...expected(model), late: [] });
      }),
      propertyRuns(120),
    );
  });

  it('a join that holds packets back gives the same results, and finds the same events late', async () => {
    const holds = fc.array(fc.constantFrom(true, true, true, false), { minLength: 1, maxLength: 30, size: 'max' });
    const afterEach = fc.constantFrom('save', 'restart');
    // A table with no time is looked up as it stands, so there the moment at which a pair comes matters.
    const withJoin = graph.filter(
      ({ sources, steps }) =>
        !sources.includes('untimedTable') && steps.some((step) => step.kind === 'join' && step.match === 'All'),
    );
    let held = 0;
    await fc.assert(
      fc.property(withJoin, moves, holds, storage, afterEach, (shape, script, turns, options, afterEach) => {
        // What a later step finds late depends on when a pair comes, so only a lone join is given late events.
        const lines = linesOf(shape, script, shape.steps.length > 1);
        let turn = 0;
        const mayHold = () => turns[turn++ % turns.length]!;
        const cluster = new Cluster(graphSpec(shape, 2), { ...options, afterEach, mayHold, eager: true });
        cluster.play(lines);
        held += cluster.entries.filter((entry) => decodeEntry(entry).table === 'packet').length;
        cluster.play([END]);
        expect(outcome(shape, cluster)).toEqual(expected(new GraphModel(shape).play([...lines, END])));
        expect(cluster.entries.map((entry) => decodeEntry(entry).table).filter((kind) => kind !== 'row')).toEqual([]);
      }),
      propertyRuns(120),
    );
    expect(held).toBeGreaterThan(20);
  });

  it('a stage gives nothing before its deadline, or below what it has said that it owes or has promised', async () => {
    await fc.assert(
      fc.property(graph, moves, (shape, script) => {
        const cluster = new Cluster(graphSpec(shape, 1), { eager: true });
        const stages = () => cluster.tasks.flat().map(({ stage }) => stage);
        const promised = (sink: number) => Math.min(...stages().map((stage) => stage.sinkWatermark(sink)));
        for (const line of [...linesOf(shape, script, true), END] as Line[]) {
          const owed = Math.min(...stages().map(({ earliestOwed }) => earliestOwed));
          const floors = shape.sinks.map((_, sink) => promised(sink));
          const deadlines = stages().map((stage) => stage.nextDeadline().watermark);
          const before = cluster.results.length;
          const given = cluster.play([line]).results.slice(before);
          expect(given.filter(({ sink, time }) => time < floors[sink]!)).toEqual([]);
          if ('event' in line || given.length === 0) continue;
          expect(cluster.tasks.flat().some(({ time }, task) => time.watermark >= deadlines[task]!)).toBe(true);
          expect(owed).toBeLessThan(Infinity);
          const mayTrail = shape.steps.reduce((sum, step) => sum + (step.kind === 'join' ? step.after : 0), 0);
          expect(given.filter(({ time }) => time < owed - mayTrail)).toEqual([]);
        }
      }),
      propertyRuns(150),
    );
  });
});
