export const KAFKA_SEED = 0x9747b28c;
const MIX = 0x5bd1e995;

/** 32-bit MurmurHash2 of `length` bytes from `start`. Stored state depends on it, so it never changes. */
export function murmur2(bytes: Uint8Array, length: number, seed: number, start = 0): number {
  const whole = start + (length & ~3);
  const end = start + length;
  let hash = seed ^ length;
  for (let at = start; at < whole; at += 4) {
    const word = Math.imul(bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24), MIX);
    hash = Math.imul(hash, MIX) ^ Math.imul(word ^ (word >>> 24), MIX);
  }
  for (let at = whole; at < end; at++) hash ^= bytes[at]! << (8 * (at - whole));
  if (whole < end) hash = Math.imul(hash, MIX);
  hash = Math.imul(hash ^ (hash >>> 13), MIX);
  return hash ^ (hash >>> 15);
}

/** The partition that the default partitioner of Kafka's Java client gives a key. */
export function partitionFor(key: Uint8Array, partitions: number, length = key.length): number {
  return partitionOfHash(murmur2(key, length, KAFKA_SEED), partitions);
}

export function partitionOfHash(hash: number, partitions: number): number {
  return (hash & 0x7fffffff) % partitions;
}
