import { damaged, MAX_BATCH_BYTES, Output, overTheCap } from './output.ts';

const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;
/** The densest element takes 3 bytes to repeat 64. */
const MOST_EXPANSION = 22;

interface Block {
  readonly start: number;
  readonly end: number;
  readonly decodedBytes: number;
}

/** Decodes librdkafka's single block, or the Java client's series of blocks in xerial framing. */
export function decompressSnappy(input: Buffer): Buffer {
  const framed = XERIAL_MAGIC.equals(input.subarray(0, XERIAL_MAGIC.length));
  const blocks = framed ? framedBlocks(input) : [blockAt(input, 0, input.length)];
  const total = blocks.reduce((sum, block) => sum + block.decodedBytes, 0);
  if (total > MAX_BATCH_BYTES) throw overTheCap();
  const output = new Output(input, total);
  for (const block of blocks) readBlock(input, block, output);
  return output.finish();
}

function framedBlocks(input: Buffer): Block[] {
  const blocks: Block[] = [];
  let at = XERIAL_HEADER_BYTES;
  while (at + 4 <= input.length) {
    const end = at + 4 + input.readUInt32BE(at);
    if (end > input.length) break;
    blocks.push(blockAt(input, at + 4, end));
    at = end;
  }
  if (at !== input.length) throw damaged('snappy');
  return blocks;
}

/** A block starts with its decoded length, as a varint. */
function blockAt(input: Buffer, start: number, end: number): Block {
  let decodedBytes = 0;
  for (let index = 0; index < 5 && start + index < end; index++) {
    const byte = input.readUInt8(start + index);
    decodedBytes += (byte & 0x7f) * 128 ** index;
    if (byte < 0x80 && decodedBytes > (end - start) * MOST_EXPANSION) break;
    if (byte < 0x80) return { start: start + index + 1, end, decodedBytes };
  }
  throw damaged('snappy');
}

function readBlock(input: Buffer, { start, end, decodedBytes }: Block, output: Output): void {
  const origin = output.length;
  let at = start;
  while (at < end) {
    const tag = input[at++] as number;
    const kind = tag & 3;
    let count = (tag >>> 2) + 1;
    const operandBytes = kind === 0 ? Math.max(0, count - 60) : kind === 3 ? 4 : kind;
    if (at + operandBytes > end) throw damaged('snappy');
    let operand = littleEndian(input, at, operandBytes);
    at += operandBytes;

    if (kind === 0) {
      if (operandBytes > 0) count = operand + 1;
      if (at + count > end) throw damaged('snappy');
      output.literal(at, count);
      at += count;
      continue;
    }
    if (kind === 1) {
      count = ((tag >>> 2) & 7) + 4;
      operand |= (tag >>> 5) << 8;
    }
    if (operand === 0 || operand > output.length - origin) throw damaged('snappy');
    output.repeat(operand, count);
  }
  if (output.length - origin !== decodedBytes) throw damaged('snappy');
}

function littleEndian(input: Buffer, at: number, width: number): number {
  let value = 0;
  for (let index = width - 1; index >= 0; index--) value = value * 256 + (input[at + index] as number);
  return value;
}
