import { type FlowGraph, hasState, type Producer, producersOf } from '../graph.ts';
import type { SourceNode, StepNode } from '../graph.ts';
import { layOutStages, type StageLayout } from '../stages.ts';

/** A flow before and after an edit, and which of its sources and steps with state live on. It compiles nothing. */
export class Succession {
  readonly before: FlowGraph;
  readonly after: FlowGraph;
  readonly layoutBefore: StageLayout;
  readonly layoutAfter: StageLayout;
  private readonly formers = new Map<Producer, Producer>();
  private readonly successors = new Map<Producer, Producer>();

  constructor(before: FlowGraph, after: FlowGraph) {
    this.before = before;
    this.after = after;
    this.layoutBefore = layOutStages(this.before);
    this.layoutAfter = layOutStages(this.after);
    this.matchSources((old, source) => old.name === source.name && sharesTopic(old, source));
    this.matchSources((old, source) => sharesTopic(old, source) && isSameInput(old, source));
    this.matchSources((old, source) => old.name === source.name);
    for (const step of this.after.steps.filter(hasState)) {
      const source = step.table && this.formerOf(producersOf(step)[0]!);
      const old = this.before.steps.find((each) =>
        step.table ? each.table && producersOf(each)[0] === source : each.name === step.name && hasState(each),
      );
      if (old !== undefined) this.link(old, step);
    }
  }

  /** The steps with state that live on, each with what it was. */
  get keptSteps(): (readonly [step: StepNode, former: StepNode])[] {
    return this.after.steps.flatMap((step) => (this.formers.has(step) ? [[step, this.formerOf(step)!] as const] : []));
  }

  /** Undefined for a new node, and for any step with no state. */
  formerOf<N extends Producer>(node: N): N | undefined {
    return this.formers.get(node) as N | undefined;
  }

  successorOf<N extends Producer>(old: N): N | undefined {
    return this.successors.get(old) as N | undefined;
  }

  /** The old source whose positions a topic goes on from. A table needs all of its topic, so it takes only its own. */
  formerReaderOf(source: SourceNode, topic: string): SourceNode | undefined {
    const own = this.formerOf(source);
    if (own?.spec.topics.includes(topic)) return own;
    if (source.spec.table !== undefined) return undefined;
    return this.before.sources.find(
      (old) =>
        old.spec.topics.includes(topic) &&
        isSameInput(old, source) &&
        this.successorOf(old)?.spec.topics.includes(topic) !== true,
    );
  }

  /** The old sources that have read some of this one's records already. */
  formerReadersOf(source: SourceNode): SourceNode[] {
    return [...new Set(source.spec.topics.flatMap((topic) => this.formerReaderOf(source, topic) ?? []))];
  }

  formerStageOf(old: Producer): number {
    return this.layoutBefore.stagesOf.get(old)![0]!;
  }

  stageOf(node: Producer): number {
    return this.layoutAfter.stagesOf.get(node)![0]!;
  }

  private matchSources(isSame: (old: SourceNode, source: SourceNode) => boolean): void {
    for (const source of this.after.sources.filter((each) => !this.formers.has(each))) {
      const old = this.before.sources.find((each) => !this.successors.has(each) && isSame(each, source));
      if (old !== undefined) this.link(old, source);
    }
  }

  private link(old: Producer, node: Producer): void {
    this.formers.set(node, old);
    this.successors.set(old, node);
  }
}

function sharesTopic(a: SourceNode, b: SourceNode): boolean {
  return a.spec.topics.some((topic) => b.spec.topics.includes(topic));
}

/** Whether two sources would mean the same by a topic's name. */
function isSameInput({ spec: a }: SourceNode, { spec: b }: SourceNode): boolean {
  const sameCluster = String(a.kafka?.bootstrapServers) === String(b.kafka?.bootstrapServers);
  return sameCluster && (a.table === undefined) === (b.table === undefined);
}

/** As the shape names it. A table's rows are named after their source. */
export function fieldOf(node: Producer): string {
  if (node.kind === 'source') return node.path[1] === 'source' ? 'spec.source' : `spec.sources[${node.name}]`;
  return node.table ? `${fieldOf(producersOf(node)[0]!)}.table` : `spec.steps[${node.name}]`;
}

/** Whether a step's rows lie in the task that their key hashes to. After `prePartitioned` they lie where their events were. */
export function isDealtByKey(node: Producer, layout: StageLayout): boolean {
  if (node.kind === 'source') return false;
  if (layout.roots.includes(node)) return true;
  return node.spec.key === undefined && producersOf(node).every((from) => isDealtByKey(from, layout));
}
