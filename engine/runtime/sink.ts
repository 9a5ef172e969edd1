import type { ByteWriter } from '../bytes/writer.ts';
import type { DeadLetters } from '../events/dead-letters.ts';
import type { FlowEvent, Target } from '../events/event.ts';
import type { UpdateTarget } from '../events/updates.ts';
import type { CompiledSink, CompiledStep } from '../plan/compiled.ts';
import { givesPanes } from '../plan/graph.ts';
import { type Header, NO_HEADERS } from '../record.ts';
import { blame } from '../refusal.ts';
import { printText } from '../values/json.ts';
import { canonicalText } from '../values/key.ts';
import type { Value } from '../values/value.ts';

export interface Result {
  /** The index of its sink. */
  readonly sink: number;
  /** The sink's `key`, or else the step's. */
  readonly key: Value;
  readonly value: Value;
  /** Its event time, which is never below the stage's output watermark unless the event came late. */
  readonly time: number;
  /** The sink's `tombstoneWhen` held, or a table's row has gone. */
  readonly tombstone: boolean;
  readonly headers: readonly Header[];
}

/** Takes a result with no headers, whose value is JSON already. It may throw a `Refusal`, and has then taken nothing. */
export type JsonResults = (key: Value, json: ByteWriter, time: number) => void;

export interface SinkOutput {
  /** It may throw a `Refusal`, which makes the result a dead letter. */
  result(result: Result): void;
  /** Undefined unless the sink's values are plain JSON. */
  jsonResults?(sink: number): JsonResults | undefined;
}

/** Makes one sink's results. Its expressions see what its step's `output` sees, so it applies that itself. */
export class Sink implements Target, UpdateTarget {
  private readonly plan: CompiledSink;
  private readonly step: string | undefined;
  private readonly output: CompiledStep['output'];
  private readonly results: SinkOutput;
  private readonly deadLetters: DeadLetters;

  /** There is no step if the sink takes a source's events. */
  constructor(plan: CompiledSink, step: CompiledStep | undefined, results: SinkOutput, deadLetters: DeadLetters) {
    this.plan = plan;
    this.step = step?.name;
    this.output = step && !givesPanes(step.node) ? step.output : undefined;
    this.results = results;
    this.deadLetters = deadLetters;
  }

  /** What a source's shortcut needs to make the results itself, if it may. */
  get direct(): (Pick<CompiledStep, 'key' | 'output'> & { write: JsonResults }) | undefined {
    const { node, key, headers, tombstoneWhen } = this.plan;
    const write = headers.length === 0 && !tombstoneWhen ? this.results.jsonResults?.(node.index) : undefined;
    return write && { key, output: this.output, write };
  }

  check(event: FlowEvent): void {
    this.resultOf(event);
  }

  accept(event: FlowEvent): void {
    this.write(this.resultOf(event));
  }

  /** A row that goes gives a tombstone, unless a new one takes its key. */
  acceptUpdate(events: readonly FlowEvent[]): void {
    const tombstones = new Map<string, Result>();
    const rows: Result[] = [];
    for (const event of events) {
      try {
        const result = this.resultOf(event);
        const { removedAt: time } = event;
        // A tombstone with no key would remove nothing.
        if (time === undefined) rows.push(result);
        else if (result.key !== null) tombstones.set(canonicalText(result.key), { ...result, tombstone: true, time });
      } catch (error) {
        this.deadLetters.refuseUnlessRemoved(error, event);
      }
    }
    if (tombstones.size > 0) for (const { key } of rows) tombstones.delete(canonicalText(key));
    for (const result of [...tombstones.values(), ...rows]) this.write(result);
  }

  private write(result: Result): void {
    try {
      this.results.result(result);
    } catch (error) {
      this.deadLetters.refuseValue(blame(error, this.step), result.value);
    }
  }

  private resultOf(event: FlowEvent): Result {
    const { plan, output } = this;
    let field = 'output';
    try {
      const value = output === undefined ? event.event : output.evaluate(event);
      field = 'sink.key';
      const key = plan.key === undefined ? event.key : plan.key.evaluate(event);
      field = 'sink.tombstoneWhen';
      const tombstone = plan.tombstoneWhen?.evaluate(event) ?? false;
      field = 'sink.headers';
      return { sink: plan.node.index, key, value, tombstone, time: event.eventTime, headers: this.headersOf(event) };
    } catch (error) {
      throw blame(error, this.step, field);
    }
  }

  private headersOf(event: FlowEvent): readonly Header[] {
    const { headers } = this.plan;
    if (headers.length === 0) return NO_HEADERS;
    return headers.map(([name, { evaluate }]) => ({ name, value: headerBytes(evaluate(event)) }));
  }
}

function headerBytes(value: Value): Buffer | null {
  if (value === null) return null;
  return value instanceof Uint8Array ? Buffer.from(value) : Buffer.from(printText(value));
}
