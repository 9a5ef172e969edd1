import type { Condition } from '../../api/status.ts';

const MAX_MESSAGE = 2048;

/** A condition, less its bookkeeping. */
export interface Finding<Reason extends string = string> {
  readonly status: Condition['status'];
  readonly reason: Reason;
  readonly message: string;
}

export function conditionOf(conditions: readonly Condition[] | undefined, type: string): Condition | undefined {
  return conditions?.find((condition) => condition.type === type);
}

/** `lastTransitionTime` moves only when a condition's `status` does. */
export function stamp(
  findings: Readonly<Record<string, Finding>>,
  before: readonly Condition[] | undefined,
  observedGeneration: number | undefined,
): Condition[] {
  const now = new Date().toISOString().replace(/\.\d+/, '');
  return Object.entries(findings).map(([type, { status, reason, message }]) => {
    const old = conditionOf(before, type);
    const lastTransitionTime = old?.status === status ? old.lastTransitionTime : now;
    return { type, status, reason, message: clip(message, MAX_MESSAGE), lastTransitionTime, observedGeneration };
  });
}

export function clip(text: string, length: number): string {
  const short = text.length > length ? `${text.slice(0, length - 3)}...` : text;
  // The API server would store a lone surrogate as something else, and the status would never settle.
  return Buffer.from(short).toString();
}
