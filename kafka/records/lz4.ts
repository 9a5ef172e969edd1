import { damaged, Output } from './output.ts';

const FRAME_MAGIC = 0x184d2204;
const Flag = { dictionary: 0x01, contentChecksum: 0x04, contentSize: 0x08, blockChecksum: 0x10 } as const;
const STORED = 0x80000000;
const SHORTEST_MATCH = 4;

/** Decodes LZ4 frames. Their own checksums are skipped, since the batch's CRC covers the same bytes. */
export function decompressLz4(input: Buffer): Buffer {
  const output = new Output(input, input.length * 6);
  for (let at = 0; at < input.length;) at = readFrame(input, at, output);
  return output.finish();
}

function readFrame(input: Buffer, start: number, output: Output): number {
  if (start + 7 > input.length || input.readUInt32LE(start) !== FRAME_MAGIC) throw damaged('lz4');
  const flags = input.readUInt8(start + 4);
  if (flags >>> 6 !== 1 || flags & Flag.dictionary) throw damaged('lz4');
  let at = start + 7 + (flags & Flag.contentSize ? 8 : 0);
  for (;;) {
    if (at + 4 > input.length) throw damaged('lz4');
    const header = input.readUInt32LE(at);
    at += 4;
    if (header === 0) return at + (flags & Flag.contentChecksum ? 4 : 0);
    const end = at + (header & ~STORED);
    if (end > input.length) throw damaged('lz4');
    if (header & STORED) output.literal(at, end - at);
    else readBlock(input, at, end, output);
    at = end + (flags & Flag.blockChecksum ? 4 : 0);
  }
}

/** A block is a series of a token, literal bytes and a match. The last has no match. */
function readBlock(input: Buffer, start: number, end: number, output: Output): void {
  let at = start;
  while (at < end) {
    const token = input[at++] as number;
    let literals = token >>> 4;
    for (let more = literals === 15; more && at < end; at++) {
      literals += input[at] as number;
      more = input[at] === 255;
    }
    if (at + literals > end) throw damaged('lz4');
    output.literal(at, literals);
    at += literals;
    if (at === end) return;

    if (at + 2 > end) break;
    const distance = (input[at] as number) | ((input[at + 1] as number) << 8);
    at += 2;
    let matched = token & 15;
    for (let more = matched === 15; more && at < end; at++) {
      matched += input[at] as number;
      more = input[at] === 255;
    }
    if (distance === 0 || distance > output.length) break;
    output.repeat(distance, matched + SHORTEST_MATCH);
  }
  throw damaged('lz4');
}
