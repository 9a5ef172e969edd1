import type { Inputs } from '../aggregates/columns.ts';
import type { Chain } from '../events/chain.ts';
import type { FlowEvent, Target } from '../events/event.ts';
import { checkEvent } from '../plan/check-event.ts';
import type { CompiledStep } from '../plan/compiled.ts';
import { MAIN_PORT, meetsOtherResults, type Port } from '../plan/graph.ts';
import type { Budget, Processor } from '../processors/processor.ts';
import { type StageTime, StepTime } from '../processors/step-time.ts';
import type { FieldTree } from '../record.ts';
import { blame } from '../refusal.ts';
import { type PartialResult, refusePartial } from '../shuffle/partial.ts';
import type { StepProgress } from '../state/progress.ts';
import { withoutBytesMark } from '../values/key-id.ts';
import { Timestamp } from '../values/value.ts';
import type { StageContext } from './context.ts';
import { createProcessors } from './create-processor.ts';

const NOW: StageTime = { watermark: -Infinity, clock: -Infinity, settled: -Infinity };

/** The part of a step that has state: it keeps the step's time, and turns what its processor refuses into dead letters. */
export class KeyedStep {
  readonly plan: CompiledStep;
  readonly processor: Processor;
  /** What is left inside event order and `deduplicate`. */
  readonly innermost: Processor;
  readonly time: StepTime;
  private readonly context: StageContext;
  private readonly times = new Map<string, StepTime>();
  private readonly scratch: Inputs;
  private readonly pairsEvents: boolean;
  private moving = false;

  constructor(plan: CompiledStep, next: Chain, parentFields: FieldTree, context: StageContext) {
    this.plan = plan;
    this.context = context;
    this.time = this.createTime(plan.name);
    this.scratch = plan.columns.blank();
    this.pairsEvents = (plan.lookup ?? plan.join) !== undefined;
    const { outermost, innermost } = createProcessors({
      ...context,
      step: plan,
      state: context.state.forStep(plan.name),
      time: this.time,
      next,
      parentFields,
      createTime: (label) => this.createTime(`${plan.name}/${label}`),
    });
    this.processor = outermost;
    this.innermost = innermost;
  }

  targetFor(port: Port): Target {
    return {
      check: (event) => (port === MAIN_PORT ? checkEvent(this.plan, event, this.scratch) : undefined),
      accept: (event) => this.accept(event, port),
    };
  }

  /** It makes its own dead letters, so that earlier steps act alike with or without a shuffle before it. */
  accept(event: FlowEvent, port: Port): void {
    // Its partner may have come before the step was added.
    if (this.pairsEvents && port === MAIN_PORT && this.time.leavesOut(event.eventTime)) return;
    if (!this.context.may.markBytes) event.keyId = withoutBytesMark(event.keyId);
    try {
      this.processor.process(event, port);
    } catch (error) {
      this.context.deadLetters.refuse(blame(error, this.plan.name), event.origin);
    }
  }

  acceptPartial(partial: PartialResult): void {
    const { processor, plan, context } = this;
    if (processor.processPartial === undefined) throw new Error(`Step ${plan.name} cannot take a partial result.`);
    if (!context.may.markBytes) partial.keyId = withoutBytesMark(partial.keyId);
    try {
      processor.processPartial(partial);
    } catch (error) {
      refusePartial(error, partial, plan, context.deadLetters);
    }
  }

  /** False if the budget ran out. It must then be called again with the same time. */
  advance(watermark: number, budget: Budget): boolean {
    this.time.beginMove(watermark);
    this.moving = !this.processor.advance(budget);
    if (!this.moving) this.time.endMove();
    return !this.moving;
  }

  nextDeadline(): StageTime {
    return this.moving ? NOW : this.processor.nextDeadline();
  }

  warnings(): string[] {
    if (![...this.times.values()].some(({ hasLeftOut }) => hasLeftOut)) return [];
    const what = this.pairsEvents || this.plan.window?.kind === 'trailing' ? 'events up to' : 'windows that start by';
    const time = new Timestamp(this.time.wholeAfter).toString();
    return [`Step "${this.plan.name}" was added to a running flow, so it gives no result for ${what} ${time}.`];
  }

  progress(): StepProgress[] {
    return Array.from(this.times, ([name, time]) => time.progress(name));
  }

  resume(stored: readonly StepProgress[]): void {
    for (const progress of stored) this.times.get(progress.name)?.resume(progress);
  }

  private createTime(name: string): StepTime {
    const time = new StepTime(this.plan.trigger.lateness, this.context.now);
    if (meetsOtherResults(this.plan.node)) time.paneRank = this.plan.node.index;
    this.times.set(name, time);
    return time;
  }
}
