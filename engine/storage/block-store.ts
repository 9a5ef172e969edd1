export interface StoredBlock {
  readonly run: number;
  readonly number: number;
  readonly bytes: Buffer;
}

/** A local disk, as the engine sees it: numbered blocks of bytes, in numbered runs. The worker and `run` supply one. */
export interface BlockStore {
  /** What it gives is good until the store is next used. */
  get(run: number, number: number): Buffer | undefined;
  /** Stores all of the blocks or none. It must copy what it keeps. */
  put(blocks: readonly StoredBlock[]): void;
  drop(run: number): void;
  runs(): number[];
}

/** The disk does not hold what was written to it. It is only a cache, so the cure is to wipe it and read the log. */
export class DamagedDisk extends Error {}
