import type { FlowSpec } from '../api/flow.ts';
import { Writes } from '../kafka/batch-writer.ts';
import type { Cluster } from '../kafka/cluster.ts';
import { publish } from '../kafka/delivery.ts';
import { PartitionTail } from '../kafka/tail.ts';
import { type Arrival, decodeMark, encodeMark, type Header, type Mark } from './cut-format.ts';
import { MARKS_PARTITION, type Share } from './cut-format.ts';
import { countTasks, type TaskCount } from './record.ts';

const WAIT_MS = 1000;

/** What the marks of a cut's topic say, as far as they have been read. */
export class CutMarks {
  readonly topic: string;
  /** The number of the cut that they are of. */
  cut = 0;
  header: Header | undefined;
  /** When the cut was found whole. */
  sealedAt: number | undefined;
  /** When this process last read a new mark. */
  heardAt = Date.now();
  private readonly cluster: Cluster;
  private readonly tail: PartitionTail;
  private readonly arrived = new Map<string, Arrival>();
  private readonly whole = new Map<string, Share>();
  private readonly written = new Map<string, number>();

  /** Undefined if there is no such topic. */
  static async read(cluster: Cluster, topic: string): Promise<CutMarks | undefined> {
    if (!(await cluster.topics([topic])).has(topic)) return undefined;
    const marks = new CutMarks(cluster, topic);
    await marks.catchUp();
    return marks;
  }

  constructor(cluster: Cluster, topic: string) {
    this.cluster = cluster;
    this.topic = topic;
    this.tail = new PartitionTail(cluster, topic, MARKS_PARTITION, (_, value) => this.take(decodeMark(value)));
  }

  get spec(): FlowSpec {
    return JSON.parse(this.header!.spec) as FlowSpec;
  }

  get shares(): Share[] {
    return [...this.whole.values()];
  }

  get tasks(): TaskCount {
    return countTasks(this.header?.stages ?? 1, this.shares);
  }

  get isWhole(): boolean {
    const { done, total } = this.tasks;
    return done === total;
  }

  get bytes(): number {
    return [...this.written.values()].reduce((sum, bytes) => sum + bytes, 0);
  }

  shareOf(stage: number, task: number): Share | undefined {
    return this.whole.get(`${stage}-${task}`);
  }

  arrivalsOf(stage: number): Arrival[] {
    return [...this.arrived.values()].filter((arrival) => arrival.stage === stage);
  }

  catchUp(): Promise<void> {
    return this.tail.catchUp();
  }

  /** `isDone` is asked at each mark, and about every second. An abort makes it throw. */
  until(isDone: () => boolean, signal: AbortSignal): Promise<void> {
    return this.tail.read(isDone, WAIT_MS, signal);
  }

  /** Outside any transaction. */
  async add(mark: Mark): Promise<void> {
    const writes = new Writes();
    writes.add(this.topic, MARKS_PARTITION, null, encodeMark(mark));
    await publish(this.cluster, writes);
    await this.catchUp();
  }

  private take({ cut, header, arrival, progress, share, seal }: Mark): void {
    if (header && cut > this.cut && this.sealedAt === undefined) {
      for (const known of [this.arrived, this.whole, this.written]) known.clear();
      this.cut = cut;
      this.header = header;
    }
    if (cut !== this.cut) return;
    this.heardAt = Date.now();
    this.sealedAt ??= seal?.time;
    const from = arrival ?? progress ?? share;
    const id = `${from?.stage}-${from?.task}`;
    if (arrival && !this.arrived.has(id)) this.arrived.set(id, arrival);
    if (this.whole.has(id)) return;
    if (progress ?? share) this.written.set(id, (progress ?? share)!.bytes);
    if (share) this.whole.set(id, share);
  }
}
