import { crc32 } from 'node:zlib';

/** Stands for a set of results, in any order. */
export class Digest {
  results = 0;
  private hash = 0;

  add(text: string): void {
    this.results++;
    // A CRC is linear, so without the mixing two results could trade parts unnoticed.
    const mixed = Math.imul(crc32(text), 0x9e3779b1);
    this.hash = (this.hash + (mixed ^ (mixed >>> 15))) | 0;
  }

  against(expected: Digest): string {
    if (expected.results === 0) return 'FAILED (the input is too small to have results)';
    const isExact = this.results === expected.results && this.hash === expected.hash;
    return isExact ? 'exact' : `WRONG (${this.results} results for ${expected.results})`;
  }
}

/** Flink SQL writes UTC with no zone. */
export function millisOf(time: number | string): number {
  return typeof time === 'number' ? time : Date.parse(time.endsWith('Z') ? time : `${time}Z`);
}
