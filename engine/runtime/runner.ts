import type { NeverMatched } from '../../api/worker-report.ts';
import { DeadLetters } from '../events/dead-letters.ts';
import { type Decoding, Origin } from '../events/origin.ts';
import type { Observer } from '../observer.ts';
import type { CompiledFlow } from '../plan/compiled.ts';
import { isDealtByKey } from '../plan/edits/succession.ts';
import { type Edge, lookupSideOf, OTHER_PORT, type Producer, type SinkNode, type StepNode } from '../plan/graph.ts';
import { layOutStages, type StageLink } from '../plan/stages.ts';
import { firesBetween } from '../plan/window.ts';
import type { Budget, StageCounts, WindowSummary } from '../processors/processor.ts';
import { earliestOf, NO_DEADLINE, type StageTime } from '../processors/step-time.ts';
import type { InputRecord } from '../record.ts';
import type { Permissions } from '../shuffle/sender.ts';
import type { Stage, StageOptions, WindowQuery } from '../stage.ts';
import { decodeProgress, encodeProgress, type StageProgress } from '../state/progress.ts';
import { TaskState } from '../state/task-state.ts';
import { keyIdOfText } from '../values/key-id.ts';
import type { StageContext } from './context.ts';
import type { KeyedStep } from './keyed-step.ts';
import { exportSteps, type SlottedChunk } from './moves/export.ts';
import { type Importer, StateImport } from './moves/import.ts';
import type { Inheritance } from './moves/inherit.ts';
import { Receiver } from './receiver.ts';
import type { Source } from './source.ts';
import { type Exit, Wiring } from './wiring.ts';

export interface RunnerOptions extends StageOptions {
  /** Undefined runs the whole flow, with no shuffle. */
  readonly stage: number | undefined;
  readonly observer?: Observer | undefined;
}

/** Where one runner has several sources, each has a watermark of its own. */
export interface Move extends StageTime {
  readonly sources?: readonly number[];
}

/** Runs one stage of a flow, or all of it. */
export class Runner implements Stage {
  readonly counts: StageCounts = { records: 0, tombstones: 0, filtered: 0, duplicates: 0 };
  readonly may: Permissions = { fold: true, pack: true, hold: false, omitBytes: false, markBytes: true };
  readonly tables = { loaded: true };
  readonly state: TaskState;
  outputWatermark = -Infinity;
  private readonly flow: CompiledFlow;
  private readonly context: StageContext;
  private readonly decoding: Decoding;
  private readonly wiring: Wiring;
  /** The nodes whose results arise here, each after its inputs. */
  private readonly nodes: readonly Producer[];
  private readonly roots: readonly Producer[];
  private readonly steps: ReadonlyMap<Producer, KeyedStep>;
  private readonly exits: readonly Exit[];
  /** By the index of their node. */
  private readonly sources: Source[] = [];
  private readonly receiver: Receiver | undefined;
  /** The output watermark of each node, as of the last move that was finished. */
  private watermarks: ReadonlyMap<Producer, number>;
  /** The time of a move that ran out of budget, or that a restore may have cut short. */
  private unfinished: Move | undefined;
  /** After state has been moved, a step beyond a shuffle may be far ahead of this stage, and find its events late. */
  private lateBefore: StageProgress['lateBefore'] = [];

  constructor(flow: CompiledFlow, { stage, decoders, output, tableBacked, observer }: RunnerOptions) {
    const { graph, recordFields } = flow;
    const { counts, may, tables } = this;
    const layout = layOutStages(graph);
    const decoding = (this.decoding = { decoders, recordFields, sourceRanks: [] });
    this.flow = flow;
    this.state = new TaskState(tableBacked);
    this.context = {
      state: this.state,
      counts,
      may,
      tables,
      observer,
      deadLetters: new DeadLetters((letter) => output.deadLetter(letter)),
      now: { clock: 0, settled: -Infinity },
      watches: [],
      createOrigin: () => new Origin(decoding),
    };
    this.roots = stage === undefined ? graph.sources : [layout.roots[stage]!];
    this.nodes = [...graph.sources, ...graph.steps].filter(
      (node) => stage === undefined || layout.stagesOf.get(node)!.includes(stage),
    );
    const remote = new Map(stage === undefined ? [] : layout.roots.map((root, index) => [root, index] as const));
    const wiring = (this.wiring = new Wiring(flow, remote, output, this.context));
    for (const root of this.roots) {
      if (root.kind === 'source') this.sources[root.index] = wiring.source(root);
      else this.receiver = new Receiver(wiring.keyedStep(root), this.context);
    }
    this.steps = wiring.steps;
    this.exits = wiring.exits;
    this.watermarks = new Map(this.nodes.map((node) => [node, -Infinity]));
  }

  get earliestOwed(): number {
    if (this.receiver?.holds === true) return -Infinity;
    return Math.min(...Array.from(this.steps.values(), ({ processor }) => processor.earliestOwed));
  }

  pushRecord(record: InputRecord, source = this.roots[0]!.index): number {
    if (this.receiver !== undefined) throw new Error('This stage takes packets, and no records.');
    if (this.unfinished !== undefined) this.move(this.unfinished, { left: Infinity });
    return this.sources[source]!.push(record);
  }

  pushPacket(packet: Buffer): void {
    if (this.receiver === undefined) throw new Error('This stage takes records, and no packets.');
    if (this.unfinished !== undefined) this.move(this.unfinished, { left: Infinity });
    this.receiver.push(packet);
  }

  advance(time: Move, results: number): boolean {
    const budget = { left: Math.max(1, results) };
    return (this.unfinished === undefined || this.move(this.unfinished, budget)) && this.move(time, budget);
  }

  flush(): void {
    for (const { sender } of this.exits) sender.flush();
  }

  watermarkOf(link: StageLink): number {
    return this.watermarkAt(this.exitOf(link));
  }

  sinkWatermark(sink: number): number {
    return this.lowestOf(this.flow.graph.sinks[sink]!.inputs, this.watermarks);
  }

  nextDeadline(): StageTime {
    let earliest = NO_DEADLINE;
    const lags = new Map<Producer, number>();
    for (const node of this.nodes) {
      const lag = Math.max(0, ...(node.kind === 'step' ? node.inputs : []).map(({ from }) => lags.get(from) ?? 0));
      const deadline = this.steps.get(node)?.nextDeadline() ?? NO_DEADLINE;
      earliest = earliestOf(earliest, { ...deadline, watermark: deadline.watermark + lag });
      lags.set(node, lag + this.lagOf(node));
    }
    return earliest;
  }

  firesDownstream(link: StageLink, from: number, to: number): boolean {
    const seen = new Set<StepNode>();
    const fires = (node: StepNode | SinkNode, lag: number): boolean => {
      if (node.kind === 'sink' || seen.has(node)) return false;
      seen.add(node);
      if (firesBetween(this.flow.steps[node.index]!, from - lag, to - lag)) return true;
      return node.outputs.some((edge) => fires(edge.to, lag + this.lagOf(node)));
    };
    return to > from && fires(this.exitOf(link).node, 0);
  }

  finishRestore(time: StageTime, bytes: Buffer): void {
    const { outputWatermark, marksBytes, steps, sourceRanks, lateBefore } = decodeProgress(bytes);
    this.decoding.sourceRanks = sourceRanks;
    this.lateBefore = lateBefore;
    this.may.markBytes = marksBytes;
    this.setClocks(time);
    this.setWatermarks(new Map(this.nodes.map((node) => [node, outputWatermark])));
    for (const step of this.steps.values()) step.resume(steps);
    this.unfinished = { ...time };
  }

  progress(): Buffer {
    const steps = [...this.steps.values()].flatMap((step) => step.progress());
    const { outputWatermark, may, decoding } = this;
    const lateBefore = this.lateBefore.filter(({ name, watermark }) =>
      this.exits.some((exit) => exit.node.name === name && this.watermarkAt(exit) < watermark),
    );
    return encodeProgress({
      outputWatermark,
      marksBytes: may.markBytes,
      steps,
      sourceRanks: decoding.sourceRanks,
      lateBefore,
    });
  }

  exportState(width: number, task: number): Iterable<SlottedChunk> {
    if (this.unfinished !== undefined || this.receiver?.holds === true || this.state.pendingChanges > 0) {
      throw new Error('State can be exported only once `advance` has finished, and all is committed.');
    }
    const layout = layOutStages(this.flow.graph);
    const steps = Array.from(this.steps.values(), ({ plan }) => ({
      plan,
      tables: this.state.tablesOf(plan.name),
      slot: isDealtByKey(plan.node, layout) ? undefined : task % width,
    }));
    return exportSteps(steps, width);
  }

  importer(task: number, from: Inheritance): Importer {
    return new StateImport(this.flow, task, from, this.wiring, this.context).take;
  }

  openWindows(): number {
    return [...this.steps.values()].reduce((sum, { processor }) => sum + (processor.windows?.count() ?? 0), 0);
  }

  *listWindows({ step, keys }: WindowQuery): Iterable<WindowSummary> {
    for (const { plan, processor } of this.steps.values()) {
      if (processor.windows === undefined || (step ?? plan.name) !== plan.name) continue;
      for (const keyId of keys?.map((key) => keyIdOfText(key)) ?? [undefined]) yield* processor.windows.list(keyId);
    }
  }

  fieldsNeverSeen(): string[] {
    return [...new Set(this.context.watches.flatMap((watch) => watch.neverSeen()))].sort();
  }

  neverMatched(): NeverMatched[] {
    return [...this.steps.values()].flatMap(({ processor }) => processor.neverMatched ?? []);
  }

  warnings(): string[] {
    const own = this.neverMatched().map(({ message }) => message);
    return [
      ...this.flow.steps.flatMap(({ columns }) => columns.warnings()),
      ...own,
      ...[...this.steps.values()].flatMap((step) => step.warnings()),
    ];
  }

  private exitOf({ to, port }: StageLink): Exit {
    return this.exits.find((exit) => exit.to === to && exit.port === port)!;
  }

  private watermarkAt({ node, port }: Exit): number {
    return this.lowestOf(
      node.inputs.filter((edge) => edge.port === port),
      this.watermarks,
    );
  }

  /** How far a step's output watermark trails its input's. */
  private lagOf(node: Producer): number {
    const step = node.kind === 'step' ? this.flow.steps[node.index] : undefined;
    return step === undefined ? 0 : step.trigger.lateness + (step.lookup?.lateness ?? 0) + (step.join?.after ?? 0);
  }

  private move(time: Move, budget: Budget): boolean {
    this.setClocks(time);
    const moveTo = (watermark: number): boolean => this.moveSteps({ ...time, watermark }, budget);
    const isDone = this.receiver?.advance(time.watermark, budget, moveTo) ?? this.moveSteps(time, budget);
    this.unfinished = isDone ? undefined : { ...time };
    return isDone;
  }

  private moveSteps(time: Move, budget: Budget): boolean {
    const watermarks = new Map<Producer, number>();
    for (const node of this.nodes) {
      const step = this.steps.get(node);
      const watermark = this.inputWatermark(node, time, watermarks);
      if (step?.advance(watermark, budget) === false) return false;
      watermarks.set(node, Math.max(this.watermarks.get(node)!, step?.processor.outputWatermark ?? watermark));
    }
    this.setWatermarks(watermarks);
    return true;
  }

  private inputWatermark(node: Producer, time: Move, watermarks: Runner['watermarks']): number {
    if (node.kind === 'source') return time.sources?.[node.index] ?? time.watermark;
    if (node === this.roots[0]) return time.watermark;
    const hasNoSay = ({ port }: Edge): boolean => port === OTHER_PORT && lookupSideOf(node) === 'untimedTable';
    return this.lowestOf(
      node.inputs.filter((edge) => !hasNoSay(edge)),
      watermarks,
    );
  }

  /** Of those edges that start in this stage. */
  private lowestOf(edges: readonly Edge[], watermarks: Runner['watermarks']): number {
    return edges.reduce((lowest, { from }) => Math.min(lowest, watermarks.get(from) ?? Infinity), Infinity);
  }

  private setClocks({ clock, settled }: StageTime): void {
    const { now } = this.context;
    now.clock = Math.max(now.clock, clock);
    now.settled = Math.max(now.settled, settled);
  }

  private setWatermarks(watermarks: Runner['watermarks']): void {
    this.watermarks = watermarks;
    this.outputWatermark = Math.min(...watermarks.values());
    for (const exit of this.exits) {
      const ahead = this.lateBefore.find(({ name }) => name === exit.node.name);
      exit.sender.moveTo(Math.max(this.watermarkAt(exit), ahead?.watermark ?? -Infinity));
    }
  }
}
