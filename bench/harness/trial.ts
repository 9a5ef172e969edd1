import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Writes } from '../../kafka/batch-writer.ts';
import { publish } from '../../kafka/delivery.ts';
import { consumeJson, createTopic, deleteTopicsOf, Supervisor, uniqueName, waitFor } from '../../test/sandbox/index.ts';
import { total, type WorkerProcess } from '../../test/support/workers.ts';
import { type FlowOptions, FlowRun } from './engines.ts';
import { JOBS } from './jobs.ts';
import { addTotals, DAY_MS, keyedEvent, KEYS_TIME, type Totals } from './keys.ts';
import type { Bench } from './measure.ts';
import { cpuSeconds, memoryMib, sum } from './usage.ts';

const LONGEST_WAIT_MS = 30 * 60_000;
/** A worker's report may be a commit or two behind. */
const SETTLED_MS = 2500;
const MEMORY_SAMPLE_MS = 50;

export interface TrialOptions extends Omit<FlowOptions, 'spec'> {
  readonly topic: string;
  /** Laid over the flow's spec. A function is given the name of the sink. */
  readonly spec: object | ((sink: string) => object);
  readonly limitMib: number;
  /** Each worker takes over the local disk of the one before. */
  readonly keepsDisk?: boolean;
}

/** One flow under a memory limit, whose last step gives totals. */
export class Trial {
  /** The highest RssAnon of any one worker so far. */
  peakMib = 0;
  readonly name: string;
  readonly flow: FlowRun;
  private readonly bench: Bench;
  private readonly topic: string;
  private readonly ended = new Set<WorkerProcess>();

  private constructor(bench: Bench, name: string, topic: string, options: FlowOptions) {
    this.bench = bench;
    this.name = name;
    this.topic = topic;
    this.flow = new FlowRun({ bootstrap: bench.kafka.bootstrap, name, topic, job: JOBS.a }, options);
  }

  /** Starts the flow for `work`, and afterwards removes all that it made. */
  static async run<T>(bench: Bench, options: TrialOptions, work: (trial: Trial) => Promise<T>): Promise<T> {
    const { topic, spec, limitMib, keepsDisk } = options;
    const name = await createTopic(bench.kafka.bootstrap, uniqueName('bench'));
    const folder = new Supervisor('disk');
    const env = {
      MULLION_MEMORY_LIMIT: String(limitMib * 2 ** 20),
      ...(keepsDisk && { MULLION_STATE_DIR: join(folder.dir, 'state') }),
      ...options.env,
    };
    const trial = new Trial(bench, name, topic, {
      ...options,
      env,
      spec: spec instanceof Function ? spec(name) : spec,
    });
    const sampling = setInterval(() => trial.sampleMemory(), MEMORY_SAMPLE_MS);
    try {
      return await work(trial);
    } finally {
      clearInterval(sampling);
      await trial.flow.stop();
      await Promise.all([folder.stop(), deleteTopicsOf(bench.kafka.bootstrap, name)]);
    }
  }

  /** Those that have not been told to end. */
  get workers(): WorkerProcess[] {
    return this.flow.workers.filter((worker) => !this.ended.has(worker));
  }

  get cpuSeconds(): number {
    return sum(this.workers.map(({ process }) => cpuSeconds(process.pid)));
  }

  async end(worker: WorkerProcess, signal: NodeJS.Signals): Promise<void> {
    this.ended.add(worker);
    await worker.process.kill(signal);
  }

  /** Fails at once if a worker dies or a task stalls. */
  async until(what: string, test: () => unknown, intervalMs = 500): Promise<void> {
    let stall: string | undefined;
    const probe = async () => {
      stall = (await this.tasks()).find(({ phase }) => phase === 'Stalled')?.problem?.message;
      return test();
    };
    const giveUp = () => {
      const dead = this.workers.find(({ process }) => !process.running);
      return dead ? `a worker exited\n${dead.process.log().slice(-2000)}` : stall;
    };
    await waitFor(what, probe, { timeoutMs: LONGEST_WAIT_MS, intervalMs, giveUp });
  }

  /** Every task runs, and the workers have even shares of them. */
  async isBalanced(): Promise<boolean> {
    const reports = await Promise.all(this.workers.map((worker) => worker.status()));
    const shares = reports.map(({ tasks }) => tasks.filter(({ phase }) => phase === 'Running').length);
    const [least, most] = [Math.min(...shares), Math.max(...shares)];
    return least > 0 && most - least <= 1 && sum(shares) === reports[0]!.flowTasks;
  }

  /** Waits until nothing is left to read or to report. */
  async caughtUp(): Promise<void> {
    let [busyAt, results] = [Date.now(), 0];
    await this.until('the flow to catch up', async () => {
      const tasks = await this.tasks();
      const done = total(tasks, ({ counts, openWindows }) => counts.results + openWindows);
      const lags = tasks.some(({ inputs }) => inputs.some(({ lag }) => lag > 0));
      const works = tasks.some(({ draining }) => draining);
      if (works || lags || done !== results || !(await this.isBalanced())) [busyAt, results] = [Date.now(), done];
      return Date.now() - busyAt > SETTLED_MS;
    });
  }

  /** Ends the only worker and starts another. Gives the seconds from that start until it has taken every task over. */
  async restart(signal: NodeJS.Signals): Promise<number> {
    await this.end(this.workers[0]!, signal);
    const began = Date.now();
    this.flow.addWorker();
    await this.until('every task to run', () => this.isBalanced(), 200);
    return (Math.max(...this.takeovers().map(({ time }) => Date.parse(time))) - began) / 1000;
  }

  /** Those of the present workers that restored any state. */
  takeovers(): { time: string; from: string; ms: number }[] {
    const lines = this.workers.flatMap((worker) => worker.lines());
    const restored = lines.filter(({ message, entries }) => message === 'Took the task over' && Number(entries) > 0);
    return restored.map(({ time, from, ms }) => ({ time: String(time), from: String(from), ms: Number(ms) }));
  }

  /** Sends an event of this time to every partition, and waits for the windows that end before it. */
  async closeWindows(time = KEYS_TIME + 2 * DAY_MS): Promise<void> {
    const { cluster } = this.bench;
    const { partitions } = (await cluster.topics([this.topic])).get(this.topic)!;
    const [writes, event] = [new Writes(), keyedEvent(-1, time)];
    for (let partition = 0; partition < partitions; partition++) writes.add(this.topic, partition, null, event);
    await publish(cluster, writes);
    await this.until('the watermark', async () => {
      const tasks = await this.tasks();
      const last = Math.max(...tasks.map(({ stage }) => stage));
      return tasks.every(({ stage, watermark }) => stage < last || (watermark ?? 0) >= time - JOBS.a.outOfOrderMs - 1);
    });
    await this.caughtUp();
  }

  /** Adds up the totals in the sink, and compares them. */
  async verdict(expected: Totals): Promise<string> {
    const results = await consumeJson<{ result: Totals }>(this.bench.kafka.bootstrap, this.name);
    const got = addTotals(results.map(({ result }) => result));
    return isDeepStrictEqual(got, expected)
      ? 'exact'
      : `WRONG (${JSON.stringify(got)} for ${JSON.stringify(expected)})`;
  }

  private async tasks() {
    return (await Promise.all(this.workers.map((worker) => worker.status()))).flatMap(({ tasks }) => tasks);
  }

  private sampleMemory(): void {
    for (const { running, pid } of this.flow.processes)
      if (running) this.peakMib = Math.max(this.peakMib, memoryMib(pid, 'RssAnon'));
  }
}
