import type { Header, InputRecord } from '../record.ts';
import { PlacedRefusal, Refusal, type RefusalReason } from '../refusal.ts';
import { printJson } from '../values/json.ts';
import type { Value } from '../values/value.ts';
import type { FlowEvent } from './event.ts';
import type { Origin } from './origin.ts';

/** Starts the message of a letter that has an event's value in place of its record's bytes. */
export const APART_FROM_RECORD = 'an event apart from its record: ';
/** These start the messages of letters that stand for several records. */
export const PARTIAL_RESULT = 'a partial result of ';
export const UNREADABLE_BATCH = 'The batch of ';

export interface DeadLetter {
  readonly reason: RefusalReason;
  readonly message: string;
  readonly step?: string;
  /** Absent for a window's result. For a partial result, the place of its first event. */
  readonly place?: {
    readonly topic: string;
    readonly partition: number;
    readonly offset: number;
    readonly timestamp: number | null;
  };
  /** The record's own bytes, copied. A result, a partial one or an event apart from its record is given as JSON. */
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly headers: readonly Header[];
}

/** Turns refusals into dead letters. Any other error is a fault of the program, and is thrown on. */
export class DeadLetters {
  private readonly send: (letter: DeadLetter) => void;

  constructor(send: (letter: DeadLetter) => void) {
    this.send = send;
  }

  /** However many of an origin's events are refused, it is dead-lettered once for each step. */
  refuse(error: unknown, origin: Origin): void {
    const cause = causeOf(error);
    if (origin.refusedBy?.includes(cause.step)) return;
    (origin.refusedBy ??= []).push(cause.step);
    const { record, value } = origin;
    if (record === null) return this.refuseValue(error, value);
    const message = record.valueStart < 0 && value !== null ? APART_FROM_RECORD + cause.message : cause.message;
    this.send({ ...cause, message, ...contentsOf(record, value) });
  }

  /** What stateless work refuses of a row that goes, it refused when the row came. That has its dead letter already. */
  refuseUnlessRemoved(error: unknown, { removedBy, origin }: FlowEvent): void {
    if (removedBy === undefined || !(error instanceof Refusal)) this.refuse(error, origin);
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

function contentsOf(record: InputRecord, value: Value): Pick<DeadLetter, 'place' | 'key' | 'value' | 'headers'> {
  const { topic, partition, offset, timestamp, buffer, valueStart, valueEnd } = record;
  // With no bytes it is a tombstone, or an event that was kept apart from its record.
  const otherwise = value === null ? null : Buffer.from(printJson(value));
  return {
    place: { topic, partition, offset, timestamp },
    key: copy(record.key()),
    value: valueStart < 0 ? otherwise : copy(buffer.subarray(valueStart, valueEnd)),
    headers: record.headers().map(({ name, value }) => ({ name, value: copy(value) })),
  };
}

function copy(bytes: Buffer | null): Buffer | null {
  return bytes === null ? null : Buffer.from(bytes);
}
