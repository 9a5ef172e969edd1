import { sinksOf, sourcesOf } from '../../api/endpoints.ts';
import type { FlowSpec } from '../../api/flow.ts';
import { formatProblem } from '../../api/problem.ts';
import { successionOf } from '../../engine/plan/edit.ts';
import { catchUpsOf, newDirectLookups } from '../../engine/plan/edits/current-rows.ts';
import { holdsEvents, lineagesAt } from '../../engine/plan/edits/lineage.ts';
import { hasPast, leavesResultsOut } from '../../engine/plan/edits/refusals.ts';
import type { Succession } from '../../engine/plan/edits/succession.ts';
import {
  hasState,
  MAIN_PORT,
  type Producer,
  reachable,
  type SinkNode,
  type SourceNode,
  type StepNode,
} from '../../engine/plan/graph.ts';
import { addedToGlobalWindows, stateShape } from '../../engine/plan/shape.ts';

export interface Consequences {
  readonly openWindows: 'Kept' | 'SomeDropped' | 'Dropped';
  /** Whether a topic may be given results that it has had before. */
  readonly resultsRepeat: boolean;
  readonly notes: readonly string[];
}

/** Of an edit that keeps the state. */
export function ofEdit(before: FlowSpec, after: FlowSpec): Consequences {
  const succession = successionOf(before, after);
  const removed = succession.before.steps.filter((old) => hasState(old) && !old.table && !succession.successorOf(old));
  const added = succession.after.steps.filter((step) => hasState(step) && !step.table && !succession.formerOf(step));
  const readers = catchUpsOf(succession).flatMap(({ readers }) => readers);
  const givenRows = new Set([...readers, ...newDirectLookups(succession)]);
  const oldTopics = new Set(sinksOf(before).map(({ topic }) => topic));
  const reachesOldTopic = (node: Producer | SinkNode): boolean =>
    [node, ...reachable(node, 'downstream')].some((each) => each.kind === 'sink' && oldTopics.has(each.spec.topic));
  const rereaders = succession.after.sources.filter((source) => rereads(source, succession));
  const isWindow = ({ spec }: StepNode): boolean => spec.window !== undefined;
  const keepsWindows = succession.keptSteps.some(([step]) => isWindow(step));
  return {
    openWindows: !removed.some(isWindow) ? 'Kept' : keepsWindows ? 'SomeDropped' : 'Dropped',
    resultsRepeat: [...rereaders, ...readers].some(reachesOldTopic),
    notes: [
      ...succession.after.sources.flatMap((source) => [...sourceNotes(source, succession)]),
      ...removed.map(removalNote),
      ...added.flatMap((step) => [...newStepNotes(step, succession, givenRows.has(step))]),
      ...Array.from(givenRows, (reader) => `${nameOf(reader)} is first given the current rows.`),
      ...succession.keptSteps.flatMap(([step, former]) => aggregateNotes(step, former)),
      ...succession.keptSteps.flatMap(([step, former]) => newInputNotes(step, former, succession)),
      ...addedToGlobalWindows(stateShape(before), after).map(formatProblem),
    ],
  };
}

/** Of another `stateVersion`. `resumes` says that its state is known to have been retained. */
export function ofNewVersion(before: FlowSpec, after: FlowSpec, resumes: boolean): Consequences {
  const starts = [...new Set(sourcesOf(after).map(({ startFrom }) => startFrom))];
  const { restoreFrom } = after;
  const start = restoreFrom
    ? `from the snapshot ${restoreFrom.snapshot}`
    : `from empty state, at ${starts.join(' and ')}`;
  const goesBack = resumes || restoreFrom !== undefined || starts.some((each) => each !== 'Latest');
  return {
    openWindows: 'Dropped',
    resultsRepeat: goesBack && sinksOf(after).some(({ topic }) => sinksOf(before).some((old) => old.topic === topic)),
    notes: [
      resumes
        ? 'It goes on from where that version stopped.'
        : `Unless that version has run before, it starts ${start}.`,
    ],
  };
}

function addedTopics(source: SourceNode, succession: Succession): string[] {
  return source.spec.topics.filter((topic) => succession.formerReaderOf(source, topic) === undefined);
}

function rereads(source: SourceNode, succession: Succession): boolean {
  const wasRead = (topic: string): boolean => succession.before.sources.some(({ spec }) => spec.topics.includes(topic));
  return source.spec.startFrom !== 'Latest' && addedTopics(source, succession).some(wasRead);
}

function* sourceNotes(source: SourceNode, succession: Succession): Iterable<string> {
  const { startFrom, stopAt, topics, table } = source.spec;
  const old = succession.formerOf(source)?.spec;
  const added = addedTopics(source, succession);
  const feedsOld = [...reachable(source, 'downstream')].some(
    (node) => node.kind === 'step' && !node.table && succession.formerOf(node) !== undefined,
  );
  const risk =
    feedsOld && !table && startFrom !== 'Latest' ? ' Its history may be late, and then goes to the dead letters.' : '';
  for (const topic of added) yield `The topic ${topic} starts at ${startFrom}.${risk}`;
  if (old === undefined) return;
  for (const topic of table ? old.topics.filter((each) => !topics.includes(each)) : []) {
    yield `The rows that came from the topic ${topic} stay in the table "${source.name}".`;
  }
  if (old.startFrom !== startFrom && added.length === 0) {
    yield `The new startFrom of "${source.name}" has no effect, since it goes on from its checkpoints.`;
  }
  if (old.stopAt !== undefined && old.stopAt !== stopAt) {
    yield `The workers refuse the new stopAt of "${source.name}" if a partition has reached the old one.`;
  }
}

function removalNote(old: StepNode): string {
  const lost = [
    ...(old.spec.window ? ['its open windows'] : []),
    ...(holdsEvents(old) ? ['the events that wait in it'] : []),
  ];
  return `${nameOf(old)} loses its state${lost.length > 0 ? `, and ${lost.join(' and ')} give no result` : ''}.`;
}

function* newStepNotes(step: StepNode, succession: Succession, isGivenRows: boolean): Iterable<string> {
  const { window, lookup } = step.spec;
  if (leavesResultsOut(step, succession)) {
    const what =
      window && !window.trailing ? 'a window that began before it did' : 'an event that would look back past the edit';
    yield `${nameOf(step)} is new, and gives no result for ${what}.`;
    const feedsWindow = [...reachable(step, 'downstream')].some((node) => node.kind === 'step' && node.spec.window);
    if (window?.session && feedsWindow)
      yield 'Later windows lack the sessions that are under way at the edit, however long those last.';
  } else if (!isGivenRows && lookup === undefined && hasPast([step], succession)) {
    yield `${nameOf(step)} is new, and knows nothing of the events before the edit.`;
  }
}

function newInputNotes(step: StepNode, former: StepNode, succession: Succession): string[] {
  const [now, then] = [step, former].map((each) => lineagesAt(each, MAIN_PORT).map(({ source }) => source));
  const gains = (source: SourceNode): boolean =>
    now!.filter((each) => each === source).length > then!.filter((old) => old === succession.formerOf(source)).length;
  return [...new Set(now)]
    .filter((source) => gains(source) && hasPast([source], succession))
    .map(({ name }) => `${nameOf(step)} gains events of "${name}" from the edit on. Its state lacks the earlier ones.`);
}

function aggregateNotes(step: StepNode, { spec: { aggregates: known = {} } }: StepNode): string[] {
  const added = step.spec.window?.global ? [] : Object.keys(step.spec.aggregates ?? {});
  return added
    .filter((name) => !Object.hasOwn(known, name))
    .map((name) => `The new aggregate ${name} of "${step.name}" is null in the windows that are open.`);
}

function nameOf(node: StepNode | SinkNode): string {
  return node.kind === 'step' ? `The step "${node.name}"` : `The sink ${node.spec.topic}`;
}
