import { CleanupTimer } from '../cleanup-timer.ts';
import type { Context, Snapshot } from '../context.ts';
import { faultOf } from '../faults.ts';
import { waiting, type Outcome } from '../outcome.ts';
import { Recheck } from '../recheck.ts';
import type { Reporter } from '../reporter.ts';
import { SnapshotTopic } from './topic.ts';
import { readersOf } from './users.ts';

/** One that is not whole may be holding its flow still, and its topic is of no use whatever the policy. */
export function needsCleanup({ spec, status }: Snapshot): boolean {
  return status?.origin !== undefined && (spec.deletionPolicy === 'Delete' || status.time === undefined);
}

/** Cleans up after a snapshot that is being deleted. */
export class SnapshotFinalizer {
  private readonly context: Context;
  private readonly timer: CleanupTimer;
  private readonly retry: Recheck;

  constructor(context: Context) {
    this.context = context;
    this.timer = new CleanupTimer(context, context.snapshots.resource);
    this.retry = new Recheck(context.timing.resyncMs);
  }

  get dueInMs(): number {
    return Math.min(this.retry.dueInMs, this.timer.dueInMs);
  }

  /** Gives nothing once the snapshot may go. */
  async finalize(snapshot: Snapshot, reporter: Reporter<Snapshot>): Promise<Outcome | undefined> {
    const obstacle =
      reporter.holdsFinalizer && needsCleanup(snapshot) ? await this.cleanUp(snapshot, reporter) : undefined;
    if (!obstacle) await reporter.setFinalizer(false);
    return obstacle;
  }

  private async cleanUp(snapshot: Snapshot, reporter: Reporter<Snapshot>): Promise<Outcome | undefined> {
    const { metadata, status } = snapshot;
    // One that is being cut holds results back, so it is not waited with.
    const delay = this.timer.delay();
    if (status?.time !== undefined) {
      const readers = readersOf(snapshot, this.context.flows.list(metadata.namespace));
      if (readers.length > 0) return inUse(readers);
      if (delay) return delay;
    }
    const topic = new SnapshotTopic(this.context, snapshot, status!.origin!);
    const fault = await this.retry.run(metadata.generation, () =>
      faultOf(() => this.remove(snapshot, reporter, topic)),
    );
    if (!fault) return undefined;
    if (!(await this.timer.hasExpired(snapshot))) {
      const wayOut = status?.time === undefined ? '' : ' To leave it in place, set spec.deletionPolicy to Retain.';
      return waiting('CleanupBlocked', `The topic ${topic.name} cannot be deleted. ${fault.message}${wayOut}`);
    }
    const message = `The snapshot goes, and leaves the topic ${topic.name}. ${fault.message}`;
    await reporter.notify('Warning', 'CleanupAbandoned', message);
    return undefined;
  }

  private async remove({ spec, status }: Snapshot, reporter: Reporter<Snapshot>, topic: SnapshotTopic): Promise<void> {
    const isWhole = status?.time !== undefined || (await topic.abandon()) !== undefined;
    if (isWhole && spec.deletionPolicy === 'Retain') return;
    if (!status?.owned)
      return reporter.notify(
        'Warning',
        'StateRetained',
        `The topic ${topic.name} stays, since this object did not make it.`,
      );
    await topic.delete();
    await reporter.notify('Normal', 'StateDeleted', `The topic ${topic.name} was deleted.`);
  }
}

function inUse(readers: readonly string[]): Outcome {
  return waiting(
    'InUse',
    `The snapshot cannot go until these flows have started from it: ${readers.slice(0, 10).join(', ')}. To leave its topic in place, set spec.deletionPolicy to Retain.`,
  );
}
