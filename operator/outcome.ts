import type { ReadyReason } from '../api/reasons.ts';
import type { Condition } from '../api/status.ts';
import type { Finding } from './kube/conditions.ts';

/** How a reconcile ended. `waiting` may pass by itself, and `stalled` needs a person. */
export interface Outcome {
  readonly kind: 'done' | 'waiting' | 'stalled';
  readonly reason: ReadyReason;
  readonly message: string;
  /** The message is a worker's, and may hold a figure that moves, such as a heap's size. */
  readonly quoted?: true;
}

export const done = (reason: ReadyReason, message: string): Outcome => ({ kind: 'done', reason, message });
export const waiting = (reason: ReadyReason, message: string): Outcome => ({ kind: 'waiting', reason, message });
export const stalled = (reason: ReadyReason, message: string): Outcome => ({ kind: 'stalled', reason, message });

/** The conditions that kstatus reads. Exactly one is true. */
export function findingsOf({ kind, reason, message }: Outcome): Record<'Ready' | 'Reconciling' | 'Stalled', Finding> {
  const onlyWhen = (holds: boolean): Finding =>
    holds ? { status: 'True', reason, message } : { status: 'False', reason, message: '' };
  return {
    Ready: { status: kind === 'done' ? 'True' : 'False', reason, message },
    Reconciling: onlyWhen(kind === 'waiting'),
    Stalled: onlyWhen(kind === 'stalled'),
  };
}

/** A moving figure alone must not rewrite the status. */
export function steadied(outcome: Outcome, before: Condition | undefined, generation: number | undefined): Outcome {
  const wording = (message: string): string => message.replace(/\d+/g, '');
  const same =
    before?.reason === outcome.reason &&
    before.observedGeneration === generation &&
    wording(before.message) === wording(outcome.message);
  return same && outcome.quoted ? { ...outcome, message: before.message } : outcome;
}
