import { sinksOf } from '../../api/endpoints.ts';
import type { Log } from '../../system/log.ts';
import { sinkPath } from '../../api/paths.ts';
import { partitionFor } from '../../engine/bytes/murmur.ts';
import { ByteWriter } from '../../engine/bytes/writer.ts';
import { type Header, type InputRecord, NO_HEADERS } from '../../engine/record.ts';
import { Refusal } from '../../engine/refusal.ts';
import type { DeadLetter, JsonResults, Result, Stage, StageOutput } from '../../engine/stage.ts';
import type { Value } from '../../engine/values/value.ts';
import { type Content, maxValueBytes, Writes } from '../../kafka/batch-writer.ts';
import { isCompacted } from '../../kafka/topic-settings.ts';
import type { FlowContext, TaskPlace } from '../context.ts';
import type { SinkEncoder } from '../formats/sink.ts';
import { encodeShuffleProgress, PROGRESS_KEY, type ShuffleProgress } from '../state/records.ts';
import { WatermarkHeaderWriter } from '../watermark-header.ts';
import { deadLetterRecords, uniquelyKeyedRecords } from './dead-letters.ts';
import type { SentPackets } from './unread-packets.ts';

/** Less state than this says little about how good its estimate was. */
const TELLING_STATE_BYTES = 16 * 1024;
const DEAD_LETTER_LOG_MS = 60_000;

/** What the open transaction holds besides state. */
export interface Tally {
  results: number;
  /** By the stage that reads them. */
  readonly packets: Map<number, SentPackets>;
  readonly deadLetters: Map<string, number>;
}

interface Sink {
  readonly topic: string;
  readonly encoder: SinkEncoder;
  readonly header: WatermarkHeaderWriter;
}

interface Destinations {
  /** The largest batch that each topic takes. */
  readonly limits: ReadonlyMap<string, number>;
  /** Those of the sinks and the dead-letter topic that take no record without a key. */
  readonly compacted: ReadonlySet<string>;
  /** The stage's own, each at its index among the flow's. */
  readonly sinks: readonly Sink[];
}

/** Gathers what a stage gives out into the writes of the task's next transaction. */
export class Outputs implements StageOutput {
  /** The state of the stage that writes here. Its changes will go in the same transaction. */
  state: Pick<Stage['state'], 'pendingBytes'> = { pendingBytes: 0 };
  /** Whether the task's rows have outgrown its share of memory, which also calls for a commit. */
  memory: { readonly isOverShare: boolean } = { isOverShare: false };
  writes: Writes;
  /** How many bytes of state are written for each that the stage estimates. It is cautious until it has been measured. */
  private stateScale = 2;
  private tally = newTally();
  private readonly context: FlowContext;
  private readonly place: TaskPlace;
  private readonly limits: ReadonlyMap<string, number>;
  private readonly compacted: ReadonlySet<string>;
  private readonly sinks: readonly Sink[];
  private readonly log: Log;
  private readonly keyText = new ByteWriter();
  private readonly loggedAt = new Map<string, number>();

  /** Asks which records each topic that the task writes to will take. A later change fails a commit, and so is seen. */
  static async open(context: FlowContext, place: TaskPlace, log: Log): Promise<Outputs> {
    const { plan, spec, names, deadLetterTopic, cluster, topics } = context;
    const stage = plan.stages[place.stage]!;
    const sinks: Sink[] = [];
    for (const index of stage.sinks) {
      const { topic } = sinksOf(spec)[index]!;
      sinks[index] = {
        topic,
        encoder: await context.openSink(index),
        header: new WatermarkHeaderWriter(context, topic),
      };
    }
    const outside = new Set([...stage.sinks.map((index) => sinks[index]!.topic), deadLetterTopic]);
    const shuffles = new Set(stage.outputs.map(({ to }) => names.shuffleTopic(to)));
    const limits = new Map<string, number>();
    for (const topic of [...shuffles, ...outside, names.stateTopic(place.stage)]) {
      topics.get(topic);
      limits.set(topic, await cluster.maxMessageBytes(topic));
    }
    const compacted = new Set<string>();
    for (const topic of outside) if (await isCompacted(cluster, topic)) compacted.add(topic);
    return new Outputs(context, place, { limits, compacted, sinks }, log);
  }

  private constructor(context: FlowContext, place: TaskPlace, { limits, compacted, sinks }: Destinations, log: Log) {
    this.sinks = sinks;
    this.context = context;
    this.place = place;
    this.limits = limits;
    this.compacted = compacted;
    this.log = log;
    this.writes = this.newWrites();
  }

  /** Whether the transaction is large enough. Hot code: it is read for every event. */
  get full(): boolean {
    const { transactions } = this.context;
    const { bytes } = this.writes;
    return bytes >= transactions.outputBytes || bytes + this.stateScale * this.state.pendingBytes >= transactions.bytes;
  }

  /** Whether someone outside is waiting for the transaction. */
  get awaited(): boolean {
    return this.tally.results > 0 || this.tally.deadLetters.size > 0;
  }

  result({ sink, key, value, tombstone, time, headers }: Result): void {
    const keyBytes = this.keyOf(sink, key);
    this.addResult(sink, keyBytes, tombstone ? null : this.sinks[sink]!.encoder.value(value), time, headers);
  }

  jsonResults(sink: number): JsonResults | undefined {
    if (!this.sinks[sink]!.encoder.isPlainJson) return undefined;
    return (key, json, time) => this.addResult(sink, this.keyOf(sink, key), json, time, NO_HEADERS);
  }

  maxPacketBytes(stage: number): number {
    return maxValueBytes(this.limits.get(this.context.names.shuffleTopic(stage))!, null);
  }

  packet(stage: number, task: number, packet: Buffer): void {
    if (!this.shuffle(stage, task, null, packet)) return;
    const sent = this.tally.packets.get(stage) ?? { bytes: 0, receivers: new Set() };
    this.tally.packets.set(stage, sent);
    sent.bytes += packet.length;
    sent.receivers.add(task);
  }

  /** To every task of a later stage. */
  progress(stage: number, report: ShuffleProgress): void {
    const value = encodeShuffleProgress(report);
    for (let task = 0; task < this.context.spec.shufflePartitions; task++)
      this.shuffle(stage, task, PROGRESS_KEY, value);
  }

  deadLetter(letter: DeadLetter): void {
    const topic = this.context.deadLetterTopic;
    const partition = this.partitionOf(topic, letter.key);
    const recordsOf = this.compacted.has(topic) ? uniquelyKeyedRecords : deadLetterRecords;
    for (const { key, value, headers } of recordsOf(letter, this.limits.get(topic)!)) {
      this.writes.add(topic, partition, key, value, headers);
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

  measureState(estimatedBytes: number, writtenBytes: number): void {
    if (estimatedBytes >= TELLING_STATE_BYTES) this.stateScale = Math.max(1, writtenBytes / estimatedBytes);
  }

  /** Hands over the open transaction, and starts the next. */
  take(): { writes: Writes; tally: Tally } {
    const { writes, tally } = this;
    this.writes = this.newWrites();
    this.tally = newTally();
    return { writes, tally };
  }

  private keyOf(sink: number, key: Value): Buffer | ByteWriter | null {
    const { topic, encoder } = this.sinks[sink]!;
    const encoded = encoder.key(key);
    if (encoded === null && this.compacted.has(topic)) {
      const fix = `Have ${sinkPath(this.context.spec, sink)}.key give one.`;
      throw new Refusal('NoKey', `The result has no key, and the sink ${topic} is compacted. ${fix}`);
    }
    return typeof encoded === 'string' ? this.keyText.reset().text(encoded) : encoded;
  }

  private addResult(
    sink: number,
    key: Buffer | ByteWriter | null,
    value: Content,
    time: number,
    headers: readonly Header[],
  ): void {
    const { topic, header } = this.sinks[sink]!;
    this.writes.addEncoded(topic, this.partitionOf(topic, key), key, value, header.before(headers, time));
    this.tally.results++;
  }

  /** A lookup may end while its table goes on, and then nothing would read or trim what the table sent. */
  private shuffle(stage: number, task: number, key: Buffer | null, value: Buffer): boolean {
    const { names, peers, plan } = this.context;
    const topic = names.shuffleTopic(stage);
    const looksUp = plan.stages[stage]!.inputs.some(({ carries }) => carries !== 'events');
    if (looksUp && peers.isDone(topic, task)) return false;
    this.writes.add(topic, task, key, value);
    return true;
  }

  private partitionOf(topic: string, key: Buffer | ByteWriter | null): number {
    const { partitions } = this.context.topics.get(topic);
    if (key === null) return this.place.partition % partitions;
    return partitionFor(key, partitions);
  }

  private newWrites(): Writes {
    return new Writes((topic) => this.limits.get(topic)!);
  }
}

function newTally(): Tally {
  return { results: 0, packets: new Map(), deadLetters: new Map() };
}
