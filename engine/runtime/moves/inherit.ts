import { parseDuration } from '../../../api/duration.ts';
import type { FlowSpec } from '../../../api/flow.ts';
import type { CompiledFlow } from '../../plan/compiled.ts';
import { startTimesOf } from '../../plan/edits/start-times.ts';
import { isDealtByKey, Succession } from '../../plan/edits/succession.ts';
import { buildGraph, hasState, meetsOtherResults, type SourceNode, type StepNode } from '../../plan/graph.ts';
import type { StageTime } from '../../processors/step-time.ts';
import { decodeProgress, encodeProgress, type StageProgress, type StepProgress } from '../../state/progress.ts';
import { UNSTARTED } from '../../state/progress.ts';

/** What a task starts from, beside its rows. */
export interface TaskStart {
  readonly time: StageTime;
  readonly progress: Buffer;
  readonly nextId: number;
}

/** A task of the old generation, as its last checkpoint has it. */
export interface CutTask extends TaskStart {
  readonly stage: number;
  readonly task: number;
}

export interface Inheritance {
  readonly before: FlowSpec;
  /** All of them. */
  readonly tasks: readonly CutTask[];
  /** For each old source: no event that was read before the cut had a later time. Infinity if that is not known. */
  readonly latestEventTime: readonly number[];
}

type OldTask = CutTask & { readonly decoded: StageProgress };

/** Every new task of a flow asks the same of the same old ones. */
const decodedTasks = new WeakMap<Inheritance, readonly OldTask[]>();

export function inherit(flow: CompiledFlow, stage: number, task: number, from: Inheritance): TaskStart {
  const succession = new Succession(buildGraph(from.before), flow.graph);
  const { layoutAfter } = succession;
  const old = decodedTasks.get(from) ?? from.tasks.map((each) => ({ ...each, decoded: decodeProgress(each.progress) }));
  decodedTasks.set(from, old);
  const timesOf = (former: StepNode, tasks = old): StepProgress => highestOf(former.name, timesIn(tasks, former));
  const startTimes = startTimesOf(flow, succession, {
    latestEventTime: succession.before.sources.map((source) => latestTimeOf(source, from)),
    timesOf: (former) => ({ ...timesOf(former), watermark: timesOf(former).finiteWatermark }),
  });
  const ranks = paneRanksOf(succession, (former) => timesOf(former).paneRank, old);

  /** The old tasks whose rows of a step may come here. */
  const holdersOf = (step: StepNode, former: StepNode): readonly OldTask[] => {
    const all = old.filter((each) => each.stage === succession.formerStageOf(former));
    return isDealtByKey(step, layoutAfter) ? all : all.filter((each) => each.task === task);
  };
  const here = succession.after.steps.filter((step) => hasState(step) && succession.stageOf(step) === stage);
  const holders = new Set<OldTask>();
  const steps = here.flatMap((step) => {
    const former = succession.formerOf(step);
    const own = former === undefined ? [] : holdersOf(step, former);
    for (const holder of own) holders.add(holder);
    const shared = { wholeAfter: startTimes.get(step.name)!, paneRank: ranks.get(step) };
    const stored = own.flatMap(({ decoded }) => decoded.steps);
    // A step that takes events in order, and a lookup with a time, each keep a second time under a label.
    return ['', '/ordered', '/horizon'].flatMap((label) => {
      const times = stored.filter(({ name }) => name === former!.name + label);
      const isKept = label === '' || times.length > 0 || (label === '/ordered' && flow.steps[step.index]!.inEventOrder);
      return isKept ? { ...highestOf(step.name + label, times), ...shared } : [];
    });
  });

  const root = layoutAfter.roots[stage]!;
  const formerRoot = succession.formerOf(root);
  const ofRoot =
    formerRoot === undefined ? [] : old.filter((each) => each.stage === succession.formerStageOf(formerRoot));
  const peers = here.length > 0 ? [...holders] : ofRoot;
  const rootWatermark = (): number =>
    root.kind === 'step' ? steps[0]!.watermark : lowest(peers.map(({ time }) => time.watermark));
  const keepsOwnKeys = root.kind === 'source' && holders.size > 0;
  return {
    time: {
      watermark: rootWatermark(),
      clock: highest(
        (peers.length > 0 ? peers : old).map(({ time }) => time.clock),
        0,
      ),
      settled: lowest(peers.map(({ time }) => time.settled)),
    },
    progress: encodeProgress({
      outputWatermark: -Infinity,
      marksBytes: (keepsOwnKeys ? peers : old).every(({ decoded }) => decoded.marksBytes),
      steps,
      sourceRanks: sourceRanksOf(succession, old),
      lateBefore: succession.keptSteps
        .filter(([step]) => step !== root && layoutAfter.roots.includes(step))
        .map(([{ name }, former]) => ({ name, watermark: timesOf(former).watermark })),
    }),
    // A window's parts are tied to it by numbers below this, so those that it is given here cannot be the same.
    nextId: highest(
      [...holders].map(({ nextId }) => nextId),
      0,
    ),
  };
}

/** The clock bounds it too, which matters once a partition has ended, and its position no longer tells. */
function latestTimeOf({ index, spec: { time } }: SourceNode, { tasks, latestEventTime }: Inheritance): number {
  const clock = highest(
    tasks.flatMap((each) => (each.stage === index ? each.time.clock : [])),
    -Infinity,
  );
  return time.domain === 'Processing'
    ? clock
    : Math.min(latestEventTime[index]!, clock + parseDuration(time.maxFuture));
}

function timesIn(tasks: readonly OldTask[], step: StepNode): StepProgress[] {
  return tasks.flatMap(({ decoded }) => decoded.steps.filter(({ name }) => name === step.name));
}

/** The tasks of a shuffled stage agree on all of it but their counts of panes. */
function highestOf(name: string, times: readonly StepProgress[]): StepProgress {
  const of = (field: 'watermark' | 'clock' | 'finiteWatermark' | 'expired' | 'panes' | 'wholeAfter'): number =>
    highest(
      times.map((time) => time[field]),
      UNSTARTED[field],
    );
  return {
    name,
    watermark: of('watermark'),
    clock: of('clock'),
    finiteWatermark: of('finiteWatermark'),
    expired: of('expired'),
    panes: of('panes'),
    wholeAfter: of('wholeAfter'),
    paneRank: times.find(({ paneRank }) => paneRank !== undefined)?.paneRank,
  };
}

/** Stored rows are named by these ranks, so a step keeps its own wherever it now stands, and no other takes it. */
function paneRanksOf(
  succession: Succession,
  rankOf: (former: StepNode) => number | undefined,
  old: readonly OldTask[],
): Map<StepNode, number> {
  let next =
    highest(
      old.flatMap(({ decoded }) => decoded.steps.map(({ paneRank = -1 }) => paneRank)),
      -1,
    ) + 1;
  const ranks = new Map<StepNode, number>();
  for (const step of succession.after.steps.filter(hasState)) {
    const former = succession.formerOf(step);
    const kept = former && rankOf(former);
    if (kept !== undefined && ![...ranks.values()].includes(kept)) ranks.set(step, kept);
    else if (kept !== undefined || meetsOtherResults(step)) ranks.set(step, next++);
  }
  return ranks;
}

/** The same for sources. */
function sourceRanksOf(succession: Succession, old: readonly OldTask[]): number[] {
  const stored = old.find(({ decoded }) => decoded.sourceRanks.length > 0)?.decoded.sourceRanks;
  const ranks = stored ?? succession.before.sources.map(({ index }) => index);
  let next = Math.max(...ranks) + 1;
  return succession.after.sources.map((source) => {
    const former = succession.formerOf(source);
    return former === undefined ? next++ : ranks[former.index]!;
  });
}

function highest(values: readonly number[], least: number): number {
  return values.reduce((a, b) => Math.max(a, b), least);
}

function lowest(values: readonly number[]): number {
  return values.length === 0 ? -Infinity : values.reduce((a, b) => Math.min(a, b));
}
