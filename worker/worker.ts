import { pause } from '../system/timing.ts';
import { parseDuration } from '../api/duration.ts';
import { sinksOf } from '../api/endpoints.ts';
import type { AggregationFlow } from '../api/flow.ts';
import { flowIdOf } from '../api/metadata.ts';
import type { Log } from '../system/log.ts';
import { sinkPath } from '../api/paths.ts';
import type { SecretReader } from '../api/secrets.ts';
import type { WindowStore } from '../api/store.ts';
import type { WorkerProblem, WorkerReport } from '../api/worker-report.ts';
import { compileFlow } from '../engine/compile.ts';
import type { Ledger } from '../generations/ledger.ts';
import { fetchGroupOffsets, type GroupOffset } from '../kafka/group.ts';
import { flowLayout, localSourceTopics } from '../kafka/layout.ts';
import type { StateFolder } from '../stores/disk/state-folder.ts';
import { openTableStore, storeLocation } from '../stores/open.ts';
import type { FlowContext } from './context.ts';
import { openSink, type SinkEncoder } from './formats/sink.ts';
import { openSources, type SourceDecoder } from './formats/source.ts';
import { LedgerWatch } from './generations/ledger-watch.ts';
import { Membership, stageWidths } from './group/membership.ts';
import { Peers, type Posting } from './group/peers.ts';
import { postingTopics } from './group/postings.ts';
import { heapLimit } from './heap.ts';
import { MemoryBudget } from './memory.ts';
import { flowIdInUse, logFieldsOf, problemOf } from './problems.ts';
import { Provisioner } from './provisioner.ts';
import { connectSources } from './sources.ts';
import type { Standby } from './tasks/standby.ts';
import type { Task } from './tasks/task.ts';
import { TransactionLimits } from './tasks/transaction-limits.ts';
import { TopicWatch } from './topics.ts';
import { isOnlyLookedUp } from '../engine/plan/waits.ts';
import { stopOf } from './topology.ts';
import { Wakeup, unlessAborted } from './waiting.ts';

const TOPICS_INTERVAL_MS = 5000;
const PEERS_INTERVAL_MS = 1000;
/** While a partition waits for another, or the flow is about to complete. */
const HURRIED_INTERVAL_MS = 40;
/** How long a worker waits for a source's own cluster before it joins its group without. */
const OTHER_CLUSTER_PATIENCE_MS = 2000;
const MOST_WARNINGS = 256;
const DEFAULT_SYNC_INTERVAL_MS = 5000;

export interface WorkerOptions {
  readonly flow: AggregationFlow;
  readonly store: WindowStore | undefined;
  readonly secrets: SecretReader;
  readonly installation: string;
  /** An operator provisions for it, and ends it when the flow is complete. */
  readonly managed: boolean;
  readonly sessionTimeout: number;
  readonly transactionTimeout: number;
  /** Where state that does not fit in memory goes, and the most bytes that it may take there. */
  readonly stateDir?: string | undefined;
  readonly stateLimit?: number | undefined;
  readonly log: Log;
}

/** What outlasts a generation. */
export interface Shared {
  readonly ledger: Ledger;
  readonly stateFolder: StateFolder;
}

/** One process's share of one generation of a flow. */
export class Worker {
  readonly context: FlowContext;
  completed = false;
  hasRun = false;
  private readonly options: WorkerOptions;
  private readonly provisioner: Provisioner | undefined;
  private readonly wakeup = new Wakeup();
  private readonly warned = new Set<string>();
  private membership: Membership | undefined;
  private problem: WorkerProblem | undefined;
  private throttled = false;
  private topicsDueAt = 0;

  static async open(options: WorkerOptions, shared: Shared, generation: number): Promise<Worker> {
    const { flow, store, secrets } = options;
    const plan = compileFlow(flow.spec);
    const [decoders, table] = await Promise.all([
      openSources(flow.spec, plan.sources, secrets),
      store && openTableStore(store.spec, secrets),
    ]);
    const settings = {
      table,
      syncInterval: store ? parseDuration(store.spec.syncInterval) : DEFAULT_SYNC_INTERVAL_MS,
      keepClosed: store ? parseDuration(store.spec.keepClosed) : 0,
      standbyReplicas: store?.spec.kafka?.standbyReplicas ?? 0,
    };
    return new Worker(options, { ...shared, generation }, { plan, store: settings }, decoders);
  }

  private constructor(
    options: WorkerOptions,
    { ledger, stateFolder, generation }: Shared & { readonly generation: number },
    opened: Pick<FlowContext, 'plan' | 'store'>,
    decoders: readonly SourceDecoder[],
  ) {
    const { flow, store, secrets, installation, transactionTimeout, log } = options;
    const { spec } = flow;
    const { plan } = opened;
    const { cluster } = ledger;
    const layout = flowLayout(flow, plan.stages, store?.spec, generation);
    const { names } = layout;
    const deadLetterTopic = layout.topics.find(({ role }) => role === 'deadLetter')!.name;
    const written = layout.topics.map(({ name }) => name);
    const offsets = {
      fetch: () => fetchGroupOffsets(cluster, names.group),
      commit: async (offsets: readonly GroupOffset[]) => this.membership?.commitOffsets(offsets),
    };
    const local = (): number[] => sources.flatMap((source, index) => (source.cluster === cluster ? [index] : []));
    const topics = new TopicWatch(cluster, localSourceTopics(spec), written, () =>
      this.membership?.sourcesChanged(local()),
    );
    const sources = connectSources({ spec, plan, cluster, topics }, decoders, (source) =>
      this.membership?.sourcesChanged([source]),
    );
    const sinks: SinkEncoder[] = [];
    this.options = options;
    this.provisioner = options.managed
      ? undefined
      : new Provisioner({ cluster, layout, store: store?.spec, secrets, log });
    this.context = {
      ...opened,
      spec,
      names,
      installation,
      deadLetterTopic,
      transactions: new TransactionLimits(transactionTimeout, heapLimit() / 8),
      cluster,
      log,
      shape: { ...plan.stateShape, storeRef: store ? storeLocation(store.spec) : 'kafka' },
      commitInterval: parseDuration(spec.commitInterval),
      topics,
      sources,
      peers: new Peers(offsets, this.wakeup.wake, generation),
      generations: new LedgerWatch(ledger, generation, log),
      memory: new MemoryBudget(heapLimit()),
      stateFolder,
      formats: { packed: false },
      openSink: async (index) =>
        (sinks[index] ??= await openSink(sinksOf(spec)[index]!, sinkPath(spec, index), secrets)),
      warnOnce: (warning) => this.warnOnce(warning),
      reprovision: () => this.provisioner?.mend(),
    };
  }

  get ready(): boolean {
    return this.membership?.joined === true;
  }

  get tasks(): Task[] {
    return this.membership?.manager.tasks ?? [];
  }

  get standbys(): Standby[] {
    return this.membership?.manager.standbys ?? [];
  }

  get report(): WorkerReport {
    const { flow } = this.options;
    return {
      flowId: flowIdOf(flow),
      stateVersion: flow.spec.stateVersion,
      generation: this.context.names.generation,
      problem: this.problem ?? this.membership?.problem ?? this.context.transactions.problem,
      completed: this.completed,
      flowTasks: stageWidths(this.context).reduce((sum, { tasks }) => sum + tasks, 0),
      tasks: this.tasks.map((task) => task.report),
    };
  }

  /** Makes what an operator would. It does nothing for a worker that has one. */
  async provision(what: 'all' | 'store' = 'all'): Promise<void> {
    await (what === 'all' ? this.provisioner?.provision() : this.provisioner?.provisionStore());
  }

  /** Throws if another installation runs the flow. */
  async checkOwner(): Promise<void> {
    await this.checkInstallation(await this.context.peers.refresh());
  }

  noteProblem(error: unknown): void {
    const problem = problemOf(error);
    if (problem.message !== this.problem?.message)
      this.context.log.error('The worker cannot go on for now', logFieldsOf(error));
    this.problem = problem;
  }

  /**
   * Works until the signal aborts, the state moves on or, unless managed, the flow is complete. Then it commits and
   * leaves.
   */
  async run(signal: AbortSignal): Promise<void> {
    const { cluster, sources, store, generations } = this.context;
    const ending = new AbortController();
    const isOver = (): boolean => generations.isSuperseded || (this.completed && !this.options.managed);
    this.hasRun = true;
    signal.addEventListener('abort', this.wakeup.wake);
    generations.listeners.add(this.wakeup.wake);
    void generations.run(ending.signal);
    try {
      while (!signal.aborted && !isOver()) {
        await unlessAborted(this.keepInTouch(signal), signal);
        this.logThrottling();
        await pause(HURRIED_INTERVAL_MS, signal);
        if (!this.hurried && !isOver()) await this.wakeup.sleep(PEERS_INTERVAL_MS);
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      if (!this.completed && !generations.isSuperseded && !generations.isBusy) await this.membership?.handOver();
      await this.leave();
      ending.abort();
      const others = sources.filter((source) => source.cluster !== cluster);
      await Promise.all([...others.map((source) => source.cluster.close()), store.table?.close()]);
    }
  }

  private get hurried(): boolean {
    return this.problem === undefined && !this.completed && this.context.peers.hurried;
  }

  private logThrottling(): void {
    const { transactions, log } = this.context;
    const { problem } = transactions;
    if (problem && !this.throttled)
      log.warn('Writes are throttled', { reason: problem.reason, cause: problem.message });
    if (!problem && this.throttled) log.info('Writes are no longer throttled');
    this.throttled = problem !== undefined;
  }

  private warnOnce(warning: string): void {
    if (this.warned.has(warning) || this.warned.size >= MOST_WARNINGS) return;
    this.warned.add(warning);
    this.context.log.warn(warning);
  }

  /** Another cluster's outage is its source's tasks' to report. The rest of the flow goes on. */
  private async refreshOtherClusters(): Promise<void> {
    const others = this.context.sources.filter(({ spec }) => spec.kafka !== undefined);
    const refreshed = Promise.allSettled(others.map(({ topics }) => topics.refresh()));
    if (this.membership !== undefined) return;
    await unlessAborted(refreshed, AbortSignal.timeout(OTHER_CLUSTER_PATIENCE_MS)).catch(() => {
      for (const { topics } of others) topics.goOnWithout();
    });
  }

  private async leave(): Promise<void> {
    await this.membership?.leave();
    this.membership = undefined;
  }

  private async keepInTouch(signal: AbortSignal): Promise<void> {
    const { topics, peers, spec, generations } = this.context;
    try {
      if (Date.now() >= this.topicsDueAt || this.problem !== undefined) {
        await Promise.all([topics.refresh(), this.refreshOtherClusters()]);
        this.topicsDueAt = Date.now() + TOPICS_INTERVAL_MS;
      }
      // Offsets fail during a rebalance, and go with the next ones.
      await peers.send().catch(() => undefined);
      const postings = await peers.refresh();
      await this.checkInstallation(postings);
      if (this.membership === undefined) await generations.refresh();
      // `run` does not wait for this after an abort, and nobody would end a membership that began later.
      if (generations.isSuperseded || signal.aborted) return;
      // A topic that is gone must not hold up the move that removes it.
      if (generations.cut === undefined) for (const topic of localSourceTopics(spec)) topics.get(topic);
      this.membership ??= new Membership(this.context, this.options.sessionTimeout);
      this.completed ||= !generations.isBusy && this.isComplete(postings);
      this.problem = undefined;
    } catch (error) {
      this.noteProblem(error);
    }
  }

  /** A worker of another installation stays out of the group, so that it cannot disturb the flow that is running. */
  private async checkInstallation(postings: readonly Posting[]): Promise<void> {
    const { installation, spec } = this.context;
    const owners = postings.flatMap(({ note }) => note?.installation ?? []);
    const stranger = owners.find((owner) => owner !== installation && owner !== spec.adoptFrom);
    if (stranger === undefined) return;
    await this.leave();
    throw flowIdInUse(stranger);
  }

  private isComplete(postings: readonly Posting[]): boolean {
    const { spec, plan } = this.context;
    const own = postings.filter(({ note }) => (note?.generation ?? 0) === this.context.names.generation);
    const doneAt = new Map(own.map(({ topic, partition, note }) => [`${partition} ${topic}`, note?.doneAt]));
    return plan.stages.every(({ index }) => {
      const stop = stopOf(spec, plan.stages, index);
      if (stop === undefined) return isOnlyLookedUp(plan.stages, index);
      return postingTopics(this.context, index).every(({ topic, partitions }) =>
        Array.from({ length: partitions }).every((_, partition) => doneAt.get(`${partition} ${topic}`) === stop),
      );
    });
  }
}
