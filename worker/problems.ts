import { SecretMissing } from '../api/secrets.ts';
import type { StallReason, WorkerProblem } from '../api/worker-report.ts';
import { NewerFormat } from '../engine/format-version.ts';
import { DamagedDisk } from '../engine/storage/block-store.ts';
import { KafkaFault } from '../kafka/faults.ts';
import { StateFolderError } from '../stores/disk/state-folder.ts';
import { StoreError } from '../stores/store.ts';
import { FormatError } from './formats/format.ts';

export const START_AFRESH = 'Set a new stateVersion to start again from startFrom.';

/** A fault that only a person can mend. The task keeps trying, but never goes on with wrong totals. */
export class Stall extends Error {
  readonly reason: StallReason;

  constructor(reason: StallReason, message: string) {
    super(message);
    this.reason = reason;
  }
}

/** The worker's generation has handed its state on, and nothing is wrong with the flow. */
export class Superseded extends Error {
  readonly reason = 'Superseded';
}

export function stallOf(error: unknown): Stall | undefined {
  if (error instanceof NewerFormat) return new Stall('StateTooNew', error.message);
  return error instanceof Stall ? error : undefined;
}

const SAFE_ERRORS = [Stall, Superseded, KafkaFault, StoreError, FormatError, SecretMissing];

/** Only messages in our own words reach a status: a library's may quote a secret or an event. */
export function problemOf(error: unknown): WorkerProblem {
  const known = stallOf(error) ?? error;
  if (SAFE_ERRORS.some((kind) => known instanceof kind)) {
    const { reason, message } = known as WorkerProblem;
    return { reason, message };
  }
  if (error instanceof DamagedDisk)
    return { reason: 'DiskDamaged', message: `${error.message} The state is read from the log.` };
  if (error instanceof StateFolderError) return { reason: 'StateFolderUnusable', message: error.message };
  return { reason: 'WorkerFailed', message: 'The worker met an error that it does not know. Its log tells where.' };
}

/** What a log line may say of an error: the problem and, for an unknown one, its class and stack frames. */
export function logFieldsOf(error: unknown): { reason: string; cause: string; stack?: string[] } {
  const { reason, message } = problemOf(error);
  if (reason !== 'WorkerFailed' || !(error instanceof Error)) return { reason, cause: message };
  const frames = (error.stack ?? '').split('\n').filter((line) => line.startsWith('    at '));
  return { reason, cause: error.name, stack: frames.map((line) => line.trim()) };
}

export function isFault(error: unknown, reason: KafkaFault['reason']): boolean {
  return error instanceof KafkaFault && error.reason === reason;
}

export function flowIdInUse(owner: string): Stall {
  const name = JSON.stringify(owner.slice(0, 253));
  return new Stall(
    'FlowIdInUse',
    `The installation ${name} wrote this flow's state. Choose another flowId, or stop that flow and set adoptFrom: ${name}.`,
  );
}
