import { sinksOf } from '../../api/endpoints.ts';
import type { Stage } from '../../engine/stage.ts';
import { NO_PROGRESS, type Progress } from '../../engine/time/watermarks.ts';
import { type FlowContext, type TaskPlace, tasksOf } from '../context.ts';
import { sourcesBehind } from '../topology.ts';
import type { Note } from './peers.ts';
import { type ResultsNote, resultsNote, topicTag } from './results-watermark.ts';

/** Some of the flow's sinks, whose readers go by one watermark. */
interface SinkSet {
  /** Those of them that this task writes. */
  readonly sinks: readonly number[];
  /** The stages that write any of them. */
  readonly stages: readonly number[];
  /** Whether the task says when it is idle. With one source, all tasks after a shuffle move together anyway. */
  readonly mayIdle: boolean;
  told: Progress;
}

/** What one task says of how far it has committed its results. */
export class ResultsNotes {
  private readonly context: FlowContext;
  private readonly place: TaskPlace;
  private readonly all: SinkSet | undefined;
  private readonly byTag = new Map<string, SinkSet>();

  constructor(context: FlowContext, place: TaskPlace) {
    const tags = sinksOf(context.spec).map(({ topic }) => topicTag(topic));
    this.context = context;
    this.place = place;
    this.all = this.setOf(() => true);
    for (const tag of new Set(tags).size > 1 ? tags : []) {
      const set = this.setOf((sink) => tags[sink] === tag);
      if (set !== undefined) this.byTag.set(tag, set);
    }
  }

  get notes(): Pick<Note, 'results' | 'sinks'> {
    const byTag = Array.from(this.byTag, ([tag, set]) => [tag, this.noteOf(set)] as const);
    return {
      results: this.all && this.noteOf(this.all),
      sinks: byTag.length > 0 ? Object.fromEntries(byTag) : undefined,
    };
  }

  /** Call only while the task has nothing to commit, with the merged progress of its inputs. */
  update(stage: Stage, input: Progress): void {
    if (this.all === undefined) return;
    const owesNothing = input.idle && input.owed === undefined && stage.earliestOwed === Infinity;
    for (const set of [this.all, ...this.byTag.values()]) {
      const { told } = set;
      const idle = owesNothing && set.mayIdle;
      const watermark = Math.min(...set.sinks.map((sink) => stage.sinkWatermark(sink)));
      // An idle task speaks again only to confirm another's watermark, so that a quiet flow commits no offsets.
      const isAwaited = idle && this.context.peers.hasMovedSince(told.settled);
      if (isAwaited || idle !== told.idle || watermark !== told.watermark) set.told = { ...input, watermark, idle };
    }
  }

  /** Undefined if this task writes none of them. */
  private setOf(includes: (sink: number) => boolean): SinkSet | undefined {
    const all = this.context.plan.stages;
    const own = all[this.place.stage]!;
    const sinks = own.sinks.filter(includes);
    if (sinks.length === 0) return undefined;
    const stages = all.filter((stage) => stage.sinks.some(includes)).map(({ index }) => index);
    const sources = new Set(stages.flatMap((stage) => sourcesBehind(all, stage)));
    return { sinks, stages, mayIdle: own.source !== undefined || sources.size > 1, told: NO_PROGRESS };
  }

  /** The stages take turns at the numbers, so that no task's number changes when a source grows. */
  private noteOf({ stages, told }: SinkSet): ResultsNote {
    const { stage, partition } = this.place;
    const tasks = stages.reduce((sum, each) => sum + tasksOf(this.context, each), 0);
    return resultsNote({ task: partition * stages.length + stages.indexOf(stage), tasks }, told);
  }
}
