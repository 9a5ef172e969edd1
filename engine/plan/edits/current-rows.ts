import { type Edge, hasState, lookupSideOf, MAIN_PORT, OTHER_PORT, type Producer } from '../graph.ts';
import { producersOf, reachable, type SinkNode, type StepNode } from '../graph.ts';
import { aggregatesUpdates, repeatsPanes, replacesPanes } from '../updates.ts';
import type { Succession } from './succession.ts';

/** The new readers of a step that gives updates, which must first be given its current rows. */
export interface CatchUp {
  readonly step: StepNode;
  /**
   * `rows`: a table's. `panes`: the last panes as older readers saw them, which is how they will be taken back.
   * `windows`: panes made afresh from the open windows that have reported.
   */
  readonly from: 'rows' | 'panes' | 'windows';
  /** Every edge on the way to those readers, and no other. */
  readonly edges: ReadonlySet<Edge>;
  readonly readers: readonly (StepNode | SinkNode)[];
}

export function catchUpsOf(succession: Succession): CatchUp[] {
  return succession.keptSteps.flatMap(([step, former]): CatchUp[] => {
    if (step.table === undefined && !(repeatsPanes(step) && repeatsPanes(former))) return [];
    const ends = endsOf(step);
    const fresh = ends.filter((end) => isNewReader(end, step, succession));
    if (step.table !== undefined) return catchUp(step, 'rows', fresh);
    const hasOldReader = ends.some((end) => takesPanes(end) && succession.formerOf(end.to as StepNode) !== undefined);
    const hasPanes = hasOldReader && replacesPanes(former);
    const [steps, sinks] = [fresh.filter(takesPanes), fresh.filter(({ to }) => to.kind === 'sink')];
    return [
      ...catchUp(step, 'panes', hasPanes ? steps : []),
      ...catchUp(step, 'windows', hasPanes ? sinks : [...steps, ...sinks]),
    ];
  });
}

/** The new lookups that take a table's changes straight from a source that has been read before. */
export function newDirectLookups(succession: Succession): StepNode[] {
  return succession.after.steps.filter((step) => {
    const table = directTableOf(step);
    return table && succession.formerOf(step) === undefined && succession.formerReadersOf(table).length > 0;
  });
}

/** The old step that has the rows of such a lookup's table: the one that kept them, or another lookup. */
export function donorOf(lookup: StepNode, succession: Succession): StepNode | undefined {
  const readers = succession
    .formerOf(directTableOf(lookup)!)!
    .outputs.flatMap(({ to }) => (to.kind === 'step' ? to : []));
  const isWhole = (other: StepNode): boolean =>
    other.spec.lookup?.within === undefined && lookupSideOf(other) === lookupSideOf(lookup);
  return readers.find((reader) => reader.table === undefined && isWhole(reader)) ?? readers.find(({ table }) => table);
}

function directTableOf(step: StepNode): Extract<Producer, { kind: 'source' }> | undefined {
  const [other] = producersOf(step, OTHER_PORT);
  return other?.kind === 'source' && other.spec.table !== undefined ? other : undefined;
}

function takesPanes({ to, port }: Edge): boolean {
  return to.kind === 'step' && (port === OTHER_PORT ? to.spec.lookup !== undefined : aggregatesUpdates(to));
}

/** The edges by which a step's results come to a sink or to the next step with state. */
function endsOf(step: StepNode): Edge[] {
  const edges = new Set(step.outputs);
  for (const { to } of edges) if (isOnTheWay(to)) for (const next of to.outputs) edges.add(next);
  return [...edges].filter(({ to }) => !isOnTheWay(to));
}

function isOnTheWay(node: Producer | SinkNode): node is StepNode {
  return node.kind === 'step' && !hasState(node);
}

function isNewReader({ to, port }: Edge, step: StepNode, succession: Succession): boolean {
  if (to.kind === 'step') {
    // What a new step hands on to an old one, that one has had already.
    const isOld = (node: Producer | SinkNode): boolean => node.kind === 'step' && !!succession.formerOf(node);
    return !isOld(to) && !(port === MAIN_PORT && [...reachable(to, 'downstream')].some(isOld));
  }
  const sinksOf = (node: StepNode): SinkNode[] => endsOf(node).flatMap((end) => (end.to.kind === 'sink' ? end.to : []));
  const old = sinksOf(succession.formerOf(step)!);
  // To point a flow's one sink of windows at another topic only redirects the results to come.
  const isRedirected = step.table === undefined && old.length === 1 && succession.after.sinks.length === 1;
  return !isRedirected && !old.some(({ spec }) => spec.topic === to.spec.topic);
}

function catchUp(step: StepNode, from: CatchUp['from'], ends: readonly Edge[]): CatchUp[] {
  const downstream = reachable(step, 'downstream');
  const edges = new Set(ends);
  for (const edge of edges) {
    if (!isOnTheWay(edge.from)) continue;
    for (const input of edge.from.inputs) {
      if (input.from === step || (isOnTheWay(input.from) && downstream.has(input.from))) edges.add(input);
    }
  }
  return ends.length === 0 ? [] : [{ step, from, edges, readers: [...new Set(ends.map(({ to }) => to))] }];
}
