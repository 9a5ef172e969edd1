const SEED = 0x9747b28c;
const MIX = 0x5bd1e995;

/** The partition that the Java client's default partitioner gives a key: MurmurHash2, with its seed. */
export function partitionFor(key: Buffer, partitions: number): number {
  const whole = key.length & ~3;
  let hash = SEED ^ key.length;
  for (let at = 0; at < whole; at += 4) {
    const word = Math.imul(key.readInt32LE(at), MIX);
    hash = Math.imul(hash, MIX) ^ Math.imul(word ^ (word >>> 24), MIX);
  }
  if (whole < key.length) hash = Math.imul(hash ^ key.readUIntLE(whole, key.length - whole), MIX);
  hash = Math.imul(hash ^ (hash >>> 13), MIX);
  return ((hash ^ (hash >>> 15)) & 0x7fffffff) % partitions;
}
