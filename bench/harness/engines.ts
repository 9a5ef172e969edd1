import { packagePath } from '../../api/package-root.ts';
import type { Supervised } from '../../test/sandbox/index.ts';
import { flowManifest } from '../../test/support/flows.ts';
import { total, type WorkerProcess, Workers } from '../../test/support/workers.ts';
import { type Job, sourceOf, stepOf } from './jobs.ts';
import { FLINK, KAFKA_STREAMS, type Libraries, startPeer } from './peers.ts';

export interface Setup {
  readonly bootstrap: string;
  /** Names the run's group, transactions and sink. */
  readonly name: string;
  readonly topic: string;
  readonly job: Job;
}

export interface Started {
  readonly processes: readonly Supervised[];
  /** Whose committed offsets tell how far it has read. */
  readonly group: string;
  /** How far it has read at this moment, for an engine whose offsets trail its work. */
  eventsRead?(topic: string): Promise<number>;
  stop(): Promise<void>;
}

export type Engine = (setup: Setup) => Promise<Started>;

export interface FlowOptions {
  readonly workers?: number;
  /** Laid over the flow's spec. */
  readonly spec?: object;
  /** A WindowStore named `test`, and its Secret. */
  readonly store?: readonly object[];
  readonly env?: NodeJS.ProcessEnv;
}

/** A flow's workers, from the build, with every setting at its default. */
export class FlowRun implements Started {
  readonly workers: WorkerProcess[] = [];
  readonly group: string;
  private readonly supervised = new Workers(process.env.MULLION_TEST_MAIN ?? packagePath('dist/cli/main.js'));
  private readonly manifests: (edit?: object) => object[];
  private readonly env: NodeJS.ProcessEnv | undefined;

  /** With no job, `spec` must have the source and the steps. */
  constructor(
    { bootstrap, name, topic, job }: Omit<Setup, 'job'> & Partial<Setup>,
    { workers = 1, spec, store = [], env }: FlowOptions = {},
  ) {
    const flow = {
      kafka: { bootstrapServers: bootstrap.split(',') },
      ...(job && { source: sourceOf(job, topic), steps: [stepOf(job)] }),
      sink: { topic: name },
      ...(store.length > 0 && { storeRef: { name: 'test' } }),
      ...spec,
    };
    this.manifests = (edit) => [flowManifest({ ...flow, ...edit }, { name }), ...store];
    this.env = env;
    this.group = `mullion.default.${name}.v0`;
    while (this.workers.length < workers) this.addWorker();
  }

  get processes(): Supervised[] {
    return this.workers.map((worker) => worker.process);
  }

  /** Offsets are sent up to a second late. Going by them would count that second's events as warm, and not its CPU. */
  async eventsRead(topic: string): Promise<number> {
    const tasks = (await Promise.all(this.workers.map((worker) => worker.status()))).flatMap(({ tasks }) => tasks);
    return total(tasks, ({ inputs, counts }) => (inputs[0]?.topic === topic ? counts.records : 0));
  }

  /** `edit` is laid over the spec, for this worker alone. */
  addWorker(edit?: object): WorkerProcess {
    this.workers.push(this.supervised.start(this.manifests(edit), { env: this.env }));
    return this.workers.at(-1)!;
  }

  stop(): Promise<void> {
    return this.supervised.stop();
  }
}

export function mullion(options?: FlowOptions): Engine {
  return async (setup) => new FlowRun(setup, options);
}

function peer(mainClass: string, libraries: Libraries): Engine {
  return ({ job, ...setup }) => startPeer(libraries, mainClass, { ...job, ...setup });
}

export const ENGINES: Record<string, Engine> = {
  mullion: mullion(),
  'flink-datastream': peer('FlinkDataStream', FLINK),
  'flink-sql': peer('FlinkSql', FLINK),
  'kafka-streams': peer('Streams', KAFKA_STREAMS),
};
