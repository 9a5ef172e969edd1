import { Reader, Writer } from './library.ts';
import { groupByTopic } from './produce.ts';

export interface TopicPartition {
  readonly topic: string;
  readonly partition: number;
}

const VERSION = 0;
const NO_BYTES = Buffer.alloc(0);

/** `revision` makes the bytes differ from the last join's: a broker starts no rebalance for a member that is unchanged. */
export function encodeSubscription(topics: readonly string[], revision: number, data: Buffer): Buffer {
  const userData = Writer.create().appendInt32(revision).append(data).buffer;
  return Writer.create()
    .appendInt16(VERSION)
    .appendArray([...topics], (writer, topic) => writer.appendString(topic, false), false, false)
    .appendBytes(userData, false).buffer;
}

export function decodeSubscription(bytes: Buffer): Buffer {
  const reader = Reader.from(bytes).skip(2);
  reader.readArray(() => reader.readString(false), false, false);
  return reader.readBytes(false).subarray(4);
}

export function encodeAssignment(partitions: readonly TopicPartition[], data: Buffer): Buffer {
  const writer = Writer.create().appendInt16(VERSION);
  const topics = groupByTopic(partitions);
  writer.appendInt32(topics.size);
  for (const [topic, ofTopic] of topics) {
    writer.appendString(topic, false).appendInt32(ofTopic.length);
    for (const { partition } of ofTopic) writer.appendInt32(partition);
  }
  return writer.appendBytes(data, false).buffer;
}

/** A member that the leader left out gets no bytes at all. */
export function decodeAssignment(bytes: Buffer): Buffer {
  if (bytes.length === 0) return NO_BYTES;
  const reader = Reader.from(bytes).skip(2);
  for (let topics = reader.readInt32(); topics > 0; topics--) {
    reader.readString(false);
    reader.skip(4 * reader.readInt32());
  }
  return reader.readBytes(false);
}
