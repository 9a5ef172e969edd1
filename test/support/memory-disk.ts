import type { BlockStore, StoredBlock } from '../../engine/storage/block-store.ts';

/** A local disk in memory, which can be copied as a crash would leave it. */
export class MemoryDisk implements BlockStore {
  readonly contents = new Map<number, Map<number, Buffer>>();

  get(run: number, number: number) {
    return this.contents.get(run)?.get(number);
  }

  put(blocks: readonly StoredBlock[]) {
    for (const { run, number, bytes } of blocks)
      this.contents.set(run, (this.contents.get(run) ?? new Map()).set(number, Buffer.from(bytes)));
  }

  drop(run: number) {
    this.contents.delete(run);
  }

  runs() {
    return [...this.contents.keys()];
  }

  copy() {
    const copy = new MemoryDisk();
    for (const [run, blocks] of this.contents) copy.contents.set(run, new Map(blocks));
    return copy;
  }
}
