import type { Reader } from 'protobufjs/minimal.js';
import { bytesTag, doubleTag, varintTag } from '../bytes/wire.ts';
import type { ByteWriter } from '../bytes/writer.ts';
import { readValue, writeValue } from '../values/codec.ts';
import { compareValues } from '../values/order.ts';
import { compareStrictly } from '../values/strict-order.ts';
import type { Value } from '../values/value.ts';
import type { Order } from './aggregate.ts';
import { unknownField } from './wire.ts';

const VALUE = bytesTag(1);
const BY = bytesTag(2);
const TIME = doubleTag(3);
const TOPIC = bytesTag(4);
const PARTITION = varintTag(5);
const OFFSET = doubleTag(6);
const ITEM = doubleTag(7);

/** A value and what it is ranked by: null where that is its event's time. */
export interface Ranked {
  readonly value: Value;
  readonly by: Value;
}

/** A value that an aggregate keeps. It never changes, so states may share it. */
export interface Item extends Ranked, Order {}

/** Negative if `input`, from the event at `order`, comes before `kept`. Zero only if either can stand for the other. */
export type Ranking = (input: Ranked, order: Order, kept: Item) => number;

export function itemOf({ value, by }: Ranked, { time, topic, partition, offset, item }: Order): Item {
  return { value, by, time, topic, partition, offset, item };
}

export const earliestFirst: Ranking = (input, order, kept) => order.time - kept.time || breakTie(input, order, kept);
export const latestFirst: Ranking = (input, order, kept) => -earliestFirst(input, order, kept);
export const lowestFirst: Ranking = (input, order, kept) =>
  compareValues(input.by, kept.by) || breakTie(input, order, kept);
export const highestFirst: Ranking = (input, order, kept) =>
  compareValues(kept.by, input.by) || breakTie(input, order, kept);

function breakTie(input: Ranked, order: Order, kept: Item): number {
  if (order.topic !== kept.topic) return order.topic < kept.topic ? -1 : 1;
  return (
    order.partition - kept.partition ||
    order.offset - kept.offset ||
    order.item - kept.item ||
    // An earlier step's results may share a place.
    order.time - kept.time ||
    compareStrictly(input.value, kept.value)
  );
}

/** The topic is left out where it is `usualTopic`. */
export function encodeItem(item: Item, writer: ByteWriter, usualTopic = ''): void {
  writeValue(writer.uint32(VALUE), item.value);
  if (item.by !== null) writeValue(writer.uint32(BY), item.by);
  writer.uint32(TIME).double(item.time);
  if (item.topic !== usualTopic) writer.uint32(TOPIC).string(item.topic);
  if (item.partition !== 0) writer.uint32(PARTITION).sint32(item.partition);
  if (item.offset !== 0) writer.uint32(OFFSET).double(item.offset);
  if (item.item !== 0) writer.uint32(ITEM).double(item.item);
}

export function decodeItem(reader: Reader, end: number, usualTopic = ''): Item {
  const item = {
    value: null as Value,
    by: null as Value,
    time: 0,
    topic: usualTopic,
    partition: 0,
    offset: 0,
    item: 0,
  };
  while (reader.pos < end) {
    const found = reader.uint32();
    if (found === VALUE) item.value = readValue(reader);
    else if (found === BY) item.by = readValue(reader);
    else if (found === TIME) item.time = reader.double();
    else if (found === TOPIC) item.topic = reader.string();
    else if (found === PARTITION) item.partition = reader.sint32();
    else if (found === OFFSET) item.offset = reader.double();
    else if (found === ITEM) item.item = reader.double();
    else throw unknownField(found);
  }
  return item;
}
