import { sinksOf, sourcesOf } from '../../api/endpoints.ts';
import type { FlowSpec, NamedSource, SinkSpec, TableSpec } from '../../api/flow.ts';
import type { FieldPath, Problem } from '../../api/problem.ts';
import type { StepSpec } from '../../api/step.ts';
import { didYouMean } from '../../api/suggest.ts';

/** Which input of a step: its own events, or the other side of its lookup or join. */
export type Port = 0 | 1;
export const MAIN_PORT = 0;
export const OTHER_PORT = 1;

/** Each path from a source to a step brings it a copy of each event, and branches that merge multiply them. */
const MAX_PATHS = 1024;

interface Place {
  /** Among the nodes of its kind. */
  readonly index: number;
  readonly path: FieldPath;
}

export interface SourceNode extends Place {
  readonly kind: 'source';
  readonly name: string;
  readonly spec: NamedSource;
  readonly outputs: Edge[];
}

export interface StepNode extends Place {
  readonly kind: 'step';
  readonly name: string;
  readonly spec: StepSpec;
  /** Set for the step that keeps a table's rows. The user does not write that one. */
  readonly table: TableSpec | undefined;
  readonly inputs: Edge[];
  readonly outputs: Edge[];
}

export interface SinkNode extends Place {
  readonly kind: 'sink';
  readonly spec: SinkSpec;
  readonly inputs: Edge[];
}

export type Producer = SourceNode | StepNode;

export interface Edge {
  readonly from: Producer;
  readonly to: StepNode | SinkNode;
  readonly port: Port;
  /**
   * It runs beside the steps between a table with a time and a lookup, which drop some of the changes. It brings only
   * the key and the time of each, as a removal, so that the lookup knows when there was no row.
   */
  readonly marksChanges?: true;
}

/** A flow's nodes and edges. A step comes after all of its inputs. */
export interface FlowGraph {
  readonly sources: readonly SourceNode[];
  readonly steps: readonly StepNode[];
  readonly sinks: readonly SinkNode[];
}

export function hasState({ spec, table }: StepNode): boolean {
  return (table ?? spec.window ?? spec.deduplicate ?? spec.lookup ?? spec.join ?? spec.scan) !== undefined;
}

/** Whether its results are panes, which replace the events that they are made of. */
export function givesPanes(node: Producer): boolean {
  return node.kind === 'step' && node.spec.window !== undefined && node.spec.window.trailing === undefined;
}

export function producersOf({ inputs }: StepNode | SinkNode, port: Port = MAIN_PORT): Producer[] {
  return inputs.filter((edge) => edge.port === port && !edge.marksChanges).map(({ from }) => from);
}

/** The nodes that a node's results can reach, or with `upstream` those that its events can come from. */
export function reachable(node: Producer | SinkNode, direction: 'upstream' | 'downstream'): Set<Producer | SinkNode> {
  const found = new Set([node]);
  for (const each of found) {
    if (direction === 'upstream' && each.kind !== 'source') for (const { from } of each.inputs) found.add(from);
    if (direction === 'downstream' && each.kind !== 'sink') for (const { to } of each.outputs) found.add(to);
  }
  found.delete(node);
  return found;
}

/** Whether its panes may come to one step together with another step's results. */
export function meetsOtherResults(node: StepNode): boolean {
  const merges = (later: Producer | SinkNode): boolean => later.kind === 'step' && later.inputs.length > 1;
  return givesPanes(node) && [...reachable(node, 'downstream')].some(merges);
}

/** The source whose rows a node gives: a table, perhaps through steps with no state. */
export function tableBehind(node: Producer): SourceNode | undefined {
  if (node.kind === 'source') return node.spec.table && node;
  const [only, other] = producersOf(node);
  return only !== undefined && other === undefined && (node.table || !hasState(node)) ? tableBehind(only) : undefined;
}

/** What a lookup's other side is. A table with no time has no say in the watermark, but must be loaded first. */
export function lookupSideOf(step: StepNode): 'events' | 'timedTable' | 'untimedTable' {
  const [other] = producersOf(step, OTHER_PORT);
  const table = step.spec.lookup && other && tableBehind(other);
  return table === undefined ? 'events' : table.spec.time.from === undefined ? 'untimedTable' : 'timedTable';
}

/** Whether a lookup goes by another key than its other side's rows have, so that several rows may share one. */
export function looksUpByOtherKey(step: StepNode): boolean {
  const setsKey = (node: Producer): boolean =>
    node.kind === 'step' && !hasState(node) && (node.spec.key !== undefined || producersOf(node).some(setsKey));
  return step.spec.lookup?.key !== undefined || producersOf(step, OTHER_PORT).some(setsKey);
}

/** Edges whose ends cannot be found are left out, and added to `problems`. It compiles nothing. */
export function buildGraph(spec: FlowSpec, problems: Problem[] = []): FlowGraph {
  const builder = new GraphBuilder(spec, problems);
  for (const source of sourcesOf(spec)) builder.addSource(source);
  spec.steps.forEach((step, index) => builder.addStep(step, index));
  for (const sink of sinksOf(spec)) builder.addSink(sink);
  return { sources: builder.sources, steps: builder.steps, sinks: builder.sinks };
}

class GraphBuilder {
  readonly sources: SourceNode[] = [];
  readonly steps: StepNode[] = [];
  readonly sinks: SinkNode[] = [];
  private readonly spec: FlowSpec;
  private readonly problems: Problem[];
  private readonly named = new Map<string, Producer>();
  private readonly rowKeepers = new Map<SourceNode, StepNode>();
  private readonly paths = new Map<Producer, number>();
  private last: Producer | undefined;

  constructor(spec: FlowSpec, problems: Problem[]) {
    this.spec = spec;
    this.problems = problems;
  }

  addSource(spec: NamedSource): void {
    const index = this.sources.length;
    const path = this.spec.sources ? ['spec', 'sources', index] : ['spec', 'source'];
    const node: SourceNode = { kind: 'source', index, path, name: spec.name, spec, outputs: [] };
    this.sources.push(node);
    this.register(node);
    this.last ??= node;
  }

  addStep(spec: StepSpec, position: number): void {
    const path = ['spec', 'steps', position];
    const { lookup, join, from } = spec;
    const named = from === undefined ? [this.last!] : this.findAll(from, [...path, 'from'], spec);
    const main = this.limitPaths(named, [...path, 'from']);
    const side = lookup ?? join;
    const other = side && this.find(side.with, [...path, lookup ? 'lookup' : 'join', 'with'], spec);
    const takesChanges = lookup !== undefined && lookup.key === undefined;
    const inputs = [main.map((node) => this.rowsOf(node)), other ? [this.rowsOf(other, takesChanges)] : []];
    const node = this.newStep(spec, path, undefined);
    inputs.forEach((producers, port) => producers.forEach((producer) => connect(producer, node, port as Port)));
    if (other?.kind === 'step' && lookupSideOf(node) === 'timedTable' && !looksUpByOtherKey(node)) {
      this.markChanges(this.rowsOf(tableBehind(other)!), node);
    }
    this.paths.set(node, this.pathsThrough(main));
    this.register((this.last = node));
  }

  addSink(spec: SinkSpec): void {
    const index = this.sinks.length;
    const path = this.spec.sinks ? ['spec', 'sinks', index] : ['spec', 'sink'];
    const node: SinkNode = { kind: 'sink', index, path, spec, inputs: [] };
    const from = spec.from === undefined ? this.last : this.find(spec.from, [...path, 'from']);
    if (from !== undefined) connect(this.rowsOf(from), node, MAIN_PORT);
    this.sinks.push(node);
  }

  /**
   * Most users of a table need each row's old value, so a step keeps the rows for them. A lookup keeps its own, and
   * takes the changes straight from the source, unless some must be dropped or rows expire with no time of their own.
   */
  private rowsOf(node: Producer, takesChanges = false): Producer {
    const table = node.kind === 'source' ? node.spec.table : undefined;
    if (node.kind !== 'source' || table === undefined) return node;
    const expiresByWatermark = table.expireAfter !== undefined && node.spec.time.from === undefined;
    if (takesChanges && table.version === undefined && !expiresByWatermark) return node;
    let keeper = this.rowKeepers.get(node);
    if (keeper === undefined) {
      this.rowKeepers.set(
        node,
        (keeper = this.newStep({ name: `${node.name}.table` }, [...node.path, 'table'], table)),
      );
      connect(node, keeper, MAIN_PORT);
    }
    return keeper;
  }

  /** It comes first, so that a new row which passes the steps takes the place of its mark. */
  private markChanges(from: Producer, to: StepNode): void {
    const edge: Edge = { from, to, port: OTHER_PORT, marksChanges: true };
    from.outputs.unshift(edge);
    to.inputs.push(edge);
  }

  private newStep(spec: StepSpec, path: FieldPath, table: TableSpec | undefined): StepNode {
    const index = this.steps.length;
    const node: StepNode = { kind: 'step', index, path, name: spec.name, spec, table, inputs: [], outputs: [] };
    this.steps.push(node);
    return node;
  }

  private register(node: Producer): void {
    // A step may be named "source" where no source has been given that name.
    if (this.named.has(node.name) && this.spec.sources !== undefined) {
      this.refuse(
        [...node.path, 'name'],
        `Another source or step is named "${node.name}". Give each a name of its own.`,
      );
    }
    this.named.set(node.name, node);
  }

  private pathsThrough(nodes: readonly Producer[]): number {
    return nodes.reduce((sum, node) => sum + (this.paths.get(node) ?? 1), 0);
  }

  private limitPaths(inputs: Producer[], path: FieldPath): Producer[] {
    if (this.pathsThrough(inputs) <= MAX_PATHS) return inputs;
    if (this.problems.length === 0) {
      this.refuse(
        path,
        `Over ${MAX_PATHS} paths lead here from the sources, and each brings its own copy of an event. Merge fewer branches.`,
      );
    }
    return [];
  }

  private findAll(from: unknown, path: FieldPath, reader: StepSpec): Producer[] {
    const names: unknown[] = Array.isArray(from) ? from : [from];
    if (names.length > 0 && new Set(names).size === names.length && names.every((name) => typeof name === 'string')) {
      return names.flatMap((name) => this.find(name, path, reader) ?? []);
    }
    this.refuse(path, 'It must be the name of a source or an earlier step, or a list of different ones.');
    return [];
  }

  private find(name: string, path: FieldPath, reader?: StepSpec): Producer | undefined {
    const node = this.named.get(name);
    if (node !== undefined) return node;
    this.refuse(path, this.whyUnknown(name, reader));
    return undefined;
  }

  private whyUnknown(name: string, reader: StepSpec | undefined): string {
    const quoted = JSON.stringify(name.slice(0, 63));
    if (name === reader?.name) {
      return `A step cannot read its own results. For its input, name "${this.last!.name}" or whatever else feeds it.`;
    }
    if (this.spec.steps.some((step) => step.name === name)) {
      return `A step reads only from steps before it. Move ${quoted} up.`;
    }
    const hint = didYouMean(name, this.named.keys()) || ` There are: ${[...this.named.keys()].join(', ')}.`;
    return `No source or earlier step is named ${quoted}.${hint}`;
  }

  private refuse(path: FieldPath, message: string): void {
    this.problems.push({ path, message });
  }
}

function connect(from: Producer, to: StepNode | SinkNode, port: Port): void {
  const edge = { from, to, port };
  from.outputs.push(edge);
  to.inputs.push(edge);
}
