import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../../kafka/cluster.ts';
import { fetchGroupOffsets } from '../../kafka/group.ts';
import { createTopic, deleteTopicsOf, type Kafka, kcatCommand, uniqueName } from '../../test/sandbox/index.ts';
import { Digest, parseResult } from './answer.ts';
import type { Input } from './bids.ts';
import type { Engine, Started } from './engines.ts';
import { cpuSeconds, memoryMib, sum } from './usage.ts';

const SAMPLE_MS = 50;
/** An engine that has read everything and written nothing for this long has finished. */
const QUIET_MS = 3000;
const LONGEST_RUN_MS = 30 * 60_000;

export interface Bench {
  readonly kafka: Kafka;
  readonly cluster: Cluster;
}

export interface Measured {
  /** Events per CPU-second, over the second half of the input. */
  readonly warm: number;
  readonly whole: number;
  readonly wallSeconds: number;
  readonly peakMib: number;
  readonly brokerCpuSeconds: number;
  /** Until the first committed input. */
  readonly startSeconds: number;
  readonly results: string;
}

/** Runs an engine over a whole topic, and checks what it wrote. */
export async function measure(bench: Bench, engine: Engine, { job, topic, expected }: Input): Promise<Measured> {
  const { bootstrap } = bench.kafka;
  const name = await createTopic(bootstrap, uniqueName('bench'));
  const started = await engine({ bootstrap, name, topic, job });
  const figures = await follow(bench, started, { topic, sink: name, events: job.events }).finally(() => started.stop());
  const got = await digestOf(bootstrap, name, expected.cutoff);
  await deleteTopicsOf(bootstrap, name);
  const exact = got.results === expected.results && got.hash === expected.hash;
  return { ...figures, results: exact ? 'exact' : `WRONG (${got.results} results for ${expected.results})` };
}

export async function eventsCommitted({ cluster }: Bench, group: string, topic: string): Promise<number> {
  const offsets = await fetchGroupOffsets(cluster, group).catch(() => []);
  return sum(offsets.filter((offset) => offset.topic === topic).map(({ offset }) => offset));
}

async function follow(
  bench: Bench,
  { processes, group }: Started,
  { topic, sink, events }: { topic: string; sink: string; events: number },
) {
  const broker = bench.kafka.brokers[0]!.process.pid;
  const [began, brokerBefore] = [performance.now(), cpuSeconds(broker)];
  const sample = (read: number) => ({
    read,
    at: performance.now(),
    cpu: sum(processes.map(({ pid }) => cpuSeconds(pid))),
    broker: cpuSeconds(broker),
  });
  // Offsets tell of the moment of their commit, so only a sample that sees them move counts.
  const moves = [sample(0)];
  let last = moves[0]!;
  for (let written = 0; last.read < events || performance.now() - last.at < QUIET_MS; await sleep(SAMPLE_MS)) {
    const failed = processes.find((process) => !process.running || performance.now() - began > LONGEST_RUN_MS);
    if (failed) throw new Error(`${failed.name} did not finish:\n${failed.log().slice(-4000)}`);
    const read = await eventsCommitted(bench, group, topic);
    if (read > last.read) moves.push((last = sample(read)));
    const end = read < events ? written : await bench.cluster.offset(sink, 0, 'lastStable');
    if (end > written) [written, last] = [end, sample(read)];
  }
  const half = moves.findLast(({ read }) => read <= events / 2)!;
  return {
    warm: (events - half.read) / (last.cpu - half.cpu),
    whole: events / last.cpu,
    wallSeconds: (last.at - began) / 1000,
    peakMib: sum(processes.map(({ pid }) => memoryMib(pid, 'VmHWM'))),
    brokerCpuSeconds: last.broker - brokerBefore,
    startSeconds: (moves[1]!.at - began) / 1000,
  };
}

/** Reads a sink of any size through kcat. */
export async function digestOf(bootstrap: string, topic: string, cutoff: number): Promise<Digest> {
  const { program, env } = await kcatCommand();
  const args = ['-b', bootstrap, '-C', '-t', topic, '-e', '-q', '-X', 'isolation.level=read_committed'];
  const reader = spawn(program, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'inherit'] });
  const digest = new Digest(cutoff);
  const lines = createInterface({ input: reader.stdout });
  lines.on('line', (line) => {
    const result = parseResult(line);
    // No event is late, so any other pane leaves its window missing.
    if (result.onTime) digest.add(result.key, result);
  });
  await new Promise((resolve) => lines.once('close', resolve));
  return digest;
}
