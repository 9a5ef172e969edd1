import type { InputRecord } from '../record.ts';
import { Refusal } from '../refusal.ts';
import type { DeadLetter } from '../stage.ts';
import { printJson } from '../values/json.ts';
import type { Value } from '../values/value.ts';
import type { Origin } from './event.ts';

/** A refusal whose place in the flow is known. */
class PlacedRefusal extends Refusal {
  step: string | undefined;
}

/** Names the step and the field that an error came from, unless it is not a refusal or is already named. */
export function blame(error: unknown, step: string | undefined, field?: string): unknown {
  if (!(error instanceof Refusal) || error instanceof PlacedRefusal) return error;
  const placed = new PlacedRefusal(error.reason, field === undefined ? error.message : `${field}: ${error.message}`);
  placed.step = step;
  return placed;
}

/** Turns refusals into dead letters. Any other error is a fault of the program, and is thrown on. */
export class DeadLetters {
  private readonly send: (letter: DeadLetter) => void;

  constructor(send: (letter: DeadLetter) => void) {
    this.send = send;
  }

  /** However many of an origin's events are refused, it is dead-lettered once. */
  refuse(error: unknown, origin: Origin): void {
    const cause = causeOf(error);
    if (origin.deadLettered) return;
    origin.deadLettered = true;
    if (origin.record === null) this.refuseValue(error, origin.value);
    else this.send({ ...cause, ...contentsOf(origin.record) });
  }

  /** For a result, or a partial one. */
  refuseValue(error: unknown, value: Value, place?: DeadLetter['place']): void {
    const letter = { ...causeOf(error), key: null, value: Buffer.from(printJson(value)), headers: [] };
    this.send(place === undefined ? letter : { ...letter, place });
  }
}

function causeOf(error: unknown): Pick<DeadLetter, 'reason' | 'message' | 'step'> {
  if (!(error instanceof Refusal)) throw error;
  const { reason, message } = error;
  const step = error instanceof PlacedRefusal ? error.step : undefined;
  return step === undefined ? { reason, message } : { reason, message, step };
}

function contentsOf(record: InputRecord): Pick<DeadLetter, 'place' | 'key' | 'value' | 'headers'> {
  const { topic, partition, offset, timestamp } = record;
  return {
    place: { topic, partition, offset, timestamp },
    key: copy(record.key()),
    value: copy(record.buffer.subarray(record.valueStart, record.valueEnd)),
    headers: record.headers().map(({ name, value }) => ({ name, value: copy(value) })),
  };
}

function copy(bytes: Buffer | null): Buffer | null {
  return bytes === null ? null : Buffer.from(bytes);
}
