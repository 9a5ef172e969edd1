import { parseDuration } from '../../api/duration.ts';
import { sourcesOf } from '../../api/endpoints.ts';
import type { Inheritance } from '../../engine/plan.ts';
import { formerSource } from '../../engine/plan/edit.ts';
import type { Share } from '../../generations/cut-format.ts';
import { CutMarks } from '../../generations/cut-marks.ts';
import type { SealedCut } from '../../generations/record.ts';
import type { Cluster } from '../../kafka/cluster.ts';
import { type FlowContext, sourceOf, type TaskPlace } from '../context.ts';
import { shuffleStart } from '../inputs/positions.ts';
import { START_AFRESH, Stall } from '../problems.ts';
import { type Checkpoint, decodeCheckpoint, latestTimeOf } from '../state/records.ts';
import type { InputCheckpoint, InputPosition } from '../state/records.ts';

export function cutLost(topic: string, fate: string): Stall {
  return new Stall(
    'StateLost',
    `The flow is starting from the state in ${topic}, which ${fate}. If it was a snapshot, import it again. ${START_AFRESH}`,
  );
}

/** The flow that a generation takes its state from, as its cut tells of it. */
export class Predecessor {
  readonly topic: string;
  readonly width: number;
  readonly shares: readonly Share[];
  readonly inheritance: Inheritance;
  private readonly checkpoints: readonly (Checkpoint & { readonly stage: number })[];

  static async read(cluster: Cluster, { topic, sealedAt }: SealedCut): Promise<Predecessor> {
    const marks = await CutMarks.read(cluster, topic);
    if (marks?.sealedAt !== sealedAt) throw cutLost(topic, 'is gone, or now holds another');
    if (!marks.isWhole) throw cutLost(topic, 'has lost records');
    return new Predecessor(marks);
  }

  private constructor({ topic, header, shares, spec: before }: CutMarks) {
    this.topic = topic;
    this.width = header!.width;
    this.shares = shares;
    this.checkpoints = shares.map(({ stage, checkpoint }) => ({ ...decodeCheckpoint(checkpoint), stage }));
    const tasks = this.checkpoints.map(({ stage, watermark, clock, settled, stageProgress, nextId }, index) => ({
      stage,
      task: shares[index]!.task,
      time: { watermark, clock, settled },
      progress: stageProgress,
      nextId,
    }));
    const latestEventTime = sourcesOf(before).map(({ time }, source) => {
      const times = this.positionsOf(source).map((at) => latestTimeOf(at, parseDuration(time.maxOutOfOrder)));
      return times.reduce((a, b) => Math.max(a, b), -Infinity);
    });
    this.inheritance = { before, tasks, latestEventTime };
  }

  /** What a task of the new generation stands on before it has taken any row. */
  firstCheckpoint(context: FlowContext, place: TaskPlace): Checkpoint {
    const { plan, installation, shape } = context;
    const { time, progress, nextId } = plan.inherit(place.stage, place.partition, this.inheritance);
    const inputs = sourceOf(context, place.stage) ? this.sourceInputs(context, place) : shuffleStart(context, place);
    const totals = { nextId, floor: nextId, checksum: 0 };
    const copy = { slot: 0, offset: 0, pieces: 0 };
    return { ...inputs, ...time, ...totals, installation, shape, stageProgress: progress, idle: false, copy };
  }

  private positionsOf(source: number | undefined): InputPosition[] {
    return this.checkpoints.flatMap(({ stage, inputs }) => (stage === source ? inputs : []));
  }

  /** Positions follow the topic. One that is new gets none, and so starts at `startFrom`. */
  private sourceInputs(context: FlowContext, { stage, partition: task }: TaskPlace): InputCheckpoint {
    const { spec, topics } = sourceOf(context, stage)!;
    const { maxTasks } = context.plan.stages[stage]!;
    const inputs: InputPosition[] = [];
    const firstPartitions: Record<string, number> = {};
    let stopAt = spec.stopAt ?? '';
    for (const topic of spec.topics) {
      const former = formerSource(this.inheritance.before, context.spec, stage, topic);
      const last = this.checkpoints.find((checkpoint) => checkpoint.stage === former);
      inputs.push(...this.positionsOf(former).filter((at) => at.topic === topic && at.partition % maxTasks === task));
      firstPartitions[topic] = last?.firstPartitions[topic] ?? topics.get(topic).partitions;
      stopAt = last?.stopAt ?? stopAt;
    }
    return { inputs, upstream: [], firstPartitions, stopAt };
  }
}
