import { crc32 } from 'node:zlib';

const MODULUS = 2 ** 52;

/** One live entry's share of the checksum. A stored format. */
export function entryDigest(id: number, value: Buffer): number {
  // CRC is linear, so without the mixing two related changes could cancel in the sum.
  let hash = crc32(value, id % 2 ** 32);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

/** A negative digest takes its entry out again. */
export function addDigest(checksum: number, digest: number): number {
  const sum = (checksum + digest) % MODULUS;
  return sum < 0 ? sum + MODULUS : sum;
}
