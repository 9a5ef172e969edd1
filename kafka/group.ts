import { accepted, type Brokers, type Coordinated } from './brokers.ts';
import type { Cluster } from './cluster.ts';
import { type Activity, closedFault, Code, faultForCode, KafkaFault } from './faults.ts';
import { REQUEST_TIMEOUT_MS } from './protocol/connection.ts';
import {
  decodeAssignment,
  decodeSubscription,
  encodeAssignment,
  encodeSubscription,
  type TopicPartition,
} from './protocol/consumer-protocol.ts';
import type { OwnConnection } from './protocol/pool.ts';
import { groupByTopic } from './protocol/produce.ts';
import {
  heartbeat,
  joinGroup,
  leaveGroup,
  offsetCommit,
  offsetDelete,
  offsetFetch,
  type Request,
  syncGroup,
} from './protocol/requests.ts';
import { retrying } from './retry.ts';

export interface GroupOptions {
  readonly groupId: string;
  readonly sessionTimeoutMs: number;
  /** Every topic that offsets are committed for. A broker expires the offsets of any other, even in a live group. */
  readonly topics: readonly string[];
  /** Asked for at each join. */
  subscription(): Buffer;
  /** Runs on the member that leads the group. */
  assign(members: { id: string; subscription: Buffer }[]): Promise<Map<string, Buffer>>;
  /** What lag tools show as a member's partitions. */
  partitionsOf?(assignment: Buffer): readonly TopicPartition[];
  /** After every rebalance. */
  onAssignment(assignment: Buffer): void;
  /** A `KafkaFault`, or whatever a callback or the secret reader threw. The member goes on trying. */
  onFault(fault: Error): void;
}

export interface GroupOffset extends TopicPartition {
  readonly offset: number;
  readonly metadata: string;
}

interface Confirmation {
  readonly resolve: () => void;
  readonly reject: (fault: KafkaFault) => void;
}

const PROTOCOL_TYPE = 'consumer';
const PROTOCOL = 'mullion';
const HEARTBEAT_MS = 400;
const PAUSE_AFTER_FAULT_MS = 1000;
/** A coordinator that moves is found again within this, so it is not worth a report. */
const QUIET_RETRY_MS = 3000;
const LEAVE_TIMEOUT_MS = 2000;
const OUT_OF_DATE: readonly unknown[] = [Code.rebalanceInProgress, Code.illegalGeneration, Code.unknownMember];

/** A member of a classic consumer group that fetches nothing itself. Its subscription and assignment are opaque. */
export class GroupMember {
  private readonly brokers: Brokers;
  private readonly options: GroupOptions;
  private readonly group: Coordinated;
  private readonly activity: Activity;
  private readonly connection: OwnConnection;
  private readonly confirmations = new Set<Confirmation>();
  private memberId = '';
  private generation = -1;
  private revision = 0;
  private mustJoin = true;
  private started = false;
  private left = false;
  private wake: (() => void) | undefined;

  constructor({ brokers }: Cluster, options: GroupOptions) {
    this.brokers = brokers;
    this.options = options;
    this.group = { kind: 'group', name: options.groupId };
    this.activity = { action: `take part in group ${options.groupId}`, needs: 'Read on that group' };
    this.connection = brokers.ownConnection();
  }

  /** Joins in the background, and stays a member until `leave`. */
  start(): void {
    if (!this.started) void this.run();
    this.started = true;
  }

  /** Starts a rebalance. */
  rejoin(): void {
    this.revision++;
    this.mustJoin = true;
    this.wake?.();
  }

  /** Resolves once a heartbeat sent after this call finds the latest assignment in force. Only `leave` rejects it. */
  confirm(): Promise<void> {
    if (this.left) return Promise.reject(closedFault('group member'));
    return new Promise((resolve, reject) => {
      this.confirmations.add({ resolve, reject });
      this.wake?.();
    });
  }

  /** Waits out a rebalance. It goes by another connection, so that it delays no heartbeat. */
  async commitOffsets(offsets: readonly (TopicPartition & { offset: number; metadata?: string })[]): Promise<void> {
    if (offsets.length === 0) return;
    const { groupId } = this.options;
    const topics = [...groupByTopic(offsets)].map(([name, ofTopic]) => ({
      name,
      partitions: ofTopic.map(({ partition, offset, metadata }) => ({
        partitionIndex: partition,
        committedOffset: BigInt(offset),
        committedLeaderEpoch: -1,
        committedMetadata: metadata ?? '',
      })),
    }));
    const action = `commit offsets of ${topics.map(({ name }) => name).join(', ')} for group ${groupId}`;
    const activity = { action, needs: 'Read on that group and on each of those topics' };
    await retrying(async () => {
      if (this.left) throw closedFault('group member');
      if (this.generation < 0) throw faultForCode(Code.rebalanceInProgress, activity);
      const request = offsetCommit(groupId, this.generation, this.memberId, null, topics);
      await this.brokers.askCoordinator(this.group, request, activity);
    });
  }

  /** Never fails: a member that cannot say goodbye is dropped at its session timeout. */
  async leave(): Promise<void> {
    if (this.left) return;
    this.stop();
    if (this.memberId === '') return;
    const request = leaveGroup(this.options.groupId, [{ memberId: this.memberId }]);
    const attempt = (): Promise<unknown> => this.brokers.askCoordinator(this.group, request, this.activity);
    const when = ({ reason, details }: KafkaFault): boolean =>
      reason !== 'BrokerUnreachable' && details.code !== Code.unknownMember;
    const goodbye = retrying(attempt, { forMs: LEAVE_TIMEOUT_MS, when }).catch(() => undefined);
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, LEAVE_TIMEOUT_MS);
      void goodbye.then(() => resolve(clearTimeout(timer)));
    });
  }

  private stop(): void {
    this.left = true;
    this.connection.close();
    this.wake?.();
    for (const { reject } of this.confirmations) reject(closedFault('group member'));
    this.confirmations.clear();
  }

  private async run(): Promise<void> {
    while (!this.left) {
      try {
        await retrying((again) => this.step(again), { forMs: QUIET_RETRY_MS });
        if (!this.mustJoin && this.confirmations.size === 0) await this.pause(HEARTBEAT_MS, true);
      } catch (error) {
        if (this.left || (error instanceof KafkaFault && error.reason === 'Closed')) return this.stop();
        this.options.onFault(error as Error);
        await this.pause(PAUSE_AFTER_FAULT_MS, false);
      }
    }
  }

  private async step(findCoordinator: boolean): Promise<void> {
    if (this.left) return;
    if (findCoordinator) await this.brokers.coordinator(this.group, true);
    try {
      await (this.mustJoin ? this.join() : this.beat());
    } catch (error) {
      if (!(error instanceof KafkaFault) || !OUT_OF_DATE.includes(error.details.code)) throw error;
      if (error.details.code === Code.unknownMember) this.memberId = '';
      this.mustJoin = true;
    }
  }

  private async beat(): Promise<void> {
    const waiting = [...this.confirmations];
    const request = heartbeat(this.options.groupId, this.generation, this.memberId, null);
    await this.ask(request, this.options.sessionTimeoutMs / 2);
    for (const confirmation of waiting) {
      this.confirmations.delete(confirmation);
      confirmation.resolve();
    }
  }

  private async join(): Promise<void> {
    const { groupId, sessionTimeoutMs, topics } = this.options;
    const revision = this.revision;
    // Members rejoin at their next heartbeat, so one that takes longer than a session is as good as gone.
    const timeoutMs = sessionTimeoutMs + REQUEST_TIMEOUT_MS;
    const protocols = [{ name: PROTOCOL, metadata: encodeSubscription(topics, revision, this.options.subscription()) }];
    const join = joinGroup(groupId, sessionTimeoutMs, sessionTimeoutMs, this.memberId, null, PROTOCOL_TYPE, protocols);
    const reply = await this.connection.send(await this.brokers.coordinator(this.group, false), join, timeoutMs);
    if (reply.code === Code.memberIdRequired) {
      this.memberId = reply.body.memberId;
      return;
    }
    const { generationId, memberId, leader, members } = accepted(reply, this.activity);
    this.memberId = memberId;

    const assignments = leader === memberId ? await this.assign(members) : [];
    const sync = syncGroup(groupId, generationId, memberId, null, PROTOCOL_TYPE, PROTOCOL, assignments);
    const { assignment } = await this.ask(sync, timeoutMs);
    if (this.left) return;
    this.generation = generationId;
    this.options.onAssignment(decodeAssignment(assignment));
    this.mustJoin = revision !== this.revision;
  }

  private async assign(
    members: readonly { memberId: string; metadata: Buffer }[],
  ): Promise<{ memberId: string; assignment: Buffer }[]> {
    const assigned = await this.options.assign(
      members.map(({ memberId, metadata }) => ({ id: memberId, subscription: decodeSubscription(metadata) })),
    );
    return [...assigned].map(([memberId, data]) => ({
      memberId,
      assignment: encodeAssignment(this.options.partitionsOf?.(data) ?? [], data),
    }));
  }

  private async ask<Body>(request: Request<Body>, timeoutMs: number): Promise<Body> {
    const coordinator = await this.brokers.coordinator(this.group, false);
    return accepted(await this.connection.send(coordinator, request, timeoutMs), this.activity);
  }

  /** Leaving always ends it early. */
  private pause(milliseconds: number, endsEarly: boolean): Promise<void> {
    if (this.left) return Promise.resolve();
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, milliseconds);
      this.wake = () => {
        if (endsEarly || this.left) resolve(clearTimeout(timer));
      };
    });
  }
}

/** Every offset that the group has committed. The caller need not be a member. */
export async function fetchGroupOffsets({ brokers }: Cluster, groupId: string): Promise<GroupOffset[]> {
  const activity = { action: `read the offsets of group ${groupId}`, needs: 'Describe on that group' };
  const request = offsetFetch([{ groupId, topics: null }], false);
  const { topics } = await retrying(() => brokers.askCoordinator({ kind: 'group', name: groupId }, request, activity));
  return topics.flatMap(({ name, partitions }) =>
    partitions
      .filter(({ committedOffset }) => committedOffset >= 0n)
      .map(({ partitionIndex, committedOffset, metadata }) => ({
        topic: name,
        partition: partitionIndex,
        offset: Number(committedOffset),
        metadata: metadata ?? '',
      })),
  );
}

export async function deleteGroupOffsets(cluster: Cluster, groupId: string, names: readonly string[]): Promise<void> {
  const offsets = (await fetchGroupOffsets(cluster, groupId)).filter(({ topic }) => names.includes(topic));
  if (offsets.length === 0) return;
  const topics = Array.from(groupByTopic(offsets), ([name, ofTopic]) => ({
    name,
    partitions: ofTopic.map(({ partition }) => ({ partitionIndex: partition })),
  }));
  const activity = { action: `delete offsets of group ${groupId}`, needs: 'Delete on that group' };
  const request = offsetDelete(groupId, topics);
  await retrying(() => cluster.brokers.askCoordinator({ kind: 'group', name: groupId }, request, activity));
}
