import { CleanupTimer } from '../cleanup-timer.ts';
import type { Context, Flow, ResolvedFlow } from '../context.ts';
import type { Outcome } from '../outcome.ts';
import type { Reporter } from '../reporter.ts';
import type { Retirement } from './retirement.ts';
import type { StateVersions } from './state-versions.ts';
import type { Workers } from './workers/workers.ts';

/** Cleans up after a flow that is being deleted. Its children go with it, by their owner references. */
export class FlowFinalizer {
  private readonly versions: StateVersions;
  private readonly retirement: Retirement;
  private readonly timer: CleanupTimer;

  constructor(context: Context, versions: StateVersions, retirement: Retirement) {
    this.versions = versions;
    this.retirement = retirement;
    this.timer = new CleanupTimer(context, context.flows.resource);
  }

  get dueInMs(): number {
    return this.timer.dueInMs;
  }

  /** Gives nothing once the flow may go. */
  async finalize(flow: ResolvedFlow, reporter: Reporter<Flow>, workers: Workers): Promise<Outcome | undefined> {
    if (!reporter.holdsFinalizer) return undefined;
    const obstacle = flow.spec.deletionPolicy === 'Delete' ? await this.cleanUp(flow, reporter, workers) : undefined;
    if (!obstacle) await reporter.setFinalizer(false);
    return obstacle;
  }

  private async cleanUp(flow: ResolvedFlow, reporter: Reporter<Flow>, workers: Workers): Promise<Outcome | undefined> {
    const stopping = await workers.stop('The flow is being deleted.');
    const delay = !stopping && this.versions.records.length > 0 ? this.timer.delay() : undefined;
    if (delay) return delay;
    const obstacle = stopping ?? (await this.retirement.sweep(flow, reporter));
    if (!obstacle || !(await this.timer.hasExpired(flow))) return obstacle;
    const left = this.versions.records
      .flatMap(({ topics, formerTopics = [] }) => [...topics.map(({ name }) => name), ...formerTopics])
      .join(', ');
    const message = `The flow goes, and leaves these topics and their rows: ${left}. ${obstacle.message}`;
    await reporter.notify('Warning', 'CleanupAbandoned', message);
    return undefined;
  }
}
