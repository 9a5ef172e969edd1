import type { Cluster } from '../../kafka/cluster.ts';
import type { SourceDecoder } from '../../worker/formats/source.ts';
import { WATERMARK_HEADER } from '../../worker/watermark-header.ts';
import { fetchSchemas, type KafkaRecord, type OffsetRange, readRange } from './read.ts';

/** One partition of a sample. It holds one fetch at a time. */
export class SamplePartition {
  /** The next record, or undefined at the end. Set by `advance`. */
  head: KafkaRecord | undefined;
  watermark = -Infinity;
  /** Another flow writes it, whose results may be far out of order without being late. */
  hasWriter = false;
  private readonly fetches: AsyncGenerator<KafkaRecord[], void>;
  private readonly decoder: SourceDecoder;
  private readonly stopTime: number;
  private rest: Iterator<KafkaRecord, undefined> = [].values();

  constructor(cluster: Cluster, range: OffsetRange, decoder: SourceDecoder, stopTime: number) {
    this.fetches = readRange(cluster, range);
    this.decoder = decoder;
    this.stopTime = stopTime;
  }

  /** When the next record was written. Infinity at the end. */
  get nextTimestamp(): number {
    return this.head === undefined ? Infinity : (this.head.timestamp ?? 0);
  }

  async advance(): Promise<void> {
    this.head = this.rest.next().value ?? (await this.firstOfNextFetch());
    if (this.nextTimestamp >= this.stopTime) this.head = undefined;
    this.hasWriter ||= this.head?.headers()[0]?.name === WATERMARK_HEADER;
  }

  private async firstOfNextFetch(): Promise<KafkaRecord | undefined> {
    const { value: records } = await this.fetches.next();
    if (!records) return undefined;
    await fetchSchemas(this.decoder, records);
    this.rest = records.values();
    return this.rest.next().value;
  }
}
