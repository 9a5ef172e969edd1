import type { WorkerProblem } from '../../api/worker-report.ts';
import { GroupMember, type GroupOffset } from '../../kafka/group.ts';
import { type FlowContext, tasksOf } from '../context.ts';
import { logFieldsOf, problemOf } from '../problems.ts';
import { unlessAborted, Wakeup } from '../waiting.ts';
import {
  type Assignment,
  assignTasks,
  type Claim,
  NO_ASSIGNMENT,
  parseTaskId,
  type StageWidth,
  type TaskId,
} from './assignor.ts';
import { postingPlaces } from './postings.ts';
import { TaskManager } from './task-manager.ts';

const LAST_OFFSETS_MS = 3000;
/** It leaves time for the last commits before the worker must have stopped. */
const HAND_OVER_MS = 12_000;

/** A worker's place in its flow's group, and the tasks that come with it. */
export class Membership {
  readonly manager: TaskManager;
  problem: WorkerProblem | undefined;
  private readonly context: FlowContext;
  private readonly member: GroupMember;
  private assignment: Assignment | undefined;
  private leaving = false;
  private handingOver = false;
  private readonly assigned = new Wakeup();

  constructor(context: FlowContext, sessionTimeoutMs: number) {
    this.context = context;
    this.member = new GroupMember(context.cluster, {
      groupId: context.names.group,
      sessionTimeoutMs,
      topics: [
        ...new Set(
          context.plan.stages
            .flatMap(({ index }) => postingPlaces(context, { stage: index, partition: 0 }))
            .map(({ topic }) => topic),
        ),
      ],
      subscription: () => encode(this.claim()),
      assign: (members) => this.deal(members),
      partitionsOf: (bytes) =>
        decode(bytes)
          .tasks.map(parseTaskId)
          .flatMap((place) => postingPlaces(context, place)),
      onAssignment: (bytes) => this.accept(decode(bytes)),
      onFault: (fault) => this.noteFault(fault),
    });
    this.manager = new TaskManager(context, this.member);
    this.member.start();
  }

  private get generation(): number | undefined {
    return this.context.names.generation || undefined;
  }

  get joined(): boolean {
    return this.assignment !== undefined;
  }

  commitOffsets(offsets: readonly GroupOffset[]): Promise<void> {
    return this.member.commitOffsets(offsets);
  }

  sourcesChanged(stages: readonly number[]): void {
    this.manager.restart(stages);
    this.member.rejoin();
  }

  /** Goes on with its large tasks until other workers have warmed up and taken them, if there are others. */
  async handOver(): Promise<void> {
    const isNeeded = (others: number): boolean => others > 0 && this.manager.claim.large!.length > 0;
    if (!isNeeded((this.assignment?.staying ?? 0) - 1)) return;
    this.handingOver = true;
    this.member.rejoin();
    for (
      const deadline = Date.now() + HAND_OVER_MS;
      Date.now() < deadline && isNeeded(this.assignment!.staying ?? 0);
    ) {
      await this.assigned.sleep(deadline - Date.now());
    }
  }

  /** Commits first and leaves second, so that the next owners find nothing to abort. */
  async leave(): Promise<void> {
    this.leaving = true;
    await this.manager.stop();
    // The next owners post them anyway, so they are not worth a long wait.
    await unlessAborted(this.context.peers.sendWithdrawn(), AbortSignal.timeout(LAST_OFFSETS_MS)).catch(
      () => undefined,
    );
    await this.member.leave();
  }

  /** Files on its disk make a task as welcome here as a standby does. */
  private claim(): Claim {
    const { epoch, tasks, standbys } = this.assignment ?? {
      ...NO_ASSIGNMENT,
      standbys: this.context.stateFolder.names as TaskId[],
    };
    const { generation, handingOver: leaving } = this;
    return { epoch, tasks, standbys, ...this.manager.claim, readsSlices: true, leaving, generation };
  }

  private async deal(members: readonly { id: string; subscription: Buffer }[]): Promise<Map<string, Buffer>> {
    await this.context.topics.refresh();
    const { generation } = this;
    // Members of another generation get nothing. The older of the two leave as soon as they hear of the switch.
    const claims = members.map(({ id, subscription }) => [id, decode(subscription)] as const);
    const own = new Map(claims.filter(([, claim]) => claim.generation === generation));
    const dealt = assignTasks(own, stageWidths(this.context));
    return new Map(members.map(({ id }) => [id, encode({ ...(dealt.get(id) ?? NO_ASSIGNMENT), generation })]));
  }

  private accept(dealt: Assignment): void {
    if (this.leaving) return;
    const assignment = dealt.generation === this.generation ? dealt : NO_ASSIGNMENT;
    this.assignment = assignment;
    this.problem = undefined;
    this.context.log.info('Assigned', { tasks: assignment.tasks, standbys: assignment.standbys });
    this.context.formats.packed = assignment.packed === true;
    this.manager.apply(assignment);
    this.assigned.wake();
  }

  private noteFault(fault: Error): void {
    if (this.problem === undefined) {
      this.context.log.warn('Cannot keep up with the group', logFieldsOf(fault));
      const recovered = (): void => (this.problem = undefined);
      this.member.confirm().then(recovered, recovered);
    }
    this.problem = problemOf(fault);
  }
}

export function stageWidths(context: FlowContext): StageWidth[] {
  return context.plan.stages.map(({ index, hasState }) => ({
    tasks: tasksOf(context, index),
    standbys: hasState ? context.store.standbyReplicas : 0,
  }));
}

function encode(assignment: Claim): Buffer {
  return Buffer.from(JSON.stringify(assignment));
}

function decode(bytes: Buffer): Claim {
  return bytes.length === 0 ? NO_ASSIGNMENT : (JSON.parse(bytes.toString()) as Claim);
}
