import type { UntilPlan } from '../plan/compiled.ts';
import type { Inputs } from '../state/columns.ts';
import type { StoredEntry } from '../state/entry-codec.ts';
import { blame } from '../steps/dead-letters.ts';
import type { FlowEvent } from '../steps/event.ts';
import type { KeyId } from '../steps/key.ts';
import { ArrivalWindows, type Holding } from './arrival.ts';
import { OpenWindow, Span } from './open-window.ts';
import { Preview } from './preview.ts';
import type { ClosedBy, WindowHost } from './windows.ts';

/** It spans the times of its events. */
class Gathering extends Span implements Holding {
  window!: OpenWindow;
  deadline = Infinity;

  get keyId(): KeyId {
    return this.window.keyId;
  }

  collect(into: OpenWindow[]): void {
    into.push(this.window);
  }

  override describe(entry: StoredEntry): void {
    if (this.deadline < Infinity) entry.deadline = this.deadline;
  }
}

/** Until windows, and count windows that report each event once. */
export class UntilWindows extends ArrivalWindows<Gathering> {
  private readonly plan: UntilPlan;
  private readonly preview: Preview;

  constructor(plan: UntilPlan, host: WindowHost) {
    super(plan.byWatermark, host);
    this.plan = plan;
    this.preview = new Preview(host.columns);
  }

  restore(stored: StoredEntry): OpenWindow {
    const gathering = new Gathering(this.host, stored.start!, stored.end!);
    gathering.window = OpenWindow.restore(stored, gathering);
    gathering.deadline = stored.deadline ?? Infinity;
    this.holdings.set(gathering.keyId, gathering);
    this.watch(gathering);
    return gathering.window;
  }

  finishRestore(): void {
    for (const { window } of this.holdings.values()) window.claimParts();
  }

  protected take(event: FlowEvent, inputs: Inputs): void {
    const { plan, host } = this;
    const time = event.eventTime;
    const found = this.holdings.get(event.keyId);
    const complete = this.completes(found, event, inputs);
    const deadline = (plan.byWatermark ? time : host.time.clock) + plan.timeout;
    const gathering = found ?? this.open(event.keyId, time, deadline);
    const { window } = gathering;
    gathering.start = Math.min(gathering.start, time);
    gathering.end = Math.max(gathering.end, time + 1);
    if (!plan.fromFirst) gathering.deadline = Math.max(gathering.deadline, deadline);
    host.columns.add(window.states, inputs, event);
    window.unreported++;
    host.journal.touch(window);
    if (complete) this.close(gathering, 'condition');
    else if (window.unreported >= plan.count) this.close(gathering, 'count');
    else if (plan.byWatermark && gathering.deadline <= host.time.watermark) this.close(gathering, 'timeout');
    else this.watch(gathering);
  }

  protected finish({ window, start, end }: Gathering, closedBy: ClosedBy): void {
    this.report(window.keyId, start, end, window.states, closedBy);
    window.close();
  }

  private completes(found: Gathering | undefined, event: FlowEvent, inputs: Inputs): boolean {
    const { condition } = this.plan;
    if (condition === undefined) return false;
    try {
      if (!condition.reads.variables.has('result')) return condition.evaluate(event);
      return this.preview.ask(found ? [found.window] : [], event, inputs, condition.evaluate);
    } catch (error) {
      throw blame(error, this.host.step, 'window.until.condition');
    }
  }

  private open(keyId: KeyId, time: number, deadline: number): Gathering {
    const gathering = new Gathering(this.host, time, time + 1);
    gathering.window = new OpenWindow(keyId, gathering);
    gathering.deadline = deadline;
    this.holdings.set(keyId, gathering);
    return gathering;
  }
}
