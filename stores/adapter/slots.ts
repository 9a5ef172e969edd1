import { CLOSED, type Slot } from './records.ts';

const BLOCK_IDS = 4096;

/** A bit for each id, since closed rows may be kept by the million. */
class IdSet {
  private readonly blocks = new Map<number, Uint8Array>();

  has(id: number): boolean {
    const bit = id % BLOCK_IDS;
    return Boolean((this.blocks.get(id - bit)?.[bit >> 3] ?? 0) & (1 << (bit & 7)));
  }

  set(id: number, present: boolean): void {
    const bit = id % BLOCK_IDS;
    const block = this.blocks.get(id - bit) ?? new Uint8Array(BLOCK_IDS / 8);
    const others = (block[bit >> 3] ?? 0) & ~(1 << (bit & 7));
    block[bit >> 3] = others | (Number(present) << (bit & 7));
    if (!present && others === 0 && block.every((byte) => byte === 0)) this.blocks.delete(id - bit);
    else this.blocks.set(id - bit, block);
  }

  *below(limit: number): Generator<number> {
    for (const first of this.blocks.keys()) {
      for (let id = first; id < Math.min(first + BLOCK_IDS, limit); id++) if (this.has(id)) yield id;
    }
  }
}

/**
 * Which of a task's records are known to be in the topic. A topic cannot be asked for "every version of this id",
 * so removing records takes this list. Losing it loses no state: reading the partition gives it again.
 */
export class Slots {
  private readonly open = new Map<number, number>();
  private readonly closed = new IdSet();
  /** The ranks of each id that a higher one has made useless. */
  private readonly losers = new Map<number, Set<number>>();

  /** Notes a record that the topic has acknowledged. True if none of its id outranks it. */
  add({ id, rank }: Slot): boolean {
    const best = this.bestRank(id);
    if (best !== undefined && best !== rank) {
      const ranks = this.losers.get(id) ?? new Set();
      this.losers.set(id, ranks.add(Math.min(best, rank)));
      if (best > rank) return false;
    }
    if (rank === CLOSED) {
      this.open.delete(id);
      this.closed.set(id, true);
    } else {
      this.open.set(id, rank);
    }
    return true;
  }

  /** Notes a tombstone. True if it took its id's highest record. */
  remove({ id, rank }: Slot): boolean {
    const ranks = this.losers.get(id);
    if (ranks?.delete(rank) && ranks.size === 0) this.losers.delete(id);
    if (this.bestRank(id) !== rank) return false;
    if (rank === CLOSED) this.closed.set(id, false);
    else this.open.delete(id);
    return true;
  }

  *outranked(): Generator<Slot> {
    for (const [id, ranks] of this.losers) for (const rank of ranks) yield { id, rank };
  }

  /** The highest record of each id below the floor. */
  *below(floor: number): Generator<Slot> {
    for (const [id, rank] of this.open) if (id < floor) yield { id, rank };
    for (const id of this.closed.below(floor)) yield { id, rank: CLOSED };
  }

  private bestRank(id: number): number | undefined {
    return this.closed.has(id) ? CLOSED : this.open.get(id);
  }
}
