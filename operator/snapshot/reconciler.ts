import type { SnapshotOrigin, SnapshotStatus } from '../../api/status.ts';
import type { SnapshotFacts } from '../../generations/snapshots.ts';
import type { Context, Snapshot } from '../context.ts';
import type { Reconciler, Result } from '../controller.ts';
import { outcomeOf, unexpected } from '../faults.ts';
import { hasCode } from '../kube/client.ts';
import { stamp } from '../kube/conditions.ts';
import { done, findingsOf, stalled, waiting, type Outcome } from '../outcome.ts';
import { Recheck } from '../recheck.ts';
import { Reporter } from '../reporter.ts';
import { needsCleanup, SnapshotFinalizer } from './finalizer.ts';
import { planSnapshot, secretRefsOfSnapshot, type SnapshotPlan } from './plan.ts';
import { SnapshotTopic } from './topic.ts';

/** RFC 3339 has four digits for the year, and a watermark is whatever the events say. */
const LATEST_TIME = Date.parse('9999-12-31T23:59:59.999Z');
const EARLIEST_TIME = Date.parse('0001-01-01T00:00:00Z');

const STARTING = waiting('Provisioning', 'The snapshot is about to be taken.');
const AVAILABLE = done('Available', 'The snapshot is whole, and a flow can name it in spec.restoreFrom.');
const AGAIN = 'Delete this FlowSnapshot, and create it again.';

type SnapshotRecord = Omit<SnapshotStatus, 'conditions' | 'observedGeneration'>;

/** Observes, plans, applies, and writes the status once. Where the topic is gets recorded before it is made. */
export class SnapshotReconciler implements Reconciler<Snapshot> {
  private readonly context: Context;
  private readonly pace: Recheck;
  private readonly finalizer: SnapshotFinalizer;
  private record: SnapshotRecord;

  constructor(context: Context, { status }: Snapshot) {
    this.context = context;
    this.pace = new Recheck(context.timing.resyncMs);
    this.finalizer = new SnapshotFinalizer(context);
    this.record = { ...status };
  }

  async reconcile(snapshot: Snapshot): Promise<Result> {
    const reporter = new Reporter(this.context, this.context.snapshots, snapshot);
    const outcome = await this.act(snapshot, reporter).catch(async (error: unknown) => {
      if (!hasCode(error, 0, 404, 409)) await reporter.publish(this.status(snapshot, unexpected(error)));
      throw error;
    });
    if (!outcome) return { kind: 'done', againInMs: Infinity };
    await reporter.publish(this.status(snapshot, outcome));
    if (['Cutting', 'FlowBusy'].includes(outcome.reason)) this.pace.hurry(this.context.timing.pollMs);
    const againInMs = outcome === STARTING ? 0 : Math.min(this.pace.dueInMs, this.finalizer.dueInMs);
    return { kind: outcome.kind, againInMs };
  }

  /** Gives nothing once a deleted snapshot may go. */
  private async act(snapshot: Snapshot, reporter: Reporter<Snapshot>): Promise<Outcome | undefined> {
    const { flows, secrets } = this.context;
    const { metadata, spec, status } = snapshot;
    await secrets.remember(metadata.namespace, secretRefsOfSnapshot(snapshot));
    if (metadata.deletionTimestamp) return this.finalizer.finalize(snapshot, reporter);
    await reporter.setFinalizer(needsCleanup(snapshot));
    // A broker that does not answer must not keep a new snapshot without conditions.
    if (!status?.conditions) return STARTING;
    const flow = flows.get({ namespace: metadata.namespace, name: spec.flowRef.name });
    const plan = planSnapshot(snapshot, flow);
    if (plan.kind === 'wait') return plan.outcome;
    const outcome = await this.pace.run(plan, () => outcomeOf(() => this.apply(snapshot, reporter, plan)));
    // A cluster that is out of reach does not undo a snapshot.
    return !outcome || (plan.kind === 'verify' && outcome.reason !== 'SnapshotLost') ? AVAILABLE : outcome;
  }

  /** Gives nothing if the snapshot is whole. */
  private async apply(
    snapshot: Snapshot,
    reporter: Reporter<Snapshot>,
    plan: Exclude<SnapshotPlan, { kind: 'wait' }>,
  ): Promise<Outcome | undefined> {
    const { origin } = plan;
    const topic = new SnapshotTopic(this.context, snapshot, origin);
    if (plan.kind === 'begin') return this.begin(topic, origin, plan.hindrance, reporter);
    this.record = { ...this.record, origin };
    switch (plan.kind) {
      case 'take':
        return this.take(topic);
      case 'giveUp': {
        const facts = await topic.abandon();
        const cause = 'The flow completed, went or got a new stateVersion before the snapshot was whole.';
        return facts ? this.complete(facts) : stalled('SnapshotFailed', `${cause} ${AGAIN}`);
      }
      case 'verify':
        if ((await topic.describe())?.time === Date.parse(this.record.time!)) return undefined;
        return stalled('SnapshotLost', `The topic ${topic.name} is gone, or holds another snapshot now. ${AGAIN}`);
    }
  }

  private async begin(
    topic: SnapshotTopic,
    origin: SnapshotOrigin,
    hindrance: Outcome | undefined,
    reporter: Reporter<Snapshot>,
  ): Promise<Outcome | undefined> {
    const found = await topic.describe();
    if (!found && hindrance) return hindrance;
    this.record = { origin, topic: topic.name, owned: !found && (await topic.isOursToMake()) };
    if (!found) return STARTING;
    const message = `The topic ${topic.name} holds a snapshot already, and this object now describes it. For a new one, use another name.`;
    await reporter.notify('Warning', 'SnapshotFound', message);
    return this.complete(found);
  }

  private async take(topic: SnapshotTopic): Promise<Outcome | undefined> {
    const standing = await topic.take();
    switch (standing.phase) {
      case 'Complete':
        return this.complete(standing);
      case 'Waiting':
        return waiting('FlowBusy', "The snapshot waits for the flow's move, restore or other snapshot to end.");
      case 'Cutting':
        return waiting(
          'Cutting',
          `The workers are writing their state out. ${standing.done} of ${standing.total} tasks have done so.`,
        );
      case 'Failed': {
        const fix = this.record.owned ? AGAIN : 'Have the topic deleted, or use another name.';
        return stalled(
          'SnapshotFailed',
          `The topic ${topic.name} holds a snapshot that was never finished, and the flow goes on. Its workers' logs say why. ${fix}`,
        );
      }
    }
  }

  private complete({ time, watermark, bytes }: SnapshotFacts): undefined {
    const isWritable = watermark !== null && watermark >= EARLIEST_TIME && watermark <= LATEST_TIME;
    this.record = {
      ...this.record,
      time: new Date(time).toISOString(),
      watermark: isWritable ? new Date(watermark).toISOString() : undefined,
      sizeBytes: bytes,
    };
    return undefined;
  }

  private status({ metadata: { generation }, status }: Snapshot, outcome: Outcome): SnapshotStatus {
    const conditions = stamp(findingsOf(outcome), status?.conditions, generation);
    return { ...this.record, observedGeneration: generation, conditions };
  }
}
