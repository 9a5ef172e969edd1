import type { FlowSpec } from '../../api/flow.ts';
import { catchUpsOf, donorOf, newDirectLookups } from './edits/current-rows.ts';
import { type EditRefusal, refusalsOf } from './edits/refusals.ts';
import { fieldOf, Succession } from './edits/succession.ts';
import { buildGraph, hasState } from './graph.ts';
import { incompatibleEdit, stateShape } from './shape.ts';
import { planStages } from './stages.ts';

export type EditVerdict =
  | { readonly kind: 'compatible' }
  | { readonly kind: 'move'; readonly fields: string[] }
  | ({ readonly kind: 'refusal' } & EditRefusal);

/**
 * Whether the state of one valid spec serves another as it lies, must be moved first, or cannot serve it.
 * It compiles nothing, so the operator may call it. The store and `kafka` are not judged here.
 */
export function judgeEdit(before: FlowSpec, after: FlowSpec): EditVerdict {
  const succession = successionOf(before, after);
  const widthChanges = before.shufflePartitions !== after.shufflePartitions;
  for (const refusal of refusalsOf(succession, widthChanges)) return { kind: 'refusal', ...refusal };
  const fields = [
    ...(widthChanges ? ['spec.shufflePartitions'] : []),
    ...sourceChanges(succession, after.sources ? 'spec.sources' : 'spec.source'),
    ...stepChanges(succession),
    ...catchUpsOf(succession).flatMap(({ readers }) =>
      readers.map((reader) => (reader.kind === 'step' ? fieldOf(reader) : after.sinks ? 'spec.sinks' : 'spec.sink')),
    ),
  ];
  const isRewired = (): boolean =>
    incompatibleEdit(stateShape(before), stateShape(after)) !== undefined || linksOf(before) !== linksOf(after);
  if (fields.length === 0 && isRewired()) fields.push('spec.steps');
  return fields.length === 0 ? { kind: 'compatible' } : { kind: 'move', fields: [...new Set(fields)] };
}

/** The old source whose positions this topic goes on from. With none, it starts at `startFrom`. */
export function formerSource(before: FlowSpec, after: FlowSpec, source: number, topic: string): number | undefined {
  const succession = successionOf(before, after);
  return succession.formerReaderOf(succession.after.sources[source]!, topic)?.index;
}

/** The old stages whose chunks a new stage needs. */
export function formerStages(before: FlowSpec, after: FlowSpec, stage: number): number[] {
  const succession = successionOf(before, after);
  const holders = [
    ...succession.keptSteps,
    ...newDirectLookups(succession).map((lookup) => [lookup, donorOf(lookup, succession)] as const),
  ];
  const stages = holders.flatMap(([step, old]) =>
    old !== undefined && succession.stageOf(step) === stage ? succession.formerStageOf(old) : [],
  );
  return [...new Set(stages)].sort((a, b) => a - b);
}

export function successionOf(before: FlowSpec, after: FlowSpec): Succession {
  return new Succession(buildGraph(before), buildGraph(after));
}

function sourceChanges(succession: Succession, listField: string): string[] {
  const { before, after } = succession;
  const changes = after.sources.flatMap((source) => {
    const old = succession.formerOf(source);
    if (old === undefined) return fieldOf(source);
    // A source's stage has its number.
    if (old.index !== source.index) return listField;
    return String(old.spec.topics.toSorted()) === String(source.spec.topics.toSorted())
      ? []
      : `${fieldOf(source)}.topics`;
  });
  return [...changes, ...before.sources.filter((old) => !succession.successorOf(old)).map(fieldOf)];
}

/** A table's rows are stored under its source's name, so they move when that changes. */
function stepChanges(succession: Succession): string[] {
  const { before, after } = succession;
  return [
    ...after.steps.filter((step) => hasState(step) && succession.formerOf(step)?.name !== step.name),
    ...before.steps.filter((old) => hasState(old) && !succession.successorOf(old)),
  ].map(fieldOf);
}

/** What checkpoints and packets assume of the stages. */
function linksOf(spec: FlowSpec): string {
  return JSON.stringify(planStages(spec).map(({ inputs, maxTasks, hasState }) => [inputs, maxTasks, hasState]));
}
