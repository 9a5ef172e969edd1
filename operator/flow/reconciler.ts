import { jitter } from '../../system/timing.ts';
import type { WorkerReport } from '../../api/worker-report.ts';
import { withConnections } from '../connection/users.ts';
import type { Context, Flow, ResolvedFlow } from '../context.ts';
import type { Reconciler, Result } from '../controller.ts';
import { unexpected } from '../faults.ts';
import { hasCode } from '../kube/client.ts';
import { conditionOf } from '../kube/conditions.ts';
import { done, waiting } from '../outcome.ts';
import { Reporter } from '../reporter.ts';
import { secretRefsOfFlow } from './accepted.ts';
import { Admission } from './admission.ts';
import { FlowFinalizer } from './finalizer.ts';
import { Observer } from './health/observer.ts';
import { problemsOf, tasksOf } from './health/reports.ts';
import { Mover } from './moves/mover.ts';
import { duringMove } from './moves/progress.ts';
import { planFlow, type FlowPlan, type Observed, type WorkersPlan } from './plan.ts';
import { Retirement } from './retirement.ts';
import { StateVersions } from './state-versions.ts';
import { flowStatus } from './status.ts';
import { PROVISIONING, summarize, type Summary } from './summary.ts';
import { Supervision } from './workers/supervision.ts';
import { Workers } from './workers/workers.ts';

/** How soon the topics are checked again when a worker misses one, as after a source topic has grown. */
const TOPIC_RECHECK_MS = 5000;
/** The same for the snapshot of `restoreFrom`, once its object says that it is whole. */
const SNAPSHOT_RECHECK_MS = 1000;

/** What one reconcile works on. */
interface Pass {
  readonly flow: ResolvedFlow;
  readonly reporter: Reporter<Flow>;
  readonly workers: Workers;
}

/** Observes, plans, applies, and writes the status once. A step that must be recorded first ends the reconcile. */
export class FlowReconciler implements Reconciler<Flow> {
  private readonly context: Context;
  private readonly versions: StateVersions;
  private readonly admission: Admission;
  private readonly mover: Mover;
  private readonly retirement: Retirement;
  private readonly finalizer: FlowFinalizer;
  private readonly supervision: Supervision;
  private observer: Observer;

  constructor(context: Context, flow: Flow) {
    const { status } = flow;
    this.context = context;
    this.versions = new StateVersions(status?.states);
    this.admission = new Admission(context, this.versions);
    this.mover = new Mover(context, this.versions, status?.move);
    this.retirement = new Retirement(context, this.versions);
    this.finalizer = new FlowFinalizer(context, this.versions, this.retirement);
    this.supervision = new Supervision(context, flow);
    this.observer = new Observer(conditionOf(status?.conditions, 'Producing'));
  }

  async reconcile(written: Flow): Promise<Result> {
    const flow = withConnections(written, this.context.connections);
    const reporter = new Reporter(this.context, this.context.flows, written);
    const pass: Pass = { flow, reporter, workers: new Workers(this.context, flow) };
    const summary = await this.act(pass).catch(async (error: unknown) => {
      if (!hasCode(error, 0, 404, 409)) await this.publish(pass, { outcome: unexpected(error) });
      throw error;
    });
    if (!summary) return { kind: 'done', againInMs: Infinity };
    await this.publish(pass, summary);
    return { kind: summary.outcome.kind, againInMs: this.dueInMs(pass, summary) };
  }

  /** Gives nothing once a deleted flow may go. */
  private async act(pass: Pass): Promise<Summary | undefined> {
    const { flow, reporter, workers } = pass;
    const cleansUp = flow.spec.deletionPolicy === 'Delete';
    if (cleansUp) await this.context.secrets.remember(flow.metadata.namespace, secretRefsOfFlow(flow));
    if (flow.metadata.deletionTimestamp) {
      const outcome = await this.finalizer.finalize(flow, reporter, workers);
      return outcome && { outcome };
    }
    await reporter.setFinalizer(cleansUp);
    // A broker that does not answer must not keep a new flow without conditions.
    if (!flow.status?.conditions) return PROVISIONING;
    const observed = await this.observe(pass);
    return this.apply(pass, planFlow(observed), observed);
  }

  private async observe({ flow, workers }: Pass): Promise<Observed> {
    const { stateVersion } = flow.spec;
    const { active } = this.versions;
    const examined = this.versions.find(stateVersion)?.completed ? undefined : await this.admission.examine(flow);
    const runnable = examined && 'runnable' in examined ? examined.runnable : undefined;
    return {
      flow,
      active,
      examined,
      hasTopics: this.admission.topicCheck.hasPassed(runnable) && this.versions.find(stateVersion) !== undefined,
      hasStrayWorkers: workers.runOtherThan(stateVersion),
      isMoving: this.mover.status !== undefined,
      reports: active && !active.completed ? await this.observer.poll(flow, active, workers.pods) : [],
    };
  }

  private async apply(pass: Pass, plan: FlowPlan, { active, reports }: Observed): Promise<Summary> {
    const { flow, reporter } = pass;
    if (active) this.versions.update(active.version, plan.recordUpdates);
    const topicFault = plan.provision && (await this.admission.provision(flow, plan.provision, reporter));
    if (topicFault?.reason === 'SnapshotNotReady' && this.hasWholeSnapshot(flow))
      this.admission.topicCheck.hurry(SNAPSHOT_RECHECK_MS);
    const drives = plan.ledger && (!topicFault || this.mover.status);
    const moveFault = drives ? await this.mover.drive(flow, reporter, plan.ledger.wanted) : undefined;
    const running = await this.applyWorkers(pass, plan, reports);
    const sweeping = await this.retirement.sweep(flow, reporter);
    const now = this.versions.active;
    if (now?.generation !== active?.generation) this.observer = new Observer(undefined);
    const moveWentOn = now?.target !== active?.target || now?.generation !== active?.generation;
    const summary = summarize(plan, { topicFault, moveFault, running, sweeping });
    return { ...summary, continues: summary.continues === true || moveWentOn };
  }

  private hasWholeSnapshot({ metadata: { namespace }, spec }: Flow): boolean {
    return (
      this.context.snapshots.get({ namespace, name: spec.restoreFrom?.snapshot ?? '' })?.status?.time !== undefined
    );
  }

  private async applyWorkers(pass: Pass, plan: FlowPlan, reports: readonly WorkerReport[]): Promise<Summary> {
    const { flow, reporter, workers } = pass;
    switch (plan.workers.kind) {
      case 'none':
        return PROVISIONING;
      case 'run': {
        const running = await this.runWorkers(pass, plan.workers, reports);
        // The workers go once the status holds the completion.
        const stopping = { outcome: waiting('WorkersStopping', 'The flow has completed.'), continues: true };
        return plan.recordUpdates.completed ? stopping : running;
      }
      case 'complete': {
        const { cause } = plan.workers;
        this.context.syncBoard.set(flow.metadata, undefined);
        return { outcome: (await workers.stop(cause)) ?? done('Completed', cause) };
      }
      case 'switchVersion': {
        const why = `stateVersion is now ${flow.spec.stateVersion}.`;
        const stopping = plan.workers.stopFirst ? await workers.stop(why) : undefined;
        const obstacle = stopping ?? (await this.retirement.switchVersion(flow, reporter));
        if (obstacle) return { outcome: obstacle };
        this.observer = new Observer(undefined);
        this.mover.status = undefined;
        return PROVISIONING;
      }
    }
  }

  private async runWorkers(
    pass: Pass,
    { accepted, generation }: Extract<WorkersPlan, { kind: 'run' }>,
    reports: readonly WorkerReport[],
  ): Promise<Summary> {
    const { flow, reporter, workers } = pass;
    const { flows, syncBoard } = this.context;
    const deployment = await workers.run(accepted, generation, this.supervision.upgrade);
    const health: Summary =
      'reason' in deployment
        ? { outcome: deployment }
        : this.observer.assess(flow, accepted, { deployment, pods: workers.pods, reports });
    const summary = { ...health, outcome: duringMove(health.outcome, this.mover.status, reports) };
    await this.supervision.observe(flow, reporter, { outcome: summary.outcome, reports, byPod: this.observer.byPod });
    const problem = tasksOf(reports).find(({ sync }) => sync?.problem)?.sync?.problem;
    // The flow may have gone while its workers were asked, and then nothing would ever take its trouble off the board.
    if (flows.get(flow.metadata))
      syncBoard.set(flow.metadata, problem && accepted.store && { store: accepted.store.name, problem });
    if (problemsOf(reports).some(({ reason }) => reason === 'TopicMissing'))
      this.admission.topicCheck.hurry(TOPIC_RECHECK_MS);
    return summary;
  }

  private async publish({ flow, reporter, workers }: Pass, summary: Summary): Promise<void> {
    const standing = { outcome: summary.outcome, hasWorkers: workers.deployment !== undefined };
    const { warnings, ...supervised } = await this.supervision.conclude(flow, reporter, standing);
    return reporter.publish(
      flowStatus(flow, summary, {
        versions: this.versions,
        deployment: workers.deployment,
        installation: this.context.workers.installation,
        specWarnings: [...this.admission.warnings, ...warnings],
        move: this.mover.status,
        supervised,
      }),
    );
  }

  private dueInMs({ workers }: Pass, { outcome, continues }: Summary): number {
    const { pollMs } = this.context.timing;
    if (continues) return 0;
    return Math.min(
      workers.pods.length > 0 ? jitter(pollMs) : Infinity,
      outcome.kind === 'done' ? Infinity : pollMs * 6,
      this.admission.topicCheck.dueInMs,
      this.mover.dueInMs,
      this.retirement.dueInMs,
      this.finalizer.dueInMs,
    );
  }
}
