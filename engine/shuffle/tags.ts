import { bytesTag, doubleTag, varintTag } from '../bytes/wire.ts';

// The fields of proto/mullion/v1/packet.proto.

/** Version 2 added ports, sources, updates and cells of decimals. A packet that has none of them is still written as version 1. */
export const PACKET_VERSION = 2;

export const COLUMN = bytesTag(2);
export const EVENT_ITEM = bytesTag(3);
export const RUN = bytesTag(4);
export const PARTIAL = bytesTag(5);
export const PORT = varintTag(6);

export const COLUMN_ID = bytesTag(1);
export const COLUMN_WIDTH = varintTag(2);

export const RUN_START = doubleTag(1);
export const RUN_END = doubleTag(2);
export const RUN_TIMESTAMP = doubleTag(3);
export const RUN_PARTITIONS = bytesTag(4);

export const RUN_TOPIC = bytesTag(1);
export const RUN_PARTITION = varintTag(2);
export const RUN_OFFSET = doubleTag(3);
