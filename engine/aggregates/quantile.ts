import type { Reader } from 'protobufjs/minimal.js';
import { bytesTag, doubleTag, endOfField } from '../bytes/wire.ts';
import type { ByteWriter } from '../bytes/writer.ts';
import type { Value } from '../values/value.ts';
import type { Fold } from './aggregate.ts';
import { readCount, unknownField } from './wire.ts';

const BUCKETS = bytesTag(1);
const COUNTS = bytesTag(2);
const LOWEST = doubleTag(3);
const HIGHEST = doubleTag(4);

/** A double's high word has 20 bits of mantissa. Keeping 7 of them rounds a value by at most 1/256. */
const DROPPED_BITS = 13;
/** Enough for every value over 38 powers of ten. */
const MAX_BUCKETS = 16_384;

/** A histogram with buckets of equal relative width, as in DDSketch. */
interface Histogram {
  readonly counts: Map<number, number>;
  lowest: number;
  highest: number;
}

// Buckets come from a double's own bits: `Math.log` may differ in its last digit from one machine to the next.
const bits = new DataView(new ArrayBuffer(8));

export function bucketOf(value: number): number {
  bits.setFloat64(0, Math.abs(value));
  const bucket = (bits.getInt32(0) + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS;
  return value < 0 ? 0 - bucket : bucket;
}

function valueOf(bucket: number): number {
  bits.setInt32(0, Math.abs(bucket) << DROPPED_BITS);
  bits.setInt32(4, 0);
  return Math.sign(bucket) * bits.getFloat64(0);
}

/** The value that `q` of all are at or below, as SQL's `percentile_disc` has it. It may collapse the histogram. */
export function quantileOf(q: number, state: Histogram): Value {
  if (state.counts.size === 0) return null;
  collapse(state);
  let total = 0;
  for (const count of state.counts.values()) total += count;
  // As doubles, 0.07 * 100 is a little over 7.
  let rank = Math.ceil(q * total * (1 - 2 * Number.EPSILON));
  if (rank <= 1) return state.lowest;
  if (rank >= total) return state.highest;
  const buckets = Int32Array.from(state.counts.keys()).sort();
  const found = buckets.find((bucket) => (rank -= state.counts.get(bucket) ?? 0) <= 0) ?? 0;
  return Math.max(state.lowest, Math.min(state.highest, valueOf(found)));
}

export function quantileFold(q: number): Fold<Histogram, number> {
  return {
    scalar: true,
    small: false,
    ordered: false,
    create,
    add(state, input) {
      addTo(state, bucketOf(input), 1);
      state.lowest = Math.min(state.lowest, input);
      state.highest = Math.max(state.highest, input);
    },
    merge(into, from) {
      from.counts.forEach((count, bucket) => addTo(into, bucket, count));
      into.lowest = Math.min(into.lowest, from.lowest);
      into.highest = Math.max(into.highest, from.highest);
    },
    result: (state) => quantileOf(q, state),
    encode,
    decode,
  };
}

function create(): Histogram {
  return { counts: new Map(), lowest: Infinity, highest: -Infinity };
}

function addTo(state: Histogram, bucket: number, count: number): void {
  if (state.counts.set(bucket, (state.counts.get(bucket) ?? 0) + count).size > 2 * MAX_BUCKETS) collapse(state);
}

/** Counts the buckets nearest zero as zero. Which ones stay depends on the values alone, not on their order. */
function collapse({ counts }: Histogram): void {
  if (counts.size <= MAX_BUCKETS) return;
  const farthestFirst = [...counts.keys()].sort((a, b) => Math.abs(b) - Math.abs(a) || b - a);
  let zeros = 0;
  for (const bucket of farthestFirst.slice(MAX_BUCKETS)) {
    zeros += counts.get(bucket) ?? 0;
    counts.delete(bucket);
  }
  counts.set(0, zeros);
}

function encode(state: Histogram, writer: ByteWriter): void {
  if (state.counts.size === 0) return;
  collapse(state);
  const bucketsStart = writer.uint32(BUCKETS).open();
  for (const bucket of state.counts.keys()) writer.sint32(bucket);
  const countsStart = writer.close(bucketsStart).uint32(COUNTS).open();
  for (const count of state.counts.values()) writer.uint64(count);
  writer.close(countsStart).uint32(LOWEST).double(state.lowest).uint32(HIGHEST).double(state.highest);
}

function decode(reader: Reader, end: number): Histogram {
  const state = create();
  const buckets: number[] = [];
  const counts: number[] = [];
  while (reader.pos < end) {
    const found = reader.uint32();
    if (found === LOWEST) state.lowest = reader.double();
    else if (found === HIGHEST) state.highest = reader.double();
    else if (found === BUCKETS) for (const stop = endOfField(reader); reader.pos < stop;) buckets.push(reader.sint32());
    else if (found === COUNTS) for (const stop = endOfField(reader); reader.pos < stop;) counts.push(readCount(reader));
    else throw unknownField(found);
  }
  buckets.forEach((bucket, at) => state.counts.set(bucket, counts[at] ?? 0));
  return state;
}
