/** The group of an entry that no filter needs to know. */
export const NO_GROUP = 0;

const BITS_PER_GROUP = 10;
const PROBES = 6;
/** All of a group's bits lie in one line of the processor's cache. */
const LINE_BYTES = 64;

/** The hash that stands for all entries of one key in one table. */
export function groupOf(table: number, key: number | string): number {
  let hash = mix(table);
  if (typeof key === 'number') return mix(mix(hash ^ (key / 2 ** 32)) ^ key) || 1;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  return mix(hash) || 1;
}

/** Tells, wrongly about once in a hundred times, that a run may have a group. So a new key costs no read. */
export class BloomFilter {
  readonly bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  static sizedFor(groups: number): BloomFilter {
    return new BloomFilter(new Uint8Array(LINE_BYTES * Math.ceil(((groups + 1) * BITS_PER_GROUP) / (8 * LINE_BYTES))));
  }

  add(group: number): void {
    const line = this.lineOf(group);
    for (let probe = 0, bits = group; probe < PROBES; probe++) {
      bits = mix(bits + probe);
      this.bytes[line + (bits >>> 26)]! |= 1 << (bits & 7);
    }
  }

  mayHave(group: number): boolean {
    const line = this.lineOf(group);
    for (let probe = 0, bits = group; probe < PROBES; probe++) {
      bits = mix(bits + probe);
      if ((this.bytes[line + (bits >>> 26)]! & (1 << (bits & 7))) === 0) return false;
    }
    return true;
  }

  private lineOf(group: number): number {
    return ((group >>> 0) % (this.bytes.length / LINE_BYTES)) * LINE_BYTES;
  }
}

function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}
