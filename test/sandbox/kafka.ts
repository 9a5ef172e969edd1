import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './run.ts';
import { freePorts, Supervisor, type Supervised } from './supervisor.ts';
import { java, mavenJars } from './tools.ts';
import { VERSIONS } from './versions.ts';

const HOST = '127.0.0.1';

type Properties = Record<string, string | number | boolean>;

export interface BrokerAddress {
  /** From 1. */
  id: number;
  /** The port of each listener, by name. */
  ports: Record<string, number>;
}

export interface KafkaOptions {
  /** 1 or 3. Each is a controller too, so three outlive the loss of one. */
  brokers?: number;
  /** Another release than the pinned one, such as `3.9.1`. */
  version?: string;
  /** More listeners, as name to security protocol: `{ TLS: 'SSL' }`. PLAINTEXT and INTERNAL are always there. */
  listeners?: Record<string, string>;
  /** Laid over the defaults. */
  properties?: Properties | ((broker: BrokerAddress) => Properties);
  /** The port that clients are told for a listener, such as a proxy's. Brokers reach each other directly. */
  advertise?: (listener: string, port: number) => number | Promise<number>;
  /** For the storage tool, such as `--add-scram`. */
  formatArgs?: string[];
  jvmArgs?: string[];
  /** More folders or jars, for plug-ins such as a topic policy. */
  classPath?: string[];
  /** Keeps the optimising compiler, which costs CPU in a short test and saves it in a benchmark. */
  fullSpeed?: boolean;
}

export interface Broker extends BrokerAddress {
  /** The latest process, to signal or to read the log of. */
  readonly process: Supervised;
  /** SIGKILL, unless another signal is given. */
  kill(signal?: NodeJS.Signals): Promise<void>;
  /** Starts it again on its data and ports, after killing it if it runs. */
  restart(): Promise<void>;
}

export interface Kafka {
  /** `host:port,...` of the PLAINTEXT listener, as advertised. */
  bootstrap: string;
  bootstrapOf(listener: string): string;
  brokers: Broker[];
  dir: string;
  stop(): Promise<void>;
}

function kafkaJars(version: string = VERSIONS.kafka): Promise<string> {
  return mavenJars(`kafka-${version}`, [
    `org.apache.kafka:kafka_2.13:${version}`,
    `org.apache.kafka:kafka-tools:${version}`,
    `org.slf4j:slf4j-simple:${VERSIONS.slf4j}`,
  ]);
}

/** The command line that runs a class of Kafka's, up to the class's name. */
export async function kafkaJava({ version, fullSpeed, jvmArgs = [], classPath = [] }: KafkaOptions = {}): Promise<
  string[]
> {
  const jars = await kafkaJars(version);
  return [
    await java(),
    ...(fullSpeed ? ['-Xmx1g'] : ['-Xmx768m', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC']),
    '-XX:-UsePerfData',
    '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
    '-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info',
    ...jvmArgs,
    '-cp',
    [`${jars}/slf4j-simple-${VERSIONS.slf4j}.jar`, `${jars}/*`, ...classPath].join(':'),
  ];
}

function defaults(brokers: number): Properties {
  const inSync = Math.min(2, brokers);
  return {
    'process.roles': 'broker,controller',
    'controller.listener.names': 'CONTROLLER',
    'inter.broker.listener.name': 'INTERNAL',
    'auto.create.topics.enable': false,
    'default.replication.factor': brokers,
    'min.insync.replicas': inSync,
    'offsets.topic.replication.factor': brokers,
    'offsets.topic.num.partitions': brokers,
    'transaction.state.log.replication.factor': brokers,
    'transaction.state.log.min.isr': inSync,
    'transaction.state.log.num.partitions': brokers,
    'transaction.abort.timed.out.transaction.cleanup.interval.ms': 1000,
    'group.initial.rebalance.delay.ms': 0,
    'group.min.session.timeout.ms': 1000,
    // Test events carry old timestamps, which time-based retention would delete.
    'log.retention.ms': -1,
    'log.cleaner.backoff.ms': 1000,
    'log.cleaner.dedupe.buffer.size': 16 << 20,
    'log.index.size.max.bytes': 1 << 20,
  };
}

interface Node extends BrokerAddress {
  advertised: Record<string, number>;
}

async function allotPorts(id: number, names: string[], { advertise }: KafkaOptions): Promise<Node> {
  const free = await freePorts(names.length);
  const ports = Object.fromEntries(names.map((name, index) => [name, free[index]!]));
  const advertised: Record<string, number> = {};
  for (const [name, port] of Object.entries(ports)) {
    if (name === 'CONTROLLER') continue;
    advertised[name] = advertise && name !== 'INTERNAL' ? await advertise(name, port) : port;
  }
  return { id, ports, advertised };
}

function joinEntries<T>(entries: Record<string, T>, show: (key: string, value: T) => string, glue = ','): string {
  return Object.entries(entries)
    .map(([key, value]) => show(key, value))
    .join(glue);
}

/** Starts a real Kafka cluster on free ports. */
export async function startKafka(options: KafkaOptions = {}): Promise<Kafka> {
  const { brokers: count = 1, properties = {}, formatArgs = [] } = options;
  const [jvm, ...jvmArgs] = (await kafkaJava(options)) as [string, ...string[]];
  const protocols = { PLAINTEXT: 'PLAINTEXT', INTERNAL: 'PLAINTEXT', CONTROLLER: 'PLAINTEXT', ...options.listeners };
  const nodes: Node[] = [];
  for (let id = 1; id <= count; id++) nodes.push(await allotPorts(id, Object.keys(protocols), options));
  const clusterId = `A${randomBytes(16).toString('base64url').slice(1)}`;
  const supervisor = new Supervisor('kafka');
  const address = (name: string, port: number): string => `${name}://${HOST}:${port}`;

  async function startBroker(node: Node): Promise<Broker> {
    const file = join(supervisor.dir, `broker-${node.id}.properties`);
    const settings = {
      ...defaults(count),
      'node.id': node.id,
      'log.dirs': join(supervisor.dir, `data-${node.id}`),
      'controller.quorum.voters': nodes.map(({ id, ports }) => `${id}@${HOST}:${ports.CONTROLLER}`).join(','),
      listeners: joinEntries(node.ports, address),
      'advertised.listeners': joinEntries(node.advertised, address),
      'listener.security.protocol.map': joinEntries(protocols, (name, protocol) => `${name}:${protocol}`),
      ...(typeof properties === 'function' ? properties(node) : properties),
    };
    writeFileSync(
      file,
      joinEntries(settings, (key, value) => `${key}=${value}`, '\n'),
    );
    await run(jvm, [...jvmArgs, 'kafka.tools.StorageTool', 'format', '-t', clusterId, '-c', file, ...formatArgs]);
    const launch = (): Supervised => supervisor.start(`kafka-${node.id}`, [jvm, ...jvmArgs, 'kafka.Kafka', file]);
    let current = launch();
    const started = (): Promise<void> => current.ready(() => current.log().includes('Kafka Server started'));
    await started();
    return {
      id: node.id,
      ports: node.ports,
      get process() {
        return current;
      },
      kill: async (signal) => void (await current.kill(signal)),
      async restart() {
        await current.kill();
        current = launch();
        await started();
      },
    };
  }

  const brokers = await supervisor.guard(() => Promise.all(nodes.map(startBroker)));
  const bootstrapOf = (listener: string): string => nodes.map((node) => `${HOST}:${node.advertised[listener]}`).join();
  return {
    bootstrap: bootstrapOf('PLAINTEXT'),
    bootstrapOf,
    brokers,
    dir: supervisor.dir,
    stop: () => supervisor.stop(),
  };
}
