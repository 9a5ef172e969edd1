import type { CompiledStep } from '../plan/compiled.ts';
import { Refusal } from '../refusal.ts';
import type { StageOutput } from '../stage.ts';
import { bytesOf, createWriter, FORMAT_VERSION } from '../state/wire.ts';
import type { FlowEvent, Origin } from '../steps/event.ts';
import { writeValue } from '../values/codec.ts';
import type { Value } from '../values/value.ts';
import type { PartialResult } from './partial.ts';
import * as tags from './tags.ts';

const PACKET_BYTES = 256 * 1024;

/** Fills packets for one task. */
export class PacketWriter {
  private readonly task: number;
  private readonly step: CompiledStep;
  private readonly output: StageOutput;
  private writer = createWriter();
  private items = 0;
  /** What the next item need not repeat. */
  private topic: string | undefined;
  private partition: number | undefined;
  private origin: Origin | undefined;
  private originSerial = 0;
  private parent: Value = null;

  constructor(task: number, step: CompiledStep, output: StageOutput) {
    this.task = task;
    this.step = step;
    this.output = output;
  }

  /** Both throw a `Refusal` if the item fits in no packet. */
  addEvent(key: string, event: FlowEvent): void {
    let start: number;
    do {
      start = this.beginItem(key, event.eventTime, event.topic, event.partition, event.offset);
      this.writeEvent(event);
    } while (!this.endItem(start));
  }

  addPartial(key: string, partial: PartialResult): void {
    let start: number;
    do {
      start = this.beginItem(key, partial.start, partial.topic, partial.partition, partial.firstOffset);
      this.writePartial(partial);
    } while (!this.endItem(start));
  }

  flush(): void {
    if (this.writer.pos === 0) return;
    const { writer, items } = this;
    this.writer = createWriter();
    this.items = 0;
    this.topic = this.partition = this.origin = undefined;
    this.parent = null;
    if (items > 0) this.output.packet(this.task, bytesOf(writer));
  }

  private beginItem(key: string, time: number, topic: string, partition: number, offset: number): number {
    const { writer } = this;
    if (writer.pos === 0) {
      writer.uint32(tags.VERSION).uint32(FORMAT_VERSION);
      for (const id of this.step.columns.ids) writer.uint32(tags.COLUMN).string(id);
    }
    const start = writer.pos;
    writer.uint32(tags.ITEM).fork().uint32(tags.KEY).string(key).uint32(tags.TIME).double(time);
    if (topic !== this.topic) writer.uint32(tags.TOPIC).string((this.topic = topic));
    if (partition !== this.partition) writer.uint32(tags.PARTITION).sint32((this.partition = partition));
    writer.uint32(tags.OFFSET).double(offset);
    return start;
  }

  /** False if the item did not fit after the others, and must be written again in a new packet. */
  private endItem(start: number): boolean {
    const { writer, items } = this;
    const bytes = writer.ldelim().pos;
    const { maxPacketBytes } = this.output;
    if (bytes <= maxPacketBytes) {
      this.items++;
      if (bytes >= PACKET_BYTES) this.flush();
      return true;
    }
    writer.pos = start;
    this.flush();
    if (items > 0) return false;
    throw new Refusal(
      'TooLarge',
      `it takes ${bytes} bytes in the shuffle, over the limit of ${maxPacketBytes} that max.message.bytes sets`,
    );
  }

  private writeEvent({ origin, event, parent, item }: FlowEvent): void {
    const { writer } = this;
    const timestamp = origin.record?.timestamp ?? null;
    if (timestamp !== null) writer.uint32(tags.TIMESTAMP).double(timestamp);
    if (item !== 0) writer.uint32(tags.ITEM_NUMBER).double(item);
    if (origin !== this.origin || origin.serial !== this.originSerial) this.writeSource(origin);
    if (this.step.flatMap !== undefined && !Object.is(parent, this.parent)) {
      writeValue(writer.uint32(tags.PARENT), (this.parent = parent));
    }
    if (!Object.is(event, origin.value)) writeValue(writer.uint32(tags.EVENT), event);
  }

  private writeSource(origin: Origin): void {
    const { writer } = this;
    const { record } = origin;
    this.origin = origin;
    this.originSerial = origin.serial;
    this.parent = origin.value;
    writer.uint32(tags.SOURCE).fork();
    if (record === null) {
      writeValue(writer.uint32(tags.SOURCE_RESULT), origin.value);
    } else {
      const key = record.key();
      if (key !== null) writer.uint32(tags.SOURCE_KEY).bytes(key);
      writer.uint32(tags.SOURCE_VALUE).bytes(record.buffer.subarray(record.valueStart, record.valueEnd));
      for (const { name, value } of record.headers()) {
        writer.uint32(tags.SOURCE_HEADER).fork().uint32(tags.HEADER_NAME).string(name);
        if (value !== null) writer.uint32(tags.HEADER_VALUE).bytes(value);
        writer.ldelim();
      }
    }
    writer.ldelim();
  }

  private writePartial({ timestamp, count, end, lastOffset, states }: PartialResult): void {
    const { writer } = this;
    const { aggregates } = this.step.columns;
    if (!Number.isNaN(timestamp)) writer.uint32(tags.TIMESTAMP).double(timestamp);
    writer.uint32(tags.COUNT).uint32(count).uint32(tags.END).double(end).uint32(tags.LAST_OFFSET).double(lastOffset);
    for (let i = 0; i < aggregates.length; i++) {
      aggregates[i]!.encode(states[i], writer.uint32(tags.STATE).fork());
      writer.ldelim();
    }
  }
}
