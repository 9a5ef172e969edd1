import { sinksOf, sourcesOf } from '../../../api/endpoints.ts';
import type { FlowSpec } from '../../../api/flow.ts';
import { compileFlow } from '../../../engine/compile.ts';
import { LocalRun } from '../../../engine/local.ts';
import type { Inheritance, Plan } from '../../../engine/plan.ts';
import { formerSource, formerStages, judgeEdit } from '../../../engine/plan/edit.ts';
import type { FieldTree, InputRecord, RecordDecoder } from '../../../engine/record.ts';
import type { DeadLetter, Result, Stage, StageTime } from '../../../engine/stage.ts';
import { decodeLogEntry, entryIdOf, Fate } from '../../../engine/state/log-record.ts';
import { parseJson, printJson } from '../../../engine/values/json.ts';
import { isMap, type Value } from '../../../engine/values/value.ts';
import { flowSpec } from '../../support/flows.ts';
import { MemoryDisk } from '../../support/memory-disk.ts';

/* eslint-disable @typescript-eslint/no-explicit-any -- results are JSON of any shape */
export type Json = any;
/** A source is given by its index. With none, an event is the first source's, and a watermark is that of all. */
export type EventLine = { event: Json; recordKey?: string; source?: number };
export type Line = EventLine | { watermark: number; source?: number } | { clock: number };

export const TOMBSTONE = Symbol('tombstone');
const TIME = { from: 'event.t', format: 'Millis' };

/** A flow whose events carry their time, in milliseconds, in `t`. Each of `sources` reads the topic of its name. */
export function flow(steps: object[], { source, sources, ...rest }: Json = {}) {
  const named = sources?.map((each: Json) => ({ topics: [each.name], time: TIME, ...each }));
  return flowSpec({
    shufflePartitions: 3,
    ...rest,
    steps,
    ...(named ? { sources: named } : { source: { time: TIME, ...source } }),
  });
}

export function record(event: Json, offset = 0, key?: string, topic = 'in'): InputRecord {
  const buffer = Buffer.isBuffer(event) ? event : Buffer.from(JSON.stringify(event) ?? '');
  return {
    topic,
    partition: 0,
    offset,
    timestamp: 1000 + offset,
    buffer,
    valueStart: event === TOMBSTONE ? -1 : 0,
    valueEnd: event === TOMBSTONE ? -1 : buffer.length,
    key: () => (key === undefined ? null : Buffer.from(key)),
    headers: () => [{ name: 'trace', value: Buffer.from(`t${offset}`) }],
  };
}

function project(value: Value, fields: FieldTree): Value {
  if (fields === true || !isMap(value)) return value;
  const read = Object.entries(value).filter(([name]) => fields.has(name));
  return Object.fromEntries(read.map(([name, field]) => [name, project(field, fields.get(name)!)]));
}

/** It leaves out every field that the plan does not ask for, so a plan that asks for too few gives wrong results. */
export function decoder(fields: () => FieldTree): RecordDecoder {
  return {
    value: ({ buffer, valueStart, valueEnd }) =>
      project(parseJson(buffer.toString('utf8', valueStart, valueEnd)), fields()),
    key: (input) => input.key()?.toString() ?? null,
  };
}

abstract class Player {
  readonly results: Result[] = [];
  readonly letters: DeadLetter[] = [];
  protected offset = 0;

  /** The results, as JSON. */
  get values(): Json[] {
    return this.results.map(({ value }) => JSON.parse(printJson(value)));
  }

  /** Those of one sink. */
  valuesOf(sink: number): Json[] {
    return this.values.filter((_, index) => this.results[index]!.sink === sink);
  }

  protected recordOf({ event, recordKey, source = 0 }: EventLine, spec: FlowSpec) {
    return record(event, this.offset++, recordKey, sourcesOf(spec)[source]!.topics[0]);
  }

  abstract play(lines: readonly Line[]): this;
}

export class Local extends Player {
  readonly run: LocalRun;
  private readonly spec: FlowSpec;

  /** With `cacheBytes`, the state beyond that spills. */
  constructor(spec: FlowSpec, checkFuture = false, cacheBytes?: number) {
    super();
    this.spec = spec;
    this.run = new LocalRun(spec, {
      decoders: sourcesOf(spec).map((_, index) => decoder(() => this.run.sources[index]!.fields)),
      result: (result) => this.results.push(result),
      deadLetter: (letter) => this.letters.push(letter),
      checkFuture,
      spill: cacheBytes === undefined ? undefined : { cacheBytes, openDisk: () => new MemoryDisk() },
    });
  }

  play(lines: readonly Line[]) {
    for (const line of lines) {
      if ('event' in line) this.run.push(this.recordOf(line, this.spec), line.source);
      else if ('clock' in line) this.run.setClock(line.clock);
      else this.run.setWatermark(line.watermark, line.source);
    }
    return this;
  }
}

export interface ClusterOptions {
  mayFold?: boolean;
  /** Whether slices are stored packed. A function is asked again after each commit. */
  mayPack?: boolean | (() => boolean);
  /** Whether a join may hold packets back. It is asked before each move of time. */
  mayHold?: () => boolean;
  tableBacked?: boolean;
  budget?: number;
  /** Whether packets are delivered after each event, or only when time moves. */
  eager?: boolean;
  /** What follows each line, and each call of `advance` that ran out of budget. */
  afterEach?: 'nothing' | 'save' | 'restart';
  /** Gives each task a local disk, and after every `saveEvery` commits keeps only this share of its rows in memory. */
  keptShare?: number;
  saveEvery?: number;
  maxPacketBytes?: number;
}

export interface Task {
  stage: Stage;
  time: StageTime;
  readonly index: number;
  readonly inbox: Buffer[];
  /** Its state log, and what compaction would leave of that. */
  readonly log: [id: number, value: Buffer | null][];
  readonly stored: Map<number, Buffer>;
  readonly disk: MemoryDisk;
  commits: number;
}

export interface Cut extends Inheritance {
  readonly chunks: readonly { stage: number; task: number; slot: number; chunk: Buffer }[];
}

/** A flow's stages, joined by packets, with one task for each source, and logs and disks in memory. */
export class Cluster extends Player {
  plan: Plan;
  tasks: Task[][];
  /** The topic of each result, since an edit may renumber the sinks. */
  readonly topics: string[] = [];
  readonly packets: Buffer[] = [];
  bytesWritten = 0;
  tablesLoaded = true;
  private spec: FlowSpec;
  private options: ClusterOptions;
  private watermarks: number[];
  private latestEventTime: number[];
  private clock = 0;

  constructor(spec: FlowSpec, options: ClusterOptions = {}) {
    super();
    this.spec = spec;
    this.plan = compileFlow(spec);
    this.options = options;
    this.watermarks = this.plan.sources.map(() => -Infinity);
    const time = { watermark: -Infinity, clock: 0, settled: 0 };
    this.latestEventTime = [...this.watermarks];
    this.tasks = this.createTasks(time);
    for (const { stage } of this.tasks.flat()) stage.advance(time, Infinity);
  }

  /** The bodies of the live entries. */
  get entries(): Buffer[] {
    return this.tasks.flat().flatMap(({ stored }) => [...stored.values()].map((value) => decodeLogEntry(value).body));
  }

  play(lines: readonly Line[]) {
    const { eager, afterEach = 'nothing' } = this.options;
    for (const line of lines) {
      if ('event' in line) this.push(line);
      if (!('event' in line) || eager || afterEach === 'restart') this.deliver();
      if ('clock' in line) this.clock = Math.max(this.clock, line.clock);
      for (const [index, old] of this.watermarks.entries()) {
        if ('watermark' in line && (line.source ?? index) === index)
          this.watermarks[index] = Math.max(old, line.watermark);
      }
      if (!('event' in line)) this.advance();
      for (const task of this.tasks.flat()) this.afterEach(task);
    }
    this.deliver();
    return this;
  }

  save() {
    for (const task of this.tasks.flat()) this.commit(task);
    return this;
  }

  /** Every task starts again from what it stored, perhaps under an edited spec. */
  restart(spec?: FlowSpec) {
    this.save();
    if (spec !== undefined) this.plan = compileFlow((this.spec = spec));
    for (const task of this.tasks.flat()) this.restartTask(task);
    return this;
  }

  /** Stops at a cut, and gives what each task exports into so many slots. */
  cut(slots: number) {
    this.deliver();
    this.advance();
    this.save();
    const all = this.tasks.flatMap((tasks) => tasks.map((each, task) => ({ ...each, task })));
    const tasks = all.map(({ index, task, time, stage }) => ({
      stage: index,
      task,
      time,
      progress: stage.progress(),
      nextId: stage.state.totals.nextId,
    }));
    const chunks = all.flatMap(({ index, task, stage }) =>
      Array.from(stage.exportState(slots, task), (chunk) => {
        // A worker's metrics look at the state meanwhile, and that loads rows.
        stage.openWindows();
        return { ...chunk, stage: index, task };
      }),
    );
    return { before: this.spec, tasks, latestEventTime: this.latestEventTime, chunks };
  }

  /** Goes on under an edited spec, as a worker would: from the state as it lies if that serves, or else after a move. */
  edit(spec: FlowSpec, options = this.options) {
    const verdict = judgeEdit(this.spec, spec);
    if (verdict.kind === 'refusal') throw new Error(`${verdict.field}: ${verdict.why}`);
    return verdict.kind === 'compatible' ? this.restart(spec) : this.move(spec, options);
  }

  /** With `slots`, as from a snapshot, each task reads all of them. Otherwise a shuffled task reads only its own. */
  move(spec: FlowSpec, options = this.options, slots?: number) {
    return this.restore(this.cut(slots ?? spec.shufflePartitions), spec, options, slots === undefined);
  }

  restore(cut: Cut, spec: FlowSpec, options = this.options, ownSlotOnly = false) {
    const formers = sourcesOf(spec).map(({ topics }, index) => formerSource(cut.before, spec, index, topics[0]!) ?? -1);
    this.watermarks = formers.map((former) => this.watermarks[former] ?? -Infinity);
    this.latestEventTime = formers.map((former) => cut.latestEventTime[former] ?? -Infinity);
    this.plan = compileFlow((this.spec = spec));
    this.options = options;
    this.tasks = this.createTasks(cut.tasks[0]!.time);
    for (const [index, tasks] of this.tasks.entries()) {
      const senders = formerStages(cut.before, spec, index);
      for (const [number, task] of tasks.entries()) {
        const { time, progress, nextId } = this.plan.inherit(index, number, cut);
        task.stage.state.resume({ nextId, floor: nextId, checksum: 0 });
        task.stage.finishRestore((task.time = time), progress);
        for (const { slot, chunk, ...sender } of cut.chunks) {
          if (!senders.includes(sender.stage) || (ownSlotOnly && slot !== number)) continue;
          const lent = Buffer.from(chunk);
          task.stage.importer(number, cut)(lent, sender);
          lent.fill(0xff);
          this.afterEach(task);
        }
      }
    }
    this.deliver();
    this.advance();
    return this;
  }

  /** The results that have gone to a topic, as JSON. */
  valuesIn(topic: string): Json[] {
    return this.values.filter((_, index) => this.topics[index] === topic);
  }

  /** Says whether the tables with no time have been read to their end. */
  setTablesLoaded(loaded: boolean) {
    this.deliver();
    this.tablesLoaded = loaded;
    for (const { stage } of this.tasks.flat()) stage.tables.loaded = loaded;
    this.advance();
    return this;
  }

  deliver() {
    for (const task of this.tasks.flat()) {
      for (const packet of task.inbox.splice(0)) task.stage.pushPacket(packet);
      task.stage.flush();
    }
  }

  private push(line: EventLine) {
    const { source = 0 } = line;
    const time = this.tasks[source]![0]!.stage.pushRecord(this.recordOf(line, this.spec));
    if (time > this.latestEventTime[source]!) this.latestEventTime[source] = time;
  }

  private createTasks(time: StageTime): Task[][] {
    return this.plan.stages.map(({ index, tasks }) =>
      Array.from({ length: tasks === 'source' ? 1 : tasks }, () => {
        const disk = new MemoryDisk();
        const { stage } = this.createStage(index, disk);
        return { stage, time, index, inbox: [], log: [], stored: new Map(), disk, commits: 0 };
      }),
    );
  }

  private advance() {
    const { clock } = this;
    for (const { index, source, inputs } of this.plan.stages) {
      const senders = inputs
        .filter(({ carries }) => carries !== 'untimedTable')
        .flatMap((link) => this.tasks[link.from]!.map(({ stage }) => stage.watermarkOf(link)));
      const watermark = source === undefined ? Math.min(...senders) : this.watermarks[source]!;
      for (const task of this.tasks[index]!) {
        task.time = { watermark, clock, settled: clock };
        const { budget = Infinity, mayHold } = this.options;
        for (;;) {
          task.stage.may.hold = mayHold?.() ?? false;
          if (task.stage.advance(task.time, budget)) break;
          this.afterEach(task);
        }
      }
      this.deliver();
    }
  }

  private afterEach(task: Task) {
    const { afterEach = 'nothing' } = this.options;
    if (afterEach !== 'nothing') this.commit(task);
    if (afterEach === 'restart') this.restartTask(task);
  }

  private commit(task: Task) {
    const { stage, stored, log } = task;
    const { keptShare, saveEvery = 1 } = this.options;
    stage.state.commit((key, written) => {
      const id = entryIdOf(key.contents());
      const value = written?.copy() ?? null;
      log.push([id, value]);
      if (value !== null && decodeLogEntry(value).fate === Fate.open) {
        stored.set(id, value);
        this.bytesWritten += value.length;
      } else if (!stored.delete(id)) throw new Error('An entry was closed that had never been stored.');
      else if (value !== null && decodeLogEntry(value).body.length > 0) this.plan.summarize(decodeLogEntry(value).body);
    });
    if ([...stored.keys()].some((id) => id < stage.state.totals.floor))
      throw new Error('A live entry is below the floor.');
    stage.may.pack = this.mayPack();
    if (keptShare === undefined || ++task.commits % saveEvery !== 0) return;
    stage.state.save(`${log.length}`);
    stage.state.evict(keptShare);
  }

  /** From its disk and the log's tail if it can, and otherwise from the compacted log, backwards. */
  private restartTask(task: Task) {
    task.stage.flush();
    const progress = task.stage.progress();
    const { totals } = task.stage.state;
    const { stage, label } = this.createStage(task.index, task.disk);
    for (const [id, value] of label === undefined ? [...task.stored].reverse() : task.log.slice(Number(label))) {
      const lent = value && Buffer.from(value);
      stage.state.apply(id, lent);
      lent?.fill(0xff);
    }
    if (!stage.state.matches(totals)) throw new Error('The restored state does not match its checksum.');
    stage.state.resume(totals);
    stage.finishRestore(task.time, progress);
    stage.may.hold = task.stage.may.hold;
    task.stage = stage;
  }

  private mayPack() {
    const { tableBacked, mayPack = !tableBacked } = this.options;
    return typeof mayPack === 'function' ? mayPack() : mayPack;
  }

  private createStage(index: number, disk: MemoryDisk) {
    const { tableBacked = false, keptShare, mayFold = true, maxPacketBytes = 1_000_000 } = this.options;
    const output = {
      result: (result: Result) => {
        this.results.push(result);
        this.topics.push(sinksOf(this.spec)[result.sink]!.topic);
      },
      deadLetter: (letter: DeadLetter) => void this.letters.push(letter),
      packet: (stage: number, to: number, borrowed: Buffer) => {
        const packet = Buffer.from(borrowed);
        this.packets.push(packet);
        this.tasks[stage]![to]!.inbox.push(packet);
      },
      maxPacketBytes: () => maxPacketBytes,
    };
    const decoders = this.plan.sources.map((_, source) => decoder(() => this.plan.sources[source]!.fields));
    const stage = this.plan.createStage(index, { decoders, output, tableBacked });
    stage.may.fold = mayFold;
    stage.may.pack = this.mayPack();
    stage.tables.loaded = this.tablesLoaded;
    return {
      stage,
      label: keptShare === undefined ? undefined : stage.state.openDisk(disk, this.plan.digest, () => true),
    };
  }
}

/** Seeded, and as many runs as PROPERTY_SCALE asks for. */
export const propertyRuns = (numRuns: number, seed = 4) => ({
  seed: Number(process.env.PROPERTY_SEED ?? seed),
  numRuns: Math.ceil(numRuns * Number(process.env.PROPERTY_SCALE ?? 1)),
});

export const END: Line = { watermark: Infinity };
export const events = (...all: Json[]): Line[] => all.map((event) => ({ event }));
export const run = (spec: FlowSpec, lines: readonly Line[]) => new Local(spec).play(lines);

/** Only the order within a key is defined. */
export function byKey(values: readonly Json[]): Json[] {
  const keyOf = (value: Json) => JSON.stringify(value.key);
  return values.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : keyOf(a) > keyOf(b) ? 1 : 0));
}
