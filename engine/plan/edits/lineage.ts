import { givesPanes, hasState, MAIN_PORT, type Port, type Producer, producersOf } from '../graph.ts';
import type { SourceNode, StepNode } from '../graph.ts';
import { meaningOf } from '../shape.ts';

/** One way by which a source's events reach a step. */
export interface Lineage {
  readonly source: SourceNode;
  /** The steps on the way that hold events back or replace them with panes, in order. */
  readonly through: readonly StepNode[];
  /** The last expression that set the key, or null for the record's own. */
  readonly key: string | null;
}

/** Whether events may be waiting in its state, with their records' bytes. */
export function holdsEvents({ spec: { lookup, join, scan, window, order } }: StepNode): boolean {
  return (lookup ?? join ?? scan ?? window?.trailing) !== undefined || order === 'EventTime';
}

export function lineagesAt(step: StepNode, port: Port): Lineage[] {
  const { key, lookup, join } = step.spec;
  const own = meaningOf(port === MAIN_PORT ? key : (lookup ?? join)?.key);
  return producersOf(step, port)
    .flatMap(lineagesAfter)
    .map((lineage) => ({ ...lineage, key: own ?? lineage.key }));
}

function lineagesAfter(node: Producer): Lineage[] {
  if (node.kind === 'source') return [{ source: node, through: [], key: meaningOf(node.spec.table?.key) }];
  const counts = hasState(node) && (givesPanes(node) || holdsEvents(node));
  return lineagesAt(node, MAIN_PORT).map((each) => (counts ? { ...each, through: [...each.through, node] } : each));
}
