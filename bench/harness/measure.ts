import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../../kafka/cluster.ts';
import { fetchGroupOffsets } from '../../kafka/group.ts';
import { createTopic, deleteTopicsOf, type Kafka, uniqueName } from '../../test/sandbox/index.ts';
import type { Bids } from './bids.ts';
import type { Engine, Started } from './engines.ts';
import { cpuSeconds, memoryMib, sum } from './usage.ts';

const SAMPLE_MS = 50;
/** An engine that has read everything and written nothing for this long has finished. */
const QUIET_MS = 3000;
/** One that still owes results gets this long. */
const PATIENCE_MS = 60_000;
const LONGEST_RUN_MS = 30 * 60_000;

export interface Bench {
  readonly kafka: Kafka;
  readonly cluster: Cluster;
}

export interface Input {
  readonly topic: string;
  readonly events: number;
  /** The sink cannot be complete with fewer records. */
  readonly leastResults: number;
  /** The longest that the clock may hold a result back. */
  readonly delayMs?: number | undefined;
  /** Says `exact`, or what is wrong with a sink. */
  verdict(sink: string): Promise<string>;
}

export interface Measured {
  readonly events: number;
  /** Events per CPU-second of the engine, over the second half of the input. */
  readonly warm: number;
  /** The same, per CPU-second of the engine and the broker together. */
  readonly warmWithBroker: number;
  /** The rate over the last quarter, over that of the quarter before. NaN if there were too few commits to tell. */
  readonly rise: number;
  readonly whole: number;
  readonly wallSeconds: number;
  readonly peakMib: number;
  /** Until the first committed input. */
  readonly startSeconds: number;
  readonly results: string;
}

interface Sample {
  readonly read: number;
  readonly at: number;
  readonly cpu: number;
  readonly brokerCpu: number;
}

/** Runs an engine over a whole topic, and checks what it wrote. `start` is given the name of the run and its sink. */
export async function measure(
  bench: Bench,
  input: Input,
  start: (name: string) => Promise<Started>,
): Promise<Measured> {
  const { bootstrap } = bench.kafka;
  const name = await createTopic(bootstrap, uniqueName('bench'));
  try {
    const started = await start(name);
    const figures = await follow(bench, started, input, name).finally(() => started.stop());
    return { ...figures, results: await input.verdict(name) };
  } finally {
    await deleteTopicsOf(bootstrap, name);
  }
}

export function measureJob(bench: Bench, engine: Engine, bids: Bids): Promise<Measured> {
  const { job, topic } = bids;
  return measure(bench, bids, (name) => engine({ bootstrap: bench.kafka.bootstrap, name, topic, job }));
}

async function eventsCommitted({ cluster }: Bench, group: string, topic: string): Promise<number> {
  const offsets = await fetchGroupOffsets(cluster, group).catch(() => []);
  return sum(offsets.filter((offset) => offset.topic === topic).map(({ offset }) => offset));
}

async function follow(bench: Bench, started: Started, input: Input, sink: string) {
  const { processes, group } = started;
  const { topic, events, leastResults, delayMs = 0 } = input;
  const sample = (read: number): Sample => ({
    read,
    at: performance.now(),
    cpu: sum(processes.map(({ pid }) => cpuSeconds(pid))),
    brokerCpu: cpuSeconds(bench.kafka.brokers[0]!.process.pid),
  });
  const first = sample(0);
  // Offsets tell of the moment of their commit, so only a sample that sees them move counts.
  const moves: Sample[] = [];
  let [last, committed, written] = [first, 0, 0];
  const isQuiet = () => performance.now() - last.at > (written < leastResults ? PATIENCE_MS : QUIET_MS + delayMs);
  for (; committed < events || !isQuiet(); await sleep(SAMPLE_MS)) {
    const failed = processes.find((process) => !process.running || performance.now() - first.at > LONGEST_RUN_MS);
    if (failed) throw new Error(`${failed.name} did not finish:\n${failed.log().slice(-6000)}`);
    const read = await eventsCommitted(bench, group, topic);
    if (read > committed) {
      committed = read;
      moves.push((last = sample(read < events ? ((await started.eventsRead?.(topic)) ?? read) : read)));
    }
    const end = read < events ? written : await bench.cluster.offset(sink, 0, 'lastStable');
    if (end > written) [written, last] = [end, sample(read)];
  }
  const nearest = (share: number) => {
    const distance = ({ read }: Sample) => Math.abs(read - events * share);
    return moves.filter(({ read }) => read < events).sort((a, b) => distance(a) - distance(b))[0] ?? first;
  };
  const [half, threeQuarters] = [nearest(0.5), nearest(0.75)];
  const rate = (from: Sample, to: Sample) => (to.read - from.read) / (to.cpu - from.cpu);
  return {
    events,
    warm: rate(half, last),
    warmWithBroker: (events - half.read) / (last.cpu - half.cpu + last.brokerCpu - half.brokerCpu),
    rise: rate(threeQuarters, last) / rate(half, threeQuarters),
    whole: events / last.cpu,
    wallSeconds: (last.at - first.at) / 1000,
    peakMib: sum(processes.map(({ pid }) => memoryMib(pid, 'VmHWM'))),
    startSeconds: (moves[0]!.at - first.at) / 1000,
  };
}
