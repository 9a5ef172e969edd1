import { createRequire } from 'node:module';
import net from 'node:net';
import tls from 'node:tls';
import type * as KafkaJs from 'kafkajs';
import { SecretMissing } from '../api/secrets.ts';
import type { Cluster } from './cluster.ts';
import { type Activity, closedFault, Code, faultForCode, KafkaFault } from './faults.ts';
import type { TopicSettings } from './layout.ts';
import type { ConnectionSettings, Credentials, Security } from './settings.ts';

export interface NewTopic {
  readonly name: string;
  readonly partitions: number | undefined;
  readonly replicationFactor: number | undefined;
  readonly settings: TopicSettings;
}

const BROKER_TIMEOUT_MS = 15_000;
const DEADLINE_MS = 40_000;
const BROKER_DEFAULT = -1;

interface RequestQueue {
  readonly pending: readonly unknown[];
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

const require = createRequire(import.meta.url);

/** With nothing pending, kafkajs re-arms a timer every millisecond on each connection. */
export function stopBusyTimer(): void {
  const { prototype } = require('kafkajs/src/network/requestQueue') as { prototype: RequestQueue };
  const schedule = prototype.scheduleCheckPendingRequests;
  if (schedule.name === scheduleOnlyIfPending.name) return;
  function scheduleOnlyIfPending(this: RequestQueue): void {
    if (this.pending.length > 0) schedule.call(this);
  }
  prototype.scheduleCheckPendingRequests = scheduleOnlyIfPending;
}

export function deletingGroup(groupId: string): Activity {
  return { action: `delete group ${groupId}`, needs: 'Delete on that group' };
}

export async function withAdmin<T>(
  cluster: Cluster,
  knownTopic: string | undefined,
  work: (admin: Admin) => Promise<T>,
): Promise<T> {
  const admin = new Admin(cluster.brokers.settings, knownTopic);
  try {
    return await work(admin);
  } finally {
    admin.close();
  }
}

/** Changes a cluster's topics and groups. kafkajs is loaded, and connects, only once there is something to change. */
export class Admin {
  private readonly settings: ConnectionSettings;
  private readonly knownTopic: string | undefined;
  private readonly sockets: net.Socket[] = [];
  private closed = false;
  private client: KafkaJs.Admin | undefined;

  /**
   * `knownTopic` is any topic that exists. Until it has been asked about one, kafkajs asks about
   * them all, and fails if a single partition in the whole cluster has no leader.
   */
  constructor(settings: ConnectionSettings, knownTopic: string | undefined) {
    this.settings = settings;
    this.knownTopic = knownTopic;
  }

  /** Gives false if it exists already. Brokers may take a moment more to list it. `validateOnly` makes nothing. */
  createTopic({ name, partitions, replicationFactor, settings }: NewTopic, validateOnly = false): Promise<boolean> {
    const topic = {
      topic: name,
      numPartitions: partitions ?? BROKER_DEFAULT,
      replicationFactor: replicationFactor ?? BROKER_DEFAULT,
      configEntries: Object.entries(settings).map(([setting, value]) => ({ name: setting, value })),
    };
    const needs = 'Create on that topic, or set kafka.topics.provisioning to Verify and have it made';
    return this.run({ action: `create topic ${name}`, needs }, [Code.topicExists], (client) =>
      client.createTopics({ topics: [topic], validateOnly, waitForLeaders: false, timeout: BROKER_TIMEOUT_MS }),
    );
  }

  async growTopic(name: string, count: number): Promise<void> {
    const activity = { action: `add partitions to topic ${name}`, needs: 'Alter on that topic' };
    // That error is what another process's growing it first looks like.
    await this.run(activity, [Code.invalidPartitions], (client) =>
      client.createPartitions({ topicPartitions: [{ topic: name, count }], timeout: BROKER_TIMEOUT_MS }),
    );
  }

  async deleteTopics(names: readonly string[]): Promise<void> {
    const activity = { action: `delete ${names.join(', ')}`, needs: 'Delete on those topics' };
    await this.run(activity, [], (client) => client.deleteTopics({ topics: [...names], timeout: BROKER_TIMEOUT_MS }));
  }

  /** Fails while the group has members. */
  async deleteGroup(groupId: string): Promise<void> {
    await this.run(deletingGroup(groupId), [Code.groupNotFound], (client) => client.deleteGroups([groupId]));
  }

  close(): void {
    this.closed = true;
    // A call that ran past its deadline would keep `disconnect` waiting.
    for (const socket of this.sockets) socket.destroy();
    void this.client?.disconnect().catch(() => undefined);
  }

  private openSocket({ host: encoded, port, ssl, onConnect }: KafkaJs.ISocketFactoryArgs): net.Socket {
    if (this.closed) throw closedFault('admin client');
    const host = decodeURIComponent(encoded);
    const socket = ssl
      ? tls.connect({ host, port, servername: net.isIP(host) ? undefined : host, ...ssl }, onConnect)
      : net.connect({ host, port }, onConnect);
    this.sockets.push(socket);
    return socket;
  }

  /** Gives false for a `harmless` error code, or if the call itself does. */
  private async run(
    activity: Activity,
    harmless: readonly number[],
    call: (client: KafkaJs.Admin) => Promise<unknown>,
  ): Promise<boolean> {
    let timer: NodeJS.Timeout | undefined;
    const deadline = new Promise<never>((_resolve, reject) => {
      timer = setTimeout(() => reject(faultForCode(Code.requestTimedOut, activity)), DEADLINE_MS);
    });
    try {
      return (await Promise.race([this.connected().then(call), deadline])) !== false;
    } catch (error) {
      if (error instanceof KafkaFault || error instanceof SecretMissing) throw error;
      const code = errorCodeOf(error);
      if (code !== undefined && harmless.includes(code)) return false;
      if (code !== undefined) throw faultForCode(code, activity);
      const message = `Could not ${activity.action}: the connection to the cluster failed. Check the brokers' health.`;
      throw new KafkaFault('BrokerUnreachable', message, { transient: true });
    } finally {
      clearTimeout(timer);
    }
  }

  private async connected(): Promise<KafkaJs.Admin> {
    return this.client ?? this.settings.signIn((security) => this.connect(security));
  }

  private async connect({ tls: ssl, credentials }: Security): Promise<KafkaJs.Admin> {
    const { Kafka, logLevel } = require('kafkajs') as typeof KafkaJs;
    stopBusyTimer();
    const retry = { retries: 3, initialRetryTime: 200, maxRetryTime: 1000, factor: 0.2, multiplier: 2 };
    const client = new Kafka({
      // kafkajs cuts an address at its first colon, which an IPv6 host has to hide.
      brokers: this.settings.bootstrap.map(({ host, port }) => `${encodeURIComponent(host)}:${port}`),
      socketFactory: (target) => this.openSocket(target),
      clientId: this.settings.clientId,
      ssl,
      sasl: credentials && saslOptions(credentials),
      logLevel: logLevel.NOTHING,
      connectionTimeout: 10_000,
      requestTimeout: BROKER_TIMEOUT_MS + 5000,
      retry,
    }).admin({ retry });
    this.client = client;
    await client.connect();
    if (this.knownTopic !== undefined) await client.fetchTopicOffsets(this.knownTopic).catch(() => undefined);
    return client;
  }
}

function saslOptions(credentials: Credentials): KafkaJs.SASLOptions {
  if (credentials.mechanism === 'OAUTHBEARER') {
    const token = { value: credentials.token, extensions: credentials.extensions };
    return { mechanism: 'oauthbearer', oauthBearerProvider: () => Promise.resolve(token) };
  }
  const { mechanism, username, password } = credentials;
  return { mechanism: mechanism.toLowerCase() as 'plain', username, password };
}

/** kafkajs wraps a broker's error code in several ways. */
function errorCodeOf(error: unknown): number | undefined {
  if (typeof error !== 'object' || error === null) return undefined;
  const { code, errorCode, cause, errors, groups } = error as Record<string, unknown>;
  const own = code ?? errorCode;
  if (typeof own === 'number') return own;
  return [errors, groups, cause]
    .flat()
    .map(errorCodeOf)
    .find((each) => each !== undefined);
}
