import type { Unknown } from '../aggregates/unknown.ts';
import type { KeyId } from '../values/key-id.ts';
import type { Value } from '../values/value.ts';
import { FlowEvent, type RemovalCause } from './event.ts';
import type { Origin } from './origin.ts';

/** All that later steps saw of a row, so that they see the same when it goes. It is a stored format. */
export type KeptRow = readonly [
  value: Value,
  time: number,
  topic: string,
  partition: number,
  offset: number,
  item: number,
  pair: string,
  record: Value,
  unknown: NonNullable<Unknown> | null,
];

export function keepRow(row: FlowEvent): KeptRow {
  const { event, eventTime, topic, partition, offset, item, pair, origin, unknown } = row;
  return [event, eventTime, topic, partition, offset, item, pair, origin.isRead ? row.record : null, unknown ?? null];
}

export interface Removal {
  readonly at: number;
  readonly cause: RemovalCause;
  /** That of the change, since it is the change that a later step may find late. */
  readonly origin: Origin;
}

export function eventOfRow(keyId: KeyId, row: KeptRow, origin: Origin): FlowEvent {
  const event = new FlowEvent(origin);
  [event.event, event.eventTime, event.topic, event.partition, event.offset, event.item, event.pair, event.ownRecord] =
    row;
  event.unknown = row[8] ?? undefined;
  event.keyId = keyId;
  return event;
}

export function removalOf(keyId: KeyId, row: KeptRow, { at, cause, origin }: Removal): FlowEvent {
  const event = eventOfRow(keyId, row, origin);
  event.removedAt = at;
  event.removedBy = cause;
  return event;
}
