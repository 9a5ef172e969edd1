import { type Kafka, waitFor, withAdmin } from '../sandbox/index.ts';
import type { StoreServer } from '../sandbox/stores/index.ts';
import type { Random } from '../support/random.ts';
import { withCluster } from '../support/with-cluster.ts';
import type { Fleet } from './fleet.ts';

export interface Servers {
  kafka: Kafka;
  /** Not through the proxy. */
  direct: string;
  store: StoreServer | undefined;
  fleets: Fleet[];
  random: Random;
}

export type ServerFault = (servers: Servers) => Promise<boolean>;

const partitionsOf = async (direct: string, topics: string[]) =>
  (await withAdmin(direct, (admin) => admin.fetchTopicMetadata({ topics }))).topics.flatMap(
    ({ partitions }) => partitions,
  );

/** One broker is down at a time: with two gone, replication 3 promises nothing. */
async function killBroker({ kafka, direct }: Servers, id: number) {
  const broker = kafka.brokers.find((each) => each.id === id)!;
  const internal = ['__consumer_offsets', '__transaction_state'];
  await broker.kill();
  await waitFor('new leaders', async () =>
    (await partitionsOf(direct, internal)).every(({ isr }) => !isr.includes(id)),
  );
  await broker.restart();
  await waitFor(
    'the replicas to catch up',
    async () => (await partitionsOf(direct, [])).every(({ isr }) => isr.length === 3),
    {
      intervalMs: 1000,
      timeoutMs: 240_000,
    },
  );
  return true;
}

function killCoordinator(kind: 'group' | 'transactional id', suffix: string): ServerFault {
  return async (servers) => {
    const name = servers.random.pick(servers.fleets).topics.group + suffix;
    const { port } = await withCluster(servers.direct, ({ brokers }) => brokers.coordinator({ kind, name }, true));
    return killBroker(servers, servers.kafka.brokers.find(({ ports }) => ports.DIRECT === port)!.id);
  };
}

export const BROKER_FAULTS: Record<string, ServerFault> = {
  async "kill -9 of a state partition's leader"(servers) {
    const partitions = await partitionsOf(servers.direct, [servers.random.pick(servers.fleets).topics.state]);
    return killBroker(servers, servers.random.pick(partitions).leader);
  },
  'kill -9 of the group coordinator': killCoordinator('group', ''),
  'kill -9 of a transaction coordinator': killCoordinator('transactional id', '.task-1-0'),
};

export const STORE_FAULTS: Record<string, ServerFault> = {
  'kill -9 and restart of the store': async ({ store }) => (await store!.restart(), true),
};
