import type { StageLink } from '../../engine/plan.ts';
import type { Stage } from '../../engine/stage.ts';
import { NO_PROGRESS, type Progress } from '../../engine/time/watermarks.ts';
import type { Committed } from '../../kafka/transactions.ts';
import { type FlowContext, type TaskPlace, tasksOf } from '../context.ts';
import { feedsLookup, leadsToMerge, stagesFrom } from '../topology.ts';
import type { Outputs, Tally } from './outputs.ts';
import { UnreadPackets } from './unread-packets.ts';

/** How often an idle task speaks when no watermark seems to move. What it knows of the others may be stale. */
const QUIET_REPORT_MS = 20_000;
/** With more of its allowance of unread packets used up, a task needs the next stage to commit as usual. */
const CROWDED = 0.5;

/** One link out of the task's stage. */
interface Outlet {
  readonly link: StageLink;
  readonly hasTimeouts: boolean;
  readonly feedsLookup: boolean;
  readonly leadsToMerge: boolean;
  told: Progress | undefined;
}

/** What a task has to tell each of its links, in their order. */
export type Onward = readonly Progress[];

/** A task's dealings with the stages after it: the progress that it tells, and how far it may run ahead. */
export class Downstream {
  private readonly context: FlowContext;
  private readonly place: TaskPlace;
  private readonly tasks: number;
  private readonly readsSource: boolean;
  private readonly outlets: readonly Outlet[];
  /** By the stage that reads them. */
  private readonly unread: ReadonlyMap<number, UnreadPackets>;

  constructor(context: FlowContext, place: TaskPlace) {
    const { plan, names, peers } = context;
    const { stages } = plan;
    const { outputs, source } = stages[place.stage]!;
    this.context = context;
    this.place = place;
    this.tasks = tasksOf(context, place.stage);
    this.readsSource = source !== undefined;
    this.outlets = outputs.map((link) => ({
      link,
      hasTimeouts: stagesFrom(stages, link.to).some((stage) => stage.hasClockTimeouts),
      feedsLookup: feedsLookup(stages, link),
      leadsToMerge: leadsToMerge(stages, link.to),
      told: undefined,
    }));
    this.unread = new Map(outputs.map(({ to }) => [to, new UnreadPackets(peers, names.shuffleTopic(to))]));
  }

  /** Whether a later stage is so far behind that this task should wait for it. */
  get congested(): boolean {
    for (const packets of this.unread.values()) if (packets.fullness > 1) return true;
    return false;
  }

  /** What each link's receiver may assume, given this stage and the merged progress of its inputs. */
  progressOf(stage: Stage, { owed: owedBefore, loading, reach, behind, ...merged }: Progress): Onward {
    const owedHere = merged.idle ? stage.earliestOwed : Infinity;
    return this.outlets.map(({ link, leadsToMerge, feedsLookup }) => {
      const watermark = stage.watermarkOf(link);
      // A stage that is behind its input may still have rows to expire.
      const sent =
        reach && watermark < merged.watermark ? { ...reach, watermark: Math.min(watermark, reach.watermark) } : reach;
      const paced = behind ? { ...merged, behind, crowded: this.unread.get(link.to)!.fullness > CROWDED } : merged;
      const input = feedsLookup ? { ...paced, loading, reach: sent } : paced;
      // With one source, all tasks after a shuffle move together, and none need be left out.
      if (!input.idle || !leadsToMerge)
        return { ...input, watermark, idle: input.idle && this.readsSource && owedHere === Infinity };
      // What an earlier stage owes comes out of this one as far behind as its watermark does.
      const passedOn = owedBefore === undefined ? Infinity : owedBefore - (input.watermark - watermark);
      const owed = Math.min(owedHere, Number.isNaN(passedOn) ? watermark : passedOn);
      return { ...input, watermark, owed: owed === Infinity ? undefined : Math.max(watermark, owed) };
    });
  }

  isNews(onward: Onward): boolean {
    return this.outlets.some((outlet, index) => this.isNewsTo(outlet, onward[index]!));
  }

  firesWindows(stage: Stage, onward: Onward): boolean {
    return this.outlets.some(({ link, told = NO_PROGRESS }, index) => {
      const { watermark } = onward[index]!;
      return watermark > told.watermark && stage.firesDownstream(link, told.watermark, watermark);
    });
  }

  /** Call after the stage's flush, so that it follows every packet that it covers. */
  tell(onward: Onward, outputs: Outputs): void {
    this.outlets.forEach((outlet, index) => {
      const progress = onward[index]!;
      if (!this.isNewsTo(outlet, progress)) return;
      const { from, to, port } = outlet.link;
      const link = this.context.plan.stages[to]!.inputs.length > 1 ? { stage: from, port } : undefined;
      outputs.progress(to, { ...link, task: this.place.partition, tasks: this.tasks, progress });
      outlet.told = progress;
    });
  }

  delivered({ packets }: Tally, committed: Committed): void {
    for (const [stage, sent] of packets) this.unread.get(stage)!.add(sent, committed);
  }

  private isNewsTo({ told, hasTimeouts, feedsLookup }: Outlet, progress: Progress): boolean {
    const { watermark, idle, settled, owed, loading, reach, barrier, behind, crowded } = progress;
    if (told?.barrier !== barrier || told?.behind !== behind || told?.crowded !== crowded) return true;
    if (told?.watermark !== watermark || told.idle !== idle || told.owed !== owed || told.loading !== loading)
      return true;
    if (told.reach?.watermark !== reach?.watermark) return true;
    if (!(settled > told.settled) && told.reach?.settled === reach?.settled) return false;
    if (hasTimeouts) return true;
    if (!idle && !feedsLookup) return false;
    // After a shuffle, `settled` moves only when a source's task has had cause to speak.
    if (!this.readsSource) return true;
    // The next stage needs such a task's word only to confirm another's watermark, or to advance its own.
    const { sources, peers } = this.context;
    const isAwaited = sources.some(({ time }) => time.whenIdle === 'Advance') || peers.hasMovedSince(told.settled);
    return isAwaited || settled - told.settled >= QUIET_REPORT_MS;
  }
}
