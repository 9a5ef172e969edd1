import type { CompiledStep } from '../plan/compiled.ts';
import type { States } from '../state/columns.ts';
import { blame, type DeadLetters } from '../steps/dead-letters.ts';
import { type KeyId, valueOfKey } from '../steps/key.ts';
import { Timestamp } from '../values/value.ts';

/** Events of one key, from one source partition, folded together before the shuffle. */
export class PartialResult {
  keyId: KeyId;
  states: States;
  /** Its slice, its session, or for a global window the span of its events' times. */
  start = NaN;
  end = NaN;
  count = 0;
  /** Empty if its events are an earlier window's results. */
  topic = '';
  partition = 0;
  firstOffset = 0;
  lastOffset = 0;
  /** That of its first record, or NaN. */
  timestamp = NaN;
  /** Roughly the most bytes that its states take. Only the sender keeps it. */
  weight = 0;

  constructor(keyId: KeyId, states: States) {
    this.keyId = keyId;
    this.states = states;
  }
}

/** Its records' bytes are gone, so the dead letter says what they came to and where they are. */
export function refusePartial(
  error: unknown,
  partial: PartialResult,
  step: CompiledStep,
  deadLetters: DeadLetters,
): void {
  const { topic, partition, firstOffset, lastOffset, count } = partial;
  const value = {
    key: valueOfKey(partial.keyId),
    span: { start: new Timestamp(partial.start), end: new Timestamp(partial.end) },
    result: step.columns.result(partial.states),
    count,
    source: topic === '' ? null : { topic, partition, firstOffset, lastOffset },
  };
  const timestamp = Number.isNaN(partial.timestamp) ? null : partial.timestamp;
  const place = topic === '' ? undefined : { topic, partition, offset: firstOffset, timestamp };
  deadLetters.refuseValue(blame(error, step.name, `a partial result of ${count} events`), value, place);
}
