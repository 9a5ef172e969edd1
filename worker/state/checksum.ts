import { murmur2 } from '../../engine/bytes/murmur.ts';

const MODULUS = 2 ** 52;

/** One live entry's share of the checksum, from the first `length` bytes of `value`. A stored format. */
export function entryDigest(id: number, value: Buffer, length = value.length): number {
  // Spread out, so that a change of id and a change of length cannot cancel.
  return murmur2(value, length, Math.imul(id, 0x9e3779b1)) >>> 0;
}

/** A negative digest takes its entry out again. */
export function addDigest(checksum: number, digest: number): number {
  const sum = checksum + digest;
  return sum < 0 ? sum + MODULUS : sum >= MODULUS ? sum - MODULUS : sum;
}
