export const REFUSAL_REASONS = [
  'Late',
  'Undecodable',
  'BadTime',
  'FutureTime',
  'Expression',
  'TooLarge',
  'NoKey',
  'DataLoss',
] as const;
export type RefusalReason = (typeof REFUSAL_REASONS)[number];

/** Why one record cannot be used. It becomes a dead letter, and the flow goes on. */
export class Refusal extends Error {
  readonly reason: RefusalReason;

  constructor(reason: RefusalReason, message: string) {
    // A topic full of bad records must not pay for a stack trace each.
    const depth = Error.stackTraceLimit;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = depth;
    this.reason = reason;
  }
}

/** A refusal whose place in the flow is known. */
export class PlacedRefusal extends Refusal {
  step: string | undefined;
}

/** Names the step and the field that an error came from, unless it is not a refusal or is already named. */
export function blame(error: unknown, step: string | undefined, field?: string): unknown {
  if (!(error instanceof Refusal) || error instanceof PlacedRefusal) return error;
  const placed = new PlacedRefusal(error.reason, field === undefined ? error.message : `${field}: ${error.message}`);
  placed.step = step;
  return placed;
}
