import { setTimeout as sleep } from 'node:timers/promises';
import type { WorkerReport } from '../../api/worker-report.ts';
import {
  consume,
  type ConsumedRecord,
  createTopic,
  deleteTopicsOf,
  type Kafka,
  startKafka,
  uniqueName,
  waitFor,
} from '../sandbox/index.ts';
import { KafkaProxy } from '../sandbox/kafka-proxy.ts';
import type { StoreServer } from '../sandbox/stores/index.ts';
import { Random } from '../support/random.ts';
import { storeManifests } from '../support/stores.ts';
import { withCluster } from '../support/with-cluster.ts';
import { check, type Verdict } from './checker.ts';
import { Fleet, WORKERS_PER_FLOW } from './fleet.ts';
import { FLOWS } from './flows.ts';
import { checkSnapshot, MOVE_FAULTS, strayTopics } from './moves.ts';
import { BROKER_FAULTS, STORE_FAULTS } from './server-faults.ts';
import { PARTITIONS, Traffic } from './traffic.ts';
import { KAFKA_STORE_FAULTS, TABLE_STORE_FAULTS, WORKER_FAULTS } from './worker-faults.ts';

/** A flow that has not caught up this long after the last fault is wedged. */
const RECOVERY_MS = 150_000;

/** The cleaner gets a closed segment every few seconds. */
const KAFKA_STORE = { standbyReplicas: 1, topicConfig: { 'segment.ms': '5000', 'min.cleanable.dirty.ratio': '0.01' } };

export interface Arena {
  kafka: Kafka;
  proxy: KafkaProxy;
  direct: string;
  stop(): Promise<void>;
}

/** Three brokers with replication 3. Workers reach them through the proxy, and the harness directly. */
export async function startArena(): Promise<Arena> {
  const proxy = new KafkaProxy();
  const kafka = await startKafka({
    brokers: 3,
    listeners: { DIRECT: 'PLAINTEXT' },
    advertise: (listener, port) => (listener === 'PLAINTEXT' ? proxy.front(port) : port),
    properties: {
      'log.cleaner.dedupe.buffer.size': 2 << 20,
      'broker.session.timeout.ms': 5000,
      'broker.heartbeat.interval.ms': 1000,
      'log.segment.delete.delay.ms': 1000,
    },
  });
  return { kafka, proxy, direct: kafka.bootstrapOf('DIRECT'), stop: () => kafka.stop().then(() => proxy.close()) };
}

export interface RoundOptions {
  seed: number;
  /** Absent for the Kafka store. */
  store?: StoreServer;
  flows: string[];
  workerFaults: number;
  serverFaults: number;
  /** Names from `MOVE_FAULTS`. A round has either these or the other two. */
  moves?: string[];
  /** Only the worker faults whose names match. */
  only?: RegExp;
  main?: string;
  say?: (line: string) => void;
}

export interface Outcome {
  faults: string[];
  events: number;
  abortedTransactions: number;
  results: number;
  deadLetters: number;
  takeovers: string[];
  violations: string[];
}

const hasSettled = ({ tasks }: WorkerReport) =>
  tasks.length > 0 && tasks.every(({ phase }) => phase === 'Running' || phase === 'Stalled');

/** Deals names in a seeded order, every one before any comes again. */
export function* deck(names: string[], random: Random): Generator<string, never> {
  for (;;) yield* random.shuffled(names);
}

/** Runs flows over one stream of events while faults rain on them, then checks every result. */
export async function runRound(arena: Arena, options: RoundOptions): Promise<Outcome> {
  const random = new Random(options.seed);
  const source = await createTopic(arena.direct, uniqueName('chaos'), PARTITIONS);
  const shared = {
    bootstrap: arena.kafka.bootstrap,
    source,
    storeManifests: storeManifests(options.store, 'chaos', { syncInterval: '2s', keepClosed: '1s' }, KAFKA_STORE),
    main: options.main,
    standalone: options.moves !== undefined,
  };
  const fleets = options.flows.map((name) => new Fleet({ ...shared, name: `${source}-${name}`, flow: FLOWS[name]! }));
  const traffic = new Traffic(arena.direct, source, random.fork());
  try {
    // The first makes the store's tables for all.
    await fleets[0]!.start({ managed: false }).running();
    await Promise.all(fleets.slice(1).map((fleet) => fleet.start({ managed: false }).running()));
    const faults = await (options.moves ? injectMoves : injectFaults)(arena, fleets, options, random);
    await traffic.stop();
    const input = await consume(arena.direct, source);
    const verdicts = await Promise.all(fleets.map((fleet) => judge(arena.direct, fleet, input)));
    for (const [index, fleet] of options.moves ? fleets.entries() : []) {
      const strays = (await strayTopics(arena, fleet)).map((topic) => `stray topic: ${topic}`);
      verdicts[index]!.wrong.push(...strays, ...(await checkSnapshot(arena, fleet)));
    }
    return {
      faults,
      events: input.length,
      abortedTransactions: traffic.aborted,
      results: verdicts.reduce((sum, { results }) => sum + results, 0),
      deadLetters: verdicts.reduce((sum, { deadLetters }) => sum + deadLetters, 0),
      takeovers: fleets.flatMap((fleet) => fleet.takeovers()),
      violations: verdicts.flatMap(({ wrong, unsettled }, index) =>
        [...wrong, ...unsettled].map((what) => `${options.flows[index]}: ${what}`),
      ),
    };
  } finally {
    traffic.abandon();
    await Promise.all(fleets.map((fleet) => fleet.stop()));
    await deleteTopicsOf(arena.direct, source);
  }
}

async function injectFaults({ kafka, proxy, direct }: Arena, fleets: Fleet[], options: RoundOptions, random: Random) {
  const { store, only, say } = options;
  const done: string[] = [];
  const inject = async (name: string, where: string, fault: () => Promise<boolean>) => {
    const happened = await fault();
    if (happened) done.push(name);
    say?.(`${happened ? done.length : 'missed'} ${where}: ${name}`);
    return happened;
  };

  const workerFaults = { ...WORKER_FAULTS, ...(store ? TABLE_STORE_FAULTS : KAFKA_STORE_FAULTS) };
  const workerDeck = deck(
    Object.keys(workerFaults).filter((name) => only?.test(name) ?? true),
    random.fork(),
  );
  let workerFaultsLeft = options.workerFaults;
  let missesLeft = options.workerFaults + 10;
  const harass = async (fleet: Fleet, own: Random) => {
    const { state } = fleet.topics;
    const { id } = (await withCluster(direct, (cluster) => cluster.topics([state]))).get(state)!;
    const target = { fleet, proxy, random: own, stateTopicId: Buffer.from(id.replaceAll('-', ''), 'hex') };
    while (workerFaultsLeft > 0 && missesLeft > 0 && fleet.troubles().length === 0) {
      workerFaultsLeft--;
      await fleet.scaleTo(WORKERS_PER_FLOW);
      // Most faults meet a flow that has recovered, and the rest one that is still recovering.
      if (own.below(2) > 0)
        await Promise.all(
          [...fleet.workers.values()].map((worker) =>
            worker.until('its tasks to settle', hasSettled).catch(() => undefined),
          ),
        );
      await sleep(own.below(500));
      const name = workerDeck.next().value;
      if (await inject(name, fleet.options.name, () => workerFaults[name]!(target))) continue;
      workerFaultsLeft++;
      missesLeft--;
    }
    await fleet.scaleTo(WORKERS_PER_FLOW);
  };

  const serverFaults = { ...BROKER_FAULTS, ...(store && STORE_FAULTS) };
  const servers = { kafka, direct, store, fleets, random: random.fork() };
  const serverDeck = deck(Object.keys(serverFaults), random.fork());
  const topple = async () => {
    for (let count = 0; count < options.serverFaults; count++) {
      await sleep(servers.random.below(5000));
      const name = serverDeck.next().value;
      await inject(name, 'servers', () => serverFaults[name]!(servers));
    }
  };
  await Promise.all([topple(), ...fleets.map((fleet) => harass(fleet, random.fork()))]);
  return done;
}

async function injectMoves(arena: Arena, fleets: Fleet[], { moves, say }: RoundOptions, random: Random) {
  const done: string[] = [];
  const left = [...moves!];
  let missesLeft = left.length;
  const harass = async (fleet: Fleet, own: Random) => {
    await fleet.scaleTo(WORKERS_PER_FLOW);
    for (let name = left.shift(); name !== undefined; name = left.shift()) {
      const happened = await MOVE_FAULTS[name]!({ arena, fleet, random: own });
      if (happened) done.push(name);
      else if (missesLeft-- > 0) left.push(name);
      say?.(`${happened ? done.length : 'missed'} ${fleet.options.name}: ${name}`);
    }
  };
  await Promise.all(fleets.map((fleet) => harass(fleet, random.fork())));
  return done;
}

/** First the workers that lived through the faults must catch up. Then the input is ended, to empty their state. */
export async function judge(direct: string, fleet: Fleet, input: ConsumedRecord[]): Promise<Verdict> {
  const verdictOf = (inputEnded: boolean) => check(direct, fleet.options.flow, input, fleet.topics, inputEnded);
  let verdict = await verdictOf(false);
  const caughtUp = async () => {
    verdict = await verdictOf(false);
    return verdict.unsettled.length === 0 || verdict.wrong.length > 0 || fleet.troubles().length > 0;
  };
  await waitFor('the flow to catch up', caughtUp, { timeoutMs: RECOVERY_MS, intervalMs: 1000 }).catch(async () =>
    verdict.wrong.push(`wedged:\n${await fleet.standing()}\n${fleet.logs()}`),
  );
  verdict.wrong.push(...fleet.troubles());
  if (verdict.wrong.length > 0) return verdict;
  await fleet.scaleTo(0);
  await fleet.start({ stopAt: 'Latest', managed: false }).completion();
  return verdictOf(true);
}
