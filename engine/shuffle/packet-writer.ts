import type { States } from '../aggregates/columns.ts';
import { VERSION } from '../bytes/wire.ts';
import { ByteWriter } from '../bytes/writer.ts';
import { EventWriter } from '../events/event-writer.ts';
import type { FlowEvent } from '../events/event.ts';
import type { CompiledStep } from '../plan/compiled.ts';
import { MAIN_PORT, type Port } from '../plan/graph.ts';
import { Refusal } from '../refusal.ts';
import { writeCell, writeCells } from './cell-codec.ts';
import { HEAD_CELLS, type PartialResult, type Run } from './partial.ts';
import * as tags from './tags.ts';

const PACKET_BYTES = 256 * 1024;

/** A shuffle, as its sender sees it. */
export interface Route {
  readonly step: CompiledStep;
  readonly port: Port;
  version: number;
  /** The largest packet that it can carry. */
  readonly maxBytes: number;
  /** A packet is taken in one transaction, so it must not give its receiver too much to store. */
  readonly maxItems: number;
  /** It must copy what it keeps. */
  send(task: number, packet: Buffer): void;
}

/** Fills packets for one task. */
export class PacketWriter {
  private readonly task: number;
  private readonly route: Route;
  private readonly widths: readonly number[];
  private readonly rowWidth: number;
  private readonly writer = new ByteWriter();
  private readonly events: EventWriter;
  private items = 0;
  /** What the next partial result need not repeat. */
  private run: Run | undefined;
  private runPartitions = 0;
  /** Of the last one. */
  private partialBytes = 0;

  constructor(task: number, route: Route) {
    this.task = task;
    this.route = route;
    this.events = new EventWriter(route.port === MAIN_PORT && route.step.seesParent);
    this.widths = route.step.columns.cells.map((cells) => cells?.empty.length ?? 0);
    this.rowWidth = this.widths.reduce((sum, width) => sum + width, HEAD_CELLS);
  }

  /** These three throw a `Refusal` if the item fits in no packet. */
  addEvent(event: FlowEvent, withRecord = true): void {
    // A record's items stay together while they fit, since each packet needs a copy of the record.
    if (this.isFull && !this.events.continues(event)) this.flush();
    let start: number;
    do {
      start = this.beginItem();
      this.events.write(this.writer.uint32(tags.EVENT_ITEM), event, withRecord);
    } while (!this.endItem(start));
  }

  /** An update's events go in one packet, so that their receiver never holds half of it. */
  addUpdate(events: readonly FlowEvent[]): void {
    if (this.isFull) this.flush();
    let start: number;
    do {
      start = this.beginItem();
      for (const event of events) this.events.write(this.writer.uint32(tags.EVENT_ITEM), event);
    } while (!this.endItem(start));
    this.items += events.length - 1;
  }

  addPartial(partial: PartialResult): void {
    if (this.isFull) this.flush();
    let start: number;
    do {
      start = this.beginItem();
      if (partial.run !== this.run || partial.run.partitions.length !== this.runPartitions) this.writeRun(partial.run);
      this.writePartial(partial);
    } while (!this.endItem(start));
  }

  flush(): void {
    const { writer, items } = this;
    const packet = writer.contents();
    writer.reset();
    this.items = 0;
    this.run = undefined;
    this.events.forget();
    if (items > 0) this.route.send(this.task, packet);
  }

  private get isFull(): boolean {
    return this.writer.length >= PACKET_BYTES || this.items >= this.route.maxItems;
  }

  private beginItem(): number {
    if (this.writer.length === 0) this.writeHead();
    return this.writer.length;
  }

  private writeHead(): void {
    const { writer } = this;
    const { step, port, version } = this.route;
    writer.uint32(VERSION).uint32(version);
    if (port !== MAIN_PORT) writer.uint32(tags.PORT).uint32(port);
    for (const [index, id] of step.columns.ids.entries()) {
      const start = writer.uint32(tags.COLUMN).open();
      writer.uint32(tags.COLUMN_ID).string(id).uint32(tags.COLUMN_WIDTH).uint32(this.widths[index]!).close(start);
    }
  }

  /** False if the item did not fit after the others, and must be written again in a new packet. */
  private endItem(start: number): boolean {
    const { writer, items } = this;
    const bytes = writer.length;
    const { maxBytes } = this.route;
    if (bytes <= maxBytes) {
      this.items++;
      return true;
    }
    writer.length = start;
    this.flush();
    if (items > 0) return false;
    throw new Refusal(
      'TooLarge',
      `it takes ${bytes} bytes in the shuffle, over the limit of ${maxBytes} that max.message.bytes sets`,
    );
  }

  private writeRun(run: Run): void {
    const { writer } = this;
    this.run = run;
    this.runPartitions = run.partitions.length;
    const start = writer.uint32(tags.RUN).open();
    writer.uint32(tags.RUN_START).double(run.start).uint32(tags.RUN_END).double(run.end);
    writer.uint32(tags.RUN_TIMESTAMP).double(run.timestamp);
    for (const { topic, partition, offset } of run.partitions) {
      const partitionStart = writer.uint32(tags.RUN_PARTITIONS).open();
      writer.uint32(tags.RUN_TOPIC).string(topic).uint32(tags.RUN_PARTITION).sint32(partition);
      writer.uint32(tags.RUN_OFFSET).double(offset).close(partitionStart);
    }
    writer.close(start);
  }

  private writePartial({ key, cells, at, states }: PartialResult): void {
    const { writer } = this;
    const start = writer.byte(tags.PARTIAL).open(this.partialBytes);
    writeCell(writer, key.number);
    writeCells(writer, cells, at, at + this.rowWidth);
    key.writeText(writer);
    if (states !== undefined) this.writeStates(states);
    this.partialBytes = writer.length - start;
    writer.close(start);
  }

  private writeStates(states: States): void {
    const { writer } = this;
    for (const [index, aggregate] of this.route.step.columns.aggregates.entries()) {
      const start = writer.open();
      aggregate.encode(states[index], writer);
      writer.close(start);
    }
  }
}
