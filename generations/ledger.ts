import { checkFormatVersion } from '../engine/format-version.ts';
import { Writes } from '../kafka/batch-writer.ts';
import type { Cluster } from '../kafka/cluster.ts';
import { publish } from '../kafka/delivery.ts';
import { KafkaFault } from '../kafka/faults.ts';
import { type FlowOnKafka, namesOf } from '../kafka/layout.ts';
import { PartitionTail } from '../kafka/tail.ts';
import type { CopyReceipt, LedgerRecord } from './record.ts';

const LEDGER_VERSION = 1;
const FOLLOW_WAIT_MS = 20_000;
const RECORD_KEY = Buffer.from('record');
const RECEIPT_KEY = Buffer.from('receipt');

interface Stored {
  readonly version: number;
  readonly sequence: number;
  readonly record: LedgerRecord;
}

/**
 * The record of one state version's generations, in a topic of one partition. Each change is the whole record under the
 * next sequence number, and the first to take a number wins, so any number of processes may write.
 */
export class Ledger {
  readonly cluster: Cluster;
  /** It gives the ledger's name, and the flow's identity. */
  readonly flow: FlowOnKafka;
  readonly topic: string;
  /** As last read. Undefined until someone has recorded the flow, which then has only generation 0. */
  record: LedgerRecord | undefined;
  private sequence = 0;
  private offset = 0;
  private allReceipts: CopyReceipt[] = [];
  private opened: { readonly topicId: string; readonly tail: PartitionTail } | undefined;

  constructor(cluster: Cluster, flow: FlowOnKafka) {
    this.cluster = cluster;
    this.flow = flow;
    this.topic = namesOf(flow).ledgerTopic;
  }

  get exists(): boolean {
    return this.opened !== undefined;
  }

  /** Those of the current generation. */
  get receipts(): CopyReceipt[] {
    return this.allReceipts.filter(({ generation }) => generation === this.record?.current.number);
  }

  /** Gives a record that is no older than the call. */
  async read(): Promise<LedgerRecord | undefined> {
    const found = (await this.cluster.topics([this.topic])).get(this.topic);
    if (found === undefined) return this.record;
    if (found.id !== this.opened?.topicId) {
      this.sequence = 0;
      const tail = new PartitionTail(this.cluster, this.topic, 0, (key, value, offset) =>
        this.take(key, value, offset),
      );
      this.opened = { topicId: found.id, tail };
    }
    await this.opened.tail.catchUp();
    return this.record;
  }

  /** Keeps `record` up to date until the signal aborts or a fault comes. Gives at once if there is no ledger. */
  async follow(onRead: () => void, signal: AbortSignal): Promise<void> {
    await this.read();
    await this.opened?.tail.read(() => (onRead(), signal.aborted), FOLLOW_WAIT_MS, signal);
  }

  /** Replaces `before`, unless someone else has. Read `record` afterwards to learn how things stand. */
  async replace(before: LedgerRecord | undefined, record: LedgerRecord): Promise<void> {
    if (before !== this.record) return;
    await this.append(RECORD_KEY, { version: LEDGER_VERSION, sequence: this.sequence + 1, record } satisfies Stored);
    await this.read();
  }

  acknowledge(receipt: CopyReceipt): Promise<void> {
    return this.append(RECEIPT_KEY, receipt);
  }

  /** Drops all that came before the record in force, unless receipts may be among it. */
  async trim(): Promise<void> {
    if (this.record?.copyFrom === undefined) await this.cluster.deleteRecords(this.topic, 0, this.offset);
  }

  private async append(key: Buffer, value: object): Promise<void> {
    const limit = await this.cluster.maxMessageBytes(this.topic);
    const writes = new Writes(() => limit);
    writes.add(this.topic, 0, key, JSON.stringify(value));
    await publish(this.cluster, writes);
  }

  private parse<T>(value: Buffer, offset: number): T {
    try {
      return JSON.parse(value.toString()) as T;
    } catch {
      const cause = `Offset ${offset} of ${this.topic} holds a record that Mullion did not write.`;
      throw new KafkaFault('StateLost', `${cause} Let nothing else write there, and set a new stateVersion.`);
    }
  }

  private take(key: Buffer | null, value: Buffer, offset: number): void {
    if (key?.equals(RECEIPT_KEY)) this.allReceipts.push(this.parse<CopyReceipt>(value, offset));
    if (!key?.equals(RECORD_KEY)) return;
    const { version, sequence, record } = this.parse<Stored>(value, offset);
    checkFormatVersion("the flow's ledger", version, LEDGER_VERSION);
    if (sequence <= this.sequence) return;
    this.record = record;
    this.sequence = sequence;
    this.offset = offset;
    if (record.copyFrom === undefined) this.allReceipts = [];
  }
}
