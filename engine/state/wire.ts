import protobuf from 'protobufjs/minimal.js';
import type { Reader } from 'protobufjs/minimal.js';

/** The version of entries, progress and packets. It covers the aggregates' states inside them, so it rises with theirs. */
export const FORMAT_VERSION = 1;

export const varintTag = (field: number): number => field << 3;
export const doubleTag = (field: number): number => (field << 3) | 1;
export const bytesTag = (field: number): number => (field << 3) | 2;

export function createReader(bytes: Uint8Array): Reader {
  return protobuf.Reader.create(bytes);
}

/** Reads a length, and gives the position at which that many bytes end. */
export function endOfField(reader: Reader): number {
  const length = reader.uint32();
  return reader.pos + length;
}

export function checkVersion(version: number, what: string): void {
  if (version === FORMAT_VERSION) return;
  throw new Error(
    `${what} has format version ${version}, and this release reads ${FORMAT_VERSION}. Run the release that wrote it.`,
  );
}
