import { ByteWriter, viewOf } from './writer.ts';

export const KAFKA_SEED = 0x9747b28c;
const MIX = 0x5bd1e995;

/** 32-bit MurmurHash2. Stored state depends on it, so it never changes. */
export function murmurOf(bytes: Uint8Array | ByteWriter, seed: number): number {
  return murmur2(bytes instanceof ByteWriter ? bytes.view : viewOf(bytes), 0, bytes.length, seed);
}

/** The same, of a part of some bytes. */
export function murmur2(view: DataView, start: number, end: number, seed: number): number {
  const whole = start + ((end - start) & ~3);
  let hash = seed ^ (end - start);
  for (let at = start; at < whole; at += 4) {
    const word = Math.imul(view.getInt32(at, true), MIX);
    hash = Math.imul(hash, MIX) ^ Math.imul(word ^ (word >>> 24), MIX);
  }
  for (let at = whole; at < end; at++) hash ^= view.getUint8(at) << (8 * (at - whole));
  if (whole < end) hash = Math.imul(hash, MIX);
  hash = Math.imul(hash ^ (hash >>> 13), MIX);
  return hash ^ (hash >>> 15);
}

/** The partition that the default partitioner of Kafka's Java client gives a key. */
export function partitionFor(key: Uint8Array | ByteWriter, partitions: number): number {
  return partitionOfHash(murmurOf(key, KAFKA_SEED), partitions);
}

export function partitionOfHash(hash: number, partitions: number): number {
  return (hash & 0x7fffffff) % partitions;
}
