import { setTimeout as sleep } from 'node:timers/promises';
import { Api, type KafkaProxy, type Trap } from '../sandbox/kafka-proxy.ts';
import type { Random } from '../support/random.ts';
import { type Fleet, SESSION_TIMEOUT_MS, TRANSACTION_TIMEOUT_MS } from './fleet.ts';

/** How long a trap waits for its step. One that never springs is not counted. */
const PATIENCE_MS = 20_000;
const PAST_BOTH_TIMEOUTS_MS = Math.max(SESSION_TIMEOUT_MS, TRANSACTION_TIMEOUT_MS) + 2500;

export interface Target {
  fleet: Fleet;
  proxy: KafkaProxy;
  random: Random;
  /** As a fetch names the state topic of the flow's first window. */
  stateTopicId: Buffer;
}

/** Gives whether the fault really happened. The sleeps in them are the faults' lengths: no check waits on one. */
export type Fault = (target: Target) => Promise<boolean>;
type Step = Pick<Trap, 'api' | 'at' | 'mentioning'>;

/** A worker that has only just been started has nothing to lose yet. */
const oldestWorker = ({ fleet }: Target) => [...fleet.workers.keys()][0]!;
const anyWorker = ({ fleet, random }: Target) => random.pick([...fleet.workers.keys()]);

function killing({ fleet }: Target): Trap['spring'] {
  return async (client) => (await fleet.end(client, 'SIGKILL'), 'cut');
}

async function freeze({ fleet }: Target, client: string) {
  const { process } = fleet.workers.get(client)!;
  process.signal('SIGSTOP');
  await sleep(PAST_BOTH_TIMEOUTS_MS);
  process.signal('SIGCONT');
}

function strike(target: Target, step: Step, spring: Trap['spring']) {
  return target.proxy.set({ ...step, client: target.fleet.owns, spring }, PATIENCE_MS);
}

/** Replaces a worker, and strikes at a step of the newcomer's takeover. */
async function strikeNewcomer(target: Target, step: Step, spring: Trap['spring']) {
  const { fleet, proxy } = target;
  const newcomer = fleet.nextClient;
  const sprung = proxy.set({ ...step, client: (client) => client === newcomer, spring }, PATIENCE_MS);
  const leaver = anyWorker(target);
  fleet.start();
  await fleet.end(leaver, 'SIGTERM');
  return sprung;
}

function killsAt(
  when: string,
  apis: (keyof typeof Api)[],
  strikeAt: typeof strike,
  mention?: (target: Target, api: string) => Buffer | undefined,
) {
  return apis.flatMap((api) =>
    (['request', 'reply'] as const).map((at): [string, Fault] => [
      `kill -9 in a ${when}, at the ${api} ${at}`,
      (target) => strikeAt(target, { api: Api[api], at, mentioning: mention?.(target, api) }, killing(target)),
    ]),
  );
}

const stateTopic = (target: Target, api: string) =>
  api === 'Fetch' ? target.stateTopicId : api === 'DeleteRecords' ? Buffer.from(target.fleet.topics.state) : undefined;

export const WORKER_FAULTS: Record<string, Fault> = {
  'kill -9 at random': async (target) => (await target.fleet.end(anyWorker(target), 'SIGKILL'), true),
  ...Object.fromEntries(killsAt('commit', ['AddPartitionsToTxn', 'Produce', 'EndTxn', 'OffsetCommit'], strike)),
  ...Object.fromEntries(
    killsAt('takeover', ['SyncGroup', 'InitProducerId', 'Fetch', 'EndTxn'], strikeNewcomer, stateTopic),
  ),

  'SIGSTOP at random': async (target) => (await freeze(target, anyWorker(target)), true),
  // It wakes with a commit in hand, for a task that has a new owner.
  'SIGSTOP as a commit begins': (target) =>
    strike(
      target,
      { api: Api.AddPartitionsToTxn, at: 'request', mentioning: Buffer.from(target.fleet.topics.sink) },
      async (client) => {
        await freeze(target, client);
        return 'pass';
      },
    ),
  'SIGSTOP before EndTxn': (target) =>
    strike(target, { api: Api.Produce, at: 'reply' }, async (client) => (await freeze(target, client), 'pass')),

  async 'scaling 1 to 4 to 2'({ fleet }) {
    for (const size of [1, 4, 2]) {
      await fleet.scaleTo(size);
      await Promise.all(
        [...fleet.workers.values()].map((worker) => worker.until('a rebalance', ({ tasks }) => tasks.length > 0)),
      );
    }
    return true;
  },

  'connections cut': async (target) => target.proxy.cut(oldestWorker(target)) > 0,
  async 'connections stalled'(target) {
    const ended = sleep(500 + target.random.below(PAST_BOTH_TIMEOUTS_MS));
    const stalled = target.proxy.stall(oldestWorker(target), ended);
    await ended;
    return stalled > 0;
  },
  'EndTxn reply lost': (target) => strike(target, { api: Api.EndTxn, at: 'reply' }, async () => 'cut'),
  'EndTxn request lost': (target) => strike(target, { api: Api.EndTxn, at: 'request' }, async () => 'cut'),
  'Produce reply lost': (target) => strike(target, { api: Api.Produce, at: 'reply' }, async () => 'cut'),
  'Produce delivered after its transaction timed out': (target) =>
    strike(target, { api: Api.Produce, at: 'request' }, () => sleep(PAST_BOTH_TIMEOUTS_MS, 'pass')),
};

export const KAFKA_STORE_FAULTS: Record<string, Fault> = {
  // The cleaner runs every second, so it rewrites the log between this fetch and the next.
  'compaction during a restore': (target) =>
    strikeNewcomer(target, { api: Api.Fetch, at: 'reply', mentioning: target.stateTopicId }, () => sleep(3000, 'pass')),
};

export const TABLE_STORE_FAULTS: Record<string, Fault> = {
  ...Object.fromEntries(killsAt('sync', ['Fetch', 'DeleteRecords'], strike, stateTopic)),
  async 'kill -9 in a sync, as rows are written'(target) {
    let killed: Promise<unknown> | undefined;
    const sprung = await strike(
      target,
      { api: Api.Fetch, at: 'reply', mentioning: target.stateTopicId },
      async (client) => {
        killed = sleep(2 + target.random.below(20)).then(() => target.fleet.end(client, 'SIGKILL'));
        return 'pass';
      },
    );
    await killed;
    return sprung;
  },
  // It wakes and writes rows that a new owner has since replaced or purged.
  'SIGSTOP in a sync': (target) =>
    strike(
      target,
      { api: Api.Fetch, at: 'reply', mentioning: target.stateTopicId },
      async (client) => (await freeze(target, client), 'pass'),
    ),
};
