import type { Reader } from 'protobufjs/minimal.js';
import type { Columns } from '../aggregates/columns.ts';
import { createReader, readVersion } from '../bytes/wire.ts';
import { EventReader, readEventTime } from '../events/event-reader.ts';
import { MAIN_PORT, type Port } from '../plan/graph.ts';
import type { InputRecord } from '../record.ts';
import { PartialReader } from './partial-reader.ts';
import type { PartialResult } from './partial.ts';
import * as tags from './tags.ts';

/** Steps through a packet's items. */
export class PacketReader {
  port: Port = MAIN_PORT;
  /** Set if the item is a partial result. Otherwise it is `event`. */
  partial: PartialResult | undefined;
  readonly event: EventReader;
  private readonly reader: Reader;
  private readonly partials: PartialReader | undefined;

  /** With no columns, partial results are skipped. */
  constructor(packet: Buffer, columns?: Columns) {
    this.reader = createReader(packet);
    this.event = new EventReader(packet, this.reader);
    this.partials = columns && new PartialReader(this.reader, columns);
    readVersion(this.reader, 'a shuffle packet', tags.PACKET_VERSION);
  }

  /** False at the end of the packet. */
  next(): boolean {
    const { reader, partials } = this;
    while (reader.pos < reader.len) {
      const tag = reader.uint32();
      if (tag === tags.PARTIAL && partials !== undefined) {
        this.partial = partials.readPartial();
        return true;
      }
      if (tag === tags.EVENT_ITEM) {
        this.partial = undefined;
        this.event.read();
        return true;
      }
      if (tag === tags.COLUMN && partials !== undefined) partials.readColumn();
      else if (tag === tags.RUN && partials !== undefined) partials.readRun();
      else if (tag === tags.PORT) this.port = reader.uint32() as Port;
      else reader.skipType(tag & 7);
    }
    return false;
  }
}

/** A packet's port and the latest time of its events, with no value decoded. */
export function surveyPacket(packet: Buffer): { port: Port; latest: number } {
  const reader = createReader(packet);
  const found = { port: MAIN_PORT as Port, latest: -Infinity };
  readVersion(reader, 'a shuffle packet', tags.PACKET_VERSION);
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    if (tag === tags.EVENT_ITEM) found.latest = Math.max(found.latest, readEventTime(reader));
    else if (tag === tags.PORT) found.port = reader.uint32() as Port;
    else reader.skipType(tag & 7);
  }
  return found;
}

export interface PacketRecord {
  /** The index of its source. */
  readonly source: number;
  readonly record: InputRecord;
}

export function packetRecords(packet: Buffer): PacketRecord[] {
  const records: PacketRecord[] = [];
  for (const item = new PacketReader(packet); item.next();) {
    const { record, source } = item.event;
    if (record !== undefined) records.push({ source, record });
  }
  return records;
}
