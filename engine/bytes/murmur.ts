const KAFKA_SEED = 0x9747b28c;
const MIX = 0x5bd1e995;

/** 32-bit MurmurHash2 of the first `length` bytes. Stored state depends on it, so it never changes. */
export function murmur2(bytes: Uint8Array, length: number, seed: number): number {
  const whole = length & ~3;
  let hash = seed ^ length;
  for (let at = 0; at < whole; at += 4) {
    const word = Math.imul(bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24), MIX);
    hash = Math.imul(hash, MIX) ^ Math.imul(word ^ (word >>> 24), MIX);
  }
  for (let at = whole; at < length; at++) hash ^= bytes[at]! << (8 * (at - whole));
  if (whole < length) hash = Math.imul(hash, MIX);
  hash = Math.imul(hash ^ (hash >>> 13), MIX);
  return hash ^ (hash >>> 15);
}

/** The partition that the default partitioner of Kafka's Java client gives a key. */
export function partitionFor(key: Uint8Array, partitions: number, length = key.length): number {
  return (murmur2(key, length, KAFKA_SEED) & 0x7fffffff) % partitions;
}
