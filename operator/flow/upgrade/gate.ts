import type { UpgradeStatus } from '../../../api/status.ts';
import type { Flow } from '../../context.ts';

/** Lets a few flows at a time take an upgrade, and none while one has failed to come back from it. */
export class UpgradeGate {
  private readonly flows: () => readonly Flow[];
  private readonly concurrency: number;
  /** By UID. These are ahead of the flows' status, which is all that a new operator has to go by. */
  private readonly phases = new Map<string, UpgradeStatus['phase'] | undefined>();

  constructor(flows: () => readonly Flow[], concurrency: number) {
    this.flows = flows;
    this.concurrency = concurrency;
  }

  get isOpen(): boolean {
    const phases = this.flows()
      .filter(({ metadata }) => !metadata.deletionTimestamp)
      .map(({ metadata: { uid }, status }) => (this.phases.has(uid) ? this.phases.get(uid) : status?.upgrade?.phase));
    return !phases.includes('Failed') && phases.filter((phase) => phase === 'Rolling').length < this.concurrency;
  }

  note({ metadata }: Flow, phase: UpgradeStatus['phase'] | undefined): void {
    this.phases.set(metadata.uid, phase);
  }

  forget({ metadata }: Flow): void {
    this.phases.delete(metadata.uid);
  }
}
