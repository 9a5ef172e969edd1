import { isReadyReason, READY_REASONS, type ReadyReason } from '../api/reasons.ts';
import { SecretMissing } from '../api/secrets.ts';
import { KafkaFault } from '../kafka/faults.ts';
import { StoreError } from '../stores/store.ts';
import { KubeError } from './kube/client.ts';
import { stalled, waiting, type Outcome } from './outcome.ts';

function outcomeFor(reason: ReadyReason, message: string): Outcome {
  return READY_REASONS[reason] === 'stall' ? stalled(reason, message) : waiting(reason, message);
}

/** Runs a call to an outside system. A fault whose message was written for users becomes an outcome. */
export function faultOf(call: () => Promise<unknown>): Promise<Outcome | undefined> {
  return outcomeOf(() => call().then(() => undefined));
}

/** The same, for a call that may give an outcome of its own. */
export async function outcomeOf(call: () => Promise<Outcome | undefined>): Promise<Outcome | undefined> {
  try {
    return await call();
  } catch (error) {
    if (error instanceof SecretMissing) return waiting('SecretMissing', error.message);
    if (error instanceof StoreError) return outcomeFor(error.reason, error.message);
    if (error instanceof KafkaFault)
      return outcomeFor(isReadyReason(error.reason) ? error.reason : 'KafkaFailed', error.message);
    throw error;
  }
}

/** Never its cause, which may be a driver's error that repeats a credential. */
export function errorText(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function unexpected(error: unknown): Outcome {
  const cause = error instanceof KubeError ? error.message : 'Its log has the cause.';
  return waiting('ReconcileFailed', `The operator could not finish, and will try again. ${cause}`);
}
