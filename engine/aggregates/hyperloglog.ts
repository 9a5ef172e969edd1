import { bytesTag, endOfField } from '../bytes/wire.ts';
import type { Value } from '../values/value.ts';
import type { Fold } from './aggregate.ts';
import { identityOf } from './distinct.ts';
import { unknownField } from './wire.ts';

const HASHES = bytesTag(1);
const REGISTERS = bytesTag(2);

/** A standard error of 0.41%, so that 2% is five of them. */
const INDEX_BITS = 16;
const RANK_BITS = 32 - INDEX_BITS;
const REGISTER_COUNT = 2 ** INDEX_BITS;
/** Up to here a set of the hashes takes less memory than the registers. */
const MAX_HASHES = 2048;

interface Sketch {
  cells: Set<number> | Registers;
}

class Registers {
  readonly ranks: Uint8Array;
  /** How many registers hold each rank. A `when` asks for an estimate at every event, so once counted it is kept up. */
  private histogram: Uint32Array | null = null;

  constructor(ranks: Uint8Array = new Uint8Array(REGISTER_COUNT)) {
    this.ranks = ranks;
  }

  add(hash: number): void {
    this.raise(hash >>> RANK_BITS, Math.min(Math.clz32(hash << INDEX_BITS), RANK_BITS) + 1);
  }

  merge({ ranks }: Registers): void {
    for (let index = 0; index < REGISTER_COUNT; index++) this.raise(index, ranks[index] ?? 0);
  }

  estimate(): number {
    if (this.histogram === null) {
      this.histogram = new Uint32Array(RANK_BITS + 2);
      for (const rank of this.ranks) this.histogram[rank]!++;
    }
    return estimate(this.histogram);
  }

  private raise(index: number, rank: number): void {
    const old = this.ranks[index] ?? 0;
    if (rank <= old) return;
    this.ranks[index] = rank;
    if (this.histogram === null) return;
    this.histogram[old]!--;
    this.histogram[rank]!++;
  }
}

/** MurmurHash3's 32-bit mixing, a UTF-16 unit to a block. Stored sketches depend on it, so it never changes. */
export function hashOf(value: Value): number {
  const identity = identityOf(value);
  const text = `${identity}`;
  let hash = typeof identity === 'number' ? 0x2545f491 : 0x4f6cdd1d;
  for (let at = 0; at < text.length; at++) {
    const block = Math.imul(text.charCodeAt(at), 0xcc9e2d51);
    hash ^= Math.imul((block << 15) | (block >>> 17), 0x1b873593);
    hash = (Math.imul((hash << 13) | (hash >>> 19), 5) + 0xe6546b64) | 0;
  }
  hash ^= text.length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

function add(sketch: Sketch, hash: number): void {
  const { cells } = sketch;
  if (cells instanceof Registers) cells.add(hash);
  else if (cells.add(hash).size > MAX_HASHES) registersOf(sketch);
}

function registersOf(sketch: Sketch): Registers {
  if (sketch.cells instanceof Registers) return sketch.cells;
  const registers = new Registers();
  for (const hash of sketch.cells) registers.add(hash);
  return (sketch.cells = registers);
}

/** Ertl's estimator ("New cardinality estimation algorithms for HyperLogLog sketches"), which needs no bias tables. */
function estimate(histogram: Uint32Array): number {
  const share = (rank: number): number => (histogram[rank] ?? 0) / REGISTER_COUNT;
  let sum = tau(1 - share(RANK_BITS + 1));
  for (let rank = RANK_BITS; rank >= 1; rank--) sum = (sum + share(rank)) / 2;
  return Math.round(REGISTER_COUNT / (2 * Math.LN2 * (sum + sigma(share(0)))));
}

function sigma(share: number): number {
  let sum = share;
  for (let power = share ** 2, weight = 1; sum + power * weight > sum; power *= power, weight *= 2)
    sum += power * weight;
  return sum;
}

function tau(share: number): number {
  let sum = 1 - share;
  for (let root = Math.sqrt(share), weight = 0.5; weight > 2 ** -60; root = Math.sqrt(root), weight /= 2) {
    sum -= (1 - root) ** 2 * weight;
  }
  return sum / 3;
}

export const approxDistinctFold: Fold<Sketch, number> = {
  scalar: true,
  small: false,
  ordered: false,
  create: () => ({ cells: new Set() }),
  add,
  merge(into, { cells }) {
    if (cells instanceof Set) for (const hash of cells) add(into, hash);
    else registersOf(into).merge(cells);
  },
  result: ({ cells }) => (cells instanceof Set ? cells.size : cells.estimate()),
  encode({ cells }, writer) {
    if (cells instanceof Registers) {
      writer.uint32(REGISTERS).bytes(cells.ranks);
    } else if (cells.size > 0) {
      writer.uint32(HASHES).uint32(4 * cells.size);
      for (const hash of cells) writer.sfixed32(hash);
    }
  },
  decode(reader, end) {
    const sketch: Sketch = { cells: new Set() };
    while (reader.pos < end) {
      const found = reader.uint32();
      if (found === REGISTERS) sketch.cells = new Registers(new Uint8Array(reader.bytes()));
      else if (found === HASHES)
        for (const stop = endOfField(reader); reader.pos < stop;) add(sketch, reader.sfixed32());
      else throw unknownField(found);
    }
    return sketch;
  },
};
