// Warnings that come of comparing a flow with the record of its state.
import { checkFlow } from '../../api/check.ts';
import { sinksOf, sourcesOf } from '../../api/endpoints.ts';
import type { FlowSpec } from '../../api/flow.ts';
import { sinkPath, sourcePath } from '../../api/paths.ts';
import { formatProblem, type Problem } from '../../api/problem.ts';
import { resolveFlow } from '../../api/resolve-kafka.ts';
import type { SeenSink, StateRecord } from '../../api/status.ts';
import { addedToGlobalWindows, stateShape, type StateShape } from '../../engine/plan/shape.ts';
import type { ResolvedFlow } from '../context.ts';
import { canonicalJson } from '../digest.ts';
import { acceptedOf, toAccepted } from './accepted.ts';

export function recordWarnings(flow: ResolvedFlow, record: StateRecord | undefined): string[] {
  if (!record) return [];
  return [
    ...(record.completed ? editsAfterCompletion(flow, record) : unusedStartFrom(flow, record)),
    ...recreatedSinks(record),
    ...partialAggregates(record),
  ];
}

/** What to record once a state version's tasks run. */
export function startsOf(spec: FlowSpec): Pick<StateRecord, 'startedFrom' | 'othersStartedFrom'> {
  const [startedFrom, ...others] = sourcesOf(spec).map(({ startFrom }) => startFrom);
  return { startedFrom, othersStartedFrom: unlessEmpty(others) };
}

/** What to record when a move takes the state to `spec`. Starts go by a source's place, and a new step lacks nothing. */
export function notesAfterMove(record: StateRecord, spec: FlowSpec): Partial<StateRecord> {
  const before = acceptedOf(record).spec;
  const isOfOldStep = (field: string): boolean =>
    before.steps.some(({ name }) => field.startsWith(`spec.steps[${name}].`));
  return {
    ...(!hasSameSources(before, spec) && { startedFrom: undefined, othersStartedFrom: undefined }),
    addedAggregates: unlessEmpty(addedAggregates(record, spec)?.filter(isOfOldStep) ?? []),
  };
}

function hasSameSources(a: FlowSpec, b: FlowSpec): boolean {
  const [before, after] = [a, b].map((spec) => sourcesOf(spec).map(({ topics }) => topics.toSorted()));
  return canonicalJson(before) === canonicalJson(after);
}

/** What to record of the sinks' topics as they are now. */
export function seenSinks(
  record: StateRecord | undefined,
  now: readonly SeenSink[],
): Pick<StateRecord, 'sink' | 'otherSinks'> {
  const before = record ? sinksIn(record) : [];
  const [sink, ...others] = now.map((topic) => {
    const seen = before.find(({ name }) => name === topic.name);
    return seen && (seen.recreated || seen.id !== topic.id) ? { ...topic, recreated: true } : topic;
  });
  return { sink, otherSinks: unlessEmpty(others) };
}

/** What to record when `spec` takes the place of the accepted one: the aggregates that global windows began without. */
export function addedAggregates(record: StateRecord, spec: FlowSpec): string[] | undefined {
  const [before, after] = [stateShape(acceptedOf(record).spec), stateShape(spec)];
  const isAdded = (field: string): boolean =>
    !Object.hasOwn(before, field) || record.addedAggregates?.includes(field) === true;
  return unlessEmpty(Object.keys(after).filter((field) => isAdded(field) && lacking(after, [field], spec).length > 0));
}

function lacking(shape: StateShape, fields: readonly string[], spec: FlowSpec): Problem[] {
  return addedToGlobalWindows(
    Object.fromEntries(Object.entries(shape).filter(([field]) => !fields.includes(field))),
    spec,
  );
}

function partialAggregates(record: StateRecord): string[] {
  if (record.addedAggregates === undefined) return [];
  const { spec } = acceptedOf(record);
  return lacking(stateShape(spec), record.addedAggregates, spec).map(formatProblem);
}

function unlessEmpty<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}

function sinksIn({ sink, otherSinks = [] }: StateRecord): SeenSink[] {
  return sink ? [sink, ...otherSinks] : [];
}

function recreatedSinks(record: StateRecord): string[] {
  return sinksIn(record)
    .filter(({ recreated }) => recreated)
    .map(({ name }) => {
      const { spec } = acceptedOf(record);
      const path = sinkPath(
        spec,
        sinksOf(spec).findIndex(({ topic }) => topic === name),
      );
      return `spec.${path}.topic: The topic ${name} was deleted and made again, and the results that it held are not written again. To get them back, set a new stateVersion.`;
    });
}

function unusedStartFrom({ spec }: ResolvedFlow, record: StateRecord): string[] {
  // An added topic does start at startFrom.
  if (!hasSameSources(acceptedOf(record).spec, spec)) return [];
  const { version, startedFrom, othersStartedFrom = [] } = record;
  const starts = [startedFrom, ...othersStartedFrom];
  return sourcesOf(spec).flatMap(({ startFrom }, index) =>
    (starts[index] ?? startFrom) === startFrom
      ? []
      : `spec.${sourcePath(spec, index)}.startFrom: The edit has no effect, since stateVersion ${version} goes on from its checkpoints. To start from ${startFrom}, set a new stateVersion. Otherwise put back ${starts[index]}.`,
  );
}

function editsAfterCompletion(flow: ResolvedFlow, record: StateRecord): string[] {
  const old = withDefaults(flow, acceptedOf(record).spec);
  const { spec } = toAccepted(flow, undefined, '');
  const [oldSources, sources] = [sourcesOf(old), sourcesOf(spec)];
  const sameSources = oldSources.length === sources.length;
  const edited = [
    ...(sameSources ? sources : []).flatMap((source, index) =>
      differingFields(oldSources[index]!, source).map((field) => `spec.${sourcePath(spec, index)}.${field}`),
    ),
    ...differingFields(old, spec).flatMap((field) =>
      sameSources && (field === 'source' || field === 'sources') ? [] : `spec.${field}`,
    ),
  ];
  if (edited.length === 0) return [];
  return [
    `${edited.join(', ')}: The edit has no effect, since stateVersion ${record.version} has completed. To run the flow again, set a new stateVersion.`,
  ];
}

/** A field that a later release gives a default is no edit. */
function withDefaults({ apiVersion, kind, metadata: { name } }: ResolvedFlow, spec: FlowSpec): FlowSpec {
  const checked = checkFlow({ apiVersion, kind, metadata: { name }, spec }, { admitted: true });
  return Array.isArray(checked) ? spec : resolveFlow(checked, () => undefined).spec;
}

function differingFields<T extends object>(a: T, b: T): string[] {
  const fields = Object.keys({ ...a, ...b }) as (keyof T & string)[];
  return fields.filter((field) => canonicalJson(a[field]) !== canonicalJson(b[field])).sort();
}
