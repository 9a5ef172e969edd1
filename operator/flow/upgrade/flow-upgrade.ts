import type { UpgradeStatus } from '../../../api/status.ts';
import type { Flow } from '../../context.ts';
import { canonicalJson } from '../../digest.ts';
import { conditionOf } from '../../kube/conditions.ts';
import type { Outcome } from '../../outcome.ts';
import type { Accepted } from '../accepted.ts';
import type { UpgradeGate } from './gate.ts';

/** How the pod template that the operator wants differs from the Deployment's. */
export type TemplateChange = 'none' | 'spec' | 'other';

/**
 * One flow's part in an upgrade. An upgrade is any change of its pods that its owner did not ask for, such as a new
 * image or new defaults of the installation.
 */
export class FlowUpgrade {
  private readonly gate: UpgradeGate;
  private readonly timeoutMs: number;
  private current: UpgradeStatus | undefined;
  /** The accepted spec that the workers were last given. */
  private given: string | undefined;

  constructor(gate: UpgradeGate, timeoutMs: number, { status }: Flow) {
    this.gate = gate;
    this.timeoutMs = timeoutMs;
    this.current = status?.upgrade;
    this.given = status?.states?.find(({ phase }) => phase === 'Active')?.accepted;
  }

  get status(): UpgradeStatus | undefined {
    return this.current;
  }

  /** Whether the Deployment may be written now. An edit by the flow's owner never waits, and takes the upgrade along. */
  admits(flow: Flow, accepted: Accepted, change: TemplateChange): boolean {
    const isEdited = this.given !== canonicalJson(accepted) || flow.status?.move !== undefined;
    const isUpgrade = change === 'other' && !isEdited;
    const hasTurn = this.current !== undefined && this.current.phase !== 'Waiting';
    // A flow that has its turn takes a further upgrade at once, since that may be the mend or the rollback.
    if (hasTurn) return true;
    if (isUpgrade && !this.gate.isOpen) {
      this.enter(flow, 'Waiting');
      return false;
    }
    // One that was broken before tells nothing of the upgrade, and must not halt it.
    const wasWorking = conditionOf(flow.status?.conditions, 'Producing')?.reason !== 'NotRunning';
    this.enter(flow, isUpgrade && wasWorking ? 'Rolling' : undefined);
    return true;
  }

  applied(accepted: Accepted): void {
    this.given = canonicalJson(accepted);
  }

  /** Takes how the workers stand. Gives the news, if the flow has just halted the upgrade. */
  follow(flow: Flow, workers: Outcome): string | undefined {
    if (this.current === undefined || this.current.phase === 'Waiting') return undefined;
    if (workers.kind === 'done') return void this.enter(flow, undefined);
    const isOverdue = Date.now() - Date.parse(this.current.since) > this.timeoutMs;
    if (this.current.phase === 'Failed' || (workers.kind !== 'stalled' && !isOverdue)) return undefined;
    this.enter(flow, 'Failed');
    return `The workers have not come back from the operator's upgrade, so it goes to no further flow. Roll it back, or mend or suspend this flow. ${workers.message}`;
  }

  /** With no workers there is nothing to upgrade. */
  end(flow: Flow): void {
    this.enter(flow, undefined);
  }

  private enter(flow: Flow, phase: UpgradeStatus['phase'] | undefined): void {
    if (phase === this.current?.phase) return;
    this.current = phase && { phase, since: new Date().toISOString() };
    this.gate.note(flow, phase);
  }
}
