const SEED = 0x9747b28c;
const MIX = 0x5bd1e995;

/**
 * The task that owns a key: Kafka's default partitioner (32-bit MurmurHash2) on the UTF-8 of its canonical text.
 * Stored state lies where this put it, so it never changes.
 */
export function taskOf(keyText: string, tasks: number): number {
  return (murmur2(isAscii(keyText) ? keyText : Buffer.from(keyText).toString('latin1')) & 0x7fffffff) % tasks;
}

function isAscii(text: string): boolean {
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) > 0x7f) return false;
  return true;
}

/** Each character of `bytes` is one byte, which spares most keys a buffer. */
function murmur2(bytes: string): number {
  const { length } = bytes;
  const whole = length & ~3;
  let hash = SEED ^ length;
  for (let i = 0; i < whole; i += 4) {
    let word = 0;
    for (let j = 0; j < 4; j++) word |= bytes.charCodeAt(i + j) << (8 * j);
    word = Math.imul(word, MIX);
    hash = Math.imul(hash, MIX) ^ Math.imul(word ^ (word >>> 24), MIX);
  }
  for (let i = whole; i < length; i++) hash ^= bytes.charCodeAt(i) << (8 * (i - whole));
  if (whole < length) hash = Math.imul(hash, MIX);
  hash = Math.imul(hash ^ (hash >>> 13), MIX);
  return hash ^ (hash >>> 15);
}
