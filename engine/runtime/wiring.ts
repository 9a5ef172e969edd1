import { Branches, Chain, type Operation, type Path } from '../events/chain.ts';
import type { Target } from '../events/event.ts';
import { splitByKey, UpdateGatherer, type UpdateTarget } from '../events/updates.ts';
import { mergeFields } from '../expressions/reads.ts';
import type { CompiledFlow, CompiledStep } from '../plan/compiled.ts';
import { type Edge, givesPanes, MAIN_PORT, type Port, type Producer, reachable } from '../plan/graph.ts';
import type { SinkNode, SourceNode, StepNode } from '../plan/graph.ts';
import { carriesRemovals } from '../plan/updates.ts';
import { Sender } from '../shuffle/sender.ts';
import { PACKET_VERSION } from '../shuffle/tags.ts';
import type { StageOutput } from '../stage.ts';
import type { StageContext } from './context.ts';
import { KeyedStep } from './keyed-step.ts';
import { filterOperation, havingOperations, leadingOperations, otherSideOperations } from './operations.ts';
import { outputOperations, recordKeyOperation, undoingOperations } from './operations.ts';
import { Sink } from './sink.ts';
import { Source } from './source.ts';

/** A shuffle out of the stage. */
export interface Exit {
  readonly to: number;
  readonly node: StepNode;
  readonly port: Port;
  readonly sender: Sender;
}

/** Builds what runs in one stage, from its root up to each sink and shuffle. */
export class Wiring {
  readonly steps = new Map<StepNode, KeyedStep>();
  readonly exits: Exit[] = [];
  private readonly flow: CompiledFlow;
  private readonly context: StageContext;
  private readonly output: StageOutput;
  /** The stage of each step whose state lies beyond a shuffle. */
  private readonly remote: ReadonlyMap<Producer, number>;
  private readonly outlets = new Map<Producer, Path>();
  private readonly leads = new Map<StepNode, readonly Operation[]>();
  private readonly updates = new UpdateGatherer();
  /** One for each port of a step, so that branches which meet there bring it one update. */
  private readonly entrances = new Map<string, Target>();

  constructor(flow: CompiledFlow, remote: ReadonlyMap<Producer, number>, output: StageOutput, context: StageContext) {
    this.flow = flow;
    this.remote = remote;
    this.output = output;
    this.context = context;
  }

  source(node: SourceNode): Source {
    const branches = this.branchesOf(node, undefined);
    return new Source(this.flow.sources[node.index]!, this.chainOf(this.joined(branches)), branches, this.context);
  }

  keyedStep(node: StepNode): KeyedStep {
    let step = this.steps.get(node);
    if (step === undefined) {
      const readers = [node, ...reachable(node, 'downstream')].filter((each) => each.kind === 'step');
      const parentFields = mergeFields(...readers.flatMap((each) => parentReads(this.planOf(each))));
      step = new KeyedStep(this.planOf(node), this.chainOf(this.outlet(node)), parentFields, this.context);
      this.steps.set(node, step);
    }
    return step;
  }

  /** Takes a step's results along these edges alone. */
  chainAlong(node: StepNode, edges: ReadonlySet<Edge>): Chain {
    return this.chainOf(this.outletAlong(node, edges));
  }

  private planOf({ index }: StepNode): CompiledStep {
    return this.flow.steps[index]!;
  }

  private chainOf(path: Path): Chain {
    const { counts, deadLetters } = this.context;
    return new Chain(path, { counts, deadLetters, updates: this.updates });
  }

  /** What happens to a node's results. */
  private outlet(node: Producer): Path {
    if (!this.outlets.has(node)) this.outlets.set(node, this.outletAlong(node, undefined));
    return this.outlets.get(node)!;
  }

  private outletAlong(node: Producer, only: ReadonlySet<Edge> | undefined): Path {
    const step = this.passingStep(node);
    return after(step ? havingOperations(step) : [], this.joined(this.branchesOf(node, only)));
  }

  private branchesOf(node: Producer, only: ReadonlySet<Edge> | undefined): Path[] {
    const step = this.passingStep(node);
    return node.outputs
      .filter((edge) => only?.has(edge) ?? true)
      .map((edge) => {
        const output = step && edge.to.kind === 'step' ? outputOperations(step) : [];
        return after([...undoingOperations(edge), ...output], this.inlet(edge, only));
      });
  }

  private joined(branches: readonly Path[]): Path {
    if (branches.length === 1) return branches[0]!;
    const chains = branches.map((path) => this.chainOf(path));
    return { operations: [], target: new Branches(chains, this.context.deadLetters) };
  }

  /** The node's plan, if it is a step that gives no panes. */
  private passingStep(node: Producer): CompiledStep | undefined {
    return node.kind === 'step' && !givesPanes(node) ? this.planOf(node) : undefined;
  }

  /** What happens to an event that takes this edge. */
  private inlet(edge: Edge, only: ReadonlySet<Edge> | undefined): Path {
    const { to, port } = edge;
    if (to.kind === 'sink') return this.intoSink(edge, to);
    const step = this.planOf(to);
    const lead = port === MAIN_PORT ? this.leadOf(to) : otherSideOperations(step, edge);
    const keyed = this.flow.takesRecordKey.has(edge) ? [...lead, recordKeyOperation(to.name)] : lead;
    if (!step.hasState) return after(keyed, only ? this.outletAlong(to, only) : this.outlet(to));
    const place = `${to.index} ${port}`;
    if (!this.entrances.has(place)) this.entrances.set(place, this.entranceOf(to, port));
    return { operations: keyed, target: this.entrances.get(place)! };
  }

  private entranceOf(node: StepNode, port: Port): Target {
    const takesUpdates = node.inputs.some((edge) => edge.port === port && carriesRemovals(edge));
    const sender = this.remote.has(node) ? this.senderTo(node, port) : undefined;
    const target = sender ?? this.keyedStep(node).targetFor(port);
    return takesUpdates ? this.updates.before(sender ?? keyByKey(target)) : target;
  }

  /** Shared by all of a step's inputs, so that a field counts as seen if any of them has it. */
  private leadOf(node: StepNode): readonly Operation[] {
    if (!this.leads.has(node)) this.leads.set(node, leadingOperations(this.planOf(node), this.context.watches));
    return this.leads.get(node)!;
  }

  private intoSink(edge: Edge, node: SinkNode): Path {
    const plan = this.flow.sinks[node.index]!;
    const step = edge.from.kind === 'step' ? this.planOf(edge.from) : undefined;
    const operations = this.flow.takesRecordKey.has(edge) ? [recordKeyOperation(step?.name)] : [];
    if (plan.filter) operations.push(filterOperation(step?.name, 'sink.filter', plan.filter));
    const sink = new Sink(plan, step, this.output, this.context.deadLetters);
    return { operations, target: carriesRemovals(edge) ? this.updates.before(sink) : sink };
  }

  private senderTo(node: StepNode, port: Port): Sender {
    const { flow, output, context } = this;
    const to = this.remote.get(node)!;
    const route = {
      step: this.planOf(node),
      port,
      version: needsPacketVersion2(flow) ? PACKET_VERSION : 1,
      maxBytes: output.maxPacketBytes(to),
      send: (task: number, packet: Buffer) => output.packet(to, task, packet),
    };
    const sender = new Sender(route, flow.shufflePartitions, context.may, context.deadLetters);
    this.exits.push({ to, node, port, sender });
    return sender;
  }
}

function after(operations: readonly Operation[], path: Path): Path {
  return { operations: [...operations, ...path.operations], target: path.target };
}

function keyByKey(target: Target): UpdateTarget {
  return {
    check: (event) => target.check(event),
    acceptUpdate(events) {
      for (const part of splitByKey(events)) for (const event of part) target.accept(event);
    },
  };
}

function parentReads({ reads, flatMap }: CompiledStep): CompiledStep['reads']['parent'][] {
  return flatMap ? [reads.parent, flatMap.reads.parent] : [reads.parent];
}

function needsPacketVersion2({ sources, steps }: CompiledFlow): boolean {
  const isNew = ({ lookup, join, overUpdates }: CompiledStep): boolean => overUpdates || (lookup ?? join) !== undefined;
  return sources.length > 1 || sources.some(({ table }) => table) || steps.some(isNew);
}
