import { flowManifest } from '../support/flows.ts';
import { SIZED_HEAP, type WorkerProcess, Workers } from '../support/workers.ts';
import { Disks } from './disks.ts';
import type { ChaosFlow } from './flows.ts';
import { MAX_OUT_OF_ORDER_MS } from './traffic.ts';

export const WORKERS_PER_FLOW = 2;
export const SESSION_TIMEOUT_MS = 3000;
export const TRANSACTION_TIMEOUT_MS = 4000;

/** So little that nearly all state is on the disk. Two workers in three get it. */
const LITTLE_MEMORY = { MULLION_STATE_MEMORY: '65536' };

export interface FleetOptions {
  name: string;
  flow: ChaosFlow;
  /** Through the proxy. */
  bootstrap: string;
  source: string;
  /** The WindowStore named `test`, and its Secret. */
  storeManifests: object[];
  /** Another build of the command to run. */
  main?: string;
  /** Whether every worker does an operator's work too, which includes moving the state. */
  standalone?: boolean;
}

/** One flow's workers. Each has a client id of its own, by which the proxy knows it. */
export class Fleet {
  readonly options: FleetOptions;
  readonly workers = new Map<string, WorkerProcess>();
  /** What the workers that start from now on have in their spec. */
  edits: { shufflePartitions: number; storeRef?: { name: string }; restoreFrom?: object } = {
    shufflePartitions: 3,
    storeRef: { name: 'test' },
  };
  /** The last one that was taken. */
  snapshot: { topic: string; time: number } | undefined;
  private readonly all = new Map<string, WorkerProcess>();
  private readonly unexplained: [string, WorkerProcess][] = [];
  private readonly supervised: Workers;
  private readonly disks = new Disks();
  private readonly diskOf = new Map<string, string>();

  constructor(options: FleetOptions) {
    this.options = options;
    this.supervised = new Workers(options.main);
  }

  get topics() {
    const { name, flow } = this.options;
    const group = `mullion.default.${name}.v0`;
    return {
      sink: `${name}-out`,
      sinks: (flow.sinks ?? ['']).map((_, index) => `${name}-out${index || ''}`),
      deadLetters: `mullion.default.${name}.dead-letter`,
      group,
      state: `${group}.state-${flow.sources?.length ?? 1}`,
    };
  }

  owns = (client: string) => this.workers.has(client);

  /** The client id that the next worker will have. */
  get nextClient() {
    return `${this.options.name}-${this.all.size}`;
  }

  start({
    stopAt,
    managed = !this.options.standalone,
    main,
  }: { stopAt?: string; managed?: boolean; main?: string } = {}) {
    const { name, flow, bootstrap, source, storeManifests } = this.options;
    const clientId = this.nextClient;
    const time = { from: 'event.time', format: 'Millis', maxOutOfOrder: `${MAX_OUT_OF_ORDER_MS}ms`, idleAfter: '1h' };
    const reading = { topics: [source], time, stopAt };
    const spec = {
      kafka: { bootstrapServers: bootstrap.split(','), clientId },
      source: flow.sources ? undefined : reading,
      sources: flow.sources?.map((each) => ({ ...reading, ...each })),
      steps: flow.steps,
      sink: flow.sinks ? undefined : { topic: this.topics.sink },
      sinks: flow.sinks?.map((from, index) => ({ from, topic: this.topics.sinks[index] })),
      deletionPolicy: 'Delete',
      ...this.edits,
    };
    const timeouts = [
      '--session-timeout',
      `${SESSION_TIMEOUT_MS}ms`,
      '--transaction-timeout',
      `${TRANSACTION_TIMEOUT_MS}ms`,
    ];
    const flags = [...timeouts, ...(managed ? ['--managed', '--windows-port', '0'] : [])];
    this.diskOf.set(clientId, this.disks.take());
    const worker = this.supervised.start([flowManifest(spec, { name }), ...storeManifests], {
      flags,
      env: { ...SIZED_HEAP, ...(this.all.size % 3 < 2 && LITTLE_MEMORY), MULLION_STATE_DIR: this.diskOf.get(clientId) },
      main,
    });
    this.workers.set(clientId, worker);
    this.all.set(clientId, worker);
    return worker;
  }

  async end(client: string, signal: NodeJS.Signals) {
    const worker = this.workers.get(client);
    this.workers.delete(client);
    if (worker?.process.running === false) this.unexplained.push([client, worker]);
    await worker?.process.kill(signal);
    if (worker !== undefined) this.disks.giveBack(this.diskOf.get(client)!);
  }

  async scaleTo(size: number) {
    while (this.workers.size < size) this.start();
    await Promise.all([...this.workers.keys()].slice(size).map((client) => this.end(client, 'SIGTERM')));
  }

  /** What no fault excuses: a worker that ended by itself, a stall, or an error that it did not know. */
  troubles() {
    const died = [...this.unexplained, ...[...this.workers].filter(([, worker]) => !worker.process.running)];
    const alarming = [...this.all].flatMap(([client, worker]) =>
      worker
        .lines()
        .filter(({ message, reason }) => message === 'The task is stalled' || reason === 'WorkerFailed')
        .map((line) => `${client}: ${JSON.stringify(line)}`),
    );
    return [...died.map(([client, worker]) => `${client} exited: ${worker.process.log().slice(-1500)}`), ...alarming];
  }

  /** How many takeovers there were, by where the state came from. */
  takeovers() {
    const lines = [...this.all.values()].flatMap((worker) => worker.lines());
    return lines.filter(({ message }) => message === 'Took the task over').map(({ from }) => String(from));
  }

  /** Where each task stands, and what it waits for. */
  async standing() {
    const reports = await Promise.all([...this.workers.values()].map((worker) => worker.status().catch(String)));
    const tasks = reports.flatMap((report): unknown[] => (typeof report === 'string' ? [report] : [...report.tasks]));
    return tasks.map((task) => JSON.stringify(task)).join('\n');
  }

  logs() {
    return [...this.workers].map(([client, worker]) => `${client}:\n${worker.process.log().slice(-3000)}`).join('\n');
  }

  async stop() {
    await this.supervised.stop();
    this.disks.remove();
  }
}
