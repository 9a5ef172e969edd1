import type { StepSpec } from '../../api/step.ts';
import type { RemovalCause } from '../events/event.ts';
import { type Edge, givesPanes, hasState, lookupSideOf, MAIN_PORT, OTHER_PORT } from './graph.ts';
import { type Port, type Producer, producersOf, type StepNode } from './graph.ts';
import { canBeLate, millis } from './window.ts';

/** What travels beside new rows: a row that goes, or the retraction pane of a `Retracting` step. */
export type Undoing = RemovalCause | 'retraction';

/** The fields that make a step report a window more than once, each pane in place of the last. */
export function repeatingFields(spec: StepSpec): string[] {
  if (spec.window === undefined || spec.accumulation === 'Discarding') return [];
  return [
    ...(spec.trigger?.early === undefined ? [] : ['trigger.early']),
    ...(canBeLate(spec) && millis(spec.allowedLateness, 0) > 0 ? ['allowedLateness'] : []),
  ];
}

export function repeatsPanes(step: StepNode): boolean {
  return givesPanes(step) && repeatingFields(step.spec).length > 0;
}

/** The tables, and the steps with repeated panes, whose updates a node gives. */
function updatersBehind(node: Producer): StepNode[] {
  const found = new Set([node]);
  for (const each of found) {
    if (each.kind === 'step' && !hasState(each)) for (const from of producersOf(each)) found.add(from);
  }
  const steps = [...found].filter((each) => each.kind === 'step');
  return steps.filter((step) => step.table !== undefined || repeatsPanes(step));
}

export function updatersAt(step: StepNode, port: Port): StepNode[] {
  return [...new Set(producersOf(step, port).flatMap(updatersBehind))];
}

/** Whether the step's window holds the current rows of its input, and not all that ever came. */
export function aggregatesUpdates(step: StepNode): boolean {
  return step.spec.window !== undefined && updatersAt(step, MAIN_PORT).length > 0;
}

/** Whether a step with a window must remember its panes, to take them back from a later step. */
export function replacesPanes(step: StepNode): boolean {
  return (
    givesPanes(step) && updatersBehind(step).length > 0 && step.outputs.some((edge) => takenAt(edge).includes('pane'))
  );
}

export function givenBy(node: Producer): Undoing[] {
  return updatersBehind(node).flatMap((step): Undoing[] => {
    if (step.table !== undefined) return ['change', 'expiry', 'endOfInput', 'absent'];
    const retractions = step.spec.accumulation === 'Retracting' ? (['retraction'] as const) : [];
    return replacesPanes(step) ? ['pane', ...retractions] : [...retractions];
  });
}

/** What is of use to anything that an edge leads to. */
export function takenAt(edge: Edge): Undoing[] {
  const edges = new Set([edge]);
  const taken = new Set<Undoing>();
  for (const each of edges) {
    if (each.to.kind === 'step' && !hasState(each.to)) for (const next of each.to.outputs) edges.add(next);
    else for (const undoing of takenBy(each)) taken.add(undoing);
  }
  // It has no value for a step to work on.
  if (edges.size > 1) taken.delete('absent');
  return [...taken];
}

function takenBy({ to, port }: Edge): Undoing[] {
  if (to.kind === 'sink') return ['change', 'expiry', 'retraction'];
  if (port === OTHER_PORT && to.spec.lookup !== undefined) {
    if (lookupSideOf(to) === 'untimedTable') return ['change', 'expiry'];
    // An older change may yet bring the absent row. Having no value, it can be known only by the table's own key.
    return ['change', 'expiry', 'endOfInput', 'pane', ...(to.spec.lookup.key ? [] : (['absent'] as const))];
  }
  if (!aggregatesUpdates(to)) return ['retraction'];
  return to.spec.window?.global === undefined ? ['change', 'pane'] : ['change', 'pane', 'expiry'];
}

/** Whether rows that go reach the end of an edge. */
export function carriesRemovals(edge: Edge): boolean {
  const taken = takenAt(edge);
  return givenBy(edge.from).some((undoing) => undoing !== 'retraction' && taken.includes(undoing));
}
