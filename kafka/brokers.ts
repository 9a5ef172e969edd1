import { type Activity, closedFault, Code, faultForCode, KafkaFault } from './faults.ts';
import { REQUEST_TIMEOUT_MS } from './protocol/connection.ts';
import { BrokerPool, OwnConnection } from './protocol/pool.ts';
import { findCoordinator, metadata, type Reply, type Request } from './protocol/requests.ts';
import { addressText, type BrokerAddress } from './protocol/socket-faults.ts';
import type { ConnectionSettings } from './settings.ts';

export interface Leader {
  readonly address: BrokerAddress;
  readonly epoch: number;
  readonly topicId: string;
}

export interface TopicRoutes {
  /** The error code for the topic as a whole, or 0. */
  readonly code: number;
  readonly id: string;
  /** By partition. Undefined while a partition has none. */
  readonly leaders: readonly (Leader | undefined)[];
}

export interface Coordinated {
  readonly kind: 'group' | 'transactional id';
  readonly name: string;
}

const LONGEST_DOUBT_MS = 5000;

export function describing(topic: string): Activity {
  return { action: `describe topic ${topic}`, needs: 'Describe on that topic' };
}

/** Gives a reply's body, or throws what its error code means. */
export function accepted<Body>({ body, code }: Reply<Body>, activity: Activity, faultOf = faultForCode): Body {
  if (code !== 0) throw faultOf(code, activity);
  return body;
}

/** Knows which broker leads or coordinates what, and holds the connections to them. It retries nothing. */
export class Brokers {
  readonly settings: ConnectionSettings;
  private readonly pools = new Map<string, BrokerPool>();
  private readonly own = new Set<OwnConnection>();
  private readonly routes = new Map<string, TopicRoutes>();
  private readonly lookups = new Map<string, Promise<unknown>>();
  private readonly coordinators = new Map<string, BrokerAddress>();
  private advertised: readonly BrokerAddress[] = [];
  private lastToAnswer: BrokerAddress | undefined;
  private doubts = { since: -Infinity, latest: -Infinity };
  private closed = false;

  constructor(settings: ConnectionSettings) {
    this.settings = settings;
  }

  async send<Body>(to: BrokerAddress, request: Request<Body>, timeoutMs = REQUEST_TIMEOUT_MS): Promise<Reply<Body>> {
    if (this.closed) throw closedFault('Kafka client');
    const name = addressText(to);
    const pool = this.pools.get(name) ?? new BrokerPool(to, this.settings);
    this.pools.set(name, pool);
    return pool.send(request, timeoutMs);
  }

  /** Tries each known broker once, the last that answered first. */
  async sendToAny<Body>(request: Request<Body>): Promise<Reply<Body>> {
    const known = [...this.settings.bootstrap, ...this.advertised];
    return this.sendToFirst(this.lastToAnswer ? [this.lastToAnswer, ...known] : known, request);
  }

  /** Fails unless some broker answers at the address that it advertises, which is where all data will go. */
  async checkAdvertised(): Promise<void> {
    await this.describe([]);
    await this.sendToFirst(this.advertised, metadata([], false, false));
  }

  ownConnection(): OwnConnection {
    const connection: OwnConnection = new OwnConnection(this.settings, () => this.own.delete(connection));
    this.own.add(connection);
    if (this.closed) connection.close();
    return connection;
  }

  /** Asks a broker now. It never creates a topic. */
  async describe(topics: readonly string[]): Promise<Map<string, TopicRoutes>> {
    const { body } = await this.sendToAny(metadata([...topics], false, false));
    const addresses = new Map(body.brokers.map((broker) => [broker.nodeId, this.addressOf(broker)]));
    if (addresses.size > 0) this.advertised = [...addresses.values()];
    const found = new Map<string, TopicRoutes>();
    for (const { name, topicId, errorCode, partitions } of body.topics) {
      const leaders = new Array<Leader | undefined>(partitions.length).fill(undefined);
      for (const { partitionIndex, leaderId, leaderEpoch } of partitions) {
        const address = addresses.get(leaderId);
        leaders[partitionIndex] = address && { address, epoch: leaderEpoch, topicId };
      }
      const routes = { code: errorCode, id: topicId, leaders };
      found.set(name ?? '', routes);
      this.routes.set(name ?? '', routes);
    }
    return found;
  }

  /** From memory, unless `fresh`. */
  async leader(topic: string, partition: number, fresh: boolean): Promise<Leader> {
    if (fresh) this.doubt();
    if (fresh || !this.routes.get(topic)?.leaders[partition]) await this.lookUp(topic);
    const routes = this.routes.get(topic);
    const leader = routes?.leaders[partition];
    if (leader) return leader;
    if (routes?.code) throw faultForCode(routes.code, describing(topic));
    const code = routes && partition < routes.leaders.length ? Code.leaderNotAvailable : Code.unknownTopic;
    throw faultForCode(code, { ...describing(topic), action: `find partition ${partition} of topic ${topic}` });
  }

  /** From memory, unless `fresh`. */
  async coordinator({ kind, name }: Coordinated, fresh: boolean, purpose?: Activity): Promise<BrokerAddress> {
    const key = `${kind} ${name}`;
    const known = this.coordinators.get(key);
    if (known && !fresh) return known;
    this.doubt();
    const reply = await this.sendToAny(findCoordinator(kind === 'group' ? 0 : 1, [name]));
    const activity = purpose ?? {
      action: `use ${key}`,
      needs: `${kind === 'group' ? 'Read' : 'Write'} on that ${kind}`,
    };
    const [found] = accepted(reply, activity).coordinators;
    if (!found) throw faultForCode(Code.coordinatorLoading, activity);
    const address = this.addressOf(found);
    this.coordinators.set(key, address);
    return address;
  }

  /** One try. After any failure but a busy coordinator, the next call looks the coordinator up again. */
  async askCoordinator<Body>(of: Coordinated, request: Request<Body>, activity: Activity): Promise<Body> {
    try {
      return accepted(await this.send(await this.coordinator(of, false), request), activity);
    } catch (error) {
      const busy = error instanceof KafkaFault && error.details.code === Code.concurrentTransactions;
      if (!busy) this.coordinators.delete(`${of.kind} ${of.name}`);
      throw error;
    }
  }

  close(): void {
    this.closed = true;
    for (const each of [...this.pools.values(), ...this.own]) each.close();
  }

  /** A broker that is cut off from its cluster still answers, with stale routes. So lasting doubt turns to the next. */
  private doubt(): void {
    const now = performance.now();
    if (now - this.doubts.latest > LONGEST_DOUBT_MS) this.doubts.since = now;
    this.doubts.latest = now;
    if (now - this.doubts.since < LONGEST_DOUBT_MS || !this.lastToAnswer) return;
    this.doubts.since = now;
    const asked = this.advertised.map(addressText).indexOf(addressText(this.lastToAnswer));
    this.lastToAnswer = this.advertised[(asked + 1) % this.advertised.length];
  }

  /** When a broker goes, all its partitions' readers ask at once. They share one request for each topic. */
  private lookUp(topic: string): Promise<unknown> {
    const lookup = this.lookups.get(topic) ?? this.describe([topic]).finally(() => this.lookups.delete(topic));
    this.lookups.set(topic, lookup);
    return lookup;
  }

  private async sendToFirst<Body>(addresses: readonly BrokerAddress[], request: Request<Body>): Promise<Reply<Body>> {
    let fault: KafkaFault | undefined;
    for (const address of new Map(addresses.map((each) => [addressText(each), each])).values()) {
      try {
        const reply = await this.send(address, request);
        this.lastToAnswer = address;
        return reply;
      } catch (error) {
        if (!(error instanceof KafkaFault)) throw error;
        // A broker that answered with a refusal tells more than one that is down.
        if (!fault || (fault.details.transient && !error.details.transient)) fault = error;
      }
    }
    const message = 'The Kafka cluster lists no live broker. Check its health.';
    throw fault ?? new KafkaFault('KafkaUnavailable', message, { transient: true });
  }

  private addressOf({ host, port }: BrokerAddress): BrokerAddress {
    const listed = this.settings.bootstrap.some((each) => each.host === host && each.port === port);
    return { host, port, advertised: !listed };
  }
}
