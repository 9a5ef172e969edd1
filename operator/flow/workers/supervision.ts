import type { FlowStatus } from '../../../api/status.ts';
import type { WorkerReport } from '../../../api/worker-report.ts';
import type { Context, Flow } from '../../context.ts';
import type { Outcome } from '../../outcome.ts';
import type { Reporter } from '../../reporter.ts';
import { Autoscaler } from '../autoscaling/autoscaler.ts';
import { GapNotices } from '../health/gaps.ts';
import { ReportPublisher, type PublishedReports } from '../health/published-reports.ts';
import { FlowUpgrade } from '../upgrade/flow-upgrade.ts';

/** What one reconcile saw of a flow's workers. */
export interface WorkersSeen {
  /** How the workers stand, whatever has become of the live spec. */
  readonly outcome: Outcome;
  readonly reports: readonly WorkerReport[];
  readonly byPod: PublishedReports['workers'];
}

/** What follows from watching a flow's workers over time: scaling, its turn in an upgrade, Events and published reports. */
export class Supervision {
  readonly upgrade: FlowUpgrade;
  private readonly autoscaler: Autoscaler;
  private readonly publisher: ReportPublisher;
  private readonly gaps = new GapNotices();
  private reports: readonly WorkerReport[] = [];

  constructor(context: Context, flow: Flow) {
    const { upgrades, timing } = context;
    this.upgrade = new FlowUpgrade(upgrades, timing.upgradeTimeoutMs, flow);
    this.autoscaler = new Autoscaler(timing.autoscalingWindowMs);
    this.publisher = new ReportPublisher(context);
  }

  /** Call it in each reconcile that runs the workers. */
  async observe(flow: Flow, reporter: Reporter<Flow>, seen: WorkersSeen): Promise<void> {
    this.reports = seen.reports;
    const halt = this.upgrade.follow(flow, seen.outcome);
    if (halt !== undefined) await reporter.notify('Warning', 'UpgradeHalted', halt);
    for (const notice of this.gaps.take(seen.reports)) await reporter.record(notice);
    await this.publisher.publish(flow, seen.byPod);
  }

  /** Call it at the end of every reconcile, with how the flow as a whole stands. Gives its part of the status. */
  async conclude(
    flow: Flow,
    reporter: Reporter<Flow>,
    { outcome, hasWorkers }: { readonly outcome: Outcome; readonly hasWorkers: boolean },
  ): Promise<Pick<FlowStatus, 'autoscaling' | 'upgrade'> & { readonly warnings: readonly string[] }> {
    const { status, change, warnings } = this.autoscaler.review(flow, outcome, this.reports);
    this.reports = [];
    if (!hasWorkers) this.upgrade.end(flow);
    if (change !== undefined) await reporter.notify('Normal', 'Scaled', change);
    return { autoscaling: status, upgrade: this.upgrade.status, warnings };
  }
}
