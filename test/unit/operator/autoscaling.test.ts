import { describe, expect, test } from 'vitest';
import { wantedReplicas } from '../../../operator/flow/accepted.ts';
import { Autoscaler } from '../../../operator/flow/autoscaling/autoscaler.ts';
import { LoadMeter } from '../../../operator/flow/autoscaling/load-meter.ts';
import { decide, NO_HISTORY } from '../../../operator/flow/autoscaling/policy.ts';
import { done, stalled, waiting } from '../../../operator/outcome.ts';
import { Random } from '../../support/random.ts';
import { input, report, task } from '../../support/reports.ts';

const MINUTE = 60_000;
const DAY = 1440;
/** Records a second that one worker can read. */
const CAPACITY = 10_000;
const IDLE_BUSY = 0.03;
const SEEDS = Array.from({ length: 20 }, (_, index) => index + 1);

/**
 * A flow, minute by minute. Its tasks are dealt whole, its rate and busy time are noisy, and each change of the workers
 * costs it half a minute. `rateAt` is in workers' capacities.
 */
function simulate(seed: number, minutes: number, rateAt: (minute: number) => number, tasks = 12) {
  const random = new Random(seed);
  const noise = (most: number) => 1 + (most * (random.below(2001) - 1000)) / 1000;
  const changes: { minute: number; from: number; to: number }[] = [];
  const trace: { replicas: number; delaySeconds: number }[] = [];
  let [replicas, backlog, history, restarting] = [1, 0, NO_HISTORY, false];
  for (let minute = 0; minute < minutes; minute++) {
    const inputRate = rateAt(minute) * CAPACITY * noise(0.15);
    const mostRate = (CAPACITY * (1 - IDLE_BUSY) * tasks) / Math.ceil(tasks / replicas) / (restarting ? 2 : 1);
    const readRate = Math.min(mostRate, inputRate + backlog / 60);
    backlog = Math.max(0, backlog + (inputRate - readRate) * 60);
    trace.push({ replicas, delaySeconds: backlog / inputRate });
    if (restarting) {
      restarting = false;
      continue;
    }
    const busy = Array.from({ length: replicas }, (_, worker) => {
      const share = Math.floor((tasks + worker) / replicas) / tasks;
      return Math.min(1, (IDLE_BUSY + (share * readRate) / CAPACITY) * noise(0.05));
    });
    const bounds = { minReplicas: 1, maxReplicas: tasks, widestStage: tasks };
    const load = { inputRate, readRate, backlog, busy };
    const decision = decide({ replicas, ...bounds, load, windowMs: MINUTE, now: minute * MINUTE }, history);
    restarting = decision.replicas !== replicas;
    if (restarting) changes.push({ minute, from: replicas, to: decision.replicas });
    ({ replicas, history } = decision);
  }
  const isOut = ({ from, to }) => to > from;
  /** Workers that went, and were needed again within the hour. */
  const flaps = changes.filter(
    (change, at) => at > 0 && isOut(change) && !isOut(changes[at - 1]) && change.minute - changes[at - 1]!.minute < 60,
  );
  const meanReplicas = trace.reduce((sum, { replicas }) => sum + replicas, 0) / minutes;
  const worstDelay = (from: number) => Math.max(...trace.slice(from).map(({ delaySeconds }) => delaySeconds));
  return { changes, flaps, trace, meanReplicas, worstDelay };
}

describe.each(SEEDS)('with the seed %i, the policy', (seed) => {
  test('follows a daily load up and down, with no flapping and little backlog', () => {
    const daily = (minute) => 3.3 - 3 * Math.cos((2 * Math.PI * minute) / DAY);
    const { changes, flaps, trace, meanReplicas, worstDelay } = simulate(seed, 3 * DAY, daily);
    expect(flaps).toEqual([]);
    expect(changes.length).toBeLessThanOrEqual(3 * 10);
    expect([trace[2 * DAY]!.replicas, trace[2.5 * DAY]!.replicas]).toEqual([1, 12]);
    expect(meanReplicas).toBeLessThan(8);
    expect(worstDelay(0)).toBeLessThan(60);
  });

  test('meets a step up within minutes, and a step down only after half an hour', () => {
    const step = (minute) => (minute >= 120 && minute < 360 ? 3.4 : 0.4);
    const { changes, flaps, trace, worstDelay } = simulate(seed, 600, step);
    expect(flaps).toEqual([]);
    expect(changes.length).toBeLessThanOrEqual(4);
    expect(changes[0]!.minute).toBe(120);
    expect(worstDelay(130)).toBeLessThan(30);
    expect(trace[385]!.replicas).toBeGreaterThanOrEqual(6);
    expect(trace.at(-1)!.replicas).toBe(1);
  });

  test('keeps its workers through bursts that come every few minutes', () => {
    const random = new Random(seed + 100);
    const bursts = Array.from({ length: DAY / 12 }, (_, index) => index * 12 + random.below(9));
    const bursty = (minute) => (bursts.some((start) => minute >= start && minute < start + 3) ? 3.2 : 0.3);
    const { changes, flaps } = simulate(seed, DAY, bursty);
    expect(flaps).toEqual([]);
    expect(changes.filter(({ minute }) => minute > 120)).toEqual([]);
  });

  test('learns, after one mistake, to sit out bursts that come just after it would scale in', () => {
    const { changes, flaps } = simulate(seed, DAY, (minute) => (minute % 45 < 3 ? 3.2 : 0.3));
    expect(flaps.length).toBeLessThanOrEqual(1);
    expect(changes.filter(({ to }) => to < 4).length).toBeLessThanOrEqual(1);
    expect(changes.length).toBeLessThanOrEqual(6);
  });

  test('settles under any steady load, even where whole tasks leave no size near the target', () => {
    const rate = 0.2 + new Random(seed).below(500) / 100;
    const { changes, flaps, worstDelay } = simulate(seed, DAY, () => rate, 8);
    expect(flaps).toEqual([]);
    expect(changes.filter(({ minute }) => minute > 240).length).toBeLessThanOrEqual(1);
    expect(worstDelay(20)).toBeLessThan(60);
  });
});

describe('the policy', () => {
  const situation = (replicas: number, load: object, now = 0) => ({
    ...{ replicas, minReplicas: 1, maxReplicas: 8, widestStage: 8, windowMs: MINUTE, now },
    load: { inputRate: 1000, readRate: 1000, backlog: 0, busy: [], ...load },
  });
  const afterAnHour = (replicas: number, load: object) =>
    decide(situation(replicas, load, 60 * MINUTE), decide(situation(replicas, load), NO_HISTORY).history).replicas;

  test('adds no worker for a backlog that idle workers are not reading', () => {
    expect(afterAnHour(2, { backlog: 1e9, readRate: 10, busy: [0.1, 0.1] })).toBe(2);
  });

  test('takes no worker away while one with a hot key is nearly full', () => {
    expect(afterAnHour(4, { busy: [0.88, 0.1, 0.1, 0.1] })).toBe(4);
    expect(afterAnHour(4, { busy: [0.3, 0.3, 0.3, 0.28] })).toBe(2);
  });

  test('goes down to the minimum with no input at all', () => {
    expect(afterAnHour(4, { inputRate: 0, readRate: 0, busy: [0, 0, 0, 0] })).toBe(1);
  });
});

/** A worker of a flow with four tasks, `seconds` after its start: always busy, and falling behind. */
function overloaded(seconds: number, startedAt = 1) {
  const inputs = [input({ source: 'source', lag: 5000 * seconds })];
  const reader = task({ startedAt, inputs, counts: { records: 1000 * seconds } });
  const others = [0, 1, 2].map((partition) => task({ stage: 1, partition, inputs: [input({ lag: 77 })] }));
  return report({ tasks: [reader, ...others], time: { upMs: 1000 * seconds, busyMs: 1000 * seconds } });
}

test("the meter gives rates by the worker's clock, and starts again when a task is taken over", () => {
  const meter = new LoadMeter(MINUTE);
  expect([10, 40, 40].map((seconds) => meter.measure([overloaded(seconds)]))).toEqual(Array(3).fill(undefined));
  expect(meter.measure([overloaded(70)])).toEqual({ readRate: 1000, inputRate: 6000, backlog: 350_000, busy: [1] });
  expect(meter.measure([overloaded(140, 2)])).toBeUndefined();
});

describe('the autoscaler', () => {
  const RUNNING = done('Running', '');
  const flowWith = (spec: object, autoscaling?: object) =>
    ({
      spec: { replicas: 1, autoscaling: { minReplicas: 1, maxReplicas: 9 }, ...spec },
      status: { autoscaling },
    }) as never;
  const afterAMinute = (flow, outcome, edit = {}) => {
    const autoscaler = new Autoscaler(MINUTE);
    return [0, 60].map((seconds) => autoscaler.review(flow, outcome, [{ ...overloaded(seconds), ...edit }]))[1]!;
  };

  test('adds workers up to the number of tasks, and gives its figures', () => {
    expect(afterAMinute(flowWith({}), RUNNING)).toEqual({
      status: { replicas: 4, tasks: 4 },
      change:
        'From 1 worker to 4. 6,000 records a second come in and 1,000 are read, with a backlog of 300,000. The workers are busy 100% of the time, and the busiest 100%.',
      warnings: [],
    });
  });

  test.for([stalled('InputLost', ''), waiting('Restoring', ''), waiting('WorkersStarting', '')])(
    'holds still while the flow is $reason',
    (outcome) => expect(afterAMinute(flowWith({}), outcome)).toEqual({ status: { replicas: 1 }, warnings: [] }),
  );

  test('says why it holds still for workers of the first release', () => {
    const { status, warnings } = afterAMinute(flowWith({}), RUNNING, { time: undefined });
    expect([status?.replicas, warnings]).toEqual([1, [expect.stringContaining('too old')]]);
  });

  test('starts from replicas, and then goes by its last decision within the bounds and the tasks', () => {
    const wanted = (spec: object, status?: object) => wantedReplicas(flowWith(spec, status));
    expect([wanted({ replicas: 3 }), wanted({ replicas: 0 }), wanted({ replicas: 3 }, { replicas: 5 })]).toEqual([
      3, 1, 5,
    ]);
    expect(wanted({ autoscaling: { minReplicas: 1, maxReplicas: 2 } }, { replicas: 5 })).toBe(2);
    expect(wanted({ autoscaling: { minReplicas: 6, maxReplicas: 9 } }, { replicas: 6, tasks: 4 })).toBe(4);
    expect([wanted({ suspend: true }, { replicas: 5 }), wanted({ autoscaling: undefined }, { replicas: 5 })]).toEqual([
      0, 1,
    ]);
  });
});
