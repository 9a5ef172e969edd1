import { LIMITS } from '../../api/limits.ts';
import { Refusal } from '../../engine/refusal.ts';
import { borrowBuffer, giveBack } from '../../engine/bytes/spare-buffers.ts';
import { viewOf } from '../../engine/bytes/writer.ts';

export const MAX_BATCH_BYTES = LIMITS.batchBytes;

export function overTheCap(): Refusal {
  return new Refusal('TooLarge', `it decompresses to more than the limit of ${MAX_BATCH_BYTES >> 20} MiB`);
}

export function damaged(codec: string): Refusal {
  return new Refusal('Undecodable', `its ${codec} data is damaged`);
}

/** Short copies move whole words, and so may write this far past their end. */
const SLACK_BYTES = 8;
/** From this length, a native copy is worth its call. */
const LONG_COPY_BYTES = 96;

/** What lz4 and snappy both decode into: runs of the input, and repeats of earlier output. It grows up to the cap. */
export class Output {
  length = 0;
  private readonly input: Buffer;
  private readonly inputView: DataView;
  private bytes: Buffer;
  private view: DataView;
  private capacity: number;

  constructor(input: Buffer, expectedBytes: number) {
    this.input = input;
    this.inputView = viewOf(input);
    this.capacity = Math.min(expectedBytes, MAX_BATCH_BYTES);
    this.bytes = borrowBuffer(this.capacity + SLACK_BYTES);
    this.view = viewOf(this.bytes);
  }

  /** The caller has checked that the run lies inside the input. */
  literal(from: number, count: number): void {
    const to = this.extend(count);
    if (count >= LONG_COPY_BYTES || from + count + SLACK_BYTES > this.input.length) {
      this.input.copy(this.bytes, to, from, from + count);
    } else {
      copyWords(this.inputView, from, this.view, to, count);
    }
  }

  /** The caller has checked that `distance` is between 1 and `length`. */
  repeat(distance: number, count: number): void {
    const to = this.extend(count);
    const from = to - distance;
    const bytes = this.bytes;
    if (count >= LONG_COPY_BYTES) {
      if (distance >= count) bytes.copyWithin(to, from, from + count);
      else bytes.fill(bytes.subarray(from, to), to, to + count);
    } else if (distance >= 4) {
      copyWords(this.view, from, this.view, to, count);
    } else {
      for (let index = 0; index < count; index++) bytes[to + index] = bytes[from + index] as number;
    }
  }

  finish(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  private extend(count: number): number {
    const start = this.length;
    if (start + count > this.capacity) this.grow(start + count);
    this.length = start + count;
    return start;
  }

  private grow(needed: number): void {
    if (needed > MAX_BATCH_BYTES) throw overTheCap();
    this.capacity = Math.min(needed * 4, MAX_BATCH_BYTES);
    const grown = borrowBuffer(this.capacity + SLACK_BYTES);
    this.bytes.copy(grown, 0, 0, this.length);
    giveBack(this.bytes);
    this.bytes = grown;
    this.view = viewOf(grown);
  }
}

function copyWords(source: DataView, from: number, target: DataView, to: number, count: number): void {
  for (let index = 0; index < count; index += 8) {
    target.setInt32(to + index, source.getInt32(from + index, true), true);
    target.setInt32(to + index + 4, source.getInt32(from + index + 4, true), true);
  }
}
