import type { FlowSpec } from '../../../api/flow.ts';
import { LocalRun } from '../../../engine/local.ts';
import { compileFlow } from '../../../engine/plan/compile.ts';
import type { Plan } from '../../../engine/plan/plan.ts';
import type { FieldTree, InputRecord, RecordDecoder } from '../../../engine/record.ts';
import {
  bytesOfEntry,
  type DeadLetter,
  type Result,
  type Stage,
  type StageTime,
  type StateEntry,
} from '../../../engine/stage.ts';
import { parseJson, printJson } from '../../../engine/values/json.ts';
import { isMap, type Value } from '../../../engine/values/value.ts';
import { flowSpec } from '../../support/flows.ts';

/* eslint-disable @typescript-eslint/no-explicit-any -- results are JSON of any shape */
export type Json = any;
export type Line = { event: Json; recordKey?: string } | { watermark: number } | { clock: number };

/** A flow whose events carry their time, in milliseconds, in `t`. */
export function flow(steps: object[], rest: { source?: object; sink?: object; shufflePartitions?: number } = {}) {
  const source = { time: { from: 'event.t', format: 'Millis' }, ...rest.source };
  return flowSpec({ shufflePartitions: 3, ...rest, source, steps });
}

export function record(event: Json, offset = 0, key?: string): InputRecord {
  const buffer = Buffer.isBuffer(event) ? event : Buffer.from(JSON.stringify(event));
  return {
    topic: 'in',
    partition: 0,
    offset,
    timestamp: 1000 + offset,
    buffer,
    valueStart: 0,
    valueEnd: buffer.length,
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

  abstract play(lines: readonly Line[]): this;
}

export class Local extends Player {
  readonly run: LocalRun;

  constructor(spec: FlowSpec, checkFuture = false) {
    super();
    this.run = new LocalRun(spec, {
      decoder: decoder(() => this.run.fields),
      result: (result) => this.results.push(result),
      deadLetter: (letter) => this.letters.push(letter),
      checkFuture,
    });
  }

  play(lines: readonly Line[]) {
    for (const line of lines) {
      if ('event' in line) this.run.push(record(line.event, this.offset++, line.recordKey));
      else if ('clock' in line) this.run.setClock(line.clock);
      else this.run.setWatermark(line.watermark);
    }
    return this;
  }
}

export interface ClusterOptions {
  mayFold?: boolean;
  budget?: number;
  /** Whether packets are delivered after each event, or only when time moves. */
  eager?: boolean;
  /** What follows each line, and each call of `advance` that ran out of budget. */
  afterEach?: 'nothing' | 'save' | 'restart';
  maxPacketBytes?: number;
}

export interface Task {
  stage: Stage;
  time: StageTime;
  readonly index: number;
  readonly number: number;
  readonly inbox: Buffer[];
  stored: Map<StateEntry, Buffer>;
}

/** A flow's stages, joined by packets, with one source task and a store in memory. */
export class Cluster extends Player {
  plan: Plan;
  readonly tasks: Task[][];
  readonly packets: Buffer[] = [];
  bytesWritten = 0;
  private readonly options: ClusterOptions;
  private watermark = -Infinity;
  private clock = 0;

  constructor(spec: FlowSpec, options: ClusterOptions = {}) {
    super();
    this.plan = compileFlow(spec);
    this.options = options;
    const time = { watermark: -Infinity, clock: 0, settled: 0 };
    this.tasks = this.plan.stages.map(({ index, tasks }) =>
      Array.from({ length: tasks === 'source' ? 1 : tasks }, (_, number) => {
        const stage = this.createStage(index, number);
        stage.advance(time, Infinity);
        return { stage, time, index, number, inbox: [], stored: new Map() };
      }),
    );
  }

  get entries(): Buffer[] {
    return this.tasks.flat().flatMap(({ stored }) => [...stored.values()]);
  }

  play(lines: readonly Line[]) {
    const { eager, afterEach = 'nothing' } = this.options;
    for (const line of lines) {
      if ('event' in line) this.tasks[0]![0]!.stage.pushRecord(record(line.event, this.offset++, line.recordKey));
      if (!('event' in line) || eager || afterEach === 'restart') this.deliver();
      if ('clock' in line) this.clock = Math.max(this.clock, line.clock);
      if ('watermark' in line) this.watermark = Math.max(this.watermark, line.watermark);
      if (!('event' in line)) this.advance();
      for (const task of this.tasks.flat()) this.afterEach(task);
    }
    this.deliver();
    return this;
  }

  save() {
    for (const task of this.tasks.flat()) this.saveTask(task);
    return this;
  }

  /** Every task starts again from what it stored, perhaps under an edited spec. */
  restart(spec?: FlowSpec) {
    this.save();
    if (spec !== undefined) this.plan = compileFlow(spec);
    for (const task of this.tasks.flat()) this.restartTask(task);
    return this;
  }

  deliver() {
    for (const task of this.tasks.flat()) {
      for (const packet of task.inbox.splice(0)) task.stage.pushPacket(packet);
      task.stage.flush();
    }
  }

  private advance() {
    const { clock } = this;
    let { watermark } = this;
    for (const tasks of this.tasks) {
      for (const task of tasks) {
        task.time = { watermark, clock, settled: clock };
        while (!task.stage.advance(task.time, this.options.budget ?? Infinity)) this.afterEach(task);
      }
      this.deliver();
      watermark = Math.min(...tasks.map(({ stage }) => stage.outputWatermark));
    }
  }

  private afterEach(task: Task) {
    const { afterEach = 'nothing' } = this.options;
    if (afterEach !== 'nothing') this.saveTask(task);
    if (afterEach === 'restart') this.restartTask(task);
  }

  private saveTask({ stage, stored }: Task) {
    for (const entry of stage.drainChanges()) {
      if (!entry.closed) {
        stored.set(entry, bytesOfEntry(entry));
        this.bytesWritten += stored.get(entry)!.length;
      } else if (!stored.delete(entry)) throw new Error('An entry was closed that had never been stored.');
      else this.plan.summarize(bytesOfEntry(entry));
    }
  }

  private restartTask(task: Task) {
    task.stage.flush();
    const progress = task.stage.progress();
    const stage = this.createStage(task.index, task.number);
    const restore = (bytes: Buffer) => {
      const lent = Buffer.from(bytes);
      const entry = stage.restoreEntry(lent);
      lent.fill(0xff);
      return [entry, bytes] as const;
    };
    task.stored = new Map([...task.stored.values()].reverse().map(restore));
    stage.finishRestore(task.time, progress);
    task.stage = stage;
  }

  private createStage(index: number, task: number) {
    const output = {
      result: (result: Result) => void this.results.push(result),
      deadLetter: (letter: DeadLetter) => void this.letters.push(letter),
      packet: (to: number, borrowed: Buffer) => {
        const packet = Buffer.from(borrowed);
        this.packets.push(packet);
        this.tasks[index + 1]![to]!.inbox.push(packet);
      },
      maxPacketBytes: this.options.maxPacketBytes ?? 1_000_000,
    };
    const stage = this.plan.createStage(index, { decoder: decoder(() => this.plan.fields), output, task });
    stage.mayFold = this.options.mayFold ?? true;
    return stage;
  }
}

export const END: Line = { watermark: Infinity };
export const events = (...all: Json[]): Line[] => all.map((event) => ({ event }));
export const run = (spec: FlowSpec, lines: readonly Line[]) => new Local(spec).play(lines);

/** Only the order within a key is defined. */
export function byKey(values: readonly Json[]): Json[] {
  const keyOf = (value: Json) => JSON.stringify(value.key);
  return values.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : keyOf(a) > keyOf(b) ? 1 : 0));
}
