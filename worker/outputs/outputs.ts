import type { Log } from '../../api/log.ts';
import { partitionFor } from '../../engine/bytes/murmur.ts';
import { ByteWriter } from '../../engine/bytes/writer.ts';
import type { Header, InputRecord } from '../../engine/record.ts';
import type { Refusal } from '../../engine/refusal.ts';
import type { DeadLetter, Result, StageOutput } from '../../engine/stage.ts';
import { type Content, maxValueBytes, Writes } from '../../kafka/batch-writer.ts';
import type { FlowContext, TaskPlace } from '../context.ts';
import type { SinkEncoder } from '../formats/sink.ts';
import { encodeShuffleProgress, PROGRESS_KEY, type ShuffleProgress } from '../state/records.ts';
import { deadLetterRecords } from './dead-letters.ts';

/** A transaction is committed once it holds this much. */
const TRANSACTION_BYTES = 4 * 1024 * 1024;
const DEAD_LETTER_LOG_MS = 60_000;

/** What the open transaction holds besides state. */
export interface Tally {
  results: number;
  packetBytes: number;
  /** The tasks of the next stage that got packets. */
  readonly receivers: Set<number>;
  readonly deadLetters: Map<string, number>;
}

interface Destinations {
  /** The largest batch that each topic takes. */
  readonly limits: ReadonlyMap<string, number>;
  readonly sink: SinkEncoder;
}

/** Gathers what a stage gives out into the writes of the task's next transaction. */
export class Outputs implements StageOutput {
  readonly maxPacketBytes: number;
  /** Set once the transaction is large enough. A field, since it is read for every event. */
  full = false;
  writes: Writes;
  private tally = newTally();
  private readonly context: FlowContext;
  private readonly place: TaskPlace;
  private readonly limits: ReadonlyMap<string, number>;
  private readonly sink: SinkEncoder;
  private readonly shuffleTopic: string;
  private readonly log: Log;
  private readonly keyText = new ByteWriter();
  private readonly loggedAt = new Map<string, number>();

  /** Asks how large a record each topic that the task writes to will take. */
  static async open(context: FlowContext, place: TaskPlace, log: Log): Promise<Outputs> {
    const { plan, spec, names, deadLetterTopic, cluster, topics } = context;
    const onward = place.stage === plan.stages.length - 1 ? spec.sink.topic : names.shuffleTopic(place.stage + 1);
    const limits = new Map<string, number>();
    for (const topic of [onward, deadLetterTopic, names.stateTopic(place.stage)]) {
      topics.get(topic);
      limits.set(topic, await cluster.maxMessageBytes(topic));
    }
    return new Outputs(context, place, { limits, sink: await context.openSink() }, log);
  }

  private constructor(context: FlowContext, place: TaskPlace, { limits, sink }: Destinations, log: Log) {
    this.sink = sink;
    this.context = context;
    this.place = place;
    this.limits = limits;
    this.log = log;
    this.shuffleTopic = context.names.shuffleTopic(place.stage + 1);
    this.maxPacketBytes = maxValueBytes(limits.get(this.shuffleTopic) ?? Infinity, null);
    this.writes = this.newWrites();
  }

  /** Whether someone outside is waiting for the transaction. */
  get awaited(): boolean {
    return this.tally.results > 0 || this.tally.deadLetters.size > 0;
  }

  result({ key, value, tombstone, headers }: Result): void {
    const { topic } = this.context.spec.sink;
    const encoded = this.sink.key(key);
    const keyBytes = typeof encoded === 'string' ? this.keyText.reset().text(encoded) : encoded;
    this.add(topic, this.partitionOf(topic, keyBytes), keyBytes, tombstone ? null : this.sink.value(value), headers);
    this.tally.results++;
  }

  packet(task: number, packet: Buffer): void {
    this.add(this.shuffleTopic, task, null, packet);
    this.tally.packetBytes += packet.length;
    this.tally.receivers.add(task);
  }

  /** To every task of the next stage. */
  progress(report: ShuffleProgress): void {
    const value = encodeShuffleProgress(report);
    for (let task = 0; task < this.context.spec.shufflePartitions; task++) {
      this.add(this.shuffleTopic, task, PROGRESS_KEY, value);
    }
  }

  deadLetter(letter: DeadLetter): void {
    const topic = this.context.deadLetterTopic;
    const partition = this.partitionOf(topic, letter.key);
    for (const { key, value, headers } of deadLetterRecords(letter, this.limits.get(topic)!)) {
      this.add(topic, partition, key, value, headers);
    }
    const { reason, step, place } = letter;
    this.tally.deadLetters.set(reason, (this.tally.deadLetters.get(reason) ?? 0) + 1);
    const now = Date.now();
    if (now - (this.loggedAt.get(reason) ?? -Infinity) < DEAD_LETTER_LOG_MS) return;
    this.loggedAt.set(reason, now);
    // The message may quote the event, so it stays in the topic, under the topic's ACLs.
    const from = place && `${place.topic}/${place.partition}@${place.offset}`;
    this.log.warn('Sending records to the dead-letter topic', { reason, step, from, topic });
  }

  /** For a record that never reached the stage. */
  refuse(record: InputRecord, { reason, message }: Refusal): void {
    const { topic, partition, offset, timestamp, buffer, valueStart, valueEnd } = record;
    const value = buffer.subarray(valueStart, valueEnd);
    this.deadLetter({ reason, message, place: { topic, partition, offset, timestamp }, key: null, value, headers: [] });
  }

  /** Hands over the open transaction, and starts the next. */
  take(): { writes: Writes; tally: Tally } {
    const { writes, tally } = this;
    this.writes = this.newWrites();
    this.tally = newTally();
    this.full = false;
    return { writes, tally };
  }

  private add(topic: string, partition: number, key: Content, value: Content, headers?: readonly Header[]): void {
    this.writes.add(topic, partition, key, value, headers);
    this.full = this.writes.bytes >= TRANSACTION_BYTES;
  }

  private partitionOf(topic: string, key: Buffer | ByteWriter | null): number {
    const { partitions } = this.context.topics.get(topic);
    if (key === null) return this.place.partition % partitions;
    return partitionFor(key instanceof ByteWriter ? key.buffer : key, partitions, key.length);
  }

  private newWrites(): Writes {
    return new Writes((topic) => this.limits.get(topic)!);
  }
}

function newTally(): Tally {
  return { results: 0, packetBytes: 0, receivers: new Set(), deadLetters: new Map() };
}
